"""Cross-validated errors and the gaps between them, with intervals that cover."""

from collections.abc import Mapping
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels, Seed
from smallsample.experiments import study
from smallsample.experiments.chi import _checked_rules
from smallsample.experiments.dispatch import check_n_jobs, dispatch
from smallsample.experiments.stopping import Stop, stopping

FOLDS, ROUNDS = 10, 3
LEAST_PER_CLASS = 3
# Each row helps to train the rules that judge the others, so the mistakes are not
# independent. In simulations their count had up to about this many times the binomial
# variance, and the most where the features say nothing.
INFLATION = 1.5


def compare(
    rules: Mapping[str, Any],
    X: Any,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    baseline: str | None = None,
    scoring: str = "accuracy",
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Estimate each rule's error on a table, and its gap to a baseline.

    All rules share the same folds: three rounds of stratified 10-fold cross-validation,
    or of fewer folds if a class has under 10 rows or groups. Put every step that learns
    from the data, such as scaling, choosing features or tuning, inside the rule.

    Parameters
    ----------
    rules : dict
        From a name to any scikit-learn classifier or pipeline.
    X : array or DataFrame of shape (n, d)
        The features, in at most 100,000 rows. They reach the rules as they are, with
        one exception. A frame of over 100 columns of numbers becomes an array, which is
        far quicker, unless some rule holds a `ColumnTransformer`, a
        `FunctionTransformer` or a class of your own.
    y : array of shape (n,)
        Two classes, with at least 3 rows of each.
    groups : array of shape (n,), optional
        The patient, say, behind each row. A group is never split between training and
        testing, and the intervals count it as a single observation.
    baseline : str, optional
        The rule from which gaps are measured; the first by default.
    scoring : {"accuracy", "balanced_accuracy"}
        The error is one minus this. The second weighs the two classes equally.
    random_state : int, generator or None
        Seeds the folds, and each rule whose own `random_state` is None. With a given
        integer, a rule's error depends neither on `n_jobs` nor on the other rules.
    n_jobs : int, optional
        As in `chi_errors`, which also describes the progress bar.

    Returns
    -------
    DataFrame
        A row for each rule, with its error and a 95% interval from low to high. Then
        come gap, its error minus the baseline's, with gap_low and gap_high. A rule
        beats the baseline if gap_high is below 0. The baseline's own gap has no
        interval.

    Notes
    -----
    The intervals are for the true error of the rule as fitted to all of the rows. They
    are Clopper and Pearson's for an error, and an adjusted Wald interval for a paired
    gap. Both count n rows as n / 1.5, since the folds share their training rows. That
    factor comes from simulation and is no theorem. In the library's tests, with 20 to
    100 rows and problems from hopeless to easy, the intervals cover more than 95% of
    the time overall, and those for gaps err on the wide side.

    Each interval stands alone. The best of many rules looks better than it is.

    Examples
    --------
    >>> import smallsample as ss
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = ss.load_dataset("heart")
    >>> rules = {"guess": DummyClassifier(), "naive Bayes": GaussianNB()}
    >>> ss.compare(rules, X, y).round(1)
              rule  error  low  high  gap  gap_low  gap_high
    0        guess    0.4  0.4   0.5  0.0      NaN       NaN
    1  naive Bayes    0.2  0.1   0.2 -0.3     -0.4      -0.2
    """
    classifiers, names = _checked_rules(rules), list(rules)
    X, labels = study.checked_table(X, y, least=LEAST_PER_CLASS)
    X = study.plainest(X, classifiers)
    classes = np.unique(labels, return_inverse=True)[1]
    units = None
    if groups is not None:
        units = pd.factorize(study.checked_column("groups", groups, len(X)))[0]
    base = (
        0
        if baseline is None
        else names.index(checks.choice("baseline", baseline, names))
    )
    checks.choice("scoring", scoring, ("accuracy", "balanced_accuracy"))
    check_n_jobs(n_jobs)
    splits = _splits(classes, units, checks.generator(random_state))

    wrong = np.zeros((len(names), ROUNDS, len(X)), dtype=bool)
    with stopping() as stop:
        places, tasks = [], []
        for turn, train, test, seed in splits:
            for r, (name, rule) in enumerate(zip(names, classifiers, strict=True)):
                places.append((r, turn, test))
                fold = X, labels, train, test, seed
                tasks.append(partial(_mistakes, name, rule, *fold, stop))
        with closing(dispatch(tasks, len(tasks), n_jobs)) as results:
            for place, found in zip(places, results, strict=True):
                wrong[place] = found
        stop.check()

    weights = np.full(len(X), 1 / len(X))
    if scoring == "balanced_accuracy":
        weights = 0.5 / np.bincount(classes)[classes]
    shares = weights if units is None else np.bincount(units, weights)
    # So many independent rows of equal weight would give a mean as noisy as ours.
    n = 1 / float(shares @ shares) / INFLATION

    error = np.minimum(wrong.mean(axis=1) @ weights, 1)
    low, high = _error_interval(error, n)
    gap = error - error[base]
    disagreement = (wrong != wrong[base]).mean(axis=1) @ weights
    gap_low, gap_high = _gap_interval(gap, disagreement, n)
    gap_low[base] = gap_high[base] = np.nan
    errors = dict(rule=names, error=error, low=low, high=high)
    return pd.DataFrame(errors | dict(gap=gap, gap_low=gap_low, gap_high=gap_high))


def _mistakes(
    name: str,
    rule: Any,
    X: Any,
    y: np.ndarray,
    train: Labels,
    test: Labels,
    seed: int,
    stop: Stop,
) -> Any:
    """Fit the rule to one fold's training rows, and mark the test rows it misses."""
    stop.check()
    fitted = study.fitted(name, rule, study.take(X, train), y[train], seed)
    return fitted.predict(study.take(X, test)) != y[test]


def _splits(
    classes: Labels, units: Labels | None, rng: np.random.Generator
) -> list[tuple[int, Labels, Labels, int]]:
    """Return each fold's round, training rows, test rows and seed."""
    owners = np.arange(len(classes)) if units is None else units
    fewest = min(len(set(owners[classes == c])) for c in (0, 1))
    if fewest < LEAST_PER_CLASS:
        raise ValueError(
            f"groups must spread each class over at least {LEAST_PER_CLASS} groups; "
            f"one class is in {fewest}."
        )
    splitter = StratifiedKFold if units is None else StratifiedGroupKFold
    splits = []
    for turn in range(ROUNDS):
        seed = int(rng.integers(2**31))
        folds = splitter(min(FOLDS, fewest), shuffle=True, random_state=seed)
        for train, test in folds.split(classes, classes, units):
            if len(test):  # Uneven groups can leave a fold empty.
                splits.append((turn, train, test, int(rng.integers(2**31))))
    return splits


def _error_interval(error: Floats, n: float) -> tuple[Floats, Floats]:
    """Clopper and Pearson's interval, for counts that need not be whole."""
    wrong, right = n * error, n * (1 - error)
    low = np.where(wrong > 0, stats.beta.ppf(0.025, wrong, right + 1), 0)
    high = np.where(right > 0, stats.beta.ppf(0.975, wrong + 1, right), 1)
    return low, high


def _gap_interval(gap: Floats, disagreement: Floats, n: float) -> tuple[Floats, Floats]:
    """Wald's interval, after adding a row that each of the two rules alone gets wrong.

    Those two rows keep it wide when the rules happen never to disagree.
    """
    center = n * gap / (n + 2)
    variance = (n * disagreement + 2) / (n + 2) - center**2
    reach = stats.norm.ppf(0.975) * np.sqrt(variance / (n + 2))
    return np.clip(center - reach, -1, gap), np.clip(center + reach, gap, 1)
