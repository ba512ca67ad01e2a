"""The one way in which the library compiles a function."""

import gc
import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import ContextDecorator, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core import caching, event

from smallsample.core.parts import KernelCompiler, call_as_part

# As `fastmath`, these let sums be reordered, so that they vectorize, and still keep NaN
# and infinity meaningful.
REORDER = {"reassoc", "contract"}

# Nothing calls a kernel from C, so that entry need not be compiled.
_SETTINGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_NOTICE = "smallsample is compiling its code for first use, which takes some seconds."
# The first hides progress bars too, and nbgrader sets the second while it grades.
_SILENCERS = "TQDM_DISABLE", "NBGRADER_EXECUTION"


@cache
def _digests(module: ModuleType) -> set[bytes]:
    """Hash a module's file, and those in its package that it imports, however far."""
    package = module.__name__.partition(".")[0] + "."
    found = {hashlib.sha256(Path(str(module.__file__)).read_bytes()).digest()}
    for value in list(vars(module).values()):
        key = "__name__" if isinstance(value, ModuleType) else "__module__"
        home = str(getattr(value, key, ""))
        if home.startswith(package) and home != module.__name__:
            found |= _digests(sys.modules[home])
    return found


class _MendingCache(caching.FunctionCache):
    """numba's disk cache, which watches more files, and takes a damaged one as missing.

    numba has no hook for either. ``tests/core/test_jit.py`` guards what is used here.
    """

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        # A kernel holds the machine code of those that it calls, wherever they are.
        self._cache_file._source_stamp = sorted(
            _digests(sys.modules[function.__module__])
        )

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise almost anything.
            self.flush()  # Saving reads the index too, so start a new one.
            return None


class _Notice(event.Listener):
    """Tell the user, once, that a kernel is compiling. A cached one sends no event.

    Garbage collection rests meanwhile, since it would add a seventh to the wait.
    """

    def __init__(self) -> None:
        self.functions: set[Callable[..., Any]] = set()
        self.given = False
        self.collecting: list[bool] = []

    def on_start(self, compiling: Any) -> None:
        is_ours = compiling.data["dispatcher"].py_func in self.functions
        self.collecting.append(is_ours and gc.isenabled())
        if is_ours:
            gc.disable()
        if is_ours and not self.given and not any(map(os.environ.get, _SILENCERS)):
            self.given = True
            print(_NOTICE, file=sys.stderr, flush=True)

    def on_end(self, compiling: Any) -> None:
        if self.collecting.pop():
            gc.enable()


_notice = _Notice()
event.register("numba:compile", _notice)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile on first call, release the GIL, and keep the machine code on disk.

    `options` go to ``numba.njit``. An edit to the kernel's file, or to any file of the
    library that it imports from, compiles it anew.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = numba.njit(
            function, pipeline_class=KernelCompiler, **_SETTINGS | options
        )
        with suppress(RuntimeError):  # No folder is writable: compile in every process.
            compiled._cache = _MendingCache(function)
        _notice.functions.add(function)
        return compiled

    return decorate if function is None else decorate(function)


def part(function: Callable[..., Any]) -> Any:
    """A `kernel` that may `REORDER`, and that is optimized only with its last caller.

    That halves the time to compile a deep tree of calls; see `parts`.
    """
    compiled = kernel(function, fastmath=REORDER)
    call_as_part(compiled, _SETTINGS | {"fastmath": REORDER})
    return compiled


class interruptible(ContextDecorator):
    """Keep Ctrl-C a KeyboardInterrupt, which numba sometimes wraps in a SystemError."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> None:
        cause = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if cause is not error and isinstance(cause, KeyboardInterrupt):
            raise cause from None
