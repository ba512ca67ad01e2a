"""`make notebooks` fails on our errors and deprecations, and on no one else's."""

import sys
import tomllib

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from packaging.requirements import Requirement
from packaging.version import Version

from booktools import versions
from booktools.contents import ROOT

PACKAGES = {
    "inner": """
import warnings
def old(text, level, category=DeprecationWarning):
    warnings.warn(text, category, stacklevel=level)
""",
    "outer": """
import inner
def call(*arguments):
    inner.old(*arguments)
def compiled():
    compile("'\\\\d'", __file__, "eval")
""",
    "smallsample": """
import inner
def call(*arguments):
    inner.old(*arguments)
""",
}
OURS = {
    "warnings.warn('{}', DeprecationWarning)": "notebook",
    "inner.old('{}', 2, PendingDeprecationWarning)": "notebook",
    "inner.old('{}', 1, FutureWarning)": "notebook",
    "with warnings.catch_warnings(record=True): inner.old('{}', 2)": "notebook",
    "smallsample.call('{}', 2)": "smallsample",
    "smallsample.call('{}', 1, FutureWarning)": "smallsample",
    "ThreadPoolExecutor().submit(smallsample.call, '{}', 2).result()": "smallsample",
}
OTHERS = [
    "outer.call('theirs', 1, FutureWarning)",
    "outer.call('theirs', 2)",
    "outer.compiled()",
    "warnings.warn('no deprecation')",
]


def notebook(*sources):
    return new_notebook(cells=[new_code_cell(source) for source in sources])


def test_a_deprecation_is_ours_if_a_cell_or_the_library_caused_it(tmp_path):
    (folder := tmp_path / "site-packages").mkdir()
    for name, source in PACKAGES.items():
        (folder / f"{name}.py").write_text(source, encoding="utf-8")
    imports = (
        f"import sys; sys.path.insert(0, {str(folder)!r})\n"
        "import warnings, inner, outer, smallsample\n"
        "from concurrent.futures import ThreadPoolExecutor"
    )
    planted = [cell.format(number) for number, cell in enumerate(OURS)]
    found = versions.faults(
        notebook(imports, *OTHERS, *planted), sys.executable, "quick"
    )
    blamed = [(line.split()[2].rstrip(","), int(line.split()[-1])) for line in found]
    assert blamed == [(cause, number) for number, cause in enumerate(OURS.values())]


def test_the_command_names_what_failed(tmp_path, monkeypatch, capsys):
    (folder := tmp_path / "notebooks").mkdir()
    (folder / "library.whl").touch()
    for name, source in {
        "clean": "import os\nassert os.environ['SMALLSAMPLE_EFFORT'] == 'quick'\n"
        "assert not os.listdir() and 'PYTHONPATH' not in os.environ",
        "dated": "import warnings; warnings.warn('planted', FutureWarning)",
        "wrong": "1 / 0",
    }.items():
        nbformat.write(notebook(source), folder / f"{name}.ipynb")
    monkeypatch.setenv("SMALLSAMPLE_SITE", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", "lib")
    monkeypatch.delenv("SMALLSAMPLE_EFFORT", raising=False)
    monkeypatch.setattr(versions, "install", lambda *_: sys.executable)
    with pytest.raises(SystemExit) as stopped:
        versions.main(
            ["--environments", "newest", "--chapters", "clean", "dated", "wrong"]
        )
    assert stopped.value.code == "Failed: dated (newest), wrong (newest)"
    printed = capsys.readouterr().out
    assert "planted" in printed and "ZeroDivisionError" in printed


def test_no_lower_bound_is_above_colabs_version():
    colab = {  # googlecolab/backend-info, August 2026
        "matplotlib": "3.10.0",
        "numba": "0.61.2",
        "numpy": "2.1.3",
        "pandas": "2.2.3",
        "scikit-learn": "1.6.1",
        "scipy": "1.16.3",
    }
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    needs = [Requirement(text) for text in project["project"]["dependencies"]]
    needs = [need for need in needs if need.name in colab]
    assert {need.name for need in needs} == set(colab)
    assert all(Version(colab[need.name]) in need.specifier for need in needs)
