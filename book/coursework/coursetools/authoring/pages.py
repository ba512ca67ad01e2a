"""A Sphinx extension that makes each assignment's page from the students' version."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode
from sphinx.application import Sphinx

from coursetools.authoring.sources import (
    SOURCES,
    assignments,
    master,
    role,
    student_version,
)

FOLDER = "book/coursework"


def page(name: str) -> str:
    """Return the page as MyST Markdown."""
    title, *cells = student_version(master(name, links=True)).cells
    heading, _, opening = title.source.partition("\n")
    download = (
        f'<p><a href="{name}.ipynb" download>Download the notebook</a>.'
        " If you are taking a course, use your instructor’s copy.</p>"
    )
    blocks = [f"({name})=\n{heading}", download, opening, *map(_block, cells)]
    return "\n\n".join(blocks) + "\n"


def _block(cell: NotebookNode) -> str:
    kind = role(cell)
    if kind is None:
        return cell.source
    if kind == "written":
        return ""
    if kind == "hidden":
        return "- " + cell.source.removeprefix("# ")
    code = f"```python\n{cell.source}\n```"
    if kind == "check" or cell.id.endswith("-helpers"):
        title = "Public check" if kind == "check" else "Helpers for the checks"
        return f"````{{dropdown}} {title}\n{code}\n````"
    return code


def fill_page(app: Sphinx, docname: str, source: list[str]) -> None:
    folder, _, name = docname.rpartition("/")
    if folder == FOLDER and name in assignments():
        source[0] = page(name)
        makers = Path(__file__).parent.glob("*.py")
        for path in (SOURCES / f"{name}.md", SOURCES / "checking.py", *makers):
            app.env.note_dependency(str(path))


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    for name in assignments():
        if f"{FOLDER}/{name}" in app.env.found_docs:
            path = Path(app.outdir, FOLDER, f"{name}.ipynb")
            nbformat.write(student_version(master(name)), path)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", fill_page)
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": True}
