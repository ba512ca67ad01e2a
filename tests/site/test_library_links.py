"""A chapter leads to the API page, and that to the source, all inside the site."""

import ast
import re
from urllib.parse import urldefrag

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell

from booktools.contents import ROOT, chapters
from booktools.listings import LIBRARY
from booktools.uses import used_entries

API = (ROOT / "book/reference/api.md").read_text(encoding="utf-8")
CHAPTER = """\
# The grid model

```{admonition} Before you start
Nothing.
```

```{code-cell}
import smallsample as ss

model = ss.grid_model([0, 1], sigma=1)
```
"""


@pytest.fixture(scope="module")
def html(new_book):
    book = new_book(chapter=CHAPTER, api=API)
    result = book.build("-W", "--keep-going")
    assert result.returncode == 0, result.stdout
    return book.html


def parse(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def follow(path, link):
    """Return the file that a link leads to, and the element in it."""
    address, anchor = urldefrag(link["href"])
    target = (path.parent / address).resolve()
    return target, parse(target).find(id=anchor) if anchor else parse(target).article


def test_a_reader_gets_from_a_chapter_to_the_error_formula_and_back(html):
    chapter = html / "book/chapter.html"
    (link,) = parse(chapter).select(".api-links a")
    api, entry = follow(chapter, link)
    model, line = follow(api, entry.select_one(".viewcode-link").parent)
    assert line.text.startswith("def grid_model(")
    assert follow(model, parse(model).article.a)[0] == chapter
    mixture, page = follow(model, parse(model).find("a", string="core/mixture.py"))
    _, page = follow(mixture, page.find("a", string="core/error.py"))
    assert page.pre.text == (LIBRARY / "core/error.py").read_text(encoding="utf-8")


def test_every_class_function_and_method_links_to_its_definition(html):
    api = html / "book/api.html"
    entries = parse(api).select("dl.py:is(.class, .function, .method) > dt")
    assert len(entries) > 50
    for entry in entries:
        _, line = follow(api, entry.select_one(".viewcode-link").parent)
        rest = (line.text, *(later.text for later in line.find_next_siblings(limit=3)))
        definition = next(text for text in rest if not text.strip().startswith("@"))
        name = entry["id"].rpartition(".")[2]
        assert re.match(rf"\s*(def|class) {name}\b", definition), entry["id"]


@pytest.mark.parametrize("name", ["selection", "core/error", "plots/movable/page"])
def test_a_source_pages_sidebar_leads_to_the_book(html, name):
    path = html / f"source/{name}.html"
    (link,) = parse(path).select(".bd-docs-nav a[href$='api.html']")
    assert follow(path, link)[0] == html / "book/api.html"


def test_the_source_pages_pass_axe_and_fit_a_phone(html, open_page, axe):
    for scheme in ("light", "dark"):
        page = open_page(html / "source/core/error.html", width=375, scheme=scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
        assert not axe(page)


def test_a_name_is_found_by_any_path_but_only_in_open_code():
    folded = {"tags": ["hide-input"]}
    cells = [
        new_code_cell("import smallsample as ss\nss.census((2, 2))", metadata=folded),
        new_code_cell(
            "from smallsample.datasets import load_dataset as load, split_dataset"
        ),
        new_code_cell("%time pass\nload('heart'), ss.Hyperplane.from_estimator"),
        new_code_cell("ss.rules.LinearSVM().fit  # ss.complexity\n'ss.compare'"),
    ]
    assert used_entries(cells) == [
        "smallsample.Hyperplane",
        "smallsample.rules.LinearSVM",
        "smallsample.load_dataset",
    ]


def test_the_chapters_that_the_library_names_exist():
    texts = (path.read_text(encoding="utf-8") for path in chapters())
    titles = {re.search("^# (.+)", text, re.MULTILINE)[1] for text in texts}
    named = set()
    for path in LIBRARY.rglob("*.py"):
        opening = ast.get_docstring(ast.parse(path.read_bytes())) or ""
        named |= set(re.findall(r"\*([A-Z][\w ?]+)\*", " ".join(opening.split())))
    assert "The grid model" in named and named <= titles


def test_the_reading_order_stands_on_the_api_page_alone():
    guide = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    order = re.findall(r"\{source\}`(.+?)`", API)
    assert len(order) == 7 and not [file for file in order if file in guide]
    assert "(book/reference/api.md)" in guide
