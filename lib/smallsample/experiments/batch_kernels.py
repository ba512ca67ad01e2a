"""The compiled loops of a batch. Arrays have the shapes that `Batch` describes.

Each is a few lines of NumPy. But every NumPy call on a large array gives up Python's
global lock and queues to get it back, which leaves a second thread's core idle.
"""

import numpy as np

from smallsample.core.checks import Floats, Labels
from smallsample.core.jit import kernel
from smallsample.grids.census import Grids


@kernel
def label(
    cells: Grids, swaps: Labels, sources: Labels, cell_signs: Floats, signs: Floats
) -> None:
    """Write the sign of each cell, and of each point drawn from the cell `sources`.

    `cells` holds each fit's labels, of shape (fits, cells), and `sources` each point's
    cell, (fits, n). A fit's entry in `swaps` is the label that gets the sign +1.
    """
    for fit in range(len(cells)):
        for cell in range(cells.shape[1]):
            cell_signs[fit, cell] = 1.0 if cells[fit, cell] == swaps[fit] else -1.0
        for i in range(sources.shape[1]):
            signs[fit, i] = cell_signs[fit, sources[fit, i]]


@kernel
def place(centers: Floats, sigma: float, sources: Labels, X: Floats) -> None:
    """Turn standard normal `X` into μ + σ × noise, where `sources` gives μ's cell."""
    fits, n, d = X.shape
    for fit in range(fits):
        for i in range(n):
            for axis in range(d):
                center = centers[sources[fit, i], axis]
                X[fit, i, axis] = center + sigma * X[fit, i, axis]


@kernel
def place_queries(centers: Floats, sigma: float, queries: Floats) -> None:
    """Do the same for the queries, which take the cells in turn, equally many each.

    That stratifies the test sample: it has no bias, and less noise than independent
    points would have.
    """
    fits, d, m = queries.shape
    each = m // len(centers)
    for fit in range(fits):
        for axis in range(d):
            for cell in range(len(centers)):
                center = centers[cell, axis]
                for j in range(cell * each, (cell + 1) * each):
                    queries[fit, axis, j] = center + sigma * queries[fit, axis, j]


@kernel
def query_errors(scores: Floats, signs: Floats, cell_signs: Floats) -> Floats:
    """Return the share of each fit's test points whose score has the wrong sign.

    A score of 0 takes the sign of the sample's first point, as in `Rule`.
    """
    (fits, m), cells = scores.shape, cell_signs.shape[1]
    errors, each = np.empty(fits), m // cells
    for fit in range(fits):
        mistakes, tie_is_one = 0, signs[fit, 0] > 0
        for cell in range(cells):
            for j in range(cell * each, (cell + 1) * each):
                one = (scores[fit, j] > 0) | (tie_is_one & (scores[fit, j] == 0))
                mistakes += one != (cell_signs[fit, cell] > 0)
        errors[fit] = mistakes / m
    return errors
