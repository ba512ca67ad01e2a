"""Index the prose of every section, and the terms that it defines, for `search.js`.

Sphinx's own index drops short words such as "VC", cannot read a formula, and takes its
excerpts from menus and code as well. A term counts as defined where it stands in bold
within a sentence, or in the title of a definition or theorem. A glossary's entry and
anything numbered, such as "Theorem 2.1", is also indexed by its names.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx

from booktools.contents import reading_order
from booktools.glossary import RUN_IN_HEADING
from booktools.markdown import tex
from booktools.parsing import without_colors
from booktools.writing import after_writing

INDEX = "_static/passages.js"
ARTICLE = re.compile(r'<article class="bd-article">.*</article>', re.DOTALL)
# Tags and classes. Selectors would take seconds longer.
NOT_PROSE = {
    *("script", "style", "pre", "headerlink", "section-number", "caption-number"),
    *("math", "toctree-wrapper", "run-links", "hide", "criteria", "claim-table"),
    *("smallsample-movable", "viewcode-link"),
    *("question", "question-hint"),  # Out of its place, a wrong choice reads as a fact.
}
PASSAGES = "p, caption, .report-entry > div, .smallsample-claim > div"

Record = dict[str, Any]


@cache
def readable(source: str) -> str:
    """A formula in Unicode, or an ellipsis if it would mislead on one plain line."""
    formula = BeautifulSoup(convert(source), "html.parser")
    is_stacked = formula.find(["mfrac", "msqrt", "msup", "msubsup", "mtable", "mover"])
    return "…" if is_stacked or "\\" in formula.text else formula.text


def text_of(tag: Tag) -> str:
    return " ".join(tag.text.split())


def defined_terms(part: Tag) -> list[str]:
    bold = [text_of(tag) for tag in part.select("p strong")]
    titles = [text_of(tag) for tag in part.select(".proof > .admonition-title")]
    named = [found[1] for title in titles if (found := re.search(r"\((.+)\)", title))]
    return [term for term in bold if not term.endswith(RUN_IN_HEADING)] + named


def named(kind: str, target: Tag, names: list[str], text: Tag | None) -> Record:
    return {
        "kind": kind,
        "anchor": target["id"],
        "heading": names[0],
        "terms": names,
        "passages": [text_of(text)] if text else [],
    }


def numbered(article: Tag) -> Iterator[Record]:
    """Each theorem, definition, exercise, figure, table and equation."""
    for number in article.find_all("span", class_=["caption-number", "eqno"]):
        box, name = number.find_parent(id=True), text_of(number).strip("(#)")
        if "eqno" in number["class"]:
            yield named("numbered", box, [f"Equation {name}"], box.find_previous("p"))
        elif re.fullmatch(r"\S+ [\d.]+", name):  # A solution cites its exercise's.
            text = box.select_one(".caption-text, p:not(.admonition-title)")
            yield named("numbered", box, [name], text)


def entries(article: Tag) -> Iterator[Record]:
    """Each entry of a glossary, which is then taken out of the page."""
    for glossary in article.find_all("dl", class_="glossary"):
        for definition in glossary.extract().find_all("dd"):
            before = definition.find_previous_siblings()
            terms = [*takewhile(lambda tag: tag.name == "dt", before)][::-1]
            names = [text_of(term).removesuffix("#") for term in terms]
            lesson = {"lesson": urldefrag(definition.a["href"]).url.lstrip("./")}
            yield named("glossary", terms[0], names, definition.p) | lesson


def records(file: Path) -> list[Record]:
    article = without_colors(ARTICLE.findall(file.read_text(encoding="utf-8"))[0])
    for math in article.find_all("span", class_="math"):
        math.replace_with(readable(tex(math)))
    by_name = [*numbered(article), *entries(article)]
    return [*sections(article)][::-1] + by_name


def is_part(tag: Tag) -> bool:
    return tag.name == "section" or (tag.name == "dl" and "py" in tag.get("class", []))


def sections(article: Tag) -> Iterator[Record]:
    """Each section and API entry, without those inside it, last to first."""
    for tag in article.find_all():
        if not NOT_PROSE.isdisjoint([tag.name, *tag.get("class", [])]):
            tag.extract()
    for part in reversed(article.find_all(is_part)):
        heading = part.find(["h1", "h2", "h3", "h4", "dt"], recursive=False)
        if heading is None:
            continue
        passages = [text_of(tag) for tag in part.select(PASSAGES)]
        is_api = part.name == "dl"
        kind = "page" if heading.name == "h1" else "section"
        yield {
            "kind": "api" if is_api else kind,
            "anchor": (heading if is_api else part).get("id", ""),
            "heading": (is_api and heading.get("id")) or text_of(heading),
            "terms": [] if is_api else defined_terms(part),
            "passages": [text for text in passages if len(text.split()) > 3],
        }
        part.extract()


def write_index(app: Sphinx) -> None:
    index = [
        {"url": f"{page}.html", "title": app.env.titles[page].astext(), **section}
        for page in reading_order(app.env.external_site_map)
        for section in records(Path(app.outdir, f"{page}.html"))
    ]
    # A script, since a page that is opened as a file may not fetch one.
    script = f"const SECTIONS = {json.dumps(index, ensure_ascii=False)};\n"
    Path(app.outdir, INDEX).write_text(script, encoding="utf-8")


def spare_sphinx_its_index(app: Sphinx, doctree: nodes.document) -> None:
    app.env.metadata[app.env.docname]["no-search"] = True


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", spare_sphinx_its_index)
    after_writing(app, write_index)
