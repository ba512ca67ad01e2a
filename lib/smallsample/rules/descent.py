"""Steepest descent for the two-layer network of Attoor and Dougherty's Appendix A.

A fit takes thousands of passes over a few dozen points. So the samples of a batch lie
along the last axis, in single precision, and the processor trains eight at a time.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from smallsample.core.checks import Floats
from smallsample.core.jit import kernel

Singles: TypeAlias = NDArray[np.float32]

_LARGEST_FEATURE = 1e6  # Far below where a weight times a feature would overflow.
_WORK_AT_ONCE = 2**27  # Points × weights × samples × epochs: a fraction of a second.
_ONE, _CUTOFF = np.float32(1), np.float32(16)
_TAYLOR = tuple(np.float32(1 / k) for k in (720, 120, 24, 6, 2, 1, 1))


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
    lanes, inputs, targets = map(_samples_last, (starts, X, labels))
    # A kernel is deaf to Ctrl-C, so a long descent comes back between stretches.
    stretch = max(1, _WORK_AT_ONCE // (X.shape[1] * len(lanes) * max(len(X), 8)))
    for done in range(0, epochs, stretch):
        _descend(lanes, inputs, targets, min(stretch, epochs - done))
    # c sigmoid(z) = c/2 + c/2 tanh(z/2), so every weight is halved but c₀.
    weights = np.ascontiguousarray(lanes.T, dtype=np.float64) / 2
    width = X.shape[2] + 2
    weights[:, -1] = lanes[-1] + weights[:, width - 1 :: width].sum(axis=1) - 0.5
    return weights


def _samples_last(array: Floats) -> Singles:
    return np.array(np.moveaxis(array, 0, -1), dtype=np.float32, order="C")


@kernel(fastmath=True, inline="always")
def _sigmoid(z: Any) -> Any:
    """Return 1 / (1 + exp(-z)) to 1e-6, from a Taylor series of exp(-z / 16).

    It stays in single precision, as `network._exp` does not. The benchmark `copies`
    shows what that saves.
    """
    t = min(max(-z, -_CUTOFF), _CUTOFF) / _CUTOFF
    a, b, c, d, e, f, g = _TAYLOR
    power = g + t * (f + t * (e + t * (d + t * (c + t * (b + t * a)))))
    power *= power
    power *= power
    power *= power
    return _ONE / (_ONE + power * power)


@kernel(fastmath=True)
def _descend(weights: Singles, inputs: Singles, labels: Singles, epochs: int) -> None:
    """Take `epochs` steps in place. Every inner loop runs over the samples.

    `weights` has shape (p, samples), `inputs` (n, d, samples) and `labels` (n,
    samples). At one point, let hᵤ be unit u's sigmoid (`units`), and e the output less
    the label (`miss`). Since sigmoid' = h (1 - h), the derivatives of e² / 2 are

        e  in c₀,    e hᵤ  in cᵤ,    δᵤ  in bᵤ,    δᵤ x  in aᵤ,

    with δᵤ = e cᵤ hᵤ (1 - hᵤ) (`blame`). An epoch averages these over the n points,
    and takes one step against the average.
    """
    n, d, samples = inputs.shape
    hidden = len(weights) // (d + 2)
    step = np.float32(1 / ((hidden + 1) * n))
    units = np.empty((hidden, samples), dtype=np.float32)
    miss, blame = np.empty_like(labels[0]), np.empty_like(labels[0])
    gradient = np.zeros_like(weights)
    last = len(weights) - 1
    for _ in range(epochs):
        for i in range(n):
            for s in range(samples):
                miss[s] = weights[last, s] - labels[i, s]
            for u in range(hidden):
                at = u * (d + 2)
                for s in range(samples):
                    units[u, s] = weights[at + d, s] + weights[at, s] * inputs[i, 0, s]
                for k in range(1, d):
                    for s in range(samples):
                        units[u, s] += weights[at + k, s] * inputs[i, k, s]
                for s in range(samples):
                    unit = _sigmoid(units[u, s])
                    units[u, s] = unit
                    miss[s] += weights[at + d + 1, s] * unit
            for s in range(samples):
                gradient[last, s] += miss[s]
            for u in range(hidden):
                at = u * (d + 2)
                for s in range(samples):
                    share = miss[s] * units[u, s]
                    gradient[at + d + 1, s] += share
                    blame[s] = share * weights[at + d + 1, s] * (_ONE - units[u, s])
                for s in range(samples):
                    gradient[at + d, s] += blame[s]
                for k in range(d):
                    for s in range(samples):
                        gradient[at + k, s] += blame[s] * inputs[i, k, s]
        for j in range(len(weights)):
            for s in range(samples):
                weights[j, s] -= step * gradient[j, s]
                gradient[j, s] = 0
