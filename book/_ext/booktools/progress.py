"""Say which chapter is running, and how many remain."""

from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from booktools.contents import is_chapter


class Progress:
    """The chapters that this build has yet to finish.

    A chapter that runs beside another is read by a forked process, which starts with an
    up-to-date copy of this object.
    """

    def plan(self, app: Sphinx, env: BuildEnvironment, pages: list[str]) -> None:
        self.unfinished = {
            page for page in pages if is_chapter(Path(env.doc2path(page)))
        }
        self.total = len(self.unfinished)

    def start(self, app: Sphinx, page: str, source: list[str]) -> None:
        if page in self.unfinished and not app.quiet:
            left = f"{len(self.unfinished)} of {self.total} chapters left"
            # Sphinx would hold a forked reader's log back until its page is done.
            # The padding covers Sphinx's own status line.
            print(f"Running {page} ({left})".ljust(79), flush=True)

    def finish_here(self, app: Sphinx, doctree: object) -> None:
        self.unfinished.discard(app.env.docname)

    def finish_in_fork(
        self, app: Sphinx, env: BuildEnvironment, pages: list[str], other: object
    ) -> None:
        self.unfinished.difference_update(pages)


def setup(app: Sphinx) -> None:
    progress = Progress()
    app.connect("env-before-read-docs", progress.plan)
    app.connect("source-read", progress.start)
    app.connect("doctree-read", progress.finish_here)
    app.connect("env-merge-info", progress.finish_in_fork)
