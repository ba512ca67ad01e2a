"""Make a plain notebook from a chapter's built page and its executed cells."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from booktools.cells import VALUE, from_chapter, live_prose, without_spare_folds
from booktools.markdown import NotebookMarkdown
from booktools.parsing import without_colors

# Markers that pass through the conversion, to say where the Markdown is cut into cells.
BREAK, FOLD, CODE = "CUT-break", "CUT-fold", "CUT-code-"
MARKERS = re.compile(rf"^({BREAK}|{FOLD}|{CODE}\d+)$", re.MULTILINE)

Values = dict[int, tuple[str, str]]


def flatten(
    body: str,
    executed: NotebookNode,
    expressions: Sequence[str],
    address: Callable[[str], str | None],
) -> list[NotebookNode]:
    """Return the page's prose as cells, around all of its code cells.

    `address` turns a link within the site into one that the notebook can follow, or
    into None.
    """
    page = without_colors(body)
    for anchor in page.select(".headerlink"):
        anchor.decompose()
    _mark_code(page)
    _mark_prose(page)
    values = _mark_values(page, expressions)
    cited = {link["title"] for link in page.select(".bibtex-citation a[title]")}
    converter = NotebookMarkdown(address)
    markdown = converter.convert_soup(page)
    cells = list(without_spare_folds(_cut(markdown, executed, values)))
    if cited:
        works = "\n".join(f"- {converter.reference(work)}" for work in sorted(cited))
        cells.append(new_markdown_cell(f"## References\n\n{works}"))
    return cells


def _marker(page: BeautifulSoup, text: str) -> Tag:
    return page.new_tag("p", string=text)


def _mark_code(page: BeautifulSoup) -> None:
    """Leave a marker and the captions where each code cell was."""
    for cell in page.select("div.cell"):
        index = re.findall(r"cell-index-(\d+)", " ".join(cell["class"]))[0]
        for box in cell.find_parents(class_="admonition"):
            box["class"].remove("admonition")  # a quotation cannot hold a code cell
        cell.replace_with(
            _marker(page, CODE + index), *cell.select("figure > figcaption")
        )


def _mark_prose(page: BeautifulSoup) -> None:
    """Start a cell at each heading and question, and fold each solution."""
    for opening in page.select("h2, h3, h4, div.question"):
        opening.insert_before(_marker(page, BREAK))
    for box in page.select("div.exercise, div.solution"):
        title = box.find(class_="admonition-title")
        is_solution = "solution" in box["class"]
        title.name = "h4" if is_solution else "h3"
        # A folded heading hides everything up to the next heading.
        after = box.find_next_sibling(lambda tag: tag.text.strip())
        ends = (
            not after or after.name == "section" or "exercise" in after.get("class", [])
        )
        title.insert_before(_marker(page, BREAK))
        if is_solution and ends:
            title.insert_after(_marker(page, FOLD))
        box["class"] = ["exercise"]


def _mark_values(page: BeautifulSoup, expressions: Sequence[str]) -> Values:
    """Leave a marker for each computed value; return its expression and its text."""
    values = {}
    for value in page.select("span.value"):
        index = int(re.findall(r"value-(\d+)", " ".join(value["class"]))[0])
        values[index] = expressions[index], value.text
        value.replace_with(f"CUT-value-{index}-")
    return values


def _cut(
    markdown: str, executed: NotebookNode, values: Values
) -> Iterator[NotebookNode]:
    waiting = [i for i, cell in enumerate(executed.cells) if cell.cell_type == "code"]
    shown = {int(index) for index in re.findall(rf"{CODE}(\d+)", markdown)}
    parts = [*MARKERS.split(markdown), BREAK]
    for prose, marker in zip(parts[::2], parts[1::2]):
        if marker == FOLD:
            folded = {"jp-MarkdownHeadingCollapsed": True}
            yield new_markdown_cell(prose.strip(), metadata=folded)
        else:
            yield from _prose_cells(prose, values)
        if marker.startswith(CODE):
            # The site leaves the checks out. Here each follows the cell before it.
            index = int(marker.removeprefix(CODE))
            while waiting and (waiting[0] <= index or waiting[0] not in shown):
                yield from_chapter(executed.cells[waiting.pop(0)])


def _prose_cells(markdown: str, values: Values) -> Iterator[NotebookNode]:
    blocks = [block for block in re.split(r"\n{2,}", markdown.strip()) if block]
    for is_live, group in groupby(blocks, lambda block: bool(VALUE.search(block))):
        text = "\n\n".join(group)
        yield live_prose(text, values) if is_live else new_markdown_cell(text)
