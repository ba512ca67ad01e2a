"""Give each of the library's files a page, and link every API entry to its line.

Sphinx's viewcode would list only the files that define a public name, and so leave out
the error formula and most of the algorithms. ``{source}`core/error.py``` links to one.
"""

import ast
import inspect
import pkgutil
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxRole

import smallsample

LIBRARY = Path(smallsample.__file__).parent


def page_of(file: Path) -> str:
    return f"source/{file.relative_to(LIBRARY).with_suffix('').as_posix()}"


def link(app: Sphinx, page: str, file: Path, *, line: int = 0) -> nodes.reference:
    address = app.builder.get_relative_uri(page, page_of(file))
    return nodes.reference(refuri=address + (f"#line-{line}" if line else ""))


class SourceRole(SphinxRole):
    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        file = LIBRARY / self.text
        if not file.is_file():
            message = f"the library has no file {self.text}"
            return [], [self.inliner.reporter.error(message, line=self.lineno)]
        reference = link(self.env.app, self.env.docname, file)
        reference += nodes.literal(text=self.text)
        return [reference], []


def link_entries(app: Sphinx, doctree: nodes.document) -> None:
    for signature in doctree.findall(addnodes.desc_signature):
        if signature.parent["objtype"] not in ("class", "function", "method"):
            continue
        member = pkgutil.resolve_name(f"{signature['module']}:{signature['fullname']}")
        member = inspect.unwrap(member)
        file, line = Path(inspect.getfile(member)), inspect.getsourcelines(member)[1]
        reference = link(app, app.env.docname, file, line=line)
        reference += nodes.inline(text="[source]", classes=["viewcode-link"])
        signature += reference


def imported_files(code: str) -> list[Path]:
    """The library's files from which the code takes something."""
    found = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.ImportFrom) and node.module:
            place = LIBRARY.parent.joinpath(*node.module.split("."))
            found |= {place, *(place / alias.name for alias in node.names)}
    files = (place.with_suffix(".py") for place in found)
    return sorted(file for file in files if file.is_file())


def listing(app: Sphinx, file: Path) -> str:
    """The file's code, under links to the chapters it names and the files it uses."""
    code = file.read_text(encoding="utf-8")
    words = " ".join(code.split())
    chapters = {
        title.astext(): page
        for page, title in sorted(app.env.titles.items())
        if f"*{title.astext()}*" in words
    }
    imports = {
        other.relative_to(LIBRARY).as_posix(): page_of(other)
        for other in imported_files(code)
    }
    parts = [f"<h1>{file.relative_to(LIBRARY).as_posix()}</h1>"]
    for label, targets in {"In the book": chapters, "Imports": imports}.items():
        links = [
            f'<a href="{app.builder.get_relative_uri(page_of(file), target)}">'
            f"{escape(text)}</a>"
            for text, target in targets.items()
        ]
        parts += [f"<p>{label}: {', '.join(links)}</p>"] if links else []
    parts.append(highlight(code, PythonLexer(), HtmlFormatter(linespans="line")))
    return "\n".join(parts)


def collect(app: Sphinx) -> Iterator[tuple[str, dict[str, Any], str]]:
    if "smallsample" not in app.env.get_domain("py").modules:  # There is no API page.
        return
    for file in sorted(LIBRARY.rglob("*.py")):
        title = file.relative_to(LIBRARY).as_posix()
        yield page_of(file), {"title": title, "body": listing(app, file)}, "page.html"


def setup(app: Sphinx) -> None:
    app.add_role("source", SourceRole())
    app.connect("doctree-read", link_entries)
    app.connect("html-collect-pages", collect)
