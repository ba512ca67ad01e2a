"""Turn the outcome of a criterion into a verdict."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smallsample.claims.criteria import ALMOST_EVERY, NOISY_EVERY, Z95, Interval
from smallsample.core import checks

MEANINGS = {
    "replicated": "The share reaches what the paper's wording asks.",
    "depends": (
        "The share reaches it under some usual values of a setting that the paper "
        "omits, and falls short under others."
    ),
    "partly": "The share is more than half, but less than the wording asks.",
    "not replicated": "The share is half or less, or the claim's one test fails.",
    "inconclusive": "Noise leaves two verdicts open, or the data are too few to tell.",
    "erratum": "Wrong as printed; the chapter shows a correction or counterexample.",
    "redrawn": (
        "A figure regenerated from our own run; the paper's values were not "
        "available to compare."
    ),
}
NEEDS_A_CAUSE = ("depends", "partly", "not replicated")

# For each way of wording a claim: the least share of cases, and that share in words.
_QUOTAS = {
    "most": (np.nextafter(0.5, 1), "more than half"),
    "almost all": (ALMOST_EVERY, f"{ALMOST_EVERY:.0%}"),
    "noisy": (NOISY_EVERY, f"{NOISY_EVERY:.0%}"),
    "exact": (1.0, "all"),
}
_REDRAWS = 2000


@dataclass(frozen=True)
class Verdict:
    """A verdict's name, and in words the criterion that gave it.

    Attributes
    ----------
    held, of, close : int or None
        If it counts cases: how many held, how many were decided, and how many more
        were too close to call. Its share is ``held / of``.
    low, high : float or None
        The share's 95% interval, if the cases are noisy.
    between : (str, str) or None
        The worst and the best verdict that an inconclusive one leaves open.
    halved, doubled : str or None
        Its name at half and at twice its threshold; see `with_threshold`.
    """

    name: str
    criterion: str
    held: int | None = None
    of: int | None = None
    halved: str | None = None
    doubled: str | None = None
    close: int | None = None
    low: float | None = None
    high: float | None = None
    between: tuple[str, str] | None = None


def holds(condition: bool | Interval, criterion: str) -> Verdict:
    """Return "replicated" if the condition is true, and else "not replicated".

    An `Interval` stands for the condition that its quantity is above 0. If it includes
    0, the verdict is "inconclusive".
    """
    if not isinstance(condition, Interval):
        return _either(condition, "replicated", "not replicated", criterion)
    worst, best = (holds(end > 0, "").name for end in (condition.low, condition.high))
    return _spanning(worst, best, criterion.rstrip("."))


def inconclusive(reason: str) -> Verdict:
    """Return the verdict on a claim that the data are too few to test."""
    return _spanning("not replicated", "replicated", reason.rstrip("."))


def erratum(wrong: bool, criterion: str) -> Verdict:
    """Return "erratum" if the printed statement is wrong, and else "replicated"."""
    return _either(wrong, "erratum", "replicated", criterion)


def redrawn(complete: bool, criterion: str) -> Verdict:
    """Return "redrawn" if our figure meets the criterion, else "not replicated"."""
    return _either(complete, "redrawn", "not replicated", criterion)


def cases(
    outcomes: ArrayLike,
    criterion: str,
    *,
    wording: str = "exact",
    se: ArrayLike | None = None,
    paper_se: ArrayLike = 0.0,
) -> Verdict:
    """Count the cases in which a claim holds, and judge it by the paper's wording.

    Parameters
    ----------
    outcomes : array of bool, or of float
        Whether each case holds. With `se`, by how much: above 0 if it holds.
    criterion : str
        What it takes for one case to hold.
    wording : {"exact", "noisy", "almost all", "most"}
        A claim with no qualifier needs every case if it is about exact quantities, and
        95% if it is about noisy measurements. "Almost all" needs 90%, and "most" more
        than half.
    se, paper_se : array of float, optional
        Each outcome's standard error from our run, and from any number of the paper's
        that it is set against. An outcome whose 95% interval includes 0 is too close
        to call, and counts for neither side. The share's interval comes from redrawing
        the outcomes, independently, with our standard errors.

    Returns
    -------
    Verdict
        "replicated" if enough cases hold. Short of that, "partly" if more than half
        hold, and else "not replicated". "inconclusive" if the two ends of the share's
        interval give different verdicts.

    Examples
    --------
    >>> from smallsample import claims
    >>> verdict = claims.cases([True, True, False], "3NN wins", wording="most")
    >>> verdict.name, verdict.held, verdict.of
    ('replicated', 2, 3)
    """
    quota, needed = _QUOTAS[checks.choice("wording", wording, _QUOTAS)]

    def name(share: float) -> str:
        short = "partly" if share > 0.5 else "not replicated"
        return "replicated" if share >= quota else short

    if se is None:
        if (exact := np.asarray(outcomes)).dtype != bool or exact.size == 0:
            raise ValueError(
                "outcomes must hold one or more values, each True or False."
            )
        tally: dict[str, Any] = {"held": int(exact.sum()), "of": exact.size}
        ends = [exact.sum() / exact.size] * 2
    else:
        tally = _noisy_tally(outcomes, se, paper_se)
        ends = [tally["low"], tally["high"]]
    count = f"{tally['held']} of {tally['of']} hold"
    if tally.get("close"):
        count += f", apart from {tally['close']} too close to call"
    text = f"{criterion.rstrip('.')} ({count}; the claim needs {needed})"
    return replace(_spanning(name(ends[0]), name(ends[1]), text), **tally)


def across(outcomes: Mapping[str, bool | Verdict], criterion: str) -> Verdict:
    """Judge a claim under several values of a setting that the paper omits.

    Each value's outcome is True, False or a verdict, and the default value comes first.
    The result is "depends" if the claim holds under some values only. Its share is the
    default's, unless the claim fails under every value: then the verdict and the share
    are those of the value that is most favorable to it.
    """
    by_setting = {
        str(setting): outcome if isinstance(outcome, Verdict) else holds(outcome, "")
        for setting, outcome in dict(outcomes).items()
    }
    if not by_setting:
        raise ValueError("outcomes must hold one or more values, each True or False.")
    spans = [each.between or (each.name, each.name) for each in by_setting.values()]
    sides: dict[str, list[str]] = {"Fails": [], "Is undecided": [], "Holds": []}
    for (setting, outcome), span in zip(by_setting.items(), spans):
        count = f" ({outcome.held} of {outcome.of})" if outcome.of else ""
        list(sides.values())[span.count("replicated")].append(setting + count)
    lists = [f"{side} for: {'; '.join(s)}" for side, s in reversed(sides.items()) if s]
    worst, best = (_jointly(set(names)) for names in zip(*spans))
    shares = {k: (v.held or 0) / (v.of or 1) for k, v in by_setting.items()}
    shown = next(iter(shares))
    if best not in ("replicated", "depends"):
        shown = max(shares, key=lambda setting: shares[setting])
    if by_setting[shown].of:
        lists.append(f"The share shown is for: {shown}")
    joint = _spanning(worst, best, ". ".join([criterion.rstrip("."), *lists]))
    fields: dict[str, Any] = {"name": joint.name, "criterion": joint.criterion}
    return replace(by_setting[shown], **fields, between=joint.between)


def with_threshold(judge: Callable[[Any], Verdict], threshold: Any) -> Verdict:
    """Return ``judge(threshold)``, noting its name at half and twice the threshold.

    Examples
    --------
    >>> from smallsample import claims
    >>> verdict = claims.with_threshold(
    ...     lambda little: claims.holds(0.015 <= little, "The gain is little"), 0.02
    ... )
    >>> verdict.halved, verdict.name, verdict.doubled
    ('not replicated', 'replicated', 'replicated')
    """
    verdict, halved, doubled = map(judge, (threshold, threshold / 2, threshold * 2))
    return replace(verdict, halved=halved.name, doubled=doubled.name)


def _jointly(names: set[str]) -> str:
    if "replicated" in names:
        return "depends" if len(names) > 1 else "replicated"
    return "partly" if names & {"partly", "depends"} else "not replicated"


def _spanning(worst: str, best: str, criterion: str) -> Verdict:
    if worst == best:
        return Verdict(best, criterion)
    return Verdict("inconclusive", criterion, between=(worst, best))


def _noisy_tally(leads: ArrayLike, se: ArrayLike, theirs: ArrayLike) -> dict[str, Any]:
    if np.asarray(leads).dtype == bool:
        raise ValueError("With se, outcomes must say by how much each case holds.")
    columns = map(np.ravel, np.broadcast_arrays(leads, se, theirs))
    lead, ours, theirs = checks.floats("outcomes and se", list(columns), ndim=2)
    noise = np.random.default_rng(0).standard_normal((_REDRAWS, len(lead)))
    noise[0] = 0  # The first row is the run itself.
    redrawn, reach = lead + ours * noise, Z95 * np.hypot(ours, theirs)
    held = (redrawn >= reach).sum(axis=1)
    of = held + (redrawn < -reach).sum(axis=1)
    # A redraw that decides no case leaves every share open.
    lows, highs = (np.where(of, held / of.clip(1), end) for end in (0, 1))
    return {
        "held": int(held[0]),
        "of": int(of[0]),
        "close": int(len(lead) - of[0]),
        "low": float(min(lows[0], np.quantile(lows, 0.025, method="lower"))),
        "high": float(max(highs[0], np.quantile(highs, 0.975, method="higher"))),
    }


def _either(condition: Any, yes: str, no: str, criterion: str) -> Verdict:
    name = yes if checks.flag("The condition", condition) else no
    return Verdict(name, criterion.rstrip("."))
