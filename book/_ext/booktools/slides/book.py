"""What a deck quotes from the built book: results, verdicts, links and figures."""

import base64
import hashlib
import shutil
from html import escape
from pathlib import Path
from xml.etree import ElementTree

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import split_explicit_title

from booktools import quotes
from booktools.report import PAPERS, View
from booktools.slides.deck import DeckError
from booktools.slides.figures import redrawn
from booktools.verdicts import executed_notebook, settled

FOLDER = "slides"
PAGE = f"{FOLDER}/index"  # Links from every deck are those from this page.
WIDE = 1.7  # A figure this many times as wide as high gets the slide's whole width.


def kept_figures(env: BuildEnvironment) -> Path:
    """Where ``startup.py`` puts the figures, beside MyST-NB's pictures of them."""
    return Path(env.mystnb_config.output_folder, "figures")


class Book:
    def __init__(self, app: Sphinx) -> None:
        self.app = app
        self.labels = app.env.domains["std"]
        self.records = settled(app.env)

    def quote(self, role: str, key: str) -> str:
        if role == "ref":
            return self.link(key)
        if role in ("statement", "cause") and (record := self.records.get(key)):
            text = record["paper" if role == "statement" else "cause"]
            return escape(text or "This run gives no cause.")
        node = None
        if role in ("result", "claim", "share", "share-today"):
            node = quotes.resolve(self.app, PAGE, role, key)
        if node is None:
            raise DeckError(f"no chapter gives the {role} {key}")
        text = escape(node.astext())
        return f'<a href="{node["refuri"]}">{text}</a>' if role == "claim" else text

    def link(self, target: str) -> str:
        has_title, title, label = split_explicit_title(target)
        page, anchor = self.locate(label)
        if not has_title:
            if label not in self.labels.labels:
                raise DeckError(f"the link to {label} needs a title")
            title = self.labels.labels[label][2]
        address = self.app.builder.get_relative_uri(PAGE, page)
        return f'<a href="{address}#{anchor}">{escape(title)}</a>'

    def locate(self, label: str) -> tuple[str, str]:
        if label not in self.labels.anonlabels:
            raise DeckError(f"the book has no label {label}")
        return self.labels.anonlabels[label]

    def verdicts(self, view: str, ids: list[str]) -> str:
        if unknown := set(ids) - set(PAPERS if view == "tally" else self.records):
            raise DeckError(f"no chapter gives a verdict on {min(unknown)}")
        if view == "tally":
            return "".join(map(View(self.app, PAGE).tally, ids))
        return View(self.app, PAGE).table(*ids)

    def figure(self, name: str, options: dict[str, str], *, covered: bool) -> str:
        page, _ = self.locate(name)
        kept, caption, alt = self.find(page, name)
        picture = redrawn(kept, options, covered)
        shutil.copy(picture, Path(self.app.outdir, FOLDER))
        svg = ElementTree.parse(picture).getroot()
        *_, width, height = svg.attrib["viewBox"].split()
        shape = "wide" if float(width) >= WIDE * float(height) else "tall"
        # The chapter's alt text would give the answer away.
        alt = f"With its results hidden: {caption}" if covered else alt
        source = self.link(f"{self.app.env.titles[page].astext()} <{name}>")
        return (
            f'<figure class="{shape}"><img src="{picture.name}" alt="{escape(alt)}">'
            f"<figcaption>From {source}</figcaption></figure>"
        )

    def find(self, page: str, name: str) -> tuple[Path, str, str]:
        """The pickle of the chapter's figure, with its caption and its alt text."""
        notebook = executed_notebook(self.app.env, page)
        for cell in notebook.cells if notebook else ():
            options = cell.metadata.get("mystnb", {})
            if options.get("figure", {}).get("name") != name:
                continue
            for output in cell.outputs:
                picture = base64.b64decode(output.get("data", {}).get("image/png", ""))
                digest = hashlib.sha256(picture).hexdigest()
                if (kept := kept_figures(self.app.env) / f"{digest}.pickle").exists():
                    caption = options["figure"].get("caption", "")
                    alt = options.get("image", {}).get("alt", caption)
                    return kept, caption, alt
        raise DeckError(f"{name} is not a Matplotlib figure that can be pickled")
