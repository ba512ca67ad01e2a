"""The maximal-margin hyperplane, exactly: the target in *The margin limit*."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from smallsample.core import checks
from smallsample.core.hyperplane import Hyperplane


def max_margin_hyperplane(X: ArrayLike, y: ArrayLike) -> Hyperplane:
    """Return the separating hyperplane that lies farthest from the nearest point.

    It bisects the shortest segment between the two classes' convex hulls. That segment
    solves a nonnegative least-squares problem, whose active-set method ends on the
    exact answer, where an SVM solver stops at a tolerance.

    Parameters
    ----------
    X : array of shape (n, d)
    y : array of shape (n,)
        Labels 0 and 1; both must occur.

    Returns
    -------
    Hyperplane
        Its `w` has length 1.

    Raises
    ------
    ValueError
        If no hyperplane separates the classes by more than about 1e-7 of their extent.

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = [[0, 0], [-1, 0], [3, 4]], [0, 0, 1]
    >>> h = ss.max_margin_hyperplane(X, y)
    >>> h.w.round(6), round(h.margin(X), 6)
    (array([0.6, 0.8]), 2.5)
    """
    points = checks.points("X", X)
    ones = checks.binary("y", y, length=len(points)) == 1
    if ones.all() or not ones.any():
        raise ValueError("y must hold both labels, 0 and 1; it holds only one class.")
    origin = np.median(points, axis=0)
    points -= origin
    signs = np.where(ones, 1.0, -1.0)
    # A far point must not set the scale. Its column of the system below is shrunk
    # instead, which changes only the size of its multiplier.
    sizes = np.abs(points).max(axis=1)
    unit = min(sizes.max(), 10 * np.median(sizes[sizes > 0])) if sizes.any() else 1
    scaled, shrink = points / unit, 1 / np.maximum(1, sizes / unit)

    # The two ends are sum(a x) over each class, with a >= 0 summing to 1 in each. The
    # last two rows ask for those sums; the heavy one makes them equal to rounding, and
    # the other sets only the scale of the answer.
    system = np.vstack([1e4 * signs, scaled.T * signs, np.ones(len(signs))]) * shrink
    target = np.append(np.zeros(len(system) - 1), 1)
    support = nnls(system, target, maxiter=50 * max(system.shape))[0] > 0

    # Solving on the support points avoids subtracting two nearly equal ends: w is the
    # shortest vector that puts them all at a score of -1 or 1.
    rows, shrink = np.column_stack([scaled, signs])[support], shrink[support]
    rows = (rows - np.average(rows, axis=0, weights=shrink**2)) * shrink[:, None]
    w = np.linalg.lstsq(rows[:, :-1], rows[:, -1], rcond=1e-13)[0]
    w /= np.linalg.norm(w) or 1
    heights = points @ w
    low, high = heights[~ones].max(), heights[ones].min()
    if not high - low > 1e-12 * unit:
        raise ValueError(
            "X and y must be linearly separable; no hyperplane splits them."
        )
    return Hyperplane(w, -(low + high) / 2 - w @ origin)
