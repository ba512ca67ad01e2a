"""Rules in which the sample points near a query vote on its label.

Each predicts 1 at x if Σ_i s_i K(x, x_i) > 0, where s_i is point i's sign. They differ
only in the weight K; see *Classification rules*. To design one is just to keep the
sample. The loops are in `votes`, and `scale` warns of a default that misfits the data.
"""

import numpy as np

from smallsample.core import checks
from smallsample.core.checks import Floats
from smallsample.rules import scale, votes
from smallsample.rules.base import Design, Rule

_MOST_NEIGHBORS = 1000
_MOST_BINS = 10**6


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

    def __init__(self, k: int = 3) -> None:
        self.k = k

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        k = checks.count("k", self.k, most=_MOST_NEIGHBORS)
        return X, signs, min(k, X.shape[1])

    def _scores(self, design: Design, queries: Floats) -> Floats:
        X, signs, k = design
        tally = votes.of_neighbors(X, signs, k, queries)
        return votes.break_ties(tally, X, signs, queries)


class MovingWindow(scale.ScaledRule):
    """Predict the majority label among the sample points within `radius`.

    An empty window or a tied vote goes to the nearest point, or the first of several.

    Parameters
    ----------
    radius : float, default 0.25
        The window's radius, in the features' own units. Its rim is included. Left at
        its default, it warns if it would hold all the points, or hardly ever one.

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = ss.grid_model([[0, 1], [1, 0]], sigma=0.1).sample(60, random_state=0)
    >>> ss.rules.MovingWindow(0.25).fit(X, y).predict([[0.2, 0.2], [0.2, 0.8]])
    array([0, 1])
    """

    _setting, _default = "radius", 0.25

    def __init__(self, radius: float = 0.25) -> None:
        self.radius = radius

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        radius = checks.positive("radius", self.radius)
        self._check_scale(X, signs)
        return X, signs, radius

    def _scores(self, design: Design, queries: Floats) -> Floats:
        X, signs, radius = design
        tally = votes.in_window(X, signs, radius, queries)
        return votes.break_ties(tally, X, signs, queries)


class GaussianKernel(scale.ScaledRule):
    """Let every sample point vote, with the weight ``exp(-distance² / h²)``.

    Weights are taken relative to the nearest point's, so a distant query does not
    underflow to a tie. A true tie goes to the nearest point, or the first of several.

    Parameters
    ----------
    h : float, default 0.25
        The bandwidth. The kernel's standard deviation is ``h / √2``. Left at its
        default, it warns if all the points would count alike, or only the nearest.

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = ss.grid_model([[0, 1], [1, 0]], sigma=0.1).sample(60, random_state=0)
    >>> ss.rules.GaussianKernel(0.25).fit(X, y).predict([[0.2, 0.2], [0.2, 0.8]])
    array([0, 1])
    """

    _setting, _default = "h", 0.25

    def __init__(self, h: float = 0.25) -> None:
        self.h = h

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        h = checks.positive("h", self.h)
        self._check_scale(X, signs)
        return X, signs, h

    def _scores(self, design: Design, queries: Floats) -> Floats:
        X, signs, h = design
        tally = votes.by_gaussian(X, signs, h, queries)
        return votes.break_ties(tally, X, signs, queries)


class CubicHistogram(scale.ScaledRule):
    """Predict the majority label among the sample points in the query's cube.

    Parameters
    ----------
    bins : int, default 4
        Up to a million. The cubes have side ``1 / bins``, so features should lie near
        the unit cube. Left at its default, it warns if the data lie far outside, or
        within one cube, or have nearly a cube to each point.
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

    _setting, _default = "bins", 4

    def __init__(
        self,
        bins: int = 4,
        *,
        offset: float = 0.0,
        empty: str = "majority",
        clip: bool = True,
    ) -> None:
        self.bins = bins
        self.offset = offset
        self.empty = empty
        self.clip = clip

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        bins = checks.count("bins", self.bins, most=_MOST_BINS)
        offset = float(checks.floats("offset", self.offset, ndim=0))
        if not 0 <= offset < 1:
            raise ValueError(f"offset must be at least 0 and below 1; got {offset}.")
        if not isinstance(self.clip, bool | np.bool_):
            raise ValueError(f"clip must be True or False; got {self.clip!r}.")
        empty = checks.choice("empty", self.empty, ("majority", "nearest", "zero"))
        self._check_scale(X, signs)
        lean = {"majority": signs.sum(axis=1), "nearest": 0, "zero": -1}[empty]
        return X, signs, bins, offset, self.clip, np.sign(lean).reshape(-1, 1) / 2

    def _misfit(self, X: Floats) -> str | None:
        if self.clip and scale.is_outside(X):
            return "divides the unit cube, but most of the values lie far outside it"
        if scale.is_bunched(X, 1 / self.bins):
            return "makes a cube wider than the whole sample"
        if scale.is_spread_out(X):
            cubes = _cubes(X, self.bins, self.offset, self.clip)
            if len({cube.tobytes() for cube in cubes + 0.0}) > 0.9 * len(X):
                return "gives nearly every point its own cube, so a query's is empty"
        return None

    def _scores(self, design: Design, queries: Floats) -> Floats:
        X, signs, bins, offset, clip, lean = design
        own, asked = (_cubes(x, bins, offset, clip) for x in (X, queries))
        # Two points share a cube just when their cubes' indices are at distance 0.
        tally = votes.in_window(own, signs, 0.0, asked)
        return votes.break_ties(np.where(tally == 0, lean, tally), X, signs, queries)


def _cubes(values: Floats, bins: int, offset: float, clip: bool) -> Floats:
    """Return the index of each value's cube along its axis."""
    ends = (-np.ceil(offset), bins - 1) if clip else (-np.inf, np.inf)
    return np.asarray(np.floor(values * bins - offset).clip(*ends))
