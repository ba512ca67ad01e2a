"""The figures and tables that chapters pass to ``run.export``.

Each is written as SVG and its numbers as CSV, with links below its cell. The
``{exhibit} name`` directive shows one on another page, above a caption of that page's.
"""

from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from myst_nb.core.execute.inline import NotebookClientInline
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import ExtensionError
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.osutil import relative_uri

from booktools.table_picture import table_svg
from booktools.verdicts import code_cells, executed_notebook
from booktools.writing import after_writing
from smallsample.claims.run import EXPORT_MIME_TYPE

logger = logging.getLogger(__name__)

FOLDER = "figures"
Export = dict[str, Any]
OUTPUTS = NotebookClientInline.code_cell_outputs


class Placeholder(nodes.General, nodes.Element):
    """Stands for an exhibit whose chapter may not have run yet; holds its caption."""


class Exhibit(SphinxDirective):
    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        placeholder = Placeholder(export=self.arguments[0])
        self.set_source_info(placeholder)
        self.state.nested_parse(self.content, self.content_offset, placeholder)
        return [placeholder]


def raw(html: str) -> nodes.raw:
    return nodes.raw("", html, format="html")


def address(page: str, export: Export, suffix: str) -> str:
    return escape(relative_uri(f"{page}.html", f"{FOLDER}/{export['name']}.{suffix}"))


def links(page: str, export: Export, more: str = "") -> str:
    texts = {"svg": "Figure" if export["svg"] else "Table", "csv": "Numbers"}
    files = [
        f'<a href="{address(page, export, suffix)}" download>'
        f"{text} ({suffix.upper()})</a> "
        for suffix, text in texts.items()
    ]
    return f'<p class="run-links">{"".join(files)}{more}</p>'


def outputs_to_show(client: NotebookClientInline, index: int) -> tuple[Any, list[Any]]:
    """MyST-NB would give an export's unseen output the caption of the cell's figure.

    It has no hook for this; ``tests/site/test_sample_book.py`` guards it.
    """
    count, outputs = OUTPUTS(client, index)
    return count, [o for o in outputs if EXPORT_MIME_TYPE not in o.get("data", {})]


def gather(app: Sphinx, doctree: nodes.document) -> None:
    """Keep a page's exports, and end each one's cell with links to its files."""
    page = app.env.docname
    if (notebook := executed_notebook(app.env, page)) is None:
        return
    for cell in code_cells(doctree):
        outputs = [
            o.get("data", {}) for o in notebook.cells[cell["cell_index"]].outputs
        ]
        for export in filter(None, (data.get(EXPORT_MIME_TYPE) for data in outputs)):
            shown = {
                "page": page,
                "alt": " ".join(image["alt"] for image in cell.findall(nodes.image)),
                "table": "".join(data.get("text/html", "") for data in outputs),
            }
            app.env.metadata[page].setdefault("exports", []).append(export | shown)
            cell["ids"].append(export["name"])
            cell += raw(links(page, export))


def exports(env: BuildEnvironment) -> dict[str, Export]:
    """Every export of this build, by its name."""
    found: dict[str, Export] = {}
    for page in sorted(env.found_docs):
        for export in env.metadata[page].get("exports", []):
            if found.setdefault(export["name"], export) is not export:
                raise ExtensionError(f"{page} exports {export['name']} a second time")
    return found


def fill(app: Sphinx, doctree: nodes.document, page: str) -> None:
    for node in list(doctree.findall(Placeholder)):
        if (export := exports(app.env).get(node["export"])) is None:
            logger.warning(f"no chapter exports {node['export']}", location=node)
            node.parent.remove(node)
            continue
        image = (
            f'<img src="{address(page, export, "svg")}" alt="{escape(export["alt"])}">'
        )
        table = f'<div class="output text_html">{export["table"]}</div>'
        source = app.builder.get_relative_uri(page, export["page"])
        chapter = escape(app.env.titles[export["page"]].astext())
        more = f'<a href="{source}#{export["name"]}">From the chapter “{chapter}”</a>'
        opening = f"<figure>{image if export['svg'] else table}<figcaption>"
        parts = [raw(opening), *node.children, raw("</figcaption></figure>")]
        parts.append(raw(links(page, export, more)))
        node.replace_self(
            nodes.container("", *parts, classes=["cell_output", "exhibit"])
        )


def write_files(app: Sphinx) -> None:
    folder = Path(app.outdir, FOLDER)
    folder.mkdir(exist_ok=True)
    for stale in folder.iterdir():
        stale.unlink()
    for name, export in exports(app.env).items():
        # Without the byte-order mark, Excel garbles a heading such as χ.
        (folder / f"{name}.csv").write_text(export["csv"], encoding="utf-8-sig")
        svg = export["svg"] or table_svg(export["table"])
        (folder / f"{name}.svg").write_text(svg, encoding="utf-8")


def setup(app: Sphinx) -> None:
    NotebookClientInline.code_cell_outputs = outputs_to_show  # type: ignore[assignment]
    app.add_directive("exhibit", Exhibit)
    app.connect("doctree-read", gather, priority=600)
    app.connect("doctree-resolved", fill)
    after_writing(app, write_files)
