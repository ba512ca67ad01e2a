"""The one way in which the library compiles a function."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba

# As `fastmath`, these let sums be reordered, so that they vectorize, and still keep NaN
# and infinity meaningful.
REORDER = {"reassoc", "contract"}


def kernel(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Compile on first call, release the GIL, and keep the machine code on disk.

    The disk cache watches only the kernel's own file, and would miss an edit to a
    kernel that it calls in another. So only the plain arithmetic in `core.linear` and
    `core.exponential` is called across files. After an edit to either, delete the
    library's ``__pycache__`` folders.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return numba.njit(cache=True, **settings)(function)
        except RuntimeError:  # No folder is writable: compile in every process.
            return numba.njit(**settings)(function)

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
