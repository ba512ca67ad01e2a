"""Prose with computed values in it, as a cell's output."""

import re
import string
from typing import Any

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


class Prose:
    """Shows as Markdown in a notebook and as text elsewhere."""

    def __init__(self, parts: list[str]) -> None:
        self._parts = parts

    def __repr__(self) -> str:
        return "".join(self._parts)

    def _repr_markdown_(self) -> str:
        parts = self._parts.copy()
        parts[1::2] = [_as_text(value) for value in parts[1::2]]
        return "".join(parts)


def prose(*parts: Any) -> Prose:
    """Return a paragraph to end a cell with, from Markdown and values in turn.

    A value shows as `print` would show it, and is never read as Markdown or HTML.

    Examples
    --------
    >>> from smallsample import plots
    >>> plots.prose("The error is ", 0.25, " at $n$ = ", 60, ".")
    The error is 0.25 at $n$ = 60.
    """
    return Prose([str(part) for part in parts])


def _as_text(value: str) -> str:
    def entity(mark: re.Match[str]) -> str:
        if mark[0] == "$":  # Alone in its element, it cannot open a formula.
            return '<span class="tex2jax_ignore mathjax_ignore">&#36;</span>'
        return mark[0] if mark[0] in ".,%" else f"&#{ord(mark[0])};"

    return _PUNCTUATION.sub(entity, " ".join(value.splitlines()))
