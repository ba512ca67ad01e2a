"""What a column holds: numbers, missing values, dates or the levels of a category."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from smallsample.core.checks import Floats
from smallsample.datasets.sheets import NARROW, Cell, loosely, spell

FEW_LEVELS = 10
EVERY_COLUMN = ""  # The key of the missing-value codes that hold throughout a table.

# "None" and "-" are missing only among numbers: elsewhere they are likely levels.
_GAP = re.compile(r"NA|na|NaN|nan|<NA>|\?+|##+|#[A-Z/0]+[!?]|(?i:#?n/a|null)")
_GAP_IN_NUMBERS = re.compile(r"[-–—.]+|none|missing|[+-]?inf(inity)?", re.IGNORECASE)
_GENOTYPE = re.compile(r"([a-z])\1", re.IGNORECASE)  # AA, Aa and aa differ.
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d{4}|\d\d?/\d\d?/\d\d)([ T]\d.*)?"
)
_CODES = [9, 77, 88, 97, 98, 99, 99.9, 99.99, 777, 888, 997, 998, 999, 999.9, 999.99]
_CODES += [7777, 8888, 9998, 9999, 99999, 999999]
_CODES += [-1, *(-code for code in _CODES)]


def _number(point: str, comma: str) -> re.Pattern[str]:
    # A whole number with a leading zero, such as 007, is a code.
    whole = rf"[1-9]\d{{0,2}}(?:[{comma} '’]\d{{3}})+|[1-9]\d*|0"
    digits = rf"(?:{whole})(?:[{point}]\d*)?|\d*[{point}]\d+"
    return re.compile(rf"[+-]?(?:{digits})(?:[eE][+-]?\d+)?", re.ASCII)


_STYLES = [
    (_number(".", ","), str.maketrans("", "", ", '’")),
    (_number(",", "."), str.maketrans(",", ".", ". '’")),
]


def _readings(cell: Cell) -> list[float]:
    if not isinstance(cell, str):
        return [cell, cell]
    if not cell.isascii():
        cell = re.sub("^[−–]|(?<=[eE])−", "-", cell.translate(NARROW))
    cell = cell.removesuffix("%").rstrip()
    return [
        float(cell.translate(plain)) if pattern.fullmatch(cell) else math.nan
        for pattern, plain in _STYLES
    ]


def readings(cells: np.ndarray) -> Floats:
    """Return each cell's value with a decimal point and with a decimal comma, or NaN.

    The two lie along a new last axis.
    """
    codes, distinct = pd.factorize(cells.ravel())
    values = np.array([_readings(cell) for cell in distinct]).reshape(-1, 2)
    values[np.isinf(values)] = np.nan
    return np.asarray(values[codes].reshape(*cells.shape, 2))


def _styles_shown(values: Floats) -> list[int]:
    """List the decimal marks (0 a point, 1 a comma) that some cell must have."""
    valid = ~np.isnan(values.reshape(-1, 2))
    return [s for s in (0, 1) if (valid[:, s] & ~valid[:, 1 - s]).any()]


def table_styles(values: Floats, separator: str = "") -> list[int]:
    """List the decimal marks of a table, from the `readings` of its cells."""
    # Text such as "1.5" in a column of names is no evidence.
    unread = np.isnan(values).all(axis=2)
    values = values[:, 2 * unread.sum(axis=0) < len(values)]
    if shown := _styles_shown(values):
        return shown
    point, comma = values[..., 0], values[..., 1]
    dotted = (point < comma).any(axis=0)  # As 2.390 is.
    # Beside a plain 620, that may well be 2390. Semicolons hint at decimal commas too.
    mixed = separator != "," and (dotted & (point == comma).any(axis=0)).any()
    doubtful = mixed or separator == ";" or (point > comma).any()
    return [0] if dotted.any() and not doubtful else []


def has_thousands_points(values: Floats, styles: list[int]) -> bool:
    """Return whether a column has a cell such as 2.390 that stands for 2390."""
    dotted = (values[:, 0] < values[:, 1]).any()
    return bool(dotted and (_styles_shown(values) or styles) == [1])


def is_gap(cell: Cell, *, among_numbers: bool = False) -> bool:
    """Return whether the cell is empty, or a usual mark of a missing value."""
    text = spell(cell)
    marked = _GAP.fullmatch(text) or among_numbers and _GAP_IN_NUMBERS.fullmatch(text)
    return text == "" or bool(marked)


def codes_of(name: str, missing: dict[str, list[Cell]]) -> list[Cell]:
    """Return the missing-value codes that hold in this column."""
    return missing.get(EVERY_COLUMN, []) + missing.get(name, [])


def is_coded(cells: np.ndarray, codes: list[Cell]) -> np.ndarray:
    """Mark the cells that are spelled as one of the missing-value codes."""
    spellings = set(map(loosely, codes))
    return np.array([bool(codes) and loosely(c) in spellings for c in cells], bool)


def without_codes(values: Floats, codes: list[Cell]) -> Floats:
    """Return numbers with NaN for the codes, however the cells spelled them."""
    numeric = [_readings(code)[0] for code in codes]
    return np.where(np.isin(values, numeric), np.nan, values) if codes else values


def suspected_codes(table: Floats) -> np.ndarray:
    """Mark the numbers, such as -99, that are usual codes and far from their column."""
    coded = np.isin(table, _CODES)
    suspected = coded & _far_from(table, np.where(coded, np.nan, table))
    # Among thousands of skewed counts, some column's outlier is 99 by chance. Then
    # other whole numbers of that size are outliers too, and more often.
    largest = np.fmax.reduce(table)
    far = _far_from(largest, np.where(table == largest, np.nan, table))
    outliers = largest[far & (largest % 1 == 0) & ~np.isin(largest, _CODES)]
    for code in np.unique(table[suspected]):
        alike = ((outliers > code / 2) & (outliers < 2 * code)).sum()
        if alike > 2 * (suspected & (table == code)).any(axis=0).sum():
            suspected &= table != code
    return suspected


def _far_from(values: Floats, others: Floats) -> np.ndarray:
    low, high = np.fmin.reduce(others), np.fmax.reduce(others)
    # A small code, such as 9, is a likely value too, so it must lie farther out.
    margin = np.where(abs(values) < 99, high - low, 0)
    above = (values > 0) & (values >= np.maximum(high + margin, 1.5 * high))
    # The 3 spares a scale of -1, 0 and 1.
    below = (values < 0) & (values <= low - 3)
    below &= (low >= 0) | (values <= np.minimum(low - margin, 1.5 * low))
    return np.asarray(above | below)


def _words(cells: np.ndarray, values: Floats) -> list[int]:
    unread = np.flatnonzero(np.isnan(values).all(axis=1)).tolist()
    return [i for i in unread if not is_gap(cells[i], among_numbers=True)]


def is_text(cells: np.ndarray, values: Floats) -> bool:
    """Return whether a column is words or codes, and not measurements with a slip."""
    read = values[~np.isnan(values).all(axis=1)]
    words = _words(cells, values)
    if not words:
        return not len(read)
    found = np.unique(np.fmax(*read.T))
    measured = len(found) > FEW_LEVELS or (found % 1).any()
    coded = all(spell(cells[i]).isdigit() for i in words)  # 001, 002, ... 250
    return not measured or coded or len(words) > len(read)


def is_percent(cells: np.ndarray) -> np.ndarray:
    """Mark the cells that end in a percent sign."""
    return np.array(
        [isinstance(c, str) and c.endswith(("%", "％")) for c in cells], bool
    )


def numbers(
    name: str, cells: np.ndarray, values: Floats, styles: list[int], places: list[str]
) -> Floats:
    """Return a column as numbers, or refuse the first cell that is in doubt.

    `values` holds its `readings`, and `styles` the decimal marks of the whole table.
    """

    def refuse(i: np.intp | int, problem: str) -> ValueError:
        return ValueError(f"{name!r} has {spell(cells[i])!r} in {places[i]}, {problem}")

    if words := _words(cells, values):
        raise refuse(
            words[0],
            "among numbers. Write a plain number, or empty the cell. If it marks a "
            "missing value, name it in read_table's missing=.",
        )
    unread = np.isnan(values).all(axis=1)
    percent = is_percent(cells)
    if percent.any() and (bare := ~percent & ~unread & (values[:, 0] != 0)).any():
        raise refuse(bare.argmax(), "but % in other cells. Write % in all or in none.")
    own = _styles_shown(values)
    if len(own) == 2:
        rarer = min(np.isnan(values[~unread]).T, key=np.sum)
        raise refuse(
            np.flatnonzero(~unread)[rarer.argmax()],
            "but another decimal mark in other cells. Use one mark throughout.",
        )
    differ = np.flatnonzero(np.abs(values[:, 0] - values[:, 1]) > 0)
    if len(differ) and len(own or styles) != 1:
        raise refuse(
            differ[0],
            "which may be {:g} or {:g}. ".format(*values[differ[0]])
            + "Save the table as .xlsx, or pass "
            "pandas.read_csv(..., decimal=..., thousands=...).",
        )
    return values[:, (own or styles or [0])[0]]


def level_key(text: str) -> str:
    """Return what the spellings of one level have in common."""
    return text if _GENOTYPE.fullmatch(text) else loosely(text)


def levels(
    cells: Iterable[Cell], key: Callable[[str], str] = level_key
) -> tuple[list[str | None], dict[str, str]]:
    """Give each word its most common spelling; also return the spellings replaced."""
    texts = [None if is_gap(cell) else spell(cell) for cell in cells]
    usual: dict[str, str] = {}
    spelled = {}
    for text, _ in Counter(filter(None, texts)).most_common():
        spelled[text] = usual.setdefault(key(text), text)
    changed = {old: new for old, new in spelled.items() if old != new}
    return [text and spelled[text] for text in texts], changed


def are_dates(words: Sequence[str | None]) -> bool:
    """Return whether most of the words are dates."""
    known = list(filter(None, words))
    return 2 * sum(bool(_DATE.fullmatch(word)) for word in known) > len(known)


def mostly_differ(words: Sequence[str | None]) -> bool:
    """Return whether the words differ in most rows, as names and free text do."""
    known = list(filter(None, words))
    count = len(set(known))
    return count == len(words) > 2 or count > max(5, len(known) / 2)
