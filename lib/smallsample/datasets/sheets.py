"""From a file or a DataFrame to rows of cells, and the label's place in them."""

import csv
import io
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from numbers import Real
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd

Cell: TypeAlias = str | float  # A workbook or a DataFrame knows its numbers.
Sheet: TypeAlias = list[list[Cell]]

MOST_BYTES = 50_000_000
MOST_UNPACKED_BYTES = 100_000_000
MOST_CELLS = 10_000_000
# Full-width letters and digits. Unicode's own NFKC would also turn 10² into 102.
NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
# What spreadsheets commonly save. Given more, chardet takes µg for Chinese or Korean.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "gb18030"),
)
_SNIFFED_CHARACTERS = 100_000
_SAVE_AGAIN = 'Save it as "CSV UTF-8" or as .xlsx.'


def tidy(value: Any) -> Cell:
    """Return a number as a float, a missing value as "", and all else as tidy text."""
    if isinstance(value, str):
        return unicodedata.normalize("NFC", " ".join(value.split()))
    if isinstance(value, float) and not math.isnan(value):
        return float(value)
    if pd.isna(value) is True:
        return ""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    # A float would round a long identifier into its neighbor.
    return float(value) if is_number and abs(value) < 2**53 else str(value)


def spell(cell: Cell) -> str:
    """Return a cell as text, with no decimals on a whole number."""
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def loosely(cell: Cell) -> str:
    """Return what is left of a word when case, spacing and a final period are not."""
    text = spell(cell).translate(NARROW).casefold()
    return text.replace(" ", "").replace("_", "").removesuffix(".") or text


def some(items: Iterable[str], most: int = 5, *, joint: str = ", ") -> str:
    """List the first few items for a message, and count the rest."""
    listed = list(items)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return joint.join(listed[:most]) + more


def find_column(names: list[str], wanted: Any) -> int:
    """Return the position of the one heading that is loosely `wanted`."""
    key = loosely(tidy(wanted))
    matches = [c for c, name in enumerate(names) if loosely(name) == key]
    if not matches:
        seen = some(map(repr, names), 12)
        raise ValueError(f"No column is called {wanted!r}. The headings are {seen}.")
    if len(matches) > 1:
        raise ValueError(
            f"{len(matches)} columns are called {wanted!r}. Remove all but one."
        )
    return matches[0]


def from_frame(frame: pd.DataFrame) -> Sheet:
    """Return the column names, then the rows."""
    _limit("source has", frame.size, MOST_CELLS, "cells")
    rows = [frame.columns, *frame.to_numpy(dtype=object)]
    return [[tidy(value) for value in row] for row in rows]


def from_file(path: Path, notes: list[str]) -> tuple[dict[str, Sheet], str]:
    """Return the file's sheets by name, and its separator ("" in a workbook)."""
    size = path.stat().st_size
    _limit(f"{path.name} has", size, MOST_BYTES, "bytes")
    if size == 0:
        raise ValueError(f"{path.name} is empty.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _workbook(path), ""
    text = _decode(path, notes)
    # These two formats fix the decimal point, as a comma for a separator does.
    if path.suffix.lower() == ".arff":
        return {path.name: _arff(text)}, ","
    if "\n!series_matrix_table_begin" in text:
        return {path.name: _geo_series(_split(text, "\t"))}, ","
    separator = _separator(text, path.name)
    return {path.name: _split(text, separator)}, separator


def _limit(subject: str, size: int, most: int, unit: str) -> None:
    if size > most:
        raise ValueError(
            f"{subject} {size:,} {unit}, and the limit is {most:,}. Save just the rows "
            "and columns that you need."
        )


def _workbook(path: Path) -> dict[str, Sheet]:
    import python_calamine  # Late, as are the others: most programs read no table.

    sheets = {}
    cells = 0
    try:
        with ZipFile(path) as archive:
            size = sum(part.file_size for part in archive.infolist())
        _limit(f"{path.name} unpacks to", size, MOST_UNPACKED_BYTES, "bytes")
        with python_calamine.load_workbook(io.BytesIO(path.read_bytes())) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                last_row, last_column = sheet.end or (0, 0)
                cells += (last_row + 1) * (last_column + 1)
                _limit(f"{path.name} spans", cells, MOST_CELLS, "cells")
                rows = sheet.to_python(skip_empty_area=False)
                sheets[name] = [[tidy(value) for value in row] for row in rows]
    except (BadZipFile, python_calamine.CalamineError) as error:
        raise ValueError(
            f"{path.name} is not a workbook that can be read: {error}. It may be "
            f"damaged, too large, or locked by a password. {_SAVE_AGAIN}"
        ) from None
    return sheets


def _decode(path: Path, notes: list[str]) -> str:
    import chardet

    data = path.read_bytes()
    settings: dict[str, Any] = {}
    # Colab imports its own chardet 5, which takes no settings, before any cell runs.
    if int(chardet.__version__.split(".")[0]) >= 7:
        settings = {"max_bytes": len(data), "include_encodings": _ENCODINGS}
    found = chardet.detect(data, **settings)["encoding"]
    try:
        text = data.decode(found or "utf-8")
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not plain text. If it is compressed, unpack it. "
            f"Otherwise: {_SAVE_AGAIN}"
        ) from None
    if not (text.isascii() or str(found).lower().startswith("utf")):
        notes.append(f"Read the text as {found}. If letters look wrong: {_SAVE_AGAIN}")
    return text


def _separator(text: str, name: str) -> str:
    import clevercsv

    # A long cell says nothing of the separator, and can stall the sniffer for minutes.
    text = re.sub(r'"[^"]*"|[^\s,;|"]{200,}', lambda m: m[0][:-1][:99] + m[0][-1], text)
    # Whole lines, and several: the headings alone may be longer than the sample.
    lines = io.StringIO(text, newline="")
    sample = lines.read(_SNIFFED_CHARACTERS) + "".join(islice(lines, 3))
    try:
        dialect = clevercsv.Sniffer().sniff(sample, list(",;\t| "))
    except clevercsv.Error:
        raise ValueError(f"{name} is not plain text. {_SAVE_AGAIN}") from None
    if dialect is None or not dialect.delimiter:
        raise ValueError(f"Found no separator of columns in {name}. {_SAVE_AGAIN}")
    return dialect.delimiter


def _split(text: str, separator: str, **quoting: Any) -> Sheet:
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,  # Otherwise a stray quote swallows the rows after it.
        **quoting,
    )
    rows: Sheet = []
    usual_limit = csv.field_size_limit(MOST_BYTES)
    try:
        for row in reader:
            rows.append([tidy(value) for value in row])
    except csv.Error:
        raise ValueError(
            f'Row {len(rows) + 1} has a quote (") that does not enclose a whole cell. '
            "Remove it."
        ) from None
    finally:
        csv.field_size_limit(usual_limit)
    return rows


def _arff(text: str) -> Sheet:
    """Return the attributes' names, then the rows of data."""
    # SciPy's reader refuses a quoted value unless the first row has one too.
    header, *data = re.split(r"(?im)^\s*@data\s*$", re.sub(r"(?m)^\s*%.*", "", text))
    names = re.findall(r"""(?im)^\s*@attribute\s+('.*?'|".*?"|[^\s{]+)""", header)
    if not names or len(data) != 1 or data[0].lstrip().startswith("{"):
        raise ValueError(f"The file is not ARFF with dense data. {_SAVE_AGAIN}")
    quote = "'" if re.search(r"(?m)(^|,)\s*'", data[0]) else '"'
    rows = _split(data[0].strip(), ",", quotechar=quote, escapechar="\\")
    return [[tidy(name.strip("'\"")) for name in names], *rows]


def _geo_series(rows: Sheet) -> Sheet:
    """Return a GEO series matrix as samples in rows, with their characteristics."""
    table = [row for row in rows if row and not spell(row[0]).startswith("!")]
    ended = any("!series_matrix_table_end" in row[:1] for row in rows)
    if not ended or len({len(row) for row in table}) != 1:
        raise ValueError("The GEO series matrix is incomplete. Download it again.")
    samples = table[0][1:]
    traits: dict[str, list[Cell]] = defaultdict(lambda: [""] * len(samples))
    for row in rows:
        if row and spell(row[0]).startswith("!Sample_characteristics"):
            for i, cell in enumerate(row[1 : len(samples) + 1]):
                trait, colon, value = spell(cell).partition(":")
                if colon:
                    traits[trait.strip()][i] = value.strip()
    described = [[trait, *values] for trait, values in traits.items()]
    return list(map(list, zip(["accession", *samples], *described, *table[1:])))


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
