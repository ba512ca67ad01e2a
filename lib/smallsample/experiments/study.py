"""What the tools for a reader's own study share: a checked table, and a seeded fit."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.multiclass import type_of_target

from smallsample.core import checks
from smallsample.core.checks import Labels

MOST_ROWS = 100_000
MOST_SIZES = 100
_MANY_COLUMNS = 100


def checked_table(X: Any, y: Any, *, least: int) -> tuple[Any, np.ndarray]:
    """Return `X` as a DataFrame or an array, and `y` as an array of two classes."""
    table = X if isinstance(X, pd.DataFrame) else np.asarray(X)
    if table.ndim != 2 or 0 in table.shape:
        raise ValueError(
            f"X must be a dense table with a row for each sample; got shape "
            f"{table.shape}."
        )
    if len(table) > MOST_ROWS:
        raise ValueError(f"X may have up to {MOST_ROWS:,} rows; got {len(table):,}.")
    labels = checked_column("y", y, len(table))
    counts = pd.Series(labels).value_counts()
    if len(counts) != 2 or counts.min() < least or type_of_target(labels) != "binary":
        raise ValueError(
            f"y must hold two classes, with at least {least} rows of each; got "
            f"{len(counts)}, with the counts {counts.head().to_dict()}."
        )
    return table, labels


def plainest(X: Any, rules: Iterable[Any]) -> Any:
    """Return a wide frame of numbers as an array, unless a rule might want its names.

    scikit-learn inspects each column of a frame at every step. With thousands of genes,
    that takes ten times as long as the fit.
    """
    if not isinstance(X, pd.DataFrame) or X.shape[1] <= _MANY_COLUMNS:
        return X
    if any(not isinstance(t, np.dtype) or t.kind not in "fiu" for t in set(X.dtypes)):
        return X
    return X if any(map(_may_want_names, rules)) else np.ascontiguousarray(X)


def _may_want_names(part: Any) -> bool:
    """Return whether a rule holds a ColumnTransformer, or code that we do not know."""
    if isinstance(part, ColumnTransformer | FunctionTransformer):
        return True
    if isinstance(part, dict):
        part = list(part.values())
    if isinstance(part, list | tuple):
        return any(map(_may_want_names, part))
    if not hasattr(part, "fit"):
        return False
    if type(part).__module__.partition(".")[0] not in ("sklearn", "smallsample"):
        return True
    settings = part.get_params(deep=False)
    # Histogram boosting takes the names of columns in these.
    naming = ("categorical_features", "monotonic_cst")
    if any(isinstance(settings.get(name), list | dict) for name in naming):
        return True
    return _may_want_names(settings)


def checked_column(name: str, values: Any, rows: int) -> np.ndarray:
    """Return one value for each row, with no gaps."""
    if np.shape(values) != (rows,):
        raise ValueError(
            f"{name} must have one value for each of the {rows} rows of X; got shape "
            f"{np.shape(values)}."
        )
    column = pd.Series(list(values))  # From a list, pandas infers a plain type.
    if column.isna().any():
        raise ValueError(f"{name} has gaps. Leave those rows out, or fill them.")
    return np.asarray(column)


def checked_sizes(sizes: Any, *, least: int, most: int) -> list[int]:
    """Return the distinct sample sizes, in rising order."""
    if not 0 < len(sizes if hasattr(sizes, "__len__") else ()) <= MOST_SIZES:
        raise ValueError(f"sizes must be a list of 1 to {MOST_SIZES} sample sizes.")
    return sorted({checks.count("each size", n, least=least, most=most) for n in sizes})


def take(X: Any, rows: Labels) -> Any:
    """Return a copy of some rows, since a rule may work in place."""
    return X.take(rows, axis=0)


def seeded_copy(rule: Any, seed: int) -> Any:
    """Return an unfitted copy, giving `seed` to each part of it that has none."""
    fresh = clone(rule)
    unseeded = {
        parameter: seed
        for parameter, value in fresh.get_params().items()
        if parameter.rpartition("__")[2] == "random_state" and value is None
    }
    if unseeded:
        fresh.set_params(**unseeded)
    return fresh


def fitted(name: str, rule: Any, X: Any, y: np.ndarray, seed: int) -> Any:
    """Fit a seeded copy of the rule."""
    fresh = seeded_copy(rule, seed)
    try:
        fresh.fit(X, y)
    except Exception as error:
        error.add_note(f"This happened in fitting {name!r} to {len(y)} rows.")
        if isinstance(X, pd.DataFrame) and X.select_dtypes(exclude="number").size:
            error.add_note("X has categories, so the rule must start with an encoder.")
        raise
    return fresh
