"""The glossary's entries, and the links that the build makes to and from them."""

import re

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from booktools.contents import ROOT
from booktools.glossary import SENSE, key, plural
from booktools.pdf import print_book

GLOSSARY = """\
# Glossary

```{glossary}
support vector machine
SVM
  A rule with a "wide" margin, for *w* < 1.

  {ref}`lesson`

kernel SVM
  A curved one.

  {ref}`lesson`

margin
  A distance.

  {ref}`Its own words <lesson>`

local minimum
  A dip.

  {ref}`lesson`

EM
  An algorithm.

  {ref}`lesson`

cell (of a grid)
  A square.

  {ref}`lesson`
```
"""
LESSON = """\
(lesson)=
# The SVM

`SVM`, $\\text{SVM}$, [SVM](https://example.org), em, a cell and a margin-like thing.

**A margin.** Then nothing.

```{dropdown} The margin
Folded margins, and a folded margin.
```

```{admonition} The margin
:class: dropdown
Another folded margin.
```

```{question}
Which?

The margin
: Right. By the margin.

EM
: Wrong. Not EM.
```

## Two machines

```{code-cell}
print("SVM")
```

Kernel
SVMs have {eval}`1 + 1` local minima. A **support-vector machine** has a margin.

```{dropdown} More
An SVM has a margin.
```

## Local minima

An SVM, a kernel SVM and a local minimum.

```{code-cell}
import pandas as pd

from smallsample import claims, plots

plots.table(pd.DataFrame({"EM": ["EM"]}), "Steps")
```

```{code-cell}
run = claims.Run()
run.settle("ad-fig1", "It needs EM.", claims.holds(True, "it does"), evidence="lesson")
```
"""
FRONT = "# Front\n\nAn SVM.\n\n```{replication-table} ad-fig1\n```\n"


@pytest.fixture(scope="module")
def book(new_book):
    book = new_book(front=FRONT, lesson=LESSON, glossary=GLOSSARY)
    result = book.build(
        "-W", "--keep-going", SMALLSAMPLE_SITE_URL="https://example.org"
    )
    assert result.returncode == 0, result.stdout
    return book


def parse(book, name):
    return BeautifulSoup(book.read(f"book/{name}.html"), "html.parser")


def test_the_first_use_in_prose_is_linked_and_a_fold_takes_no_link_away(book):
    links = [
        (key(a.text), a["href"].split("#term-")[1], bool(a.find_parent("details")))
        for a in parse(book, "lesson").select("a.term")
    ]
    assert links == [
        ("margins", "margin", True),
        ("kernel svms", "kernel-SVM", False),
        ("local minima", "local-minimum", False),
        ("support vector machine", "support-vector-machine", False),
        ("margin", "margin", False),
        ("em", "EM", False),
    ]
    assert parse(book, "lesson").select_one(".smallsample-claim a.term").text == "EM"


def test_each_page_but_the_glossary_has_its_own_links_with_the_definition(book):
    (link,) = parse(book, "front").select("a.term")
    assert link["href"] == "glossary.html#term-support-vector-machine"
    assert link["title"] == "A rule with a “wide” margin, for w < 1."
    assert not parse(book, "glossary").select("a.term")


def test_an_entry_leads_to_the_section_that_teaches_it(book):
    links = parse(book, "glossary").select("dd a")
    assert [(link.text, link["href"].split("#")[1]) for link in links[:4]] == [
        ("The SVM › Two machines", "two-machines"),
        ("The SVM", "lesson"),
        ("Its own words", "lesson"),
        ("The SVM › Local minima", "local-minima"),
    ]


def test_evidence_that_is_a_section_leads_to_its_table(book):
    link = parse(book, "front").select_one(".claim-table small a")
    assert link.parent.text == "Attoor & Dougherty · our table"
    assert (
        parse(book, "lesson").find(id=link["href"].split("#")[1]).caption.text
        == "Steps"
    )


def test_a_notebook_has_none_of_the_links(book):
    notebook = book.read("notebooks/lesson.ipynb")
    assert "Kernel SVMs have 2 local minima." in notebook and "glossary" not in notebook


def test_the_pdfs_terms_lead_to_its_own_glossary(book, chromium, tmp_path):
    print_book(book.html, ["book/front", "book/glossary"], tmp_path / "book.pdf")
    places = PdfReader(tmp_path / "book.pdf").named_destinations
    assert "/page-1-term-support-vector-machine" in places


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (375, "dark")])
def test_the_links_and_the_glossary_pass_axe(book, open_page, axe, width, scheme):
    page = open_page(book.html / "book/front.html", width=width, scheme=scheme)
    assert axe(page) == []
    page.click("a.term")
    page.wait_for_selector("dt:target")
    assert axe(page) == []


def test_the_books_entries_are_short_plain_and_in_order_and_share_no_name():
    text = (ROOT / "book/reference/glossary.md").read_text(encoding="utf-8")
    entries = re.findall(r"((?:^[^\s`#].*\n)+)  (.+)\n\n  \{ref\}", text, re.MULTILINE)
    assert len(entries) == text.count("\n  {ref}")
    heads, forms = [], []
    for names, definition in entries:
        assert len(re.findall(r"\.(?: |$)", definition)) <= 3 and "$" not in definition
        bare = [key(SENSE.sub("", name)) for name in names.splitlines()]
        heads.append(re.sub("[^a-z]", "", bare[0].replace("χ", "chi")))
        forms += {form for name in bare for form in (name, plural(name))}
    assert heads == sorted(heads)
    assert len(forms) == len(set(forms))
