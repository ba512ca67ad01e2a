"""Cross-validation that keeps each patient's rows in one fold."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from smallsample.core.checks import Floats, Labels
from smallsample.experiments import engine
from smallsample.experiments.dispatch import dispatch
from smallsample.experiments.stopping import Stop
from smallsample.selection import BestFeatures
from smallsample.study import patients
from smallsample.study.table import LEAST_PER_CLASS, Table

FOLDS, ROUNDS = 10, 3


class Fold(NamedTuple):
    turn: int  # The round of cross-validation that it belongs to.
    train: Labels
    test: Labels
    seed: int


class Results(NamedTuple):
    """What several rules did on one fold, or on all of them."""

    wrong: np.ndarray  # By rule and test row; or by rule, round and row.
    # By rule and pair of test rows of different classes: 1 if the scores put the pair
    # in order, and 1/2 in a tie. Two fits' scores need not compare, so a pair shares a
    # fold. The mean is the AUC.
    in_order: Floats
    kept: Labels  # The columns that were kept, best first.


def split(
    table: Table, rng: np.random.Generator, folds: int = FOLDS, rounds: int = ROUNDS
) -> list[Fold]:
    """Return stratified folds; fewer of them, if a class has few patients."""
    splitter = StratifiedGroupKFold if table.is_grouped else StratifiedKFold
    groups = table.units if table.is_grouped else None
    found = []
    for turn in range(rounds):
        seed = int(rng.integers(2**31))
        parts = splitter(min(folds, table.fewest), shuffle=True, random_state=seed)
        for train, test in parts.split(table.classes, table.classes, groups):
            if len(test):  # Uneven groups can leave a fold empty.
                found.append(Fold(turn, train, test, int(rng.integers(2**31))))
    return found


def cross_validate(
    rules: dict[str, Any],
    table: Table,
    rng: np.random.Generator,
    n_jobs: int | None,
    k: int | None = None,
    scored: bool = False,
) -> Results:
    """Try every rule on every fold; see `try_rules`.

    With more columns than rows, rounds of 2-fold cross-validation follow, for
    `intervals.inflations`.
    """
    splits = split(table, rng)
    tasks = [partial(try_rules, rules, table, k, scored, fold) for fold in splits]
    halves = []
    if table.X.shape[1] > len(table.y) and table.fewest > LEAST_PER_CLASS:
        halves = [f._replace(turn=ROUNDS + f.turn) for f in split(table, rng, folds=2)]
        tasks += [partial(_try_half, rules, table, k, fold) for fold in halves]
    with dispatch(tasks, len(tasks), n_jobs, "fold") as results:
        found = list(results)

    wrong = np.zeros((len(rules), ROUNDS * (2 if halves else 1), len(table.y)), bool)
    for fold, own in zip(splits + halves, found, strict=True):
        wrong[:, fold.turn, fold.test] = own.wrong
    _, in_order, kept = zip(*found[: len(splits)], strict=True)
    return Results(wrong, np.hstack(in_order), np.array(kept))


def _try_half(
    rules: dict[str, Any], table: Table, k: int | None, fold: Fold, stop: Stop
) -> Results:
    """A rule may need more rows than half, and then the fold counts as all wrong."""
    try:
        return try_rules(rules, table, k, False, fold, stop)
    except ValueError:
        return Results(np.ones(1), np.zeros(0), np.arange(0))


def try_rules(
    rules: dict[str, Any],
    table: Table,
    k: int | None,
    scored: bool,
    fold: Fold,
    stop: Stop,
) -> Results:
    """Fit each rule to a fold's training rows, and apply it to the test rows.

    With `k`, the rules share one `BestFeatures(k)`, fitted to the training rows. Only
    if `scored` are they asked for scores as well as labels.
    """
    kept = np.arange(0)
    if k is not None:
        select = BestFeatures(k).fit(table.take(fold.train), table.classes[fold.train])
        table = Table(select.transform(table.X), table.y, table.units)
        kept = select.columns_
    wrong, in_order, truth = [], [], table.classes[fold.test] == 1
    for name, rule in rules.items():
        stop.check()
        with engine.blaming(name, len(fold.train)):
            fitted = fit(engine.seeded_copy(rule, fold.seed), table, fold.train)
            predicted = fitted.predict(table.take(fold.test))
            classes = engine.predicted_classes(predicted, table.labels)
            wrong.append(classes != truth)
            if scored:
                scores = _scores(fitted, table.take(fold.test), 1.0 * classes)
                leads = np.subtract.outer(scores[truth], scores[~truth]).ravel()
                in_order.append((1 + np.sign(leads)) / 2)
    return Results(np.array(wrong), np.array(in_order), kept)


def _scores(classifier: Any, X: Any, classes: np.ndarray) -> Any:
    if hasattr(classifier, "decision_function"):
        return classifier.decision_function(X)
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(X)[:, 1]
    return classes


def fit(estimator: Any, table: Table, rows: Labels) -> Any:
    """Fit a classifier to some rows of a table."""
    X, y = table.take(rows), table.y[rows]
    patients.keep_together_inside(estimator, y, table.units[rows])
    try:
        estimator.fit(X, y)
    except Exception as error:
        if isinstance(X, pd.DataFrame) and X.select_dtypes(exclude="number").size:
            error.add_note("X has categories, so the rule must start with an encoder.")
        raise
    return estimator
