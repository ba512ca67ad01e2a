"""`make lint` checks the imports. It must notice a wrong one, however spelled."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DOWN, CIRCLE = "Imports point down", "No import circle"


@pytest.mark.parametrize(
    ("file", "line", "broken"),
    [
        ("core/error.py", "import math", None),
        ("core/error.py", "import smallsample.solver.search", DOWN),
        ("core/error.py", "from ..solver import search", DOWN),
        ("rules/base.py", "from smallsample import restricted", DOWN),
        ("rules/base.py", "import smallsample", DOWN),
        ("stray.py", "", DOWN),
        ("core/quadrature.py", "from smallsample.core import mixture", CIRCLE),
        ("core/quadrature.py", "def late():\n    from . import mixture", CIRCLE),
        ("plots/basic.py", "import smallsample.solver.search", "fit nothing"),
    ],
)
def test_the_linter_refuses_just_the_wrong_imports(file, line, broken, tmp_path):
    library = tmp_path / "smallsample"
    skip = shutil.ignore_patterns("__pycache__", "data")
    shutil.copytree(ROOT / "lib/smallsample", library, ignore=skip)
    with (library / file).open("a", encoding="utf-8") as source:
        source.write(f"{line}\n")
    program = shutil.which("lint-imports", path=Path(sys.executable).parent)
    result = subprocess.run(
        [program or "lint-imports", "--no-cache", "--config", ROOT / "pyproject.toml"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == bool(broken), result.stdout
    assert (f"{broken} BROKEN" if broken else "0 broken") in result.stdout
