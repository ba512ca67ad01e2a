"""Redraw assignment 3's picture. Run this file after changing it.

A student gets the notebook and no other file, and an assignment with graded work cannot
gain a code cell. So the picture is stored in the assignment's text, as a data address.
"""

import base64
import re
from io import BytesIO
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from PIL import Image

import smallsample as ss

POINTS, SHAPE = np.array([[0.0, 0], [2, 2]]), np.diag([4.0, 1])
ROOT = np.linalg.cholesky(SHAPE)


def draw(ax: Axes, change: np.ndarray) -> None:
    """Draw the example in the coordinates ``change @ x``."""
    white = POINTS @ np.linalg.inv(ROOT).T
    best = ss.max_margin_hyperplane(white, [0, 1])
    ordinary = ss.max_margin_hyperplane(POINTS, [0, 1])
    angles = np.linspace(0, 2 * np.pi, 200)
    ellipse = best.margin(white) * ROOT @ [np.cos(angles), np.sin(angles)]
    for label, (point, color) in enumerate(zip(POINTS, ("#0072B2", "#D55E00"))):
        ax.plot(*change @ (point[:, None] + ellipse), color=color)
        ax.plot(*change @ point, "os"[label], color=color, label=f"class {label}")
    x1 = np.array([-9.0, 9])
    for w, b, style, name in [
        (np.linalg.solve(ROOT.T, best.w), best.b, "-", "$x_1 + 4x_2 = 5$"),
        (ordinary.w, ordinary.b, "--", "$x_1 + x_2 = 2$"),
    ]:
        ax.plot(*change @ [x1, -(w[0] * x1 + b) / w[1]], style, color="k", label=name)
    ax.set(aspect="equal", ylim=(-1.5, 3.5), ylabel="$x_2$")


def main() -> None:
    figure, (left, right) = plt.subplots(
        1, 2, figsize=(7, 3.7), width_ratios=(7.2, 4.4), layout="constrained"
    )
    draw(left, np.eye(2))
    draw(right, np.linalg.inv(ROOT))
    left.set(xlim=(-2.6, 4.6), xlabel="$x_1$", title="As given")
    right.set(xlim=(-1.7, 2.7), xlabel="$x_1 / 2$", title="After whitening")
    entries = left.get_legend_handles_labels()
    figure.legend(*entries, loc="outside upper center", ncols=4, frameon=False)
    drawn, small = BytesIO(), BytesIO()
    figure.savefig(drawn, dpi=100)
    palette = Image.open(drawn).convert("RGB").quantize(48, Image.Quantize.MAXCOVERAGE)
    palette.save(small, "png", optimize=True)
    encoded = base64.b64encode(small.getvalue()).decode()
    link = f"[ellipses]: data:image/png;base64,{encoded}"
    source = Path(__file__).with_name("assignment-3.md")
    text = re.sub(r"(?m)^\[ellipses\]: .*", link, source.read_text(encoding="utf-8"))
    source.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
