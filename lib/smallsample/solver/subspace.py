"""A few directions to search in, for diagonal covariances over many features.

Newton's method would need (d, d) arrays. Spherical components escape that, because the
best normal lies in the span of the centers. With covariances Σ_j it does not. In the
symbols of `newton.derivatives`, a zero gradient says that

    D w = Σ_j p_j s_j μ_j / spread_j,    D = Σ_j p_j z_j Σ_j / spread_j².

So w lies in D⁻¹ times the centers' span, for a blend D of the covariances that depends
on w. `first_directions` tries a few blends, and the global search runs in the span of
those and the `best_features`.

The Hessian is D plus terms made of the vectors μ_j and Σ_j w. So Newton's step for all
d features lies in D⁻¹ times their span, which is cheap to find when D is diagonal.
`next_directions` returns it. A local search there does at least as well as that step,
and a plane that it cannot improve has a zero gradient in every feature.

There are m components, and a set of directions is an array of shape (count, d).
"""

import numpy as np
from scipy.linalg import orth
from scipy.special import log_ndtr, logsumexp, ndtr

from smallsample.core.checks import Floats
from smallsample.core.hyperplane import Hyperplane
from smallsample.core.mixture import LabeledMixture

_SINGLES = 6
_CUTS = np.linspace(-4, 4, 33)  # In pooled standard deviations from the mean.


class Diagonal:
    """A mixture with `variances`, centered, and scaled by the pooled spreads."""

    def __init__(self, mixture: LabeledMixture) -> None:
        assert mixture.variances is not None
        used = mixture.weights > 0
        self.weights, self.labels = mixture.weights[used], mixture.labels[used]
        self.origin = mixture.centers[mixture.weights.argmax()]
        self.units = np.sqrt(mixture.weights @ mixture.variances)
        self.centers = (mixture.centers[used] - self.origin) / self.units
        self.variances = mixture.variances[used] / self.units**2

    def first_directions(self) -> Floats:
        """Return the directions for the pooled covariance, and for each class's own."""
        classes = (self.labels == label for label in np.unique(self.labels))
        blends = [self.weights[own] @ self.variances[own] for own in classes]
        return np.vstack([self.centers, *(self.centers / b for b in blends)])

    def best_features(self) -> Floats:
        """Return the directions of the features that do best alone.

        Where the centers nearly coincide, only the widths differ, and the best plane
        often cuts just one or two features. Random starts seldom come near it.
        """
        offsets = self.centers - self.weights @ self.centers
        spreads = np.sqrt(self.variances)
        masses = self.weights * (2 * self.labels - 1)
        below = [masses @ ndtr((cut - offsets) / spreads) for cut in _CUTS]
        errors = np.array(below) + self.weights[self.labels == 0].sum()
        best = np.minimum(errors, 1 - errors).min(axis=0).argsort()[:_SINGLES]
        return np.asarray(best[:, None] == np.arange(len(self.units)), dtype=float)

    def next_directions(self, plane: Hyperplane) -> Floats:
        """Return the normal, and directions whose span holds Newton's step from it."""
        z, spreads = self._distances(plane)
        log_pulls = np.log(self.weights) - z**2 / 2
        bends = np.exp(log_pulls - log_pulls.max()) * z / spreads**2
        blend = bends @ self.variances
        if blend.min() <= 0:  # Any positive blend still leads downhill.
            blend = (np.abs(bends) + 1e-100) @ self.variances
        vectors = np.vstack([self.centers, self.variances * plane.w])
        return np.vstack([plane.w, vectors * (blend.min() / blend)])

    def along(self, directions: Floats) -> tuple[LabeledMixture, Floats]:
        """Return the mixture within the directions' span, and its axes, (d, rank)."""
        sizes = np.abs(directions).max(axis=1, keepdims=True)
        axes = orth((directions / np.where(sizes > 0, sizes, 1)).T)
        covariances = [(axes.T * variances) @ axes for variances in self.variances]
        mixture = LabeledMixture(
            self.centers @ axes,
            self.labels,
            covariances=covariances,
            weights=self.weights,
        )
        return mixture, axes

    def log_error(self, plane: Hyperplane) -> float:
        """Return the log of the plane's error, which itself would often underflow."""
        return float(logsumexp(log_ndtr(-self._distances(plane)[0]), b=self.weights))

    def restore(self, plane: Hyperplane) -> Hyperplane:
        """Return the plane in the user's coordinates, with a unit normal."""
        w = plane.w / self.units
        length = np.hypot.reduce(w) or 1
        return Hyperplane(w / length, (plane.b - w @ self.origin) / length)

    def _distances(self, plane: Hyperplane) -> tuple[Floats, Floats]:
        spreads = np.sqrt(self.variances @ plane.w**2)
        scores = self.centers @ plane.w + plane.b
        return (2 * self.labels - 1) * scores / spreads, spreads
