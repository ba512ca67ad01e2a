"""The kernels of the local rules: each returns the vote Σ_i s_i K(x, x_i).

As in `Rule`, `X` has shape (samples, n, d), `signs` (samples, n), `queries`
(samples, d, m) and the votes (samples, m). With a few dozen points a search tree cannot
pay for itself, so every distance is computed. `squares` holds them, squared, with a row
for each sample point and a column for each query of a block.
"""

import numpy as np

from smallsample.core.checks import Floats
from smallsample.core.exponential import decay
from smallsample.core.jit import kernel

_BLOCK = 64  # Queries taken together: enough to vectorize, few enough to stay in cache.


def of_neighbors(X: Floats, signs: Floats, k: int, queries: Floats) -> Floats:
    """Sum the signs of the points that are no farther than the k-th nearest."""
    # A kernel is compiled without the branch that a None rules out.
    return np.asarray(_of_neighbors(X, signs, None if k == 3 else k, queries))


@kernel
def _work_space(X: Floats, m: int) -> Floats:
    """Return room for `squares`. A fold's few queries get a narrow block."""
    return np.empty((X.shape[1], min(_BLOCK, 16 * ((m + 15) // 16))))


@kernel
def _of_neighbors(X: Floats, signs: Floats, k: int | None, queries: Floats) -> Floats:
    samples, _, m = queries.shape
    votes, squares = np.empty((samples, m)), _work_space(X, m)
    for s in range(samples):
        for start in range(0, m, _BLOCK):
            _squared_distances(X[s], queries[s], start, squares)
            reach = _third_least(squares) if k is None else _kth_least(squares, k)
            _count_votes(squares, signs[s], reach, votes[s, start : start + _BLOCK])
    return votes


@kernel
def in_window(X: Floats, signs: Floats, radius: float, queries: Floats) -> Floats:
    """Sum the signs of the points within `radius`."""
    samples, _, m = queries.shape
    votes, squares = np.empty((samples, m)), _work_space(X, m)
    reach = np.full(_BLOCK, radius**2)
    for s in range(samples):
        for start in range(0, m, _BLOCK):
            _squared_distances(X[s], queries[s], start, squares)
            _count_votes(squares, signs[s], reach, votes[s, start : start + _BLOCK])
    return votes


@kernel
def by_gaussian(X: Floats, signs: Floats, h: float, queries: Floats) -> Floats:
    """Sum the signs, weighted by a Gaussian scaled to 1 at the nearest point.

    Point i weighs exp(-(r_i² - r²) / h²), where r_i is its distance from the query and
    r the least of them. The common factor exp(r² / h²) leaves the vote's sign alone,
    and keeps the weights of a distant query from all rounding to 0.
    """
    samples, _, m = queries.shape
    votes, squares = np.empty((samples, m)), _work_space(X, m)
    rate, width = min(1 / (h * h), 1e300), squares.shape[1]
    for s in range(samples):
        for start in range(0, m, _BLOCK):
            _squared_distances(X[s], queries[s], start, squares)
            least, total = np.full(width, np.inf), np.zeros(width)
            for i in range(len(squares)):
                for j in range(len(least)):
                    least[j] = min(least[j], squares[i, j])
            for i in range(len(squares)):
                for j in range(len(least)):
                    squares[i, j] = (squares[i, j] - least[j]) * rate
            decay(squares)
            for i in range(len(squares)):
                sign = signs[s, i]
                for j in range(len(total)):
                    total[j] += sign * squares[i, j]
            for j in range(min(_BLOCK, m - start)):
                votes[s, start + j] = total[j]
    return votes


def break_ties(votes: Floats, X: Floats, signs: Floats, queries: Floats) -> Floats:
    """Give the nearest point half a vote wherever `votes` is 0, in place."""
    if not votes.all():  # Many rules never tie, and so never wait for the compiler.
        _break_ties(votes, X, signs, queries)
    return votes


@kernel
def _break_ties(votes: Floats, X: Floats, signs: Floats, queries: Floats) -> None:
    for s in range(len(votes)):
        for j in range(votes.shape[1]):
            if votes[s, j] != 0:
                continue
            nearest, least = 0, np.inf
            for i in range(X.shape[1]):
                square = 0.0
                for axis in range(X.shape[2]):
                    square += (queries[s, axis, j] - X[s, i, axis]) ** 2
                if square < least:
                    nearest, least = i, square
            votes[s, j] = signs[s, nearest] / 2


@kernel
def _squared_distances(X: Floats, queries: Floats, start: int, out: Floats) -> None:
    """Fill ``out[i, j]`` for sample point i and query ``start + j``."""
    block = np.zeros(_BLOCK)
    for axis in range(X.shape[1]):
        for j in range(min(_BLOCK, queries.shape[1] - start)):
            block[j] = queries[axis, start + j]
        for i in range(len(X)):
            x = X[i, axis]
            for j in range(out.shape[1]):
                out[i, j] = (out[i, j] if axis else 0.0) + (block[j] - x) ** 2


@kernel
def _kth_least(squares: Floats, k: int) -> Floats:
    """Return each column's k-th least value, by insertion into a sorted list."""
    n, width = squares.shape
    least = np.full((width, k), np.inf)
    kth = np.full(width, np.inf)
    for i in range(n):
        for j in range(width):
            value = squares[i, j]
            if value < kth[j]:
                place = k - 1
                while place > 0 and least[j, place - 1] > value:
                    least[j, place] = least[j, place - 1]
                    place -= 1
                least[j, place] = value
                kth[j] = least[j, k - 1]
    return kth


@kernel
def _third_least(squares: Floats) -> Floats:
    """The same for k = 3, the paper's choice, with no branch, so that it vectorizes.

    The benchmark `copies` shows what that saves.
    """
    n, width = squares.shape
    first = np.full(width, np.inf)
    second, third = first.copy(), first.copy()
    for i in range(n):
        for j in range(width):
            value, a, b, c = squares[i, j], first[j], second[j], third[j]
            first[j] = min(a, value)
            second[j] = min(b, max(a, value))
            third[j] = min(c, max(b, value))
    return third


@kernel
def _count_votes(squares: Floats, signs: Floats, reach: Floats, out: Floats) -> None:
    """Write for each query the sum of the signs within its squared `reach`."""
    total = np.zeros(_BLOCK)
    for i in range(len(signs)):
        sign = signs[i]
        for j in range(squares.shape[1]):
            total[j] += sign if squares[i, j] <= reach[j] else 0.0
    for j in range(len(out)):
        out[j] = total[j]
