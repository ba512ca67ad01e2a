"""The two-layer network's output, and its training by L-BFGS from several starts.

As in *Classification rules*, the network's output and its loss are

    f(x) = c_0 + Σ_u c_u tanh(a_u·x + b_u),
    L = Σ_i log(1 + exp(-s_i f(x_i))) + (λ / 2) Σ_u (|a_u|² + c_u²),

where λ is `decay`. One vector, `weights`, holds (a_u, b_u, c_u) for each unit in turn,
and then c_0. In the code b_u is a unit's `bias` and c_u its `height`. `inputs` holds
the standardized sample, with shape (d, n), and `units` each tanh, (hidden, n).

`_forward` computes f, `_loss` computes L and its gradient, and `_train` minimizes it.
L is not convex, so `train_all` keeps the best of several starts.
"""

import numpy as np

from smallsample.core.checks import Floats
from smallsample.core.jit import kernel
from smallsample.core.linear import dot

_MAX_STEPS = 200
_MEMORY = 6  # Past steps from which L-BFGS estimates the curvature.
_TOLERANCE = 1e-4  # Stop when a step gains less than this share of the loss.


@kernel(fastmath=True, inline="always")
def _exp(x: float) -> float:
    """Return exp(x), for x cut off at ±40, in a form that the compiler can vectorize.

    It raises a Taylor series of exp(x / 64) to the 64th power. The tanh and logistic
    functions made from it are right to 1e-10. That is enough here, and the benchmark
    `copies` shows that it is faster than the exact `core.exponential.decay`.
    """
    t = min(max(x, -40.0), 40.0) / 64
    tail = 1 / 24 + t * (1 / 120 + t * (1 / 720 + t / 5040))
    return float((1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * tail)))) ** 64)


@kernel(fastmath=True)
def _forward(weights: Floats, inputs: Floats, units: Floats, output: Floats) -> None:
    """Write each unit's value at each point into `units`, and f into `output`.

    A unit's value is tanh(a_u·x + b_u). `inputs` has shape (d, n), `units` (hidden, n)
    and `output` (n,). Unit u's weights start at ``u * (d + 2)``. Every inner loop runs
    over the points, so that it vectorizes.
    """
    d, n = inputs.shape
    output[:] = weights[-1]
    for u in range(len(units)):
        at = u * (d + 2)
        bias = weights[at + d]
        for i in range(n):
            units[u, i] = bias
        for k in range(d):
            weight = weights[at + k]
            for i in range(n):
                units[u, i] += weight * inputs[k, i]
    flat = units.reshape(-1)  # One long loop runs faster than several short ones.
    for j in range(len(flat)):
        flat[j] = 1 - 2 / (1 + _exp(2 * flat[j]))  # tanh
    for u in range(len(units)):
        height = weights[u * (d + 2) + d + 1]
        for i in range(n):
            output[i] += height * units[u, i]


@kernel(fastmath=True)
def _loss(
    weights: Floats,
    inputs: Floats,
    signs: Floats,
    decay: float,
    gradient: Floats,
    units: Floats,
    slope: Floats,
) -> float:
    """Return L and fill `gradient`; the last two arguments are work space.

    This is backpropagation. `slope` first holds f(x_i), and then the derivative of L in
    it, -s_i / (1 + exp(s_i f(x_i))). Since tanh' = 1 - tanh², the derivative in unit
    u's input is slope × c_u × (1 - tanh²), which then overwrites `units`.
    """
    d, n = inputs.shape
    _forward(weights, inputs, units, slope)
    loss = total = 0.0
    # One logarithm serves a product of up to 512 factors, each between 1 and 2.
    for start in range(0, n, 512):
        product = 1.0
        for i in range(np.uint64(start), np.uint64(min(start + 512, n))):
            margin = signs[i] * slope[i]
            odds = _exp(-abs(margin))
            product *= 1 + odds
            loss += max(-margin, 0.0)
            slope[i] = -signs[i] * (odds if margin > 0 else 1.0) / (1 + odds)
            total += slope[i]
        loss += np.log(product)
    gradient[-1] = total
    for u in range(len(units)):
        at = u * (d + 2)
        height = weights[at + d + 1]
        of_bias = of_height = 0.0
        for i in range(n):
            of_height += slope[i] * units[u, i]
            units[u, i] = slope[i] * height * (1 - units[u, i] ** 2)
            of_bias += units[u, i]
        gradient[at + d] = of_bias
        gradient[at + d + 1] = of_height + decay * height
        loss += decay / 2 * height**2
        for k in range(d):
            total = decay * weights[at + k]
            for i in range(n):
                total += units[u, i] * inputs[k, i]
            gradient[at + k] = total
            loss += decay / 2 * weights[at + k] ** 2
    return loss


@kernel(fastmath=True)
def _train(weights: Floats, inputs: Floats, signs: Floats, decay: float) -> float:
    """Improve `weights` in place by L-BFGS with backtracking; return the loss.

    Newton's direction is -H⁻¹g, for the gradient g and the Hessian H. L-BFGS never
    forms H. A past step (`moves`) and the change in g that it caused (`changes`) show
    how H acts along that step. Two passes over the last few such pairs multiply g by an
    estimate of H⁻¹ that has been corrected by each in turn, from the guess `scale` × I.
    Only pairs of positive curvature are kept. So the estimate is positive definite, and
    the direction leads downhill.
    """
    p, (d, n) = len(weights), inputs.shape
    units, slope = np.empty((p // (d + 2), n)), np.empty(n)
    moves, changes = np.zeros((_MEMORY, p)), np.zeros((_MEMORY, p))
    inverses, shares = np.zeros(_MEMORY), np.zeros(_MEMORY)
    gradient, direction = np.empty(p), np.empty(p)
    trial, trial_gradient = np.empty(p), np.empty(p)
    loss = _loss(weights, inputs, signs, decay, gradient, units, slope)
    stored, scale, stalls = 0, 4 / n, 0
    for _ in range(_MAX_STEPS):
        # The direction: from the newest pair to the oldest, and back.
        for j in range(p):
            direction[j] = -gradient[j]
        oldest = max(0, stored - _MEMORY)
        for past in range(stored - 1, oldest - 1, -1):
            m = past % _MEMORY
            shares[m] = inverses[m] * dot(moves[m], direction, p)
            _add(direction, -shares[m], changes[m])
        for j in range(p):
            direction[j] *= scale
        for past in range(oldest, stored):
            m = past % _MEMORY
            share = shares[m] - inverses[m] * dot(changes[m], direction, p)
            _add(direction, share, moves[m])

        # Shorten the step until the loss falls by a share of what the slope promised.
        step, downhill = 1.0, dot(gradient, direction, p)
        while True:
            for j in range(p):
                trial[j] = weights[j] + step * direction[j]
            new = _loss(trial, inputs, signs, decay, trial_gradient, units, slope)
            if new <= loss + 1e-4 * step * downhill:
                break
            step /= 3
            if step < 1e-9:
                return loss

        # Remember the pair, in place of the oldest.
        curvature = step * (dot(trial_gradient, direction, p) - downhill)
        if curvature > 1e-12:
            m = stored % _MEMORY
            for j in range(p):
                moves[m, j] = step * direction[j]
                changes[m, j] = trial_gradient[j] - gradient[j]
            inverses[m] = 1 / curvature
            scale = curvature / dot(changes[m], changes[m], p)
            stored += 1
        else:  # The loss bends downward here, so forget the past and stride out.
            stored, scale = 0, 2 * scale
        for j in range(p):
            weights[j], gradient[j] = trial[j], trial_gradient[j]
        stalls = stalls + 1 if loss - new <= _TOLERANCE * loss else 0
        loss = new
        if stalls == 2:
            break
    return loss


@kernel(fastmath=True, inline="always")
def _add(a: Floats, factor: float, b: Floats) -> None:
    """Add `factor` times `b` to `a`, in place."""
    for j in range(len(a)):
        a[j] += factor * b[j]


@kernel
def train_all(inputs: Floats, signs: Floats, decay: float, starts: Floats) -> Floats:
    """Return for each sample the weights of its best search, and then their loss.

    `inputs` has shape (samples, d, n), and `signs` (samples, n), each starting with 1.
    `starts`, of shape (samples, searches, weights), is overwritten.
    """
    samples, searches, p = starts.shape
    best = np.zeros((samples, p + 1))
    for s in range(samples):
        best[s, p - 1], best[s, p] = 1.0, np.inf  # The answer for a one-class sample.
        for search in range(searches if signs[s].sum() < signs.shape[1] else 0):
            loss = _train(starts[s, search], inputs[s], signs[s], decay)
            if loss < best[s, p]:
                best[s, p] = loss
                for j in range(p):
                    best[s, j] = starts[s, search, j]
    return best


@kernel
def apply_all(weights: Floats, inputs: Floats) -> Floats:
    """Return each sample's f, (samples, m), at `inputs` of shape (samples, d, m)."""
    samples, d, m = inputs.shape
    scores, units = np.empty((samples, m)), np.empty((weights.shape[1] // (d + 2), m))
    for s in range(samples):
        _forward(weights[s], inputs[s], units, scores[s])
    return scores
