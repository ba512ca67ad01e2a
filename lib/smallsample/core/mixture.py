"""The labeled mixture of Gaussians, and the error of a classifier under it.

To draw a pair (x, y), pick component j with probability π_j (`weights`), draw x from
the Gaussian with center μ_j (`centers`), and let y be that component's label. There are
m components in d dimensions. The grid model, the Parzen estimate and the mixtures that
EM fits are all of this one type. `hyperplane_errors` puts it into the formula of
`core.error`. The *Primer* introduces it.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.special import ndtri
from scipy.stats import qmc

from smallsample.core import checks, quadrature
from smallsample.core.checks import Floats, Labels, Seed
from smallsample.core.error import plane_errors, spreads_along
from smallsample.core.hyperplane import as_hyperplane

_TEST_POINTS = 2**18
_MOST_TEST_ENTRIES = 2**29  # Past 2,048 features, there are fewer test points.
_MOST_DRAWS = 10_000
_MOST_POINTS = 10**7
_BLOCK_ENTRIES = 2**21  # Caps the size of a points-by-components or -features array.


class LabeledMixture:
    """A distribution of (point, label) pairs in which each Gaussian carries a label.

    Parameters
    ----------
    centers : array of shape (m, d)
        The mean of each component.
    labels : array of shape (m,)
        The label, 0 or 1, of each component.
    sigma : float or array of shape (m,), optional
        The standard deviation of spherical components: one for all, or one each.
    covariances : array of shape (m, d, d) or (d, d), optional
        Positive definite covariances, in place of `sigma`. Then m × d × d may be at
        most 100 million.
    weights : array of shape (m,), optional
        Nonnegative weights, which are scaled to sum to 1. Equal by default.
    variances : array of shape (m, d) or (d,), optional
        The diagonals of diagonal covariances, in place of `sigma`. No method then needs
        a (d, d) array, so there may be many thousands of features.

    Examples
    --------
    >>> import smallsample as ss
    >>> mix = ss.LabeledMixture([[-1, 0], [1, 0]], [0, 1], sigma=1)
    >>> round(mix.error(ss.Hyperplane([1, 0], 0)), 4)
    0.1587
    >>> round(mix.bayes_error(), 4)
    0.1587
    >>> X, y = mix.sample(5, random_state=0)
    >>> X.shape
    (5, 2)
    """

    variances: Floats | None = None  # For a pickle that lacks it.

    def __init__(
        self,
        centers: ArrayLike,
        labels: ArrayLike,
        *,
        sigma: ArrayLike | None = None,
        covariances: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        variances: ArrayLike | None = None,
    ) -> None:
        self.centers = checks.points("centers", centers)
        m, d = self.centers.shape
        self.labels = checks.binary("labels", labels, length=m)
        self.weights = checks.proportions("weights", weights, length=m)
        if sum(shape is not None for shape in (sigma, covariances, variances)) != 1:
            raise ValueError("Give exactly one of sigma, covariances and variances.")
        self.sigma = None if sigma is None else _for_each("sigma", sigma, (m,))
        if variances is not None:
            self.variances = _for_each("variances", variances, (m, d))
        if covariances is not None:
            self.covariances = _checked_covariances(covariances, m, d)

    @cached_property
    def covariances(self) -> Floats | None:
        """The (m, d, d) matrices; None with `sigma`, built on use from `variances`."""
        if self.variances is None:
            return None
        m, d = self.centers.shape
        check_matrices(m, d)
        return self.variances[:, None] * np.eye(d)

    @property
    def _shapes(self) -> Floats:
        """Whichever was given of `sigma`, `variances` and `covariances`."""
        given = self.sigma if self.variances is None else self.variances
        return np.asarray(self.covariances if given is None else given)

    def __repr__(self) -> str:
        m, d = self.centers.shape
        return f"<LabeledMixture of {m} components in {d} dimensions>"

    def sample(
        self, n: int, *, random_state: Seed = None, min_per_class: int = 0
    ) -> tuple[Floats, Labels]:
        """Draw `n` independent pairs; a small sample may hold only one class.

        `n` may be up to 10 million, and n × d up to 100 million. With `min_per_class`,
        at most n / 2, the whole sample is drawn again until each class has that many
        points. After 10,000 draws in vain, that is an error.
        """
        n = checks.count("n", n, most=_MOST_POINTS)
        checks.product({"n": n, "features": self.centers.shape[1]})
        least = checks.count("min_per_class", min_per_class, least=0, most=n // 2)
        rng = checks.generator(random_state)
        for _ in range(_MOST_DRAWS):
            components = rng.choice(len(self.weights), size=n, p=self.weights)
            noise = rng.standard_normal((n, self.centers.shape[1]))
            labels = self.labels[components]
            if least <= labels.sum() <= n - least:
                return self._place(noise, components), labels
        raise ValueError(
            f"min_per_class is out of reach: none of {_MOST_DRAWS:,} samples of {n} "
            f"had {least} of each class. One class has too little weight."
        )

    def log_joint(self, X: ArrayLike) -> Floats:
        """Return log p(x, y), with a row for each point and a column for each label."""
        points = checks.points("X", X, columns=self.centers.shape[1])
        blocks = 1 + len(points) * len(self.weights) // _BLOCK_ENTRIES
        terms = map(self._log_components, np.array_split(points, blocks))
        classes = self.labels == 0, self.labels == 1
        return np.hstack([[log_sum(t[own]) for own in classes] for t in terms]).T

    def predict(self, X: ArrayLike) -> Labels:
        """Apply the Bayes classifier: the more probable label, and 0 in a tie."""
        return self.log_joint(X).argmax(axis=1).astype(np.int64)

    def hyperplane_errors(self, W: ArrayLike, b: ArrayLike) -> Floats:
        """Return the exact error of each hyperplane ``(W[i], b[i])``.

        It is the sum over the components of weight × Q(z). Here Q is the normal upper
        tail, and z is the center's distance to the plane in standard deviations,
        positive on the correct side.
        """
        normals = checks.points("W", W, columns=self.centers.shape[1])
        offsets = checks.floats("b", b, ndim=1)
        if len(offsets) != len(normals):
            raise ValueError(f"b must have shape ({len(normals)},), as W has rows.")
        rows = max(1, _BLOCK_ENTRIES // len(self.weights))
        blocks = (slice(start, start + rows) for start in range(0, len(offsets), rows))
        return np.concatenate([self._errors(normals[i], offsets[i]) for i in blocks])

    def _errors(self, normals: Floats, offsets: Floats) -> Floats:
        size = np.abs(normals).max(axis=1)
        size[size == 0] = 1
        normals /= size[:, None]  # So that squaring cannot overflow or underflow.
        scores = normals @ self.centers.T + (offsets / size)[:, None]
        spreads = spreads_along(normals, self._shapes)
        return plane_errors(scores, spreads, 2.0 * self.labels - 1, self.weights)

    def error(self, classifier: Any) -> float:
        """Return the probability that `classifier` mislabels a pair from the mixture.

        The result is exact for a `Hyperplane` and for a fitted linear estimator (one
        with `coef_` and `intercept_`). Anything else is scored through `predict` on
        about 2**18 fixed quasi-random (Sobol) points, shared among the components by
        weight. Independent points would have a standard error of at most 0.001; these
        are typically within 0.0002 in two or three dimensions. Past 2,048 features
        there are fewer: 2**15 at 12,625, for a standard error of at most 0.003.
        """
        if not callable(getattr(classifier, "predict", None)):
            raise TypeError("classifier must be a Hyperplane or have a predict method.")
        if hasattr(classifier, "classes_"):
            checks.binary("classifier.classes_", classifier.classes_)
        plane = as_hyperplane(classifier)
        if plane is None:
            return self._error_by_prediction(classifier)
        if len(plane.w) != self.centers.shape[1]:
            raise ValueError(
                f"classifier must take {self.centers.shape[1]} features, as the "
                f"mixture has; it takes {len(plane.w)}."
            )
        return float(self.hyperplane_errors([plane.w], [plane.b])[0])

    def bayes_error(self) -> float:
        """Return the least error of any classifier, in up to three dimensions.

        It is found by quadrature, to within 1e-4 in one or two dimensions and 5e-4 in
        three. Components so narrow that the grid would pass 10**8 nodes are refused.
        """
        if (d := self.centers.shape[1]) > 3:  # Before any matrix is built.
            raise ValueError(f"bayes_error allows up to 3 dimensions; centers has {d}.")
        shapes = self.sigma if self.covariances is None else self.covariances
        assert shapes is not None
        return quadrature.bayes_error(
            self.centers, self.labels, self.weights, shapes, self.log_joint
        )

    def _error_by_prediction(self, classifier: Any) -> float:
        """Count mistakes on test points, each weighing its share of its component."""
        used = np.flatnonzero(self.weights)
        d = self.centers.shape[1]
        count = min(_TEST_POINTS, _power_of_two(_MOST_TEST_ENTRIES // d))
        shares = np.ceil(self.weights[used] * count).astype(np.intp)
        components = np.repeat(used, shares)
        sobol, wrong = qmc.Sobol(d, seed=0), []
        rows = min(count, _power_of_two(_BLOCK_ENTRIES // d))
        for block in np.split(components, range(rows, len(components), rows)):
            noise = ndtri(sobol.random(rows)[: len(block)] + 2.0**-31)  # Never 0.
            found = classifier.predict(self._place(noise, block))
            labels = checks.binary("classifier's predictions", found, length=len(block))
            wrong.append(labels != self.labels[block])
        mass = np.repeat(self.weights[used] / shares, shares)
        return float(mass @ np.concatenate(wrong))

    def _place(self, noise: Floats, components: Labels) -> Floats:
        """Turn rows of standard normal noise into draws from the given components."""
        points, shapes = self.centers[components], self._shapes
        if shapes.ndim < 3:
            spreads = shapes[:, None] if shapes.ndim == 1 else np.sqrt(shapes)
            return np.asarray(points + spreads[components] * noise)
        for j, root in enumerate(np.linalg.cholesky(shapes)):
            points[components == j] += noise[components == j] @ root.T
        return points

    def _log_components(self, points: Floats) -> Floats:
        """Return each component's log weighted density at n points, as (m, n)."""
        d = points.shape[1]
        if self.sigma is not None:
            squares = cdist(self.centers, points, "sqeuclidean")
            squares /= self.sigma[:, None] ** 2
            log_volumes = d * np.log(self.sigma)
        elif self.variances is not None:
            parts = zip(self.centers, self.variances, strict=True)
            squares = np.array([(points - c) ** 2 @ (1 / v) for c, v in parts])
            log_volumes = np.log(self.variances).sum(axis=1) / 2
        else:
            roots = np.linalg.cholesky(self._shapes)
            parts = zip(self.centers, np.linalg.inv(roots), strict=True)
            whitened = ((points - center) @ inverse.T for center, inverse in parts)
            squares = np.array([np.vecdot(z, z) for z in whitened])
            log_volumes = np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1)
        with np.errstate(divide="ignore"):  # A weight may be 0.
            log_peaks = np.log(self.weights) - log_volumes - d / 2 * np.log(2 * np.pi)
        return np.asarray(log_peaks[:, None] - squares / 2)


def log_sum(log_terms: Floats) -> Floats:
    """Return SciPy's `logsumexp` of each column, sooner; see the benchmark `copies`."""
    peak = log_terms.max(axis=0, initial=np.finfo(float).min)
    with np.errstate(divide="ignore"):  # There may be no terms.
        return np.asarray(peak + np.log(np.exp(log_terms - peak).sum(axis=0)))


def check_matrices(m: int, d: int) -> None:
    """Refuse full covariances that would take gigabytes."""
    checks.product({"components": m, "entries of a covariance": d * d})


def _power_of_two(most: int) -> int:
    """Return the largest up to `most`: Sobol points are even only in such numbers."""
    return 1 << max(most.bit_length() - 1, 0)


def _for_each(name: str, given: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """Return one for each component, given those or one for all."""
    values = checks.floats(name, given)
    if values.shape not in (shape, shape[1:]):
        raise ValueError(
            f"{name} must have shape {shape} or {shape[1:]}; got {values.shape}."
        )
    if len(shape) < 3 and values.min() <= 0:
        raise ValueError(f"{name} must be above 0; got {values.min()}.")
    return np.full(shape, values)


def _checked_covariances(covariances: ArrayLike, m: int, d: int) -> Floats:
    check_matrices(m, d)
    values = _for_each("covariances", covariances, (m, d, d))
    if np.abs(values - values.swapaxes(1, 2)).max() > 1e-8 * np.abs(values).max():
        raise ValueError("covariances must be symmetric.")
    try:
        np.linalg.cholesky(values)
    except np.linalg.LinAlgError:
        raise ValueError("covariances must be positive definite.") from None
    return values
