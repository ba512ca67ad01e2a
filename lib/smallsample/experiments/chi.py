"""The χ-error: a rule's expected error, averaged over a complexity class.

There are three averages, one inside another: over the configurations of complexity χ,
over the samples of size n from each one's grid model, and over the test point. The
first two are by simulation, and the last is exact for a hyperplane. `chi_errors` plans
which configuration each fit uses, `batch` draws its sample, and `summary` averages the
errors. See *Does a complex rule pay?*
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels, Seed
from smallsample.experiments import batch, engine
from smallsample.experiments.dispatch import dispatch
from smallsample.experiments.stopping import Stop
from smallsample.experiments.summary import Tally, tabulate
from smallsample.grids.census import Grids, census, checked_shape, decode, members
from smallsample.grids.sampling import EXCLUSIONS, trace_codes

# A batch is big enough to hide Python's overhead, and small enough to interrupt.
_BATCH_FITS = 64
_BATCH_POINTS = 4096

_MOST_REPEATS = 10**6
_MOST_TABLE_ROWS = 5 * 10**6
_MOST_CHI = 6 * 27  # Every face of every cell of the largest grid.

# Listing a class of 3×3×3 takes longer than hundreds of fits, and up to 26 MB.
_members = lru_cache(maxsize=20)(members)


def chi_errors(
    rules: Mapping[str, Any],
    *,
    shape: tuple[int, ...] = (3, 3),
    sigma: float = 1 / 6,
    n: int = 60,
    repeats: int = 100,
    chi: int | Iterable[int] | None = None,
    measure: str = "traces",
    sampler: str = "uniform",
    aggregate: bool = True,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Estimate each rule's χ-error under the grid model (Attoor and Dougherty's Eq. 3).

    Every rule is fitted to the same samples. A hyperplane's error (that of anything
    with `coef_` and `intercept_`) is exact. Any other is measured without bias on about
    250 test points, drawn afresh for each fit and equally from each cell; `se` includes
    that noise. A one-class sample gives the constant classifier, whatever the rule.

    Parameters
    ----------
    rules : dict
        From a name to a `smallsample.rules.Rule` or any scikit-learn classifier.
        A rule that runs in batches, and a classifier whose `random_state` is None, are
        seeded from this call's `random_state`.
    shape : tuple of int
        The grid's shape, which must be one that `census` can count.
    sigma : float
        The spread of each Gaussian.
    n : int
        The sample size, up to 100,000.
    repeats : int
        Fits for each class, up to a million. They are spread evenly over its
        configurations, which weigh equally. From a class with more than that, a uniform
        sample gets one fit each. A coin flip decides between a configuration and its
        complement.
    chi : int or iterable of int, optional
        The classes to run; all by default. No grid's is above 162.
    measure : {"traces", "tree", "planes"}
        The definition of χ; see `complexity`.
    sampler : {"uniform", "touching", "overlapping", "contained"}
        How to draw a class's configurations. The last three are the readings of the
        paper's Appendix B; see `smallsample.grids.sample_traces`. With them each fit
        gets a fresh draw, `chi` must be given, and the result's chi is the one asked
        for, which a drawn grid may fall short of. A grid of one class is drawn again,
        as the paper leaves such grids out in two dimensions.
    aggregate : bool
        Whether to return class means, or a row for each fit, in up to 5 million rows.
    random_state : int, generator or None
        With a given integer, a rule's result in a class does not depend on `n_jobs`,
        the joblib backend, or the other rules and classes.
    n_jobs : int, optional
        The number of threads, up to 1,024: -1 for all cores, and one by default.
        Inside `joblib.parallel_config`, that context's backend and default apply.

    Returns
    -------
    DataFrame
        Its columns are rule, chi, error and se. Without `aggregate` they are rule, chi,
        fit, configuration (its cells' labels, as a string in `ravel` order), stratum,
        weight and error. Rows with the same chi and fit share a sample, and
        `smallsample.experiments.summarize` gives their paired differences.

    Notes
    -----
    A run of more than two seconds shows a progress bar in a terminal or notebook,
    unless the environment variable ``TQDM_DISABLE`` is set.

    Examples
    --------
    >>> import smallsample as ss
    >>> from sklearn.naive_bayes import GaussianNB
    >>> rules = {"3NN": ss.rules.NearestNeighbors(3), "mine": GaussianNB()}
    >>> ss.chi_errors(rules, chi=[1, 12], random_state=0).round(1)
       rule  chi  error   se
    0   3NN    1    0.1  0.0
    1   3NN   12    0.4  0.0
    2  mine    1    0.1  0.0
    3  mine   12    0.5  0.0
    """
    classifiers = engine.checked_rules(rules)
    sigma = checks.positive("sigma", sigma)
    n = checks.count("n", n, most=engine.MOST_ROWS)
    repeats = checks.count("repeats", repeats, most=_MOST_REPEATS)
    checks.flag("aggregate", aggregate)
    seed = int(checks.generator(random_state).integers(2**63))
    shape = checked_shape(shape, measure)
    classes = _checked_classes(chi, shape, measure, sampler)
    if not aggregate:
        rows = {"rules": len(rules), "classes": len(classes), "repeats": repeats}
        checks.product(rows, most=_MOST_TABLE_ROWS)
    size = int(np.clip(_BATCH_POINTS // n, 1, _BATCH_FITS))
    starts = range(0, repeats, size)

    def tasks() -> Iterator[Callable[[Stop], tuple[_Plan, Floats]]]:
        for c in classes:
            rng = np.random.default_rng([seed, c])
            if sampler == "uniform":
                codes = _members(shape, c, measure)
                chosen = rng.choice(codes, min(len(codes), repeats), replace=False)
            else:
                chosen = trace_codes(shape, c, repeats, sampler, rng, two_classes=True)
            for start in starts:
                fits = np.arange(start, min(start + size, repeats))
                plan = _plan(c, fits, chosen, repeats, shape)
                key = [seed, c, 1 + start]
                yield partial(_run, classifiers, plan, sigma, n, key)

    with dispatch(tasks(), len(classes) * len(starts), n_jobs) as results:
        if aggregate:
            return _class_means(list(rules), results, repeats)
        return _every_fit(list(rules), results)


class _Plan(NamedTuple):
    """Which grid each fit of a batch uses, and how the fit counts in its class."""

    chi: int
    fits: Labels
    grids: Grids
    weights: Floats
    strata: Labels
    n_strata: int


def _plan(
    chi: int, fits: Labels, chosen: Labels, repeats: int, shape: tuple[int, ...]
) -> _Plan:
    """Deal the fits to the chosen configurations in turn."""
    turn = fits % len(chosen)
    each, extra = divmod(repeats, len(chosen))
    weights = 1 / (len(chosen) * (each + (turn < extra)))
    # With two fits each, a configuration has its own variance, and the differences
    # between configurations no longer count as noise.
    n_strata = len(chosen) if each >= 2 else 1
    grids = decode(chosen[turn], shape)
    return _Plan(chi, fits, grids, weights, turn % n_strata, n_strata)


def _run(
    rules: dict[str, Any], plan: _Plan, sigma: float, n: int, key: list[int], stop: Stop
) -> tuple[_Plan, Floats]:
    """Return the error of each fit (rows) for each rule (columns); `key` seeds them."""
    for_data, for_rules = np.random.SeedSequence(key).spawn(2)
    drawn = batch.draw(plan.grids, sigma, n, np.random.default_rng(for_data))
    return plan, engine.run(rules, drawn, for_rules, stop)


def _class_means(
    names: list[str], results: Iterable[tuple[_Plan, Floats]], repeats: int
) -> pd.DataFrame:
    means = {}
    for plan, errors in results:
        if plan.fits[0] == 0:
            tally = Tally(plan.n_strata, len(names))
        tally.add(plan.strata, plan.weights, errors)
        if plan.fits[-1] == repeats - 1:
            means[plan.chi] = tally.result()
    return tabulate(names, means)


def _every_fit(
    names: list[str], results: Iterable[tuple[_Plan, Floats]]
) -> pd.DataFrame:
    plans, errors = zip(*results, strict=True)
    cells = np.concatenate([p.grids.reshape(len(p.fits), -1) for p in plans])
    digits = (cells + ord("0")).astype(np.uint8, order="C").view(f"S{cells.shape[1]}")
    fits = pd.DataFrame(
        {
            "chi": np.concatenate([np.full(len(p.fits), p.chi) for p in plans]),
            "fit": np.concatenate([p.fits for p in plans]),
            "configuration": digits.ravel().astype(str),
            "stratum": np.concatenate([p.strata for p in plans]),
            "weight": np.concatenate([p.weights for p in plans]),
        }
    )
    columns = zip(names, np.concatenate(errors).T, strict=True)
    tables = [fits.assign(rule=name, error=column) for name, column in columns]
    return pd.concat(tables, ignore_index=True)[["rule", *fits, "error"]]


def _checked_classes(
    chi: Any, shape: tuple[int, ...], measure: str, sampler: str
) -> list[int]:
    """Appendix B's sampler has no list of classes: it aims at any total of costs."""
    uniform = checks.choice("sampler", sampler, ("uniform", *EXCLUSIONS)) == "uniform"
    if not uniform and measure != "traces":
        raise ValueError(
            f"measure must be 'traces' with sampler={sampler!r}; got {measure!r}."
        )
    known = census(shape, measure=measure).index.tolist() if uniform else []
    asked = known if chi is None else chi if isinstance(chi, Iterable) else [chi]
    classes = sorted({checks.count("chi", c, most=_MOST_CHI) for c in asked})
    if uniform and not (classes and set(classes) <= set(known)):
        raise ValueError(f"chi must be one or more of {known}; got {chi!r}.")
    if not classes:
        raise ValueError(
            f"chi must be given with sampler={sampler!r}, which may not reach every "
            "class."
        )
    return classes
