"""Choose a few features out of thousands, from the training rows alone."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from smallsample.core import checks
from smallsample.core.checks import Floats
from smallsample.core.spread import known_means

__all__ = ["BestFeatures"]

_MOST_KEPT = 10**6


class BestFeatures(TransformerMixin, BaseEstimator):
    """Keep the `k` features with the largest two-sample t-scores, and standardize them.

    Put it first in a pipeline, so that every fold chooses its own features. A missing
    value (NaN) takes its feature's training mean. It does the work of scikit-learn's
    ``SimpleImputer``, ``SelectKBest`` and ``StandardScaler`` in one step, which is far
    quicker on thousands of features. After a fit to a DataFrame, it refuses columns
    that differ in name or order.

    Parameters
    ----------
    k : int, default 10
        How many features to keep, up to a million. All are kept if there are fewer.

    Attributes
    ----------
    columns_ : array of int
        The positions of the features kept, best first.
    mean_, scale_ : arrays of float
        Their training means and standard deviations; 1 for one that does not vary.

    Examples
    --------
    >>> import smallsample as ss
    >>> from smallsample.selection import BestFeatures
    >>> X, y = ss.load_dataset("golub")
    >>> BestFeatures(3).fit_transform(X, y).shape
    (38, 3)
    """

    def __init__(self, k: int = 10) -> None:
        self.k = k

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Rank the features on a sample of two classes."""
        k, points = checks.count("k", self.k, most=_MOST_KEPT), _table(X)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) != 2 or np.shape(y) != (len(points),):
            raise ValueError("y must give each row of X one of two classes.")
        mean = points.mean(axis=0)
        if not np.isfinite(mean).all():
            points = _filled(points, known_means(points))
            mean = points.mean(axis=0)
        centered = points - mean
        spread = np.sqrt(np.einsum("ij,ij->j", centered, centered) / len(points))
        # Rounding leaves a constant feature a tiny spread, which must not be magnified.
        varies = spread > 1e-12 * np.abs(mean)
        spread[~varies] = 1
        # |t| rises with a feature's correlation with the labels, which is cheaper.
        score = varies * np.abs((labels - labels.mean()) @ centered) / spread
        least = np.partition(score, -min(k, len(score)))[-min(k, len(score))]
        best = np.flatnonzero(score >= least)
        self.columns_ = best[np.argsort(-score[best], kind="stable")][:k]
        self.mean_, self.scale_ = mean[self.columns_], spread[self.columns_]
        validate_data(self, X, skip_check_array=True)  # Records the columns.
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """Return the features kept, best first, filled and standardized."""
        check_is_fitted(self)
        points = _table(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        return (
            _filled(points[:, self.columns_], self.mean_) - self.mean_
        ) / self.scale_

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Return the names of the features kept, best first."""
        every = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return np.asarray(every[self.columns_])


def _table(X: ArrayLike) -> Floats:
    try:
        points = np.asarray(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"X must hold numbers, so encode any text: {error}") from None
    if points.ndim != 2 or 0 in points.shape:
        raise ValueError(
            f"X must have a row for each sample; got shape {points.shape}."
        )
    return points


def _filled(points: Floats, means: Floats) -> Floats:
    if np.isinf(points).any():
        raise ValueError("X has an infinite value. Write NaN for a missing value.")
    return np.where(np.isnan(points), means, points)
