"""How a claim's record reads: a box in its chapter, and a row in the closing table.

Styles are inline, because a downloaded notebook has no style sheet.
"""

import sys
from collections.abc import Iterable
from html import escape
from typing import Any

Record = dict[str, Any]

_BOX = "border-left:4px solid #888;padding:0.4em 0.9em;margin:0.4em 0"


def share(held: int, of: int) -> str:
    """Return a count as a percentage that never rounds to all or to none."""
    percent = round(100 * held / of)
    return f"{percent if held in (0, of) else min(max(percent, 1), 99)}%"


def outcomes(record: Record) -> dict[str, tuple[str, str]]:
    """Return each protocol's verdict, and its share of cases if it counts any."""
    found = {}
    for protocol, verdict, held, of in (
        ("As published", "verdict", "held", "of"),
        ("Today", "today", "held_today", "of_today"),
    ):
        if record[verdict]:
            count = record[of] and f"{share(record[held], record[of])} of {record[of]}"
            found[protocol] = record[verdict], count or ""
    return found


def findings(record: Record) -> dict[str, str]:
    """Return the lines that every reader should see, by their labels."""
    lines = {
        "The paper": record["paper"],
        "As published" if record["today"] else "We found": record["ours"],
        "Today": record["ours_today"],
        "Cause": record["cause"],
    }
    return {label: text for label, text in lines.items() if text}


def criteria(record: Record) -> dict[str, str]:
    """Return the lines that say how the claim was judged, by their labels."""
    lines = {}
    for suffix, label, verdict in (("", "", "verdict"), ("_today", " today", "today")):
        if record[verdict]:
            halved, doubled = record[f"halved{suffix}"], record[f"doubled{suffix}"]
            text = f"{record[f'criterion{suffix}']}."
            if halved == doubled == record[verdict]:
                text += " The verdict survives half and twice our threshold."
            elif halved:
                text += f" At half our threshold: {halved}. At twice: {doubled}."
            lines[f"Criterion{label}"] = text
    return lines


def show_verdict(record: Record, data: dict[str, Any]) -> None:
    """Display a claim's box, with `data` for the build to gather."""
    draft = "" if record["final"] else " (not final)"
    badges = {
        protocol: _badge(verdict, count, draft)
        for protocol, (verdict, count) in outcomes(record).items()
    }
    if record["today"]:
        verdicts = " ".join(f"<span>{k}: {badge}</span>" for k, badge in badges.items())
    else:
        verdicts = badges["As published"]
    html = (
        f'<div class="smallsample-claim" data-verdict="{record["verdict"]}" '
        f'style="{_BOX}"><div class="claim-heading">'
        f"<strong>{escape(record['title'])}.</strong> {verdicts}</div>"
        f"{_labeled(findings(record))}<details><summary>How it was judged</summary>"
        f"{_labeled(criteria(record))}</details></div>"
    )
    today = f", and today {record['today']}" if record["today"] else ""
    heading = f"{record['verdict'].capitalize()}{today}{draft}: {record['title']}"
    lines = [
        f"{k}: {text}" for k, text in (findings(record) | criteria(record)).items()
    ]
    show({"text/plain": "\n".join([heading, *lines]), "text/html": html, **data})


def show_summary(records: Iterable[Record]) -> None:
    """Display a row for each claim, with a column for each protocol in use."""
    by_title = {record["title"]: outcomes(record) for record in records}
    has_today = any("Today" in found for found in by_title.values())
    protocols = ["As published", "Today"] if has_today else ["As published"]
    header = "".join(f"<th>{name}</th>" for name in ["The paper's claim", *protocols])
    rows, lines = [], []
    for title, found in by_title.items():
        cells = [_badge(*found[p]) if p in found else "the same" for p in protocols]
        rows.append(f"<tr><td>{'</td><td>'.join([escape(title), *cells])}</td></tr>")
        lines.append(f"{title}: {', and today '.join(v for v, _ in found.values())}")
    html = (
        f'<table class="claim-table"><thead><tr>{header}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table>"
    )
    show({"text/plain": "\n".join(lines), "text/html": html})


def show_notice(notice: str) -> None:
    """Display a warning about the run as a whole, or about its prose."""
    html = f'<div style="{_BOX}"><strong>{escape(notice)}</strong></div>'
    show({"text/plain": notice, "text/html": html})


def show(bundle: dict[str, Any]) -> None:
    """Display an output's formats in a notebook, or print its text anywhere else."""
    ipython = sys.modules.get("IPython")  # Always loaded in a notebook.
    if ipython is not None and ipython.get_ipython() is not None:
        ipython.display.display(bundle, raw=True)
    elif "text/plain" in bundle:
        print(bundle["text/plain"])


def _badge(verdict: str, count: str, draft: str = "") -> str:
    kind = verdict.replace(" ", "-")
    badge = f'<strong class="verdict is-{kind}">{verdict}{draft}</strong>'
    return f'{badge} <small class="share">{count}</small>' if count else badge


def _labeled(lines: dict[str, str]) -> str:
    return "".join(
        f"<div><em>{label}:</em> {escape(text)}</div>" for label, text in lines.items()
    )
