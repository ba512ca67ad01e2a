"""Linear algebra for kernels, whose matrices have a few rows each.

At that size a call to BLAS or LAPACK costs more than the arithmetic; see the benchmark
`copies`.
"""

import math

import numpy as np

from smallsample.core.checks import Floats
from smallsample.core.jit import part


@part
def zeros(length: int) -> Floats:
    """Return a vector of zeros. NumPy's takes numba several times longer to compile."""
    result = np.empty(length)
    for i in range(length):
        result[i] = 0.0
    return result


@part
def dot(a: Floats, b: Floats, length: int) -> float:
    """Return the dot product of the first `length` entries of two vectors."""
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total


@part
def combine(factors: Floats, rows: Floats) -> Floats:
    """Return ``factors @ rows``, ignoring any factors beyond the number of rows."""
    result = zeros(rows.shape[1])
    for k in range(len(rows)):
        for j in range(len(result)):
            result[j] += factors[k] * rows[k, j]
    return result


@part
def gram(rows: Floats, factors: Floats) -> Floats:
    """Return ``rows @ diag(factors) @ rows.T``, from arrays (size, m) and (m,).

    This is Σ_j factors_j r_j r_jᵀ over the columns r_j, the form that the Hessian of a
    sum over m points takes. It is symmetric, so each pair of entries is summed once.
    Four rows meet two at a time, since reading a row costs more than multiplying by it.
    """
    size, m = rows.shape
    result, scaled = np.empty((size, size)), np.empty((4, m))
    for first in range(0, size, 4):
        end = min(first + 4, size)
        for k in range(4):
            row = min(first + k, size - 1)
            for j in range(m):
                scaled[k, j] = rows[row, j] * factors[j]
        for i in range(0, end, 2):
            twin = min(i + 1, size - 1)
            a = b = c = d = e = f = g = h = 0.0
            for j in range(m):
                x, y = rows[i, j], rows[twin, j]
                a, e = a + scaled[0, j] * x, e + scaled[0, j] * y
                b, f = b + scaled[1, j] * x, f + scaled[1, j] * y
                c, g = c + scaled[2, j] * x, g + scaled[2, j] * y
                d, h = d + scaled[3, j] * x, h + scaled[3, j] * y
            for k in range(first, end):
                result[k, i] = result[i, k] = (a, b, c, d)[k - first]
                result[k, twin] = result[twin, k] = (e, f, g, h)[k - first]
    return result


@part
def cholesky(matrix: Floats, floor: float) -> bool:
    """Overwrite the lower triangle of a symmetric M with the L for which L Lᵀ = M.

    L exists just when M is positive definite; return whether it does. A `floor` above
    0 keeps each pivot at that share of its diagonal entry or more, for a matrix that
    only rounding could make indefinite.
    """
    for k in range(len(matrix)):
        for i in range(k):
            matrix[k, i] = (matrix[k, i] - dot(matrix[k], matrix[i], i)) / matrix[i, i]
        pivot = matrix[k, k] - dot(matrix[k], matrix[k], k)
        if pivot < floor * matrix[k, k]:
            pivot = floor * matrix[k, k]
        if not pivot > 0:
            return False
        matrix[k, k] = math.sqrt(pivot)
    return True


@part
def substitute(root: Floats, x: Floats) -> None:
    """Overwrite `x` with the solution u of L Lᵀ u = x, given L from `cholesky`.

    L is triangular, so L v = x gives v one entry at a time from the top. Then Lᵀ u = v
    gives u from the bottom.
    """
    for k in range(len(x)):
        x[k] = (x[k] - dot(root[k], x, k)) / root[k, k]
    for k in range(len(x) - 1, -1, -1):
        x[k] /= root[k, k]
        for i in range(k):
            x[i] -= root[k, i] * x[k]
