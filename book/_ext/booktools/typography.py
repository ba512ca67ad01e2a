"""Departures from the extensions' defaults, for proofs, formulas and citations."""

from dataclasses import dataclass, field
from typing import Any

from docutils import nodes
from docutils.parsers.rst import directives
from pybtex import plugin  # type: ignore[import-untyped]
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective
from sphinxcontrib.bibtex.plugin import register_plugin
from sphinxcontrib.bibtex.style.referencing import BracketStyle
from sphinxcontrib.bibtex.style.referencing.author_year import AuthorYearReferenceStyle


class Proof(SphinxDirective):
    """sphinx-proof's own cannot be folded, or begin with a list or an equation."""

    has_content = True
    option_spec = {"class": directives.class_option}

    def run(self) -> list[nodes.Node]:
        box = nodes.admonition(classes=["proof-text", *self.options.get("class", [])])
        box += nodes.title(text="Proof")
        self.state.nested_parse(self.content, self.content_offset, box)
        return [box]


def round_brackets() -> BracketStyle:
    return BracketStyle(left="(", right=")")


@dataclass
class RoundAuthorYear(AuthorYearReferenceStyle):
    bracket_parenthetical: BracketStyle = field(default_factory=round_brackets)
    bracket_textual: BracketStyle = field(default_factory=round_brackets)


def drop_backlinks(app: Sphinx, doctree: nodes.document, page: str) -> None:
    """They lead to some of a work's citations only, and confuse screen readers."""
    for citation in doctree.findall(nodes.citation):
        citation["backrefs"] = []


def mend_roles(
    app: Sphinx, page: str, _: str, context: dict[str, Any], *__: Any
) -> None:
    """Docutils gives a bibliography's entries a role that ARIA has withdrawn."""
    if "body" in context:
        context["body"] = context["body"].replace('"doc-biblioentry"', '"listitem"')


def skip_formulas_on_tab(app: Sphinx, config: Config) -> None:
    """MathJax makes each a tab stop. ``book.js`` makes one of each that scrolls."""
    menu = {"settings": {"inTabOrder": False}}
    config.mathjax3_config = {"options": {"menuOptions": menu}}


def setup(app: Sphinx) -> None:
    app.add_directive_to_domain("prf", "proof", Proof, override=True)
    app.connect("config-inited", skip_formulas_on_tab)
    app.connect("doctree-resolved", drop_backlinks)
    app.connect("html-page-context", mend_roles)
    register_plugin("sphinxcontrib.bibtex.style.referencing", "round", RoundAuthorYear)
    # Else every citation would search all the installed packages for this backend.
    plain = plugin.find_plugin("pybtex.backends", "plaintext")
    plugin.register_plugin("pybtex.backends", "plaintext", plain, force=True)
