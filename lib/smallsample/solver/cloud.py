"""Measures of a cloud of points that turn and scale along with it."""

import numpy as np
from scipy.linalg import lapack

from smallsample.core.checks import Floats


def bulk(points: Floats) -> tuple[Floats, float, Floats]:
    """Return a center, the median distance from it, and each point's distance.

    The center is the mean, unless far points have dragged that away from the nearer
    half. Then it moves to the mean of that half, as often as need be.
    """
    middle = (len(points) - 1) // 2
    center = points[0] + (points - points[0]).sum(axis=0) / len(points)
    offsets = np.empty_like(points)
    for _ in range(20):
        np.subtract(points, center, out=offsets)
        distances = row_lengths(offsets)
        radius = float(np.partition(distances, middle)[middle])
        near = distances <= 1.1 * radius
        move = near @ offsets / np.count_nonzero(near)
        if move @ move <= radius**2 / 2:
            break
        center = center + move
    return center, radius, distances


def span(points: Floats, radius: float) -> tuple[Floats, int]:
    """Return orthonormal rows, and how many of them span the points' differences.

    A direction counts if the points spread along it by more than their rounding. That
    is judged feature by feature, and with far points drawn in, so that neither one huge
    feature nor one huge point can hide the rest. The first point must be in the `bulk`.
    """
    n, d = points.shape
    differences = points - points[0]
    if n > d and 1e-100 < (size := max(points.max(), -points.min())) < 1e100:
        axes = np.eye(d)  # Most clouds plainly spread in every direction.
        surplus = differences.T @ differences - 1e-6 * n * size**2 * axes
        if lapack.dpotrf(surplus)[1] == 0:  # Only if it is positive definite.
            return axes, d
    shrink = 1 / np.maximum(1, row_lengths(differences) / (1e3 * radius or 1))[:, None]
    differences *= shrink
    _, lengths, axes = np.linalg.svd(differences, full_matrices=False)
    sizes = np.abs(points * shrink).max(axis=0) * differences.any(axis=0)
    noise = np.maximum(row_lengths(axes * sizes), np.abs(differences).max())
    real = lengths > 1e-14 * noise * points.size**0.5
    return axes[np.argsort(~real, kind="stable")], int(real.sum())


def merge(rows: Floats, weights: Floats) -> tuple[np.ndarray, Floats]:
    """Return where each distinct row first occurs, and the sum of its weights."""
    rows = np.ascontiguousarray(rows + 0.0)  # Adding 0 turns -0.0 into 0.0.
    # Equal rows have equal checksums, which sort far faster than the rows do.
    sums = rows.view(np.uint64) @ np.arange(1, 2 * rows.shape[1], 2, dtype="u8") ** 7
    sums.sort()
    if (sums[1:] != sums[:-1]).all():
        return np.arange(len(rows)), weights.astype(np.float64)
    keys = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.bincount(group, weights)[order].astype(np.float64)


def row_lengths(vectors: Floats) -> Floats:
    """Return the Euclidean length of each row."""
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors)))
