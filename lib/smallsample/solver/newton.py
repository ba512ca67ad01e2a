"""Local search: Newton's method on the log of a hyperplane's error.

We minimize log ε, where ε = Σ_j π_j Q(z_j) as in `core.error`. Narrow components make
ε itself underflow, and its slope vanish with it. But log Q(z) is about -z² / 2, so the
logarithm stays in range and is close to the quadratic that Newton's method assumes.

`distances`, `log_error` and `derivatives` evaluate one plane. `descend` takes Newton
steps, at one width, to a local minimum; to see the plan first, read it first. *The
margin limit* shows why one width is not enough, and `continuation.py` adds more.

There are m components in d dimensions. A `plane` is the vector (w, b), of length d + 1,
with |w| = 1. A `level` multiplies every component's width. Loops are written out
because numba compiles them several times sooner than array expressions.
"""

import math

import numpy as np
from numpy.polynomial.chebyshev import cheb2poly, chebinterpolate
from scipy.special import erfcx

from smallsample.core.checks import Floats
from smallsample.core.exponential import decay
from smallsample.core.jit import part
from smallsample.core.linear import cholesky, combine, dot, gram, substitute
from smallsample.solver.problem import Problem

MAX_STEPS = 200
_ROOT_2PI = math.sqrt(2 * math.pi)
# `_slow_factor` / t, as a polynomial in u = 2t - 1. SciPy's erfcx gives its values.
_FIT = chebinterpolate(lambda u: erfcx(5 * (1 - u) / (1 + u) / 2**0.5) / (1 + u), 19)
_SERIES = cheb2poly(_FIT)


@part
def spreads(problem: Problem, plane: Floats) -> Floats:
    """Return each component's standard deviation along w: σ_j, if it is spherical."""
    covariances = problem.covariances
    result = problem.sigma.copy() if len(covariances) else problem.sigma
    for j in range(len(covariances)):
        lean = combine(plane, covariances[j])
        result[j] *= math.sqrt(dot(lean, plane, len(lean)))
    return result


@part
def distances(problem: Problem, plane: Floats, level: float) -> Floats:
    """Return z_j = s_j (w·μ_j + b) / (level × spread_j), of shape (m,).

    That is center j's distance to the plane, in the widths of its own component, and
    positive on the correct side.
    """
    z, widths = combine(plane, problem.centers), spreads(problem, plane)
    signs, b = problem.signs, plane[-1]
    for j in range(len(z)):
        z[j] = (z[j] + b) * signs[j] / (level * widths[j])
    return z


@part
def normalize(plane: Floats) -> None:
    """Scale `plane` in place so that |w| = 1."""
    length = math.sqrt(dot(plane, plane, len(plane) - 1))
    for k in range(len(plane)):
        plane[k] /= length


@part
def nearest(z: Floats, weights: Floats) -> tuple[float, float]:
    """Return the least z and the least |z| among components that have weight."""
    least = closest = math.inf
    for j in range(len(z)):
        if weights[j] > 0:
            least, closest = min(least, z[j]), min(closest, abs(z[j]))
    return least, closest


@part
def _slow_factor(z: float) -> float:
    """Return Q(z) exp(z² / 2) for z >= 0, to 14 digits, with nothing to call.

    It falls from 1/2 only as 1 / z, so it is nearly a polynomial in t = 5 / (5 + z).
    """
    t, even, odd = 5 / (5 + z), 0.0, 0.0
    u = 2 * t - 1
    for k in range(18, -1, -2):  # Two short sums, which run side by side.
        even, odd = even * (u * u) + _SERIES[k], odd * (u * u) + _SERIES[k + 1]
    return t * (even + u * odd)


@part
def log_error(z: Floats, weights: Floats) -> float:
    """Return log Σ_j π_j Q(z_j), even where the sum itself would underflow.

    Q(z) is exp(-z² / 2) times `_slow_factor`, and Q(-z) = 1 - Q(z). If no center is on
    the wrong side, the nearest one's exponential is taken out, and the sum stays in
    range. `core.error` has the formula too, but gives 0 once every z passes 38, and a
    compiled loop cannot call it. The benchmark `copies` shows that this is faster too.
    """
    least, total = max(nearest(z, weights)[0], 0.0), 0.0
    bells = np.empty((1, len(z)))
    for j in range(len(z)):
        bells[0, j] = abs((z[j] - least) * (z[j] + least)) / 2
    decay(bells)
    for j in range(len(z)):
        tail = bells[0, j] * _slow_factor(abs(z[j]))
        total += weights[j] * (tail if z[j] >= 0 else 1 - tail)
    return math.log(total) - least * least / 2


@part
def derivatives(
    problem: Problem, plane: Floats, level: float, z: Floats, value: float
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Return the log error's gradient and Hessian for turning and shifting the plane.

    Let component j pull with the strength p_j = π_j φ(z_j) / ε, where φ is the normal
    density. Since Q' = -φ and φ'(z) = -z φ(z), the chain rule gives

        gradient g = -Σ_j p_j ∇z_j
        Hessian    =  Σ_j p_j z_j ∇z_j ∇z_jᵀ  -  Σ_j p_j ∇²z_j  -  g gᵀ.

    The first line is the balance of forces in *Restricted Bayes classifiers*. In the
    code p_j is `pulls`, ∇z_j a column of `slopes`, p_j z_j is `bends`, and the middle
    term is `turning`. `value` is log ε. The sums skip components too far away to pull.

    The plane turns about a pivot on it, beside the component that pulls hardest, which
    keeps the Hessian well scaled. After g and the Hessian come that pivot, (d,), and
    for `_newton_step` the slopes, (d + 1, count), with a positive stiffness for each.
    """
    centers, weights = problem.centers, problem.weights
    d, m = centers.shape

    # The components that pull; index a runs over these, and j over all.
    active, bells = np.empty(m, np.int64), np.empty((1, m))
    count, strongest, closest = 0, 0, nearest(z, weights)[1]
    for j in range(m):
        active[count], bells[0, count] = j, max(z[j] * z[j] / 2 + value, -700.0)
        count += (weights[j] > 0) & (z[j] * z[j] <= closest * closest + 70)
    decay(bells)
    pulls = bells[0]
    for a in range(count):
        pulls[a] *= weights[active[a]] / _ROOT_2PI
        strongest = a if pulls[a] > pulls[strongest] else strongest

    # The pivot is the strongest one's center, dropped onto the plane.
    pivot = np.empty(d)
    for k in range(d):
        pivot[k] = centers[k, active[strongest]]
    height = dot(pivot, plane, d) + plane[d]
    for k in range(d):
        pivot[k] -= height * plane[k]

    # ∇z: the first d entries are for turning w, and the last is for shifting b.
    slopes, widths = np.empty((d + 1, count)), spreads(problem, plane)
    bends, near, stiffness = np.empty(count), np.empty(count), np.empty(count)
    for a in range(count):
        j = active[a]
        slopes[d, a], near[a] = problem.signs[j] / (level * widths[j]), z[j]
        bends[a], stiffness[a] = pulls[a] * z[j], pulls[a] * (1 + abs(z[j]))
    for k in range(d):
        for a in range(count):
            offset = centers[k, active[a]] - pivot[k]
            slopes[k, a] = slopes[d, a] * offset - near[a] * plane[k]

    # Turning w also changes the spread along it.
    turning, spherical = np.empty((d + 1, d + 1)), len(problem.covariances) == 0
    total = dot(pulls, near, count) if spherical else 0.0
    for k in range(d + 1):
        for i in range(k + 1):  # Only the lower triangle is read.
            turning[k, i] = total * ((k == i) - plane[k] * plane[i]) if k < d else 0.0
    for a in range(0 if spherical else count):
        covariance = problem.covariances[active[a]]
        lean = combine(plane, covariance)
        variance = dot(lean, plane, d)
        for k in range(d):
            lean[k] /= variance  # The gradient of the log spread, Σw / wᵀΣw.
            tilt = lean[k] - plane[k]
            slopes[k, a] -= near[a] * tilt
            turning[d, k] += pulls[a] * slopes[d, a] * tilt
            for i in range(k + 1):
                shape = covariance[k, i] / variance - lean[k] * lean[i]
                cross = slopes[i, a] * tilt + slopes[k, a] * (lean[i] - plane[i])
                turning[k, i] += bends[a] * shape + pulls[a] * cross

    gradient, hessian = np.empty(d + 1), gram(slopes, bends)
    for k in range(d + 1):
        gradient[k] = -dot(slopes[k], pulls, count)
        for i in range(k + 1):
            hessian[k, i] += turning[k, i] - gradient[k] * gradient[i]
            hessian[i, k] = hessian[k, i]
    return gradient, hessian, pivot, slopes, stiffness


@part
def _solve(
    hessian: Floats, metric: Floats, damping: float, gradient: Floats, step: Floats
) -> bool:
    """Solve (hessian + damping metric) step = -gradient, if positive definite.

    Return whether it is. One Cholesky factorization both tests that and solves.
    """
    size = len(step)
    system = np.empty((size, size))
    for k in range(size):
        step[k] = -gradient[k]
        for i in range(k + 1):
            system[k, i] = hessian[k, i] + damping * metric[k, i]
    if not cholesky(system, 0.0):
        return False
    substitute(system, step)
    return True


@part
def _newton_step(
    problem: Problem, plane: Floats, level: float, z: Floats, value: float
) -> tuple[Floats, float]:
    """Return a step downhill, and the fall in log error that its slope promises.

    Newton's step, -H⁻¹g, leads downhill if the Hessian H is positive definite. Away
    from a minimum it may not be. We then add ever more of a matrix that is, until the
    sum is too, which shortens the step and turns it toward steepest descent.
    """
    d = len(plane) - 1
    gradient, hessian, pivot, slopes, stiffness = derivatives(
        problem, plane, level, z, value
    )
    total = 0.0
    for a in range(len(stiffness)):
        total += stiffness[a]
    pin = total + gradient[d] * gradient[d]
    for k in range(d):  # Lengthening w changes nothing: pin that direction.
        for i in range(d):
            hessian[k, i] += pin * plane[k] * plane[i]
    step = np.empty(d + 1)
    if not _solve(hessian, hessian, 0.0, gradient, step):
        # Damping by the movement of z, not of (w, b), suits features of any scale.
        metric = gram(slopes, stiffness)
        for k in range(d):
            metric[k, k] += total
        damping = 1e-3 / (1 + abs(value))
        while damping < 1e12 and not _solve(hessian, metric, damping, gradient, step):
            damping *= 4
        if not _solve(hessian, metric, 2 * damping, gradient, step):
            return step, 0.0
    fall = -dot(gradient, step, d + 1)
    step[d] -= dot(step, pivot, d)  # b is measured from the origin, not the pivot.
    return step, fall


@part
def descend(problem: Problem, plane: Floats, level: float, tolerance: float) -> bool:
    """Move `plane` to a local minimum in place, and return whether it got there.

    Each Newton step is cut to a third until it gains a twentieth of what its slope
    promised, so the error never rises by more than rounding. The search ends when a
    step promises less than `tolerance`, which is a relative change in the error.
    """
    d = len(plane) - 1
    z = distances(problem, plane, level)
    value = log_error(z, problem.weights)
    trial = np.empty(d + 1)
    for _ in range(MAX_STEPS):
        step, fall = _newton_step(problem, plane, level, z, value)
        if not fall > 0:
            return True
        noise = 1e-14 * (1 + abs(value))
        last = fall < tolerance + noise
        stride = min(1.0, 0.5 / math.sqrt(dot(step, step, d)))  # Turn 27° at most.
        for attempt in range(60):
            for k in range(d + 1):
                trial[k] = plane[k] + stride * step[k]
            normalize(trial)
            z = distances(problem, trial, level)
            lower = log_error(z, problem.weights)
            if lower <= value - 0.05 * stride * fall + noise:
                break
            stride /= 3
            if stride * fall < noise or attempt == 59:
                return True  # Rounding hides any further gain.
        for k in range(d + 1):
            plane[k] = trial[k]
        if last or value - lower <= noise:
            return True
        value = lower
    return False
