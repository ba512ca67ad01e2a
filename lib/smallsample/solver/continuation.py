"""Continuation: carry a local minimum from wide components down to narrow ones.

Wide components blur the error into a surface with few minima, and halving the width
moves a minimum only a little. So each minimum found is a good start for the next. *The
margin limit* shows what goes wrong without this.

The symbols are those of `newton.py`. Every function moves its `plane` in place.
"""

import math

import numpy as np

from smallsample.core.checks import Floats
from smallsample.solver import gradient
from smallsample.solver.newton import descend, distances
from smallsample.solver.problem import Problem

FROZEN = 5.0  # With every |z| above this, the error is the weight of the wrong centers.
_SETTLED = 1e6  # With every z above this, rounding hides any further movement.


def refine(problem: Problem, plane: Floats, level: float) -> bool:
    """Follow a local minimum from `level` times the widths down to the true widths.

    Once the plane is many widths from every center it is frozen: no pull is felt beside
    the wrong centers' weight, and `widen` takes over. Return whether it converged.
    """

    def clearance() -> float:
        return float(np.abs(distances(problem, plane, 1.0)).min())

    wide = gradient.suits(problem)
    while level > 1 and clearance() <= FROZEN * level:
        (gradient.approach if wide else descend)(problem, plane, level, 1e-4)
        level /= 2
    if wide and clearance() <= FROZEN:
        gradient.approach(problem, plane, 1.0, 1e-11)
    converged = clearance() > FROZEN or descend(problem, plane, 1.0, 1e-9)
    if clearance() > FROZEN:
        converged = widen(problem, plane)
        if clearance() < 8:
            converged = descend(problem, plane, 1.0, 1e-9)
    return bool(converged)


def widen(problem: Problem, plane: Floats) -> bool:
    """Minimize the error of the centers that `plane` gets right, and keep them right.

    Where the widths are tiny, each wrong center adds its whole weight to the error, a
    constant that would swamp the others' tails. So we drop the wrong centers. What is
    left is ruled by the nearest center, and minimizing it widens the margin.

    First choose the level at which that center is a few widths away: near enough to
    pull, yet too far to be worth crossing. Descend, and raise the level as the margin
    grows. Then halve it back to 1. Return whether the last descent converged.
    """
    right = distances(problem, plane, 1.0) > 0
    if abs(problem.signs @ right) == np.count_nonzero(right):
        return True  # With one class left, it would drift toward a constant classifier.
    kept = problem._replace(weights=problem.weights * right)

    def margin() -> float:
        return float(distances(kept, plane, 1.0)[right].min())

    # From this z on, the whole error is less than one center's crossing would cost.
    safe = 1 + math.sqrt(-2 * math.log(problem.weights[right].min()))
    level = margin() / safe
    for _ in range(100):
        descend(kept, plane, level, 1e-2)
        if not (higher := margin() / safe) > 1.5 * level:
            break
        level = higher
    while level > 2 and margin() < _SETTLED * level:
        level /= 2
        descend(kept, plane, level, 1e-3)
    return bool(level < 1 or descend(kept, plane, 1.0 if level <= 2 else level, 1e-9))
