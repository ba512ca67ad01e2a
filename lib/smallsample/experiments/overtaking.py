"""The sample size N₀ at which one learning curve passes another."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from smallsample.core import checks
from smallsample.core.checks import Floats

_REDRAWS = 2000


class Crossing(NamedTuple):
    """A sample size and its 95% interval; 0 means always, and infinity never."""

    n: float
    low: float
    high: float


def crossing(fits: pd.DataFrame, first: str, second: str) -> Crossing:
    """Find N₀, the sample size from which the second rule errs less than the first.

    Parameters
    ----------
    fits : DataFrame
        The result of ``learning_curves(..., aggregate=False)``. Calls that share their
        source, repeats and seed may be joined, for a rule whose settings follow n.
    first, second : str
        Two rules' names: usually the simple rule, then the flexible one.

    Returns
    -------
    A named tuple (n, low, high)
        N₀ and its 95% interval. Each is **0 if the second rule is always better**, at
        every size measured, and **infinite if it never takes the lead for good**, that
        is, if it is not better at the largest size. So ``high == 0`` shows "always" and
        ``low == inf`` shows "never", and an interval from 0 to infinity shows nothing.

    Notes
    -----
    N₀ is the last point at which the curves meet, interpolated on the scale of log n.
    The interval comes from redrawing the paired gaps with their own standard errors,
    which for a table include the luck of its rows. It ignores the error of
    interpolating, so measure sizes close together near N₀.

    Examples
    --------
    >>> import smallsample as ss
    >>> model = ss.grid_model([[1, 1, 0], [1, 1, 0], [0, 0, 0]], sigma=0.1)
    >>> rules = {"SVM": ss.rules.LinearSVM(), "3NN": ss.rules.NearestNeighbors(3)}
    >>> fits = ss.learning_curves(rules, model, [8, 16, 32, 64], aggregate=False)
    >>> found = ss.experiments.crossing(fits, "SVM", "3NN")
    >>> found.low < found.n < found.high < 16
    True
    >>> ss.experiments.crossing(fits[fits["n"] >= 32], "SVM", "3NN")
    Crossing(n=0.0, low=0.0, high=0.0)
    """
    source = "fits must come from one call of learning_curves with aggregate=False."
    if not isinstance(fits, pd.DataFrame) or {"rule", "n", "fit", "error"} - set(fits):
        raise ValueError(source)
    names = fits["rule"].unique().tolist()
    if checks.choice("first", first, names) == checks.choice("second", second, names):
        raise ValueError(f"first and second must be two rules; both are {first!r}.")
    if fits.duplicated(["rule", "n", "fit"]).any():
        raise ValueError(source)

    def lead(column: str) -> pd.DataFrame:
        """The first rule's lead, with a row for each fit and a column for each n."""
        wide = fits.pivot(index="fit", columns=["rule", "n"], values=column)
        return (wide[second] - wide[first]).sort_index(axis=1)

    leads = lead("error")
    if len(leads) < 2 or leads.isna().any(axis=None):
        raise ValueError(source)
    sizes, mean = leads.columns.to_numpy(float), leads.mean().to_numpy()
    covariance = np.diag(leads.var() / len(leads))
    if "wobble" in fits:
        wobbles = lead("wobble").to_numpy()
        covariance = covariance + wobbles.T @ wobbles / len(wobbles)
    redrawn = np.random.default_rng(0).multivariate_normal(mean, covariance, _REDRAWS)
    n, *others = _last_meeting(sizes, np.vstack([mean, redrawn])).tolist()
    # A quantile that interpolates would turn an infinity into NaN.
    low, high = np.quantile(others, [0.025, 0.975], method="nearest").tolist()
    return Crossing(n, min(low, n), max(high, n))


def _last_meeting(sizes: Floats, leads: Floats) -> Floats:
    """Return the size past which each row of `leads` stays negative."""
    found = np.zeros(len(leads))
    for i in range(len(sizes) - 1):
        passed = (leads[:, i] >= 0) & (leads[:, i + 1] < 0)
        before, after = leads[passed, i], leads[passed, i + 1]
        found[passed] = sizes[i] * (sizes[i + 1] / sizes[i]) ** (
            before / (before - after)
        )
    found[leads[:, -1] >= 0] = np.inf
    return found
