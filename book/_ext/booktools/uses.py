"""End a chapter's *Before you start* with links to the API entries that it uses."""

import ast
import pkgutil
from collections.abc import Iterator
from functools import cache

from docutils import nodes
from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from sphinx import addnodes
from sphinx.application import Sphinx

from booktools.api import public_names
from booktools.verdicts import executed_notebook

NOT_LESSON = {"hide-input", "hide-cell", "remove-input", "remove-cell"}
# These only draw and judge, and every chapter has them.
LEFT_OUT = ("smallsample.claims", "smallsample.plots")


@cache
def entries() -> dict[int, str]:
    """The API page's name for each object. An object may have other paths too."""
    return {
        id(member): f"{module.__name__}.{name}"
        for module, members in public_names()
        for name, member in members.items()
        if not module.__name__.startswith(LEFT_OUT)
    }


def imported(tree: ast.AST) -> Iterator[tuple[str, str]]:
    """Yield each name that an import binds, with its full path."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (top, top)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield alias.asname or alias.name, f"{node.module}.{alias.name}"


def used_entries(cells: list[NotebookNode]) -> list[str]:
    """Name the entries that the open code cells use, in alphabetical order."""
    paths: dict[str, str] = {}
    found = set()
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        tree = ast.parse(TransformerManager().transform_cell(cell.source))
        paths.update(imported(tree))
        if NOT_LESSON & set(cell.metadata.get("tags", [])):
            continue
        for node in ast.walk(tree):
            if not isinstance(node, ast.Name | ast.Attribute):
                continue
            first, *rest = ast.unparse(node).split(".")
            path = paths.get(first, "").split(".") + rest
            if path[0] == "smallsample" and all(map(str.isidentifier, path)):
                found.add(entries().get(id(pkgutil.resolve_name(".".join(path)))))
    return sorted(filter(None, found), key=lambda name: name.rpartition(".")[2].lower())


def add_links(app: Sphinx, doctree: nodes.document) -> None:
    notebook = executed_notebook(app.env, app.env.docname)
    boxes = doctree.findall(nodes.admonition)
    box = next((b for b in boxes if b[0].astext() == "Before you start"), None)
    if not (notebook and box and (names := used_entries(notebook.cells))):
        return
    line = nodes.paragraph(classes=["api-links"])
    line += nodes.strong(text="From the library.")
    for place, name in enumerate(names):
        line += nodes.Text(", " if place else " ")
        text = nodes.literal(text=name.rpartition(".")[2])
        line += addnodes.pending_xref(
            "", text, refdomain="py", reftype="obj", reftarget=name
        )
    box += line


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", add_links, priority=600)  # once the notebook is saved
