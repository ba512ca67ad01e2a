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
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from booktools.slides.deck import DeckError
from smallsample.plots import style

MOST_CELLS_ACROSS = 12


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
    known = {"size", "panels", *(("keep", "show", "mask") if covered else ())}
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
    figure.set_layout_engine(None)  # With "none", saving would draw it once more.
    frame = figure.get_tightbbox().padded(0.05)
    if covered:
        labels = {label.strip() for label in options.get("keep", "").split(";")}
        shown = numbered(figure, options["show"].split()) if "show" in options else []
        cover([ax for ax in figure.axes if ax not in shown], keep=labels - {""})
    if "mask" in options:
        if options["mask"] != "titles":
            raise DeckError("only titles can be masked")
        for ax in figure.axes:
            name, colon, _ = ax.get_title().partition(":")
            ax.title.set_text(f"{name}: ?" if colon else name)
    figure.savefig(path, bbox_inches=frame)


def numbered(figure: Figure, numbers: list[str]) -> list[Axes]:
    panels = {str(number): ax for number, ax in enumerate(figure.axes, start=1)}
    if not numbers or set(numbers) - panels.keys():
        raise DeckError(f"the panels are numbered from 1 to {len(panels)}")
    return [panels[number] for number in numbers]


def choose_panels(figure: Figure, numbers: list[str]) -> None:
    chosen = numbered(figure, numbers)
    grid = figure.add_gridspec(1, len(chosen))
    for place, ax in enumerate(chosen):
        ax.set_subplotspec(grid[place])
    for ax in set(figure.axes) - set(chosen):
        ax.remove()


def cover(panels: list[Axes], keep: set[str]) -> None:
    """Hide the data, but for all that has the color of a label in `keep`.

    The color ties a band or a contour, which has no label, to its curve.
    """
    data = [mark for ax in panels for mark in data_of(ax)]
    if missing := keep - {mark.get_label() for mark in data}:
        raise DeckError(f"nothing in the figure has the label {min(missing)}")
    spared = {color_of(mark) for mark in data if mark.get_label() in keep} - {None}
    for mark in data:
        if mark.get_label() not in keep and color_of(mark) not in spared:
            mark.set_visible(False)
    for ax in panels:
        for image in ax.images:
            outline_cells(ax, image)


def outline_cells(ax: Axes, image: AxesImage) -> None:
    """Leave a small heat map's empty cells, for the class to fill."""
    rows, columns = image.get_size()
    if max(rows, columns) <= MOST_CELLS_ACROSS:
        left, right, bottom, top = image.get_extent()
        ax.set_autoscale_on(False)
        ax.vlines(np.linspace(left, right, columns + 1), bottom, top, colors="0.75")
        ax.hlines(np.linspace(bottom, top, rows + 1), left, right, colors="0.75")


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
