"""The error formula: how often a hyperplane mislabels a mixture of Gaussians.

Let component j have the weight π_j, the center μ_j, the covariance Σ_j and the sign
s_j, which is +1 for label 1 and -1 for label 0. If X is drawn from it, the score
w·X + b is normal, with the mean w·μ_j + b and the spread √(wᵀ Σ_j w). The plane errs
when the score's sign is not s_j. So, with Q for the standard normal's upper tail,

    ε(w, b) = the sum over j of π_j Q(z_j),    z_j = s_j (w·μ_j + b) / √(wᵀ Σ_j w).

Thus z_j is the distance from center j to the plane, in that component's standard
deviations, and positive on the correct side.

The two papers differ in the mixture that they put in. With a Gaussian in each cell of
a grid, ε is a classifier's true error (the chapter *The grid model*). With one on each
training point, it is the Parzen error (*Restricted Bayes classifiers*, which proves
the formula).
"""

import numpy as np
from scipy.special import ndtr

from smallsample.core.checks import Floats


def plane_errors(
    scores: Floats, spreads: Floats, signs: Floats, weights: Floats
) -> Floats:
    """Return ε for each of p planes, under a mixture of m components.

    `scores` holds w·μ_j + b and `spreads` holds √(wᵀ Σ_j w), both of shape (p, m).
    `signs` has that shape or (m,), and `weights` (m,). A constant classifier, with
    w = 0, acts as a plane that is infinitely far away.
    """
    far = np.where(scores > 0, np.inf, -np.inf)
    z = signs * np.divide(scores, spreads, out=far, where=spreads > 0)
    return np.asarray(np.vecdot(ndtr(-z), weights))


def spreads_along(normals: Floats, shapes: Floats) -> Floats:
    """Return √(wᵀ Σ_j w), of shape (p, m), for `normals` of shape (p, d).

    `shapes` holds each Σ_j whole, (m, d, d); or its diagonal, (m, d); or, if it is
    σ_j² I, just σ_j, (m,).
    """
    if shapes.ndim == 1:
        return np.outer(np.linalg.norm(normals, axis=1), shapes)
    if shapes.ndim == 2:
        return np.asarray(np.sqrt(normals**2 @ shapes.T))
    return np.asarray(np.sqrt(np.einsum("jkp,pk->pj", shapes @ normals.T, normals)))
