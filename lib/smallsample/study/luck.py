"""How much of the best rule's score is luck? See *Real tables*."""

import warnings
from functools import partial
from typing import Any

import numpy as np

from smallsample.core.checks import Floats, Labels
from smallsample.experiments.dispatch import dispatch
from smallsample.experiments.stopping import Stop
from smallsample.study import folds
from smallsample.study.table import Table

SHUFFLES = 199
_ENOUGH_MATCHES = 10
_TEST_FOLDS = 5
_RESAMPLES = 1000


def optimism(mistakes: Floats, table: Table, rng: np.random.Generator) -> float:
    """Estimate by how much the lowest cross-validated error is too low.

    `mistakes` says how often each rule missed each row. Each bootstrap sample of the
    patients chooses a rule, and the patients that it left out judge the choice. That
    is Tsamardinos, Greasidou and Borboudakis's correction, and it needs no new fit.
    """
    patients = table.units.max() + 1
    counts = rng.multinomial(patients, np.full(patients, 1 / patients), _RESAMPLES)

    def errors(copies: np.ndarray) -> Floats:
        """Return each rule's balanced error in each sample; NaN if it lacks a class."""
        total = np.zeros((len(copies), len(mistakes)))
        for own in (table.classes == 0, table.classes == 1):
            weights = copies[:, table.units[own]]
            with np.errstate(invalid="ignore"):
                total += weights @ mistakes[:, own].T / weights.sum(1, keepdims=True)
        return total / 2

    drawn, left_out = errors(counts), errors(counts == 0)
    usable = np.isfinite(drawn + left_out).all(axis=1)
    chosen = left_out[usable, drawn[usable].argmin(axis=1)]
    lowest = left_out[usable, errors(np.ones((1, patients))).argmin()]
    return max(float(np.mean(chosen - lowest)), 0)


def p_value(
    rules: dict[str, Any],
    table: Table,
    k: int,
    rng: np.random.Generator,
    n_jobs: int | None,
) -> float:
    """Test whether the labels are independent of the features, by shuffling them.

    The statistic is the lowest of the rules' errors in one round of 5-fold
    cross-validation. Each shuffle chooses its features and its rule anew, so both
    choices are allowed for. The test ends once 10 shuffles have done as well as the
    true labels, which saves time and keeps it valid (Besag and Clifford's rule).
    """
    streams = rng.spawn(1 + SHUFFLES)
    job = partial(_lowest_error, rules, table, k)
    tasks = (partial(job, own, i > 0) for i, own in enumerate(streams))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*adjusting the input task iterator")
        with dispatch(tasks, len(streams), n_jobs, "shuffle") as results:
            observed, matches = next(results), 0
            for tried, error in enumerate(results, start=1):
                matches += error <= observed + 1e-12
                if matches == _ENOUGH_MATCHES:
                    return matches / tried
    return (matches + 1) / (SHUFFLES + 1)


def _lowest_error(
    rules: dict[str, Any],
    table: Table,
    k: int,
    rng: np.random.Generator,
    shuffle: bool,
    stop: Stop,
) -> float:
    if shuffle:
        table = Table(table.X, table.y[_shuffled_rows(table, rng)], table.units)
    weights, errors = table.weights("balanced_accuracy"), np.zeros(len(rules))
    for fold in folds.split(table, rng, _TEST_FOLDS, rounds=1):
        wrong = folds.try_rules(rules, table, k, False, fold, stop)[0]
        errors += wrong @ weights[fold.test]
    return float(errors.min())


def _shuffled_rows(table: Table, rng: np.random.Generator) -> Labels:
    """Return the row from which each row takes its label, moving patients as wholes."""
    units, sizes = table.units, np.bincount(table.units)
    firsts = np.unique(units, return_index=True)[1]
    if (table.classes == table.classes[firsts][units]).all():
        return np.asarray(rng.permutation(firsts)[units])
    # Some patients have both labels, so only those with equally many rows can trade.
    turns = rng.permutation(len(sizes))
    takers = np.lexsort((units, sizes[units]))
    givers = np.lexsort((rng.random(len(units)), turns[units], sizes[units]))
    return np.asarray(givers[np.argsort(takers)])
