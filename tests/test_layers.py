import ast
from pathlib import Path

import pytest

import smallsample

MAY_IMPORT = {
    "core": set(),
    "datasets": {"core"},
    "grids": {"core"},
    "rules": {"core"},
    "restricted": {"core"},
    "experiments": {"core", "grids", "rules", "restricted"},
    "claims": {"core"},
    "plots": {"claims", "core", "grids"},
}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_imports_point_one_way(layer):
    imported = set()
    for path in (Path(smallsample.__file__).parent / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                imported |= {f"{node.module}.{alias.name}" for alias in node.names}
    layers = {
        name.split(".")[1] for name in imported if name.startswith("smallsample.")
    }
    assert layers
    assert layers <= MAY_IMPORT[layer] | {layer}
