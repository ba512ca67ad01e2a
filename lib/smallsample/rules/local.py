"""Rules in which the sample points near a query vote on its label.

Each predicts 1 at x if Σ_i s_i K(x, x_i) > 0, where s_i is point i's sign. They differ
only in the weight K; see *Classification rules*. To design one is just to keep the
sample. The loops are in `votes`.

A bandwidth of "auto" comes from Scott's rules of thumb for a sample of n points and d
features. It is in units of each feature's *spread*: its standard deviation in the
sample, without wild values. A constant feature is ignored, and does not count in d.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

import numpy as np

from smallsample.core import checks
from smallsample.core.checks import Floats
from smallsample.core.spread import medians_and_spreads
from smallsample.rules import votes
from smallsample.rules.base import Design, Rule

_MOST_NEIGHBORS = 1000
_MOST_BINS = 10**6


@dataclass(repr=False, eq=False)
class NearestNeighbors(Rule):
    """Predict the majority label among the `k` nearest sample points.

    Points tied with the k-th nearest vote too, and all vote if there are fewer than
    `k`. A tied vote goes to the nearest point, or the first of several. So swapping the
    labels swaps every prediction, and a one-class sample predicts its class.

    Parameters
    ----------
    k : int, default 3
        The number of neighbors, by Euclidean distance; up to 1,000.

    Examples
    --------
    >>> import smallsample as ss
    >>> mix = ss.grid_model([[0, 1], [1, 0]], sigma=0.1)
    >>> X, y = mix.sample(60, random_state=0)
    >>> ss.rules.NearestNeighbors(3).fit(X, y).predict([[0.2, 0.2], [0.2, 0.8]])
    array([0, 1])
    """

    k: int = 3

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        k = checks.count("k", self.k, most=_MOST_NEIGHBORS)
        return X, signs, min(k, X.shape[1])

    def _scores(self, design: Design, queries: Floats) -> Floats:
        X, signs, k = design
        tally = votes.of_neighbors(X, signs, k, queries)
        return votes.break_ties(tally, X, signs, queries)


@dataclass(repr=False, eq=False)
class MovingWindow(Rule):
    """Predict the majority label among the sample points within `radius`.

    An empty window or a tied vote goes to the nearest point, or the first of several.

    Parameters
    ----------
    radius : float or "auto", default "auto"
        The window's radius, in the features' own units. Its rim is included. "auto"
        divides each feature by its robust standard deviation, so that units do not
        matter, and takes ``√d n^(-1/(d + 4))`` for n rows of d features. That is the
        root-mean-square radius of `GaussianKernel`'s default kernel.

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = ss.grid_model([[0, 1], [1, 0]], sigma=0.1).sample(60, random_state=0)
    >>> ss.rules.MovingWindow(0.25).fit(X, y).predict([[0.2, 0.2], [0.2, 0.8]])
    array([0, 1])
    """

    radius: float | Literal["auto"] = "auto"

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        if not _is_auto(self.radius):
            return X, signs, checks.positive("radius", self.radius)
        centers, spreads, d = _columns(X)
        units = centers, spreads * np.sqrt(d) * X.shape[1] ** (-1 / (d + 4))
        return _in_units(X, units), signs, 1.0, *units

    def _scores(self, design: Design, queries: Floats) -> Floats:
        X, signs, radius, *units = design
        queries = _in_units(queries, [each.mT for each in units])
        tally = votes.in_window(X, signs, radius, queries)
        return votes.break_ties(tally, X, signs, queries)


@dataclass(repr=False, eq=False)
class GaussianKernel(Rule):
    """Let every sample point vote, with the weight ``exp(-distance² / h²)``.

    Weights are taken relative to the nearest point's, so a distant query does not
    underflow to a tie. A true tie goes to the nearest point, or the first of several.

    Parameters
    ----------
    h : float or "auto", default "auto"
        The bandwidth, in the features' own units. The kernel's standard deviation is
        ``h / √2``. "auto" divides each feature by its robust standard deviation, so
        that units do not matter, and takes Scott's rule of thumb for n rows of d
        features, ``√2 n^(-1/(d + 4))``.

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = ss.grid_model([[0, 1], [1, 0]], sigma=0.1).sample(60, random_state=0)
    >>> ss.rules.GaussianKernel(0.25).fit(X, y).predict([[0.2, 0.2], [0.2, 0.8]])
    array([0, 1])
    """

    h: float | Literal["auto"] = "auto"

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        if not _is_auto(self.h):
            return X, signs, checks.positive("h", self.h)
        centers, spreads, d = _columns(X)
        units = centers, spreads * np.sqrt(2) * X.shape[1] ** (-1 / (d + 4))
        return _in_units(X, units), signs, 1.0, *units

    def _scores(self, design: Design, queries: Floats) -> Floats:
        X, signs, h, *units = design
        queries = _in_units(queries, [each.mT for each in units])
        tally = votes.by_gaussian(X, signs, h, queries)
        return votes.break_ties(tally, X, signs, queries)


@dataclass(repr=False, eq=False)
class CubicHistogram(Rule):
    """Predict the majority label among the sample points in the query's cube.

    Parameters
    ----------
    bins : int or "auto", default "auto"
        Up to a million. The cubes have side ``1 / bins``, so features should lie near
        the unit cube. "auto" first maps each feature's robust mean ± √3 standard
        deviations to 0 and 1, so that units do not matter. It then takes Scott's rule
        of thumb for n rows of d features, ``n^(1/(d + 2))`` bins, rounded up. With
        more than a few features, most cubes are empty whatever their size.
    offset : float, default 0
        Shifts the cubes along every axis by this share of a side, from 0 up to 1.
    empty : {"majority", "nearest", "zero"}, default "majority"
        What an empty or tied cube predicts: the whole sample's majority (or the nearest
        point's label, if that is tied too), the nearest point's label, or the first
        class. All but "zero", the textbook convention, treat the labels alike.
    clip : bool, default True
        Whether the outermost cubes of the unit cube take in everything beyond them.
        Otherwise equal cubes tile all of space.

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = ss.grid_model([[0, 1], [1, 0]], sigma=0.1).sample(60, random_state=0)
    >>> ss.rules.CubicHistogram(2).fit(X, y).predict([[0.2, 0.2], [0.2, 0.8]])
    array([0, 1])
    """

    bins: int | Literal["auto"] = "auto"
    _: KW_ONLY
    offset: float = 0.0
    empty: str = "majority"
    clip: bool = True

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        offset = float(checks.floats("offset", self.offset, ndim=0))
        if not 0 <= offset < 1:
            raise ValueError(f"offset must be at least 0 and below 1; got {offset}.")
        empty = checks.choice("empty", self.empty, ("majority", "nearest", "zero"))
        lean = {"majority": signs.sum(axis=1), "nearest": 0, "zero": -1}[empty]
        clip = checks.flag("clip", self.clip)
        settings = offset, clip, np.sign(lean).reshape(-1, 1) / 2
        if not _is_auto(self.bins):
            return X, signs, checks.count("bins", self.bins, most=_MOST_BINS), *settings
        centers, spreads, d = _columns(X)
        # An edge through the median would not part the two values of a 0/1 feature.
        means = ((X - centers) / spreads).clip(-3, 3).mean(axis=1, keepdims=True)
        lows = centers + np.nan_to_num(spreads, posinf=0) * (means - np.sqrt(3))
        units = lows, np.sqrt(12) * spreads
        bins = np.ceil((X.shape[1] ** (1 / (d + 2))).round(9))
        return _in_units(X, units), signs, bins, *settings, *units

    def _scores(self, design: Design, queries: Floats) -> Floats:
        X, signs, bins, offset, clip, lean, *units = design
        queries = _in_units(queries, [each.mT for each in units])
        own, asked = (_cubes(x, bins, offset, clip) for x in (X, queries))
        # Two points share a cube just when their cubes' indices are at distance 0.
        tally = votes.in_window(own, signs, 0.0, asked)
        return votes.break_ties(np.where(tally == 0, lean, tally), X, signs, queries)


def _is_auto(width: object) -> bool:
    return isinstance(width, str) and width == "auto"


def _columns(X: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the medians and spreads, (samples, 1, d), and how many features vary.

    A constant feature gets an infinite spread, so that it adds nothing to a distance.
    """
    medians, spreads = (each[:, None] for each in medians_and_spreads(X))
    d = (spreads > 0).sum(axis=2, keepdims=True).clip(min=1)
    return medians, np.where(spreads > 0, spreads, np.inf), d


def _in_units(values: Floats, units: Sequence[Floats]) -> Floats:
    """Measure values from each feature's origin, in its length, if `units` has them."""
    if not units:
        return values
    origins, lengths = units
    # Rounding keeps the last bits, which do depend on the units, from breaking a tie.
    return np.asarray(((values - origins) / lengths).round(9), order="C")


def _cubes(values: Floats, bins: int | Floats, offset: float, clip: bool) -> Floats:
    """Return the index of each value's cube along its axis."""
    ends = (-np.ceil(offset), bins - 1) if clip else (-np.inf, np.inf)
    return np.asarray(np.floor(values * bins - offset).clip(*ends))
