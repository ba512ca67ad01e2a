"""Show the gathered verdicts, on the report page and wherever else they are listed.

A directive leaves a placeholder, which is filled once every chapter has run.
"""

from collections import Counter
from html import escape

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from booktools.findings import findings
from booktools.verdicts import Record, settled
from smallsample.claims import boxes
from smallsample.claims.criteria import CRITERIA
from smallsample.claims.papers import titles
from smallsample.claims.run import is_quick
from smallsample.claims.verdicts import MEANINGS

logger = logging.getLogger(__name__)

PAPERS = {"ad": "Attoor & Dougherty", "tk": "Tong & Koller"}
THEOREMS = {"theorem", "lemma", "proposition", "corollary"}
UNSETTLED = "not settled"
QUICK_NOTICE = (
    "This is a quick preview, with few repetitions. "
    "Its numbers are rough and none of its verdicts is final."
)


class Placeholder(nodes.General, nodes.Element):
    """Stands for a view of the verdicts."""


class Report(SphinxDirective):
    """``{replication-VIEW}``: the method of `View` by that name, on these arguments."""

    optional_arguments = len(titles())

    def run(self) -> list[nodes.Node]:
        if unknown := set(self.arguments) - {*PAPERS, *titles()}:
            raise self.error(f"no paper or claim has the id {min(unknown)}")
        view = self.name.removeprefix("replication-")
        return [Placeholder(view=view, arguments=self.arguments)]


class Key(SphinxDirective):
    """The library's table of ``verdicts`` or of ``criteria``."""

    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        heading, rows = {
            "verdicts": ("| Verdict | Meaning |", MEANINGS),
            "criteria": ("| The words | Our criterion |", CRITERIA),
        }[self.arguments[0]]
        lines = [heading, "|---|---|", *(f"| {a} | {b} |" for a, b in rows.items())]
        holder = nodes.Element()
        self.state.nested_parse(StringList(lines), self.content_offset, holder)
        return holder.children


class View:
    """Writes the HTML that stands on one page."""

    def __init__(self, app: Sphinx, page: str) -> None:
        self.app, self.page = app, page
        self.records = settled(app.env)

    def claims(self, *ids: str) -> str:
        """The named claims in full."""
        return "".join(f'<div class="report-entry">{self.entry(c)}</div>' for c in ids)

    def report(self, paper: str) -> str:
        """Every claim of a paper in full, each with an anchor."""
        return "".join(
            f'<div class="report-entry" id="report-{claim}">{self.entry(claim)}</div>'
            for claim in claims_of(paper)
        )

    def table(self, *ids: str) -> str:
        """A row for each named claim, with its paper, evidence and verdicts."""

        def name(record: Record) -> str:
            paper = escape(PAPERS[record["id"].partition("-")[0]])
            below = " · ".join(filter(None, [paper, self.evidence(record)]))
            return f"{self.link(record, record['title'])} <small>{below}</small>"

        return boxes.table((self.records[c] for c in ids if c in self.records), name)

    def shortfalls(self, paper: str) -> str:
        """A row for each claim of a paper that falls short under either protocol."""
        rows = [
            record
            for claim in claims_of(paper)
            if (record := self.records.get(claim))
            and {record["verdict"], record["today"]} - {"replicated", "redrawn", None}
        ]
        return boxes.table(
            rows, lambda r: f'<a href="#report-{r["id"]}">{escape(r["title"])}</a>'
        )

    def tally(self, paper: str) -> str:
        """How many of a paper's claims have each verdict, as published."""
        ids = claims_of(paper)
        counts = Counter(self.records.get(c, {}).get("verdict", UNSETTLED) for c in ids)
        badges = [
            boxes.badge(verdict, f"{verdict}: {counts[verdict]}")
            for verdict in (*MEANINGS, UNSETTLED)
            if counts[verdict]
        ]
        return f"<p>Of {len(ids)} claims, as published: {' '.join(badges)}</p>"

    def findings(self) -> str:
        """Every result of ours that neither paper has."""
        items = [
            f"<li>{escape(note['statement'])} {self.link(note)}</li>"
            for note in findings(self.app.env)
        ]
        return f"<ul>{''.join(items)}</ul>"

    def entry(self, claim: str) -> str:
        if record := self.records.get(claim):
            links = {"Evidence": self.evidence(record), "Code": self.link(record)}
            lines = (f"<div><em>{k}:</em> {a}</div>" for k, a in links.items() if a)
            return boxes.entry(record, "".join(lines))
        return f"<strong>{escape(titles()[claim])}.</strong> {boxes.badge(UNSETTLED)}"

    def evidence(self, record: Record) -> str:
        """A link to the figure, table, theorem or argument that a verdict rests on."""
        labels = self.app.env.get_domain("std").data["anonlabels"]
        if record["evidence"] not in labels:
            if record["evidence"]:
                logger.warning(
                    "no such label: %s", record["evidence"], location=self.page
                )
            return ""
        page, anchor = labels[record["evidence"]]
        shows = self.app.env.metadata[page]["shows"]
        anchor, kind = shows.get(anchor, (anchor, "results"))
        number = self.app.env.toc_fignumbers.get(page, {}).get("figure", {}).get(anchor)
        if number:  # Outside the chapters, "Fig. 3" would pass for the paper's.
            kind = f"Fig. {number[0]}.{number[1]}" if len(number) > 1 else "figure"
        return self.link({"docname": page, "anchor": anchor}, f"our {kind}")

    def link(self, record: Record, text: str | None = None) -> str:
        """A link to a verdict or a finding, by default under its chapter's title."""
        text = text or self.app.env.titles[record["docname"]].astext()
        page = self.app.builder.get_relative_uri(self.page, record["docname"])
        return f'<a href="{page}#{record["anchor"]}">{escape(text)}</a>'


def claims_of(paper: str) -> list[str]:
    return [claim for claim in titles() if claim.startswith(f"{paper}-")]


def is_figure_or_table(node: nodes.Node) -> bool:
    if isinstance(node, nodes.raw):
        return 'class="dataframe"' in node.astext()
    return isinstance(node, nodes.figure)


def is_theorem(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Element) and node.get("realtype") in THEOREMS


def note_evidence(app: Sphinx, doctree: nodes.document) -> None:
    """Find what each section shows, since its heading may stand just above a verdict.

    That is its first figure or table, or else its first theorem, or else its text.
    """
    shows = app.env.metadata[app.env.docname].setdefault("shows", {})
    for number, table in enumerate(
        filter(is_figure_or_table, doctree.findall(nodes.raw)), 1
    ):
        cell_output(table)["ids"].append(f"table-{number}")
    for part in doctree.findall(nodes.section):
        shown = part.next_node(is_figure_or_table)
        theorem = part.next_node(is_theorem)
        if isinstance(shown, nodes.raw):
            found = cell_output(shown)["ids"][0], "table"
        elif shown is not None and shown["ids"]:
            found = shown["ids"][0], "figure"
        elif theorem is not None:
            found = theorem["ids"][0], theorem["realtype"]
        else:
            found = part["ids"][0], "argument"
        shows |= dict.fromkeys(part["ids"], found)


def cell_output(node: nodes.Element) -> nodes.Element:
    is_output = node.get("nb_element") == "cell_code_output" or node.parent is None
    return node if is_output else cell_output(node.parent)


def fill(app: Sphinx, doctree: nodes.document, page: str) -> None:
    for node in list(doctree.findall(Placeholder)):
        html = getattr(View(app, page), node["view"])(*node["arguments"])
        raw = nodes.raw("", html, format="html")
        node.replace_self(nodes.container("", raw, classes=["report"]))


def announce_quick_build(app: Sphinx, config: Config) -> None:
    if is_quick():
        config.html_theme_options["announcement"] = QUICK_NOTICE


def setup(app: Sphinx) -> None:
    for view in ("claims", "report", "table", "shortfalls", "tally", "findings"):
        app.add_directive(f"replication-{view}", Report)
    app.add_directive("replication-key", Key)
    app.connect("config-inited", announce_quick_build)
    app.connect("doctree-read", note_evidence)
    app.connect("doctree-resolved", fill)
