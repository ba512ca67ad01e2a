"""The book's Sphinx extension. Each module does one job and has its own ``setup``."""

import os
from importlib import import_module

from sphinx.application import Sphinx

MODULES = (
    "freshness",
    "parallel",
    "values",
    "verdicts",
    "findings",
    "quiz",
    "report",
    "quotes",
    "search",
    "typography",
    "api",
    "downloads",
    "from_file",
)


def prepare_the_kernels() -> None:
    """Keep figures in the pages, and progress bars and first-run notices out."""
    os.environ.pop("MPLBACKEND", None)  # With Agg, a chapter would show no figure.
    os.environ["TQDM_DISABLE"] = "1"
    import_module("matplotlib.font_manager")  # builds the font cache


def setup(app: Sphinx) -> dict[str, bool]:
    prepare_the_kernels()
    for module in MODULES:
        app.setup_extension(f"{__name__}.{module}")
    return {"parallel_read_safe": True}
