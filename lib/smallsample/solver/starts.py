"""Where the local searches begin. Every start is derived from the data.

The symbols are those of `newton.py`.
"""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np

from smallsample.core.checks import Floats, Labels
from smallsample.core.jit import part
from smallsample.core.linear import cholesky, combine, dot, gram, substitute, zeros
from smallsample.solver.newton import distances, log_error, nearest, normalize, spreads
from smallsample.solver.problem import Problem

_MOST_SUBSETS = 2000


@part
def signed_rows(problem: Problem) -> Floats:
    """Return the columns s_j (μ_j, 1). Outliers are shrunk, which moves none across."""
    d, m = problem.centers.shape
    rows = np.empty((d + 1, m))
    for j in range(m):
        square = 1.0
        for k in range(d):
            square += problem.centers[k, j] * problem.centers[k, j]
        rows[d, j] = problem.signs[j] * min(1.0, 3 * math.sqrt((d + 1) / square))
        for k in range(d):
            rows[k, j] = problem.centers[k, j] * rows[d, j]
    return rows


@part
def logistic(rows: Floats, weights: Floats, ridge: float) -> Floats:
    """Fit logistic regression to `signed_rows`, stopping once every score is above 0.

    The loss is convex and tends to 0 on separable points, so with no ridge this finds a
    separator whenever there is one, though rarely a good one. The method is Newton's,
    with each step halved until the loss falls.
    """
    size, m = rows.shape
    plane, trial, step = zeros(size), zeros(size), zeros(size)
    pulls, bends, downhill = np.empty(m), np.empty(m), np.empty(size)
    loss, stride = math.inf, 1.0
    for _ in range(200):
        for k in range(size):
            trial[k] = plane[k] + stride * step[k]
        scores, lower = combine(trial, rows), ridge * dot(trial, trial, size) / 2
        for j in range(m):
            odds = math.exp(-abs(scores[j]))
            weight = (weights[j] + 1 / m) / 2  # Light points count too.
            lower += weight * (math.log1p(odds) + max(-scores[j], 0.0))
            pulls[j] = weight * (odds if scores[j] > 0 else 1.0) / (1 + odds)
            bends[j] = weight * odds / (1 + odds) / (1 + odds)
        if not lower < loss:
            stride /= 2
            continue
        plane, loss, stride = trial.copy(), lower, 1.0
        if nearest(scores, weights)[0] > 0:
            break
        hessian = gram(rows, bends)
        for k in range(size):
            # Without the second term, a direction that is all rounding could separate.
            hessian[k, k] += ridge + 1e-15 * hessian[-1, -1]
            step[k] = downhill[k] = dot(rows[k], pulls, m) - ridge * plane[k]
        if not cholesky(hessian, 1e-15):
            break
        substitute(hessian, step)
        if not dot(step, downhill, size) > 1e-6 / m:
            break
    return plane


class Directions(NamedTuple):
    """What it takes to draw normals evenly in coordinates that whiten the mixture."""

    points: Floats  # (d, m): the centers, centered, times the roots of their weights
    root: Floats  # (d, d): Cholesky's factor of the mixture's covariance
    blur: float  # The components' width, if it can draw a normal off the centers.
    stream: Labels  # (1,): the state of `uniform`


@part
def whiten(problem: Problem, rows: Floats, stream: Labels) -> Directions:
    """Return the `Directions` of a problem, given its `signed_rows`."""
    weights, sigma = problem.weights, problem.sigma
    d, m = problem.centers.shape
    moments, points, root = gram(rows, weights), np.empty((d, m)), np.empty((d, d))
    variance, alike = 0.0, len(problem.covariances) == 0
    for j in range(m):
        variance += weights[j] * sigma[j] * sigma[j]
        alike &= sigma[j] == sigma[0]
    for k in range(d):
        mean = moments[k, d] / moments[d, d]
        for j in range(m):
            points[k, j] = (rows[k, j] - mean * rows[d, j]) * math.sqrt(weights[j])
        for i in range(d):
            root[k, i] = moments[k, i] - mean * moments[i, d]
        root[k, k] += variance + 1e-12 * moments[k, k]
    cholesky(root, 1e-12)
    return Directions(points, root, 0.0 if alike else math.sqrt(variance), stream)


@part
def uniform(stream: Labels) -> float:
    """Return a random number in (0, 1), by Lehmer's method; NumPy's compiles slowly."""
    stream[0] = stream[0] * 48271 % (2**31 - 1)
    return stream[0] / (2**31 - 1)


@part
def random_normal(directions: Directions) -> Floats:
    """Return a plane through 0. It mixes the data's points, so it turns with them."""
    points, root, blur, stream = directions
    d, m = points.shape
    noise, plane = np.empty(m), zeros(d + 1)
    for j in range(m):
        noise[j] = uniform(stream) - 0.5
    for k in range(d):
        plane[k] = dot(points[k], noise, m) + blur * (uniform(stream) - 0.5)
    substitute(root, plane[:d])
    return plane


@part
def extent(directions: Directions, plane: Floats) -> float:
    """Return the standard deviation of the whole mixture along the plane's normal."""
    root, total = directions.root, 0.0
    for i in range(len(root)):
        along = 0.0
        for k in range(i, len(root)):
            along += root[k, i] * plane[k]
        total += along * along
    return math.sqrt(total)


@part
def best_cuts(problem: Problem, plane: Floats) -> tuple[Floats, Floats]:
    """Return the best plane with this one's normal, and with the opposite normal.

    Along a fixed normal, the error depends only on where the plane cuts. Replace each
    Q by a ramp that falls from 1 to 0 over ±1.6 spreads. The error is then piecewise
    linear in the cut, and one pass over the sorted corners tries every cut. Where it is
    greatest, the plane that faces the other way does best. Only a turning point counts:
    beyond the ends lies a constant classifier, which the ramps would flatter.
    """
    forward, backward = plane.copy(), plane.copy()
    normalize(forward)
    heights, widths = combine(forward, problem.centers), spreads(problem, forward)
    m = len(heights)
    corners, slopes = np.empty(2 * m), np.empty(2 * m)
    for j in range(m):
        reach = max(1.6 * widths[j], 1e-9 * (1 + abs(heights[j])))
        corners[j], corners[m + j] = heights[j] - reach, heights[j] + reach
        slopes[j] = problem.signs[j] * problem.weights[j] / (2 * reach)
        slopes[m + j] = -slopes[j]
    for k in range(len(plane)):
        backward[k] = -forward[k]
    order = argsort(corners, 1 + widths[0])
    forward[-1], backward[-1] = -corners[order[0]], corners[order[0]]
    total, slope, rising, least, greatest = 0.0, 0.0, 0.0, math.inf, -math.inf
    for i in range(2 * m - 1):
        here, ahead = corners[order[i]], corners[order[i + 1]]
        rising += 1.0 if order[i] < m else -1.0
        before, slope = slope, slope + slopes[order[i]]
        if rising == 0:  # Level ground: drop the rounding, and take its middle.
            slope, here = 0.0, (here + ahead) / 2
        slack = 1e-6 / m if rising else -1e-6 / m  # Of equal sums, prefer level ground.
        if i > 0 and before <= 0 <= slope and total < least - slack:
            least, forward[-1] = total, -here
        if i > 0 and before >= 0 >= slope and total > greatest + slack:
            greatest, backward[-1] = total, here
        total += slope * (ahead - here)
    return forward, backward


@part
def error(problem: Problem, plane: Floats) -> float:
    """Return a plane's error, so coarsely that rounding cannot break a tie."""
    value = log_error(distances(problem, plane, 1.0), problem.weights)
    return math.floor(1e11 * math.exp(value) + 0.5) / 1e11


@part
def scan(
    problem: Problem, directions: Directions, count: int
) -> tuple[Floats, Labels, int]:
    """Return the `best_cuts` of `count` normals, their order of promise, and the dips.

    In the plane the normals are evenly spaced, and neighbors mostly lead to the same
    minimum. So the *dips*, which beat both neighbors and are near the best, come first.
    """
    d, root, least = len(problem.centers), directions.root, 1.0
    planes, errors = np.empty((2 * count, d + 1)), np.empty(2 * count)
    for i in range(count):
        if d == 2:
            normal, angle = zeros(d + 1), math.pi * i / count
            normal[1] = math.sin(angle) / root[1, 1]
            normal[0] = (math.cos(angle) - root[1, 0] * normal[1]) / root[0, 0]
        else:
            normal = random_normal(directions)
        forward, backward = best_cuts(problem, normal)
        errors[i], errors[count + i] = error(problem, forward), error(problem, backward)
        least = min(least, min(errors[i], errors[count + i]))
        for k in range(d + 1):
            planes[i, k], planes[count + i, k] = forward[k], backward[k]
    ranks, dips = errors.copy(), 0
    for i in range(2 * count if d == 2 else 0):
        if min(errors[i - 2], 1.5 * least) >= errors[i - 1] < errors[i]:
            ranks[i - 1] -= 1
            dips += 1
    return planes, argsort(ranks, 1.0), dips


@part
def argsort(values: Floats, size: float) -> Labels:
    """Return the order of `values`, quickly if they are spread over about ±`size`.

    Dealing them into n buckets leaves little for an insertion sort to do. numba's own
    sort is slower, both to compile and to run.
    """
    n = len(values)
    buckets, order = np.empty(n, np.int64), np.empty(n, np.int64)
    places = zeros(n + 2)
    for i in range(n):
        share = 0.5 + values[i] / (abs(values[i]) + size) / 2
        buckets[i] = math.floor(n * share) if share > 0 else 0
        places[buckets[i] + 1] += 1
    for i in range(n):
        places[i + 1] += places[i]
    for i in range(n):
        order[math.floor(places[buckets[i]])] = i
        places[buckets[i]] += 1
    for i in range(1, n):
        place, moving = i, order[i]
        while place > 0 and values[order[place - 1]] > values[moving]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = moving
    return order


def through_centers(problem: Problem, plane: Floats) -> Floats:
    """Return planes that graze d centers each, the fewest wrong centers first.

    Any way of splitting points with a plane is reached by grazing d of them, so on a
    small set this tries every split. On a larger one it uses the centers nearest to
    `plane`.
    """
    d, m = problem.centers.shape
    rows = np.column_stack([problem.centers.T, np.ones(m)]) * problem.signs[:, None]
    used = max(k for k in range(d, m + 1) if math.comb(k, d) <= _MOST_SUBSETS)
    closest = np.sort(np.argsort(np.abs(rows @ plane).round(9), kind="stable")[:used])
    left, lengths, right = np.linalg.svd(rows[list(combinations(closest, d))])
    general = lengths[:, -1] > 1e-10 * lengths[:, 0]
    left, lengths, right = left[general], lengths[general], right[general]
    # The least tilt that puts the d grazed centers on their correct sides.
    tilts = np.einsum("pk,pki->pi", left.sum(axis=1) / lengths, right[:, :d])
    tilts /= np.linalg.norm(tilts, axis=1, keepdims=True)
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
