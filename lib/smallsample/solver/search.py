"""The hyperplane of least error under a mixture: many local searches, the best kept.

The error ε(w, b) of `core.error` is smooth but not convex. As the components narrow, it
tends to a count of misplaced centers, and nearly every way of splitting them becomes a
local minimum (see *The margin limit*). Newton's method finds only the nearest one. So
`_Search.run` starts it from several planes:

1. A plane that separates the centers, if there is one. That often settles the matter.
2. The logistic plane, followed down from wide components, which have few minima.
3. The most promising of many random directions.
4. Beyond two dimensions, random hops away from the best plane so far.
5. For narrow components in few dimensions, planes that graze the centers.

On a true mixture, the result is Part I's best linear classifier. On an estimated one,
it is Part II's restricted Bayes classifier.
"""

import math
import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from smallsample.core import checks
from smallsample.core.checks import Floats, Seed
from smallsample.core.hyperplane import Hyperplane
from smallsample.core.jit import interruptible
from smallsample.core.mixture import LabeledMixture
from smallsample.solver import newton, starts
from smallsample.solver.problem import Problem, standard_form, thinned
from smallsample.solver.subspace import Diagonal

_TIE = 1e-12  # Log errors this close are equal to rounding.
_NORMALS_PER_START = 8
_SHARP = 0.02  # Below this width, relative to the data's, the error is nearly a count.
_SCAN_ENTRIES = 2**20
_CROWD = 20_000  # With more components, search on a sample and polish on them all.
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
        The number of local searches. The default is 32, falling to 4 as the number of
        components times the dimension grows from 25,000 to 200,000. Beyond 20,000
        components they run on a sample of 10,000, and the best is finished on all.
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
        n_starts = checks.count("n_starts", n_starts)
    rng = checks.generator(random_state)
    m, d = mixture.centers.shape
    wide = mixture.variances is not None and d > max(_WIDE, 4 * m)
    plane, converged = (_in_subspaces if wide else _in_full)(mixture, n_starts, rng)
    if not converged:
        message = "The search for the best hyperplane did not converge."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return plane


def _in_full(
    mixture: LabeledMixture, n_starts: int | None, rng: np.random.Generator
) -> tuple[Hyperplane, bool]:
    """Return the best plane that the search finds, and whether it converged."""
    if (form := standard_form(mixture)) is not None:
        problem, frame = form
        default = min(32, max(4, 800_000 // problem.centers.size))
        search = _Search(problem)
        search.run(n_starts or default, rng)
        ones = problem.weights[problem.signs > 0].sum()
        zeros = problem.weights[problem.signs < 0].sum()
        if search.value < math.log(min(ones, zeros)) - _TIE:
            return frame.hyperplane(search.plane), search.converged
    ones_lead = mixture.weights @ (2 * mixture.labels - 1) > _TIE
    return Hyperplane(np.zeros(mixture.centers.shape[1]), 1 if ones_lead else -1), True


@interruptible()
def _in_subspaces(
    mixture: LabeledMixture, n_starts: int | None, rng: np.random.Generator
) -> tuple[Hyperplane, bool]:
    """Search along a few directions, and renew them until that gains nothing."""
    diagonal = Diagonal(mixture)
    small, axes = diagonal.along(diagonal.first_directions())
    found = _in_full(small, n_starts, rng)[0]
    plane = Hyperplane(axes @ found.w, found.b)
    if not plane.w.any():
        return plane, True
    for _ in range(_MOST_SUBSPACES):
        before = diagonal.log_error(plane)
        small, axes = diagonal.along(diagonal.next_directions(plane))
        form = standard_form(small)
        assert form is not None  # The plane that we have beats a constant.
        problem, frame = form
        search = _Search(problem)
        search.polish(frame.plane(Hyperplane(plane.w @ axes, plane.b)))
        found = frame.hyperplane(search.plane)
        plane = Hyperplane(axes @ found.w, found.b)
        if before - diagonal.log_error(plane) < _TIE * (1 - before):
            return diagonal.restore(plane), search.converged
    return diagonal.restore(plane), False


class _Search:
    """The best plane so far, and the order in which starts are tried.

    `value` is that plane's log error, and `tails` is the log of the part that comes
    from the centers on its correct side.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.plane = np.zeros(len(problem.centers) + 1)
        self.value = self.tails = math.inf
        self.converged = True

    @interruptible()
    def run(self, n_starts: int, rng: np.random.Generator) -> None:
        """Try the five kinds of start that the top of this file lists."""
        problem = self.problem
        d, m = problem.centers.shape

        # 1. A separator.
        convex = starts.convex_fit(problem)
        length = np.linalg.norm(convex[:-1])
        if length > 1e-9 and newton.distances(problem, convex / length, 1.0).min() > 0:
            self.polish(convex / length, keep_split=True)
            # A wrong center costs half its weight or more, so only separators can do
            # this well, and among them the problem is convex.
            unbeatable = self.value < math.log(problem.weights.min() / 2)
            if unbeatable and not len(problem.covariances):
                return

        width = float(problem.weights @ problem.sigma)
        # A crowd of components goes through the five steps as a sample.
        if m > _CROWD and (fewer := thinned(problem, _CROWD // 2)) is not None:
            rough = _Search(fewer)
            rough.run(n_starts, rng)
            self.polish(rough.plane, level=max(1.0, 0.1 / width))
            return

        directions = starts.Directions(problem, rng)
        scanned = max(2, min(_NORMALS_PER_START * n_starts, _SCAN_ENTRIES // (8 * m)))
        normals = directions.draw(scanned if d > 1 else 1)

        # 2. The logistic plane.
        guess = convex[:-1] / length if length > 1e-9 else normals[0]
        spread = directions.spread(guess / np.linalg.norm(guess))
        smooth = max(1.0, 0.5 * spread / width)  # A level with few local minima.
        self.polish(starts.with_best_offsets(problem, guess[None])[0], level=smooth)

        # 3. Random directions. They suffice in the plane, but in more dimensions they
        # rarely come close, so some of the starts are saved for hops.
        hops = 0 if d <= 2 else 2 * n_starts // 3 if m > 8 * d else n_starts // 3
        for plane in starts.with_best_offsets(problem, normals)[: n_starts - 1 - hops]:
            self.polish(plane, level=1.0 if d <= 2 else smooth ** rng.uniform())

        # 4. Hops.
        for _ in range(hops):
            distance = np.array([rng.uniform(0.1, 0.9)])
            normal = directions.around(self.plane[:-1], directions.draw(1), distance)
            plane = starts.with_best_offsets(problem, normal)[0]
            self.polish(plane, level=max(1.0, smooth * 0.1 ** rng.uniform(0.3, 1.3)))

        # 5. Grazing planes.
        sharp = width < _SHARP * spread or d == 1
        if sharp and d <= 4 and d <= m <= 1000:
            for plane in starts.through_centers(problem, self.plane)[:n_starts]:
                self.polish(plane, keep_split=True)

    def polish(
        self, plane: Floats, *, level: float = 1.0, keep_split: bool = False
    ) -> None:
        """Run one local search, and keep its plane if it is the best so far.

        It starts with the components `level` times their true width. With `keep_split`
        it first moves the plane away from the centers that it gets right, so that the
        search does not lose them.
        """
        problem, plane = self.problem, plane.copy()
        if keep_split:
            newton.widen(problem, plane)
        converged = newton.refine(problem, plane, float(level))
        z = newton.distances(problem, plane, 1.0)
        value = newton.log_error(z, problem.weights)
        if value > self.value + _TIE:
            return
        # Narrow components make errors tie; the correct centers' tails then decide.
        tails = newton.log_error(z, problem.weights * (z > 0))
        sharper = np.abs(z).min() > newton.FROZEN and tails < self.tails * (1 + 1e-9)
        if value < self.value - _TIE or sharper:
            self.plane, self.value, self.tails = plane, value, tails
            self.converged = converged
