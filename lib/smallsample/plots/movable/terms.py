"""Each rule's error in three terms, as the reader slides n and χ."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from smallsample.claims.criteria import Z95
from smallsample.core import checks
from smallsample.plots import basic, style
from smallsample.plots.movable import page

_KEYS = ["setting", "n", "chi", "rule"]
_FIELDS = ["error", "se", "bayes", "constraint", "design", "contender"]


def error_terms(states: Any, *, start: tuple[float, float]) -> page.Movable:
    """Return bars that split each rule's error, and a map of which rule wins.

    Parameters
    ----------
    states : DataFrame or list of dicts
        A row for each combination of ``n``, ``chi``, ``rule`` and, optionally, a named
        ``setting``. Its other columns are ``error`` and its ``se``; the terms
        ``bayes``, ``constraint`` and ``design``, the last two NaN where only their sum
        is known; and ``contender``, true for the rule of least error and for any that
        is too close to it to call. An optional ``letter`` replaces the rule's initial
        on the map. There may be up to 20,000 rows.
    start : pair of numbers
        The n and χ to show first, and in the still picture; the nearest are taken.

    Examples
    --------
    >>> import pandas as pd
    >>> import smallsample as ss
    >>> from smallsample.plots import movable
    >>> rules = {"3NN": ss.rules.NearestNeighbors(3)}
    >>> runs = [ss.chi_errors(rules, n=n, chi=12).assign(n=n) for n in (20, 60)]
    >>> states = pd.concat(runs).assign(constraint=0, contender=True)
    >>> checkerboard = ss.grids.configurations((3, 3), 12)
    >>> states["bayes"] = ss.grids.bayes_errors(checkerboard, 1 / 6).mean()
    >>> states["design"] = states["error"] - states["bayes"]
    >>> figure = movable.error_terms(states, start=(60, 12))
    """
    table = _checked(states)
    levels = {
        key: sorted(set(table[key])) if key in ("n", "chi") else [*table[key].unique()]
        for key in _KEYS
    }
    table = table.set_index(_KEYS).reindex(pd.MultiIndex.from_product(levels.values()))
    shape = [len(values) for values in levels.values()]
    n, chi = map(page.nearest, (levels["n"], levels["chi"]), page.point("start", start))
    rows = np.reshape(table[_FIELDS].to_dict("records"), shape)
    data = levels | {
        "start": [n, chi],
        "colors": [style.color(rule) for rule in levels["rule"]],
        "letters": table["letter"].iloc[: shape[-1]].tolist(),
        "constraintColor": style.color("Best hyperplane"),
        "z95": Z95,
        "states": rows,
    }
    first = pd.DataFrame(list(rows[0, n, chi]), index=levels["rule"])
    where = f"n = {levels['n'][n]:g}, χ = {levels['chi'][chi]:g}"
    where = ", ".join(filter(None, [levels["setting"][0], where]))
    leaders = first.index[first["contender"]]
    outcome = "Winner" if len(leaders) == 1 else "Too close to call"
    verdict = f"{outcome}: {', '.join(leaders)}"
    errors = ", ".join(f"{rule} {error:.3f}" for rule, error in first["error"].items())
    alt = f"Bars that split each rule's error at {where}: {errors}. {verdict}."
    return page.Movable("terms", data, _still(first, f"{where}\n{verdict}"), alt)


def _checked(states: Any) -> pd.DataFrame:
    numbers = ["n", "chi", "error", "se", "bayes"]
    table = page.checked_states(states, numbers=numbers, others=["rule", *_FIELDS])
    table["setting"] = table.get("setting", "")
    table = table.astype({"setting": str, "rule": str})
    table["letter"] = table.get("letter", table["rule"].str[:1]).map(str)
    table = page.checked_states(table, keys=_KEYS)
    table["contender"] = checks.binary("states['contender']", table["contender"]) == 1
    if not table.groupby(_KEYS[:3])["contender"].any().all():
        raise ValueError("states['contender'] must be true for some rule everywhere.")
    costs = table[["constraint", "design"]]
    known = costs.notna().any(axis=1)
    if known.any():
        name = "states['constraint'] and states['design'], unless both are NaN,"
        total = checks.floats(name, costs[known]).sum(axis=1) + table["bayes"][known]
        if not np.allclose(total, table["error"][known]):
            raise ValueError("states must have bayes + constraint + design = error.")
    return table.astype({"constraint": float, "design": float})


def _still(rows: pd.DataFrame, title: str) -> Figure:
    figure, ax = basic.axes(size=(7, 1.9 + 0.35 * len(rows)), xlabel="expected error")
    ink, gray = style.color("Bayes"), style.color("Best hyperplane")
    for place, (rule, row) in enumerate(rows.iterrows()):
        color = style.color(rule)
        if np.isnan(row.design):
            ax.barh(place, row.error, fc="white", ec=color, hatch="////")
        else:
            ax.barh(place, row.error, color=color)
            ax.barh(place, row.bayes + row.constraint, color=gray)
        ax.barh(place, row.bayes, color=ink)
        ax.errorbar(row.error, place, xerr=Z95 * row.se, color=ink, capsize=3)
    ax.set_yticks(range(len(rows)), rows.index, parse_math=False)
    ax.set_title(title, parse_math=False)
    ax.invert_yaxis()
    color = style.color(rows.index[0])
    keys = [
        Patch(color=ink, label="Bayes error"),
        Patch(color=gray, label="cost of constraint"),
        Patch(color=color, label="design cost (the rule's color)"),
    ]
    if rows["design"].isna().any():
        keys.append(Patch(fc="white", ec=gray, hatch="////", label="both, unsplit"))
    figure.legend(handles=keys, loc="outside lower center", ncols=4)
    return figure
