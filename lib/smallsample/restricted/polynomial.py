"""The restricted Bayes optimal polynomial under a Parzen density estimate.

The plan is that of the hyperplane's solver: minimize the log error from a few starts,
and follow each minimum down from a large σ. But `rays` gives the error and its gradient
only, with no Hessian, so SciPy's L-BFGS takes the place of Newton's method. See *Curved
boundaries*.
"""

import math
import warnings
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.polynomial.polynomial import polyval2d, polyvander2d
from numpy.typing import ArrayLike
from scipy import optimize
from sklearn.exceptions import ConvergenceWarning

from smallsample.core import checks
from smallsample.core.checks import Floats, Seed
from smallsample.core.estimator import BinaryClassifier
from smallsample.core.jit import interruptible
from smallsample.core.mixture import LabeledMixture
from smallsample.restricted import rays
from smallsample.restricted.parzen import smoothing
from smallsample.solver.cloud import bulk
from smallsample.solver.search import best_hyperplane
from smallsample.solver.starts import logistic

MAX_DEGREE = 6
MAX_ROWS = 2000
MAX_STEPS = 1000
_SEARCH_LINES = 64
_REPORT_LINES = 1024
_RESOLVED = 100  # At this many σ from every point, the curve stops moving.


@dataclass(kw_only=True, repr=False, eq=False)
class ParzenPolynomial(BinaryClassifier):
    """The polynomial boundary of least Parzen error, for data with two features.

    The Gaussians lie in the input space, so a small `sigma` widens the margin that a
    plot shows; a kernel SVM widens one in its feature space. The error is not convex.
    The fit is the best of a few local searches, and is never worse than the Parzen
    hyperplane or a constant. The minimum is often flat, so rounding alone can change a
    prediction in a hundred. It takes at most 2,000 rows.

    Parameters
    ----------
    degree : int
        The highest total degree, from 1 to 6.
    sigma : float or "auto"
        The standard deviation of each Gaussian; see `ParzenHyperplane`.
    random_state : int, Generator or None
        Seeds the starts.

    Attributes
    ----------
    classes_ : array of shape (2,)
    sigma_ : float
        The bandwidth that was used; with "auto", the geometric mean of the features'
        own.
    margin_ : float
        The distance from the boundary to the nearest training point, measured along
        2,048 rays from each, or 0 if any training point is misclassified.
    estimated_error_ : float
        The minimized Parzen error. The fit chose it to be low: it is no test error.

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = [[0, 0], [2, 0], [0, 2], [-2, 0], [0, -2]], [1, 0, 0, 0, 0]
    >>> model = ss.ParzenPolynomial(degree=2, sigma=0.02, random_state=0).fit(X, y)
    >>> round(model.margin_, 2)
    1.0
    >>> model.predict([[0.5, 0.5], [2, 2]]).tolist()
    [1, 0]
    """

    degree: int = 4
    sigma: float | Literal["auto"] = "auto"
    random_state: Seed = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to a sample of two classes in the plane."""
        degree = checks.count("degree", self.degree, most=MAX_DEGREE)
        rng = checks.generator(self.random_state)
        points, labels = self._training_data(X, y)
        n, d = points.shape
        if d != 2:
            raise ValueError(
                f"X must have exactly 2 features; it has {d} feature(s). "
                "ParzenHyperplane takes any number."
            )
        if n > MAX_ROWS:
            raise ValueError(f"X must have at most {MAX_ROWS} rows; it has {n}.")
        signs = 2.0 * labels - 1
        (units,), (sigma,) = smoothing(self.sigma, points[None], signs[None])
        origin = np.median(points, axis=0)
        standard = (points - origin) / units
        if self.sigma == "auto":  # Even rounding could move so flat a minimum.
            standard = standard.round(7)
        radius = bulk(np.unique(standard, axis=0))[1] or 1.0
        # Beyond these limits the answer no longer changes, and powers would overflow.
        width = float(np.clip(sigma / radius, 1e-12, 1e6))
        search = _Search(standard / radius, signs, degree)
        polynomial, converged = search.run(width, rng)
        if not converged:
            message = "The search for the best polynomial did not converge."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self._origin, self._axes = origin, np.diag(1 / (units * radius))
        self._polynomial = polynomial
        value = search.measure(polynomial, width, _REPORT_LINES)[0]
        self.estimated_error_ = math.exp(value)

        # The margin is a distance in the caller's units, so restore their ratio.
        units[np.isinf(units)] = np.nan_to_num(units.min(), posinf=1)
        size = float(np.sqrt(units).prod())
        search.points *= units / size
        powers = np.vander(units / size, degree + 1, increasing=True)
        restored = polynomial / np.outer(*powers)
        distance = search.measure(restored, width, _REPORT_LINES)[2]
        self.sigma_ = float(sigma) * size
        self.margin_ = max(0.0, distance) * radius * size
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Return the polynomial's value, positive for ``classes_[1]``: no distance."""
        x, y = ((self._query_points(X) - self._origin) @ self._axes).T
        return np.asarray(polyval2d(x, y, self._polynomial))


class _Search:
    """Local searches over polynomials, written in a basis that suits the data.

    Monomials of different degrees are nearly collinear, which would slow L-BFGS. So a
    polynomial is ``basis @ weights``, in a basis that is orthonormal near the points.
    """

    def __init__(self, points: Floats, signs: Floats, degree: int) -> None:
        self.points, self.signs, self.degree = points, signs, degree
        self.n_lines = _SEARCH_LINES
        # Silverman's rule, for points at a median distance of about 1 from the origin.
        self.smooth = 0.75 * len(points) ** -0.2
        # Rings around the points keep the basis sound when they are few or in line.
        turns = np.exp(2j * np.pi * np.arange(16) / 16) * np.tile([0.5, 1], 8)
        ring = self.smooth * np.column_stack([turns.real, turns.imag])
        blurred = self._monomials((points[:, None] + ring).reshape(-1, 2))
        _, lengths, axes = np.linalg.svd(blurred, full_matrices=False)
        size = (degree + 1) * (degree + 2) // 2
        lengths = np.maximum(lengths[:size], 1e-8 * lengths[0]) / len(blurred) ** 0.5
        self.basis = axes[:size].T / lengths * self._allowed()[:, None]
        self.rows = self._monomials(points) @ self.basis * signs[:, None]
        self.blurred_rows = blurred @ self.basis * np.repeat(signs, len(ring))[:, None]

    def _allowed(self) -> Floats:
        powers = np.arange(self.degree + 1)
        return (np.add.outer(powers, powers) <= self.degree).ravel().astype(float)

    def _monomials(self, points: Floats) -> Floats:
        """Return rows of monomials at unit length, so that outliers cannot dominate."""
        x, y = points.T
        rows = polyvander2d(x, y, [self.degree] * 2) * self._allowed()
        return np.asarray(rows / np.hypot.reduce(rows, axis=1, keepdims=True))

    def _polynomial(self, weights: Floats) -> Floats:
        return (self.basis @ weights).reshape(self.degree + 1, -1)

    def measure(
        self, polynomial: Floats, sigma: float, n_lines: int | None = None
    ) -> tuple[float, Floats, float]:
        """Return the log error, its gradient and the signed distance to the curve."""
        n_lines = n_lines or self.n_lines
        return rays.log_error(polynomial, self.points, self.signs, sigma, n_lines)

    @interruptible()
    def run(self, sigma: float, rng: np.random.Generator) -> tuple[Floats, bool]:
        """Return the best polynomial found, and whether its search converged.

        The candidates are a constant, the best line, and local searches from that line,
        from a smooth logistic fit and from a sharp one.
        """
        constant, line = np.zeros((2, self.degree + 1, self.degree + 1))
        constant[0, 0] = 1 if self.signs.sum() > 0 else -1
        estimate = LabeledMixture(self.points, self.signs > 0, sigma=sigma)
        plane = best_hyperplane(estimate, random_state=rng)
        line[0, 0], (line[1, 0], line[0, 1]) = plane.b, plane.w
        found = [(constant, True), (line, True)]
        if self.degree > 1:
            smooth = max(sigma, self.smooth)
            straight = np.linalg.lstsq(self.basis, line.ravel(), rcond=None)[0]
            found.append(self._follow(straight, sigma, sigma))
            found.append(
                self._follow(_logistic(self.blurred_rows, 1e-3), smooth, sigma)
            )
            sharp = _logistic(self.rows, 1e-12)
            if (self.rows @ sharp).min() > 0:
                found.append(self._follow(*self._widen(sharp), sigma))
            else:
                found.append(self._follow(sharp, smooth / 4, sigma))
        # Finer rays judge, so that no search gains from the gaps between its own.
        values = [self.measure(p, sigma, _REPORT_LINES)[0] for p, _ in found]
        best = int(np.argmax(np.array(values) <= min(values) + 1e-9))
        polynomial = found[best][0]
        if values[best] - self.measure(polynomial, sigma)[0] < 1:
            return found[best]
        # An island has hidden in such a gap, so the search goes on with the finer rays.
        self.n_lines = _REPORT_LINES
        weights = np.linalg.lstsq(self.basis, polynomial.ravel(), rcond=None)[0]
        return self._follow(weights, sigma, sigma)

    def _distance(self, weights: Floats) -> float:
        return self.measure(self._polynomial(weights), 1e-12)[2]

    def _widen(self, weights: Floats) -> tuple[Floats, float]:
        """Grow a separator's margin, with σ too small to make an error tempting."""
        safe = 1 + math.sqrt(2 * math.log(len(self.points)))
        width = max(self._distance(weights) / safe, 1e-12)
        for _ in range(50):
            weights, _ = self._descend(weights, width, 1e-3)
            if not self._distance(weights) / safe > 1.2 * width:
                break
            width = self._distance(weights) / safe
        return weights, width

    def _follow(
        self, weights: Floats, width: float, sigma: float
    ) -> tuple[Floats, bool]:
        """Follow a local minimum while the bandwidth halves down to `sigma`."""
        converged = True
        while abs(self._distance(weights)) < _RESOLVED * max(width, sigma):
            last = width <= sigma
            weights, converged = self._descend(
                weights, max(width, sigma), 1e-5 if last else 1e-3
            )
            if last:
                break
            width /= 2
        return self._polynomial(weights), converged

    def _descend(
        self, weights: Floats, sigma: float, tolerance: float
    ) -> tuple[Floats, bool]:
        """Run L-BFGS until ten steps lower the log error by under `tolerance`."""
        start = weights / np.linalg.norm(weights)
        # A unit step should change the log error by about 1, however small sigma is.
        stride = min(1.0, sigma / (1 + max(0.0, self._distance(start)) / sigma))
        history: list[float] = []

        def objective(move: Floats) -> tuple[float, Floats]:
            polynomial = self._polynomial(start + stride * move)
            value, gradient, _ = self.measure(polynomial, sigma)
            return value, stride * gradient.ravel() @ self.basis

        def watch(intermediate_result: optimize.OptimizeResult) -> None:
            history.append(intermediate_result.fun)
            if len(history) > 10 and history[-11] - history[-1] < tolerance:
                raise StopIteration

        options = {"maxiter": MAX_STEPS, "maxcor": 30, "ftol": 0, "gtol": 1e-9}
        result = optimize.minimize(
            objective,
            np.zeros(len(start)),
            jac=True,
            method="L-BFGS-B",
            callback=watch,
            options=options,
        )
        return start + stride * result.x, result.nit < MAX_STEPS


def _logistic(rows: Floats, ridge: float) -> Floats:
    """Return logistic regression's weights, or any polynomial if those are all 0."""
    weights = logistic(rows.T.copy(), np.full(len(rows), 1 / len(rows)), ridge)
    return weights if weights.any() else np.eye(len(weights))[0]
