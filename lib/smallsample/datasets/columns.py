"""What a column of cells holds: numbers, the levels of a category, or an identifier."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from smallsample.core.checks import Floats
from smallsample.datasets.sheets import NARROW, Cell, loosely, spell

FEW_LEVELS = 10

# "None" and "-" are missing only among numbers: elsewhere they are likely levels.
_GAP = re.compile(r"NA|na|NaN|nan|<NA>|\?+|##+|#[A-Z/0]+[!?]|(?i:#?n/a|null)")
_GAP_IN_NUMBERS = re.compile(r"[-–—.]+|none|missing|[+-]?inf(inity)?", re.IGNORECASE)
_GENOTYPE = re.compile(r"([a-z])\1", re.IGNORECASE)  # AA, Aa and aa differ.
_UNIT = "patient|subject|sample|participant|specimen|record|row|case|animal|donor"
_IDENTIFIER = re.compile(
    rf"(?i:({_UNIT})[ _.-]?(id|no\.?|nr\.?|number|name|code|#)|(.*[ _.-])?id"
    r"|patient|subject|sample|participant|row|index|mrn|#|no\.?|nr\.?|number"
    r"|pt?id|u?subjid|unnamed: \d+)|.*[a-z]I[Dd]"
)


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
    return [
        float(cell.translate(plain)) if pattern.fullmatch(cell) else math.nan
        for pattern, plain in _STYLES
    ]


def readings(cells: np.ndarray) -> Floats:
    """Return each cell's value with a decimal point and with a decimal comma, or NaN.

    The two lie along a new last axis.
    """
    codes, distinct = pd.factorize(cells.ravel())
    values = np.array([_readings(cell) for cell in distinct])
    values[np.isinf(values)] = np.nan
    return np.asarray(values[codes].reshape(*cells.shape, 2))


def styles_shown(values: Floats) -> list[int]:
    """List the decimal marks (0 a point, 1 a comma) that some cell must have."""
    valid = ~np.isnan(values.reshape(-1, 2))
    return [s for s in (0, 1) if (valid[:, s] & ~valid[:, 1 - s]).any()]


def is_gap(cell: Cell, *, among_numbers: bool = False) -> bool:
    """Return whether the cell is empty, or a usual mark of a missing value."""
    text = spell(cell)
    marked = _GAP.fullmatch(text) or among_numbers and _GAP_IN_NUMBERS.fullmatch(text)
    return text == "" or bool(marked)


def numbers(
    name: str, cells: np.ndarray, values: Floats, styles: list[int], places: list[str]
) -> Floats | None:
    """Return the column as numbers, or None if it is text.

    `values` holds its `readings`, and `styles` the decimal marks of the whole table.
    """

    def refuse(i: np.intp | int, problem: str) -> ValueError:
        return ValueError(f"{name!r} has {spell(cells[i])!r} in {places[i]}, {problem}")

    unread = np.isnan(values).all(axis=1)
    words = [
        i for i in np.flatnonzero(unread) if not is_gap(cells[i], among_numbers=True)
    ]
    if unread.all():
        return None
    if words:
        found = np.unique(np.fmax(*values[~unread].T))
        measured = len(found) > FEW_LEVELS or (found % 1).any()
        coded = all(spell(cells[i]).isdigit() for i in words)  # 001, 002, ... 250
        if measured and not coded and len(words) <= (~unread).sum():
            raise refuse(
                words[0], "among numbers. Write a plain number, or empty the cell."
            )
        return None
    own = styles_shown(values)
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
            + "Save the table as .xlsx, or pass pandas.read_csv(..., decimal=...).",
        )
    return values[:, (own or styles or [0])[0]]


def levels(cells: Sequence[Cell]) -> tuple[list[str | None], dict[str, str]]:
    """Give each word its most common spelling; also return the spellings replaced."""
    texts = [None if is_gap(cell) else spell(cell) for cell in cells]
    usual: dict[str, str] = {}
    spelled = {}
    for text, _ in Counter(filter(None, texts)).most_common():
        key = text if _GENOTYPE.fullmatch(text) else loosely(text)
        spelled[text] = usual.setdefault(key, text)
    changed = {old: new for old, new in spelled.items() if old != new}
    return [text and spelled[text] for text in texts], changed


def is_named_as_identifier(name: str) -> bool:
    """Return whether a heading is like "ID", "patient" or "Sample no."."""
    return bool(_IDENTIFIER.fullmatch(name))


def counts_rows(values: Floats) -> bool:
    """Return whether these whole numbers only rise, or are a shuffled 1, 2, 3."""
    rising = len(values) >= FEW_LEVELS and (np.diff(values) > 0).all()
    return bool(rising or (np.diff(np.sort(values)) == 1).all())


def may_identify(values: Floats) -> bool:
    """Return whether these are many whole numbers, nearly all different or sorted."""
    known = values[~np.isnan(values)]
    if (known % 1 != 0).any():
        return False
    count = len(set(known))
    return count > 5 and bool(count > 0.9 * len(known) or (np.diff(known) >= 0).all())
