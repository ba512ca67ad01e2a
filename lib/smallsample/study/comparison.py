"""Cross-validated errors and the gaps between them, with intervals that cover."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from smallsample.core import checks
from smallsample.core.checks import Seed
from smallsample.experiments import engine
from smallsample.study import folds, intervals
from smallsample.study.table import checked_table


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
    or of fewer folds if a class has under 10 patients. Put every step that learns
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
        Two classes, with at least 3 patients in each. A Series must have X's index.
    groups : array of shape (n,), optional
        The patient behind each row. By default it is the index, if a value there
        repeats. A patient's rows stay on one side of every split, and so do exact
        copies of a row, unless the columns are so coarse that two patients could well
        be equal. The intervals count a patient as a single observation.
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

    With more columns than rows, a rule may owe its features to luck. Its error's
    interval then widens if the rounds often disagree on a row, or if fits to half of
    the table come near guessing.

    Each interval stands alone. The best of many rules looks better than it is, which
    `analyze` allows for.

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
    rules = engine.checked_rules(rules)
    table, names = checked_table(X, y, groups, rules.values()), list(rules)
    weights = table.weights(scoring)
    baseline = names[0] if baseline is None else baseline
    base = names.index(checks.choice("baseline", baseline, names))

    found = folds.cross_validate(rules, table, checks.generator(random_state), n_jobs)
    columns = intervals.Mistakes(found.wrong, table, weights).columns(base)
    return pd.DataFrame({"rule": names, **columns})
