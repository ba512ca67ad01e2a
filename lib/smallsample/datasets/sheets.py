"""From a file or a DataFrame to rows of cells, and the label's place in them."""

import csv
import io
import math
import unicodedata
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import BadZipFile

import numpy as np
import pandas as pd

Cell: TypeAlias = str | float  # A workbook or a DataFrame knows its numbers.
Sheet: TypeAlias = list[list[Cell]]

MOST_TEXT_BYTES = 50_000_000
MOST_WORKBOOK_BYTES = 10_000_000
MOST_CELLS = 10_000_000
# Full-width letters and digits. Unicode's own NFKC would also turn 10² into 102.
NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_SNIFFED_CHARACTERS = 100_000
_SAVE_AGAIN = 'Save it as "CSV UTF-8" or as .xlsx.'


def tidy(value: Any) -> Cell:
    """Return a number as a float, a gap as "", and all else as evenly spaced text."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", " ".join(value.split()))
    if isinstance(value, float) and not math.isnan(value):
        return float(value)
    if pd.isna(value) is True:
        return ""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return float(value) if is_number else str(value)


def spell(cell: Cell) -> str:
    """Return a cell as text, with no decimals on a whole number."""
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def loosely(cell: Cell) -> str:
    """Return what is left of a word when case, spacing and a final period are not."""
    text = spell(cell).translate(NARROW).casefold()
    return text.replace(" ", "").replace("_", "").removesuffix(".") or text


def from_frame(frame: pd.DataFrame) -> Sheet:
    """Return the column names, then the rows."""
    if frame.size > MOST_CELLS:
        raise ValueError(
            f"source has {frame.size:,} cells, and the limit is {MOST_CELLS:,}."
        )
    rows = [frame.columns, *frame.to_numpy(dtype=object)]
    return [[tidy(value) for value in row] for row in rows]


def from_file(path: Path, notes: list[str]) -> tuple[dict[str, Sheet], str]:
    """Return the file's sheets by name, and its separator if it is text."""
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    size = path.stat().st_size
    most = MOST_WORKBOOK_BYTES if is_workbook else MOST_TEXT_BYTES
    if size > most:
        raise ValueError(
            f"{path.name} has {size / 1e6:,.1f} MB, and the limit is {most / 1e6:g} "
            "MB. Save just the rows and columns that you need."
        )
    if size == 0:
        raise ValueError(f"{path.name} is empty.")
    return (_workbook(path), "") if is_workbook else _text(path, notes)


def _workbook(path: Path) -> dict[str, Sheet]:
    import openpyxl  # Imported late, as are the others: most programs read no table.

    try:
        book = openpyxl.load_workbook(
            io.BytesIO(path.read_bytes()), read_only=True, data_only=True
        )
    except (BadZipFile, KeyError):
        raise ValueError(f"{path.name} is not a workbook. {_SAVE_AGAIN}") from None
    sheets = {}
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs record a wrong size.
        rows = [[tidy(value) for value in row] for row in sheet.values]
        width = max(map(len, rows), default=0)
        sheets[sheet.title] = [row + [""] * (width - len(row)) for row in rows]
    return sheets


def _text(path: Path, notes: list[str]) -> tuple[dict[str, Sheet], str]:
    import chardet
    import clevercsv

    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=len(data), prefer_superset=True)["encoding"]
    try:
        text = data.decode(found or "utf-8")
        dialect = clevercsv.Sniffer().sniff(text[:_SNIFFED_CHARACTERS], list(",;\t| "))
    except (UnicodeError, clevercsv.Error):
        raise ValueError(f"{path.name} is not plain text. {_SAVE_AGAIN}") from None
    if dialect is None or not dialect.delimiter:
        raise ValueError(f"Found no separator of columns in {path.name}. {_SAVE_AGAIN}")
    if not (text.isascii() or str(found).lower().startswith("utf")):
        notes.append(f"Read the text as {found}. If letters look wrong: {_SAVE_AGAIN}")
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=dialect.delimiter,
        skipinitialspace=True,
        strict=True,  # Otherwise a stray quote swallows the rows after it.
    )
    rows: Sheet = []
    try:
        for row in reader:
            rows.append([tidy(value) for value in row])
    except csv.Error:
        raise ValueError(
            f'Row {len(rows) + 1} has a quote (") that does not enclose a whole cell. '
            "Remove it."
        ) from None
    return {path.name: rows}, dialect.delimiter


def find_label(sheet: Sheet, label: str) -> tuple[int, int, bool] | None:
    """Return the row and column of the label's name, and whether samples are columns.

    The name may occur in a title too. The right one starts the line of cells, downward
    or across, that repeats itself most.
    """
    wanted = loosely(label)
    spellings = {cell for cell in set().union(*sheet) if loosely(cell) == wanted}
    filled = [len(row) - row.count("") for row in sheet]
    places = []
    for r, row in enumerate(sheet):
        if spellings.isdisjoint(row):
            continue
        is_title = 2 * filled[r] <= max(filled)
        c = next(c for c, cell in enumerate(row) if cell in spellings)
        below = [other[c] for other in sheet[r + 1 :] if c < len(other)]
        for across, line in enumerate([below, row[c + 1 :]]):
            values = [loosely(cell) for cell in line if cell != ""]
            variety = len(set(values)) / len(values) if values else 1
            places.append((is_title, variety, bool(across), r, c))
        if len(places) > 20:  # The word is a value, and the first few places tell.
            break
    if not places:
        return None
    *_, across, r, c = min(places)
    return r, c, across


def rectangle(sheet: Sheet, first: int, model: int) -> np.ndarray:
    """Return the rows from `first` on, which must be as long as row `model`."""
    rows = list(sheet)
    full = [
        r
        for r in range(first, len(rows))
        if 2 * (len(rows[r]) - rows[r].count("")) > len(rows[model])
    ]
    # R writes no heading above its row names.
    body = [rows[r] for r in full[1:]]
    one_short = body and {len(row) - 1 for row in body} == {len(rows[full[0]])}
    if one_short and any(row[-1] != "" for row in body):
        rows[full[0]] = ["", *rows[full[0]]]
    width = len(rows[model])
    used = max(c for c, cell in enumerate(rows[model]) if cell != "") + 1
    for r in full:
        if len(rows[r]) < used or any(cell != "" for cell in rows[r][width:]):
            raise ValueError(
                f"Row {r + 1} has {len(rows[r])} cells, but row {model + 1} has "
                f"{width}. Look for a missing separator, or put quotes around a cell "
                "that holds one."
            )
    padded = [(row + [""] * width)[:width] for row in rows[first:]]
    return np.array(padded, dtype=object)
