"""The grid model: one Gaussian in each cell of a labeled grid.

This is Part I's true distribution; see *The grid model*. It is a `LabeledMixture`, so
the error formula and the solver apply to it as they are.
"""

import functools

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from scipy.special import ndtri, softmax
from scipy.stats import qmc

from smallsample.core import checks
from smallsample.core.checks import Floats
from smallsample.core.mixture import LabeledMixture
from smallsample.grids.census import checked_stack
from smallsample.grids.measures import MOST_CELLS

_NODES = 2**17  # At most, in all.
_GRIDS_AT_ONCE, _NODES_AT_ONCE = 256, 512  # Their products stay in the cache.


def grid_model(labels: ArrayLike, sigma: float) -> LabeledMixture:
    """Return the mixture with an equally likely Gaussian in each cell of a grid.

    The cells tile the unit cube, and **array axis k runs along coordinate k**. On a 3×3
    grid, ``labels[i, j]`` is the label at ``((i + 0.5) / 3, (j + 0.5) / 3)``. A plot
    with the first coordinate across thus shows the printed matrix turned a quarter turn
    counterclockwise. Components are in the order of ``labels.ravel()``.

    Parameters
    ----------
    labels : array of 0 and 1
        The label of each cell, with one axis for each feature.
    sigma : float
        The standard deviation of each Gaussian, in every direction.

    Examples
    --------
    >>> import smallsample as ss
    >>> mix = ss.grid_model([[1, 1], [0, 0]], sigma=0.25)
    >>> mix.centers.tolist()
    [[0.25, 0.25], [0.25, 0.75], [0.75, 0.25], [0.75, 0.75]]
    >>> round(mix.error(ss.Hyperplane([-1, 0], 0.5)), 4)
    0.1587
    >>> X, y = mix.sample(60, random_state=0)
    """
    grid = checks.binary("labels", labels)
    if grid.ndim == 0:
        raise ValueError("labels must be an array with one axis for each feature.")
    sigma = checks.positive("sigma", sigma)
    return LabeledMixture(cell_centers(grid.shape), grid.ravel(), sigma=sigma)


def bayes_errors(grids: ArrayLike, sigma: float) -> Floats:
    """Return the Bayes error of the grid model for each grid of a stack.

    All grids of one shape share the density of x and the chance of each cell given x.
    We compute these once, at quasi-random (Sobol) nodes around every center, so that a
    grid costs one matrix-vector product. The result is within 1e-4 in one or two
    dimensions and 5e-4 in three, as is that of `LabeledMixture.bayes_error`.

    Parameters
    ----------
    grids : array of 0 and 1, of shape (count, ...)
        Grids with up to three axes and up to 27 cells each.
    sigma : float
        The standard deviation of each Gaussian.

    Examples
    --------
    >>> import smallsample as ss
    >>> halves, xor = [[1, 1], [0, 0]], [[1, 0], [0, 1]]
    >>> ss.grids.bayes_errors([halves, xor], sigma=0.25).round(3).tolist()
    [0.159, 0.267]
    """
    stack, sigma = checked_stack(grids), checks.positive("sigma", sigma)
    if stack.ndim > 4 or stack[0].size > MOST_CELLS:
        raise ValueError(
            f"grids must each have up to 3 axes and {MOST_CELLS} cells; "
            f"got shape {stack.shape[1:]}."
        )
    # A second route to the Bayes error; the benchmark `copies` shows that it pays.
    chances = _cell_chances(stack.shape[1:], sigma)
    cells = stack.reshape(len(stack), -1)
    codes = cells @ (1 << np.arange(cells.shape[1]))  # A repeated grid is solved once.
    _, firsts, kinds = np.unique(codes, return_index=True, return_inverse=True)
    signs = (2 * cells[firsts] - 1).astype(np.float32)
    totals, ones = np.zeros(len(signs)), np.ones(_NODES_AT_ONCE, np.float32)
    for start in range(0, len(signs), _GRIDS_AT_ONCE):
        some = slice(start, start + _GRIDS_AT_ONCE)
        for block in chances:
            lead = signs[some] @ block  # P(y = 1 | x) - P(y = 0 | x)
            totals[some] += np.abs(lead, out=lead) @ ones
    errors = (1 - totals / (len(chances) * _NODES_AT_ONCE)) / 2
    return errors.clip(min=0)[kinds]


@functools.lru_cache(maxsize=2)  # About 12 MB each.
def _cell_chances(shape: tuple[int, ...], sigma: float) -> NDArray[np.float32]:
    """Return P(cell | x), with the axes block of nodes, cell and node x."""
    centers = cell_centers(shape)
    each = 2 ** int(np.log2(_NODES / len(centers)))  # Sobol balances powers of 2.
    uniform = qmc.Sobol(len(shape), seed=0).random_base2(int(np.log2(_NODES)))
    noise = ndtri(uniform + 2.0**-31).reshape(-1, each, len(shape))
    # The floor keeps the squares finite; at that spread, no two Gaussians overlap.
    scaled = centers / max(sigma, 1e-6)
    columns = [
        softmax(-cdist(scaled, center + z, "sqeuclidean") / 2, axis=0)
        for center, z in zip(scaled, noise, strict=False)
    ]
    chances = np.concatenate(columns, axis=1, dtype=np.float32)
    chances[chances < 1e-20] = 0  # Subnormal numbers would slow the products.
    return np.array(np.hsplit(chances, chances.shape[1] // _NODES_AT_ONCE))


def cell_centers(shape: tuple[int, ...]) -> Floats:
    """Return the center of each cell, one to a row, in the order of `ravel`."""
    indices = np.indices(shape).reshape(len(shape), -1).T
    return np.ascontiguousarray((indices + 0.5) / shape)
