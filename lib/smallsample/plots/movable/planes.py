"""Hyperplanes that answer to a bandwidth, or to an outlier, that the reader moves."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from numpy.typing import ArrayLike

from smallsample.core import checks
from smallsample.core.checks import Floats
from smallsample.core.hyperplane import Hyperplane
from smallsample.plots import basic, style
from smallsample.plots.movable import page

_PARZEN, _WIDEST = "Parzen hyperplane", "Maximal margin"
_MOST_POINTS = 500


def margin_limit(
    X: ArrayLike, y: ArrayLike, states: Any, *, widest: Any, start: float
) -> page.Movable:
    """Return the Parzen hyperplane and the forces on it, with a slider for σ.

    Parameters
    ----------
    X, y : arrays
        A sample of up to 500 points in the plane, with labels 0 and 1.
    states : DataFrame or list of dicts
        A row for each of 2 to 20,000 bandwidths. Its columns are ``sigma``; the fitted
        ``plane``; its ``margin``; its ``angle`` to `widest`, in degrees; and
        ``weights``, each point's share of the force, from 0 to 1.
    widest : Hyperplane
        The maximal-margin hyperplane.
    start : float
        The bandwidth to show first, and in the still picture; the nearest is taken.

    Examples
    --------
    >>> import smallsample as ss
    >>> from smallsample.plots import movable
    >>> X, y = [[0, -1], [0, 1]], [0, 1]
    >>> h = ss.max_margin_hyperplane(X, y)  # By symmetry, the best at every σ.
    >>> row = dict(plane=h, margin=1, angle=0, weights=[0.5, 0.5])
    >>> states = [row | dict(sigma=sigma) for sigma in (0.1, 1)]
    >>> figure = movable.margin_limit(X, y, states, widest=h, start=1)
    """
    points, labels = _sample(X, y)
    table = page.checked_states(
        states,
        keys=["sigma"],
        numbers=["sigma", "margin", "angle"],
        others=["plane", "weights"],
    ).sort_values("sigma")
    sigmas = table["sigma"].to_numpy()
    if len(sigmas) < 2 or sigmas[0] <= 0:
        raise ValueError("states['sigma'] must hold two or more bandwidths above 0.")
    name = "states['weights']"
    weights = checks.points(name, table["weights"].tolist(), columns=len(points))
    if weights.min() < 0 or weights.max() > 1:
        raise ValueError(f"{name} must lie between 0 and 1.")
    planes = [page.unit_plane("states['plane']", plane) for plane in table["plane"]]
    limit = page.unit_plane("widest", widest)
    if not limit[:2].any():
        raise ValueError("widest must not be a constant classifier.")
    first = page.nearest(np.log(sigmas), np.log(checks.positive("start", start)))
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    reach = 0.65 * np.ptp(points, axis=0).max() or 1
    window = np.column_stack([middle - reach, middle + reach])
    data = {
        "start": first,
        "window": window,
        "points": points,
        "labels": labels,
        "widest": limit,
        "widestMargin": Hyperplane(limit[:2], limit[2]).margin(points),
        "colors": [style.color(_PARZEN), style.color(_WIDEST)],
        "sigmas": sigmas,
        "planes": planes,
        "weights": weights.round(6),
        "margins": table["margin"].to_numpy(),
        "angles": table["angle"].to_numpy(),
    }

    figure, (left, right) = basic.axes(1, 2, size=(8, 4))
    _stage(left, window, points, labels)
    colors = np.take(style.CLASS_COLORS, labels)
    left.scatter(*points.T, s=1500 * weights[first], c=colors, alpha=0.3, linewidths=0)
    _line(left, planes[first], _PARZEN)
    _line(left, limit, _WIDEST, linestyle="--")
    left.set_title(f"σ = {sigmas[first]:.3g}; a disk's area is its share of the force")
    for curve, color in zip(weights.T, colors, strict=True):
        right.plot(sigmas, curve, color=color)
    right.axvline(sigmas[first], color="0.5", linewidth=1)
    right.set(xscale="log", xlabel="bandwidth σ", ylabel="share of the force")
    figure.legend(loc="outside lower center", ncols=4)
    alt = (
        f"At a bandwidth of {sigmas[first]:.3g} the Parzen hyperplane is "
        f"{table['angle'].iloc[first]:.1f} degrees from the maximal-margin hyperplane. "
        f"Curves give each point's share of the force against σ. At the smallest, "
        f"{(weights[0] > 0.01).sum()} of {len(points)} points have over one percent."
    )
    return page.Movable("margin", data, figure, alt)


def outlier(
    X: ArrayLike,
    y: ArrayLike,
    states: Any,
    *,
    label: int,
    without: Any,
    start: tuple[float, float],
) -> page.Movable:
    """Return a sample with one extra point to drag, and the hyperplanes that result.

    Parameters
    ----------
    X, y : arrays
        A sample of up to 500 points in the plane, with labels 0 and 1.
    states : DataFrame or list of dicts
        A row for each ``rule`` and each place ``x1``, ``x2`` of an evenly spaced
        lattice. Its other columns are the ``plane`` fitted with the extra point there,
        and that plane's true ``error``. There may be up to 20,000 rows.
    label : {0, 1}
        The class of the extra point.
    without : DataFrame or list of dicts
        Each ``rule``, with its ``plane`` and ``error`` when there is no extra point.
    start : pair of numbers
        The place to show first, and in the still picture; the nearest is taken.

    Examples
    --------
    >>> import smallsample as ss
    >>> from smallsample.plots import movable
    >>> truth = ss.LabeledMixture([[-1, 0], [1, 0]], [0, 1], sigma=1)
    >>> X, y = truth.sample(20, random_state=0)
    >>> def fit(X, y, **place):
    ...     h = ss.rules.LinearSVM(C=1).fit(X, y)
    ...     return dict(place, rule="Soft margin", plane=h, error=truth.error(h))
    >>> places = [(a, b) for a in range(9) for b in range(-2, 3)]
    >>> states = [fit([*X, (a, b)], [*y, 0], x1=a, x2=b) for a, b in places]
    >>> clean = [fit(X, y)]
    >>> figure = movable.outlier(X, y, states, label=0, without=clean, start=(8, 2))
    """
    points, labels = _sample(X, y)
    label = checks.count("label", label, least=0, most=1)
    keys = ["rule", "x1", "x2"]
    table = page.checked_states(
        states, keys=keys, numbers=["x1", "x2", "error"], others=["plane"]
    )
    clean = page.checked_states(
        without, keys=["rule"], numbers=["error"], others=["plane"], name="without"
    )
    if set(clean["rule"]) != set(table["rule"]):
        raise ValueError("without must have the same rules as states.")
    places = [np.unique(table[key]) for key in keys[1:]]
    if any(len(p) < 2 or not np.allclose(np.diff(p), p[1] - p[0]) for p in places):
        raise ValueError("states must have two or more evenly spaced x1, and x2 too.")
    i, j = map(page.nearest, places, page.point("start", start))
    everything = np.vstack([points, table[keys[1:]]])
    ends = np.column_stack([everything.min(axis=0), everything.max(axis=0)])
    window = ends + np.array([-0.04, 0.04]) * np.ptp(ends, axis=1).max()
    shape, rules = [len(p) for p in places], []
    for row in clean.itertuples():
        own = table[table["rule"] == row.rule].sort_values(keys[1:])
        planes = [page.unit_plane("states['plane']", plane) for plane in own["plane"]]
        rules.append(
            {
                "name": str(row.rule),
                "color": style.color(row.rule),
                "cleanPlane": page.unit_plane("without['plane']", row.plane),
                "cleanError": row.error,
                "planes": np.reshape(planes, [*shape, 3]),
                "errors": own["error"].to_numpy().reshape(shape),
            }
        )
    data = {
        "start": [i, j],
        "window": window,
        "points": points,
        "labels": labels,
        "label": label,
        "places": places,
        "rules": rules,
    }

    figure, ax = basic.axes(size=(8, 6.5))
    layout = figure.add_gridspec(2, len(rules), height_ratios=[2, 1])
    ax.set_subplotspec(layout[0, :])
    cells = [layout[1, column] for column in range(len(rules))]
    _error_maps([figure.add_subplot(cell) for cell in cells], data)
    _stage(ax, window, points, labels)
    place = places[0][i], places[1][j]
    ax.plot(*place, style.CLASS_MARKERS[label], color=style.CLASS_COLORS[label], ms=6)
    ax.plot(*place, "ko", ms=13, mfc="none", label="outlier")
    changes = []
    for rule in rules:
        name, error, before = rule["name"], rule["errors"][i, j], rule["cleanError"]
        changes.append(f"{name}: error {error:.1%}")
        _line(ax, rule["planes"][i, j], changes[-1])
        ghost = f"{name}, no outlier: {before:.1%}"
        _line(ax, rule["cleanPlane"], ghost, linestyle=":", linewidth=1.2)
        changes[-1] += f", against {before:.1%} without it."
    for text in figure.legend(loc="outside lower center", ncols=3).get_texts():
        text.set_parse_math(False)
    alt = "A sample, and an outlier of class {} at ({:g}, {:g}). ".format(label, *place)
    return page.Movable("outlier", data, figure, alt + " ".join(changes))


def _error_maps(panels: list[Axes], data: dict[str, Any]) -> None:
    """Draw the error for every place, since a still picture cannot be dragged."""
    errors = 100 * np.array([rule["errors"] for rule in data["rules"]])
    scale = Normalize(errors.min(), errors.max())
    for ax, rule, grid in zip(panels, data["rules"], errors, strict=True):
        mesh = ax.pcolormesh(*data["places"], grid.T, cmap="Greys", norm=scale)
        ax.set(xlabel="outlier's $x_1$", ylabel="outlier's $x_2$", aspect=1)
        ax.set_title(rule["name"], parse_math=False)
    panels[0].figure.colorbar(mesh, ax=panels, label="true error (%)")


def _sample(X: ArrayLike, y: ArrayLike) -> tuple[Floats, checks.Labels]:
    points = checks.points("X", X, columns=2)
    checks.count("the number of rows of X", len(points), most=_MOST_POINTS)
    return points, checks.binary("y", y, length=len(points))


def _stage(ax: Axes, window: Floats, points: Floats, labels: checks.Labels) -> None:
    ax.set(xlim=window[0], ylim=window[1], xlabel="$x_1$", ylabel="$x_2$", aspect=1)
    basic.sample(ax, points, labels, legend=False)


def _line(ax: Axes, plane: Floats, rule: str, **line: Any) -> None:
    basic.boundary(ax, Hyperplane(plane[:2], plane[2]), rule=rule, legend=False, **line)
