"""The rule of least expected error, under a prior on the labelings of a grid.

A classifier's error is linear in the cells' labels. So its posterior mean is its error
under one mixture, which gives cell k to class 1 with the weight q_k, the posterior
chance of that label. The best classifier is that mixture's Bayes classifier, and the
best hyperplane is its restricted Bayes classifier. *The best possible rule* proves it.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from smallsample.core import checks
from smallsample.core.checks import Floats
from smallsample.core.mixture import LabeledMixture
from smallsample.grids.census import configurations, decode
from smallsample.grids.model import cell_centers
from smallsample.optimal import posterior
from smallsample.rules.base import Design, Rule
from smallsample.solver.search import best_plane

_MOST_ROWS = 100_000
_SIGMAS = 1e-6, 1e6


@dataclass(repr=False, eq=False)
class OptimalRule(Rule):
    """The best possible rule for a 3×3 or 3×3×3 `grid_model` whose labels are unknown.

    This is Dalton and Dougherty's optimal Bayesian classifier. No rule has a lower
    expected error, on average over the labelings that the prior allows. It is told
    the cells' centers and spread, so it is a yardstick, and no rule for real data.

    With two features the posterior is exact. With three it is sampled, in about a
    millisecond, which on average adds under 0.001 to the error. A sample may have up to
    100,000 rows. It is refused if a point lies outside the unit square or cube by more
    than both 1 and 8 `sigma`. Nothing else checks that it came from such a grid. As
    with every rule, a sample of one class gives the classifier that always names it.

    Parameters
    ----------
    sigma : float
        The true standard deviation of each cell's Gaussian, from 1e-6 to 1e6.
    chi : int, optional
        The grid's `complexity`, for two features only. The prior is then uniform on
        that class and its complements, so the rule has the least possible χ-error
        there. By default every labeling is equally likely.
    linear : bool
        Whether to return the best hyperplane, as `best_hyperplane` finds it.

    Attributes
    ----------
    cell_probabilities_ : array of shape (3, 3) or (3, 3, 3)
        The posterior probability that each cell has the label 1, or ``classes_[1]``.
    mixture_ : LabeledMixture
        The posterior mean of the distribution. Its `error` of any classifier is the
        posterior mean of that classifier's true error.
    coef_, intercept_ : arrays of shape (1, d) and (1,)
        The hyperplane, if `linear` is true.

    Examples
    --------
    >>> import smallsample as ss
    >>> truth = ss.grid_model([[0, 0, 0], [0, 1, 1], [0, 1, 1]], sigma=1 / 12)
    >>> rule = ss.OptimalRule(1 / 12).fit(*truth.sample(60, random_state=0))
    >>> rule.cell_probabilities_.round().tolist()
    [[0.0, 0.0, 0.0], [0.0, 1.0, 1.0], [0.0, 1.0, 1.0]]
    >>> rules = {"best": ss.OptimalRule(1 / 6, chi=12), "SVM": ss.rules.LinearSVM()}
    >>> ss.chi_errors(rules, sigma=1 / 6, chi=12)["error"].round(1).tolist()
    [0.3, 0.5]
    """

    sigma: float
    chi: int | None = None
    linear: bool = False

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        sigma = self._checked_sigma(X)
        centers = cell_centers((3,) * X.shape[2])
        chances = posterior.cell_chances(X.swapaxes(1, 2), centers, sigma)
        samples = zip(chances, signs, strict=True)
        if X.shape[2] == 2:
            labelings = _labelings(self.chi)
            means = [posterior.enumerated(*each, labelings) for each in samples]
        else:
            means = [posterior.sampled(*each, rng) for each in samples]
        mean_signs = np.clip(means, -1, 1)
        planes = _best_planes(mean_signs, centers, sigma, rng) if self.linear else None
        return mean_signs, centers, sigma, planes

    def _scores(self, design: Design, queries: Floats) -> Floats:
        mean_signs, centers, sigma, planes = design
        if planes is not None:
            return super()._scores(design, queries)
        chances = posterior.cell_chances(queries, centers, sigma)
        return np.asarray((mean_signs[:, None] @ chances)[:, 0])

    def _planes(self, design: Design) -> Floats | None:
        planes: Floats | None = design[-1]
        return planes

    def _checked_sigma(self, X: Floats) -> float:
        """Refuse settings and samples that the rule cannot serve."""
        _, n, d = X.shape
        sigma = checks.positive("sigma", self.sigma)
        if not _SIGMAS[0] <= sigma <= _SIGMAS[1]:
            raise ValueError(f"sigma must be from 1e-6 to 1e6; got {sigma:g}.")
        checks.flag("linear", self.linear)
        if d not in (2, 3):
            raise ValueError(
                f"X must have 2 or 3 features, for a 3×3 or 3×3×3 grid; got {d}."
            )
        if d == 3 and self.chi is not None:
            raise ValueError(
                "chi must be None with 3 features: a complexity class of the 3×3×3 "
                "grid can hold millions of labelings, too many to weigh."
            )
        checks.count("the number of rows of X", n, most=_MOST_ROWS)
        farthest = X.flat[np.abs(X - 0.5).argmax()]
        if abs(farthest - 0.5) > 0.5 + max(1, 8 * sigma):
            raise ValueError(
                "X must come from a grid_model, whose centers lie between 0 and 1; "
                f"it holds {farthest:g}, too far off for sigma={sigma:g}."
            )
        return sigma

    @property
    def cell_probabilities_(self) -> Floats:
        # `fit` gives a lone class the sign -1, even if its label is 1.
        sign = -1 if self.classes_.tolist() == [1] else 1
        return np.reshape((1 + sign * self.design_[0]) / 2, (3,) * self.n_features_in_)

    @property
    def mixture_(self) -> LabeledMixture:
        _, centers, sigma, _ = self.design_
        ones = self.cell_probabilities_.ravel()
        labels, weights = np.repeat([0, 1], len(ones)), np.append(1 - ones, ones)
        return LabeledMixture([*centers] * 2, labels, sigma=sigma, weights=weights)

    @property
    def coef_(self) -> Floats:
        return self._fitted_plane()[:, :-1]

    @property
    def intercept_(self) -> Floats:
        return self._fitted_plane()[:, -1]

    def _fitted_plane(self) -> Floats:
        if (planes := self._planes(self.design_)) is None:
            raise AttributeError("Only a fit with linear=True has a hyperplane.")
        return planes


def _labelings(chi: Any) -> Floats:
    """Return the cells' signs in each 3×3 labeling that the prior allows."""
    if chi is None:
        halves = decode(np.arange(2**8), (3, 3))
    else:
        halves = configurations((3, 3), chi)
    signs = 2.0 * halves.reshape(len(halves), -1) - 1
    return np.vstack([signs, -signs])


def _best_planes(
    mean_signs: Floats, centers: Floats, sigma: float, rng: np.random.Generator
) -> Floats:
    """Return a row (w, b) for each row of `mean_signs`.

    The weight that a cell gives to both classes alike costs every classifier the same.
    So only its surplus goes to the solver, which halves the number of components.
    """
    widths = np.full(len(centers), sigma)
    return np.array([best_plane(centers, m, widths, None, rng) for m in mean_signs])
