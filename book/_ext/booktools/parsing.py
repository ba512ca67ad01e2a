"""Parse a built page for its text and structure."""

import re

from bs4 import BeautifulSoup

# Pygments writes both, and escapes any "<" in the code between them.
LISTING, TOKEN = re.compile(r"<pre>.*?</pre>", re.DOTALL), re.compile(r"</?span[^>]*>")


def without_colors(html: str) -> BeautifulSoup:
    """The page without its syntax highlighting, which makes up most of its tags."""
    plain = LISTING.sub(lambda listing: TOKEN.sub("", listing[0]), html)
    return BeautifulSoup(plain, "html.parser")
