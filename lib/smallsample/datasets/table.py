"""Read a reader's own labeled table."""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from smallsample.datasets import columns, sheets
from smallsample.datasets.features import Table
from smallsample.datasets.sheets import (
    Cell,
    Sheet,
    find_column,
    loosely,
    some,
    spell,
    tidy,
)

Codes: TypeAlias = Cell | Iterable[Cell]


def read_table(
    source: str | os.PathLike[str] | pd.DataFrame,
    label: str = "outcome",
    *,
    identifier: str | Sequence[str] | None = None,
    missing: Codes | Mapping[str, Codes] | None = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a table of samples from two classes, as a person or a spreadsheet saved it.

    Whatever is left out or changed is listed in one warning. Where the table could mean
    two things, a `ValueError` names the cell and the remedy.

    Parameters
    ----------
    source : path or DataFrame
        A text file or an .xlsx workbook of up to 50 MB, or a DataFrame. A workbook may
        unpack to 100 MB, and it or a DataFrame may hold 10 million cells. Commas,
        semicolons, tabs, bars or spaces may separate the columns. The samples may be
        rows or columns, and a title may come first. Weka's .arff files are read, and
        so is a GEO series matrix, whose sample characteristics become columns.
    label : str, default "outcome"
        The heading of the two classes. Its case and spacing do not matter. In a
        workbook, exactly one sheet must have it.
    identifier : str or list of str, optional
        The heading of the column that says whose row each is, matched as `label` is.
        Other columns that look like identifiers are still left out. A list turns that
        guess off: it names every identifier, the index first, and ``[]`` names none.
    missing : list or dict, optional
        The codes for a missing value, such as ``[-99, "unknown"]``, or the codes by
        column, such as ``{"age": [99]}``. ``[]`` says that there are none. By default,
        a usual code that lies far from the rest of its column is an error.

    Returns
    -------
    X : DataFrame
        The features, as floats and categoricals, with NaN for missing values. The
        identifier is the index, and gives it its name. Rows that share an identifier
        are one patient's, and stay together in every split.
    y : Series
        The labels, with the same index. Whole numbers, `True` and `False` are not text.

    Notes
    -----
    *Numbers* may have a decimal comma, separators of thousands or a typographic minus,
    and ``21.3%`` is 21.3. ``?``, ``NA``, ``#DIV/0!``, infinity and the like are always
    missing values. Any other text among measurements, such as ``<0.1``, is an error,
    since only you know what it stands for.

    *Words* that differ only in case, spacing or a final period are one level, in its
    most common spelling. Genotypes such as ``Aa`` and ``aa`` stay apart, and codes such
    as ``007`` stay text. A DataFrame's categorical features are kept as they are.

    *Identifiers* are known by heading and values together: "Patient ID", whole numbers
    under "Study number", a count of the rows, or text that differs in most rows. Of
    several, one that repeats becomes the index. ``P01``, ``p1`` and ``P-1`` are one
    patient, and a blank is an error.

    *Left out* are the other identifiers, dates, the columns that never vary, and the
    rows with no label.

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
    target = find_column(names, label)
    codes = _codes(missing, names)

    heading = loosely(label)  # It recurs where two files were joined.
    labeled = ~columns.is_coded(
        cells[:, target], columns.codes_of(names[target], codes)
    )
    for i, cell in enumerate(cells[:, target]):
        labeled[i] &= not columns.is_gap(cell) and loosely(cell) != heading
    if not labeled.any():
        raise ValueError(f"The table has no samples with a value of {label!r}.")
    if len(unlabeled := places[~labeled & (cells != "").any(axis=1)]):
        notes.append(f"Left out, having no label: {some(unlabeled)}.")
    cells, rows = cells[labeled], places[labeled].tolist()
    y = _labels(names[target], cells[:, target], rows, notes)

    table = Table(names, cells, rows, separator, codes)
    index = pd.RangeIndex(len(y))
    if isinstance(source, pd.DataFrame) and _has_column(source, label):
        index = table.adopt(source[labeled])
    left_out, chosen = table.find_identifiers(identifier, target, y)
    if chosen is not None:
        index = table.index(chosen, index)
    else:
        index = index.set_names([None] * index.nlevels)
    X = table.features({target, *left_out})
    if missing is None:
        _refuse_suspected_codes(X.select_dtypes(float), rows)

    notes.extend(
        f"{what}: {some(said, joint='; ')}." for what, said in table.said.items()
    )
    if X.empty:
        raise ValueError(" ".join(["The table has no feature to learn from.", *notes]))
    if notes:
        warnings.warn("\n".join(notes), stacklevel=2)
    X.index = index
    return X, pd.Series(y, index, name=names[target])


def _has_column(frame: pd.DataFrame, label: str) -> bool:
    return loosely(label) in {loosely(tidy(name)) for name in frame.columns}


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
            f"The sheets {some(map(repr, found))} each have {label!r}. Choose one, "
            "and pass pandas.read_excel(..., sheet_name=..., engine='calamine')."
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
    seen = some(map(repr, headings), 12) or "missing"
    return f"No column is called {label!r}. {hint} The headings seem to be {seen}."


def _codes(missing: Any, names: list[str]) -> dict[str, list[Cell]]:
    """Return the missing-value codes by heading."""
    if isinstance(missing, Mapping):
        given = {
            names[find_column(names, name)]: codes for name, codes in missing.items()
        }
    else:
        given = {} if missing is None else {columns.EVERY_COLUMN: missing}
    found = {}
    for name, codes in given.items():
        listed = list(codes) if pd.api.types.is_list_like(codes) else [codes]
        if not all(
            isinstance(c, str | Real) and not isinstance(c, bool) for c in listed
        ):
            raise TypeError(
                f"missing must hold numbers or text, or be [] for none; got {codes!r}."
            )
        found[name] = [code for code in map(tidy, listed) if code != ""]
    return found


def _refuse_suspected_codes(measured: pd.DataFrame, places: list[str]) -> None:
    table = measured.to_numpy(float)
    suspected = columns.suspected_codes(table)
    if not suspected.any():
        return
    row, column = np.argwhere(suspected)[0]
    codes = np.unique(table[suspected])
    advice: Any = codes.tolist()
    affected = np.flatnonzero(suspected.any(axis=0))
    measured_elsewhere = (np.isin(table, codes) & ~suspected).any()
    if measured_elsewhere and len(affected) <= 20:
        advice = {
            measured.columns[c]: np.unique(table[suspected[:, c], c]).tolist()
            for c in affected
        }
    raise ValueError(
        f"{measured.columns[column]!r} has {table[row, column]:g} in {places[row]}, "
        "far from its other values. If that is a code for a missing value, pass "
        f"missing={advice}. If it is a measurement, pass missing=[]."
    )


def _labels(name: str, cells: np.ndarray, places: list[str], notes: list[str]) -> Any:
    values = columns.readings(cells)
    point, comma = values.T
    whole = np.where(np.isnan(point), comma, point)
    labels: Any = whole
    if (whole % 1 == 0).all() and not columns.is_percent(cells).any():
        labels = whole.astype(np.int64).tolist()
    else:
        labels, changed = columns.levels(cells.tolist())
        notes.extend(f"Read the label {a!r} as {b!r}." for a, b in changed.items())
        if set(labels) == {"True", "False"}:
            labels = [word == "True" for word in labels]
    counts = Counter(labels).most_common()
    if len(counts) != 2:
        shown = some(f"{value!r} ({count})" for value, count in counts)
        rarest = counts[-1][0]
        advice = f" Correct or remove the others, such as {rarest!r} in "
        raise ValueError(
            f"{name!r} must hold two classes, but holds {len(counts)}: {shown}."
            + (f"{advice}{places[labels.index(rarest)]}." if len(counts) > 2 else "")
            + "".join(f"\n{note}" for note in notes)
        )
    return labels
