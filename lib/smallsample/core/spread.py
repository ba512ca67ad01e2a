"""Each column's center and spread, from which a default length is taken.

Both move with a shift or a change of units in their own column, and with nothing else.
`X` has shape (n, d), or (samples, n, d) for a batch, and NaN marks a missing value.
`weights` has the shape of `X` without its last axis, and a weight of 2 acts as a
repeated row.
"""

import numpy as np

from smallsample.core.checks import Floats

# A value is wild beyond this many typical distances from the median: 6.4 standard
# deviations of a normal column. It is irrational, so that no count lies on the edge.
_WILD = 3 * np.pi


def medians_and_spreads(
    X: Floats, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """Return each column's median, and its standard deviation without wild values.

    The typical distance is the median among the values that differ from the column's
    median, so a 0/1 or mostly zero column has one too. The spread is 0 only for a
    constant or empty column, which has no unit: a caller should ignore that column. An
    empty one has the median 0.

    Examples
    --------
    >>> medians_and_spreads(np.array([[1, 0, 7], [3, 0, 7], [1e9, 6, 7.0]]))[1].round(2)
    array([1.  , 2.83, 0.  ])
    """
    medians, unit, offsets, mass = _tamed(X, weights)
    spreads = unit * np.sqrt(np.vecdot(mass * offsets, offsets))
    return np.where(np.isnan(medians), 0, medians), spreads


def class_spreads(X: Floats, signs: Floats, weights: Floats | None) -> Floats:
    """Return the two parts of the spread: within the classes, and between them.

    Their squares add up to its square. `signs` are -1 or 1, in the shape of `weights`.
    """
    _, unit, offsets, mass = _tamed(X, weights)
    weighted, signs = mass * offsets, signs[..., None, :]
    balance = np.maximum(1 - np.vecdot(mass, signs) ** 2, 1e-12)  # The signs' variance.
    between = np.vecdot(weighted, signs) ** 2 / balance
    within = np.maximum(np.vecdot(weighted, offsets) - between, 0)
    return np.asarray(unit * np.sqrt([within, between]))


def known_means(X: Floats) -> Floats:
    """Return the mean of each column of one sample, skipping NaN, or 0 if empty."""
    if (known := np.isfinite(X)).all():
        return np.asarray(X.sum(axis=0) / len(X))
    return np.asarray(np.where(known, X, 0).sum(axis=0) / np.maximum(known.sum(0), 1))


def _tamed(X: Floats, weights: Floats | None) -> tuple[Floats, Floats, Floats, Floats]:
    """Return each column's median, typical distance, centered values and their weights.

    The values are in typical distances. Missing values and wild values get no weight.
    """
    offsets, mass = np.array(X.swapaxes(-1, -2), dtype=np.float64, order="C"), None
    if weights is not None and weights.min() < weights.max():
        mass = weights[..., None, :]
        offsets = np.where(mass > 0, offsets, np.nan)
    lower, upper = _middle(offsets, mass)
    offsets -= (medians := (lower + upper) / 2)
    typical = _middle(np.where(offsets == 0, np.nan, np.abs(offsets)), mass)[0]
    tame = np.abs(offsets) <= _WILD * typical
    offsets /= typical
    offsets[~tame] = 0
    mass = tame * (1.0 if mass is None else mass)
    mass /= mass.sum(axis=-1, keepdims=True) + 1e-300
    offsets -= np.vecdot(mass, offsets)[..., None]
    return medians[..., 0], np.fmax(typical[..., 0], 0), offsets, mass


def _middle(values: Floats, mass: Floats | None) -> Floats:
    """Return the lower and the upper median along the last axis, skipping NaN."""
    ordered = np.sort(values)  # NaN comes last.
    seen, halves = ordered == ordered, [0.5 - 1e-10, 0.5 + 1e-10]
    if mass is None:
        places = np.multiply.outer(halves, seen.sum(axis=-1)).astype(np.intp)
    else:
        below = (np.take_along_axis(mass, values.argsort(), -1) * seen).cumsum(axis=-1)
        places = (below < np.multiply.outer(halves, below[..., -1:])).sum(axis=-1)
    starts = np.arange(0, values.size, values.shape[-1]).reshape(values.shape[:-1])
    return np.asarray(ordered.take(starts + places)[..., None])
