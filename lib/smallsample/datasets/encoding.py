"""Turn the rows of a table into numbers, in the same way now and for later rows."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from smallsample.core.checks import Floats
from smallsample.datasets import columns, identifiers
from smallsample.datasets.sheets import loosely, some, spell, tidy


class TableEncoder(TransformerMixin, BaseEstimator):
    """Encode a table as floats, in its columns' order, with NaN for missing values.

    Text with two levels becomes one column of 0 and 1, and other text one column for
    each level. Later rows are matched by heading, and their cells are read as
    `read_table` reads them, in the notation that it left in ``X.attrs``. The encoder
    reads no labels, and keeps headings and levels but no measurements.
    """

    def fit(self, X: Any, y: object = None) -> Self:
        """Learn the headings, which columns are text, and their levels."""
        frame = _as_frame(X)
        self.headings_ = _headings(frame)
        self.by_name_ = isinstance(X, pd.DataFrame)
        self.n_features_in_ = len(self.headings_)
        if frame.empty:
            raise ValueError(
                f"X has no rows or no columns; its shape is {frame.shape}."
            )
        if (twice := pd.Index(self.headings_).duplicated()).any():
            name = self.headings_[twice.argmax()]
            raise ValueError(f"Several columns are called {name!r}. Rename them.")
        notation = frame.attrs.get("notation")
        if notation is None:  # Otherwise read_table has dealt with the identifiers.
            _refuse_identifiers(frame, self.headings_)
        notation = notation or dict(styles=[], missing={}, percent=[], dotted=[])
        self.missing_, self.percent_ = notation["missing"], set(notation["percent"])

        dtypes = frame.dtypes.tolist()
        others = np.flatnonzero(~_is_numeric(frame)).tolist()
        cells = self._cells(frame, others)
        values = columns.readings(cells)
        self.levels_: dict[int, list[str]] = {}
        self.never_blank_: set[int] = set()
        measured = []
        for k, c in enumerate(others):
            name, column = self.headings_[c], cells[:, k]
            words, _ = columns.levels(column)
            is_category = isinstance(dtypes[c], pd.CategoricalDtype)
            if any(words) and (is_category or columns.is_text(column, values[:, k])):
                self.levels_[c] = _levels(name, words, dtypes[c])
                if None not in words:
                    self.never_blank_.add(c)
            else:
                measured.append(k)
                if columns.is_percent(column).any():
                    self.percent_.add(name)
        self.styles_ = notation["styles"] or columns.table_styles(values[:, measured])
        self.dotted_ = set(notation["dotted"]) | {
            self.headings_[others[k]]
            for k in measured
            if columns.has_thousands_points(values[:, k], self.styles_)
        }
        self.transform(frame)  # What cannot be read is refused now.
        return self

    def transform(self, X: Any) -> Floats:
        """Encode a DataFrame, an array, or one row as a dict or a Series."""
        check_is_fitted(self)
        frame = self._select(X)
        places = [f"row {name}" for name in frame.index]
        is_text = np.isin(np.arange(self.n_features_in_), list(self.levels_))
        plain = _is_numeric(frame) & ~is_text
        widths = np.ones(self.n_features_in_, int)
        for c, levels in self.levels_.items():
            widths[c] = len(_encoded(levels))
        starts = np.cumsum(widths) - widths

        encoded = np.empty((len(frame), widths.sum()))
        block = frame.iloc[:, plain].to_numpy(float, na_value=np.nan)
        if np.isinf(block).any():
            row, k = np.argwhere(np.isinf(block))[0]
            raise _infinite(self.headings_[np.flatnonzero(plain)[k]], places[row])
        encoded[:, starts[plain]] = block
        if self.dotted_ and "notation" not in frame.attrs:
            self._refuse_lost_thousands(frame)

        written = np.flatnonzero(~plain & ~is_text).tolist()
        cells = self._cells(frame, written)
        values = columns.readings(cells)
        styles = self.styles_ or columns.table_styles(values)
        for k, c in enumerate(written):
            name, column = self.headings_[c], cells[:, k]
            if (infinite := (column == np.inf) | (column == -np.inf)).any():
                raise _infinite(name, places[infinite.argmax()])
            found = columns.numbers(name, column, values[:, k], styles, places)
            if name not in self.percent_ and (sign := columns.is_percent(column)).any():
                raise ValueError(
                    f"{name!r} has {column[sign][0]!r}, but had no % in the table that "
                    "was fitted. Write a plain number on that table's scale."
                )
            encoded[:, starts[c]] = found
        for name, codes in self.missing_.items():
            meant = np.array(
                [name in (columns.EVERY_COLUMN, h) for h in self.headings_]
            )
            coded = starts[meant & ~is_text]
            encoded[:, coded] = columns.without_codes(encoded[:, coded], codes)

        for c, column in zip(self.levels_, self._cells(frame, list(self.levels_)).T):
            encoded[:, starts[c] : starts[c] + widths[c]] = self._indicators(c, column)
            if "None" in self.levels_[c] and c in self.never_blank_:
                _refuse_lost_none(frame.iloc[:, c], self.headings_[c])
        return encoded

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """Name the encoded columns, such as "age" and "site = North"."""
        check_is_fitted(self)
        names = []
        for c, name in enumerate(self.headings_):
            if c in self.levels_:
                names += [f"{name} = {level}" for level in _encoded(self.levels_[c])]
            else:
                names.append(name)
        return np.array(names, dtype=object)

    def _select(self, rows: Any) -> pd.DataFrame:
        """Return the fitted columns of the rows, in their fitted order."""
        frame = _as_frame(rows)
        unnamed = isinstance(frame.columns, pd.RangeIndex) and frame is not rows
        if unnamed or not self.by_name_:
            if frame.shape[1] != self.n_features_in_:
                raise ValueError(
                    f"X has {frame.shape[1]} columns, but the table that was fitted "
                    f"had {self.n_features_in_}."
                )
            return frame
        found = _headings(frame)
        if found == self.headings_:
            return frame
        fitted = set(self.headings_)
        exact: dict[str, list[int]] = defaultdict(list)
        loose: dict[str, list[int]] = defaultdict(list)
        for c, name in enumerate(found):
            (exact[name] if name in fitted else loose[loosely(name)]).append(c)
        matches = {h: exact[h] or loose.pop(loosely(h), []) for h in self.headings_}
        if absent := [repr(name) for name, match in matches.items() if not match]:
            raise ValueError(f"The rows have no column called {some(absent)}.")
        if twice := [repr(name) for name, match in matches.items() if match[1:]]:
            raise ValueError(f"Several columns are called {some(twice)}. Keep one.")
        return frame.iloc[:, [match[0] for match in matches.values()]]

    def _cells(self, frame: pd.DataFrame, which: list[int]) -> np.ndarray:
        """Return some columns' cells, with the missing-value codes emptied."""
        raw = frame.iloc[:, which].astype(object).to_numpy()
        cells = np.frompyfunc(tidy, 1, 1)(raw)
        for k, c in enumerate(which):
            codes = columns.codes_of(self.headings_[c], self.missing_)
            cells[columns.is_coded(cells[:, k], codes), k] = ""
        return np.asarray(cells)

    def _refuse_lost_thousands(self, frame: pd.DataFrame) -> None:
        for c, name in enumerate(self.headings_):
            for cell in frame.iloc[:, c].tolist() if name in self.dotted_ else []:
                if isinstance(cell, float) and 1 <= abs(cell) < 1000:
                    raise ValueError(
                        f"{name!r} has {cell:g}, which may be {1000 * cell:g}: the "
                        "table that was fitted had points between thousands. Give the "
                        "cell as text, as pandas.read_csv(..., dtype=str) does."
                    )

    def _indicators(self, c: int, cells: np.ndarray) -> Floats:
        levels = self.levels_[c]
        keys = [columns.level_key(level) for level in levels]
        # pandas reads the code 007 as 7, and as 7.0 if its column has a missing value.
        numeric = pd.to_numeric(np.array(levels, object), errors="coerce")
        rows = {}
        for cell in dict.fromkeys(cells):
            if columns.is_gap(cell):
                rows[cell] = np.full(len(levels), np.nan)
                continue
            match = np.array(keys) == columns.level_key(spell(cell))
            if not match.any():
                match = numeric == pd.to_numeric(cell, errors="coerce")
            if match.sum() != 1:
                raise ValueError(
                    f"{self.headings_[c]!r} has {spell(cell)!r}, which is none of the "
                    f"values that were fitted: {some(map(repr, levels), 12)}."
                )
            rows[cell] = match
        table = np.array([rows[cell] for cell in cells], float).reshape(-1, len(levels))
        return table[:, -len(_encoded(levels)) :]


def _encoded(levels: list[str]) -> list[str]:
    return levels[1:] if len(levels) == 2 else levels


def _as_frame(rows: Any) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows
    if isinstance(rows, pd.Series | Mapping):
        is_table = any(map(pd.api.types.is_list_like, dict(rows).values()))
        return pd.DataFrame(rows if is_table else [rows])
    is_records = isinstance(rows, list) and rows and isinstance(rows[0], Mapping)
    if not is_records and np.ndim(rows) != 2 or hasattr(rows, "toarray"):
        raise ValueError("X must be a DataFrame or a dense array, with a row a sample.")
    return pd.DataFrame(rows)


def _headings(frame: pd.DataFrame) -> list[str]:
    if isinstance(frame.columns, pd.RangeIndex):
        return [f"x{c}" for c in frame.columns]
    return [spell(tidy(name)) for name in frame.columns.tolist()]


def _is_numeric(frame: pd.DataFrame) -> np.ndarray:
    return np.array([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()], bool)


def _levels(name: str, words: list[str | None], dtype: Any) -> list[str]:
    levels = sorted(set(filter(None, words)), key=lambda word: (word.lower(), word))
    if dtype.kind in "mM" or columns.are_dates(words):
        raise ValueError(
            f"{name!r} holds dates or times, such as {levels[0]!r}. Drop it, or "
            "turn it into a number, such as the days since diagnosis."
        )
    if columns.mostly_differ(words):
        raise ValueError(
            f"{name!r} holds text that differs in most rows, such as {levels[0]!r}. If "
            "it is an identifier, make it the index. If it is free text, drop it."
        )
    return levels


def _refuse_identifiers(frame: pd.DataFrame, headings: list[str]) -> None:
    for c, name in enumerate(headings):
        if identifiers.is_named(name) and frame.iloc[:, c].nunique() > 2:
            raise ValueError(
                f"{name!r} looks like an identifier, which is no feature. Make it the "
                "index, or drop it. If it is a feature, rename it."
            )


def _refuse_lost_none(column: pd.Series, name: str) -> None:
    if column.isna().any():
        raise ValueError(
            f"{name!r} has NaN, which may be a missing value or its value 'None', "
            "since pandas reads both so. Read with keep_default_na=False, or write a "
            "missing value as ''."
        )


def _infinite(name: str, place: str) -> ValueError:
    return ValueError(f"{name!r} is infinite in {place}. Write a number, or NaN.")
