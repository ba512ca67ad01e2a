"""Draw the pictures in the assignments' prose.

A student gets the notebook and no other file, and an assignment with graded work cannot
gain a code cell. So a picture goes into the text itself, as a data address.
"""

import base64
from functools import cache
from io import BytesIO

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

POINTS = np.array([[0.0, 0], [2, 2]])
STRETCH = np.diag([2.0, 1])  # The square root of the covariance.


def ellipses() -> Figure:
    """Two points' ellipses touching the line of widest Mahalanobis margin."""
    figure = Figure(figsize=(7, 3.7), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=(7.2, 4.4))
    _draw_ellipses(left, np.eye(2))
    _draw_ellipses(right, np.linalg.inv(STRETCH))
    left.set(xlim=(-2.6, 4.6), xlabel="$x_1$", title="As given")
    right.set(xlim=(-1.7, 2.7), xlabel="$x_1 / 2$", title="After whitening")
    entries = left.get_legend_handles_labels()
    figure.legend(*entries, loc="outside upper center", ncols=4, frameon=False)
    return figure


def _draw_ellipses(ax: Axes, change: np.ndarray) -> None:
    """Draw the example in the coordinates ``change @ x``."""
    step = POINTS[1] - POINTS[0]
    margin = np.linalg.norm(np.linalg.solve(STRETCH, step)) / 2
    angles = np.linspace(0, 2 * np.pi, 200)
    ellipse = margin * STRETCH @ [np.cos(angles), np.sin(angles)]
    for label, (point, color) in enumerate(zip(POINTS, ("#0072B2", "#D55E00"))):
        ax.plot(*change @ (point[:, None] + ellipse), color=color)
        ax.plot(*change @ point, "os"[label], color=color, label=f"class {label}")
    x1 = np.array([-9.0, 9])
    for covariance, style in (STRETCH @ STRETCH, "k-"), (np.eye(2), "k--"):
        w = np.linalg.solve(covariance, step)
        slope, level = w[1] / w[0], w @ POINTS.mean(axis=0) / w[0]
        name = f"$x_1 + {slope:g}x_2 = {level:g}$".replace(" 1x", " x")
        ax.plot(*change @ [x1, (level - x1) / slope], style, label=name)
    ax.set(aspect="equal", ylim=(-1.5, 3.5), ylabel="$x_2$")


@cache
def data_address(name: str) -> str:
    image = BytesIO()
    {"ellipses": ellipses}[name]().savefig(image, format="png", dpi=100)
    return f"data:image/png;base64,{base64.b64encode(image.getvalue()).decode()}"
