"""The downloaded notebooks read cleanly, run alone and survive changed settings."""

import ast
import re
import zipfile

import jupytext
import nbformat
import pytest
from nbclient import NotebookClient

from booktools.cells import TITLE
from booktools.contents import chapters
from booktools.downloads import WHEEL, install_cell
from booktools.lab import copy_notebooks

every_chapter = pytest.mark.parametrize(
    "source", chapters(), ids=lambda path: path.stem
)
RAW_MYST = re.compile(
    r"\{[a-z:-]+\}`|^(```|:::)\{|^\([\w-]+\)=|^:\w+:|\$\$ \(|CUT-|_images/",
    re.MULTILINE,
)


def download(site, source):
    return nbformat.read(site / f"notebooks/{source.stem}.ipynb", 4)


def sources(notebook, kind):
    return [cell.source.strip() for cell in notebook.cells if cell.cell_type == kind]


def changed(settings):
    """Assignments that move each number of a settings cell, or relabel a grid."""
    for statement in ast.parse(settings).body:
        for target in getattr(statement, "targets", []):
            for name in (n.id for n in ast.walk(target) if isinstance(n, ast.Name)):
                yield f"{name} = _change({name})"


CHANGE = """
def _change(value):
    if type(value) is int:
        return value + 1
    if type(value) is float:
        return 1.2 * value
    if type(value) is list and type(value[0]) is list and type(value[0][0]) is int:
        return [*value[:-1], [*value[-1][:-1], 1 - value[-1][-1]]]
    return value
"""


@every_chapter
def test_a_notebook_has_plain_prose_and_all_of_the_code(site, source):
    notebook = download(site, source)
    nbformat.validate(notebook)
    assert notebook.cells[0].source.startswith("# ")
    for prose in sources(notebook, "markdown"):
        assert not RAW_MYST.search(prose), prose
    rest = "\n".join(sources(notebook, "code"))
    for original in sources(jupytext.read(source), "code"):
        assert original in rest
        rest = rest.partition(original)[2]


@every_chapter
def test_a_notebook_folds_the_audit_and_freezes_no_value(site, source):
    cells = [cell for cell in download(site, source).cells if cell.cell_type == "code"]
    for cell in cells:
        is_folded = cell.metadata.get("jupyter", {}).get("source_hidden", False)
        assert is_folded == cell.source.startswith(TITLE)
        assert is_folded or not re.search(r"run\.(check|settle)", cell.source)
    code = "".join("".join(cell.source for cell in cells).split())
    text = source.read_text(encoding="utf-8")
    for expression in re.findall(r"\{eval\}`([^`]+)`", text):
        assert f"({''.join(expression.split())})," in code


@every_chapter
def test_a_notebooks_links_lead_somewhere_alone_and_in_the_archive(site, source):
    def local_links(notebook):
        targets = re.findall(
            r"\]\(([^)\s]+\.(?:html|ipynb)[^)]*)\)", str(notebook.cells)
        )
        return {target for target in targets if "://" not in target}

    assert not local_links(download(site, source))
    folder = zipfile.Path(site / "notebooks.zip", "notebooks/")
    text = (folder / f"{source.stem}.ipynb").read_text(encoding="utf-8")
    assert all((folder / t).exists() for t in local_links(nbformat.reads(text, 4)))


@every_chapter
def test_a_notebook_runs_alone_with_changed_settings(
    site, source, tmp_path, monkeypatch
):
    monkeypatch.setenv("SMALLSAMPLE_EFFORT", "quick")
    notebook = download(site, source)
    settings = [c for c in notebook.cells if "settings" in c.metadata.get("tags", [])]
    assert settings or source.stem == "welcome" or source.parent.name == "reference"
    for cell in settings:
        cell.source = "\n".join([CHANGE, cell.source, *changed(cell.source)])
    NotebookClient(notebook, timeout=900).execute(cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_the_archive_holds_every_notebook_and_the_library(site):
    with zipfile.ZipFile(site / "notebooks.zip") as archive:
        names = {name.removeprefix("notebooks/") for name in archive.namelist()}
    assert names == {WHEEL, "README.ipynb", *(f"{c.stem}.ipynb" for c in chapters())}


def test_the_lab_folder_is_filled_from_the_archive(site, tmp_path):
    copy_notebooks(zipfile.Path(site / "notebooks.zip", "notebooks/"), tmp_path)
    welcome = (tmp_path / "welcome.ipynb").read_text(encoding="utf-8")
    assert "(primer.ipynb)" in welcome and (tmp_path / "primer.ipynb").exists()


def test_a_notebook_says_how_to_install_a_missing_library(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ModuleNotFoundError, match=f"%pip install {WHEEL}"):
        exec(install_cell(None), {})


def test_a_notebook_says_how_to_replace_an_old_library(monkeypatch):
    exec(install_cell(None), {})
    monkeypatch.setattr("booktools.downloads.__version__", "10.0.0")
    with pytest.raises(ModuleNotFoundError, match=f"%pip install {WHEEL}"):
        exec(install_cell(None), {})


def test_the_lab_folder_is_renewed_but_keeps_edits(tmp_path):
    built, mine = tmp_path / "built", tmp_path / "mine"
    built.mkdir()
    mine.mkdir()
    (mine / "own.ipynb").write_text("my own")

    def build(text):
        for name in ("edited", "untouched", "deleted", "own"):
            (built / f"{name}.ipynb").write_text(text)
        return copy_notebooks(built, mine)

    assert build("old") == ["own.ipynb"]
    (mine / "edited.ipynb").write_text("my edit")
    (mine / "deleted.ipynb").unlink()
    for _ in range(2):
        assert build("new") == ["edited.ipynb", "own.ipynb"]
    texts = {path.stem: path.read_text() for path in mine.glob("*.ipynb")}
    assert texts == dict(edited="my edit", untouched="new", deleted="new", own="my own")
