"""Learning curves: each rule's expected error against the size of its sample."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from smallsample.core import checks
from smallsample.core.checks import Seed
from smallsample.core.mixture import LabeledMixture
from smallsample.experiments import study, trials
from smallsample.experiments.chi import _checked_rules
from smallsample.experiments.dispatch import check_n_jobs, dispatch
from smallsample.experiments.stopping import stopping

MOST_REPEATS = 10_000


def learning_curves(
    rules: Mapping[str, Any],
    source: LabeledMixture | tuple[Any, Any],
    sizes: Sequence[int],
    repeats: int = 100,
    aggregate: bool = True,
    random_state: Seed = 0,
    n_jobs: int | None = None,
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
        and up to 100,000 independent rows, a sample keeps the classes' proportions, and
        its error is measured on all of the rows left out, weighted to the same shares.
    sizes : sequence of int
        Up to 100 sample sizes, each from 4 to 100,000. A table must have at least two
        rows more, and a mixture's sample may hold up to 50 million numbers.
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

    Returns
    -------
    DataFrame
        Its columns are rule, n, error and se. Without `aggregate` they are rule, n, fit
        and error; rows with the same n and fit share a sample, and
        `smallsample.experiments.crossing` finds where two curves meet.

    Notes
    -----
    No number of repeats averages away the luck of a table's own rows. So for a table of
    N rows, `se` also counts the binomial variance, error × (1 − error) / N. That is a
    rough guide, and `compare` gives the interval to report. For the same reason a
    table's fits have one more column, wobble: a random draw of how far the fit's error
    would move on N other rows, paired across the rules and sizes.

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
    classifiers = _checked_rules(rules)
    named = dict(zip(rules, classifiers, strict=True))
    origin = trials.origin(source, classifiers)
    sizes = study.checked_sizes(sizes, least=4, most=origin.most)
    repeats = checks.count("repeats", repeats, least=2, most=MOST_REPEATS)
    if not isinstance(aggregate, bool | np.bool_):
        raise ValueError(f"aggregate must be True or False; got {aggregate!r}.")
    check_n_jobs(n_jobs)
    seed = int(checks.generator(random_state).integers(2**63))

    batches = [
        (n, start, min(origin.batch(n), repeats - start))
        for n in sizes
        for start in range(0, repeats, origin.batch(n))
    ]
    with stopping() as stop:
        tasks = (partial(trials.run, named, origin, *b, seed, stop) for b in batches)
        with closing(dispatch(tasks, len(batches), n_jobs)) as results:
            found = np.concatenate(list(results), axis=2)
    errors = found[0].reshape(-1, repeats)

    rule = np.repeat(list(named), len(sizes))
    n = np.tile(sizes, len(named))
    if aggregate:
        mean, variance = errors.mean(axis=1), errors.var(axis=1, ddof=1) / repeats
        if isinstance(origin, trials.Table):
            variance += mean * (1 - mean) / len(origin.y)
        return pd.DataFrame(dict(rule=rule, n=n, error=mean, se=np.sqrt(variance)))
    fits = dict(
        rule=rule.repeat(repeats),
        n=n.repeat(repeats),
        fit=np.tile(np.arange(repeats), len(n)),
        error=errors.ravel(),
    )
    if isinstance(origin, trials.Table):
        fits["wobble"] = found[1].ravel()
    return pd.DataFrame(fits)
