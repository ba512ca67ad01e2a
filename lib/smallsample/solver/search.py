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
from smallsample.core.mixture import LabeledMixture
from smallsample.solver.problem import standard_form
from smallsample.solver.restarts import TIE, Search
from smallsample.solver.starts import with_best_offsets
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
        A wide mixture with `variances` also starts from its few best single features.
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
    if n_starts is not None:
        n_starts = checks.count("n_starts", n_starts, most=10_000)
    rng = checks.generator(random_state)
    m, d = mixture.centers.shape
    wide = mixture.variances is not None and d > max(_WIDE, 4 * m)
    plane, converged = (_in_subspaces if wide else _in_full)(mixture, n_starts, rng)
    if not converged:
        message = "The search for the best hyperplane did not converge."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return plane


def _in_full(
    mixture: LabeledMixture,
    n_starts: int | None,
    rng: np.random.Generator,
    hints: Iterable[Floats] = (),
) -> tuple[Hyperplane, bool]:
    """Return the best plane that the search finds, and whether it converged.

    `hints` are further normals to start from, facing either way.
    """
    if (form := standard_form(mixture)) is not None:
        problem, frame = form
        search = Search(problem)
        search.run(n_starts, rng)
        for hint in hints:
            normal = frame.plane(Hyperplane(hint, 0))[None, :-1]
            for start in with_best_offsets(problem, normal):
                search.polish(start)
        ones = problem.weights[problem.signs > 0].sum()
        zeros = problem.weights[problem.signs < 0].sum()
        if search.value < math.log(min(ones, zeros)) - TIE:
            return frame.hyperplane(search.plane), search.converged
    ones_lead = mixture.weights @ (2 * mixture.labels - 1) > TIE
    return Hyperplane(np.zeros(mixture.centers.shape[1]), 1 if ones_lead else -1), True


@interruptible()
def _in_subspaces(
    mixture: LabeledMixture, n_starts: int | None, rng: np.random.Generator
) -> tuple[Hyperplane, bool]:
    """Search along a few directions, and renew them until that gains nothing."""
    diagonal = Diagonal(mixture)
    singles = diagonal.best_features()
    small, axes = diagonal.along(np.vstack([diagonal.first_directions(), singles]))
    found = _in_full(small, n_starts, rng, hints=singles @ axes)[0]
    plane = Hyperplane(axes @ found.w, found.b)
    if not plane.w.any():
        return plane, True
    for _ in range(_MOST_SUBSPACES):
        before = diagonal.log_error(plane)
        small, axes = diagonal.along(diagonal.next_directions(plane))
        form = standard_form(small)
        assert form is not None  # The plane that we have beats a constant.
        problem, frame = form
        search = Search(problem)
        search.polish(frame.plane(Hyperplane(plane.w @ axes, plane.b)))
        found = frame.hyperplane(search.plane)
        plane = Hyperplane(axes @ found.w, found.b)
        if before - diagonal.log_error(plane) < TIE * (1 - before):
            return diagonal.restore(plane), search.converged
    return diagonal.restore(plane), False
