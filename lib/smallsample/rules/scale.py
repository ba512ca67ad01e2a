"""Warn when a local rule's default width does not suit the data.

The defaults are made for a few features near the unit cube. A window far narrower than
the gaps between the points holds one at most, so the rule is 1NN, or a guess. One far
wider than the sample holds them all, so the rule predicts the majority.

A small sample from the unit cube can be sparse or bunched by luck, and no other default
would be better there. So each test asks too that the data be clearly of another scale.
`X` has shape (n, d).
"""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from scipy.spatial.distance import cdist

from smallsample.core.checks import Floats
from smallsample.rules.base import Rule

_ENOUGH = 10  # Fewer points say little about the scale.
_PROBES = 50


class ScaledRule(Rule):
    """A rule whose first parameter, `_setting`, is in the features' own units.

    It remembers whether the user gave that parameter, even at its default value.
    """

    _setting: ClassVar[str]
    _default: ClassVar[float]
    _chosen: bool

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        rule = super().__new__(cls)
        rule._chosen = bool(args) or cls._setting in kwargs
        return rule

    def __sklearn_clone__(self) -> Self:
        copy: Self = super().__sklearn_clone__()  # This passes every parameter.
        copy._chosen = self._chosen
        return copy

    def set_params(self, **params: Any) -> Self:
        """Set parameters, as for any scikit-learn estimator."""
        super().set_params(**params)
        self._chosen |= self._setting in params
        return self

    def _misfit(self, X: Floats) -> str | None:
        """Return what is wrong with the default for this sample, if anything."""
        if is_bunched(X, self._default):
            return "spans the whole sample, so all points vote nearly alike"
        if is_spread_out(X) and _typical_gap(X) > 2 * self._default:
            return "is far less than the gaps between the points, so it acts as 1NN"
        return None

    def _check_scale(self, X: Floats, signs: Floats) -> None:
        """Warn of a default that does not suit a batch, judging by its first sample."""
        name, value = self._setting, getattr(self, self._setting)
        if self._chosen or value != self._default or np.ptp(signs[0]) == 0:
            return
        if cause := self._misfit(X[0]):
            warnings.warn(
                f"{type(self).__name__}'s default, {name}={value}, {cause}. It suits a "
                "few features between 0 and 1: select a few and apply MinMaxScaler, "
                f"or choose {name} yourself or with rules.Tuned.",
                stacklevel=4,
            )


def is_bunched(X: Floats, width: float) -> bool:
    """Return whether the box around the points is less than half a `width` across."""
    return len(X) >= _ENOUGH and 0 < np.hypot.reduce(np.ptp(X, axis=0)) < width / 2


def is_spread_out(X: Floats) -> bool:
    """Return whether the points fill much more room than a unit cube of a few axes."""
    n, d = X.shape
    radius = np.hypot.reduce(X.std(axis=0))  # About 0.5 for the cube in 3-D.
    return bool(radius > 2 * max(1, _ENOUGH / n) or (d > 4 and n >= _ENOUGH))


def is_outside(X: Floats) -> bool:
    """Return whether most values lie more than a unit beyond the unit cube."""
    return len(X) >= _ENOUGH and bool(np.mean(np.abs(X - 0.5) > 1.5) > 0.5)


def _typical_gap(X: Floats) -> float:
    """Return the median distance from a point to its nearest neighbor."""
    distances = cdist(X[:: max(1, len(X) // _PROBES)], X)
    return float(np.median(np.partition(distances, 1, axis=1)[:, 1]))
