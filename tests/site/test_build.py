"""A build shows nothing stale, and fails when a page is flawed."""

import re

import psutil
import pytest
from bs4 import BeautifulSoup

from booktools.parallel import can_fork

DATA_PAGE = """\
# Data

```{code-cell}
import uuid

import smallsample as ss

rows = len(ss.load_dataset("sonar")[1])
```

Sonar has {eval}`rows` rows in run {eval}`uuid.uuid4()`.
"""

VERDICT_PAGE = """\
# Verdict

```{code-cell}
from smallsample import claims

claims.Run().settle("ad-fig1", "a crossing", claims.holds(True, "they cross"))
```
"""


def test_a_plain_build_reruns_a_page_just_when_its_inputs_change(new_book):
    book = new_book(data=DATA_PAGE)

    def rebuilt():
        result = book.build()
        assert result.returncode == 0, result.stdout
        return BeautifulSoup(book.read("book/data.html"), "html.parser").text

    first = rebuilt()
    (sentence,) = re.findall("Sonar has 208 rows in run .*", first)
    assert "quick preview" not in first
    assert sentence in rebuilt()

    (sonar,) = book.library.rglob("sonar.csv")
    sonar.write_bytes(b"".join(sonar.read_bytes().splitlines(keepends=True)[:-1]))
    assert "Sonar has 207 rows" in rebuilt()


def test_a_build_writes_the_site_just_when_something_has_changed(new_book):
    cell = "# Page\n\n```{code-cell}\n1\n```\n"
    book = new_book(front="# Front\n", one=cell, two=cell)

    def writes(**environment):
        result = book.build("--warningiserror", **environment)
        assert result.returncode == 0, result.stdout
        return "writing output" in result.stdout.rpartition("updating environment")[2]

    assert writes()
    assert not writes()
    (book.html / "notebooks/one.ipynb").unlink()
    assert writes() and (book.html / "notebooks/one.ipynb").exists()
    (book.folder / "book/_static/book.css").write_text("/* New */", encoding="utf-8")
    assert writes() and book.read("_static/book.css") == "/* New */"
    assert writes(SMALLSAMPLE_SITE_URL="https://example.org")
    assert "example.org" in book.read("notebooks/one.ipynb")
    book.write(front="# Front\n", one=cell)
    assert writes() and not (book.html / "notebooks/two.ipynb").exists()


def test_a_folder_with_brackets_and_a_venv_builds_and_reports(new_book, tmp_path):
    book = type(new_book(front=""))(tmp_path / "book [2nd copy]")
    book.write(front="# Front\n", page="# Page\n\n```{code-cell}\n1\n```\n")
    for stray in ("venv/lib/README.md", "venv/lib/README.ipynb", "book/old [1].md"):
        (book.folder / stray).parent.mkdir(parents=True, exist_ok=True)
        (book.folder / stray).write_text("No title, and no notebook.", encoding="utf-8")
    result = book.build("--warningiserror", "--keep-going")
    assert result.returncode == 0, result.stdout
    assert "Running book/page (1 of 1 chapters left)" in result.stdout
    to_open = book.html.resolve() / "index.html"
    assert str(to_open) in result.stdout[-500:] and to_open.exists()


def test_a_failing_cell_fails_a_plain_build(new_book):
    result = new_book(page="# Page\n\n```{code-cell}\n1 / 0\n```\n").build()
    assert result.returncode != 0
    assert "ZeroDivisionError" in result.stdout


def side_by_side(new_book, **cells):
    """A book with enough pages to be read in parallel, and a chapter for each cell."""
    plain = {f"page{number}": "# Page\n" for number in range(6)}
    chapters = {k: f"# Page\n\n```{{code-cell}}\n{v}\n```\n" for k, v in cells.items()}
    book = new_book(**plain, **chapters)
    # The trial run of the kernels would cost a minute, and nothing here needs them.
    (book.folder / "book/_ext/booktools/compiling.py").write_text(
        "def compile_kernels(): ...\ndef load_kernels(): ...", encoding="utf-8"
    )
    return book


@pytest.mark.parametrize(
    ("code", "cause"),
    [("1 / 0", "ZeroDivisionError"), ("import os\nos._exit(1)", "Kernel died")],
)
def test_a_failure_shows_its_cause_when_pages_run_side_by_side(new_book, code, cause):
    result = side_by_side(new_book, last=code).build()
    assert result.returncode != 0
    assert cause in result.stdout


def test_chapters_side_by_side_share_no_state_and_leave_no_process(new_book):
    code = (
        "import os, subprocess, sys\n"
        "before, sys.mark = hasattr(sys, 'mark'), True\n"
        "sleep = [sys.executable, '-c', 'import time; time.sleep(99)']\n"
        "child = subprocess.Popen(sleep)\n"
        "print('seen', before, os.getpid(), os.getppid(), child.pid, os.getcwd())"
    )
    book = side_by_side(new_book, a=code, b=code, c=code)
    result = book.build()
    assert result.returncode == 0, result.stdout
    assert "Ctrl-C will not work" not in result.stdout
    pages = [book.read(f"book/{name}.html") for name in "abc"]
    lines = [re.search(r"seen (\w+) (\d+) (\d+) (\d+) (\S+)", p) for p in pages]
    marked, kernels, parents, children, folders = zip(*(m.groups() for m in lines))
    assert set(marked) == {"False"}
    assert len(set(kernels)) == len(set(folders)) == 3
    if can_fork():
        assert len(set(parents)) == 1
        pids = set(map(int, kernels + parents + children))
        left = [p for p in psutil.process_iter(["status"]) if p.pid in pids]
        assert all(p.info["status"] == psutil.STATUS_ZOMBIE for p in left)


def test_flaws_fail_a_strict_build_every_time(new_book):
    cell = "```{code-cell}\nimport warnings\nwarnings.warn('loud')\n```"
    book = new_book(page=f"# Page\n\n{cell}\n\n{{ref}}`nowhere` {{eval}}`nothing`\n")
    for _ in range(2):
        result = book.build("--warningiserror", "--keep-going")
        assert result.returncode != 0
        for flaw in ("undefined label", "cannot evaluate nothing", "stderr was found"):
            assert flaw in result.stdout


def test_a_build_shares_a_run_lists_every_failed_check_and_fails(new_book):
    cell = """\
# Page

```{code-cell}
import uuid

from smallsample import claims

run = claims.Run()
token = run.shared(uuid.uuid4)()
```

```{code-cell}
:tags: [remove-cell]
run.check(token is None, "there is no token")
run.check(len(token.hex) < 9, "it is short")
```
"""
    result = new_book(one=cell, two=cell).build()
    assert result.returncode != 0
    assert result.stdout.count("it is short (len(token.hex) is 32)") == 2
    first, second = re.findall(r"no token \(token is (.*)\)", result.stdout)
    assert first == second


def test_a_claim_settled_twice_fails_the_build(new_book):
    result = new_book(one=VERDICT_PAGE, two=VERDICT_PAGE).build()
    assert result.returncode != 0
    assert "ad-fig1 is settled twice" in result.stdout
