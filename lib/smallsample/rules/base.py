"""What the rules have in common: each designs and applies a whole batch at once.

A rule maps a sample to a classifier. Part I judges one by thousands of fits to small
samples, and at that size a call costs more than its arithmetic. So a rule takes many
samples in one call, along the first axis of its arrays.
"""

from collections.abc import Mapping
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from smallsample.core import checks
from smallsample.core.checks import Floats
from smallsample.core.estimator import BinaryClassifier

Design: TypeAlias = tuple[Any, ...]

_QUERIES_AT_ONCE = 4096  # Bounds a rule's work space, and the wait after Ctrl-C.


class Rule(BinaryClassifier):
    """The base of a rule that designs many classifiers at once. Subclass it for yours.

    Write two methods, in NumPy or numba. Each array's first axis runs over the samples.

    ``_design(X, signs, rng)``
        `X` has shape (samples, n, d), and `signs`, each -1 or 1, (samples, n). Return
        whatever describes the classifiers. A sample may hold only one class. Draw any
        random numbers from the generator `rng`.
    ``_scores(design, queries)``
        `queries` has shape (samples, d, m). Return scores of shape (samples, m),
        positive for sign 1. A score of 0 takes the label of the sample's first point.

    A linear rule may write ``_planes(design)`` in place of `_scores`. It returns a row
    (w, b) for each sample, and the errors are then exact. You get `fit` and `predict`,
    as a batch of one, and `chi_errors` runs your rule in batches, just as it runs the
    library's. If you override `fit`, `predict` or `decision_function`, it calls those
    instead, one sample at a time.

    Examples
    --------
    >>> import numpy as np
    >>> import smallsample as ss
    >>> class NearestPoint(ss.rules.Rule):
    ...     def _design(self, X, signs, rng):
    ...         return X, signs
    ...
    ...     def _scores(self, design, queries):
    ...         X, signs = design
    ...         gaps = X[:, :, :, None] - queries[:, None]  # (samples, n, d, m)
    ...         nearest = (gaps**2).sum(axis=2).argmin(axis=1)
    ...         return np.take_along_axis(signs, nearest, axis=1)
    >>> NearestPoint().fit([[0], [1]], ["a", "b"]).predict([[0.8]]).tolist()
    ['b']
    >>> rules = {"mine": NearestPoint(), "1NN": ss.rules.NearestNeighbors(1)}
    >>> ss.chi_errors(rules, chi=4)["error"].nunique()
    1
    """

    _allows_one_class = True
    # A class with a `fit` of its own sets this again if `_design` agrees with it.
    _fits_as_designed = True

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        """Check the parameters, and design one classifier for each sample."""
        raise NotImplementedError(f"{type(self).__name__} must define _design.")

    def _scores(self, design: Design, queries: Floats) -> Floats:
        """Score each sample's queries by its own classifier.

        The queries lie along the last axis so that a kernel can take several at a time.
        """
        if (planes := self._planes(design)) is None:
            raise NotImplementedError(f"{type(self).__name__} must define _scores.")
        return np.asarray((planes[:, None, :-1] @ queries)[:, 0] + planes[:, -1:])

    def _planes(self, design: Design) -> Floats | None:
        """Return a row (w, b) for each classifier, if they are hyperplanes."""
        return None

    def _names_labels(self) -> bool:
        """Return whether a parameter refers to the labels, which a batch lacks."""
        return isinstance(getattr(self, "class_weight", None), Mapping)

    def _seed(self) -> checks.Seed:
        return getattr(self, "random_state", 0)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Design a classifier from the rows of `X` and their labels `y`."""
        points, labels = self._training_data(X, y)
        rng = checks.generator(self._seed())
        signs = 2.0 * labels - 1
        self._tie_score = signs[0] * np.finfo(float).tiny
        self.design_ = self._design(points[None], signs[None], rng)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return a score for each row, positive where ``classes_[1]`` is predicted."""
        points = self._query_points(X)
        scores = np.empty(len(points))
        for start in range(0, len(points), _QUERIES_AT_ONCE):
            block = slice(start, start + _QUERIES_AT_ONCE)
            queries = np.ascontiguousarray(points[block].T)
            scores[block] = checked_scores(self, self.design_, queries[None])[0]
        # A tie that the rule leaves open goes to the first sample point's label.
        return np.where(scores == 0, self._tie_score, scores)


def runs_in_batches(rule: Any) -> bool:
    """Return whether a batch would give the same classifiers as `fit` and `predict`."""
    kind = type(rule)
    if not issubclass(kind, Rule) or rule._names_labels():
        return False
    if hasattr(kind, "coef_") and kind._planes is Rule._planes:
        return False  # Only a fit would reveal its plane, and so its exact error.
    methods = ("fit", "predict", "decision_function")
    vouched = next(base for base in kind.__mro__ if "_fits_as_designed" in vars(base))
    return all(getattr(kind, name) is getattr(vouched, name) for name in methods)


def checked_scores(rule: Rule, design: Design, queries: Floats) -> Floats:
    """Return the rule's scores, one for each query."""
    scores = rule._scores(design, queries)
    return _shaped(scores, (len(queries), queries.shape[2]), rule, "_scores")


def checked_planes(rule: Rule, design: Design, samples: int, d: int) -> Floats | None:
    """Return the rule's planes, one for each sample, or None if it is not linear."""
    planes = rule._planes(design)
    if planes is None:
        return None
    return _shaped(planes, (samples, d + 1), rule, "_planes")


def _shaped(result: Any, shape: tuple[int, int], rule: Rule, method: str) -> Floats:
    """A kernel does not check its indices, so it would misread any other shape."""
    if np.shape(result) != shape:
        raise ValueError(
            f"{type(rule).__name__}.{method} must return an array of shape {shape}; "
            f"got {np.shape(result)}."
        )
    return np.ascontiguousarray(result, dtype=np.float64)
