"""Axes, curves, samples and boundaries in the book's style."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from smallsample.claims.criteria import Z95
from smallsample.core import checks
from smallsample.plots import style

_RASTER = 300  # Points along each side of a picture of a classifier.
_MOST_PANELS = 30  # Along each side.
_MOST_INCHES = 100


def axes(
    rows: int = 1,
    columns: int = 1,
    *,
    size: tuple[float, float] | None = None,
    share: bool = False,
    **properties: Any,
) -> tuple[Figure, Any]:
    """Return a figure and its axes, as `matplotlib.pyplot.subplots` does.

    `properties`, such as `xlabel`, `xscale` or `aspect`, are set on every panel. With
    `share`, the panels have common limits and only the outer ones are labeled. There
    may be up to 30 rows and 30 columns, and each side of `size` up to 100 inches.
    """
    rows = checks.count("rows", rows, most=_MOST_PANELS)
    columns = checks.count("columns", columns, most=_MOST_PANELS)
    if size is not None and max(size) > _MOST_INCHES:
        raise ValueError(f"size must be at most {_MOST_INCHES} inches; got {size!r}.")
    style.use()
    if size is None:
        size = (6.4, 3.8) if rows == columns == 1 else (8, 0.5 + 2.7 * rows)
    figure, panels = plt.subplots(
        rows, columns, figsize=size, sharex=share, sharey=share, layout="constrained"
    )
    for panel in figure.axes:
        panel.set(**properties)
        if "xticks" in properties:
            panel.set_xticks([], minor=True)
        if share:
            panel.label_outer()
    return figure, panels


def curve(
    ax: Axes,
    x: ArrayLike,
    y: ArrayLike,
    se: ArrayLike | None = None,
    *,
    rule: str,
    legend: bool = True,
    **line: Any,
) -> None:
    """Draw a rule's curve in its own color, with a 95% band if `se` is given.

    A single `y` draws a level line. `line` goes to `Axes.plot`.
    """
    color, marker = style.look(rule)
    line = {"color": color, "marker": marker, "label": rule, **line}
    if not marker and "ls" not in line:
        line.setdefault("linestyle", ":" if rule.startswith("Bayes") else "--")
    x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    ax.plot(x, y, **line)
    if se is not None:
        reach = Z95 * np.asarray(se, float)
        ax.fill_between(x, y - reach, y + reach, color=line["color"], alpha=0.2, lw=0)
    if legend:
        ax.legend()


def sample(
    ax: Axes, X: ArrayLike, y: ArrayLike, *, legend: bool = True, **dots: Any
) -> None:
    """Draw a 2-D sample: class 0 as circles and class 1 as triangles."""
    points = checks.points("X", X, columns=2)
    labels = checks.binary("y", y, length=len(points))
    dots = {"s": 26, "edgecolors": "white", "linewidths": 0.4, "zorder": 3, **dots}
    for label in (0, 1):
        ax.scatter(
            *points[labels == label].T,
            color=style.CLASS_COLORS[label],
            marker=style.CLASS_MARKERS[label],
            label=f"class {label}",
            **dots,
        )
    if legend:
        ax.legend()


def boundary(
    ax: Axes,
    classifier: Any,
    *,
    rule: str,
    shade: bool = False,
    legend: bool = True,
    **line: Any,
) -> None:
    """Draw a 2-D classifier's boundary within the axes' present limits.

    `shade` tints the two regions. `line` may set `color`, `linestyle`, `linewidth` and
    `label`.
    """
    limits = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
    x, y = np.meshgrid(*(np.linspace(*ends, _RASTER) for ends in limits.values()))
    scores = _scores(classifier, np.column_stack([x.ravel(), y.ravel()]))
    scores = scores.reshape(x.shape)
    line = {"color": style.color(rule), "label": rule, "linewidth": 1.6, **line}
    if shade:
        tints = ListedColormap(style.CLASS_COLORS)
        ax.contourf(x, y, scores > 0, [-0.5, 0.5, 1.5], cmap=tints, alpha=0.15)
    (key,) = ax.plot([], [], **line)  # Stands for the contour in the legend.
    if scores.min() < 0 < scores.max():
        ax.contour(
            x,
            y,
            scores,
            [0],
            colors=[key.get_color()],
            linestyles=[key.get_linestyle()],
            linewidths=key.get_linewidth(),
        )
    ax.set(**limits)
    if legend:
        ax.legend()


def _scores(classifier: Any, points: checks.Floats) -> checks.Floats:
    """Return a score that changes sign at the boundary, smooth where possible."""
    if hasattr(classifier, "log_joint"):
        scores = np.diff(classifier.log_joint(points)).ravel()
    elif hasattr(classifier, "coef_") or hasattr(classifier, "w"):
        scores = classifier.decision_function(points)
    else:
        signs = np.where(classifier.predict(points) == 1, 1.0, -1.0)
        graded = hasattr(classifier, "decision_function")
        scores = signs * abs(classifier.decision_function(points)) if graded else signs
        scores += signs * 1e-12  # A tied vote still belongs to one side.
    return np.asarray(np.clip(scores, -1e300, 1e300))
