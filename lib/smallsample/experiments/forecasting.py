"""From a pilot sample, the error to expect with more rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from smallsample.core import checks
from smallsample.core.checks import Floats, Seed
from smallsample.experiments import comparison, study
from smallsample.experiments.curves import learning_curves
from smallsample.experiments.standin import StandIn


def forecast(
    rule: Any, X: Any, y: ArrayLike, sizes: Sequence[int], random_state: Seed = 0
) -> pd.DataFrame:
    """Forecast a rule's expected error at sample sizes beyond the pilot's.

    Returns a DataFrame with the columns n, error, low and high.
    """
    X, labels = study.checked_table(X, y, least=comparison.LEAST_PER_CLASS)
    X = study.plainest(X, [rule])
    sizes = study.checked_sizes(
        sizes, least=len(X), most=min(50_000, max(100_000_000 // X.shape[1], len(X)))
    )
    rng = checks.generator(random_state)
    pilot = comparison.compare({"rule": rule}, X, labels, random_state=rng).iloc[0]
    names, classes = np.unique(labels, return_inverse=True)
    folds = min(comparison.FOLDS, np.bincount(classes).min())
    trained = len(X) - len(X) // folds
    wide = X.shape[1] > 1000
    model = StandIn(X, classes, sizes[-1] + (300 if wide else 2000), rng)
    seed = int(rng.integers(2**63))

    def errors(scale: float, sizes: list[int]) -> Floats:
        table = model.table(scale), names[model.classes]
        curve = learning_curves(
            {"rule": rule}, table, sizes, 5 if wide else 10, True, seed
        )
        return curve["error"].to_numpy(float)

    found = {1.0: errors(1.0, [trained])[0]}
    while found[min(found)] < pilot["high"] and min(found) > 0:
        scale = min(found) / 1.5 if min(found) > 0.3 else 0.0
        found[scale] = errors(scale, [trained])[0]
    while found[max(found)] > max(pilot["low"], 0.01) and max(found) < 5:
        scale = max(found) * 1.5
        found[scale] = errors(scale, [trained])[0]
    scales = sorted(found, reverse=True)
    at_pilot = np.maximum.accumulate([found[s] for s in scales])
    curves = [
        errors(np.interp(pilot[end], at_pilot, scales), sizes)
        for end in ("low", "error", "high")
    ]
    low, error, high = np.sort(curves, axis=0)
    return pd.DataFrame(dict(n=sizes, error=error, low=low, high=high))
