"""Measures of a weighted cloud of points that turn and scale along with it."""

import numpy as np
from scipy.linalg import lapack

from smallsample.core.checks import Floats
from smallsample.core.span import RowSpan, typical_rows


def bulk(points: Floats, weights: Floats) -> tuple[Floats, float]:
    """Return the spatial median and the median distance from it, as robust measures."""
    weights = weights / weights.sum()
    center, offsets = weights @ points, np.empty_like(points)
    for _ in range(12):  # Weiszfeld's iteration; a rough answer will do.
        np.subtract(points, center, out=offsets)
        distances = row_lengths(offsets)
        mean = weights @ distances
        if mean == 0:
            return center, 0.0
        # A point at the center would pull without limit. The median is at most twice
        # the mean, so the sort is seldom needed.
        if distances.min() < 2e-3 * mean:
            floor = 1e-3 * _median(distances, weights) + 1e-300
            distances = np.maximum(distances, floor)
        pull = weights / distances
        move = pull @ offsets  # Over the mean of 1 / distance, so it has no unit.
        center = center + move / pull.sum()
        if move @ move < 1e-10:
            break
    distances = row_lengths(np.subtract(points, center, out=offsets))
    # A point that holds half of the weight is the median, and says nothing of spread.
    others = weights < 0.499
    keep = others if others.any() else ~others
    return center, _median(distances[keep], weights[keep])


def span(points: Floats) -> tuple[Floats, int]:
    """Return orthonormal rows, and how many of them span the points' differences.

    A direction counts if the points spread along it by more than their rounding. That
    is judged feature by feature, and with far points drawn in, so that neither one huge
    feature nor one huge point can hide the rest.
    """
    if _fills_its_space(points):
        return np.eye(points.shape[1]), points.shape[1]
    differences = points - typical_rows(points[None])
    distances = row_lengths(differences)
    reach = 1e3 * np.median(distances[distances > 0]) if distances.any() else 1
    shrink = 1 / np.maximum(1, distances / reach)[:, None]
    differences *= shrink
    if points.shape[1] > len(points):
        rows = RowSpan(differences)
        _, lengths, axes = np.linalg.svd(rows.coordinates)
        axes = rows.lift(axes)
    else:
        _, lengths, axes = np.linalg.svd(np.linalg.qr(differences, mode="r"))
    sizes = np.abs(points * shrink).max(axis=0) * differences.any(axis=0)
    noise = np.maximum(row_lengths(axes * sizes), np.abs(differences).max())
    real = lengths > 1e-14 * noise * np.sqrt(points.size)
    return axes[np.argsort(~real, kind="stable")], int(real.sum())


def _fills_its_space(points: Floats) -> bool:
    """Return whether the points plainly spread in every direction, as most do."""
    n, d = points.shape
    if n <= d or not 1e-100 < (size := max(points.max(), -points.min())) < 1e100:
        return False
    for some in (points[: 50 * d], points):  # More rows can only add to the spread.
        differences = some - points[0]
        surplus = differences.T @ differences - 1e-6 * n * size**2 * np.eye(d)
        if lapack.dpotrf(surplus)[1] == 0:  # Only if it is positive definite.
            return True
    return False


def merge(rows: Floats, weights: Floats) -> tuple[np.ndarray, Floats]:
    """Return where each distinct row first occurs, and the sum of its weights."""
    rows = np.ascontiguousarray(rows + 0.0)  # Adding 0 turns -0.0 into 0.0.
    # Equal rows have equal checksums, which sort far faster than the rows do.
    sums = rows.view(np.uint64) @ np.arange(1, 2 * rows.shape[1], 2, dtype="u8") ** 7
    if np.diff(np.sort(sums)).all():
        return np.arange(len(rows)), weights.astype(np.float64)
    keys = rows.view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.bincount(group, weights)[order].astype(np.float64)


def row_lengths(vectors: Floats) -> Floats:
    """Return the Euclidean length of each row."""
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))


def _median(values: Floats, weights: Floats) -> float:
    """Return the weighted median; of two middle values, the smaller."""
    if weights.min() == weights.max():  # As in most samples, and it needs no sort.
        middle = (len(values) - 1) // 2
        return float(np.partition(values, middle)[middle])
    order = np.argsort(values)
    below = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(below, below[-1] * (0.5 - 1e-10))]])
