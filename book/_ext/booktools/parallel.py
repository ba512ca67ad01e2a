"""Run two chapters at a time. Most of a chapter is Python, which uses one core.

Jupyter Book does not pass on Sphinx's option for this, and Sphinx has no hook for how
it deals out pages. ``tests/site/test_internals.py`` guards what is set here instead.
"""

import os
import sys
from contextlib import ExitStack
from multiprocessing import parent_process
from pathlib import Path

import sphinx.builders
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxParallelError
from sphinx.util.display import status_iterator
from sphinx_proof.domain import ProofDomain

from booktools.compiling import compile_kernels
from booktools.kernels import forked_kernels

_SHORT_BUT_SLOW = {"real-tables"}


class MergingProofDomain(ProofDomain):
    def merge_domaindata(self, docnames: list[str], otherdata: dict) -> None:
        """sphinx-proof merges its data elsewhere, but Sphinx insists on this method."""


def urgency(source: Path) -> tuple[bool, int]:
    """Lessons that share their runs go first, so that no other page repeats them."""
    text = source.read_bytes()
    shares = b"run.shared" in text and source.parent.name != "reference"
    return shares or source.stem in _SHORT_BUT_SLOW, len(text)


def read_in_parallel(app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
    # Long chapters tend to run long, so they start early and short ones fill the gaps.
    # Sphinx starts the first two pages, and then takes the rest from the end.
    pages.sort(key=lambda page: urgency(Path(env.doc2path(page))))
    pages[:] = pages[-2:] + pages[:-2]
    for name, extension in app.extensions.items():
        if name.startswith(("booktools.", "sphinx_multitoc_numbering")):
            extension.parallel_read_safe = True  # They are, but do not say so.
    # Sphinx's own chunks of a dozen pages would leave a core idle for minutes.
    sphinx.builders.make_chunks = lambda pages, _: [[page] for page in pages]  # type: ignore[assignment, misc]
    # Its status line would name pages in a fixed order, not those that are running.
    sphinx.builders.status_iterator = lambda pages, *_: iter(pages)
    app.parallel = 2
    # With a chapter on each core, BLAS's own threads would only spin.
    for pool in ("OMP", "OPENBLAS", "MKL"):
        os.environ.setdefault(f"{pool}_NUM_THREADS", "1")
    if len(pages) > 5:  # Sphinx reads fewer in turn, so none would compile twice.
        stack = ExitStack()
        for event in ("env-updated", "build-finished"):  # The second, after a failure.
            app.connect(event, lambda *_: stack.close(), priority=100)
        stack.enter_context(forked_kernels())
        compile_kernels()


def return_own_exercises(app: Sphinx, doctree: object) -> None:
    """Spare a forked reader from sending every earlier page back with its exercises."""
    if parent_process() and hasattr(app.env, "sphinx_exercise_registry"):
        app.env.sphinx_exercise_registry = {
            label: entry
            for label, entry in app.env.sphinx_exercise_registry.items()
            if entry["docname"] == app.env.docname
        }


def write_serially(app: Sphinx, env: BuildEnvironment) -> None:
    app.parallel = 1
    sphinx.builders.status_iterator = status_iterator


def show_the_cause(app: Sphinx, error: Exception | None) -> None:
    """A reader's failure arrives as text, of which Sphinx prints only the last line."""
    if isinstance(error, SphinxParallelError):
        print(error.traceback, file=sys.stderr)


def can_fork() -> bool:
    """Whether a forked process is safe, as only on Linux, and has a core of its own."""
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


def setup(app: Sphinx) -> None:
    if can_fork():
        app.setup_extension("sphinx_proof")
        app.add_domain(MergingProofDomain, override=True)
        app.connect("env-before-read-docs", read_in_parallel)
        app.connect("doctree-read", return_own_exercises, priority=900)
        app.connect("env-updated", write_serially)
        app.connect("build-finished", show_the_cause)
