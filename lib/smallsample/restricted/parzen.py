"""The restricted Bayes optimal hyperplane under a Parzen density estimate.

The whole method is two steps of `ParzenHyperplane._solve`: put a Gaussian of bandwidth
σ on each training point, and ask the solver for that mixture's best hyperplane. See
*Restricted Bayes classifiers* for the idea, *The margin limit* for what happens as σ
falls to 0, and *Soft margins* for the comparison with the SVM.
"""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from smallsample.core import checks
from smallsample.core.checks import ClassWeight, Floats, Seed
from smallsample.core.error import plane_errors
from smallsample.core.spread import class_spreads
from smallsample.rules.base import Design, Rule
from smallsample.solver.cloud import merge
from smallsample.solver.search import best_plane


def smoothing(
    sigma: float | str, X: Floats, signs: Floats, weights: Floats | None = None
) -> tuple[Floats, Floats]:
    """Return the columns' units, (samples, d), and the bandwidth in them, (samples,).

    `X` is a batch of samples. A number for `sigma` leaves the units as they are. With
    "auto" they are the spreads, and a constant column's is infinite, so it is ignored.
    """
    samples, n, d = X.shape
    if not isinstance(sigma, str):
        return np.ones((samples, d)), np.full(samples, checks.positive("sigma", sigma))
    if sigma != "auto":
        raise ValueError(f"sigma must be 'auto' or a number above 0; got {sigma!r}.")
    distinct = np.array([len(merge(points, np.ones(n))[0]) for points in X])
    # The distance between the classes is signal, and must not blur its own column. A
    # little of it gives a bandwidth to a column that is constant in each class.
    within, between = class_spreads(X, signs, weights)
    spreads = np.hypot(within, between / np.sqrt(distinct)[:, None])
    return np.where(spreads > 0, spreads, np.inf), 1.06 * distinct**-0.2


@dataclass(kw_only=True, repr=False, eq=False)
class ParzenHyperplane(Rule):
    """The hyperplane of least error when every training point is a small Gaussian.

    As `sigma` shrinks, it tends to the maximal-margin hyperplane on separable data, and
    otherwise to the widest of the hyperplanes with the fewest training errors.

    Parameters
    ----------
    sigma : float or "auto"
        The standard deviation of each Gaussian. A number makes them round, so put the
        features on a common scale first. "auto" gives each feature a bandwidth of its
        own, so that its units change nothing, and ignores a constant feature. That
        bandwidth is Silverman's one-dimensional rule, ``1.06 * s * n ** -0.2``, since
        only the blur along the normal matters. Here n counts the distinct rows, and s²
        is the feature's variance within the classes, plus 1 / n of that between them.
        Both use the weights, and leave out wild values.
    n_starts : int, optional
        The number of local searches, at most 10,000; see `best_hyperplane`.
    random_state : int, Generator or None
        Seeds the starts.
    class_weight : dict or "balanced", optional
        What a mistake costs in each class: ``{label: weight}``, which multiplies
        `sample_weight`. "balanced" gives both classes the same total weight, so that
        the fit minimizes the average of their two error rates.

    Attributes
    ----------
    classes_ : array of shape (2,)
    coef_ : array of shape (1, d)
        The normal, of length 1, or 0 for a constant classifier.
    intercept_ : array of shape (1,)
    sigma_ : float
        The Gaussians' standard deviation along the normal: `sigma`, if it is a number.
    estimated_error_ : float
        The minimized Parzen error, with the weights. The fit chose it to be low: it is
        no test error.

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = [[0, 0], [-1, 0], [3, 4]], ["no", "no", "yes"]
    >>> model = ss.ParzenHyperplane(sigma=1e-4, random_state=0).fit(X, y)
    >>> model.coef_.round(6)
    array([[0.6, 0.8]])
    >>> model.predict([[2, 3]]).tolist()
    ['yes']
    """

    sigma: float | Literal["auto"] = "auto"
    n_starts: int | None = None
    random_state: Seed = None
    class_weight: ClassWeight = None

    _allows_one_class = False
    _fits_as_designed = True

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit to a sample of two classes. A weight of 2 acts as a repeated row."""
        points, labels = self._training_data(X, y)
        weights = checks.proportions("sample_weight", sample_weight, length=len(labels))
        if sample_weight is not None:
            kept = weights > 0
            points, labels, weights = points[kept], labels[kept], weights[kept]
            if labels.min() == labels.max():
                raise ValueError(
                    "sample_weight must leave weight on more than one class."
                )
        totals = np.bincount(labels, weights).astype(np.float64)
        costs = checks.class_weights(self.class_weight, self.classes_, totals)
        weights *= costs[labels] / costs.max()
        signs, rng = 2.0 * labels - 1, checks.generator(self.random_state)
        (plane,), (sigma,) = self._solve(points[None], signs[None], weights[None], rng)
        self.coef_, self.intercept_ = plane[None, :-1], plane[-1:]
        self.sigma_ = float(sigma)
        scores, spread = points @ plane[:-1] + plane[-1], sigma * self.coef_.any()
        error = plane_errors(scores, spread, signs, weights)
        self.estimated_error_ = float(error / weights.sum())
        return self

    def _solve(
        self, X: Floats, signs: Floats, weights: Floats, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Return each sample's plane (w, b), and the Gaussians' bandwidth along w."""
        units, sigma = smoothing(self.sigma, X, signs, weights)
        widths = sigma[:, None].repeat(X.shape[1], axis=1)
        estimates = zip(X / units[:, None], signs * weights, widths, strict=True)
        planes = np.array([best_plane(*each, self.n_starts, rng) for each in estimates])
        planes[:, :-1] /= units
        lengths = np.hypot.reduce(planes[:, :-1], axis=1, initial=0)
        lengths[lengths == 0] = 1  # A constant classifier.
        planes /= lengths[:, None]
        return planes, sigma / lengths if self.sigma == "auto" else sigma

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        return self._solve(X, signs, self._row_costs(self.class_weight, signs), rng)

    def _planes(self, design: Design) -> Floats:
        return np.asarray(design[0])

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return each row's distance to the plane, positive for ``classes_[1]``."""
        return np.asarray(self._query_points(X) @ self.coef_[0] + self.intercept_[0])
