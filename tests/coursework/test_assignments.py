"""The book's four assignments: released, graded, and shown without their secrets."""

import html
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import nbformat
import pytest

from coursetools.authoring import handouts
from coursetools.authoring.pages import page
from coursetools.authoring.sources import (
    ROOT,
    assignments,
    master,
    role,
    student_version,
)
from coursetools.grading import solutions

SITE = Path(os.environ.get("SMALLSAMPLE_SITE", ROOT / "_build" / "html"))
PUBLISHED = Path(__file__).with_name("cell-names.txt")
HANDOUT_PHRASES = ("A planner takes the sample means", "Claims that suit track A")


def squeezed(text):
    return re.sub(r"\W+", "", text)


@cache
def secrets():
    """Every long line of code, or run of words, that students must not see."""
    public, private = [], []
    for name in assignments():
        notebook = master(name)
        public += [cell.source for cell in student_version(notebook).cells]
        for cell in notebook.cells:
            separator = r"\$.*?\$|\. |\n" if role(cell) == "written" else "\n"
            private += re.split(separator, cell.source)
    shown = squeezed("".join(public))
    # A student who fails a test is told what to reread.
    lines = {squeezed(x) for x in private if not re.search("import |# Reread", x)}
    return {line for line in lines if len(line) >= 45 and line not in shown}


def leaks(text):
    text = squeezed(text)
    return [line for line in secrets() if line in text]


def text_of(path):
    text = path.read_text(encoding="utf-8", errors="ignore")
    if path.suffix == ".html":  # Highlighting splits code into many elements.
        return html.unescape(re.sub(r"</?\w[^<>]*>", "", text))
    return text.replace("\\n", "")


@pytest.fixture(scope="module")
def released(real_term):
    """Release without make, from another folder, and with no virtual environment."""
    script = ROOT / "book" / "coursework" / "manage.py"
    command = [sys.executable, script, "release", "--course", real_term.folder]
    plain = os.environ | {"PATH": os.defpath}
    subprocess.run(command, cwd=real_term.submissions, env=plain, check=True)
    return real_term


@pytest.mark.parametrize("name", assignments())
def test_only_the_solutions_hold_secrets(released, name):
    solutions = released.folder / "solutions" / f"{name}.ipynb"
    notebook = released.folder / "release" / f"{name}.ipynb"
    assert len(leaks(text_of(solutions))) > 40
    for text in (text_of(notebook), page(name)):
        assert leaks(text) == []
        assert not re.search("BEGIN|Rubric|_hidden_test", text)


@pytest.mark.parametrize("name", assignments())
def test_a_student_notebook_is_plain_and_matches_the_site(released, name):
    notebook = nbformat.read(released.folder / "release" / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    assert notebook.cells == student_version(master(name)).cells
    text = "\n".join(cell.source for cell in notebook.cells)
    text = re.sub(r"(?<=base64,)[\w+/=]+", "", text)  # A picture's bytes are no markup.
    assert not re.search(r"```\{|\{\w+\}`|\]\(#|\+\+\+|nbgrader", text)


def test_the_exam_and_the_project_go_only_to_the_instructor(released):
    folder = released.folder
    written = {p.name: p.read_text("utf-8") for p in (folder / "instructor").iterdir()}
    assert all(phrase in "".join(written.values()) for phrase in HANDOUT_PHRASES)
    assert len(written) == 8 and written == handouts.files(0)
    handed_out = sorted(path.name for path in (folder / "release").iterdir())
    assert handed_out == [f"{name}.ipynb" for name in assignments()]


@pytest.mark.parametrize("name", assignments())
def test_every_experiment_takes_the_terms_seed(name):
    notebook = master(name)
    for cell in student_version(notebook).cells:
        if role(cell) == "experiment":
            assert re.search(r"\bseed\b", cell.source), cell.id
    for cell in notebook.cells:
        if role(cell) not in ("check", "hidden"):
            assert not re.search(r"(random_state=|default_rng\()[\d)]", cell.source)


@pytest.mark.parametrize("name", assignments())
def test_the_stated_points_are_the_real_ones(name):
    cells = master(name).cells
    stated, totals = [], {"hidden": 0, "written": 0}
    for cell in cells:
        if heading := re.search(r"^## \d.*\((\d+) points\)", cell.source, re.MULTILINE):
            stated.append(int(heading[1]))
        if role(cell) in totals:
            stated[-1] -= cell.metadata.nbgrader.points
            totals[role(cell)] += cell.metadata.nbgrader.points
    assert stated == [0] * 8 and sum(totals.values()) == 100
    assert "{hidden} for code and {written} for".format(**totals) in cells[0].source


def test_cells_keep_the_names_under_which_they_were_published():
    cells = [cell for name in assignments() for cell in master(name).cells]
    names = [cell.id for cell in cells if role(cell)]
    assert names == PUBLISHED.read_text(encoding="utf-8").split()


@pytest.mark.parametrize("name", assignments())
def test_every_rubric_has_two_questions_for_an_oral_check(name):
    for cell in master(name).cells:
        if role(cell) == "written":
            oral = cell.source.partition("**Oral check.**")[2]
            assert re.findall(r"(?m)^(\d)\. .+ \*.+\*$", oral) == ["1", "2"]


def test_the_model_gets_every_point_a_slip_costs_one_task_and_a_blank_all(
    released, monkeypatch
):
    monkeypatch.setattr(solutions, "run", lambda *_: None)  # test_rubrics runs them.
    for name in assignments():
        model = nbformat.read(released.folder / "solutions" / f"{name}.ipynb", 4)
        blank = student_version(model)
        for cell, stub in zip(model.cells, blank.cells):
            if role(cell) in ("hidden", "experiment"):  # test_rubrics runs the latter.
                cell.source = stub.source
        if name == "assignment-3":  # Two later functions call log_error.
            cell = next(cell for cell in model.cells if cell.id == "a3-log-error")
            cell.source = cell.source.replace("np.sqrt(w @ S @ w)", "np.linalg.norm(w)")
        student = "slip" if name == "assignment-3" else "model"
        released.submit(student, model, f"{name}.ipynb")
    released.submit("blank", blank, f"{name}.ipynb")
    rows = [row for row in released.grade() if row["status"].startswith("graded")]
    untouched, *models, slip = rows
    page = released.feedback("slip", "assignment-3")
    assert slip["score"] == "45.0" and "A correct log_error stood in for yours" in page
    assert re.findall("<h3>(.+)</h3>", page) == ["3. Avoiding underflow"]
    assert (untouched["score"], untouched["awaiting_marking"]) == ("0.0", "0.0")
    assert untouched["status"] == "graded: no question was answered"
    assert leaks(text_of(released.folder / "feedback" / "blank" / f"{name}.html")) == []
    assert [row["status"] for row in models] == ["graded"] * 3
    for row in models:
        assert float(row["score"]) + float(row["awaiting_marking"]) == 100


@pytest.mark.skipif(
    not (SITE / "claims.json").exists() and not os.getenv("SMALLSAMPLE_REQUIRE_SITE"),
    reason="the site is not built; run `make book` first",
)
def test_the_site_holds_no_secret(tmp_path):
    for archive in SITE.rglob("*.zip"):
        shutil.unpack_archive(archive, tmp_path / archive.stem)
    files = [*SITE.rglob("*"), *tmp_path.rglob("*")]
    for path in files:
        readable = path.suffix in (".html", ".ipynb", ".md", ".txt", ".py", ".json")
        if path.is_file() and (
            readable or path.name in ("searchindex.js", "passages.js")
        ):
            text = text_of(path)
            assert leaks(text) == [], path
            assert not any(phrase in text for phrase in HANDOUT_PHRASES), path
    # The search covers the assignments, but the second name is only in hidden tests.
    index = (SITE / "_static/passages.js").read_text(encoding="utf-8")
    assert "tree_complex" in index and "easiest_fil" not in index
    assert "coursework/sources" not in index
    for name in assignments():
        assert SITE / "book" / "coursework" / f"{name}.ipynb" in files
