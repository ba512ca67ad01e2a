"""Learning curves: each rule's expected error against the size of its sample."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from smallsample.core import checks
from smallsample.core.checks import Floats, Seed
from smallsample.core.mixture import LabeledMixture
from smallsample.experiments import engine
from smallsample.experiments.dispatch import dispatch
from smallsample.experiments.stopping import Stop
from smallsample.study.draws import MixtureDraws, TableDraws, most_rows
from smallsample.study.table import Table, checked_sizes, checked_table

MOST_REPEATS = 10_000
_MOST_NUMBERS = 50_000_000
# A batch is big enough to hide Python's overhead, and small enough to interrupt.
_BATCH_FITS = 100
_BATCH_NUMBERS = 2**18


def learning_curves(
    rules: Mapping[str, Any],
    source: LabeledMixture | tuple[Any, Any],
    sizes: Sequence[int],
    repeats: int = 100,
    aggregate: bool = True,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    groups: ArrayLike | None = None,
    scoring: str = "accuracy",
) -> pd.DataFrame:
    """Measure each rule's expected error at several sample sizes.

    Every rule is fitted to the same samples, each with at least two points of each
    class. The rules of `smallsample.rules` are fitted many samples at a time, in
    compiled code, unless they are inside a pipeline.

    Parameters
    ----------
    rules : dict
        From a name to any scikit-learn classifier or pipeline.
    source : LabeledMixture, or a pair (X, y)
        Under a mixture, a hyperplane's error is exact. Any other is measured without
        bias on 250 test points, drawn afresh for each fit. From a table of two classes
        and up to 100,000 rows, a sample keeps the classes' proportions, and
        its error is measured on all of the rows left out, weighted to the same shares.
    sizes : sequence of int
        Up to 100 sample sizes, each from 4 to 100,000 rows. A table must have two
        patients' rows more, and a mixture's sample may hold up to 50 million numbers.
    repeats : int
        The samples of each size, from 2 to 10,000.
    aggregate : bool
        Whether to return means, or a row for each fit.
    random_state : int, generator or None
        Seeds the samples, the library's rules, and each classifier whose own
        `random_state` is None. With a given integer, a rule's result at one size does
        not depend on `n_jobs`, the joblib backend, or the other rules and sizes.
    n_jobs : int, optional
        As in `chi_errors`, which also describes the progress bar.
    groups, scoring
        For a table, as in `compare`. A sample takes whole patients until it has its
        rows, and is tested only on other patients.

    Returns
    -------
    DataFrame
        Its columns are rule, n, error and se. Without `aggregate` they are rule, n, fit
        and error; rows with the same n and fit share a sample, and
        `smallsample.experiments.crossing` finds where two curves meet.

    Notes
    -----
    No number of repeats averages away the luck of a table's own rows. So for a table of
    N patients, `se` also counts the binomial variance, error × (1 − error) / N. That is
    a rough guide, and `compare` gives the interval to report. For the same reason a
    table's fits have one more column, wobble: a random draw of how far the fit's error
    would move on another table, paired across the rules and sizes.

    Examples
    --------
    >>> import smallsample as ss
    >>> model = ss.grid_model([[0, 1], [1, 0]], sigma=0.12)
    >>> rules = {"3NN": ss.rules.NearestNeighbors(3)}
    >>> ss.learning_curves(rules, model, [10, 100]).round(1)
      rule    n  error   se
    0  3NN   10    0.3  0.0
    1  3NN  100    0.0  0.0
    """
    rules = engine.checked_rules(rules)
    origin = _checked_source(source, groups, scoring, rules)
    if isinstance(origin, Table):
        d, most = origin.X.shape[1], most_rows(origin)
    else:
        d = origin.centers.shape[1]
        most = min(engine.MOST_ROWS, _MOST_NUMBERS // d)
    sizes = checked_sizes(sizes, least=4, most=most)
    repeats = checks.count("repeats", repeats, least=2, most=MOST_REPEATS)
    checks.flag("aggregate", aggregate)
    seed = int(checks.generator(random_state).integers(2**63))

    batches = []
    for size in sizes:
        rows = len(origin.y) if isinstance(origin, Table) else size + engine.TEST_POINTS
        step = min(max(_BATCH_NUMBERS // (rows * d), 1), _BATCH_FITS)
        batches += [(size, i, min(step, repeats - i)) for i in range(0, repeats, step)]
    tasks = (partial(_run, rules, origin, scoring, *batch, seed) for batch in batches)
    with dispatch(tasks, len(batches), n_jobs) as results:
        found = np.concatenate(list(results)).T.reshape(len(rules), -1, repeats)
    errors = found[:, : len(sizes)].reshape(-1, repeats)  # A table's wobbles follow.

    rule = np.repeat(list(rules), len(sizes))
    n = np.tile(sizes, len(rules))
    if aggregate:
        mean, variance = errors.mean(axis=1), errors.var(axis=1, ddof=1) / repeats
        if isinstance(origin, Table):
            patients = origin.effective_rows(origin.weights(scoring))
            variance += mean * (1 - mean) / patients
        return pd.DataFrame(dict(rule=rule, n=n, error=mean, se=np.sqrt(variance)))
    fits = dict(
        rule=rule.repeat(repeats),
        n=n.repeat(repeats),
        fit=np.tile(np.arange(repeats), len(n)),
        error=errors.ravel(),
    )
    if isinstance(origin, Table):
        fits["wobble"] = found[:, len(sizes) :].ravel()
    return pd.DataFrame(fits)


def _checked_source(
    source: Any, groups: ArrayLike | None, scoring: str, rules: dict[str, Any]
) -> LabeledMixture | Table:
    if isinstance(source, tuple | list) and len(source) == 2:
        return checked_table(source[0], source[1], groups, rules.values())
    if not isinstance(source, LabeledMixture):
        raise TypeError(
            "source must be a LabeledMixture or a pair (X, y); got "
            f"{type(source).__name__}."
        )
    if groups is not None or scoring != "accuracy":
        raise ValueError("groups and scoring apply to a table, and not to a mixture.")
    return source


def _run(
    rules: dict[str, Any],
    origin: LabeledMixture | Table,
    scoring: str,
    n: int,
    start: int,
    fits: int,
    seed: int,
    stop: Stop,
) -> Floats:
    """Draw one batch of samples, and return every rule's errors on it."""
    for_data, for_rules = np.random.SeedSequence([seed, n, start]).spawn(2)
    rng = np.random.default_rng(for_data)
    if isinstance(origin, LabeledMixture):
        return engine.run(rules, MixtureDraws(origin, n, fits, rng), for_rules, stop)
    # The same luck of the patients holds at every size.
    luck = np.random.default_rng([seed, 0, start]).normal(size=(fits, len(origin.y)))
    draws = TableDraws(origin, origin.weights(scoring), n, luck, rng)
    return engine.run(rules, draws, for_rules, stop)
