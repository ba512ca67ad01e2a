"""What booktools takes from its tools beyond their documented hooks.

Each test fails if such an internal changes. pyproject.toml bounds the versions.
"""

import json
import os
import re
import subprocess
import sys
import tomllib

import pytest
from bs4 import BeautifulSoup
from packaging.requirements import Requirement

from booktools.contents import ROOT, chapters

BOUNDED = {
    "myst-nb",
    "nbclient",
    "nbgrader",
    "sphinx",
    "sphinx-book-theme",
    "sphinx-exercise",
    "sphinx-external-toc",
    "sphinx-proof",
}
CONFIG = """\
import json, os
from pathlib import Path

os.sched_getaffinity = lambda _: {0, 1}
import booktools.parallel, booktools.progress

booktools.parallel.compile_kernels = lambda: None
booktools.progress.is_chapter = lambda source: source.stem != "page0"
extensions = ["sphinx_external_toc", "sphinx_exercise"]
extensions += ["booktools.parallel", "booktools.progress", "booktools.freshness"]

def note(app, doctree):
    app.env.metadata[app.env.docname]["reader"] = os.getpid()

def save(app, error):
    readers = {page: notes["reader"] for page, notes in app.env.metadata.items()}
    Path(app.srcdir, "readers.json").write_text(json.dumps(readers), encoding="utf-8")

def setup(app):
    app.connect("doctree-read", note)
    app.connect("build-finished", save)
"""


def build(folder, **pages):
    """Build plain pages, the first above the rest; return who read each one."""
    root, *rest = pages
    toc = {"root": root, "entries": [{"file": name} for name in rest]}
    files = {f"{name}.rst": f"Page\n====\n\n{text}\n" for name, text in pages.items()}
    files |= {"conf.py": CONFIG, "_toc.yml": json.dumps(toc)}
    for name, text in files.items():
        if not (folder / name).exists():
            (folder / name).write_text(text, encoding="utf-8")
    path = os.pathsep.join(str(ROOT / part) for part in ("book/_ext", "lib"))
    result = subprocess.run(
        [sys.executable, "-m", "sphinx", "-b", "html", ".", "out"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": path, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    (folder / "log.txt").write_text(result.stdout, encoding="utf-8")
    return json.loads((folder / "readers.json").read_bytes())


def test_each_of_these_tools_has_an_upper_bound():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    extras = project["project"]["optional-dependencies"]
    requirements = map(Requirement, extras["book"] + extras["coursework"])
    assert {r.name for r in requirements if "<" in str(r.specifier)} >= BOUNDED


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reads in parallel")
def test_each_page_is_read_by_a_process_of_its_own(tmp_path):
    """`app.parallel`, `make_chunks`, `parallel_read_safe` and sphinx-proof's domain."""
    pages = {f"page{number}": "" for number in range(6)}
    pages["page1"] = ".. prf:theorem::\n   :label: far\n\n   True."
    pages["page5"] = ":prf:ref:`far`"
    assert len(set(build(tmp_path, **pages).values())) == 6
    assert "page1.html#far" in (tmp_path / "out/page5.html").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reads in parallel")
def test_exercises_reach_the_site_though_a_reader_returns_only_its_own(tmp_path):
    """`env.sphinx_exercise_registry`."""
    exercise = ".. exercise::\n   :label: task{}\n\n   Why?\n\n:ref:`task{}`"
    build(tmp_path, **{f"page{i}": exercise.format(i, (i + 1) % 6) for i in range(6)})
    for i in range(6):
        page = (tmp_path / f"out/page{i - 1 if i else 5}.html").read_text("utf-8")
        assert f"page{i}.html#task{i}" in page


@pytest.mark.parametrize("count", [3, 7], ids=["in turn", "side by side"])
def test_the_build_names_each_chapter_and_counts_down(tmp_path, count):
    """A forked reader starts only when the last one's results have been merged.

    Sphinx's `status_iterator` keeps quiet meanwhile.
    """
    build(tmp_path, **{f"page{number}": "" for number in range(count)})
    log = (tmp_path / "log.txt").read_text(encoding="utf-8")
    lines = re.findall(rf"Running page(\d) \((\d) of {count - 1} chapters left\)", log)
    assert sorted(int(page) for page, _ in lines) == list(range(1, count))
    left = [int(number) for _, number in lines]
    assert max(left) == count - 1 and min(left) <= min(2, count - 2)
    assert "writing output... [100%]" in log
    if sys.platform == "linux":
        assert "reading sources" not in log


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reads in parallel")
def test_the_longest_chapters_start_first(tmp_path):
    """The order in which Sphinx's `ParallelTasks` takes its pages."""
    lengths = [1, 4, 8, 2, 7, 3, 6, 5]
    build(tmp_path, **{f"page{i}": "Text. " * n for i, n in enumerate(lengths)})
    log = (tmp_path / "log.txt").read_text(encoding="utf-8")
    started = [lengths[int(page)] for page in re.findall(r"Running page(\d)", log)]
    assert {7, 8} <= set(started[:4]) and 2 in started[4:]


@pytest.mark.parametrize(("text", "again"), [("", False), (":ref:`nowhere`", True)])
def test_pages_are_read_again_just_after_a_warning(tmp_path, text, again):
    """`app._warncount` and `ENV_PICKLE_FILENAME`."""
    first, second = (build(tmp_path, front="", page=text) for _ in range(2))
    assert (first != second) is again


def test_myst_nb_tells_a_chapter_from_a_page():
    """`is_myst_markdown_notebook`. Were it to fail, no test would get a chapter."""
    names = {path.stem for path in chapters()}
    assert "primer" in names and "bibliography" not in names


def test_myst_nb_evaluates_saves_and_numbers_the_cells(sample_book):
    """`retrieve_eval_data`, `mystnb_config.output_folder` and a node's `cell_index`."""
    page = sample_book.read("book/sample.html")
    assert '<span class="value value-0">0.333</span>' in page
    assert "cell-index-1" in page and 'id="claim-ad-fig1"' in page


@pytest.mark.parametrize(
    "selector",
    [
        "article.bd-article",
        ".bd-docs-nav li.current",
        ".caption-text",
        ".logo__title",
        ".extra_footer",
        "div.cell details.hide",
        "div.exercise > .admonition-title",
        "div.solution > .admonition-title",
        ".proof > .admonition-title",
        ".bibtex-citation a[title]",
    ],
)
def test_a_page_has_the_markup_that_the_notebooks_search_and_pdf_read(
    sample_book, selector
):
    page = BeautifulSoup(sample_book.read("book/sample.html"), "html.parser")
    assert page.select(selector)


def test_the_bibliographys_entries_get_their_new_role(sample_book):
    page = BeautifulSoup(sample_book.read("book/bibliography.html"), "html.parser")
    assert {entry["role"] for entry in page.select("div.citation")} == {"listitem"}
