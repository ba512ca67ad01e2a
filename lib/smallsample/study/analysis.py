"""One call for a reader's study: choose a rule, judge it honestly, and fit it.

*Real tables* tests the choice, the allowance for it, and the p-value.
"""

import pickle
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels, Seed
from smallsample.datasets.encoding import TableEncoder
from smallsample.experiments import engine
from smallsample.rules import NearestNeighbors
from smallsample.selection import BestFeatures
from smallsample.study import folds, intervals, luck
from smallsample.study.report import Analysis
from smallsample.study.table import Table, checked_table

MOST_ROWS = 5000


def analyze(
    X: Any,
    y: ArrayLike,
    rules: Mapping[str, Any] | None = None,
    groups: ArrayLike | None = None,
    positive: Any = None,
    k: int = 20,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Analysis:
    """Find the best of several rules for a table, and how well it really predicts.

    Text becomes columns of 0 and 1. Then, on the folds of `compare` and from each
    fold's training rows alone, missing values are filled with their column's mean and
    the `k` best features are kept and standardized. The rule with the lowest
    cross-validated balanced error is kept, and fitted to every row.

    Parameters
    ----------
    X : DataFrame or array of shape (n, d)
        The features, as from `read_table`, in up to 5,000 rows.
    y : array of shape (n,)
        Two classes, with at least 3 patients in each. A Series must have X's index.
    rules : dict, optional
        From a name to a bare scikit-learn classifier. By default, two lines (shrinkage
        LDA and logistic regression) and two flexible rules (a kernel SVM and 3NN). All
        but 3NN are told to weigh the classes equally. Each is fitted about 1,000 times.
    groups : array of shape (n,), optional
        The patient behind each row, as in `compare`.
    positive : label, optional
        The class whose share found is the sensitivity. By default it is the one called
        1, true, yes or positive, and failing that the rarer.
    k : int
        The most features that a rule may use; see `selection.BestFeatures`.
    random_state, n_jobs
        As in `compare`.

    Returns
    -------
    Analysis
        Print it for the conclusion. A notebook shows that with a figure.

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = ss.load_dataset("heart", as_frame=True)
    >>> rules = {"SVM": ss.rules.LinearSVM(0.1), "1NN": ss.rules.NearestNeighbors(1)}
    >>> found = ss.analyze(X[:100], y[:100], rules)
    >>> found.rule, found.high < 0.4, found.p_value
    ('SVM', True, 0.005)
    >>> found.model.predict(X[100:]).shape
    (170,)
    """
    rules = engine.checked_rules(_default_rules() if rules is None else rules)
    given = checked_table(X, y, groups)
    checks.count("The number of rows", len(given.y), most=MOST_ROWS)
    positive_class = _positive_class(positive, given)
    rng = checks.generator(random_state)
    encoder = TableEncoder().fit(X)  # It reads no label, so once will do.
    table = Table(encoder.transform(X), given.y, given.units)
    select = BestFeatures(k).fit(table.X, table.y)

    found = folds.cross_validate(rules, table, rng, n_jobs, k=k, scored=True)
    mistakes = intervals.Mistakes(
        found.wrong, table, table.weights("balanced_accuracy")
    )
    best = int(mistakes.error.argmin())
    name = list(rules)[best]
    error = min(mistakes.error[best] + luck.optimism(mistakes.rates, table, rng), 1)
    trials = mistakes.patients / mistakes.inflations[:, best]
    low, high = intervals.for_share(error, *trials)
    measures = _measures(mistakes, found.in_order.mean(axis=1), positive_class)

    chosen = Table(select.transform(table.X), table.y, table.units)
    fit = partial(_fitted, rules[name], chosen, int(rng.integers(2**31)))
    classifier = fit(np.arange(len(table.y)))
    one_fold_fewer = fit(folds.split(table, rng, rounds=1)[0].train)
    return Analysis(
        rule=name,
        error=float(error),
        low=float(low),
        high=float(high),
        p_value=luck.p_value(rules, table, k, rng, n_jobs),
        table=pd.DataFrame({"rule": list(rules), **mistakes.columns(best), **measures}),
        features=_features(found.kept, select, encoder.get_feature_names_out()),
        model=Pipeline([("encode", encoder), ("select", select), ("rule", classifier)]),
        positive=table.labels.tolist()[positive_class],
        holds_rows=_holds_rows(classifier, one_fold_fewer),
        _sizes=(len(table.y), int(table.units.max()) + 1, mistakes.trials),
        _disagreements=mistakes.disagreements(best),
    )


def _default_rules() -> dict[str, Any]:
    """Return the rules with the lines first, since the first wins a tie."""
    return {
        "Shrinkage LDA": LinearDiscriminantAnalysis("lsqr", "auto", [0.5, 0.5]),
        "Logistic": LogisticRegression(class_weight="balanced", max_iter=1000),
        "Kernel SVM": SVC(class_weight="balanced"),
        "3NN": NearestNeighbors(3),
    }


def _positive_class(positive: Any, table: Table) -> int:
    labels = table.labels.tolist()
    if positive is not None:
        if positive not in labels:
            raise ValueError(f"positive must be one of {labels}; got {positive!r}.")
        return labels.index(positive)
    if labels == [0, 1] or str(labels[1]).casefold() in ("true", "yes", "positive"):
        return 1
    return int(table.classes.mean() <= 0.5)


def _measures(
    mistakes: intervals.Mistakes, auc: Floats, positive: int
) -> dict[str, Floats]:
    """Return each rule's AUC, sensitivity and specificity, with their intervals."""
    table = mistakes.table
    classes = [table.classes == c for c in (0, 1)]
    sizes = [table.effective_rows(1.0 * own) for own in classes]
    measures: dict[str, Any] = {"auc": (auc, intervals.trials_behind_auc(auc, *sizes))}
    for name, c in (("sensitivity", positive), ("specificity", 1 - positive)):
        measures[name] = 1 - mistakes.rates[:, classes[c]].mean(axis=1), sizes[c]
    columns: dict[str, Floats] = {}
    for name, (values, n) in measures.items():
        # These rise as the error falls, so the two ends trade places.
        low, high = intervals.for_share(values, *n / mistakes.inflations[::-1])
        columns |= {name: values, f"{name}_low": low, f"{name}_high": high}
    return columns


def _features(kept: Labels, final: BestFeatures, names: np.ndarray) -> pd.Series:
    """Order the features by the folds that kept them, then by their mean rank there."""
    ranks = pd.Series(np.tile(np.arange(kept.shape[1]), len(kept)), kept.ravel())
    found = ranks.groupby(level=0).agg(["size", "mean"])
    found = found.reindex(found.index.union(final.columns_), fill_value=0)
    found = found.sort_values(["size", "mean"], ascending=[False, True])
    shares = found["size"].to_numpy() / len(kept)
    return pd.Series(shares, names[found.index], name="share of folds")


def _fitted(rule: Any, table: Table, seed: int, rows: Labels) -> Any:
    return folds.fit(engine.seeded_copy(rule, seed), table, rows)


def _holds_rows(classifier: Any, from_fewer_rows: Any) -> bool:
    """Return whether a classifier stores rows, or grows with them as if it did."""
    try:
        stored = [pickle.dumps(each) for each in (classifier, from_fewer_rows)]
    except (pickle.PicklingError, AttributeError, TypeError):
        return True  # We cannot look inside, so we promise nothing.
    growth = abs(len(stored[0]) - len(stored[1]))
    return growth >= 8 or b"support_vectors_" in stored[0]
