"""Draw configurations of a given complexity."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels, Seed
from smallsample.core.jit import kernel
from smallsample.grids.boxes import Shape, box_codes, faces
from smallsample.grids.census import Grids, checked_shape, decode, members

EXCLUSIONS = ("contained", "overlapping", "touching")
_ATTEMPTS_AT_ONCE = 2**12
_MOST_FAILURES = 2**21  # In a row.
_MOST_GRIDS = 10**7


def sample_uniform(
    shape: Sequence[int],
    chi: int,
    size: int,
    *,
    measure: str = "traces",
    random_state: Seed = None,
) -> Grids:
    """Draw `size` configurations of complexity `chi`, exactly uniformly.

    The draws, up to 10 million, are independent, so they may repeat. `shape` and
    `measure` are as in `census`, and the last cell of each grid is 0.

    Examples
    --------
    >>> import smallsample as ss
    >>> grids = ss.grids.sample_uniform((3, 3), 5, 4, random_state=0)
    >>> [ss.complexity(grid) for grid in grids]
    [5, 5, 5, 5]
    """
    sides = checked_shape(shape, measure)
    size = checks.count("size", size, most=_MOST_GRIDS)
    rng = checks.generator(random_state)
    return decode(rng.choice(members(sides, chi, measure), size), sides)


def sample_traces(
    shape: Sequence[int],
    chi: int,
    size: int,
    *,
    exclude: str = "touching",
    random_state: Seed = None,
) -> Grids:
    """Draw `size` grids by the algorithm in Appendix B of Attoor and Dougherty (2004).

    It picks a number of boxes, shares `chi` among them as their costs, draws each box
    from those of its cost that no earlier one excludes, and labels their cells 1. At a
    dead end it starts again. The grid's complexity **may be less than** `chi`, and the
    draws are not uniform; `sample_uniform` has neither fault. Unless `exclude` is
    "touching", the boxes may even cover the grid and leave only one class.

    The paper gives no distributions. We take each choice to be uniform, over the
    values that leave the costs able to total `chi`.

    Parameters
    ----------
    shape : sequence of int
        Cells along each axis, at most 27 in all.
    chi : int
        The total cost of the boxes, at most the dearest box's cost for each cell. A
        total so high that about two million attempts fail in a row raises ValueError.
    size : int
        How many grids to draw, up to 10 million.
    exclude : {"touching", "overlapping", "contained"}
        The boxes that a chosen one rules out: those that share a cell or part of a face
        with it, those that share a cell, or only those inside it. The paper gives the
        last as an example of its rules, and illustrates the first.
    random_state : int, Generator or None
        The seed.

    Examples
    --------
    >>> import smallsample as ss
    >>> grids = ss.grids.sample_traces((3, 3), 5, 100, random_state=0)
    >>> int(ss.grids.complexities(grids).max())
    5
    """
    sides = checked_shape(shape, "traces")
    exclude = checks.choice("exclude", exclude, EXCLUSIONS)
    size = checks.count("size", size, most=_MOST_GRIDS)
    rng = checks.generator(random_state)
    return decode(trace_codes(sides, chi, size, exclude, rng, two_classes=False), sides)


def trace_codes(
    sides: Shape,
    chi: int,
    size: int,
    exclude: str,
    rng: np.random.Generator,
    *,
    two_classes: bool,
) -> Labels:
    """Return the codes of `sample_traces`; `two_classes` redraws a grid of all 1s."""
    codes, costs, excludes = _trace_tables(sides, exclude)
    chi = checks.count("chi", chi, most=int(costs.max() * np.prod(sides)))
    batches, missing, failures = [], size, 0
    while missing > 0:
        uniforms = rng.random((_ATTEMPTS_AT_ONCE, chi + 1, 2))
        unions = _attempt(codes, costs, excludes, chi, uniforms)
        if two_classes:
            unions[unions == 2 ** np.prod(sides) - 1] = 0
        batches.append(unions[unions > 0][:missing])
        missing -= len(batches[-1])
        failures = 0 if unions.any() else failures + _ATTEMPTS_AT_ONCE
        if failures >= _MOST_FAILURES:
            raise ValueError(
                f"chi must be lower: {failures:,} attempts in a row found no boxes "
                f"that cost {chi} on shape {sides} with exclude={exclude!r}."
            )
    return np.concatenate(batches)


@lru_cache(maxsize=8)  # A sweep asks again for every class.
def _trace_tables(
    shape: Shape, exclude: str
) -> tuple[Labels, Labels, NDArray[np.bool_]]:
    """Return the traces' codes and costs by rising cost, and which excludes which."""
    codes = box_codes(shape)
    # The whole grid costs 0, and is no trace.
    _, *traces = sorted(codes, key=lambda box: len(faces(box, shape)))
    starts, stops = np.moveaxis(np.array(traces), 2, 0)
    shared = np.minimum(stops[:, None], stops) - np.maximum(starts[:, None], starts)
    excludes = {
        "contained": (shared == stops - starts).all(axis=2),
        "overlapping": (shared > 0).all(axis=2),
        "touching": (shared >= 0).all(axis=2) & ((shared == 0).sum(axis=2) <= 1),
    }
    return (
        np.array([codes[box] for box in traces], dtype=np.int64),
        np.array([len(faces(box, shape)) for box in traces], dtype=np.int64),
        excludes[exclude],
    )


@kernel
def _attempt(
    codes: Labels,
    costs: Labels,
    excludes: NDArray[np.bool_],
    chi: int,
    uniforms: Floats,
) -> Labels:
    """Run steps 2 to 6 once for each row of `uniforms`; a dead end gives code 0.

    The steps are those of Attoor and Dougherty's Appendix B. Draw a number of boxes
    that could cost χ in all. For each in turn, draw a cost that leaves the later ones
    a total they can meet, and then a box of that cost which no earlier one excludes.
    The grid's class 1 is the union of the boxes.

    `codes` and `costs` list the boxes by rising cost, and ``excludes[a, b]`` says that
    box a rules out box b. `uniforms` has shape (attempts, χ + 1, 2): a pair for each
    box, and a last one for their number.
    """
    dearest = costs[-1]
    first = np.searchsorted(costs, np.arange(dearest + 2))  # Of each cost.
    unions = np.zeros(len(uniforms), dtype=np.int64)
    excluded = np.empty(len(codes), dtype=np.bool_)
    available = np.empty(len(codes), dtype=np.int64)
    for row, u in enumerate(uniforms):
        branches = _between((chi + dearest - 1) // dearest, chi, u[chi, 0])
        left, excluded[:] = chi, False
        for i in range(branches):
            later = branches - 1 - i
            least, most = max(1, left - later * dearest), min(dearest, left - later)
            cost = _between(least, most, u[i, 0])
            count = 0
            for box in range(first[cost], first[cost + 1]):
                available[count] = box  # The next one overwrites it if it is excluded.
                count += not excluded[box]
            if count == 0:
                unions[row] = 0
                break
            chosen = available[_between(0, count - 1, u[i, 1])]
            for box in range(len(codes)):
                excluded[box] |= excludes[chosen, box]
            unions[row] |= codes[chosen]
            left -= cost
    return unions


@kernel
def _between(least: int, most: int, uniform: float) -> int:
    """Turn a uniform draw on [0, 1) into an integer from `least` to `most`."""
    return least + int(uniform * (most - least + 1))
