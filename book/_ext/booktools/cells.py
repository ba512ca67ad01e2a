"""The code cells of a downloaded notebook: open, folded, checks and live prose."""

import re
from collections.abc import Iterable, Iterator, Sequence

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output

from smallsample import plots
from smallsample.claims.run import EXPORT_MIME_TYPE, RESULT_MIME_TYPE

VALUE = re.compile(r"CUT-value-(\d+)-")
FOR_THE_SITE = {EXPORT_MIME_TYPE, RESULT_MIME_TYPE}
KEPT_TAGS = {"settings", "raises-exception", "hide-input"}
# A folded cell shows its first line. "@title" makes Colab fold it too.
TITLE = "# @title "
CODE_TITLE, TEXT_TITLE = "Code for the output below", "Keeps the text true to your run"


def folded(
    title: str, source: str, outputs: Sequence[NotebookNode] = ()
) -> NotebookNode:
    metadata = {"jupyter": {"source_hidden": True}, "cellView": "form"}
    source = f"{TITLE}{title}\n{source}"
    return new_code_cell(source, metadata=metadata, outputs=list(outputs))


def from_chapter(cell: NotebookNode) -> NotebookNode:
    """A chapter's executed cell, folded if the site folds it or leaves it out."""
    tags = set(cell.metadata.get("tags", []))
    outputs = [o for o in cell.outputs if FOR_THE_SITE.isdisjoint(o.get("data", {}))]
    if "remove-cell" in tags:
        made = folded(TEXT_TITLE, cell.source)
    elif tags & {"hide-input", "remove-input", "hide-cell"}:
        made = folded(CODE_TITLE if outputs else "Setup", cell.source, outputs)
    else:
        made = new_code_cell(cell.source, outputs=outputs)
    made.execution_count = cell.execution_count
    if tags & KEPT_TAGS:
        made.metadata["tags"] = sorted(tags & KEPT_TAGS)
    return made


def live_prose(markdown: str, values: dict[int, tuple[str, str]]) -> NotebookNode:
    """A cell whose output is the prose, so that its numbers follow the reader's run.

    `values` gives the expression and the built text for each marker in the prose.
    """
    arguments, shown = [], []
    for place, piece in enumerate(VALUE.split(markdown)):
        expression, text = values[int(piece)] if place % 2 else (repr(piece), piece)
        arguments.append(
            f"    ({expression}),\n" if place % 2 else f"    {expression},\n"
        )
        shown.append(text)
    source = f"from smallsample import plots\n\nplots.prose(\n{''.join(arguments)})"
    prose = plots.prose(*shown)
    data = {"text/markdown": prose._repr_markdown_(), "text/plain": repr(prose)}
    return folded(TEXT_TITLE, source, [new_output("display_data", data)])


def without_spare_folds(cells: Iterable[NotebookNode]) -> Iterator[NotebookNode]:
    """Join a cell of checks to a folded cell that follows, so that it takes no room."""
    waiting = None
    for cell in cells:
        if waiting and cell.source.startswith(TITLE):
            title, rest = cell.source.split("\n", 1)
            checks = waiting.source.split("\n", 1)[1]
            cell.source = f"{title}\n{checks}\n\n{rest}"
        elif waiting:
            yield waiting
        only_checks = cell.source.startswith(TITLE + TEXT_TITLE) and not cell.outputs
        waiting = cell if only_checks else None
        if not waiting:
            yield cell
    if waiting:
        yield waiting
