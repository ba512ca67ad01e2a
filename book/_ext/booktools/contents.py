"""The book's pages, as ``_toc.yml`` lists them."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from myst_nb.core.read import is_myst_markdown_notebook
from sphinx_external_toc.api import SiteMap
from sphinx_external_toc.parsing import parse_toc_yaml

ROOT = Path(__file__).resolve().parents[3]
SITE = ROOT / "_build/html"


def reading_order(site_map: SiteMap, page: str | None = None) -> Iterator[str]:
    """Name the pages, each before those below it."""
    page = page or site_map.root.docname
    yield page
    for child in site_map[page].child_files():
        yield from reading_order(site_map, child)


@cache
def pages() -> tuple[str, ...]:
    """Every page's path from the root, without a suffix."""
    return tuple(reading_order(parse_toc_yaml(ROOT / "_toc.yml")))


@cache
def chapters() -> tuple[Path, ...]:
    """The source of every page that runs code."""
    sources = (ROOT / f"{page}.md" for page in pages())
    return tuple(path for path in sources if path.exists() and is_chapter(path))


def is_chapter(source: Path) -> bool:
    """Whether the page runs code."""
    return is_myst_markdown_notebook(source.read_text(encoding="utf-8"))
