"""From the errors of single fits to χ-errors and their standard errors."""

import numpy as np
import pandas as pd

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels
from smallsample.core.jit import kernel

_COLUMNS = ["rule", "chi", "fit", "stratum", "weight", "error"]


class Tally:
    """Running sums for the stratified means of several rules' errors.

    Fit i has the weight w_i and the error e_i, and the mean is Σ w e / Σ w. Strata are
    sampled independently, so the variances of their parts of Σ w e add up. Six sums
    for each rule and stratum suffice, however many fits there are.
    """

    def __init__(self, strata: int, rules: int) -> None:
        self._sums = np.zeros((6, rules, strata))

    def add(self, strata: Labels, weights: Floats, errors: Floats) -> None:
        """Count some fits; `errors` has a row for each and a column for each rule."""
        _accumulate(self._sums, strata, weights, errors)

    def result(self) -> tuple[Floats, Floats]:
        """Return each rule's mean and its standard error, which is NaN from one fit."""
        count, w, we, ww, wwe, wewe = self._sums
        mean = we / w
        scatter = np.maximum(wewe - 2 * mean * wwe + mean**2 * ww, 0)  # Σ w²(e - mean)²
        variance = scatter * count / np.where(count > 1, count - 1, np.nan)
        total = w.sum(axis=1)
        return we.sum(axis=1) / total, np.sqrt(variance.sum(axis=1)) / total


@kernel
def _accumulate(sums: Floats, strata: Labels, weights: Floats, errors: Floats) -> None:
    """Add each fit's 1, w, we, w², w²e and (we)² to `sums`, (6, rules, strata)."""
    for fit in range(len(errors)):
        for rule in range(errors.shape[1]):
            w, e = weights[fit], errors[fit, rule]
            for row, term in enumerate((1.0, w, w * e, w * w, w * w * e, (w * e) ** 2)):
                sums[row, rule, strata[fit]] += term


def summarize(fits: pd.DataFrame, *, baseline: str | None = None) -> pd.DataFrame:
    """Aggregate single fits into χ-errors, or into paired differences from one rule.

    Parameters
    ----------
    fits : DataFrame
        The result of one call of ``chi_errors(..., aggregate=False)``.
    baseline : str, optional
        A rule whose error on the same sample is subtracted from every error first.

    Returns
    -------
    DataFrame with columns rule, chi, error and se, as from `chi_errors`.

    Examples
    --------
    >>> import smallsample as ss
    >>> rules = {"SVM": ss.rules.LinearSVM(), "3NN": ss.rules.NearestNeighbors()}
    >>> fits = ss.chi_errors(rules, sigma=1 / 12, chi=12, aggregate=False)
    >>> ss.experiments.summarize(fits, baseline="SVM").round(1)
      rule  chi  error   se
    0  SVM   12    0.0  0.0
    1  3NN   12   -0.4  0.0
    """
    if not isinstance(fits, pd.DataFrame) or fits.empty or set(_COLUMNS) - set(fits):
        raise ValueError("fits must be a table from chi_errors with aggregate=False.")
    columns, found = pd.factorize(fits["rule"])
    names, chis = list(found), fits["chi"].to_numpy()
    samples = chis * (fits["fit"].max() + 1) + fits["fit"].to_numpy()
    _, firsts, rows = np.unique(samples, return_index=True, return_inverse=True)
    errors = np.full((len(firsts), len(names)), np.nan)
    errors[rows, columns] = fits["error"]
    if errors.size != len(fits) or np.isnan(errors).any():
        raise ValueError(
            "fits must come from a single call of chi_errors, with one error for each "
            "rule on each sample."
        )
    if baseline is not None:
        errors -= errors[:, [names.index(checks.choice("baseline", baseline, names))]]
    chis, strata = chis[firsts], fits["stratum"].to_numpy()[firsts]
    weights, results = fits["weight"].to_numpy(np.float64)[firsts], {}
    for chi in np.unique(chis):
        own = chis == chi
        seen, numbered = np.unique(strata[own], return_inverse=True)
        tally = Tally(len(seen), len(names))
        tally.add(numbered, weights[own], errors[own])
        results[int(chi)] = tally.result()
    return tabulate(names, results)


def tabulate(
    names: list[str], results: dict[int, tuple[Floats, Floats]]
) -> pd.DataFrame:
    """Lay out each class's means and standard errors, rule by rule."""
    rows = [
        (name, chi, means[r], ses[r])
        for r, name in enumerate(names)
        for chi, (means, ses) in results.items()
    ]
    return pd.DataFrame(rows, columns=["rule", "chi", "error", "se"])
