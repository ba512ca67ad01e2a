"""Where the local searches begin. Every start is derived from the data."""

import math
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack
from scipy.special import expit

from smallsample.core.checks import Floats
from smallsample.core.error import plane_errors, spreads_along
from smallsample.core.jit import kernel
from smallsample.solver.problem import Problem

_MOST_SUBSETS = 2000


def _tamed_rows(problem: Problem) -> Floats:
    """Return rows (x, 1), those of outliers shrunk; each keeps its side of a plane."""
    rows = np.column_stack([problem.centers.T, np.ones(len(problem.signs))])
    lengths = np.linalg.norm(rows, axis=1)
    reach = 3 * max(np.sqrt(rows.shape[1]), np.median(lengths))
    return np.asarray(rows / np.maximum(1, lengths / reach)[:, None])


def logistic(rows: Floats, weights: Floats, *, ridge: float = 0.0) -> Floats:
    """Fit logistic regression to signed rows, stopping once every row scores above 0.

    The loss is convex and tends to 0 on separable rows, so with no ridge this finds a
    separator whenever there is one, though rarely a good one. Row i is s_i (x_i, 1),
    so its score is positive on the correct side. The method is Newton's, with each step
    halved until the loss falls.
    """
    size = rows.shape[1]
    plane, scores, loss = np.zeros(size), np.zeros(len(rows)), math.log(2)
    for _ in range(100):
        wrong = expit(-scores)
        downhill = (weights * wrong) @ rows - ridge * plane
        scaled = rows * np.sqrt(weights * wrong * (1 - wrong))[:, None]
        hessian = scaled.T @ scaled
        step = _newton_step(hessian + ridge * np.eye(size), downhill)
        if step @ downhill < 1e-6 * weights.min():
            break
        for _ in range(30):
            trial = plane + step
            scores = rows @ trial
            lower = weights @ np.logaddexp(0, -scores) + ridge * trial @ trial / 2
            if lower < loss:
                break
            step /= 2
        plane, loss = trial, float(lower)
        if scores.min() > 0:
            break
    return plane


def _newton_step(hessian: Floats, downhill: Floats) -> Floats:
    """Solve by Cholesky's method, or by least squares if `hessian` is near singular."""
    root, step, failed = lapack.dposv(hessian, downhill)
    if failed or root.diagonal().min() < 1e-4 * root.diagonal().max():
        step = np.linalg.lstsq(hessian, downhill, rcond=1e-15)[0]
    return np.asarray(step)


def convex_fit(problem: Problem) -> Floats:
    """Return the centers' logistic plane, which separates them if any plane does."""
    weights = (problem.weights + problem.weights.mean()) / 2  # Light centers count too.
    return logistic(_tamed_rows(problem) * problem.signs[:, None], weights)


class Directions:
    """Random normals, spread evenly in the coordinates that whiten the mixture."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        points = _tamed_rows(problem)[:, :-1]
        points -= problem.weights @ points
        self._points = points * np.sqrt(problem.weights)[:, None]
        self._rng = rng
        d = points.shape[1]
        # The ridge keeps nearly flat directions from taking over.
        variances, axes = np.linalg.eigh(self._points.T @ self._points)
        variances = np.maximum(variances, 0)
        ridge = problem.weights @ problem.sigma**2 + 1e-12 * variances.max()
        self._whiten = axes / np.sqrt(variances + ridge)
        # Mixing the data's own rows gives noise that turns when the data turn.
        spanned = variances > 1e-14 * variances.max()
        self._mix = axes[:, spanned] / np.sqrt(variances[spanned])
        self._spanned, self._d = spanned, d

    def spread(self, w: Floats) -> float:
        """Return the standard deviation of the centers along `w`."""
        return float(np.linalg.norm(self._points @ w))

    def draw(self, count: int) -> Floats:
        """Return normals of equal length in the whitened coordinates."""
        noise = self._rng.standard_normal((count, self._d))
        mixed = self._rng.standard_normal((count, len(self._points))) @ self._points
        noise[:, self._spanned] = mixed @ self._mix
        if self._d == 2:  # Evenly spaced angles leave no wide gap.
            (x, y), angles = noise[0], np.linspace(0, np.pi, count, endpoint=False)
            across = np.array([-y, x]) * np.sign(noise[-1] @ [-y, x] or 1)
            noise = np.outer(np.cos(angles), [x, y]) + np.outer(np.sin(angles), across)
        return np.asarray(_unit(noise) @ self._whiten.T)

    def around(self, w: Floats, normals: Floats, distances: Floats) -> Floats:
        """Return `w` moved along each normal, by a fraction of its whitened length."""
        length = np.linalg.norm(np.linalg.solve(self._whiten, w))
        return np.asarray(w + length * distances[:, None] * normals)


def with_best_offsets(problem: Problem, normals: Floats) -> Floats:
    """Return a plane facing each way for each normal, the lowest error first.

    Along a fixed normal, the error depends only on where the plane cuts. Replace each
    Q by a ramp that falls from 1 to 0 over ±1.6 spreads. The error is then piecewise
    linear in the cut, and one pass over the sorted corners tries every cut. The exact
    error ranks the results. `normals` has shape (p, d), and the result (2p, d + 1).
    """
    normals = _unit(normals)
    heights = normals @ problem.centers
    spreads = np.broadcast_to(problem.sigma, heights.shape)
    if len(problem.covariances):
        spreads = spreads_along(normals, problem.covariances)
    reach = np.maximum(1.6 * spreads, 1e-9 * (1 + np.abs(heights)))
    corners = np.concatenate([heights - reach, heights + reach], axis=1)
    slopes = problem.signs * problem.weights / (2 * reach)
    cuts = _sweep(corners, np.argsort(corners, axis=1), slopes)
    planes = np.stack([np.column_stack([normals, -cut]) for cut in cuts])
    planes[1] *= -1
    scores = heights - cuts[:, :, None]
    scores[1] *= -1
    errors = plane_errors(scores, spreads, problem.signs, problem.weights).ravel()
    return planes.reshape(len(errors), -1)[np.argsort(errors.round(11), kind="stable")]


@kernel
def _sweep(corners: Floats, order: NDArray[np.intp], slopes: Floats) -> Floats:
    """Return for each row the cuts at which the sum of ramps is least and greatest.

    A row of `corners`, of shape (p, 2m), holds where m ramps begin and then where they
    end; `order` sorts it, and `slopes`, (p, m), are the ramps'. The greatest error of a
    plane is the least of the plane that faces the other way.
    """
    count, m = slopes.shape
    cuts = np.empty((2, count))
    for row in range(count):
        total = slope = 0.0
        least, greatest, rising = math.inf, -math.inf, 0
        for i in range(2 * m - 1):
            j = order[row, i]
            here, ahead = corners[row, j], corners[row, order[row, i + 1]]
            rising += 1 if j < m else -1
            slope += slopes[row, j] if j < m else -slopes[row, j - m]
            if rising == 0:  # Level ground: drop the rounding, and take its middle.
                slope, here = 0.0, (here + ahead) / 2
            # Of equal sums, prefer the one on level ground.
            slack = 1e-6 / m if rising else -1e-6 / m
            if total < least - slack:
                least, cuts[0, row] = total, here
            if total > greatest + slack:
                greatest, cuts[1, row] = total, here
            total += slope * (ahead - here)
    return cuts


def through_centers(problem: Problem, plane: Floats) -> Floats:
    """Return planes that graze d centers each, the fewest wrong centers first.

    Any way of splitting points with a plane is reached by grazing d of them, so on a
    small set this tries every split. On a larger one it uses the centers nearest to
    `plane`.
    """
    d, m = problem.centers.shape
    rows = np.column_stack([problem.centers.T, np.ones(m)]) * problem.signs[:, None]
    used = max(k for k in range(d, m + 1) if math.comb(k, d) <= _MOST_SUBSETS)
    nearest = np.sort(np.argsort(np.abs(rows @ plane).round(9), kind="stable")[:used])
    left, lengths, right = np.linalg.svd(rows[list(combinations(nearest, d))])
    general = lengths[:, -1] > 1e-10 * lengths[:, 0]
    left, lengths, right = left[general], lengths[general], right[general]
    # The least tilt that puts the d grazed centers on their correct sides.
    tilts = _unit(np.einsum("pk,pki->pi", left.sum(axis=1) / lengths, right[:, :d]))
    exact = right[:, d] * np.where(right[:, d] @ plane < 0, -1, 1)[:, None]
    heights = np.abs(exact @ rows.T) / np.linalg.norm(rows, axis=1)
    room = np.where(heights > 1e-12, heights, 1).min(axis=1, keepdims=True) / 2
    planes = np.concatenate([room * tilts + exact, room * tilts - exact])
    wrong = planes @ rows.T <= 0
    distinct = np.sort(
        np.unique(np.packbits(wrong, axis=1), axis=0, return_index=True)[1]
    )
    errors = (wrong[distinct] @ problem.weights).round(11)
    planes = planes[distinct[np.argsort(errors, kind="stable")]]
    lengths = np.linalg.norm(planes[:, :d], axis=1, keepdims=True)
    return np.asarray(planes / lengths)[lengths.ravel() > 0]


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
