"""The Parzen error of a polynomial classifier in the plane, by casting rays.

The error is the mass that each point's Gaussian puts on the wrong side of the curve,
averaged over the n points. For a curve that has no closed form. But a round Gaussian in
the plane has mass exp(-r² / 2σ²) beyond radius r, equally in every direction. So if a
ray from the point is on the wrong side from r = a to r = b, that stretch counts

    exp(-a² / 2σ²) - exp(-b² / 2σ²).

The stretches end at the roots of the polynomial along the ray. Only the average over
directions is numerical, so even a tiny error has a small relative error, which random
test points could not give. *Curved boundaries* does the same in plain NumPy.

A polynomial is a square array whose entry (j, k) multiplies x**j * y**k. `log_error`
sums over the crossings that `_crossings` lists; read those two first.
"""

import math

import numpy as np

from smallsample.core.checks import Floats
from smallsample.core.jit import kernel

_NEGLIGIBLE = 50.0  # Roots this much farther, in (r / σ)², weigh 1e-11 of the nearest.


@kernel
def _recenter(polynomial: Floats, x: float, y: float, local: Floats) -> None:
    """Fill `local` with the same polynomial in coordinates centered on (x, y).

    This is Horner's scheme, repeated once for each power, along each axis in turn.
    """
    degree = len(polynomial) - 1
    for j in range(degree + 1):
        for k in range(degree + 1):
            local[j, k] = polynomial[j, k]
    for done in range(degree):
        for j in range(degree - 1, done - 1, -1):
            for k in range(degree - j):
                local[j, k] += x * local[j + 1, k]
    for done in range(degree):
        for k in range(degree - 1, done - 1, -1):
            for j in range(degree - k):
                local[j, k] += y * local[j, k + 1]


@kernel(inline="always")
def _evaluate(table: Floats, order: int, t: float) -> tuple[float, float]:
    """Return the value and slope at t of the polynomial in row `order` of `table`."""
    value = slope = 0.0
    for k in range(len(table) - 1 - order, -1, -1):
        slope = slope * t + value
        value = value * t + table[order, k]
    return value, slope


@kernel
def _roots(table: Floats, reach: float, roots: Floats) -> int:
    """Find where the polynomial in ``table[0]`` changes sign within ±reach; count them.

    A polynomial is monotone between the roots of its derivative, so the roots of each
    derivative bracket those of the one before. The other rows of `table` are scratch:
    row k gets the k-th derivative's coefficients, the constant first. The roots are
    written to `roots`, in increasing order.
    """
    degree = len(table) - 1
    for order in range(1, degree):
        for k in range(degree + 1 - order):
            table[order, k] = (k + 1) * table[order - 1, k + 1]
    count = 0
    for order in range(degree - 1, -1, -1):
        roots[count], found, left = reach, 0, -reach
        before = _evaluate(table, order, left)[0]
        for piece in range(count + 1):
            right = roots[piece]
            after = _evaluate(table, order, right)[0]
            if (before > 0) != (after > 0):
                low, high, t = left, right, (left + right) / 2
                for _ in range(200):  # Newton's method, kept inside the bracket.
                    value, slope = _evaluate(table, order, t)
                    low, high = (t, high) if (value > 0) == (before > 0) else (low, t)
                    step = value / slope if value else 0.0
                    if abs(step) <= 1e-7 * abs(t):  # The next error is its square.
                        t -= step
                        break
                    t = t - step if low < t - step < high else (low + high) / 2
                roots[found] = t
                found += 1
            left, before = right, after
        count = found
    return count


@kernel
def _crossings(
    polynomial: Floats, points: Floats, sigma: float, n_lines: int
) -> tuple[Floats, Floats, float]:
    """Return the crossings that matter, the points' values and the nearest crossing.

    A crossing is a row: its point's index, its distance from that point, its two
    coordinates, and the polynomial's outward slope there.

    Along the line at angle θ through a point, the polynomial has one variable, the
    signed distance t. Its coefficient of t**p sums the recentered terms of degree p,
    each times its cos(θ)**j sin(θ)**k, which `powers` holds. Roots far beyond the
    nearest so far weigh nothing, so each line is searched only within `reach`.
    """
    degree = len(polynomial) - 1
    powers = np.empty((n_lines, degree + 1, degree + 1))
    for line in range(n_lines):
        angle = math.pi * (line + 0.5) / n_lines
        for j in range(degree + 1):
            for k in range(degree + 1):
                up = powers[line, j, k - 1] * math.sin(angle) if k else 1.0
                powers[line, j, k] = (
                    powers[line, j - 1, k] * math.cos(angle) if j else up
                )
    local = np.empty((degree + 1, degree + 1))
    table = np.empty((degree + 1, degree + 1))
    roots, values = np.empty(degree + 1), np.empty(len(points))
    found, count = np.empty((len(points) * n_lines * degree, 5)), 0
    nearest = 1e9
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        _recenter(polynomial, x, y, local)
        values[i] = local[0, 0]
        for line in range(n_lines):
            reach = math.sqrt(nearest**2 + _NEGLIGIBLE * sigma**2)
            swing = 0.0  # The most that the value can change within reach.
            for power in range(degree, -1, -1):
                term = 0.0
                for j in range(power + 1):
                    term += local[j, power - j] * powers[line, j, power - j]
                table[0, power] = term
                swing = (swing + abs(term)) * reach if power else swing
            if swing < abs(values[i]):
                continue
            for root in range(_roots(table, reach, roots)):
                t = roots[root]
                slope = _evaluate(table, 0, t)[1]
                # A root at the point itself lies on the ray that changes its label.
                forward = t > 0 if t else slope > 0
                found[count, 0], found[count, 1] = i, abs(t)
                found[count, 2] = x + t * powers[line, 1, 0]
                found[count, 3] = y + t * powers[line, 0, 1]
                found[count, 4] = slope if forward else -slope
                nearest = min(nearest, abs(t))
                count += 1
    return found[:count], values, nearest


@kernel
def log_error(
    polynomial: Floats,
    points: Floats,
    signs: Floats,
    sigma: float,
    n_lines: int,
) -> tuple[float, Floats, float]:
    """Return the log Parzen error, its gradient, and the distance to the boundary.

    Each of the `n_lines` lines through a point is two rays. A ray counts 1 if its point
    is misclassified. A crossing at distance r then adds exp(-r² / 2σ²) if it enters the
    wrong side, and takes as much away if it leaves. The coefficients act only by moving
    the crossings, which gives the gradient, in the shape of `polynomial`.

    `points` has shape (n, 2), and `signs` (n,). The distance is that of the nearest
    point, made negative if any point is on the wrong side.
    """
    degree = len(polynomial) - 1
    found, values, nearest = _crossings(polynomial, points, sigma, n_lines)
    wrong = 0
    for i in range(len(points)):
        wrong += (values[i] > 0) != (signs[i] > 0)
    shift = 0.0 if wrong else (nearest / sigma) ** 2 / 2  # Prevents underflow.
    total, gradient = 2.0 * n_lines * wrong, np.zeros((degree + 1, degree + 1))
    for row in range(len(found)):
        sign, r, slope = signs[int(found[row, 0])], found[row, 1], found[row, 4]
        beyond = math.exp(shift - (r / sigma) ** 2 / 2)
        total += beyond if sign * slope < 0 else -beyond
        # Raising the polynomial by e moves a root by e / |slope|.
        term = -sign * beyond * r / sigma**2 / abs(slope) if slope else 0.0
        for j in range(degree + 1):
            monomial = term
            for k in range(degree + 1 - j):
                gradient[j, k] += monomial
                monomial *= found[row, 3]
            term *= found[row, 2]
    total = max(total, 1e-15)  # Two roots that nearly touch can cancel to nothing.
    for j in range(degree + 1):
        for k in range(degree + 1):
            gradient[j, k] /= total
    value = math.log(total / (2 * n_lines * len(points))) - shift
    return value, gradient, -nearest if wrong else nearest
