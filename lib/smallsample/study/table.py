"""A reader's table, checked once for all of the study tools."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.multiclass import type_of_target

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels
from smallsample.experiments.engine import MOST_ROWS
from smallsample.study import patients

LEAST_PER_CLASS = 3
MOST_SIZES = 100
_MANY_COLUMNS = 100


@dataclass
class Table:
    """Features and labels, with the patient behind each row."""

    X: Any  # A DataFrame or an array.
    y: np.ndarray
    units: Labels  # Each row's patient, numbered from 0.

    @cached_property
    def labels(self) -> np.ndarray:
        """The two labels, in order."""
        return np.unique(self.y)

    @cached_property
    def classes(self) -> Labels:
        """Each row's class, 0 or 1."""
        return np.asarray(self.y == self.labels[1], dtype=np.int64)

    @property
    def is_grouped(self) -> bool:
        return bool(self.units.max() + 1 < len(self.units))

    @property
    def fewest(self) -> int:
        """The number of patients in the class that has fewer."""
        return min(len(set(self.units[self.classes == c])) for c in (0, 1))

    def take(self, rows: Labels) -> Any:
        """Return a copy of some rows' features, since a rule may work in place."""
        return self.X.take(rows, axis=0)

    def weights(self, scoring: str) -> Floats:
        """Return each row's share of the error."""
        checks.choice("scoring", scoring, ("accuracy", "balanced_accuracy"))
        if scoring == "accuracy":
            return np.full(len(self.y), 1 / len(self.y))
        return np.asarray(0.5 / np.bincount(self.classes)[self.classes])

    def effective_rows(self, weights: Floats) -> float:
        """So many independent rows of equal weight give as noisy a mean as these."""
        shares = np.bincount(self.units, weights / weights.sum())
        return 1 / float(shares @ shares)


def checked_table(X: Any, y: Any, groups: Any, rules: Iterable[Any] = ()) -> Table:
    """Check a table of two classes, and find the rows that must stay together."""
    if not isinstance(X, pd.DataFrame):
        X = np.asarray(X)
    if X.ndim != 2 or 0 in X.shape:
        raise ValueError(
            f"X must be a dense table with a row for each sample; got shape {X.shape}."
        )
    if len(X) > MOST_ROWS:
        raise ValueError(f"X may have up to {MOST_ROWS:,} rows; got {len(X):,}.")
    labels = _column("y", y, X)
    _refuse_the_label(X, y, labels)
    counts = pd.Series(labels).value_counts()
    least = LEAST_PER_CLASS
    if len(counts) != 2 or counts.min() < least or type_of_target(labels) != "binary":
        raise ValueError(
            f"y must hold two classes, with at least {least} rows of each; got "
            f"{len(counts)}, with the counts {counts.head().to_dict()}."
        )
    source, names = "groups", np.arange(len(X))
    if groups is not None:
        names = _column(source, groups, X)
    elif (index := patients.repeating_index(X, y)) is not None:
        source = "the index, which repeats and so names the patients,"
        names = _column(source, index, X)
    else:
        patients.refuse_patient_column(X)
    table = Table(plainest(X, rules), labels, patients.units(names, X))
    if table.fewest < least:
        raise ValueError(
            f"Each class needs at least {least} patients, but one has {table.fewest}. "
            f"Rows count as one patient if {source} gives them one value, or if they "
            "are exact copies."
        )
    return table


def _refuse_the_label(X: Any, y: Any, labels: np.ndarray) -> None:
    """Refuse a column that has the name of y, and parts the rows just as y does."""
    if not (isinstance(X, pd.DataFrame) and isinstance(y, pd.Series) and y.name in X):
        return
    if np.array_equal(pd.factorize(X[[y.name]].iloc[:, 0])[0], pd.factorize(labels)[0]):
        raise ValueError(
            f"X holds the label {y.name!r} as a feature, so every rule would seem "
            f"perfect. Pass X.drop(columns={y.name!r})."
        )


def _column(name: str, values: Any, X: Any) -> np.ndarray:
    """Return one value for each row of X, in its order, with no missing values."""
    if np.shape(values) != (len(X),):
        raise ValueError(
            f"{name} must have one value for each of the {len(X)} rows of X; got shape "
            f"{np.shape(values)}."
        )
    labeled = isinstance(X, pd.DataFrame) and isinstance(values, pd.Series)
    if labeled and not values.index.equals(X.index):
        # Numbers from 0 upward may be labels, or just what pandas gave a list.
        raise ValueError(
            f"X and {name} have different indexes, so their rows may not match. If the "
            f"indexes name the rows, pass {name}.loc[X.index]. If the rows are already "
            f"in the same order, pass {name}.to_numpy()."
        )
    # From a list, pandas infers a plain type.
    column = pd.Series(np.asarray(values, dtype=object).tolist())
    if column.isna().any():
        raise ValueError(
            f"{name} is blank in row {column.isna().argmax() + 1}. Leave "
            "such rows out, or fill them in."
        )
    return np.asarray(column)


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


def checked_sizes(sizes: Any, *, least: int, most: int) -> list[int]:
    """Return the distinct sample sizes, in rising order."""
    if not 0 < len(sizes if hasattr(sizes, "__len__") else ()) <= MOST_SIZES:
        raise ValueError(f"sizes must be a list of 1 to {MOST_SIZES} sample sizes.")
    return sorted({checks.count("each size", n, least=least, most=most) for n in sizes})
