"""A site that is published from GitHub. A local server stands in for GitHub Pages."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.request import urlopen

import nbformat
import pytest
from bs4 import BeautifulSoup

from booktools.hosting import site_url

CHAPTER = "# Chapter\n\nSee {ref}`front`.\n\n```{code-cell}\nprint(1)\n```\n"


@pytest.fixture(scope="module")
def published(new_book, serve):
    book = new_book(front="(front)=\n# Front\n", chapter=CHAPTER)
    book.url = serve(book.html)
    result = book.build(GITHUB_REPOSITORY="Owner/book", SMALLSAMPLE_SITE_URL=book.url)
    assert result.returncode == 0, result.stdout
    book.cells = nbformat.reads(book.read("notebooks/chapter.ipynb"), 4).cells
    return book


@pytest.mark.parametrize(
    ("repository", "url"),
    [
        ("", None),
        ("Owner/Book", "https://owner.github.io/Book/"),
        ("Owner/Owner.github.io", "https://owner.github.io/"),
    ],
)
def test_the_address_follows_from_the_repository(monkeypatch, repository, url):
    monkeypatch.delenv("SMALLSAMPLE_SITE_URL", raising=False)
    monkeypatch.setenv("GITHUB_REPOSITORY", repository)
    assert site_url() == url


def test_a_chapter_opens_in_colab_and_binder(published):
    page = BeautifulSoup(published.read("book/chapter.html"), "html.parser")
    assert [link["href"] for link in page.select(".run-links a")][2:] == [
        "https://colab.research.google.com/github/Owner/book/blob/notebooks/chapter.ipynb",
        "https://mybinder.org/v2/gh/Owner/book/notebooks?urlpath=lab/tree/chapter.ipynb",
    ]


def test_a_notebook_links_to_the_site(published):
    link = f"{published.url}/book/front.html#front"
    assert f"[Front]({link})" in published.cells[0].source
    with urlopen(link) as response:
        assert b'id="front"' in response.read()


def test_a_notebook_installs_the_library_from_the_site(published, tmp_path):
    # An environment with every dependency and without the library, as on Colab.
    venv.create(tmp_path)
    places = sysconfig.get_paths("venv", vars={"base": tmp_path, "platbase": tmp_path})
    ours = sysconfig.get_path("purelib")
    Path(places["purelib"], "dependencies.pth").write_text(ours, encoding="utf-8")
    install = next(cell.source for cell in published.cells if cell.cell_type == "code")
    result = subprocess.run(
        [
            Path(places["scripts"], Path(sys.executable).name),
            "-c",
            f"{install}\nimport smallsample\nprint(smallsample.__file__)",
        ],
        env=os.environ | {"PIP_NO_INDEX": "1", "PYTHONPATH": ""},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    assert Path(result.stdout.splitlines()[-1]).is_relative_to(tmp_path)
