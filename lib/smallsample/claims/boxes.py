"""How a claim's record reads: a box in its chapter, and a row in the closing table.

Styles are inline, because a downloaded notebook has no style sheet.
"""

import sys
from collections.abc import Callable, Iterable
from html import escape
from typing import Any

Record = dict[str, Any]

_BOX = "border-left:4px solid #888;padding:0.4em 0.9em;margin:0.4em 0"


def share(held: int, of: int) -> str:
    """Return a count as a percentage that never rounds to all or to none."""
    percent = round(100 * held / of)
    return f"{percent if held in (0, of) else min(max(percent, 1), 99)}%"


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
                text += " The verdict is the same if we halve or double our threshold."
            elif halved:
                text += (
                    f" If we halve our threshold, the verdict is “{halved}”."
                    f" If we double it, the verdict is “{doubled}”."
                )
            lines[f"Criterion{label}"] = text
    return lines


def badge(verdict: str, text: str = "") -> str:
    """Return a verdict's name, or other text, in the verdict's color."""
    kind = verdict.replace(" ", "-")
    return f'<span class="verdict is-{kind}">{text or verdict}</span>'


def badges(record: Record) -> dict[str, str]:
    """Return each protocol's badge, and its share of cases if it counts any."""
    found = {}
    for protocol, verdict, suffix in (
        ("As published", record["verdict"], ""),
        ("Today", record["today"], "_today"),
    ):
        held, of, low, high, between = (
            record[field + suffix] for field in ("held", "of", "low", "high", "between")
        )
        if verdict:
            draft = "" if record["final"] else " (not final)"
            found[protocol] = badge(verdict, f"<b>{verdict}{draft}</b>")
        if between:
            found[protocol] += f" <small>between “{'” and “'.join(between)}”</small>"
        if of:
            ends = [round(100 * (end or 0)) for end in (low, high)]
            noise = f" ({ends[0]}\N{EN DASH}{ends[1]}%)" if ends[0] != ends[1] else ""
            found[protocol] += (
                f' <small class="share" style="--share:{held / of:.1%}">'
                f"held in {share(held, of)}{noise} of {of:,} cases</small>"
            )
    return found


def entry(record: Record, extra: str = "") -> str:
    """Return a claim's title, verdicts and evidence, with its criteria folded."""
    verdicts = badges(record)
    if record["today"]:
        verdicts = {key: f"{key}: {html}" for key, html in verdicts.items()}
    heading = " ".join(f"<span>{html}</span>" for html in verdicts.values())
    return (
        f'<div class="claim-heading"><strong>{escape(record["title"])}.</strong> '
        f"{heading}</div>{_labeled(findings(record))}{extra}"
        f'<details class="criteria"><summary>How it was judged</summary>'
        f"{_labeled(criteria(record))}</details>"
    )


def table(records: Iterable[Record], name: Callable[[Record], str]) -> str:
    """Return a row for each claim, with a column for each protocol in use."""
    verdicts = {name(record): badges(record) for record in records}
    has_today = any("Today" in found for found in verdicts.values())
    protocols = ["As published", "Today"] if has_today else ["As published"]
    header = "".join(f"<th>{text}</th>" for text in ["The paper’s claim", *protocols])
    rows = []
    for title, found in verdicts.items():
        cells = [title, *(found.get(key, "judged once") for key in protocols)]
        rows.append(f"<tr><td>{'</td><td>'.join(cells)}</td></tr>")
    return (
        f'<table class="claim-table"><thead><tr>{header}</tr></thead>'
        f"<tbody>{''.join(rows)}</tbody></table>"
    )


def show_verdict(record: Record, data: dict[str, Any]) -> None:
    """Display a claim's box, with `data` for the build to gather."""
    html = (
        f'<div class="smallsample-claim" data-verdict="{record["verdict"]}" '
        f'style="{_BOX}">{entry(record)}</div>'
    )
    lines = findings(record) | criteria(record)
    text = "\n".join([_headline(record), *(f"{k}: {v}" for k, v in lines.items())])
    show({"text/plain": text, "text/html": html, **data})


def show_summary(records: list[Record]) -> None:
    """Display the table that closes a chapter."""
    html = table(records, lambda record: escape(record["title"]))
    show({"text/plain": "\n".join(map(_headline, records)), "text/html": html})


def show_notice(notice: str, data: dict[str, Any] | None = None) -> None:
    """Display a warning about the run as a whole, or about its prose."""
    html = f'<div style="{_BOX}"><strong>{escape(notice)}</strong></div>'
    show({"text/plain": notice, "text/html": html, **(data or {})})


def show(bundle: dict[str, Any]) -> None:
    """Display an output's formats in a notebook, or print its text anywhere else."""
    ipython = sys.modules.get("IPython")  # Always loaded in a notebook.
    if ipython is not None and ipython.get_ipython() is not None:
        ipython.display.display(bundle, raw=True)
    elif "text/plain" in bundle:
        print(bundle["text/plain"])


def _headline(record: Record) -> str:
    today = f", and today {record['today']}" if record["today"] else ""
    draft = "" if record["final"] else " (not final)"
    return f"{record['verdict'].capitalize()}{today}{draft}: {record['title']}"


def _labeled(lines: dict[str, str]) -> str:
    return "".join(
        f"<div><em>{label}:</em> {escape(text)}</div>" for label, text in lines.items()
    )
