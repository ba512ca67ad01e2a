"""Where the library does one job in two ways: what does the second way save?

Each row times some work as it is, and again with the plain way put in the copy's place.
The two must give the same answer. Run this file alone to print the ratios.
"""

import math
from functools import partial
from types import FunctionType, SimpleNamespace

import numba
import numpy as np
from numba.extending import is_jitted
from scipy.special import log_ndtr, logsumexp
from timing import side_by_side

import smallsample as ss
from smallsample.core import linear
from smallsample.core.exponential import decay
from smallsample.core.mixture import log_sum
from smallsample.experiments import batch
from smallsample.grids import census, model
from smallsample.restricted import em_kernels
from smallsample.rules import descent, network_kernels, votes
from smallsample.solver import newton

GRIDS = ss.grids.sample_uniform((3, 3), 6, 64, random_state=0)
DRAWN = batch.draw(GRIDS, 1 / 6, 60, np.random.default_rng(0))


def rebuilt(module, **replacements):
    """Compile a module's kernels anew, with some of the names in them replaced."""
    names = vars(module) | replacements
    for name, old in vars(module).items():
        own = is_jitted(old) and old.py_func.__module__ == module.__name__
        if own and name not in replacements:
            options = {k: v for k, v in old.targetoptions.items() if k != "nopython"}
            names[name] = numba.njit(**options)(FunctionType(old.__code__, names))
    return SimpleNamespace(**names)


def row(copy, plain, work, call, versions, *, calls=1, tolerance=1e-9):
    """Time `call` on each of two `versions`: the copy, and the plain way."""

    def repeated(version):
        return [call(version) for _ in range(calls)][-1]

    sides = [partial(repeated, version) for version in versions]
    for side in sides:
        side()  # Compiles.
    times, answers = side_by_side(*sides, rounds=7)
    np.testing.assert_allclose(*answers, atol=tolerance, rtol=0, err_msg=copy)
    return times | {"copy": copy, "plain": plain, "work": work}


def input_checks():
    class Checked(ss.rules.LinearSVM):
        def _is_plain(self, X):
            return False

    X, y = DRAWN.X[0], DRAWN.signs[0].astype(int)
    yield row(
        "estimator._is_plain",
        "scikit-learn's input checks",
        "fit and apply one SVM",
        lambda kind: kind().fit(X, y).predict(X),
        (ss.rules.LinearSVM, Checked),
        calls=50,
    )


def error_formulas():
    rng = np.random.default_rng(0)
    z, weights = rng.normal(10, 10, size=200), np.full(200, 1 / 200)
    yield row(
        "newton.log_error",
        "SciPy's `log_ndtr` and `logsumexp`",
        "score one plane on 200 points",
        lambda log_error: log_error(z, weights),
        (newton.log_error, lambda z, weights: logsumexp(log_ndtr(-z), b=weights)),
        calls=200,
    )


@numba.njit(fastmath=True)
def decay_by_c(values):
    for i in range(values.shape[0]):
        for j in range(values.shape[1]):
            values[i, j] = math.exp(-values[i, j])


@numba.njit(fastmath=True, error_model="numpy")
def tanh_by_series(z, out):
    for u in range(z.shape[0]):
        for i in range(z.shape[1]):
            out[u, i] = 1 - 2 / (1 + network_kernels._exp(2 * z[u, i]))


@numba.njit(fastmath=True, error_model="numpy")
def tanh_by_decay(z, out):
    for u in range(z.shape[0]):
        for i in range(z.shape[1]):
            out[u, i] = 2 * abs(z[u, i])
    decay(out)
    for u in range(z.shape[0]):
        for i in range(z.shape[1]):
            out[u, i] = math.copysign((1 - out[u, i]) / (1 + out[u, i]), z[u, i])


@numba.njit(fastmath=True, inline="always")
def sigmoid_in_double(z):
    return np.float32(1 / (1 + network_kernels._exp(-z)))


@numba.njit
def many_times(kernel, given, out):
    """Call it from compiled code, as the library does."""
    for _ in range(10_000):
        kernel(given, out)
    return out


def exponentials():
    yield row(
        "exponential.decay",
        "the C library's exponential",
        "apply a batch of Gaussian kernel rules",
        lambda code: code.by_gaussian(DRAWN.X, DRAWN.signs, 0.25, DRAWN.queries),
        (votes, rebuilt(votes, decay=decay_by_c)),
    )

    rng = np.random.default_rng(0)
    z = rng.normal(size=(2, 60))
    yield row(
        "network_kernels._exp",
        "`exponential.decay`",
        "a layer of tanh units",
        lambda tanh: many_times(tanh, z, np.empty_like(z)),
        (tanh_by_series, tanh_by_decay),
    )

    def descend(kernel):
        networks = starts.copy()
        kernel(networks, DRAWN.X, 1.0 * (DRAWN.signs > 0), 200)
        return networks

    single = descent._descent_for(2, 64)
    code = single.py_func
    names = vars(descent) | {"_sigmoid": sigmoid_in_double}
    double = FunctionType(code.__code__, names, closure=code.__closure__)
    starts = rng.uniform(-0.5, 0.5, (64, 9))
    yield row(
        "descent._sigmoid",
        "`network_kernels._exp`",
        "train a batch by steepest descent",
        descend,
        (single, numba.njit(fastmath=True, error_model="numpy")(double)),
        tolerance=1e-4,
    )
    logs = rng.normal(size=(3, 200))
    yield row(
        "mixture.log_sum",
        "SciPy's `logsumexp`",
        "add 3 components' densities at 200 points",
        lambda add: add(logs),
        (log_sum, partial(logsumexp, axis=0)),
        calls=100,
    )


@numba.njit
def solve_by_loops(matrix, x):
    root, x[:] = matrix.copy(), 1.0
    linear.cholesky(root, 0.0)
    linear.substitute(root, x)


@numba.njit
def solve_by_lapack(matrix, x):
    x[:] = 1.0
    x[:] = np.linalg.solve(matrix, x)


@numba.njit
def invert_by_lapack(matrix, size):
    block = matrix[:size, :size].copy()
    matrix[:size, :size] = np.linalg.inv(block)
    return np.linalg.slogdet(block)[1]


def linear_algebra():
    rng = np.random.default_rng(0)
    matrix = np.cov(rng.normal(size=(4, 20)))
    yield row(
        "linear.cholesky",
        "LAPACK",
        "solve for 4 unknowns",
        lambda solve: many_times(solve, matrix, np.empty(4)),
        (solve_by_loops, solve_by_lapack),
    )
    points = rng.normal(size=(200, 13))
    means, covariance = points[:3].copy(), np.cov(points.T)
    points[rng.random(points.shape) < 0.25] = np.nan
    yield row(
        "em_kernels._invert",
        "LAPACK",
        "an E step on 200 × 13 with missing values",
        lambda code: code.condition_full(points, means, covariance)[0],
        (em_kernels, rebuilt(em_kernels, _invert=invert_by_lapack)),
        calls=10,
    )


def special_cases():
    squares = np.random.default_rng(0).random((60, 64))
    yield row(
        "votes._third_least",
        "`votes._kth_least`",
        "find the third neighbor of 64 queries",
        lambda least: least(squares),
        (votes._third_least, partial(votes._kth_least, k=3)),
        calls=500,
    )
    every = census.decode(np.arange(1, 2**11), (3, 4))
    yield row(
        "census._traces",
        "`complexity`, grid by grid",
        "χ of every 3×4 grid",
        lambda complexities: complexities(),
        (
            lambda: census._traces((3, 4))[1:],
            lambda: [ss.complexity(grid) for grid in every],
        ),
    )
    every = census.decode(np.arange(1, 2**8), (3, 3))

    def all_at_once():
        model._cell_chances.cache_clear()
        return ss.grids.bayes_errors(every, 1 / 6)

    yield row(
        "grids.bayes_errors",
        "`bayes_error`, grid by grid",
        "the Bayes error of every 3×3 grid",
        lambda errors: errors(),
        (all_at_once, lambda: [ss.grid_model(g, 1 / 6).bayes_error() for g in every]),
        tolerance=2e-4,  # Each promises 1e-4.
    )


def run():
    groups = input_checks, error_formulas, exponentials, linear_algebra, special_cases
    return [found for group in groups for found in group()]


if __name__ == "__main__":
    for found in run():
        print(f"{found['copy']:30}{found['ratio']:8.2f}")
