"""Captioned tables, and our numbers beside a paper's."""

import re
from html import escape

import numpy as np
import pandas as pd

from smallsample.core import checks

_MOST_DIGITS = 20
_MARK = "✗"
# Inline, because a downloaded notebook has no style sheet.
_MARKED = r'<td class="disagrees" style="background:#d55e0033"><b>\1</b></td>'


class Table:
    """A captioned table that shows as HTML in a notebook and as text elsewhere."""

    def __init__(self, frame: pd.DataFrame, caption: str, digits: int) -> None:
        self._frame, self._caption = frame, caption
        self._format = {"float_format": f"{{:z.{digits}f}}".format, "na_rep": "—"}

    def __repr__(self) -> str:
        return f"{self._caption}\n{self._frame.to_string(**self._format)}"

    def _repr_html_(self) -> str:
        opening, rest = self._frame.to_html(border=0, **self._format).split("\n", 1)
        rest = re.sub(r"<td>-(?=\d)", "<td>−", rest)
        rest = re.sub(f"<td>([^<]* {_MARK})</td>", _MARKED, rest)
        rest = re.sub("<td>(?=[^<]{40})", '<td class="sentence">', rest)  # It may wrap.
        return f"{opening}<caption>{escape(self._caption)}</caption>{rest}"


def table(frame: pd.DataFrame | pd.Series, caption: str, *, digits: int = 3) -> Table:
    """Return a captioned table, to end a cell with. Its text is never read as HTML.

    Numbers show `digits` decimals, up to 20.
    """
    digits = checks.count("digits", digits, least=0, most=_MOST_DIGITS)
    frame = pd.DataFrame(frame)
    if frame.index.dtype.kind == "f":  # Settings such as 0.008 must not be rounded.
        frame = frame.rename(index="{:g}".format)
    if frame.index.nlevels == frame.columns.nlevels == 1 and frame.index.name:
        # Puts the index's name in the header row instead of a row of its own.
        frame = frame.rename_axis(index=None, columns=frame.index.name)
    return Table(frame, caption, digits)


def comparison(
    ours: pd.DataFrame | pd.Series,
    printed: pd.DataFrame | pd.Series,
    caption: str,
    *,
    source: str,
    tolerance: float,
    unit: str = "points",
    digits: int = 1,
) -> Table:
    """Return our numbers beside a paper's, with each cell that disagrees marked.

    Parameters
    ----------
    ours, printed : DataFrame or Series
        `printed` must have every row and column of `ours`. NaN is a missing cell.
    caption : str
        What the numbers are. The source and the tolerance are added to it.
    source : str
        Where the paper prints its numbers, such as "Tong and Koller's Table 3".
    tolerance, unit : float and str
        A cell disagrees if the two numbers differ by more than this.
    digits : int
        The decimals to show, up to 20. Cells are compared before rounding.
    """
    ours, printed = pd.DataFrame(ours), pd.DataFrame(printed)
    try:
        if not all(map(pd.Index.equals, ours.axes, printed.axes)):  # Labels may repeat.
            printed = printed.loc[ours.index, ours.columns]
    except KeyError as error:
        raise ValueError(f"printed lacks a row or column of ours: {error}") from None
    tolerance = checks.positive("tolerance", tolerance)
    digits = checks.count("digits", digits, least=0, most=_MOST_DIGITS)

    def cell(mine: float, theirs: float) -> str:
        if np.isnan(mine) and np.isnan(theirs):
            return "—"
        a, b = ("—" if np.isnan(x) else f"{x:.{digits}f}" for x in (mine, theirs))
        return f"{a} ({b}) {_MARK}" if abs(mine - theirs) > tolerance else f"{a} ({b})"

    texts = np.vectorize(cell, otypes=[object])(
        ours.astype(float), printed.astype(float)
    )
    beyond = f"a difference of more than {tolerance:.3g} {unit}"
    if digits == 0 and tolerance <= 0.5 and not (ours % 1).any(axis=None):  # Counts.
        beyond = "any difference"
    key = f"Ours, with {source} in brackets. {_MARK} marks {beyond}."
    frame = pd.DataFrame(texts, ours.index, ours.columns)
    return table(frame, f"{caption.rstrip('.')}. {key}")
