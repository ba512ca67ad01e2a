"""The two-layer neural network of *Classification rules*.

It checks the settings and draws the starts. `network_kernels` trains by L-BFGS and
applies the network, and `descent` trains by the paper's steepest descent.
"""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from smallsample.core import checks
from smallsample.core.checks import Floats, Seed
from smallsample.rules import descent, network_kernels
from smallsample.rules.base import Design, Rule

_WORK_AT_ONCE = 2**21  # Points × weights × searches: about a second at most.

_MOST_UNITS = _MOST_STARTS = 1000
_MOST_EPOCHS = 10**7
_MOST_WEIGHTS = 2 * 10**6


@dataclass(repr=False, eq=False)
class NeuralNet(Rule):
    """A layer of tanh units, and a threshold on their weighted sum.

    By default, training standardizes the features and minimizes the summed logistic
    loss plus ``decay / 2`` times the squared weights (not the biases). It runs L-BFGS
    from each random start, for at most 200 steps, and keeps the least loss.

    ``solver="descent"`` is the method that Appendix A of Attoor and Dougherty (2004)
    names. Their network sums sigmoid units of the raw features, which is a sum of tanh
    units with other weights, and thresholds the sum at 1/2. The paper gives no more,
    so the rest is ours: the loss is half the mean squared distance of the sum from the
    0 or 1 label, with no penalty; there is one start, uniform on ±1/2; and each epoch
    takes one step, of ``1 / (hidden + 1)`` times the whole sample's gradient. That step
    suits features of about unit size. The arithmetic is in single precision.

    With either solver, swapping the labels swaps every prediction, and a one-class
    sample predicts its class.

    Parameters
    ----------
    hidden : int, default 2
        The number of hidden units, up to 1,000. For n rows of d features, hidden × d
        may be at most 2 million, and hidden × d × n at most 100 million.
    decay : float, default 0.25
        L-BFGS's weight penalty, without which a separable sample has no best fit.
    n_starts : int, default 3
        The number of L-BFGS's random starts, up to 1,000.
    solver : {"lbfgs", "descent"}
        How to train.
    epochs : int, default 1000
        The number of steepest descent's steps, up to 10 million. It never stops sooner.
    random_state : int, generator or None, default 0
        Seeds the starts.

    Examples
    --------
    >>> import smallsample as ss
    >>> mix = ss.grid_model([[0, 1], [1, 0]], sigma=0.1)
    >>> X, y = mix.sample(60, random_state=0)
    >>> ss.rules.NeuralNet(hidden=4).fit(X, y).predict([[0.2, 0.2], [0.2, 0.8]])
    array([0, 1])
    >>> X, y = ss.grid_model([[0, 0], [1, 1]], sigma=0.05).sample(60, random_state=0)
    >>> ss.rules.NeuralNet(solver="descent", epochs=1000).fit(X, y).score(X, y)
    1.0
    """

    hidden: int = 2
    _: KW_ONLY
    decay: float = 0.25
    n_starts: int = 3
    solver: str = "lbfgs"
    epochs: int = 1000
    random_state: Seed = 0

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        _, n, d = X.shape
        hidden = checks.count("hidden", self.hidden, most=_MOST_UNITS)
        checks.product({"hidden": hidden, "features": d}, most=_MOST_WEIGHTS)
        checks.product({"hidden": hidden, "features": d, "rows": n})
        decay = checks.positive("decay", self.decay)
        n_starts = checks.count("n_starts", self.n_starts, most=_MOST_STARTS)
        epochs = checks.count("epochs", self.epochs, most=_MOST_EPOCHS)
        if checks.choice("solver", self.solver, ("lbfgs", "descent")) == "descent":
            return _design_by_descent(X, signs, hidden, epochs, rng)
        return _design_by_lbfgs(X, signs, hidden, decay, n_starts, rng)

    def _scores(self, design: Design, queries: Floats) -> Floats:
        weights, center, scale, first = design
        scores = network_kernels.apply_all(weights, _standard(queries, center, scale))
        return np.asarray(scores * first[:, None])  # Training took that sign for 1.


def _standard(columns: Floats, center: Floats, scale: Floats) -> Floats:
    """Standardize each sample's points, which are given as columns."""
    return np.ascontiguousarray((columns - center[:, :, None]) / scale[:, :, None])


def _design_by_lbfgs(
    X: Floats,
    signs: Floats,
    hidden: int,
    decay: float,
    n_starts: int,
    rng: np.random.Generator,
) -> Design:
    """Hand `train_all` all the searches, or so many at a time that Ctrl-C is heard.

    The starts are drawn in the same order either way.
    """
    samples, n, d = X.shape
    # Each unit's d weights, bias and output weight, and last the output's bias.
    spreads = np.array(([d**-0.5] * d + [0.5, 0.5]) * hidden + [0.0])
    p = len(spreads)
    searches = max(1, _WORK_AT_ONCE // (n * p))
    together = max(1, searches // n_starts)
    # With mean 0 and variance 1, one size of start and one penalty suit any units.
    center = X[:, 0] + (X - X[:, :1]).mean(axis=1)  # Exact for a constant feature.
    spread = np.sqrt(((X - center[:, None]) ** 2).mean(axis=1))
    scale = np.where(spread > 1e-12 * np.abs(center), spread, 1.0)
    inputs, targets = _standard(X.mT, center, scale), signs * signs[:, :1]
    best = np.empty((samples, p + 1))
    for first in range(0, samples, together):
        some = slice(first, first + together)
        for done in range(0, n_starts, searches):
            shape = len(X[some]), min(searches, n_starts - done), p
            starts = rng.standard_normal(shape) * spreads
            problem = inputs[some], targets[some], decay, starts
            found = network_kernels.train_all(*problem)
            # Only a single sample's starts are ever divided.
            if done == 0 or found[0, p] < best[first, p]:
                best[some] = found
    return best[:, :p].copy(), center, scale, signs[:, 0].copy()


def _design_by_descent(
    X: Floats, signs: Floats, hidden: int, epochs: int, rng: np.random.Generator
) -> Design:
    samples, _, d = X.shape
    labels = (signs == signs[:, :1]).astype(np.float64)  # The first is 1, for symmetry.
    starts = rng.uniform(-0.5, 0.5, (samples, hidden * (d + 2) + 1))
    weights = descent.train(X, labels, starts, epochs)
    weights[labels.all(axis=1)] = np.append(np.zeros(hidden * (d + 2)), 1)  # One class.
    return weights, np.zeros((samples, d)), np.ones((samples, d)), signs[:, 0].copy()
