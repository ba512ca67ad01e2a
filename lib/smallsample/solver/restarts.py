"""Which local searches to run, and when to stop.

`Search.run` starts them from several planes:

1. A plane that separates the centers, if there is one. That often settles the matter.
2. The logistic plane, followed down from wide components, which have few minima.
3. The most promising of many random directions.
4. Beyond two dimensions, random hops away from the best plane so far.
5. For narrow components in few dimensions, planes that graze the centers.
6. Beyond two dimensions, unless the caller fixed their number, more of them for as long
   as they end in different minima.

*The margin limit* measures how often the best minimum is missed. There are m components
in d dimensions, and a `level` multiplies every component's width.
"""

import math
from itertools import cycle

import numpy as np

from smallsample.core.checks import Floats
from smallsample.core.jit import interruptible
from smallsample.solver import continuation, newton, starts
from smallsample.solver.problem import Problem, thinned

TIE = 1e-12  # Log errors this close are equal to rounding.
_SAME = 1e-4  # Minima whose errors differ by a smaller share agree.
_NORMALS_PER_START = 8
_SHARP = 0.02  # Below this width, relative to the data's, the error is nearly a count.
_SCAN_ENTRIES = 2**20
_CROWD = 20_000  # With more components, search on a sample and polish on them all.
_GLANCE = 800  # The size of a sample on which to see whether restarts are needed.
_MOST_WORK = 5 * 10**8  # Over m d², the cost of a Newton step, it bounds the searches.


class Search:
    """The best plane so far, and the order in which starts are tried.

    `value` is that plane's log error, and `tails` is the log of the part that comes
    from the centers on its correct side. `minima` holds every search's log error.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.plane = np.zeros(len(problem.centers) + 1)
        self.value = self.tails = math.inf
        self.converged = True
        self.smooth = 1.0  # A level with few local minima.
        self.minima: list[float] = []

    @interruptible()
    def run(self, n_starts: int | None, rng: np.random.Generator) -> None:
        """Try the six kinds of start that the top of this file lists."""
        problem = self.problem
        d, m = problem.centers.shape
        adaptive = n_starts is None and d > 2
        if adaptive and m > 5 * _GLANCE and self._settled_by_a_sample(rng):
            return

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
        # A crowd of components goes through the six steps as a sample.
        if m > _CROWD and (fewer := thinned(problem, _CROWD // 2)) is not None:
            rough = Search(fewer)
            rough.run(n_starts, rng)
            self.polish(rough.plane, level=max(1.0, 0.1 / width))
            return

        if n_starts is None:  # Small problems can afford many, whether needed or not.
            n_starts = min(32, max(4, (20_000 if adaptive else 800_000) // (m * d)))
        directions = starts.Directions(problem, rng)
        scanned = max(2, min(_NORMALS_PER_START * n_starts, _SCAN_ENTRIES // (8 * m)))
        normals = directions.draw(scanned if d > 1 else 1)

        # 2. The logistic plane.
        guess = convex[:-1] / length if length > 1e-9 else normals[0]
        spread = directions.spread(guess / np.linalg.norm(guess))
        smooth = self.smooth = max(1.0, 0.5 * spread / width)
        self.polish(starts.with_best_offsets(problem, guess[None])[0], level=smooth)

        # 3. Random directions. They suffice in the plane, but in more dimensions they
        # rarely come close, so some of the starts are saved for hops.
        hops = 0 if d <= 2 else 2 * n_starts // 3 if m > 8 * d else n_starts // 3
        for plane in starts.with_best_offsets(problem, normals)[: n_starts - 1 - hops]:
            self.polish(plane, level=1.0 if d <= 2 else smooth ** rng.uniform())

        # 4. Hops.
        for _ in range(hops):
            self._turn(directions, rng)

        # 5. Grazing planes.
        sharp = width < _SHARP * spread or d == 1
        if sharp and d <= 4 and d <= m <= 1000:
            for plane in starts.through_centers(problem, self.plane)[:n_starts]:
                self.polish(plane, keep_split=True)

        # 6. More. Each of the three moves finds minima that the others rarely reach.
        most = min(1000, _MOST_WORK // (m * d * d)) if adaptive else 0
        moves = cycle([self._reweigh, self._turn, self._start_afresh, self._turn])
        while len(self.minima) < most and self._in_doubt():
            next(moves)(directions, rng)

    def _turn(self, directions: starts.Directions, rng: np.random.Generator) -> None:
        """Search from the best plane, turned in a random direction."""
        distance = np.array([rng.uniform(0.1, 0.9)])
        normal = directions.around(self.plane[:-1], directions.draw(1), distance)
        plane = starts.with_best_offsets(self.problem, normal)[0]
        self.polish(plane, level=max(1.0, self.smooth * 0.1 ** rng.uniform(0.3, 1.3)))

    def _reweigh(self, _: starts.Directions, rng: np.random.Generator) -> None:
        """Search from where the best plane moves if the weights change at random.

        That changes which centers it gives up, as a bootstrap sample would.
        """
        weights = self.problem.weights
        weights = weights * rng.standard_exponential(len(weights))
        shaken = self.problem._replace(weights=weights / weights.sum())
        plane, level = self.plane.copy(), self.smooth ** rng.uniform()
        newton.descend(shaken, plane, level, 1e-2)
        self.polish(plane, level=max(1.0, level / 2))

    def _start_afresh(
        self, directions: starts.Directions, rng: np.random.Generator
    ) -> None:
        """Search from a random direction."""
        plane = starts.with_best_offsets(self.problem, directions.draw(1))[0]
        self.polish(plane, level=self.smooth ** rng.uniform())

    def _in_doubt(self) -> bool:
        """Return whether too few searches have failed to improve on the best.

        The more minima were met, the more are still unseen. Narrow components hide some
        even where a few searches agree, and few components cannot make many.
        """
        found_at = int(np.argmax(np.array(self.minima) < self.value + _SAME))
        distinct = 1 + np.count_nonzero(np.diff(np.sort(self.minima)) > _SAME)
        patience = max(4 * (int(distinct) ** 2 - 1), self.smooth - 1)
        fruitless = len(self.minima) - 1 - found_at
        return fruitless < min(patience, 2 * len(self.problem.weights), 400)

    def _settled_by_a_sample(self, rng: np.random.Generator) -> bool:
        """If searches on a sample agree, finish theirs on all, and return True.

        Noise in the error's curvature makes the local minima, and goes as 1 / √(mσ³).
        So the sample's components are widened until it is as rough as the whole.
        """
        d, m = self.problem.centers.shape
        if 20 * d > _GLANCE or (fewer := thinned(self.problem, _GLANCE)) is None:
            return False
        level = (m / _GLANCE) ** (1 / 3)
        rough = Search(fewer._replace(sigma=fewer.sigma * level))
        rough.run(4, rng)
        if len(rough.minima) < 4 or rough._in_doubt():
            return False
        self.polish(rough.plane)
        return True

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
            continuation.widen(problem, plane)
        converged = continuation.refine(problem, plane, float(level))
        z = newton.distances(problem, plane, 1.0)
        value = newton.log_error(z, problem.weights)
        self.minima.append(value)
        if value > self.value + TIE:
            return
        # Narrow components make errors tie; the correct centers' tails then decide.
        tails = newton.log_error(z, problem.weights * (z > 0))
        frozen = np.abs(z).min() > continuation.FROZEN
        if value < self.value - TIE or (frozen and tails < self.tails * (1 + 1e-9)):
            self.plane, self.value, self.tails = plane, value, tails
            self.converged = converged
