# Helpers for the hidden tests.
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np


class GeneratorIgnored(AssertionError):
    """Such a function would not follow the term's seed."""


@contextmanager
def trying(kind_of_input: str) -> Iterator[None]:
    """If the block fails, the student is told this phrase. Give it as one literal."""
    try:
        yield
    except Exception as error:
        error.add_note(f"Input: {kind_of_input}")
        raise


def expect_seeded(run: Callable[[np.random.Generator], np.ndarray]) -> None:
    """Equal generators must give equal results, and another one a different result."""
    first, again, other = (run(np.random.default_rng(number)) for number in (1, 1, 2))
    if not np.allclose(first, again) or np.allclose(first, other):
        raise GeneratorIgnored
