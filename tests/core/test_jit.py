import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

import smallsample
from smallsample.core.jit import interruptible

LIBRARY = Path(smallsample.__file__).parent
MODULE = """
from smallsample.core.jit import kernel

@kernel
def double(x):
    return 2 * x
"""
CALL = "from sample import double; print(double(21), len(double.stats.cache_hits))"


def python(code, folder, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
    result = subprocess.run(
        [sys.executable, "-c", code],
        cwd=folder,
        env=environment | variables,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split()


def test_importing_compiles_nothing_and_leaves_matplotlib_alone(tmp_path):
    code = """
import gc, sys, numba, smallsample as ss
kernels = [k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher]
ours = [k for k in kernels if k.py_func.__module__.startswith("smallsample")]
print(len(ours) > 10, any(k.signatures for k in ours), "matplotlib" in sys.modules)
"""
    assert python(code, tmp_path) == ["True", "False", "False"]


def test_a_new_process_reuses_a_compiled_kernel(tmp_path):
    (tmp_path / "sample.py").write_text(MODULE, encoding="utf-8")
    assert python(CALL, tmp_path) == ["42", "0"]
    assert python(CALL, tmp_path) == ["42", "1"]


@pytest.mark.skipif(sys.platform == "win32", reason="the cache folder is set otherwise")
def test_a_kernel_runs_where_no_folder_is_writable(tmp_path):
    (tmp_path / "sample.py").write_text(MODULE, encoding="utf-8")
    # A file in place of each cache folder stops even the superuser.
    blocked = tmp_path / "__pycache__"
    blocked.touch()
    homes = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert [python(CALL, tmp_path, **homes) for _ in range(2)] == [["42", "0"]] * 2


def test_kernels_call_only_the_shared_arithmetic_across_files():
    kernels = {}
    for path in LIBRARY.rglob("*.py"):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            decorators = map(ast.unparse, getattr(node, "decorator_list", []))
            if any(name.startswith("kernel") for name in decorators):
                kernels.setdefault(path, {})[node.name] = node
    everywhere = {name for own in kernels.values() for name in own}
    assert "descend" in everywhere
    for shared in ("exponential.py", "linear.py"):
        everywhere -= kernels[LIBRARY / "core" / shared].keys()
    for path, own in kernels.items():
        for name, definition in own.items():
            calls = [n for n in ast.walk(definition) if isinstance(n, ast.Call)]
            called = {ast.unparse(call.func) for call in calls}
            called = {c.rpartition(".")[2] for c in called if not c.startswith("np.")}
            assert not called & (everywhere - own.keys()), (path.name, name)


@pytest.mark.parametrize(
    ("cause", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (None, SystemError)]
)
def test_only_a_wrapped_interrupt_is_unwrapped(cause, seen):
    with pytest.raises(seen), interruptible():
        raise SystemError from cause
