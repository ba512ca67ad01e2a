"""Two uses of one fitted mixture: its Bayes classifier, and its best hyperplane.

`MixtureModel` fits a density to each class by `em`, and joins the two in `mixture_`.
*Mixtures and missing values* compares the two classifiers.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax

from smallsample.core import checks
from smallsample.core.checks import ClassWeight, Floats
from smallsample.core.error import plane_errors, spreads_along
from smallsample.restricted.mixture_model import MixtureModel
from smallsample.solver.search import best_plane

_STARTS = 8


class MixtureBayes(MixtureModel):
    """The Bayes classifier of a mixture of Gaussians fitted to each class by EM.

    NaN marks a missing value, in `fit` and in every prediction, and is integrated out.
    That is sound if values are missing at random. An empty row gets the class priors.
    A feature that is constant or empty in training is ignored.

    Parameters
    ----------
    n_components : int
        The number of Gaussians in each class, up to 200; fewer if the class has fewer
        rows. Its product with a class's rows may be at most 100 million. For "full",
        with d features, so may that product times d, and 2 × n_components × d².
    covariance_type : {"scaled", "spherical", "diag", "full"}
        The form of the one covariance that a class's components share. "spherical",
        a single variance, is Tong and Koller's model, and the only one that needs the
        features on a common scale. "scaled" is that model after dividing each feature
        by its standard deviation, found without its wild values. "full" takes up to
        2,000 features, and the others any number.
    variance_floor : float
        The least variance for "scaled" and "spherical", as a share of the features'
        average. Values over 300 such standard deviations from the median do not count
        toward that average or the prior. If they swamp a fitted variance, `fit` warns.
    prior_rows : float, optional
        Regularizes "diag" and "full": each class is fitted as if this many more rows
        had shown uncorrelated features with the pooled within-class variances. The
        default is the number of features in use.
    n_init : int
        The number of runs of EM for each class, up to 1,000. The most likely is kept.
        In a class of over 20,000 rows they use a sample, and the best goes on with all.
    max_iter : int
        The most iterations in a run, up to 10 million. If the kept run needs more, a
        `ConvergenceWarning` says so.
    tol : float
        A run ends when an iteration adds less than this to the log-likelihood per row.
    random_state : int, Generator or None
        Seeds the starts.

    Attributes
    ----------
    classes_, class_prior_ : arrays of shape (2,)
    mixture_ : LabeledMixture
        The estimated joint distribution, in which label 1 stands for ``classes_[1]``.
        It has every feature, so its own `predict` does not skip the ignored ones.
    log_likelihoods_ : list of two arrays
        For each class, the log-likelihood at the start of the kept run and after each
        iteration, less the prior's penalty for "diag" and "full". It never falls.
    n_iter_ : int
        The number of iterations in the longer of the two kept runs.

    Examples
    --------
    >>> import numpy as np
    >>> import smallsample as ss
    >>> X, y = ss.grid_model([[0, 1], [1, 0]], 0.1).sample(200, random_state=0)
    >>> model = ss.MixtureBayes(n_components=2, random_state=0).fit(X, y)
    >>> model.predict([[0.25, 0.25], [0.25, 0.75]])
    array([0, 1])
    >>> bool(np.allclose(model.predict_proba([[np.nan, np.nan]]), model.class_prior_))
    True
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to a sample of two classes, in which NaN marks a missing value."""
        self._fit_densities(X, y)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the log odds of ``classes_[1]``, given each row's observed values."""
        points = self._query_points(X)[:, self._used]
        zero, one = (density.log_density(points) for density in self._densities)
        odds = one - zero + np.log(self.class_prior_[1] / self.class_prior_[0])
        return np.where(np.abs(odds) < 1e-12, 0, odds)  # A tie is not left to rounding.

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probability of each of `classes_`, a row for each row of `X`."""
        return np.asarray(expit(np.outer(self.decision_function(X), [-1, 1])))


@dataclass(kw_only=True, repr=False, eq=False)
class MixtureHyperplane(MixtureModel):
    """The hyperplane of least error under a mixture fitted to each class by EM.

    With the same parameters and seed it fits the same mixture as `MixtureBayes`, and it
    treats missing values and constant features in `fit` in the same way.

    Parameters
    ----------
    n_components, covariance_type, variance_floor, prior_rows, n_init, max_iter, tol
        The mixture and the settings of EM, within the limits of `MixtureBayes`.
    random_state : int, Generator or None
        Seeds the starts of EM and of the search for the hyperplane.
    class_weight : dict or "balanced", optional
        What a mistake costs in each class: ``{label: weight}``, or "balanced" to
        minimize the average of the two error rates. It multiplies the class priors in
        the search and in filling missing values. EM and `mixture_` do not feel it.

    Attributes
    ----------
    coef_ : array of shape (1, d)
        The normal, of length 1, or 0 for a constant classifier.
    intercept_ : array of shape (1,)
    estimated_error_ : float
        The hyperplane's error under `mixture_`, weighted by `class_weight`. **It is no
        test error.** The mixture was fitted to the sample and the plane to the mixture,
        so it is often far too low. Use cross-validation to judge the classifier.
    classes_, class_prior_, mixture_, log_likelihoods_, n_iter_
        As in `MixtureBayes`.

    Examples
    --------
    >>> import numpy as np
    >>> import smallsample as ss
    >>> X = [[0, 1], [1, np.nan], [0, 0], [5, 4], [np.nan, 5], [4, 4]]
    >>> y = ["a", "a", "a", "b", "b", "b"]
    >>> model = ss.MixtureHyperplane(n_components=1, random_state=0).fit(X, y)
    >>> model.predict([[1, 1], [np.nan, 4]]).tolist()
    ['a', 'b']
    """

    class_weight: ClassWeight = None
    _costs = np.ones(2)  # For a pickle that lacks it.

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to a sample of two classes, in which NaN marks a missing value."""
        rng = self._fit_densities(X, y)
        costs = checks.class_weights(
            self.class_weight, self.classes_, self.class_prior_
        )
        self._costs = costs / costs.max()
        # An ignored feature must get no weight, so the solver never sees one.
        centers, labels, weights, shapes = self._joint()
        signs, weights = 2.0 * labels - 1, weights * self._costs[labels]
        weights /= weights.sum()
        n_starts = max(_STARTS, 2 * len(signs))
        plane = best_plane(centers, signs * weights, shapes, n_starts, rng)
        self.coef_, self.intercept_ = np.zeros((1, len(self._used))), plane[-1:]
        self.coef_[0, self._used] = w = plane[:-1]
        scores, spreads = centers @ w + plane[-1], spreads_along(w[None], shapes)[0]
        self.estimated_error_ = plane_errors(scores, spreads, signs, weights).item()
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return each row's distance to the plane, positive on ``classes_[1]``'s side.

        For a row with missing values it is the expected distance under the mixture,
        given the observed values. An empty row gets the difference of the class priors,
        and so the larger class, after any `class_weight`.
        """
        points = self._query_points(X)[:, self._used]
        priors = self.class_prior_ * self._costs / (self.class_prior_ @ self._costs)
        gaps = np.isnan(points)
        if (partial := gaps.any(axis=1)).any():
            parts = [density.complete(points[partial]) for density in self._densities]
            logs, expected = map(np.array, zip(*parts, strict=True))
            posterior = softmax(logs + np.log(priors)[:, None], axis=0)
            points[partial] = np.einsum("ci,cif->if", posterior, expected)
        scores = points @ self.coef_[0, self._used] + self.intercept_[0]
        lead = np.diff(priors)  # A tie is not left to rounding.
        return np.where(gaps.all(axis=1), lead * (np.abs(lead) > 1e-12), scores)
