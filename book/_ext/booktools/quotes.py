"""Roles that quote the chapters' runs from any page, once every chapter has run.

``{result}`name``` gives what a chapter passed to ``run.publish``. ``{claim}`id``` links
to a verdict by its title. ``{share}`id``` and ``{share-today}`id``` give the share of
the cases in which the claim held.
"""

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxRole
from sphinx.util.nodes import make_refnode

from booktools.verdicts import published, settled
from smallsample.claims.boxes import share

logger = logging.getLogger(__name__)


class Quote(nodes.Inline, nodes.Element):
    """Stands for something that another page may not have computed yet."""


class QuoteRole(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        quote = Quote(role=self.name, key=self.text)
        self.set_source_info(quote)
        return [quote], []


def resolve(app: Sphinx, page: str, role: str, key: str) -> nodes.Node | None:
    if role == "result":
        text = published(app.env).get(key)
        return None if text is None else nodes.Text(text)
    if not (record := settled(app.env).get(key)):
        return None
    if role == "claim":
        target = record["docname"], record["anchor"]
        return make_refnode(app.builder, page, *target, nodes.Text(record["title"]))
    suffix = "_today" if role == "share-today" else ""
    held, of = record[f"held{suffix}"], record[f"of{suffix}"]
    return nodes.Text(share(held, of)) if of else None


def fill(app: Sphinx, doctree: nodes.document, page: str) -> None:
    for quote in list(doctree.findall(Quote)):
        role, key = quote["role"], quote["key"]
        if (node := resolve(app, page, role, key)) is None:
            logger.warning(f"no chapter gives the {role} {key}", location=quote)
            node = nodes.problematic(text=key)
        quote.parent.replace(quote, node)


def setup(app: Sphinx) -> None:
    for role in ("result", "claim", "share", "share-today"):
        app.add_role(role, QuoteRole())
    app.connect("doctree-resolved", fill)
