"""Read a data set and turn its categories and labels into numbers."""

from importlib import resources
from typing import Any

import numpy as np
import pandas as pd

from smallsample.core import checks
from smallsample.datasets.waveform import waveform_table

# For each set, the columns that may serve as the label, and the value that is class 1.
_POSITIVE: dict[str, dict[str, str | int]] = {
    "breast": {"class": "recurrence-events"},
    "diabetes": {"class": "tested_positive"},
    "german": {"class": 2},  # bad credit
    "heart": {"class": 2},  # disease present
    "hepatitis": {"class": 1, "histology": 2},  # died; yes
    "ionosphere": {"class": "b"},  # bad return
    "sonar": {"class": "M"},  # metal cylinder
    "waveform": {"class": 1},  # peaks at 7 and 11
    "golub": {"class": "AML"},
    "bcr_abl": {"class": "BCR/ABL"},
}
_COMPRESSED = ("golub", "bcr_abl")


def _ranges(start: int, stop: int, width: int) -> list[str]:
    return [f"{low}-{low + width - 1}" for low in range(start, stop, width)]


# Alphabetical order would put a tumor of 5-9 mm between 45-49 and 50-54.
_BREAST_LEVELS = {
    "age": _ranges(20, 80, 10),
    "menopause": ["premeno", "lt40", "ge40"],
    "tumor-size": _ranges(0, 55, 5),
    "inv-nodes": _ranges(0, 27, 3),
    "node-caps": ["no", "yes"],
    "breast": ["left", "right"],
    "breast-quad": ["left_up", "left_low", "right_up", "right_low", "central"],
    "irradiat": ["no", "yes"],
}


def load_dataset(
    name: str,
    *,
    keep_missing: bool = False,
    target: str = "class",
    as_frame: bool = False,
) -> tuple[Any, Any]:
    """Load a two-class data set: one of Tong and Koller's eight, or one of genes.

    Rows keep the order of the source and nothing is scaled. A category becomes its
    rank among the levels of its column. The book's *Data* page gives each set's
    source, credit and license status; the package's license covers none of them.

    Parameters
    ----------
    name : str
        ``"breast"``, ``"diabetes"``, ``"german"``, ``"heart"``, ``"hepatitis"``,
        ``"ionosphere"``, ``"sonar"`` or ``"waveform"``. Or the expression of genes in
        leukemia: ``"golub"``, with 38 patients and 3,051 probes, where class 1 is AML
        and class 0 is ALL; or ``"bcr_abl"``, with 79 patients and 12,625 probes, where
        class 1 has the BCR/ABL fusion gene. Both are on a log scale.
    keep_missing : bool, default=False
        By default only complete rows are returned, as in the paper: 277 of Breast's
        286 and 80 of Hepatitis's 155. If true, every row is, with NaN for missing
        values.
    target : str, default="class"
        The column to predict. Hepatitis also allows ``"histology"``; whether the
        patient lived then becomes a feature.
    as_frame : bool, default=False
        Return a DataFrame with named columns and a Series, in place of arrays.

    Returns
    -------
    X : ndarray of float, shape (n, d)
        The features.
    y : ndarray of int, shape (n,)
        The labels, 0 or 1.

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = ss.load_dataset("diabetes")
    >>> X.shape, int(y.sum())
    ((768, 8), 268)
    >>> X, y = ss.load_dataset("hepatitis", keep_missing=True)
    >>> X.shape
    (155, 19)
    >>> X, y = ss.load_dataset("golub")
    >>> X.shape, int(y.sum())
    ((38, 3051), 11)
    """
    targets = _POSITIVE[checks.choice("name", name, _POSITIVE)]
    checks.choice("target", target, targets)
    checks.flag("keep_missing", keep_missing)
    checks.flag("as_frame", as_frame)

    table = _read(name)
    if not keep_missing:
        table = table.dropna().reset_index(drop=True)
    y = (table.pop(target) == targets[target]).astype(np.int64)
    X = table.astype(np.float64)
    if as_frame:
        return X, y
    return np.array(X, order="C"), np.array(y)


def _read(name: str) -> pd.DataFrame:
    """Return the whole table, with every feature as a number."""
    if name == "waveform":
        return waveform_table()
    folder = resources.files("smallsample.datasets") / "data"
    if name in _COMPRESSED:
        with (folder / f"{name}.csv.gz").open("rb") as packed:
            # The copy joins thousands of columns into one block, which is far quicker.
            return pd.read_csv(packed, compression="gzip", low_memory=False).copy()
    with (folder / f"{name}.csv").open(encoding="utf-8") as file:
        table = pd.read_csv(file)
    if name == "breast":
        for column, levels in _BREAST_LEVELS.items():
            table[column] = table[column].map({v: i for i, v in enumerate(levels)})
    if name == "german":
        # A code is "A", the column's number, then the level: A410 is level 10 of a4.
        for column in table.select_dtypes(exclude="number"):
            level = table[column].str.removeprefix(column.upper()).astype(int)
            table[column] = level - level.min()
    return table
