"""The hyperplane of least error under a mixture: many local searches, the best kept.

The error ε(w, b) of `core.error` is smooth but not convex. As the components narrow, it
tends to a count of misplaced centers, and nearly every way of splitting them becomes a
local minimum (see *The margin limit*). Newton's method finds only the nearest one. We
move the mixture to coordinates that suit the method (`problem.py`), start it from many
planes (`restarts.py`), and keep the best if it beats a constant classifier.

On a true mixture, the result is Part I's best linear classifier. On an estimated one,
it is Part II's restricted Bayes classifier.
"""

import math
import warnings
from collections.abc import Iterable

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from smallsample.core import checks
from smallsample.core.checks import Floats, Seed
from smallsample.core.hyperplane import Hyperplane
from smallsample.core.jit import interruptible
from smallsample.core.mixture import LabeledMixture, check_matrices
from smallsample.solver.continuation import TIE, better, polish
from smallsample.solver.problem import standard_form
from smallsample.solver.restarts import solve
from smallsample.solver.starts import best_cuts
from smallsample.solver.subspace import Diagonal

_WIDE = 64  # With more features, diagonal covariances are searched in subspaces.
_MOST_SUBSPACES = 100


def best_hyperplane(
    mixture: LabeledMixture, *, n_starts: int | None = None, random_state: Seed = 0
) -> Hyperplane:
    """Return the hyperplane with the least error under a mixture.

    The error is not convex, so this is the best of several local searches. In one or
    two dimensions it is almost always the global minimum; in more there is no such
    promise, unless the centers are separable and the components narrow. It is never
    worse than a constant classifier. A few components with `sigma` or `variances` may
    have many thousands of features: the search then needs no (d, d) array.

    Parameters
    ----------
    mixture : LabeledMixture
    n_starts : int, optional
        The number of local searches, at most 10,000. By default there are up to 32 in
        one or two dimensions. In more, as few as 4 will do if they agree, and up to
        1,000 run while they do not; large problems get fewer. Beyond 20,000 components
        they run on a sample of 10,000, and the best is finished on all.
        A high-dimensional mixture with `variances` also starts from its few best single
        features.
    random_state : int, Generator or None
        Seeds the starts.

    Returns
    -------
    Hyperplane
        Its `w` has length 1, or is 0 if no plane that was found beats a constant.

    Warns
    -----
    ConvergenceWarning
        If the best search ran out of steps.

    Examples
    --------
    >>> import smallsample as ss
    >>> mix = ss.LabeledMixture([[0, 0], [3, 4]], [0, 1], sigma=1)
    >>> h = ss.best_hyperplane(mix)
    >>> h.w.round(6), round(h.b, 6)
    (array([0.6, 0.8]), -2.5)
    """
    if not isinstance(mixture, LabeledMixture):
        raise TypeError(
            f"mixture must be a LabeledMixture; got {type(mixture).__name__}."
        )
    masses = mixture.weights * (2 * mixture.labels - 1)
    rng = checks.generator(random_state)
    plane = best_plane(mixture.centers, masses, mixture._shapes, n_starts, rng)
    return Hyperplane(plane[:-1], plane[-1])


@interruptible()
def best_plane(
    centers: Floats,
    masses: Floats,
    shapes: Floats,
    n_starts: int | None,
    rng: np.random.Generator,
    hints: Iterable[Floats] = (),
) -> Floats:
    """Return `best_hyperplane` as one vector (w, b), given `standard_form`'s arrays.

    `shapes` may also be variances, (m, d). `hints` are further normals to start from.
    """
    if n_starts is not None:
        n_starts = checks.count("n_starts", n_starts, most=10_000)
    m, d = centers.shape
    if d and shapes.ndim == 2:
        units, ratios = np.sqrt(shapes[0]), np.sqrt(shapes / shapes[0])
        if np.abs(ratios / ratios[:, :1] - 1).max() < 1e-12:  # Round, in those units.
            plane = best_plane(centers / units, masses, ratios[:, 0], n_starts, rng)
            plane[:-1] /= units
            return plane / (math.hypot(*plane[:-1]) or 1)
        if d > max(_WIDE, 4 * m):
            return _in_subspaces(Diagonal(centers, masses, shapes), n_starts, rng)
        check_matrices(m, d)
        shapes = shapes[:, None] * np.eye(d)
    if d and (form := standard_form(centers, masses, shapes)) is not None:
        problem, frame = form
        best = solve(problem, n_starts, 1 + int(rng.random() * (2**31 - 2)))
        for hint in hints:
            for start in best_cuts(problem, frame.enter(np.append(hint, 0))):
                best = better(best, polish(problem, start, 1.0, keep_split=False))
        constant = min(np.bincount(problem.signs > 0, problem.weights))
        if best.value < math.log(constant) - TIE:
            _warn_unless(best.converged)
            return frame.restore(best.plane)
    return np.append(
        np.zeros(d), 1 if masses.sum() > TIE * np.abs(masses).sum() else -1
    )


def _in_subspaces(
    diagonal: Diagonal, n_starts: int | None, rng: np.random.Generator
) -> Floats:
    """Search along a few directions, and renew them until that gains nothing."""
    singles = diagonal.best_features()
    small, axes = diagonal.along(np.vstack([diagonal.first_directions(), singles]))
    found = best_plane(*small, n_starts, rng, hints=singles @ axes)
    w, b, before = axes @ found[:-1], found[-1], math.inf
    for _ in range(_MOST_SUBSPACES if w.any() else 0):
        small, axes = diagonal.along(diagonal.next_directions(w, b))
        form = standard_form(*small)
        assert form is not None  # The plane that we have beats a constant.
        problem, frame = form
        best = polish(
            problem, frame.enter(np.append(w @ axes, b)), 1.0, keep_split=False
        )
        found = frame.restore(best.plane)
        w, b = axes @ found[:-1], found[-1]
        if settled := before - best.value < TIE * (1 - best.value):
            break
        before = best.value
    _warn_unless(not w.any() or (settled and best.converged))
    w /= diagonal.units
    return np.append(w, b - w @ diagonal.origin) / (np.hypot.reduce(w) or 1)


def _warn_unless(converged: bool) -> None:
    if not converged:
        message = "The search for the best hyperplane did not converge."
        warnings.warn(message, ConvergenceWarning, stacklevel=5)
