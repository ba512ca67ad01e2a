"""Run an experiment's batches through joblib."""

import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from numbers import Integral
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib.parallel import get_active_backend
from tqdm import tqdm

from smallsample.core.jit import interruptible
from smallsample.experiments.stopping import Stop, stopping

Result = TypeVar("Result")

_PATIENCE = 2  # Seconds before a progress bar appears.
_LARGEST_GROUP = 4
_MOST_JOBS = 1024


@contextmanager
def dispatch(
    tasks: Iterable[Callable[[Stop], Result]],
    total: int,
    n_jobs: int | None,
    unit: str = "batch",
) -> Iterator[Iterator[Result]]:
    """Give the results of `total` tasks, in order. Leaving the block ends the run.

    Tasks are taken only as workers fall free, so a long run needs no more memory than
    a short one. They run in threads unless `joblib.parallel_config` names another
    backend. A task must carry its own data and seed: then any worker can run it, or
    run it again after another worker dies. It gets a `Stop`, to check between fits.
    """
    # joblib would refuse these only later, or round them silently.
    is_integer = isinstance(n_jobs, Integral) and not isinstance(n_jobs, bool)
    if not (n_jobs is None or (is_integer and 0 != n_jobs <= _MOST_JOBS)):
        raise ValueError(
            f"n_jobs must be None or a nonzero integer up to {_MOST_JOBS} (-1 for "
            f"all); got {n_jobs!r}."
        )
    ipython = sys.modules.get("IPython")  # Always loaded in a notebook.
    in_notebook = ipython is not None and ipython.get_ipython() is not None
    watched = in_notebook or (sys.stderr is not None and sys.stderr.isatty())
    look = {"total": total, "unit": unit, "delay": _PATIENCE, "leave": False}
    if not watched:  # Passing disable=False would override the user's TQDM_DISABLE.
        look["disable"] = True
    with stopping() as stop, interruptible():
        results = _results((delayed(task)(stop) for task in tasks), total, n_jobs)
        with closing(results), tqdm(results, **look) as bar:
            yield iter(bar)
        stop.check()


def _results(calls: Iterator[Any], total: int, n_jobs: int | None) -> Generator:
    """Yield each call's result, from the backend and the workers now in force."""
    backend = get_active_backend(prefer="threads")[0]
    # Asked to prefer threads, joblib forgets the n_jobs of its context.
    n_jobs = n_jobs or get_active_backend(prefer=None, require=None)[1]
    n_jobs = n_jobs or backend.default_n_jobs
    workers = backend.effective_n_jobs(n_jobs)
    if backend.supports_return_generator:
        # Hand threads a few tasks at once, as joblib does unasked only for processes.
        # Each hand-over wakes joblib's own threads, which compete for the global lock.
        size = max(1, min(_LARGEST_GROUP, total // (4 * workers)))  # Several for each.
        grouped = {"batch_size": size, "pre_dispatch": 2 * size * workers}
        sharing = grouped if getattr(backend, "uses_threads", False) else {}
        parallel = Parallel(n_jobs, prefer="threads", return_as="generator", **sharing)
        yield from parallel(calls)
        return
    # A backend such as "multiprocessing" returns only lists, so it works in rounds.
    with Parallel(n_jobs) as parallel:
        while some := list(islice(calls, 4 * _LARGEST_GROUP * workers)):
            yield from parallel(some)
