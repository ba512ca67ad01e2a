"""A mixture in the solver's coordinates: centered, scaled and free of redundancy.

Every step moves along with a shift, rotation or rescaling of the data, and ignores the
order of the rows, so that the search does too.
"""

from typing import NamedTuple

import numpy as np

from smallsample.core.checks import Floats
from smallsample.core.hyperplane import Hyperplane
from smallsample.core.mixture import LabeledMixture
from smallsample.solver.cloud import bulk, merge, row_lengths, span


class Problem(NamedTuple):
    """The plain arrays that the kernels take. A plane is one vector, (w, b)."""

    centers: Floats  # (d, m): one column for each component, so that loops vectorize
    signs: Floats  # (m,): +1 for label 1 and -1 for label 0
    weights: Floats  # (m,), summing to 1
    sigma: Floats  # (m,). With covariances, 1: they have been whitened.
    covariances: Floats  # (m, d, d), or (0, d, d) for spherical components


class Frame(NamedTuple):
    """The map ``(x - origin) @ basis`` into the solver's coordinates."""

    origin: Floats
    basis: Floats

    def hyperplane(self, plane: Floats) -> Hyperplane:
        """Return the solver's plane in the user's coordinates, with a unit normal."""
        w = self.basis @ plane[:-1]
        length = np.hypot.reduce(w)
        return Hyperplane(w / length, (plane[-1] - w @ self.origin) / length)

    def plane(self, hyperplane: Hyperplane) -> Floats:
        """Return the user's plane in the solver's coordinates, if `basis` is square."""
        w = np.linalg.solve(self.basis, hyperplane.w)
        plane = np.append(w, hyperplane.b + hyperplane.w @ self.origin)
        return np.asarray(plane / np.hypot.reduce(w))


def standard_form(mixture: LabeledMixture) -> tuple[Problem, Frame] | None:
    """Return the mixture as a `Problem`, or None if no plane can beat a constant.

    The error does not change if the mixture and the plane go through the same affine
    map, so we choose one that suits Newton's method. Spherical components are centered
    and scaled, and the directions that their centers do not span are dropped: n points
    with thousands of features become a problem in fewer than n dimensions. Other
    components are whitened by their average covariance.
    """
    m = len(mixture.weights)
    shapes = mixture.sigma if mixture.covariances is None else mixture.covariances
    assert shapes is not None
    # Twin components with opposite labels cancel: on any plane their errors sum to 1.
    first, net = merge(
        np.column_stack([mixture.centers, shapes.reshape(m, -1)]),
        mixture.weights * (2 * mixture.labels - 1),
    )
    alive = np.abs(net) > 1e-14 * mixture.weights[first]
    first, net = first[alive], net[alive]
    if not ((net > 0).any() and (net < 0).any()):
        return None
    centers, shapes = mixture.centers.take(first, 0), shapes[first]
    weights = np.abs(net) / np.abs(net).sum()
    origin, radius = bulk(centers, weights)
    distances = row_lengths(centers - origin) / (radius or 1)
    order = np.lexsort((net.round(14), distances.round(7)))
    centers, shapes, weights = centers.take(order, 0), shapes[order], weights[order]

    if mixture.covariances is None:
        axes, rank = span(centers)
        # Unequal widths can favor a normal that leans out of the centers' span.
        rank += bool(np.ptp(shapes))
        if rank == 0:
            return None
        unit = radius / np.sqrt(rank) or shapes.max()
        basis, sigma = axes[:rank].T / unit, shapes / unit
        covariances = np.empty((0, basis.shape[1], basis.shape[1]))
    else:
        pooled = np.tensordot(weights, shapes, 1)
        basis, sigma = np.linalg.inv(np.linalg.cholesky(pooled)).T, np.ones(len(shapes))
        covariances = np.ascontiguousarray(basis.T @ shapes @ basis)
    centers -= origin  # In place, since copying a large table is slow.
    columns = basis.T @ centers.T
    # Beyond these widths the answer no longer changes, and squares would overflow.
    sigma = np.maximum(sigma / sigma.max(), 1e-30) * np.clip(sigma.max(), 1e-30, 1e30)
    problem = Problem(columns, np.sign(net[order]), weights, sigma, covariances)
    return problem, Frame(origin, basis)


def thinned(problem: Problem, draws: int) -> Problem | None:
    """Return a systematic sample of the components, or None if it misses a class."""
    marks = (np.arange(draws) + 1 / np.pi) / draws  # Irrational, so never on an edge.
    kept, counts = np.unique(
        np.searchsorted(np.cumsum(problem.weights), marks), return_counts=True
    )
    if np.ptp(problem.signs[kept]) == 0:
        return None
    shapes = problem.covariances
    return Problem(
        np.ascontiguousarray(problem.centers[:, kept]),
        problem.signs[kept],
        counts / draws,
        problem.sigma[kept],
        shapes[kept] if len(shapes) else shapes,
    )
