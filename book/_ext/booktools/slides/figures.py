"""Redraw a chapter's figure for a slide, whole or with its data hidden."""

import hashlib
import pickle
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import Collection, QuadMesh
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from booktools.slides.deck import DeckError
from smallsample.plots import style


def redrawn(kept: Path, options: dict[str, str], covered: bool) -> Path:
    """An SVG of a pickled figure, which is saved beside it for the next build."""
    recipe = repr((kept.name, options, covered)).encode() + Path(__file__).read_bytes()
    picture = kept.with_name(f"{hashlib.sha256(recipe).hexdigest()[:16]}.svg")
    if not picture.exists() or picture.stat().st_mtime < kept.stat().st_mtime:
        plt.switch_backend("agg")  # An unpickled figure must not open a window.
        figure, draft = pickle.loads(kept.read_bytes()), kept.with_name("draft.svg")
        try:
            draw(figure, draft, options, covered)
        finally:
            plt.close(figure)
        draft.replace(picture)  # An interrupted build leaves no half of a picture.
    return picture


def draw(figure: Figure, path: Path, options: dict[str, str], covered: bool) -> None:
    """Save the figure with the options that ``deck.py`` describes."""
    known = {"size", "panels", *(("keep", "mask") if covered else ())}
    if unknown := options.keys() - known:
        raise DeckError(f"this figure takes no option {min(unknown)}")
    style.use()
    if "panels" in options:
        choose_panels(figure, options["panels"].split())
    if "size" in options:
        try:
            width, height = map(float, options["size"].split())
            figure.set_size_inches(width, height)
        except ValueError:
            raise DeckError("a size is a width and a height, in inches") from None
    # Fix the layout first, so that nothing moves when the data appears.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    frame = figure.get_tightbbox().padded(0.05)
    if covered:
        labels = {label.strip() for label in options.get("keep", "").split(";")}
        cover(figure, keep=labels - {""})
    if "mask" in options:
        if options["mask"] != "titles":
            raise DeckError("only titles can be masked")
        for ax in figure.axes:
            name, colon, _ = ax.get_title().partition(":")
            ax.title.set_text(f"{name}: ?" if colon else name)
    figure.savefig(path, bbox_inches=frame)


def choose_panels(figure: Figure, numbers: list[str]) -> None:
    panels = {str(number): ax for number, ax in enumerate(figure.axes, start=1)}
    if not numbers or set(numbers) - panels.keys():
        raise DeckError(f"the panels are numbered from 1 to {len(panels)}")
    grid = figure.add_gridspec(1, len(numbers))
    for place, number in enumerate(numbers):
        panels[number].set_subplotspec(grid[place])
    for number in panels.keys() - numbers:
        panels[number].remove()


def cover(figure: Figure, keep: set[str]) -> None:
    """Hide the data, but for all that has the color of a label in `keep`.

    The color ties a band or a contour, which has no label, to its curve.
    """
    data = [mark for ax in figure.axes for mark in data_of(ax)]
    if missing := keep - {mark.get_label() for mark in data}:
        raise DeckError(f"nothing in the figure has the label {min(missing)}")
    spared = {color_of(mark) for mark in data if mark.get_label() in keep} - {None}
    for mark in data:
        if mark.get_label() not in keep and color_of(mark) not in spared:
            mark.set_visible(False)


def data_of(ax: Axes) -> list[Artist]:
    """All that is drawn in a panel, except reference lines and a grid's cells."""
    lines = [line for line in ax.lines if line.get_transform() is ax.transData]
    areas = [area for area in ax.collections if not isinstance(area, QuadMesh)]
    return [*lines, *areas, *ax.patches, *ax.images, *ax.texts, *ax.artists]


def color_of(mark: Artist) -> str | None:
    """Its one color, or None if it has several."""
    if isinstance(mark, Line2D):
        return to_hex(mark.get_color())
    if not isinstance(mark, Collection | Patch):
        return None
    faces, edges = (
        {to_hex(rgba) for rgba in np.reshape(paint, (-1, 4)) if rgba[3]}
        for paint in (mark.get_facecolor(), mark.get_edgecolor())
    )
    colors = faces or edges
    return colors.pop() if len(colors) == 1 else None
