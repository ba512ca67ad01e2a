"""One batch of an experiment: draw samples, design classifiers, find their errors.

A *fit* is one trial: take a labeled grid, draw n points from its model, design a
classifier from them, and find its true error. Every rule gets the same samples, so that
the differences between rules are paired. `run` does this for a few dozen fits at once.

The mean error of many fits, over the grids of one complexity, is the χ-error of *Does a
complex rule pay?* `chi` chooses the grids and takes that mean. Follow `run`, `draw` and
`_rule_errors`; each compiled loop that they call is a few lines of `batch_kernels`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from smallsample.core import checks
from smallsample.core.checks import Floats
from smallsample.core.hyperplane import as_hyperplane
from smallsample.experiments import batch_kernels
from smallsample.experiments.stopping import Stop
from smallsample.experiments.study import seeded_copy
from smallsample.grids.census import Grids
from smallsample.grids.model import cell_centers
from smallsample.rules.base import Rule, checked_planes, checked_scores, runs_in_batches

TEST_POINTS = 250

_centers = cache(cell_centers)


@dataclass
class Batch:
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
            m = cells * math.ceil(TEST_POINTS / cells)
            self._queries = self.rng.standard_normal((len(self.X), d, m))
            batch_kernels.place_queries(self.centers, self.sigma, self._queries)
        return self._queries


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


def run(
    rules: Sequence[Any], grids: Grids, sigma: float, n: int, key: Any, stop: Stop
) -> Floats:
    """Return the error of each fit (rows) for each rule (columns); `key` seeds them."""
    for_data, for_rules = np.random.SeedSequence(key).spawn(2)
    batch = draw(grids, sigma, n, np.random.default_rng(for_data))
    # Each rule starts the same stream anew, so it does not feel the others' presence.
    return np.column_stack(
        [errors(rule, batch, np.random.default_rng(for_rules), stop) for rule in rules]
    )


def errors(rule: Any, batch: Batch, rng: np.random.Generator, stop: Stop) -> Floats:
    """Return the error of the classifier that the rule designs from each sample."""
    stop.check()  # For Ctrl-C.
    if runs_in_batches(rule):
        found = _rule_errors(rule, batch, rng)
    else:
        found = np.empty(len(batch.X))
        for fit in np.flatnonzero(np.ptp(batch.signs, axis=1)):
            found[fit] = _estimator_error(rule, batch, fit, rng)
            stop.check()
    batch_kernels.settle_one_class(batch.signs, batch.cell_signs, found)
    return found


def _rule_errors(rule: Rule, batch: Batch, rng: np.random.Generator) -> Floats:
    """Design all the classifiers in one call, and score them in another.

    A hyperplane's error comes from the error formula. Any other classifier's is the
    share of the test points that it gets wrong.
    """
    # Copies: a rule may work in place, and the next rule needs the same data.
    design = rule._design(batch.X.copy(), batch.signs.copy(), rng)
    planes = checked_planes(rule, design, len(batch.X), batch.X.shape[2])
    if planes is not None:
        return _plane_errors(planes, batch.cell_signs, batch)
    scores = checked_scores(rule, design, batch.queries.copy())
    return np.asarray(batch_kernels.query_errors(scores, batch.signs, batch.cell_signs))


def _estimator_error(
    estimator: Any, batch: Batch, fit: np.intp, rng: np.random.Generator
) -> float:
    """Fit any scikit-learn classifier to one sample, and return its error."""
    fresh = seeded_copy(estimator, int(rng.integers(2**31)))
    # Copies: an estimator may work in place, and the next rule needs the same data.
    fresh.fit(batch.X[fit].copy(), (batch.signs[fit] > 0).astype(np.int64))
    plane, cell_signs = as_hyperplane(fresh), batch.cell_signs[fit, None]
    if plane is not None and len(plane.w) == batch.centers.shape[1]:
        planes = np.append(plane.w, plane.b)[None]
        return float(_plane_errors(planes, cell_signs, batch)[0])
    queries = batch.queries[fit].T.copy()
    predicted = fresh.predict(queries)
    labels = checks.binary("a rule's predictions", predicted, length=len(queries))
    scores, signs = 2.0 * labels[None] - 1, batch.signs[fit, None]
    return float(batch_kernels.query_errors(scores, signs, cell_signs)[0])


def _plane_errors(planes: Floats, cell_signs: Floats, batch: Batch) -> Floats:
    return np.asarray(
        batch_kernels.plane_errors(planes, cell_signs, batch.centers, batch.sigma)
    )
