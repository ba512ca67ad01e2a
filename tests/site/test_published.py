"""A site that is published from GitHub. A local server stands in for GitHub Pages."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from urllib.request import urlopen
from zipfile import ZipFile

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


def stand_in(name, version):
    """The files of a package that holds only its version."""
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}/__init__.py": f"__version__ = {version!r}",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true",
    }
    record = f"{info}/RECORD"
    return files | {record: "".join(f"{file},,\n" for file in [*files, record])}


@pytest.fixture
def kernel(published, tmp_path):
    """Run code that calls `install()`, with every dependency and without the library.

    Each package in `old` is there at that version, and pip can find a version 99.
    """
    venv.create(tmp_path)
    places = sysconfig.get_paths("venv", vars={"base": tmp_path, "platbase": tmp_path})
    ours = sysconfig.get_path("purelib")
    Path(places["purelib"], "dependencies.pth").write_text(ours, encoding="utf-8")
    cell = next(cell.source for cell in published.cells if cell.cell_type == "code")
    prelude = (
        f"def install():\n    try: exec({cell!r}, {{}})\n"
        "    except RuntimeError as error: print(error)\n"
    )
    local = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path.as_uri(), "PYTHONPATH": ""}

    def run(code, **old):
        for name, version in old.items():
            for file, text in stand_in(name, version).items():
                (path := Path(places["purelib"], file)).parent.mkdir(exist_ok=True)
                path.write_text(text, encoding="utf-8")
            with ZipFile(tmp_path / f"{name}-99-py3-none-any.whl", "w") as wheel:
                for file, text in stand_in(name, "99").items():
                    wheel.writestr(file, text)
        result = subprocess.run(
            [Path(places["scripts"], Path(sys.executable).name), "-c", prelude + code],
            env=os.environ | local,
            capture_output=True,
            encoding="utf-8",
        )
        assert result.returncode == 0, result.stderr
        return result.stdout.splitlines()

    return run


def test_a_notebook_installs_the_library_from_the_site(kernel, tmp_path):
    # As on Colab, which has imported its own chardet.
    code = "import chardet, numpy; install(); import chardet, smallsample\n"
    code += "install(); print(chardet.__version__); print(smallsample.__file__)"
    installing, chardet, library = kernel(code, chardet="5.2.0")
    assert installing.startswith("Installing") and chardet == "99"
    assert Path(library).is_relative_to(tmp_path)


@pytest.mark.parametrize("name", ["pandas", "smallsample"])
def test_a_kernel_that_holds_a_replaced_package_is_told_to_restart(kernel, name):
    code = f"import {name}; install(); install()"
    installing, first, again = kernel(code, **{name: "0.1.0"})
    assert installing.startswith("Installing") and first == again
    assert first.startswith("Restart the kernel") and f"{name} 0.1.0" in first
    assert not kernel(f"import {name}; install()")  # after the restart
