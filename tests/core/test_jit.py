import gc
import os
import runpy
import subprocess
import sys

import numba
import pytest

from smallsample.core import jit
from smallsample.core.jit import interruptible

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


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Define the sample kernel again on each call, as a new process would."""
    for name in ("TQDM_DISABLE", "NBGRADER_EXECUTION"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    source = tmp_path / "doubling.py"
    source.write_text(MODULE, encoding="utf-8")

    def define():
        monkeypatch.setattr(jit._notice, "given", False)
        return runpy.run_path(str(source), run_name="doubling")["double"]

    yield define
    sys.modules.pop("doubling", None)


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda b: b[: len(b) // 2], lambda b: bytes(len(b))],
    ids=["emptied", "truncated", "zeroed"],
)
def test_a_damaged_cache_is_rebuilt(fresh_kernel, tmp_path, suffix, damage):
    fresh_kernel()(21)
    (file,) = tmp_path.rglob(f"*.{suffix}")
    file.write_bytes(damage(file.read_bytes()))
    for hits in (0, 1):
        double = fresh_kernel()
        assert (double(21), len(double.stats.cache_hits)) == (42, hits)


def test_one_line_says_why_the_user_waits_and_only_then(fresh_kernel, capsys):
    double = fresh_kernel()
    numba.njit(lambda x: x)(1)  # The user's own.
    assert capsys.readouterr() == ("", "")

    double(1), double(1.5)
    assert gc.isenabled()
    assert numba.types.Function.get_call_type.__module__.startswith("numba")
    out, err = capsys.readouterr()
    assert not out and "compiling" in err and err.count("\n") == 1

    fresh_kernel()(1)  # From the cache.
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("variable", ["TQDM_DISABLE", "NBGRADER_EXECUTION"])
def test_the_book_and_the_grader_compile_in_silence(
    fresh_kernel, capsys, monkeypatch, variable
):
    monkeypatch.setenv(variable, "1")
    double = fresh_kernel()
    assert double(21) == 42 and double.stats.cache_misses
    assert capsys.readouterr() == ("", "")


def test_parts_are_cached_inside_their_caller_and_can_run_alone(tmp_path):
    source = MODULE.replace("kernel", "part")
    for name, inner in ("four", "double"), ("eight", "four"):
        source += f"@part\ndef {name}(x):\n    return double({inner}(x))\n"
    (tmp_path / "sample.py").write_text(source, encoding="utf-8")
    call = "from sample import *; print(eight(1), len(four.signatures), four(1), "
    call += "len(eight.stats.cache_hits))"
    assert [python(call, tmp_path) for _ in "01"] == [["8", "0", "4", n] for n in "01"]


def test_an_edit_two_imports_away_compiles_a_kernel_anew(tmp_path):
    (package := tmp_path / "package").mkdir()
    calling = MODULE.replace("2 * x", "2 * {}(x)")
    sources = {
        "inner": MODULE,
        "middle": "from package import inner" + calling.format("inner.double"),
        "outer": "from package.middle import double as half" + calling.format("half"),
    }
    for name, source in sources.items():
        (package / f"{name}.py").write_text(source, encoding="utf-8")
    call = CALL.replace("sample", "package.outer")
    assert [python(call, tmp_path) for _ in range(2)] == [["168", "0"], ["168", "1"]]
    (package / "inner.py").write_text(MODULE.replace("2", "10"), encoding="utf-8")
    assert python(call, tmp_path) == ["840", "0"]


@pytest.mark.parametrize(
    ("cause", "seen"), [(KeyboardInterrupt(), KeyboardInterrupt), (None, SystemError)]
)
def test_only_a_wrapped_interrupt_is_unwrapped(cause, seen):
    with pytest.raises(seen), interruptible():
        raise SystemError from cause
