"""The distributional complexity of one labeled grid, under three definitions.

Each asks for the cheapest description of the labels by cuts along the axes, and each
is found exactly, by trying every first move and remembering the subproblems' answers.
*Distributional complexity* defines the three and compares them.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smallsample.core import checks
from smallsample.core.checks import Labels
from smallsample.grids.boxes import (
    Box,
    along,
    box_codes,
    boxes_ending_at,
    faces,
    splits,
    whole,
)

MEASURES = ("planes", "tree", "traces")
MOST_CELLS = 27


class Witness(NamedTuple):
    """A cheapest description of a grid, which shows that its complexity is attained.

    A box is a ``(start, stop)`` range of cells along each axis. A cut is a flat box:
    its start equals its stop along the axis that it cuts.

    Attributes
    ----------
    measure : str
        The definition of complexity under which the description is cheapest.
    boxes : tuple of boxes
        Disjoint boxes, each of one label: the blocks between the planes, the leaves of
        the tree, or the traces, which cover only the cheaper class.
    cuts : tuple of boxes
        What the measure charges for, so there are χ of them: the planes, the tree's
        splits (each before those of its lower part, then of its upper part), or the
        inner faces of each trace in turn.
    """

    measure: str
    boxes: tuple[Box, ...]
    cuts: tuple[Box, ...]


def complexity(labels: ArrayLike, *, measure: str = "traces") -> int:
    """Return the exact distributional complexity χ of a labeled grid.

    Parameters
    ----------
    labels : array of 0 and 1
        The label of each cell: any shape with at most 27 cells, such as 5×5 or 3×3×3.
        A grid of one label has χ = 0.
    measure : {"traces", "tree", "planes"}
        ``"planes"`` counts the axis-parallel hyperplanes that separate some pair of
        adjacent cells of opposite labels. ``"tree"`` is the fewest splits of an
        axis-parallel decision tree. ``"traces"`` cuts one class into disjoint boxes,
        charges for each face that is not on the grid's edge, and takes the least total
        over both classes.

    Examples
    --------
    >>> import smallsample as ss
    >>> xor = [[1, 0], [0, 1]]
    >>> [ss.complexity(xor, measure=name) for name in ("planes", "tree", "traces")]
    [2, 3, 4]
    """
    return len(witness(labels, measure=measure).cuts)


def witness(labels: ArrayLike, *, measure: str = "traces") -> Witness:
    """Return planes, a tree or traces that attain `complexity`, given its arguments.

    Examples
    --------
    >>> import smallsample as ss
    >>> best = ss.grids.witness([[1, 1, 0], [0, 0, 0], [0, 0, 0]])
    >>> best.boxes
    (((0, 1), (0, 2)),)
    >>> best.cuts
    (((1, 1), (0, 2)), ((0, 1), (2, 2)))
    """
    checks.choice("measure", measure, MEASURES)
    grid = checks.binary("labels", labels)
    if grid.ndim == 0 or grid.size > MOST_CELLS:
        raise ValueError(
            f"labels must be a grid of 1 to {MOST_CELLS} cells; got shape {grid.shape}."
        )
    return {"planes": _planes, "tree": _tree, "traces": _traces}[measure](grid)


def _planes(grid: Labels) -> Witness:
    """Keep each plane across which some label changes."""
    cuts, ranges = [], []
    for axis, side in enumerate(grid.shape):
        slabs = np.moveaxis(grid, axis, 0)
        needed = [at for at in range(1, side) if (slabs[at - 1] != slabs[at]).any()]
        cuts += [along(whole(grid.shape), axis, at, at) for at in needed]
        ranges.append(itertools.pairwise([0, *needed, side]))
    return Witness("planes", tuple(itertools.product(*ranges)), tuple(cuts))


def _tree(grid: Labels) -> Witness:
    """Find the best tree of every box, smaller boxes first."""
    ones = _code(grid)
    best: dict[Box, Witness] = {}
    for box, cells in box_codes(grid.shape).items():
        if ones & cells in (0, cells):
            best[box] = Witness("tree", (box,), ())
            continue
        options = [(cut, best[low], best[high]) for cut, low, high in splits(box)]
        cut, low, high = min(options, key=lambda o: len(o[1].cuts) + len(o[2].cuts))
        cuts = (cut, *low.cuts, *high.cuts)
        best[box] = Witness("tree", low.boxes + high.boxes, cuts)
    return best[whole(grid.shape)]


def _traces(grid: Labels) -> Witness:
    """Cover a class by trying each box that could hold its last uncovered cell."""
    ending_at = boxes_ending_at(grid.shape)

    @functools.cache
    def cover(cells: int) -> tuple[int, tuple[Box, ...]]:
        if cells == 0:
            return 0, ()
        options = []
        for box, code, cost in ending_at[cells.bit_length() - 1]:
            if cells & code == code:
                rest_cost, rest = cover(cells ^ code)
                options.append((rest_cost + cost, (*rest, box)))
        return min(options)

    _, traces = min(cover(_code(grid)), cover(_code(1 - grid)), key=lambda c: c[0])
    cuts = [face for box in traces for face in faces(box, grid.shape)]
    return Witness("traces", traces, tuple(cuts))


def _code(grid: Labels) -> int:
    return sum(1 << int(cell) for cell in np.flatnonzero(grid))
