"""One execution of a chapter: its effort, its checks and its verdicts."""

import functools
import inspect
import io
import os
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import joblib
import pandas as pd

from smallsample.claims import boxes
from smallsample.claims.operands import compared_in
from smallsample.claims.papers import catalog, titles
from smallsample.claims.verdicts import MEANINGS, NEEDS_A_CAUSE, Verdict
from smallsample.core import checks

CLAIM_MIME_TYPE = "application/vnd.smallsample.claim+json"
RESULT_MIME_TYPE = "application/vnd.smallsample.result+json"
CHECK_MIME_TYPE = "application/vnd.smallsample.check+json"
EXPORT_MIME_TYPE = "application/vnd.smallsample.export+json"
_MOST_REPEATS = 10**7


def is_quick() -> bool:
    """Return whether SMALLSAMPLE_EFFORT asks for a quick preview."""
    effort = os.environ.get("SMALLSAMPLE_EFFORT") or "full"
    return checks.choice("SMALLSAMPLE_EFFORT", effort, ("full", "quick")) == "quick"


class Run:
    """Scale a chapter's experiments, back its prose and settle its claims.

    Checks and verdicts are final only at full effort and the chapter's default
    settings. Any other run says so, and shows its numbers.

    Parameters
    ----------
    default_settings : bool
        Whether the settings are those for which the chapter's prose was written.

    Attributes
    ----------
    quick : bool
        Whether the environment variable ``SMALLSAMPLE_EFFORT`` is ``quick``.
    final : bool
        Whether verdicts are final.
    """

    def __init__(self, *, default_settings: bool = True) -> None:
        self.quick = is_quick()
        self.final = bool(default_settings) and not self.quick
        self._records: dict[str, boxes.Record] = {}
        if not self.final:
            cause = "Quick preview, with few repeats" if self.quick else "New settings"
            boxes.show_notice(
                f"{cause}: no verdict is final, and the prose may not fit the run."
            )

    def repeats(self, full: int, *, quick: int) -> int:
        """Return the repeat count for this run's effort; each is at most 10 million."""
        full = checks.count("full", full, most=_MOST_REPEATS)
        quick = checks.count("quick", quick, most=_MOST_REPEATS)
        return min(quick, full) if self.quick else full

    def shared(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return the function, such that the book's build runs each call only once.

        Two notebooks share a call if the function's source and the arguments are the
        same, so its result must depend on nothing else. Outside the build, which names
        a folder in ``SMALLSAMPLE_SHARED``, this is the function itself.
        """
        if not (folder := os.environ.get("SMALLSAMPLE_SHARED")):
            return function
        cached = joblib.Memory(folder, verbose=0).cache(_call, ignore=["function"])
        source = inspect.getsource(function)
        return functools.wraps(function)(
            lambda *args, **kwargs: cached(function, source, args, kwargs)
        )

    def check(self, condition: Any, statement: str, **numbers: Any) -> None:
        """Back a statement that the prose makes.

        If it does not hold, a notice says so, with the values that the condition
        compares and any other `numbers`. The book's build lists the notices and fails.
        With ``SMALLSAMPLE_CHECKS=raise``, a final run raises an AssertionError instead.
        A quick preview is too rough to judge.
        """
        if condition or self.quick:
            return
        values = compared_in(inspect.stack(0)[1]) | numbers
        found = "; ".join(f"{name} is {value}" for name, value in values.items())
        where = "In this run" if self.final else "With your settings"
        notice = f"The text says that {statement}. {where}, that is not so"
        notice += f": {found}." if found else "."
        if self.final and os.environ.get("SMALLSAMPLE_CHECKS") == "raise":
            raise AssertionError(notice)
        failure = {"statement": statement, "numbers": found}
        boxes.show_notice(notice, {CHECK_MIME_TYPE: failure})

    def settle(
        self,
        claim: str,
        ours: str,
        verdict: Verdict,
        *,
        today: tuple[str, Verdict] | None = None,
        cause: str | None = None,
        candidate: str | None = None,
        evidence: str | None = None,
    ) -> None:
        """Show the paper's claim, what we measured and the verdict.

        The replication report is gathered from these outputs; no file is written.

        Parameters
        ----------
        claim : str
            An id from `catalog`.
        ours, verdict : str and Verdict
            What we measured by the paper's own protocol, and the verdict on it.
        today : (str, Verdict), optional
            The same pair by today's protocol, where that differs.
        cause, candidate : str, optional
            The one change that removes most of the discrepancy, or one that helps less
            or was picked afterwards, with the numbers before and after. They show only
            if a verdict falls short, and with no cause it is "Unexplained".
        evidence : str, optional
            The label of the figure or table that the book's report links to.
        """
        paper = catalog()[checks.choice("claim", claim, catalog())]
        if today is not None and not (isinstance(today, tuple) and len(today) == 2):
            raise ValueError("today must be a pair: what we measured, and its verdict.")
        record: boxes.Record = {"id": claim, "title": titles()[claim], "paper": paper}
        published = _fields(ours, verdict)
        modern = _fields(*today) if today else dict.fromkeys(published)
        record |= published | {"today": modern.pop("verdict")}
        record |= {f"{field}_today": value for field, value in modern.items()}
        falls_short = {record["verdict"], record["today"]} & set(NEEDS_A_CAUSE)
        cause = cause or "Unexplained."
        if candidate:
            cause += f" Candidate: {candidate}"
        self._records[claim] = record | {
            "cause": cause if falls_short else None,
            "evidence": evidence,
            "final": self.final,
        }
        boxes.show_verdict(
            self._records[claim], {CLAIM_MIME_TYPE: self._records[claim]}
        )

    def summary(self) -> None:
        """Show a table of the verdicts that this run has settled."""
        boxes.show_summary(list(self._records.values()))

    def publish(self, **results: str) -> None:
        """Offer formatted numbers to the book's other pages, by name."""
        boxes.show({RESULT_MIME_TYPE: {k: str(text) for k, text in results.items()}})

    def export(self, name: str, numbers: pd.DataFrame, figure: Any = None) -> None:
        """Offer a figure, or else the cell's table, as SVG, and its numbers as CSV.

        The book's build writes both files under this name, and links to them below the
        cell. An index is written only if it has a name.
        """
        csv = numbers.to_csv(index=any(numbers.index.names), lineterminator="\n")
        svg = io.StringIO()
        if figure is not None:
            figure.savefig(
                svg, format="svg", bbox_inches="tight", metadata={"Date": None}
            )
        boxes.show(
            {EXPORT_MIME_TYPE: {"name": name, "csv": csv, "svg": svg.getvalue()}}
        )


def _call(function: Callable[..., Any], source: str, args: Any, kwargs: Any) -> Any:
    return function(*args, **kwargs)  # `source` is here to be part of the cache's key.


def _fields(ours: str, verdict: Verdict) -> dict[str, Any]:
    if not isinstance(verdict, Verdict) or verdict.name not in MEANINGS:
        raise ValueError(
            "verdict must come from holds, cases, across, erratum or redrawn."
        )
    fields = asdict(verdict)
    return {"ours": ours, "verdict": fields.pop("name"), **fields}
