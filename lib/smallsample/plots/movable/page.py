"""Pack a figure's data, its script and a still picture into one piece of HTML."""

import base64
import io
import json
from collections.abc import Sequence
from html import escape
from importlib import resources
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from smallsample.core import checks
from smallsample.core.checks import Floats
from smallsample.core.hyperplane import Hyperplane
from smallsample.plots import style

MOST_ROWS = 20_000  # Every row travels with the page.

# The picture shows unless the script runs, so it survives whatever strips scripts.
_HTML = """\
<div class="smallsample-movable tex2jax_ignore mathjax_ignore" data-figure="{kind}">
<img class="mv-still" alt="{alt}" style="max-width:100%"
 src="data:image/png;base64,{png}">
<style>{css}</style>
<script type="application/json">{data}</script>
<script>(() => {{
"use strict";
{script}
mount("{kind}", figure);
}})();</script>
</div>"""


class Movable:
    """A figure that moves where scripts run, and is a still picture elsewhere."""

    def __init__(self, kind: str, data: dict, still: Figure, alt: str) -> None:
        picture = io.BytesIO()
        still.savefig(picture, format="png")
        plt.close(still)
        self._alt = alt
        self._png = base64.b64encode(picture.getvalue()).decode()
        data = data | {"classColors": style.CLASS_COLORS}
        text = json.dumps(_plain(data), separators=(",", ":"), allow_nan=False)
        self._html = _HTML.format(
            kind=kind,
            alt=escape(alt),
            png=self._png,
            css=_asset("style.css"),
            data=text.replace("<", "\\u003c"),  # So that no name can end the script.
            script=_asset("shared.js") + _asset(f"{kind}.js"),
        )

    def __repr__(self) -> str:
        return self._alt

    def _repr_html_(self) -> str:
        return self._html

    def _repr_png_(self) -> str:
        return self._png


def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


def _plain(value: Any) -> Any:
    """Return `value` in JSON's types, with short numbers and null for NaN."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return None if np.isnan(value) else float(f"{value:.7g}")
    return value


def checked_states(
    states: Any,
    *,
    keys: Sequence[str] = (),
    numbers: Sequence[str] = (),
    others: Sequence[str] = (),
    name: str = "states",
) -> pd.DataFrame:
    """Return a copy with these columns, and one row for each combination of keys."""
    try:
        table = pd.DataFrame(states).reset_index(drop=True)
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be a DataFrame or a list of dicts.") from None
    needed = list(dict.fromkeys([*keys, *numbers, *others]))
    if missing := [column for column in needed if column not in table]:
        raise ValueError(f"{name} must have the columns {needed}; it lacks {missing}.")
    checks.count(f"the number of rows of {name}", len(table), most=MOST_ROWS)
    for column in numbers:
        table[column] = checks.floats(f"{name}[{column!r}]", table[column])
    if keys := list(keys):
        is_complete = len(table) == table[keys].nunique().prod()
        if not is_complete or table.duplicated(keys).any():
            raise ValueError(f"{name} must have each combination of {keys} once.")
    return table


def unit_plane(name: str, plane: Any) -> Floats:
    """Return (w1, w2, b) with a normal of length 1, or 0 for a constant classifier."""
    if hasattr(plane, "coef_") and hasattr(plane, "intercept_"):
        plane = Hyperplane.from_estimator(plane)
    if not isinstance(plane, Hyperplane) or len(plane.w) != 2:
        raise ValueError(
            f"{name} must be a Hyperplane or a fitted linear classifier, of 2 features."
        )
    return np.append(plane.w, plane.b) / (np.hypot(*plane.w) or 1)


def nearest(values: Any, target: float) -> int:
    """Return the index of the value nearest to `target`."""
    return int(np.abs(np.asarray(values) - target).argmin())


def point(name: str, value: Any) -> Floats:
    """Return a pair of finite numbers."""
    pair = checks.floats(name, value, ndim=1)
    if len(pair) != 2:
        raise ValueError(f"{name} must be a pair of numbers; got {len(pair)}.")
    return pair
