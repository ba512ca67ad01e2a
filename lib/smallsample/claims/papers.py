"""What the papers claim and the numbers that they print. None of it is ours."""

import tomllib
from importlib.resources import files
from typing import Any

import pandas as pd

from smallsample.core import checks


def catalog() -> dict[str, str]:
    """Return every claim's id with what its paper says, in our words."""
    return {claim: entry["paper"] for claim, entry in _read("statements.toml").items()}


def titles() -> dict[str, str]:
    """Return every claim's id with the few plain words by which the book calls it."""
    return {claim: entry["title"] for claim, entry in _read("statements.toml").items()}


def printed(name: str) -> Any:
    """Return numbers as a paper prints them: a DataFrame for a table, else a dict.

    A table's errors are in percent, and its standard errors are under the same name
    with ``-se`` added.

    Examples
    --------
    >>> from smallsample import claims
    >>> float(claims.printed("tk-table3").loc["sonar", "Logistic"])
    25.07
    >>> claims.printed("ad-counts")
    {'two_d': 254, 'three_d': 67108862}
    """
    entries = _read("printed.toml")
    entry = entries[checks.choice("name", name, entries)]
    if "rows" not in entry:
        return entry
    table = pd.DataFrame(entry["rows"], columns=entry["columns"])
    return table.set_index(entry["columns"][0])


def _read(file_name: str) -> dict[str, Any]:
    source = files("smallsample.claims") / file_name
    return tomllib.loads(source.read_text(encoding="utf-8"))
