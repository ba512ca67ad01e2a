"""Sort the columns of a table into identifiers, features and the rest."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from smallsample.datasets import columns, identifiers
from smallsample.datasets.identifiers import Kind
from smallsample.datasets.sheets import Cell, find_column, spell, tidy

# Among thousands of counts some look like row numbers by chance, so values alone make
# an identifier only this near to either side of the table.
_EDGE = 30


class Table:
    """The labeled rows of a table, and what was said of them while they were read."""

    def __init__(
        self,
        names: list[str],
        cells: np.ndarray,
        places: list[str],
        separator: str,
        codes: dict[str, list[Cell]],
    ) -> None:
        self.names, self.cells, self.places = list(names), cells, places
        self.separator, self.codes = separator, codes
        self.width = len(names)  # A DataFrame's index comes after its columns.
        self.categorical: dict[int, pd.Categorical] = {}
        self.index_levels: set[int] = set()
        self.said: dict[str, list[str]] = defaultdict(list)

    def adopt(self, frame: pd.DataFrame) -> pd.Index:
        """Take the categoricals and the named index of the source."""
        for c, dtype in enumerate(frame.dtypes):
            if isinstance(dtype, pd.CategoricalDtype):
                self.categorical[c] = frame.iloc[:, c].array
        for level, name in enumerate(frame.index.names):
            if name is None:
                continue
            heading = spell(tidy(name))
            if heading not in self.names:
                self.names.append(heading)
                cells = [tidy(value) for value in frame.index.get_level_values(level)]
                self.cells = np.column_stack([self.cells, np.array(cells, object)])
            self.index_levels.add(self.names.index(heading))
        return frame.index

    def _name(self, c: int) -> str:
        return self.names[c] or f"column {c + 1}"

    def find_identifiers(
        self, given: str | Sequence[str] | None, target: int, y: Sequence[object]
    ) -> tuple[list[int], int | None]:
        """Return the columns that are identifiers, and the one to index by."""
        is_list = isinstance(given, list | tuple)
        if not (is_list or given is None or isinstance(given, str)):
            raise TypeError(
                "identifier must be a heading, a list of headings, or [] for none; "
                f"got {given!r}."
            )
        wanted = [given] if isinstance(given, str) else given or []
        headings = list(map(self._name, range(len(self.names))))
        named = [find_column(headings, name) for name in wanted]
        if target in named:
            raise ValueError(f"{self.names[target]!r} cannot be label and identifier.")
        unnamed = set() if is_list else set(range(len(headings))) - {target, *named}
        judged = {c: self._judge(c, y) for c in sorted(unnamed)}
        guessed = [c for c, (kind, _) in judged.items() if kind != Kind.FEATURE]
        usable = [c for c in guessed if judged[c][0] <= Kind.COUNTER]
        ranked = named + sorted(usable, key=lambda c: identifiers.rank(*judged[c]))

        if doubtful := [c for c in guessed if judged[c][0] == Kind.DOUBTFUL]:
            sure = [headings[c] for c in ranked]
            shown = (
                f"{headings[c]!r} ({', '.join(map(spell, self.cells[:3, c]))}, ...)"
                for c in doubtful
            )
            raise ValueError(
                f"{' and '.join(shown)} may be an identifier or a feature. List the "
                "identifiers, with the patients' column first: pass "
                f"identifier={[headings[c] for c in doubtful] + sure} or "
                f"identifier={sure}."
            )
        for c in guessed:
            what = "Made the index" if [c] == ranked[:1] else "Left out"
            if c < self.width:
                self.said[f"{what}, as an identifier"].append(repr(headings[c]))
        return named + guessed, ranked[0] if ranked else None

    def _judge(self, c: int, y: Sequence[object]) -> tuple[Kind, list[str | None]]:
        heading, cells = self.names[c], self.cells[:, c]
        if _EDGE <= c < self.width - _EDGE and not identifiers.is_named(heading):
            return Kind.FEATURE, []
        words, _ = columns.levels(cells, identifiers.key)
        values = columns.readings(cells)
        # The smaller reading of 2.390 is no whole number, so it is no identifier.
        numbers = None if columns.is_text(cells, values) else np.fmin(*values.T)
        kind = identifiers.judge(heading, words, numbers, y)
        if c in self.index_levels:  # Whoever named an index meant an identifier.
            kind = min(kind, Kind.NAMED)
        elif c in self.categorical and kind == Kind.COUNTER:
            kind = Kind.FEATURE
        return kind, words

    def index(self, c: int, given: pd.Index) -> pd.Index:
        """Return a column as a named index, with one spelling for each patient."""
        name = self._name(c)
        words, changed = columns.levels(self.cells[:, c], identifiers.key)
        if None in words:
            place = self.places[words.index(None)]
            raise ValueError(
                f"The identifier {name!r} is blank in {place}. Fill it in, so that "
                "each patient's rows can stay together. If it is not the identifier, "
                "pass identifier= another heading, or []."
            )
        self._respelled(name, changed)
        if len(set(words)) < len(words):
            what = "Rows are taken for one patient's where this repeats"
            self.said[what].append(repr(name))
        intact = not changed and given.nunique() == len(set(words))
        if c >= self.width and given.nlevels == 1 and intact:
            return given
        return pd.Index(words, name=name)

    def _respelled(self, name: str, changed: dict[str, str]) -> None:
        for old, new in changed.items():
            self.said["Respelled"].append(f"{old!r} as {new!r} in {name!r}")

    def features(self, skipped: set[int]) -> pd.DataFrame:
        """Return the other columns, with the table's notation in `attrs`."""
        kept = [c for c in range(self.width) if c not in skipped]
        cells = self.cells[:, kept].copy()
        for k, c in enumerate(kept):
            if codes := columns.codes_of(self.names[c], self.codes):
                cells[columns.is_coded(cells[:, k], codes), k] = ""
        values = columns.readings(cells)
        styles = columns.table_styles(values, self.separator)

        features: dict[str, Any] = {}
        percent, dotted = [], []
        for k, c in enumerate(kept):
            feature = self._feature(c, cells[:, k], values[:, k], styles)
            if feature is None:
                continue
            name = self._name(c)
            for i in np.flatnonzero(pd.isna(feature) & (self.cells[:, c] != "")):
                where = f"{spell(self.cells[i, c])!r} in {name!r}, {self.places[i]}"
                self.said["Read as a missing value"].append(where)
            while name in features:
                name += "'"
            if name != self.names[c]:
                self.said["Named, for want of a heading of its own"].append(repr(name))
            features[name] = feature
            if columns.is_percent(cells[:, k]).any():
                percent.append(name)
            if columns.has_thousands_points(values[:, k], styles):
                dotted.append(name)
        X = pd.DataFrame(features, pd.RangeIndex(len(cells)))
        # What TableEncoder needs to read later rows in the same way.
        X.attrs["notation"] = dict(
            styles=styles, missing=self.codes, percent=percent, dotted=dotted
        )
        return X

    def _feature(
        self, c: int, cells: np.ndarray, values: np.ndarray, styles: list[int]
    ) -> Any:
        """Return a column as floats or a categorical, or None to leave it out."""
        name = self._name(c)
        codes = columns.codes_of(self.names[c], self.codes)
        if (cells == cells[0]).all() or (cells != "").sum() < 2:
            if self.names[c] or (cells != "").any():
                self.said["Left out, as empty or constant"].append(repr(name))
            return None
        if c in self.categorical:
            return pd.Series(self.categorical[c]).mask(cells == "").array
        if not columns.is_text(cells, values):
            found = columns.numbers(name, cells, values, styles, self.places)
            return columns.without_codes(found, codes)

        words, changed = columns.levels(cells)
        example = f"{name!r} (such as {next(filter(None, words), '')!r})"
        if not any(words):
            self.said["Left out, as empty or constant"].append(repr(name))
        elif columns.are_dates(words):
            self.said["Left out, as dates"].append(example)
        elif columns.mostly_differ(words):
            self.said["Left out, as text that differs in most rows"].append(example)
        else:
            self._respelled(name, changed)
            if not np.isnan(values).all():
                self.said["Read as categories, as not all are numbers"].append(
                    repr(name)
                )
            elif len(set(words)) > columns.FEW_LEVELS:
                self.said["Read as many categories"].append(example)
            return pd.Categorical(words)
        return None
