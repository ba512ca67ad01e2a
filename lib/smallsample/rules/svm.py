"""The linear support vector machine, by an interior-point method.

*Classification rules* states the program. With z = (w, b) and a_i = s_i (x_i, 1):

    minimize    |w|² / 2 + Σ C_i ξ_i
    subject to  a_i·z + ξ_i - t_i = 1,    ξ_i ≥ 0,    t_i ≥ 0.

C_i is C times the weight of point i's class. In the code ξ_i is `loss`, by how much the
point falls short of the margin, and t_i is `spare`, by how much it clears it. Give t_i
the multiplier α_i ≥ 0, and ξ_i the multiplier β_i ≥ 0. The program is convex, so a
feasible z is optimal just when

    Σ α_i a_i = (w, 0),    α_i + β_i = C_i,    α_i t_i = 0,    β_i ξ_i = 0.

Only the last two conditions are hard, since each asks which of two numbers is 0. An
interior-point method puts off that choice. It keeps all four numbers positive, asks
that the products equal a small target, takes a Newton step, and lowers the target. The
sum of the products, the gap, bounds how far the objective is from its minimum once the
other conditions hold.

Each step solves one linear system with d + 1 unknowns, and the number of steps hardly
depends on n or C. That suits many small fits with few features. With more features
than points, `_solve_in_span` first restates the program in n dimensions.
"""

import warnings
from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.linalg import lapack
from sklearn.exceptions import ConvergenceWarning

from smallsample.core import checks
from smallsample.core.checks import ClassWeight, Floats
from smallsample.core.jit import REORDER, kernel
from smallsample.core.linear import cholesky, gram, substitute
from smallsample.rules.base import Design, Rule

_TOLERANCE = 1e-8
_MAX_STEPS = 200
_STRAY = 100  # A point this many times the usual distance away is a stray.
_FARTHEST = 1e9


@dataclass(repr=False, eq=False)
class LinearSVM(Rule):
    """The hyperplane that minimizes ``|w|²/2 + C Σ max(0, 1 - s(w·x + b))``.

    This is the problem that ``SVC(kernel="linear")`` solves, but the time taken hardly
    depends on `C`. It grows as n·d·min(n, d), which suits few features or few rows. A
    one-class sample predicts its class, and a point on the hyperplane takes the first
    sample point's label, so swapping the labels swaps every prediction.

    Parameters
    ----------
    C : float, default 100
        The price of a margin violation. Features are not rescaled; on the unit square
        the default is near the maximal-margin end.
    class_weight : dict or "balanced", optional
        Multiplies `C` for each class, as in ``SVC``: ``{label: weight}``, or "balanced"
        for ``n / (2 * the class's size)``. It changes nothing where no point violates
        the margin, as is usual with more features than rows unless `C` is small.

    Attributes
    ----------
    coef_ : array of shape (1, d)
    intercept_ : array of shape (1,)

    Examples
    --------
    >>> import smallsample as ss
    >>> mix = ss.grid_model([[0, 0], [1, 1]], sigma=0.2)
    >>> X, y = mix.sample(60, random_state=0)
    >>> round(mix.error(ss.rules.LinearSVM(C=100).fit(X, y)), 2)
    0.12
    """

    C: float = 100.0
    _: KW_ONLY
    class_weight: ClassWeight = None

    @property
    def coef_(self) -> Floats:
        """The normal vector."""
        return np.asarray(self.design_[0])

    @property
    def intercept_(self) -> Floats:
        """The offset."""
        return np.asarray(self.design_[1])

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        planes = np.zeros((len(X), X.shape[2] + 1))
        C = checks.positive("C", self.C) * self._row_costs(self.class_weight, signs)
        solve = _solve_in_span if X.shape[2] > X.shape[1] else _solve_directly
        if not solve(X, signs, C, planes):
            message = "LinearSVM did not converge; scale the features or lower C."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return planes[:, :-1], planes[:, -1]

    def _planes(self, design: Design) -> Floats:
        return np.column_stack(design)


def _solve_in_span(X: Floats, signs: Floats, C: Floats, planes: Floats) -> bool:
    """Do the work of `_solve_directly` for d > n, with no array larger than `X`.

    A part of w at right angles to every x_i - x_0 moves all scores alike, as b does,
    but adds to |w|². So the best w has none: it is the SVM of those differences'
    coordinates in their own span, which has n dimensions at most.

    A QR factorization gives them; the Gram matrix would lose the small features. Q is
    kept as n reflections and never formed, which is several times faster than NumPy's.
    """
    samples, n, d = X.shape
    origins = _typical_rows(X)
    factors = [lapack.dgeqrt(min(n, 16), rows.T)[:2] for rows in X - origins[:, None]]
    coordinates = np.array([np.tril(packed[:n].T) for packed, _ in factors])
    small = np.zeros((samples, n + 1))
    converged = _solve_directly(coordinates, signs, C, small)
    for plane, Q, found, origin in zip(planes, factors, small, origins, strict=True):
        plane[:n] = found[:n]
        plane[:d] = lapack.dgemqrt(*Q, plane[:d, None])[0][:, 0]
        plane[d] = found[n] - plane[:d] @ origin
    return converged


def _typical_rows(X: Floats) -> Floats:
    """Return each sample's row at the median distance from its mean.

    A few far rows can drag the mean anywhere, but then lie at that distance's extremes.
    """
    offsets = X - X.mean(axis=1, keepdims=True)
    order = np.einsum("sid,sid->si", offsets, offsets).argsort(axis=1)
    return np.asarray(X[np.arange(len(X)), order[:, (X.shape[1] - 1) // 2]])


def _solve_directly(X: Floats, signs: Floats, C: Floats, planes: Floats) -> bool:
    """Find each point's `reach`, and pass the problems on to `_solve_all`.

    A stray's reach is its distance from a typical point, over the usual such distance.
    Any other point's is 1. No distance counts as less than 1 / √C, the program's own
    unit of length, so that near twins do not make strays of the rest.
    """
    reach, unit = np.ones(signs.shape), C.max() ** -0.5
    if np.ptp(X) * np.sqrt(X.shape[2]) > _STRAY * unit:
        offsets = X - (origins := _typical_rows(X)[:, None])
        distances = np.linalg.norm(offsets, axis=2)
        middle = -1 - np.count_nonzero(distances, axis=1) // 2
        usual = np.sort(distances)[np.arange(len(X)), middle].clip(unit)
        reach = distances / usual[:, None]
        reach[reach <= _STRAY] = 1
        # Drawing a point in this far moves the optimum by less than its rounding would.
        excess = (reach / _FARTHEST).clip(1)[:, :, None]
        X = np.where(excess > 1, origins + offsets / excess, X)
        reach = reach.clip(max=_FARTHEST)
    return bool(_solve_all(X, signs, C, reach, planes))


@kernel
def _solve_all(
    X: Floats, signs: Floats, C: Floats, reach: Floats, planes: Floats
) -> bool:
    """Fill `planes`, which starts at 0, and return whether every fit converged.

    `X` has shape (samples, n, d), `C` and `reach` (samples, n), and `planes`
    (samples, d + 1). Returning the planes too, in a tuple, would make numba turn Ctrl-C
    into a SystemError.
    """
    samples, n, d = X.shape
    A = np.empty((d + 1, n))  # Column i is s_i (x_i, 1), with x centered.
    center = np.empty(d)
    converged = True
    for s in range(samples):
        if abs(signs[s].sum()) == n:
            planes[s, d] = signs[s, 0]
            continue
        for k in range(d):
            total = count = 0.0
            for i in range(n):
                if reach[s, i] == 1:  # A stray would drag the center from the rest.
                    total, count = total + X[s, i, k], count + 1
            center[k] = total / count
            for i in range(n):
                A[k, i] = signs[s, i] * (X[s, i, k] - center[k])
        for i in range(n):
            A[d, i] = signs[s, i]
        converged &= _solve(A, C[s], reach[s], planes[s])
        for k in range(d):
            planes[s, d] -= planes[s, k] * center[k]
    return converged


@kernel(fastmath=REORDER)
def _solve(A: Floats, C: Floats, reach: Floats, z: Floats) -> bool:
    """Move z = (w, b) from 0 to the optimum by Mehrotra's predictor-corrector steps.

    `A`, of shape (d + 1, n), has the columns a_i. A name with ``d_`` is a Newton step.
    Linearize the conditions at the top of this file, and eliminate the steps of ξ, t
    and β. That leaves, for each point,

        d_alpha_i = weight_i (pull_i - a_i·dz),
        weight_i  = 1 / (ξ_i / β_i + t_i / α_i),

    where pull_i holds what the two products lack of their target. Putting this into
    Σ α_i a_i = (w, 0) gives a system for dz alone, whose matrix is
    diag(1, ..., 1, 0) + A diag(weight) Aᵀ. Return whether the gap closed.
    """
    p, n = A.shape
    # This start meets the constraints, and α + β = C. Every step keeps them. A point's
    # α is divided by its `reach`, or a stray's α_i a_i would swamp the others' sum.
    spare, loss, alpha, beta = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        spare[i], loss[i] = reach[i], reach[i] + 1
        alpha[i] = C[i] / (2 * reach[i])
        beta[i] = C[i] - alpha[i]
    d_alpha, d_spare, d_loss = np.empty(n), np.empty(n), np.empty(n)
    weight, pull, dz = np.empty(n), np.empty(n), np.empty(p)
    imbalance = 1.0  # What is left of the start's violation of Σ α_i a_i = (w, 0).
    for _ in range(_MAX_STEPS):
        gap = objective = 0.0
        for i in range(n):
            gap += alpha[i] * spare[i] + beta[i] * loss[i]
            objective += C[i] * loss[i]
            weight[i] = 1 / (loss[i] / beta[i] + spare[i] / alpha[i])
            d_alpha[i] = d_spare[i] = d_loss[i] = 0.0
        for k in range(p - 1):
            objective += z[k] ** 2 / 2
        if gap < _TOLERANCE * objective and imbalance < _TOLERANCE:
            return True
        system = gram(A, weight)
        for k in range(p - 1):
            system[k, k] += 1
        if not cholesky(system, 1e-14):
            return False

        # The predictor aims at a target of 0. The corrector aims the lower, the farther
        # the predictor could go, and allows for the products of the predictor's steps.
        target = step = 0.0
        for _ in range(2):
            for i in range(n):
                d_spare[i] = (target - d_alpha[i] * d_spare[i]) / alpha[i] - spare[i]
                d_loss[i] = (target + d_alpha[i] * d_loss[i]) / beta[i] - loss[i]
                pull[i] = d_spare[i] - d_loss[i]
            for k in range(p):
                total = -z[k] if k < p - 1 else 0.0
                for i in range(n):
                    total += A[k, i] * (alpha[i] + weight[i] * pull[i])
                dz[k] = total
            substitute(system, dz)
            for k in range(p):
                change = dz[k]
                for i in range(n):
                    pull[i] -= A[k, i] * change
            # Find the largest share of any of the four numbers that the step removes.
            shrink = 0.0
            for i in range(n):
                d_alpha[i] = weight[i] * pull[i]
                of_alpha, of_beta = d_alpha[i] / alpha[i], d_alpha[i] / beta[i]
                d_spare[i] -= spare[i] * of_alpha
                d_loss[i] += loss[i] * of_beta
                of_slack = max(-d_spare[i] / spare[i], -d_loss[i] / loss[i])
                pull[i] = max(max(-of_alpha, of_beta), of_slack)
            for i in range(n):
                shrink = max(shrink, pull[i])
            step = 0.99 / max(shrink, 0.99)  # Stop short of making anything 0.
            target = (1 - step) ** 2 * gap / (2 * n)

        if not np.isfinite(dz.sum()):
            return False
        for k in range(p):
            z[k] += step * dz[k]
        for i in range(n):
            alpha[i] += step * d_alpha[i]
            beta[i] -= step * d_alpha[i]
            spare[i] += step * d_spare[i]
            loss[i] += step * d_loss[i]
        imbalance *= 1 - step
    return False
