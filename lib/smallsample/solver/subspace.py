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
from scipy.special import ndtr

from smallsample.core.checks import Floats

_SINGLES = 6
_CUTS = np.linspace(-4, 4, 33)  # In pooled standard deviations from the mean.


class Diagonal:
    """A mixture with `variances`, centered, and scaled by the pooled spreads."""

    def __init__(self, centers: Floats, masses: Floats, variances: Floats) -> None:
        some = masses != 0
        centers, masses, variances = centers[some], masses[some], variances[some]
        self.weights = np.abs(masses) / np.abs(masses).sum()
        self.signs = np.sign(masses)
        self.origin = centers[self.weights.argmax()]
        self.units = np.sqrt(self.weights @ variances)
        self.centers = (centers - self.origin) / self.units
        self.variances = variances / self.units**2

    def first_directions(self) -> Floats:
        """Return the directions for the pooled covariance, and for each class's own."""
        classes = (self.signs == sign for sign in np.unique(self.signs))
        blends = [self.weights[own] @ self.variances[own] for own in classes]
        return np.vstack([self.centers, *(self.centers / b for b in blends)])

    def best_features(self) -> Floats:
        """Return the directions of the features that do best alone.

        Where the centers nearly coincide, only the widths differ, and the best plane
        often cuts just one or two features. Random starts seldom come near it.
        """
        offsets = self.centers - self.weights @ self.centers
        spreads = np.sqrt(self.variances)
        masses = self.weights * self.signs
        below = [masses @ ndtr((cut - offsets) / spreads) for cut in _CUTS]
        errors = np.array(below) + self.weights[self.signs < 0].sum()
        best = np.minimum(errors, 1 - errors).min(axis=0).argsort()[:_SINGLES]
        return np.asarray(best[:, None] == np.arange(len(self.units)), dtype=float)

    def next_directions(self, w: Floats, b: float) -> Floats:
        """Return the normal, and directions whose span holds Newton's step from it."""
        spreads = np.sqrt(self.variances @ w**2)
        z = self.signs * (self.centers @ w + b) / spreads
        log_pulls = np.log(self.weights) - z**2 / 2
        bends = np.exp(log_pulls - log_pulls.max()) * z / spreads**2
        blend = bends @ self.variances
        if blend.min() <= 0:  # Any positive blend still leads downhill.
            blend = (np.abs(bends) + 1e-100) @ self.variances
        vectors = np.vstack([self.centers, self.variances * w])
        return np.vstack([w, vectors * (blend.min() / blend)])

    def along(self, directions: Floats) -> tuple[tuple[Floats, Floats, Floats], Floats]:
        """Return the mixture within the directions' span, and its axes, (d, rank)."""
        sizes = np.abs(directions).max(axis=1, keepdims=True)
        axes = orth((directions / np.where(sizes > 0, sizes, 1)).T)
        shapes = np.array([(axes.T * variances) @ axes for variances in self.variances])
        return (self.centers @ axes, self.weights * self.signs, shapes), axes
