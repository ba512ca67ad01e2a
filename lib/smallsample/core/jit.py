"""The one way in which the library compiles a function."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba
from numba.core import caching, event

# As `fastmath`, these let sums be reordered, so that they vectorize, and still keep NaN
# and infinity meaningful.
REORDER = {"reassoc", "contract"}

_NOTICE = "smallsample is compiling its code for first use, which takes some seconds."
# The first hides progress bars too, and nbgrader sets the second while it grades.
_SILENCERS = "TQDM_DISABLE", "NBGRADER_EXECUTION"


class _MendingCache(caching.FunctionCache):
    """numba's disk cache, in which a file that cannot be read counts as missing.

    numba has no hook for this. ``tests/core/test_jit.py`` guards what is used here.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise almost anything.
            self.flush()  # Saving reads the index too, so start a new one.
            return None


class _Notice(event.Listener):
    """Tell the user, once, that a kernel is compiling. A cached one sends no event."""

    def __init__(self) -> None:
        self.functions: set[Callable[..., Any]] = set()
        self.given = False

    def on_start(self, compiling: Any) -> None:
        is_ours = compiling.data["dispatcher"].py_func in self.functions
        if is_ours and not self.given and not any(map(os.environ.get, _SILENCERS)):
            self.given = True
            print(_NOTICE, file=sys.stderr, flush=True)

    def on_end(self, compiling: Any) -> None:
        """numba requires this method."""


_notice = _Notice()
event.register("numba:compile", _notice)


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile on first call, release the GIL, and keep the machine code on disk.

    `options` go to ``numba.njit``.

    The disk cache watches only the kernel's own file, and would miss an edit to a
    kernel that it calls in another. So only the plain arithmetic in `core.linear` and
    `core.exponential` is called across files. After an edit to either, delete the
    library's ``__pycache__`` folders.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        settings = {"nogil": True, "error_model": "numpy", **options}
        # Nothing calls a kernel from C, so that entry need not be compiled.
        compiled = numba.njit(no_cfunc_wrapper=True, **settings)(function)
        with suppress(RuntimeError):  # No folder is writable: compile in every process.
            compiled._cache = _MendingCache(function)
        _notice.functions.add(function)
        return compiled

    return decorate if function is None else decorate(function)


@contextmanager
def interruptible() -> Iterator[None]:
    """Keep Ctrl-C a KeyboardInterrupt, which numba sometimes wraps in a SystemError."""
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise cause from None
        raise
