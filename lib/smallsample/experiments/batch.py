"""Samples from labeled grids, a batch at a time.

A *fit* is one trial: take a labeled grid, draw n points from its model, design a
classifier from them, and find its true error. A few dozen fits are done at once: `draw`
makes the samples, and `engine` designs and judges the classifiers. Each compiled loop
is a few lines of `batch_kernels`.

The mean error of many fits, over the grids of one complexity, is the χ-error of *Does a
complex rule pay?* `chi` chooses the grids and takes that mean.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from smallsample.core.checks import Floats
from smallsample.core.error import plane_errors
from smallsample.experiments import batch_kernels, engine
from smallsample.grids.census import Grids
from smallsample.grids.model import cell_centers

_centers = cache(cell_centers)


@dataclass
class Batch(engine.Draws):
    """Several grid models that differ only in their labels, and samples from each."""

    centers: Floats  # (cells, d)
    sigma: float
    cell_signs: Floats  # (fits, cells)
    X: Floats  # (fits, n, d)
    signs: Floats  # (fits, n)
    rng: np.random.Generator
    _queries: Floats | None = None

    @property
    def queries(self) -> Floats:
        """Test points, (fits, d, m), equally many from each cell in turn.

        They are drawn when first asked for, since a hyperplane needs none.
        """
        if self._queries is None:
            cells, d = self.centers.shape
            m = cells * math.ceil(engine.TEST_POINTS / cells)
            self._queries = self.rng.standard_normal((len(self.X), d, m))
            batch_kernels.place_queries(self.centers, self.sigma, self._queries)
        return self._queries

    def plane_errors(self, planes: Floats, fits: slice) -> Floats:
        W, b, cells = planes[:, :-1], planes[:, -1:], len(self.centers)
        spreads = self.sigma * np.hypot.reduce(W, axis=1, keepdims=True, initial=0)
        grid = self.cell_signs[fits], np.ones(cells)
        errors = plane_errors(W @ self.centers.T + b, spreads, *grid) / cells
        return self._settled(errors, fits)

    def query_errors(self, scores: Floats, fits: slice) -> Floats:
        labels = self.signs[fits], self.cell_signs[fits]
        return self._settled(batch_kernels.query_errors(scores, *labels), fits)

    def _settled(self, errors: Floats, fits: slice) -> Floats:
        """Whatever the rule, give a one-class sample the constant classifier's error.

        The cells weigh equally, so that is the share of them with the other label.
        """
        signs = self.signs[fits]
        for fit in np.flatnonzero(np.abs(signs.sum(axis=1)) == signs.shape[1]):
            errors[fit] = np.mean(self.cell_signs[fits][fit] != signs[fit, 0])
        return errors


def draw(grids: Grids, sigma: float, n: int, rng: np.random.Generator) -> Batch:
    """Draw a training sample for each grid.

    This is `grid_model(grid, sigma).sample(n)` for all the grids at once: pick a cell
    for each point (`sources`), and add Gaussian noise to its center.
    """
    centers = _centers(grids.shape[1:])
    fits, (cells, d) = len(grids), centers.shape
    # A grid stands for its complement too, and a classifier may tell them apart.
    swaps = rng.integers(2, size=fits)
    sources = rng.integers(cells, size=(fits, n))
    X = rng.standard_normal((fits, n, d))
    cell_signs, signs = np.empty((fits, cells)), np.empty((fits, n))
    batch_kernels.label(grids.reshape(fits, cells), swaps, sources, cell_signs, signs)
    batch_kernels.place(centers, sigma, sources, X)
    return Batch(centers, sigma, cell_signs, X, signs, rng)
