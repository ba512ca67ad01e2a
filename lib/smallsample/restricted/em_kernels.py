"""The compiled loops of EM, in the symbols of `em`.

The spherical and diagonal model takes its rows as two (d, n) arrays, so that the inner
loops run along the rows and vectorize: `values`, with 0 in each missing value, and
`seen`, which is 1 where a value was observed and 0 where it was not. Within one
component its features are independent, so a missing value simply drops out of every
sum. With no missing values, `seen` may be None, and the compiler then leaves it out.
`weights` has shape (k,), `means` (k, d), `variances` (d,) and `shares` (k, n).
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from smallsample.core.checks import Floats
from smallsample.core.exponential import decay
from smallsample.core.jit import REORDER, kernel

Seen: TypeAlias = Floats | None
Model: TypeAlias = tuple[Floats, Floats, Floats]  # Weights, means and variances.

_LOG_TWO_PI = math.log(2 * math.pi)
NO_SUPPORT = 1e-100  # A mean with less weight than this behind it is left alone.


# Allowed to reorder, the compiler moves the division into the inner loop.
@kernel(fastmath={"contract"})
def _squares(
    values: Floats, seen: Seen, mean: Floats, variances: Floats, out: Floats
) -> None:
    """Write each row's squared distance from `mean`, over its observed entries."""
    out[:] = 0.0
    for f in range(len(mean)):
        center, precision = mean[f], 1 / variances[f]
        for i in range(len(out)):
            gap, shown = values[f, i] - center, 1.0 if seen is None else seen[f, i]
            out[i] += shown * precision * gap * gap


@kernel(fastmath=REORDER)
def spread_out(values: Floats, seen: Seen, draws: Floats, floor: float) -> Model:
    """Return equal weights, a mean for each uniform draw, and the variances about them.

    This is k-means++: a row is picked with probability proportional to its squared
    distance from the means so far. Its missing values take their features' averages.
    """
    d, n = values.shape
    means, unit = np.empty((len(draws), d)), np.ones(d)
    nearest, squares = np.ones(n), np.empty(n)
    for j in range(len(draws)):
        row, remaining = 0, draws[j] * nearest.sum() - nearest[0]
        while remaining > 0 and row < n - 1:
            row += 1
            remaining -= nearest[row]
        for f in range(d):
            means[j, f] = values[f, row]
            if seen is not None and not seen[f, row]:
                means[j, f] = values[f].sum() / max(seen[f].sum(), 1.0)
        _squares(values, seen, means[j], unit, squares)
        for i in range(n):
            nearest[i] = squares[i] if j == 0 else min(nearest[i], squares[i])
    variance = max(nearest.sum() / (d * n if seen is None else seen.sum()), floor)
    return np.full(len(draws), 1 / len(draws)), means, np.full(d, variance)


@kernel(fastmath=REORDER)
def _expect(
    values: Floats,
    seen: Seen,
    weights: Floats,
    means: Floats,
    variances: Floats,
    shares: Floats,
    peak: Floats,
    total: Floats,
) -> float:
    """The E step: write r_ij into `shares`, and return the log-likelihood.

    Each row's largest log a_ij, its `peak`, is taken out before the exponential, so
    that the sum cannot underflow. The Gaussians' normalizing constant is the same for
    every component and cancels from r_ij, so the caller adds it to the result. The last
    two arguments are work space, of length n.
    """
    k, n = shares.shape
    for j in range(k):
        _squares(values, seen, means[j], variances, shares[j])
        log_weight = math.log(weights[j])
        for i in range(n):
            shares[j, i] = log_weight - shares[j, i] / 2
            peak[i] = max(peak[i], shares[j, i]) if j else shares[j, i]
    for j in range(k):
        for i in range(n):
            # The cap keeps denormal numbers, which are slow, out of the sums.
            shares[j, i] = min(peak[i] - shares[j, i], 400.0)
    decay(shares)
    for j in range(k):
        for i in range(n):
            total[i] = shares[j, i] + (total[i] if j else 0.0)
    for j in range(k):
        for i in range(n):
            shares[j, i] /= total[i]
    log_likelihood = 0.0
    for start in range(0, n, 128):  # A total is from 1 to k, so many share a logarithm.
        product = 1.0
        for i in range(np.uint64(start), np.uint64(min(start + 128, n))):
            product *= total[i]
            log_likelihood += peak[i]
        log_likelihood += math.log(product)
    return log_likelihood


@kernel(fastmath=REORDER)
def _maximize(
    values: Floats, seen: Seen, shares: Floats, weights: Floats, means: Floats
) -> Floats:
    """The M step: update the weights and the means, and return each feature's scatter.

    π_j is the average of r_ij. The mean μ_jf is the average of x_if, weighted by r_ij,
    over the rows that show feature f. The scatter is Σ_ij r_ij (x_if - μ_jf)² over the
    same rows, about the new means. One pass gives both: sum about the old mean, and
    then correct for its `step`.
    """
    k, n = shares.shape
    scatter = np.zeros(len(values))
    for j in range(k):
        size = 0.0
        for i in range(n):
            size += shares[j, i]
        weights[j] = size / n
    for f in range(len(values)):  # Outermost, so that a feature stays in cache.
        for j in range(k):
            center, support, first, second = means[j, f], 0.0, 0.0, 0.0
            for i in range(n):
                share = shares[j, i] * (1.0 if seen is None else seen[f, i])
                gap = values[f, i] - center
                support += share
                first += share * gap
                second += share * gap * gap
            if seen is None:  # The same sum, which the compiler then drops above.
                support = weights[j] * n
            step = first / support if support > NO_SUPPORT else 0.0
            means[j, f] += step
            scatter[f] += second - first * step
    return scatter


@kernel(fastmath=REORDER)
def climb_diagonal(
    values: Floats,
    seen: Seen,
    weights: Floats,
    means: Floats,
    variances: Floats,
    floor: float,
    prior_rows: float,
    max_iter: int,
    tol: float,
) -> Floats:
    """Run EM in place; return the objective at the start and after each iteration.

    With `prior_rows` 0 the features share one variance, of at least `floor`. Otherwise
    each has its own, estimated as if that many more rows had shown a variance of 1.
    """
    d, n = values.shape
    counts, shares = np.empty(d), np.empty((len(weights), n))
    for f in range(d):
        counts[f] = n if seen is None else seen[f].sum()
    history, peak, total = np.empty(max_iter + 1), np.empty(n), np.empty(n)
    for t in range(max_iter + 1):
        objective = _expect(
            values, seen, weights, means, variances, shares, peak, total
        )
        for f in range(d):
            if f == 0 or prior_rows:
                log_variance = math.log(variances[f])
            objective -= counts[f] * (_LOG_TWO_PI + log_variance) / 2
            if prior_rows:
                objective -= prior_rows * (log_variance + 1 / variances[f] - 1) / 2
        history[t] = objective
        if t == max_iter or (t > 0 and objective - history[t - 1] < tol * n):
            break
        scatter = _maximize(values, seen, shares, weights, means)
        shared = max(scatter.sum() / counts.sum(), floor)
        for f in range(d):
            own = (scatter[f] + prior_rows) / (counts[f] + prior_rows)
            variances[f] = own if prior_rows else shared
    return history[: t + 1]


@kernel
def best_run(
    values: Floats,
    seen: Seen,
    draws: Floats,
    options: tuple[float, float, int, float],
    climb: Callable[[Model], tuple[Model, Floats]] | None,
) -> tuple[Model, Floats]:
    """Start from each row of `draws`, and return the best run's model and history.

    `options` are the last four arguments of `climb_diagonal`. Run as plain Python, this
    can take another way to `climb`.
    """
    highest = -math.inf
    for s in range(len(draws)):
        model = spread_out(values, seen, draws[s], options[0])
        if climb is None:
            history = climb_diagonal(values, seen, *(model + options))
        else:
            model, history = climb(model)
        # The margin keeps rounding from choosing between runs that end alike.
        if s == 0 or history[-1] > highest + 1e-9 * values.shape[1]:
            best, highest = (model, history), history[-1]
    return best


@kernel(fastmath=REORDER)
def _invert(matrix: Floats, size: int) -> float:
    """Invert the top-left block in place; return its log determinant.

    This is Gauss-Jordan elimination. A covariance's pivots are all positive, so no
    rows need swapping, and the pivots' product is the determinant. On blocks this small
    it is faster than LAPACK; see the benchmark `copies`.
    """
    log_determinant, pivot_row = 0.0, np.empty(size)
    for p in range(size):
        pivot, matrix[p, p] = matrix[p, p], 1.0
        log_determinant += math.log(pivot)
        for b in range(size):
            pivot_row[b] = matrix[p, b] / pivot
        for a in range(size):
            factor, matrix[a, p] = matrix[a, p], 0.0
            for b in range(size):
                matrix[a, b] -= factor * pivot_row[b]
        for b in range(size):
            matrix[p, b] = pivot_row[b]
    return log_determinant


@kernel(fastmath=REORDER)
def condition_full(
    points: Floats, means: Floats, covariance: Floats
) -> tuple[Floats, Floats, Floats]:
    """Condition Gaussians that share a covariance on each row's observed entries.

    Let K be the inverse of a row's observed block of the covariance, padded with
    zeros. Return the log density of each row under each mean, the pulls K (x - mean),
    and the sum of K over the rows. A row's expected value is mean + covariance @ pull.

    `points` has shape (n, d), and the results (k, n), (k, n, d) and (d, d). A run of
    rows with the same missing values shares one K.
    """
    (n, d), k = points.shape, len(means)
    log_densities, pulls = np.empty((k, n)), np.zeros((k, n, d))
    inverse, inverse_sum, gaps = np.empty((d, d)), np.zeros((d, d)), np.empty(d)
    observed = np.empty(d, np.intp)
    size, repeats, log_determinant = 0, 0, 0.0
    for i in range(n):
        if repeats == 0:
            size = 0
            for f in range(d):
                if not math.isnan(points[i, f]):
                    observed[size] = f
                    size += 1
            for a in range(size):
                for b in range(size):
                    inverse[a, b] = covariance[observed[a], observed[b]]
            log_determinant = _invert(inverse, size)
        for j in range(k):
            for a in range(size):
                gaps[a] = points[i, observed[a]] - means[j, observed[a]]
            square = 0.0
            for a in range(size):
                pull = 0.0
                for b in range(size):
                    pull += inverse[a, b] * gaps[b]
                pulls[j, i, observed[a]] = pull
                square += pull * gaps[a]
            log_densities[j, i] = -(size * _LOG_TWO_PI + log_determinant + square) / 2
        repeats += 1
        last = i == n - 1
        for f in range(0 if last else d):
            last |= math.isnan(points[i, f]) != math.isnan(points[i + 1, f])
        if last:
            for a in range(size):
                for b in range(size):
                    inverse_sum[observed[a], observed[b]] += repeats * inverse[a, b]
            repeats = 0
    return log_densities, pulls, inverse_sum
