"""Build only the pages that ``_toc.yml`` lists, whatever the book's folder is called.

That is the job of ``only_build_toc_files``. But it reads the folder's path as a
pattern, so brackets in it hide every other file, such as those of a ``venv``.
"""

from pathlib import PurePosixPath

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.matching import get_matching_files


def exclude_unlisted(app: Sphinx, config: Config) -> None:
    sources = [f"**{suffix}" for suffix in config.source_suffix]
    listed = config.external_site_map
    config.exclude_patterns = config.exclude_patterns + [
        file.replace("[", "?")  # An exclusion is a pattern too.
        for file in get_matching_files(app.srcdir, sources, config.exclude_patterns)
        if file not in listed and str(PurePosixPath(file).with_suffix("")) not in listed
    ]


def setup(app: Sphinx) -> None:
    app.connect("config-inited", exclude_unlisted, priority=950)  # After the contents.
