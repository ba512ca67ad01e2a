"""Read a reader's own labeled table."""

import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from smallsample.datasets import columns, sheets
from smallsample.datasets.sheets import Sheet, loosely, spell


def read_table(
    source: str | os.PathLike[str] | pd.DataFrame, label: str = "outcome"
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a table of samples from two classes, as a person or a spreadsheet saved it.

    Whatever is left out or changed is listed in one warning. Where the table could mean
    two things, a `ValueError` names the cell and the remedy.

    Parameters
    ----------
    source : path or DataFrame
        A text file of up to 50 MB, an .xlsx workbook of up to 10 MB, or a DataFrame of
        up to 10 million cells. Commas, semicolons, tabs, bars or spaces may separate
        the columns. The samples may be rows or columns, and a title may come first.
    label : str, default "outcome"
        The heading of the two classes. Its case and spacing do not matter. In a
        workbook, exactly one sheet must have it.

    Returns
    -------
    X : DataFrame
        The features, as floats and categoricals, with NaN in the gaps. The index is an
        identifier, if the table has any: the first that repeats, or else the first. So
        if a patient has several rows, pass ``groups=X.index`` to `compare`.
    y : Series
        The labels, with the same index. Whole numbers, `True` and `False` are not text.

    Notes
    -----
    *Numbers* may have a decimal comma, separators of thousands or a typographic minus.
    ``?``, ``NA``, ``#DIV/0!``, infinity and the like are gaps. Any other text among
    measurements, such as ``<0.1``, is an error, since only you know what it stands for.

    *Words* that differ only in case, spacing or a final period are one level, in its
    most common spelling. Genotypes such as ``Aa`` and ``aa`` stay apart, and codes such
    as ``007`` stay text. A DataFrame's categorical features are kept as they are.

    *Left out* are the rows with no label, the columns that never vary, and identifiers:
    a column with a heading like "ID" or "patient", whole numbers that count the rows,
    and text that differs in most rows, as names and dates do.

    Examples
    --------
    >>> import pandas as pd
    >>> import smallsample as ss
    >>> table = pd.DataFrame(
    ...     {"dose": ["0,5", "1,25", ""], "Outcome ": ["well", "ill", "well "]}
    ... )
    >>> X, y = ss.read_table(table, label="outcome")
    >>> X["dose"].tolist(), y.tolist()
    ([0.5, 1.25, nan], ['well', 'ill', 'well'])
    """
    if not isinstance(label, str) or not label.strip():
        raise ValueError(f"label must be a column's heading, as text; got {label!r}.")
    notes: list[str] = []
    names, cells, places, separator = _cells(source, label, notes)
    target = _label_column(names, label)

    heading = loosely(label)  # It recurs where two files were joined.
    labeled = np.array(
        [not columns.is_gap(c) and loosely(c) != heading for c in cells[:, target]],
        dtype=bool,
    )
    if not labeled.any():
        raise ValueError(f"The table has no samples with a value of {label!r}.")
    if len(unlabeled := places[~labeled & (cells != "").any(axis=1)]):
        notes.append(f"Left out, having no label: {_some(unlabeled)}.")
    cells, places = cells[labeled], places[labeled]
    y = _labels(names[target], cells[:, target], places.tolist(), notes)

    given, index = {}, pd.RangeIndex(len(y))
    if isinstance(source, pd.DataFrame) and _has_column(source, label):
        kept = source[labeled]
        index = kept.index
        given = {
            c: kept.iloc[:, c].array
            for c, dtype in enumerate(kept.dtypes)
            if isinstance(dtype, pd.CategoricalDtype)
        }
    features, identifier = _features(
        names, cells, target, places.tolist(), separator, given, notes
    )
    if identifier is not None:
        index = identifier
        if index.dropna().has_duplicates:
            notes.append(
                f"{index.name!r} repeats. To keep each one's rows together, pass "
                "groups=X.index to compare."
            )
    if not features:
        raise ValueError(" ".join(["The table has no feature to learn from.", *notes]))
    if notes:
        warnings.warn("\n".join(notes), stacklevel=2)
    return pd.DataFrame(features, index), pd.Series(y, index, name=names[target])


def _has_column(frame: pd.DataFrame, label: str) -> bool:
    return loosely(label) in {loosely(sheets.tidy(name)) for name in frame.columns}


def _cells(
    source: Any, label: str, notes: list[str]
) -> tuple[list[str], np.ndarray, np.ndarray, str]:
    """Return the headings, each sample's cells and place, and the separator."""
    if isinstance(source, pd.DataFrame):
        if _has_column(source, label):
            table = np.array(sheets.from_frame(source), dtype=object)
            places = np.array([f"row {name}" for name in source.index], dtype=object)
            return [spell(cell) for cell in table[0]], table[1:], places, ""
        # The label may be in the index, or below a title that pandas took for headings.
        numbered = source.index.dtype.kind == "i" and source.index.name is None
        frame = source.reset_index(drop=numbered, allow_duplicates=True)
        book, separator = {"": sheets.from_frame(frame)}, ""
    elif isinstance(source, str | os.PathLike):
        book, separator = sheets.from_file(Path(source).expanduser(), notes)
    else:
        raise TypeError(
            f"source must be a path or a DataFrame; got {type(source).__name__}."
        )

    found = {
        name: place
        for name, sheet in book.items()
        if (place := sheets.find_label(sheet, label))
    }
    if not found:
        raise ValueError(_no_label(book.values(), label))
    if len(found) > 1:
        raise ValueError(
            f"The sheets {_some(map(repr, found))} each have {label!r}. Choose one, "
            "and pass pandas.read_excel(..., sheet_name=...)."
        )
    ((name, (row, column, across)),) = found.items()
    if len(book) > 1:
        notes.append(f"Read only the sheet {name!r}.")
    if across:
        table = sheets.rectangle(book[name], 0, row).T[column:]
        notes.append("Read each column as a sample.")
    else:
        table = sheets.rectangle(book[name], row, row)
        if any(cell != "" for above in book[name][:row] for cell in above):
            notes.append(f"Left out what is above the headings in row {row + 1}.")
    word, start = ("column", column) if across else ("row", row)
    places = np.array([f"{word} {start + i + 1}" for i in range(1, len(table))], object)
    return [spell(cell) for cell in table[0]], table[1:], places, separator


def _no_label(book: Iterable[Sheet], label: str) -> str:
    rows = [row for sheet in book for row in sheet]
    fullest = max(rows, key=lambda row: len(row) - row.count(""), default=[])
    headings = [spell(cell) for cell in fullest if cell != ""]
    close = get_close_matches(label, headings, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else "Name the classes' column."
    seen = _some(map(repr, headings), 12) or "missing"
    return f"No column is called {label!r}. {hint} The headings seem to be {seen}."


def _label_column(names: list[str], label: str) -> int:
    matches = [c for c, name in enumerate(names) if loosely(name) == loosely(label)]
    if len(matches) > 1:
        raise ValueError(
            f"{len(matches)} columns are called {label!r}. Remove all but one."
        )
    return matches[0]


def _labels(name: str, cells: np.ndarray, places: list[str], notes: list[str]) -> Any:
    values = columns.readings(cells)
    point, comma = values.T
    whole = np.where(np.isnan(point), comma, point)
    labels: Any = whole
    if (whole % 1 == 0).all():
        labels = whole.astype(np.int64).tolist()
    else:
        labels, changed = columns.levels(cells.tolist())
        notes.extend(f"Read the label {a!r} as {b!r}." for a, b in changed.items())
        if set(labels) == {"True", "False"}:
            labels = [word == "True" for word in labels]
    counts = Counter(labels).most_common()
    if len(counts) != 2:
        shown = _some(f"{value!r} ({count})" for value, count in counts)
        rarest = counts[-1][0]
        advice = f" Correct or remove the others, such as {rarest!r} in "
        raise ValueError(
            f"{name!r} must hold two classes, but holds {len(counts)}: {shown}."
            + (f"{advice}{places[labels.index(rarest)]}." if len(counts) > 2 else "")
        )
    return labels


def _features(
    names: list[str],
    cells: np.ndarray,
    target: int,
    places: list[str],
    separator: str,
    given: dict[int, pd.Categorical],
    notes: list[str],
) -> tuple[dict[str, Any], pd.Index | None]:
    """Return the features by name, and the identifier to index them by."""
    values = columns.readings(cells)
    # Text such as "1.5" in a column of names is no evidence of the decimal mark.
    numeric = np.isnan(values).all(axis=2).mean(axis=0) < 0.5
    styles = columns.styles_shown(values[:, numeric])
    if not styles and separator != ";":  # A semicolon hints at decimal commas.
        split = cells[values[..., 0] > values[..., 1]]  # As 1,234 is.
        styles = [] if len(split) else [0]

    features: dict[str, Any] = {}
    identifiers = []
    said = defaultdict(list)
    for c, heading in enumerate(names):
        column, name = cells[:, c], heading or f"column {c + 1}"
        if c == target or (not heading and (column == "").all()):
            continue
        if columns.is_named_as_identifier(heading):
            ids = [None if columns.is_gap(cell) else spell(cell) for cell in column]
            identifiers.append((0, pd.Index(ids, name=name)))
            said["Left out, as named like an identifier"].append(repr(name))
            continue
        if (column == column[0]).all() or (column != "").sum() < 2:
            said["Left out, as empty or constant"].append(repr(name))
            continue

        feature = given.get(c)
        if feature is None:
            feature = columns.numbers(name, column, values[:, c], styles, places)
        if feature is None:
            words, changed = columns.levels(column.tolist())
            feature = pd.Categorical(words)
            count = len(feature.categories)
            if count == len(words) or count > max(5, feature.notna().sum() / 2):
                if count == len(words):
                    identifiers.append((1, pd.Index(words, name=name)))
                example = f"{name!r} (such as {feature.categories[0]!r})"
                said["Left out, as text that differs in most rows"].append(example)
                continue
            for old, new in changed.items():
                said["Respelled"].append(f"{old!r} as {new!r} in {name!r}")
            if not np.isnan(values[:, c]).all():
                said["Read as categories, as not all are numbers"].append(repr(name))
            elif count > columns.FEW_LEVELS:
                said["Kept, but remove it if it is an identifier"].append(repr(name))
        elif c not in given:
            doubtful = columns.may_identify(feature)
            if doubtful and (not heading or columns.counts_rows(feature)):
                identifiers.append((2, pd.Index(map(spell, column), name=name)))
                said["Left out, as counting the rows"].append(repr(name))
                continue
            if doubtful:
                said["Kept, but remove it if it is an identifier"].append(repr(name))

        for i in np.flatnonzero(pd.isna(feature) & (column != "")):
            where = f"{spell(column[i])!r} in {name!r}, {places[i]}"
            said["Read as a gap"].append(where)
        while name in features:
            name += "'"
        if name != heading:
            said["Named, for want of a heading of its own"].append(repr(name))
        features[name] = feature

    notes.extend(f"{what}: {_some(which, joint='; ')}." for what, which in said.items())
    # One that repeats, as a patient does, says which rows belong together.
    identifiers.sort(key=lambda pair: (pair[1].dropna().is_unique, pair[0]))
    return features, identifiers[0][1] if identifiers else None


def _some(items: Iterable[str], most: int = 5, *, joint: str = ", ") -> str:
    listed = list(items)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return joint.join(listed[:most]) + more
