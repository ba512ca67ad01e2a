"""Link each page's first use of a term to the glossary, and each entry to its lesson.

An entry of Sphinx's ``{glossary}`` has its names, a paragraph that defines them, and a
paragraph of links. A name that ends in parentheses, such as "cell (of the grid model)",
has everyday senses too, so it is never linked.

The links go into the finished HTML, where the verdicts are, and after the notebooks
have been made from it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.builders import Builder

JOINT = r"[\s\N{EN DASH}-]+"
SENSE = re.compile(r" \(.+\)$")
RUN_IN_HEADING = (".", ":", "?")  # Bold words that end so define nothing.
TOKEN = re.compile(
    r"<(a|button|code|dt|h\d|pre|script|style|summary|svg|th)\b.*?</\1>|<!--.*?-->"
    r"|<strong>[^<]*[.:?]</strong>|<(?:br|col|hr|img|input|wbr)\b[^>]*>"
    r"|(?P<close></[^>]*>)|(?P<open><[^>]*>)|(?P<text>[^<]+)",
    re.DOTALL,
)
CLASSES = re.compile(r'class="([^"]*)"')
NOT_PROSE = {
    *("math", "admonition-title", "caption-number", "choice", "citation", "rubric"),
    *("claim-heading", "claim-table", "dataframe", "smallsample-movable"),
}


@dataclass(frozen=True)
class Entry:
    names: tuple[str, ...]
    definition: str
    page: str
    anchor: str


def key(words: str) -> str:
    return re.sub(JOINT, " ", words).lower()


def plural(name: str) -> str:
    for ending, replacement in (("um$", "a"), ("(?<![aeou])y$", "ies"), ("s$", "ses")):
        if re.search(ending, name):
            return re.sub(ending, replacement, name)
    return f"{name}s"


def spelling(name: str) -> str:
    """A pattern for the name, at a sentence's start too, with any hyphens or spaces."""
    rest = JOINT.join(map(re.escape, re.split(JOINT, name[1:])))
    return f"[{name[0]}{name[0].upper()}]{rest}"


def defined(part: nodes.Element) -> Iterator[str]:
    """The words in bold in the section's own text, without abbreviations."""
    for child in part.children:
        if isinstance(child, nodes.Element) and not isinstance(child, nodes.section):
            bold = (
                re.sub(r" \(.+?\)", "", b.astext()) for b in child.findall(nodes.strong)
            )
            yield from (key(text) for text in bold if not text.endswith(RUN_IN_HEADING))


def items(doctree: nodes.document) -> Iterator[tuple[tuple[str, ...], nodes.Element]]:
    for glossary in doctree.findall(addnodes.glossary):
        for item in glossary[0]:
            yield tuple(term.astext() for term in item[:-1]), item


def gather(app: Sphinx, doctree: nodes.document) -> None:
    page = app.env.docname
    app.env.metadata[page]["entries"] = [
        Entry(names, " ".join(item[-1][0].astext().split()), page, item[0]["ids"][0])
        for names, item in items(doctree)
    ]
    app.env.metadata[page]["defines"] = [
        (part["ids"][0], part[0].astext(), list(defined(part)))
        for part in doctree.findall(nodes.section)
        if isinstance(part.parent, nodes.section)
    ]


def point_to_lessons(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """Move an entry's link to a chapter on to the section that has the term in bold.

    Failing that, it goes to the first section with the term in its heading.
    """
    labels = app.env.get_domain("std").data["anonlabels"]
    for names, item in items(doctree):
        bare = [key(SENSE.sub("", name)) for name in names]
        term = "|".join(re.escape(form) for n in bare for form in (n, plural(n)))
        for link in item[-1][-1].findall(nodes.reference):
            address, _, label = link.get("refuri", "").partition("#")
            chapter = labels.get(label, [page])[0]
            if link.astext() != app.env.titles[chapter].astext():
                continue
            parts = app.env.metadata[chapter]["defines"]
            found = [p for p in parts if any(re.fullmatch(term, b) for b in p[2])]
            found += [
                p for p in parts if re.search(rf"\b({term})\b", key(" / ".join(p[2])))
            ]
            found += [p for p in parts if re.search(rf"\b({term})\b", key(p[1]))]
            for anchor, heading, _ in found[:1]:
                link["refuri"] = f"{address}#{anchor}"
                link += nodes.Text(f" › {heading}")


class Linker:
    def prepare(self, app: Sphinx, builder: Builder) -> None:
        self.entries: dict[str, Entry] = {}
        forms = set()
        for page in sorted(app.env.found_docs):
            for entry in app.env.metadata[page]["entries"]:
                for name in (name for name in entry.names if not SENSE.search(name)):
                    forms |= {name, plural(name)}
                    self.entries[key(name)] = self.entries[key(plural(name))] = entry
        longest_first = sorted(forms, key=lambda form: (-len(form), form))
        choices = "|".join(map(spelling, longest_first))
        self.terms = re.compile(rf"(?<![\w-])(?:{choices})(?![\w-])")

    def link(
        self, app: Sphinx, page: str, _: str, context: dict[str, Any], *__: Any
    ) -> None:
        is_glossary = app.env.metadata.get(page, {}).get("entries")
        if self.entries and page in app.env.found_docs and not is_glossary:
            context["body"] = "".join(self.pieces(app, page, context["body"]))

    def pieces(self, app: Sphinx, page: str, body: str) -> Iterator[str]:
        """The HTML with links. A parser would take seconds, so this counts tags."""
        places = ["open"]  # Of each enclosing tag: "open", "folded" or "not prose".
        linked: set[tuple[Entry, str]] = set()

        def first_use(use: re.Match[str]) -> str:
            entry = self.entries[key(use[0])]
            # A reader may never open a fold, so a link there leaves one to be made.
            if linked & {(entry, "open"), (entry, places[-1])}:
                return use[0]
            linked.add((entry, places[-1]))
            address = app.builder.get_relative_uri(page, entry.page)
            # Dozens of tab stops would stand between the keyboard and the questions.
            return (
                f'<a class="term" href="{address}#{entry.anchor}" tabindex="-1" '
                f'title="{escape(entry.definition)}">{use[0]}</a>'
            )

        for token in TOKEN.finditer(body):
            if token["open"]:
                places.append(place_in(token["open"], places[-1]))
            elif token["close"] and len(places) > 1:
                places.pop()
            is_prose = token["text"] and places[-1] != "not prose"
            yield self.terms.sub(first_use, token[0]) if is_prose else token[0]


def place_in(tag: str, outside: str) -> str:
    classes = set(" ".join(CLASSES.findall(tag)).split())
    if outside == "not prose" or classes & NOT_PROSE:
        return "not prose"
    return "folded" if tag.startswith("<details") or "dropdown" in classes else outside


def setup(app: Sphinx) -> None:
    linker = Linker()
    app.connect("doctree-read", gather)
    app.connect("doctree-resolved", point_to_lessons)
    app.connect("write-started", linker.prepare)
    app.connect("html-page-context", linker.link, priority=700)  # after the notebooks
