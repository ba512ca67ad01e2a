"""Steepest descent for the two-layer network of Attoor and Dougherty's Appendix A.

A fit takes thousands of passes over a few dozen points. So the samples of a batch lie
along the last axis, in single precision, and the processor trains many at a time.
"""

from functools import cache
from typing import Any

import numpy as np

from smallsample.core.checks import Floats
from smallsample.core.jit import kernel

Single = np.float32

_LARGEST_FEATURE = 1e6  # Far below where a weight times a feature would overflow.
_LANES = 64  # Samples trained together, unless there are only a few.
_MOST_UNROLLED = 16  # Beyond about this many features, lanes no longer pay.
_WORK_AT_ONCE = 2**27  # Points × weights × samples × epochs: a fraction of a second.
_ONE, _CUTOFF = Single(1), Single(16)
_TAYLOR = tuple(Single(1 / k) for k in (720, 120, 24, 6, 2, 1, 1))


def train(X: Floats, labels: Floats, starts: Floats, epochs: int) -> Floats:
    """Descend from `starts`, and return the weights of the same networks in tanh form.

    The network's output is c₀ + Σ cᵤ sigmoid(aᵤ·x + bᵤ), and the loss is half its mean
    squared distance from the label. The step is 1 / (units + 1): the loss's curvature
    in c is at most units + 1, so the output weights cannot oscillate and diverge.

    `X` has shape (samples, n, d), and `labels`, each 0 or 1, (samples, n). A row of
    `starts` holds (aᵤ, bᵤ, cᵤ) for each unit, then c₀. The result has the same layout,
    for a sum of tanh units that equals the output less 1/2.
    """
    if np.abs(X).max() > _LARGEST_FEATURE:
        raise ValueError(
            f"X must lie within ±{_LARGEST_FEATURE:g} for solver='descent', which does "
            "not standardize the features."
        )
    (samples, n, d), trained = X.shape, starts.copy()
    lanes = _LANES if samples >= 8 and d <= _MOST_UNROLLED else 1
    descend = _descent_for(d, lanes)
    # A kernel is deaf to Ctrl-C, so a long descent comes back between stretches.
    stretch = max(1, _WORK_AT_ONCE // (n * starts.shape[1] * max(lanes, 8)))
    for first in range(0, samples, lanes):
        some = slice(first, first + lanes)
        for done in range(0, epochs, stretch):
            descend(trained[some], X[some], labels[some], min(stretch, epochs - done))
    # c sigmoid(z) = c/2 + c/2 tanh(z/2), so every weight is halved but c₀.
    weights = trained / 2
    weights[:, -1] = trained[:, -1] + weights[:, d + 1 :: d + 2].sum(axis=1) - 0.5
    return weights


@kernel(fastmath=True, inline="always")
def _sigmoid(z: Any) -> Any:
    """Return 1 / (1 + exp(-z)) to 1e-6, from a Taylor series of exp(-z / 16).

    It stays in single precision, as `network_kernels._exp` does not. The benchmark
    `copies` shows what that saves.
    """
    t = min(max(-z, -_CUTOFF), _CUTOFF) / _CUTOFF
    a, b, c, d, e, f, g = _TAYLOR
    power = g + t * (f + t * (e + t * (d + t * (c + t * (b + t * a)))))
    power *= power
    power *= power
    power *= power
    return _ONE / (_ONE + power * power)


@cache
def _descent_for(d: int, lanes: int) -> Any:
    """Return the kernel for `lanes` samples of d features.

    With both numbers known, the compiler unrolls the loops over the features, and each
    loop over the samples becomes a few vector instructions.
    """

    @kernel(fastmath=True)
    def descend(networks: Floats, X: Floats, labels: Floats, epochs: int) -> None:
        """Move each row of `networks` by `epochs` steps. Shapes are as in `train`.

        At one point, let hᵤ be unit u's sigmoid (`units`), and e the output less the
        label (`miss`). Since sigmoid' = h (1 - h), the derivatives of e² / 2 are

            e  in c₀,    e hᵤ  in cᵤ,    δᵤ  in bᵤ,    δᵤ x  in aᵤ,

        with δᵤ = e cᵤ hᵤ (1 - hᵤ) (`blame`). An epoch averages these over the points,
        and takes one step against the average.
        """
        (samples, n), p = labels.shape, networks.shape[1]
        hidden = p // (d + 2)
        step = Single(1 / ((hidden + 1) * n))
        weights, gradient = np.empty((p, lanes), Single), np.empty((p, lanes), Single)
        units, miss = np.empty((hidden, lanes), Single), np.empty(lanes, Single)
        points = np.empty((n, d + 1, lanes), Single)  # The features, then the label.
        for s in range(lanes):
            sample = s % samples  # Repeats fill any lanes that are left over.
            for j in range(p):
                weights[j, s], gradient[j, s] = networks[sample, j], 0
            for i in range(n):
                for k in range(d + 1):
                    points[i, k, s] = X[sample, i, k] if k < d else labels[sample, i]
        for _ in range(epochs):
            for i in range(n):
                for s in range(lanes):
                    miss[s] = weights[p - 1, s] - points[i, d, s]
                for u in range(hidden):
                    at = u * (d + 2)
                    for s in range(lanes):
                        z = weights[at + d, s]
                        for k in range(d):
                            z += weights[at + k, s] * points[i, k, s]
                        units[u, s] = z
                for u in range(hidden):  # A short loop lets more lanes overlap.
                    for s in range(lanes):
                        units[u, s] = unit = _sigmoid(units[u, s])
                        miss[s] += weights[u * (d + 2) + d + 1, s] * unit
                for s in range(lanes):
                    gradient[p - 1, s] += miss[s]
                for u in range(hidden):
                    at = u * (d + 2)
                    for s in range(lanes):
                        share = miss[s] * units[u, s]
                        blame = share * weights[at + d + 1, s] * (_ONE - units[u, s])
                        gradient[at + d + 1, s] += share
                        gradient[at + d, s] += blame
                        for k in range(d):
                            gradient[at + k, s] += blame * points[i, k, s]
            for j in range(p):
                for s in range(lanes):
                    weights[j, s] -= step * gradient[j, s]
                    gradient[j, s] = 0
        for s in range(samples):
            for j in range(p):
                networks[s, j] = weights[j, s]

    return descend
