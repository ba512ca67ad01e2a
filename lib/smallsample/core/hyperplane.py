"""The linear classifier."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels


class Hyperplane:
    """The classifier that predicts 1 where ``X @ w + b > 0``, and 0 elsewhere.

    Parameters
    ----------
    w : array of shape (d,)
        The normal vector, of any length. Zero gives a constant classifier.
    b : float
        The offset.

    Examples
    --------
    >>> import smallsample as ss
    >>> h = ss.Hyperplane([3, 4], -5)
    >>> h.predict([[0, 0], [3, 4]])
    array([0, 1])
    >>> h.margin([[0, 0], [3, 4]])
    1.0
    """

    def __init__(self, w: ArrayLike, b: float) -> None:
        self.w = checks.floats("w", w, ndim=1)
        self.b = float(checks.floats("b", b, ndim=0))

    @classmethod
    def from_estimator(cls, estimator: Any) -> "Hyperplane":
        """Return the hyperplane of a fitted linear classifier of two classes.

        It predicts 1 where the estimator predicts the second of its `classes_`.
        """
        if not (hasattr(estimator, "coef_") and hasattr(estimator, "intercept_")):
            raise ValueError(
                "estimator must be fitted and linear, with coef_ and intercept_."
            )
        if len(np.atleast_2d(estimator.coef_)) != 1:
            raise ValueError("estimator must have been fitted to two classes.")
        return cls(np.ravel(estimator.coef_), np.ravel(estimator.intercept_)[0])

    def __repr__(self) -> str:
        return f"Hyperplane(w={self.w.tolist()}, b={self.b})"

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return ``X @ w + b``: the signed distance if `w` has length 1."""
        return checks.points("X", X, columns=len(self.w)) @ self.w + self.b

    def predict(self, X: ArrayLike) -> Labels:
        """Return the label, 0 or 1, of each row of `X`."""
        return (self.decision_function(X) > 0).astype(np.int64)

    def margin(self, X: ArrayLike) -> float:
        """Return the distance to the nearest row of `X`, on whichever side it lies.

        A constant classifier has no boundary, so its margin is infinite.
        """
        nearest = np.abs(self.decision_function(X)).min()
        length = np.hypot.reduce(self.w)
        return float(nearest / length) if length else np.inf


def as_hyperplane(classifier: Any) -> Hyperplane | None:
    """Return the hyperplane of a fitted two-class linear classifier, or else None."""
    if isinstance(classifier, Hyperplane):
        return classifier
    linear = hasattr(classifier, "coef_") and hasattr(classifier, "intercept_")
    if not linear or len(getattr(classifier, "classes_", ())) != 2:
        return None
    return Hyperplane.from_estimator(classifier)
