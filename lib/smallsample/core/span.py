"""Coordinates for a few rows of many features, in the space that the rows span."""

import numpy as np
from scipy.linalg import lapack

from smallsample.core.checks import Floats


def typical_rows(X: Floats) -> Floats:
    """Return a row of each sample, (samples, n, d), to measure the others from.

    It is the row at the median distance from the mean. A few far rows can drag the mean
    anywhere, but they then lie at the extremes of that distance.
    """
    offsets = X - X.mean(axis=1, keepdims=True)
    order = np.einsum("sid,sid->si", offsets, offsets).argsort(axis=1)
    return np.asarray(X[np.arange(len(X)), order[:, (X.shape[1] - 1) // 2]])


class RowSpan:
    """Write n rows of length d ≥ n as ``coordinates @ Q``, where Q is orthonormal.

    `coordinates` has shape (n, n) and Q (n, d). Lengths and inner products are the same
    in both forms, so a method that uses nothing else can work in n dimensions.

    This is a QR factorization, which takes about 2 n² d operations. Q is kept as n
    reflections and never formed, which makes it several times faster than NumPy's. The
    Gram matrix would give the coordinates too, but it squares the features' scales, and
    so loses the small ones.
    """

    def __init__(self, rows: Floats) -> None:
        n = len(rows)
        self._reflections = lapack.dgeqrt(min(n, 16), rows.T)[:2]
        self.coordinates = np.tril(self._reflections[0][:n].T)

    def lift(self, vectors: Floats) -> Floats:
        """Return ``vectors @ Q``: from shape (p, n) back to the features, (p, d)."""
        d, n = self._reflections[0].shape
        padded = np.zeros((len(vectors), d))
        padded[:, :n] = vectors
        return np.asarray(lapack.dgemqrt(*self._reflections, padded.T)[0].T)
