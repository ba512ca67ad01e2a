"""Turn an assignment's one source into nbgrader's master notebook.

A source is a MyST notebook. Each cell that is not prose has one of these keys, whose
value is the cell's name. Notebooks in students' hands and gradebooks refer to cells by
name, so a name never changes.

given       code that students run and cannot edit
answer      code that students complete, between nbgrader's solution markers
experiment  the same, but marked with the written answer that follows it
check       a public check, worth no points
hidden      a hidden test, with ``points``; students see only its first line
written     a model answer, its **Rubric.** and its **Oral check.**, with ``points``

Two more cells are special: the ``given`` cell named ``helpers`` receives
``checking.py``, and the ``prelude`` cell holds code shared by the hidden tests.

Those tests also get ``hidden.py``. A student who fails inside its
``with trying("a zero normal"):`` is told that phrase, and the test's one-line comment
``# Reread ...``.

In prose, the image ``![alt text](picture:name)`` is drawn by ``pictures.py``.
"""

import builtins
import re
from copy import deepcopy
from pathlib import Path
from textwrap import indent

import jupytext
from nbformat import NotebookNode, from_dict, v4

ROOT = Path(__file__).resolve().parents[4]
SOURCES = ROOT / "book" / "coursework" / "sources"
DEFAULT_SEED = 0
ROLES = ("given", "answer", "experiment", "check", "hidden", "written")
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
BOOK_LINK = re.compile(r"\[([^\]]+)\]\(#([\w-]+)\)")
PICTURE = re.compile(r"(?<=\]\()picture:(\w+)")


def assignments() -> list[str]:
    return sorted(path.stem for path in SOURCES.glob("assignment-*.md"))


def role(cell: NotebookNode) -> str | None:
    """Return a master cell's role, or None for prose and for a student's own cell."""
    return cell.metadata.get("coursework")


def master(name: str, seed: int = DEFAULT_SEED, *, links: bool = False) -> NotebookNode:
    """Build the notebook with solutions. Only the site can follow `links`."""
    cells = jupytext.read(SOURCES / f"{name}.md", fmt="md:myst").cells
    helpers = (SOURCES / "checking.py").read_text(encoding="utf-8").strip()
    prelude = [cell.source for cell in cells if "prelude" in cell.metadata]
    if (SOURCES / "hidden.py").exists():
        prelude.insert(0, (SOURCES / "hidden.py").read_text(encoding="utf-8").strip())
    prefix = "a" + name.removeprefix("assignment-")
    built: list[NotebookNode] = []
    for cell in cells:
        if "prelude" in cell.metadata:
            continue
        kind = next((key for key in ROLES if key in cell.metadata), None)
        if kind is None and cell.cell_type != "markdown":
            raise ValueError(f"A code cell of {name} needs one of the keys {ROLES}.")
        if cell.cell_type == "markdown":
            link = r"{ref}`\1 <\2>`" if links else r"*\1*"
            cell.source = PICTURE.sub(_picture, BOOK_LINK.sub(link, cell.source))
        if kind is None:
            cell.id = f"{built[-1].id}-text" if built else f"{prefix}-title"
            cell.metadata = NotebookNode(editable=False, deletable=False)
        else:
            label = cell.metadata[kind]
            suffix = {"check": "-check", "hidden": "-test"}.get(kind, "")
            cell.id = f"{prefix}-{label}{suffix}"
            cell.metadata = _metadata(cell.id, kind, cell.metadata.get("points"))
            if kind == "hidden":
                cell.source = _hide(cell, [helpers, *prelude])
            elif kind == "check":
                cell.source = f'# Public check\n{cell.source}\nprint("Passed.")'
            elif label == "helpers":
                cell.source = helpers
                cell.metadata.jupyter = {"source_hidden": True}
            elif label == "seed":
                cell.source = re.sub(r"seed = \d+", f"seed = {seed}", cell.source)
        built.append(cell)
    return v4.new_notebook(cells=built, metadata={"kernelspec": KERNEL})


def student_version(notebook: NotebookNode) -> NotebookNode:
    """Remove the solutions and hidden tests, as a release does."""
    from nbgrader import preprocessors as steps  # Slow, and most pages never need it.

    notebook = deepcopy(notebook)
    resources: dict = {}
    for step in (
        steps.LockCells,
        steps.ClearSolutions,
        steps.ClearHiddenTests,
        steps.ComputeChecksums,
    ):
        notebook, resources = step().preprocess(notebook, resources)
    return notebook


def _picture(match: re.Match[str]) -> str:
    from coursetools.authoring import pictures  # Slow, and few sources have one.

    return pictures.data_address(match[1])


def _metadata(name: str, kind: str, points: int | None) -> NotebookNode:
    graded = kind in ("hidden", "written")
    editable = kind in ("answer", "experiment", "written")
    if graded == (points is None):
        raise ValueError(f"{name}: give points to hidden and written cells only.")
    fields = {
        "schema_version": 3,
        "grade_id": name,
        "grade": graded,
        "solution": editable,
        "locked": not editable,
        "task": False,
    }
    if graded:
        fields["points"] = points
    return from_dict({"coursework": kind, "nbgrader": fields})


def _hide(cell: NotebookNode, shared: list[str]) -> str:
    """Wrap a test in a function, so that its names and a student's cannot collide."""
    title, _, test = cell.source.partition("\n")
    body = "\n\n".join([*shared, test])
    used = set(re.findall(r"\b[a-z]+(?=\()", body)) & set(dir(builtins))
    if used:
        body = f"from builtins import {', '.join(sorted(used))}\n\n{body}"
    return (
        f"# Hidden test, {cell.metadata.nbgrader.points} points: {title.lstrip('# ')}\n"
        "### BEGIN HIDDEN TESTS\n"
        f"def _hidden_test():\n{indent(body, '    ')}\n\n\n_hidden_test()\n"
        "### END HIDDEN TESTS"
    )
