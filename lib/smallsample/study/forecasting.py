"""From a pilot sample, the error to expect with more rows.

The error at m rows is taken to be a floor plus b/√m. So going from the pilot's n rows
to m removes the share 1 − √(n/m) of the *excess*, the pilot's error above that floor.
Two differences of errors on the pilot's own rows say how large the excess is:

    optimism    the cross-validated error, less the error on the training rows;
    drop        the error after training on half of the rows, less the cross-validated.

Their weights in `_excess` come from simulations, and are no theorem. *Forecasting the
error* explains them, and tests them on other problems.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from smallsample.core import checks
from smallsample.core.checks import Floats, Seed
from smallsample.experiments import engine
from smallsample.experiments.dispatch import dispatch
from smallsample.study import folds, intervals
from smallsample.study.table import Table, checked_sizes, checked_table

_HALVINGS = 5


def forecast(
    rule: Any,
    X: Any,
    y: ArrayLike,
    sizes: Sequence[int],
    random_state: Seed = 0,
    groups: ArrayLike | None = None,
    scoring: str = "accuracy",
) -> pd.DataFrame:
    """Forecast a rule's expected error, and its gain, at sizes beyond a pilot's.

    The forecast starts at the pilot's cross-validated error, and falls as 1/√size
    toward a floor. It falls further if the rule does much better on its own training
    rows, or much worse when it is trained on half of the pilot.

    Parameters
    ----------
    rule : classifier
        Any scikit-learn classifier or pipeline. It is fitted at most 47 times.
    X, y
        The pilot's n rows and their two classes, as for `compare`.
    sizes : sequence of int
        Up to 100 sample sizes, each from n to 100,000. A size counts rows, as in
        `learning_curves`. The larger study has the pilot's class shares and its rows
        per patient, so 2n rows means twice the patients.
    random_state : int, generator or None
        Seeds the folds, and the rule if its own `random_state` is None.
    groups, scoring
        As in `compare`. A patient's rows, and exact copies of a row, stay together.

    Returns
    -------
    DataFrame
        A row for each size n, with the expected error and a 95% interval from low to
        high. Then comes gain, the expected error at the pilot's size minus that at n,
        with a 95% interval from gain_low to gain_high.

    Notes
    -----
    A lucky pilot makes the error look low at every size. That luck cancels in the
    gain, whose interval is usually much the narrower.

    The intervals were set by simulation, on pilots of 20 to 160 rows and sizes up to
    32 times theirs, with straight and curved boundaries. The book's chapter
    *Forecasting the error* counts how often they cover. A pilot that is near guessing
    may hide a fine pattern, so its intervals allow almost any gain. They do not allow
    for an error that rises with the size, as an unregularized line's does until the
    rows outnumber the features.

    Inside `joblib.parallel_config`, the fits use that context's workers.

    Examples
    --------
    >>> import smallsample as ss
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = ss.load_dataset("heart")
    >>> ahead = ss.forecast(GaussianNB(), X[:40], y[:40], [80, 160])
    >>> list(ahead.columns)
    ['n', 'error', 'low', 'high', 'gain', 'gain_low', 'gain_high']
    """
    rules = engine.checked_rules({"rule": rule})
    table = checked_table(X, y, groups, [rule])
    weights, n = table.weights(scoring), len(table.y)
    sizes = checked_sizes(sizes, least=n, most=engine.MOST_ROWS)
    rng = checks.generator(random_state)

    wrong = folds.cross_validate(rules, table, rng, None).wrong
    pilot = intervals.Mistakes(wrong, table, weights).columns(0)
    now, low, high = (float(pilot[end][0]) for end in ("error", "low", "high"))
    noise = table.effective_rows(weights) ** -0.5
    whole = folds.Fold(0, np.arange(n), np.arange(n), int(rng.integers(2**31)))
    training = _error(rules, table, weights, [whole])
    halves = folds.split(table, rng, folds=2, rounds=_HALVINGS)
    try:
        drop = _error(rules, table, weights, halves) - now
    except ValueError:  # The rule needs more rows than half, so take a typical drop.
        drop = noise / 4
    optimism = now - training
    if training <= 0.5 < now:  # The rule is not perverse, so the folds were unlucky.
        now, low = 0.5, min(low, 0.5)

    ratio = n / np.array(sizes)
    least, gain, most = np.outer(_excess(now, optimism, drop, noise), 1 - ratio**0.5)
    if now > 0.5 - 0.75 * noise:  # The curve may not have begun its fall.
        most = np.maximum(most, high * (1 - ratio**2))
    most = np.minimum(most, high)  # No rule can gain more than its error.
    # The doubts about the start and about the gain add as independent errors do.
    error = now - gain
    below, above = np.hypot(now - low, most - gain), np.hypot(high - now, gain - least)
    errors = dict(error=error, low=error - below, high=error + above)
    gains = dict(gain=gain, gain_low=least + 0.0, gain_high=most)  # Not -0.0.
    return pd.DataFrame({"n": sizes, **pd.DataFrame(errors).clip(0, 1), **gains})


def _excess(error: float, optimism: float, drop: float, noise: float) -> Floats:
    """Return the low end, the estimate and the high end of the error above the floor.

    `noise` is one over the root of the number of patients.
    """
    # A rule such as 1NN fits its training rows at any size, however little is to gain.
    optimism, drop = np.clip(optimism, 0, 2 * noise), max(drop, 0)
    # A rule is optimistic about pure noise too, so promise little near guessing.
    likely = np.clip((1 - 2 * error) * (optimism + drop), 0, error)
    least = min(likely, drop) / 2 - noise / 3
    return np.array([least, likely, optimism + 2 * drop + noise / 2])


def _error(
    rules: dict[str, Any], table: Table, weights: Floats, splits: list[folds.Fold]
) -> float:
    """Return the one rule's error over all of the folds' test rows."""
    tasks = (partial(folds.try_rules, rules, table, None, False, f) for f in splits)
    with dispatch(tasks, len(splits), None, "fold") as results:
        wrong = np.concatenate([found.wrong[0] for found in results])
    tested = np.concatenate([fold.test for fold in splits])
    return float(np.average(wrong, weights=weights[tested]))
