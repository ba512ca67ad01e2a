"""End an interrupted run between two fits, in whichever thread they run."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class Stop:
    """A flag that a run's threads share. Another process gets a copy, never raised."""

    requested = False

    def check(self) -> None:
        """Raise KeyboardInterrupt if the run has ended."""
        if self.requested:
            raise KeyboardInterrupt


@contextmanager
def stopping() -> Iterator[Stop]:
    """Yield a flag that is raised by Ctrl-C, or when the block ends.

    The exception alone is not enough: it reaches only the main thread, and
    scikit-learn's `MLPClassifier` catches it and returns a half-trained network.
    """
    stop, previous = Stop(), signal.getsignal(signal.SIGINT)
    watch = callable(previous) and threading.current_thread() is threading.main_thread()

    def remember(number: int, frame: FrameType | None) -> None:
        assert callable(previous)
        try:
            previous(number, frame)
        except KeyboardInterrupt:
            stop.requested = True
            raise

    try:
        if watch:
            signal.signal(signal.SIGINT, remember)
        yield stop
    finally:
        stop.requested = True
        if watch:
            signal.signal(signal.SIGINT, previous)
