"""The restricted Bayes optimal hyperplane under a Parzen density estimate.

The whole method is two steps of `ParzenHyperplane.fit`: put a Gaussian of width σ on
each training point, and ask the solver for that mixture's best hyperplane. See
*Restricted Bayes classifiers* for the idea, *The margin limit* for what happens as σ
falls to 0, and *Soft margins* for the comparison with the SVM.
"""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from smallsample.core import checks
from smallsample.core.checks import ClassWeight, Floats, Seed
from smallsample.core.estimator import BinaryClassifier
from smallsample.core.mixture import LabeledMixture
from smallsample.solver.cloud import bulk, merge, span
from smallsample.solver.search import best_hyperplane


def smoothing_width(sigma: float | str, points: Floats, weights: Floats) -> float:
    """Return `sigma` checked, or for "auto" the width given in `ParzenHyperplane`."""
    if not isinstance(sigma, str):
        return checks.positive("sigma", sigma)
    if sigma != "auto":
        raise ValueError(f"sigma must be 'auto' or a number above 0; got {sigma!r}.")
    if not weights.all():
        points, weights = points[weights > 0], weights[weights > 0]
    first, weights = merge(points, weights)
    if len(first) < len(points):
        points = points[first]
    rank = span(points)[1]
    if rank == 0:  # All the points coincide, so any width gives the same classifier.
        return 1.0
    radius = bulk(points, weights)[1]
    return float(1.06 * radius / np.sqrt(rank) * len(first) ** -0.2)


class ParzenHyperplane(BinaryClassifier):
    """The hyperplane of least error when every training point is a small Gaussian.

    As `sigma` shrinks, it tends to the maximal-margin hyperplane on separable data, and
    otherwise to the widest of the hyperplanes with the fewest training errors. The
    kernel is round, so put the features on a common scale first.

    Parameters
    ----------
    sigma : float or "auto"
        The standard deviation of each Gaussian. "auto" is Silverman's one-dimensional
        rule, ``1.06 * s * n ** -0.2``, since only the blur along the normal matters.
        Here n counts the distinct rows, and s is their weighted median distance from
        their spatial median, over the square root of the dimension that they span.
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
        The width that was used.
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

    class_weight: ClassWeight = None  # For a pickle that lacks it.

    def __init__(
        self,
        *,
        sigma: float | Literal["auto"] = "auto",
        n_starts: int | None = None,
        random_state: Seed = None,
        class_weight: ClassWeight = None,
    ) -> None:
        self.sigma = sigma
        self.n_starts = n_starts
        self.random_state = random_state
        self.class_weight = class_weight

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Fit to a sample of two classes. A weight of 2 acts as a repeated row."""
        points, labels = self._training_data(X, y)
        weights = checks.proportions("sample_weight", sample_weight, length=len(labels))
        if len(np.unique(labels[weights > 0])) < 2:
            raise ValueError("sample_weight must leave weight on more than one class.")
        totals = np.bincount(labels, weights).astype(np.float64)
        costs = checks.class_weights(self.class_weight, self.classes_, totals)
        weights *= costs[labels] / costs.max()
        sigma = smoothing_width(self.sigma, points, weights)
        estimate = LabeledMixture(points, labels, sigma=sigma, weights=weights)
        plane = best_hyperplane(
            estimate, n_starts=self.n_starts, random_state=self.random_state
        )
        self.sigma_ = sigma
        self.coef_, self.intercept_ = plane.w[None], np.array([plane.b])
        self.estimated_error_ = estimate.error(plane)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return each row's distance to the plane, positive for ``classes_[1]``."""
        return np.asarray(self._query_points(X) @ self.coef_[0] + self.intercept_[0])
