"""The book's Sphinx extension. Each module does one job and has its own ``setup``."""

import atexit
import gc
import os
from importlib import import_module

from sphinx.application import Sphinx

MODULES = (
    "freshness",
    "writing",
    "parallel",
    "progress",
    "unlisted",
    "values",
    "sharing",
    "verdicts",
    "checks",
    "findings",
    "quiz",
    "report",
    "quotes",
    "exhibits",
    "glossary",
    "search",
    "typography",
    "api",
    "downloads",
    "from_file",
    "slides",
)


def prepare_the_kernels() -> None:
    """Keep figures in the pages, and progress bars and first-run notices out."""
    os.environ.pop("MPLBACKEND", None)  # With Agg, a chapter would show no figure.
    os.environ["TQDM_DISABLE"] = "1"
    import_module("matplotlib.font_manager")  # builds the font cache


def setup(app: Sphinx) -> dict[str, bool]:
    # Pages are trees of many small objects, which the collector would keep rescanning.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # Freeing them one by one at the end takes seconds.
    prepare_the_kernels()
    for module in MODULES:
        app.setup_extension(f"{__name__}.{module}")
    return {"parallel_read_safe": True}
