import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit

import smallsample as ss
from smallsample.rules import NeuralNet, descent


def plain_output(weights, X):
    units = weights[:-1].reshape(-1, X.shape[1] + 2)
    return expit(X @ units[:, :-2].T + units[:, -2]) @ units[:, -1] + weights[-1]


def plain_descent(weights, X, labels, epochs):
    """Descend in double precision, by a gradient from differences of the loss."""

    def loss(weights):
        return np.mean((plain_output(weights, X) - labels) ** 2) / 2

    hidden = len(weights) // (X.shape[1] + 2)
    for _ in range(epochs):
        weights = weights - approx_fprime(weights, loss) / (hidden + 1)
    return weights


@pytest.mark.parametrize(("shape", "hidden"), [((4,), 1), ((3, 3), 2), ((2, 2, 2), 5)])
def test_it_follows_the_path_of_a_plain_descent(shape, hidden):
    grid = np.indices(shape)[0] == 0
    X, y = ss.grid_model(grid, 0.1).sample(30, random_state=0)
    fitted = NeuralNet(hidden, solver="descent", epochs=600, random_state=1).fit(X, y)
    start = np.random.default_rng(1).uniform(-0.5, 0.5, hidden * (len(shape) + 2) + 1)
    output = plain_output(plain_descent(start, X, y == y[0], 600), X)
    assert np.ptp(output) > 0.4  # It has gone far from the flat start.
    expected = (2 * y[0] - 1) * (output - 0.5)
    np.testing.assert_allclose(fitted.decision_function(X), expected, atol=1e-4)


@pytest.mark.parametrize("samples", [43, 70])  # Part of one group, and of a second.
def test_a_sample_is_trained_in_a_batch_as_it_is_alone(samples):
    rng = np.random.default_rng(0)
    X, starts = rng.random((samples, 20, 3)), rng.uniform(-0.5, 0.5, (samples, 11))
    labels = (X[:, :, 0] > 0.5).astype(float)
    alone = [
        descent.train(*one, 300)
        for one in zip(*(a[:, None] for a in (X, labels, starts)))
    ]
    together = descent.train(X, labels, starts, 300)
    np.testing.assert_allclose(together, np.concatenate(alone), atol=1e-4)


def test_the_sigmoid_agrees_with_scipy():
    z = np.linspace(-50, 50, 2001, dtype=np.float32)
    np.testing.assert_allclose([*map(descent._sigmoid, z)], expit(z), atol=1e-6)


def test_a_stripe_is_learned_only_by_long_training():
    mix = ss.grid_model([[0] * 3, [1] * 3, [0] * 3], 0.04)
    X, y = mix.sample(100, random_state=0)
    short, long = (NeuralNet(solver="descent", epochs=e) for e in (100, 100_000))
    assert short.fit(X, y).score(X, y) < 0.8
    assert long.fit(X, y).score(X, y) > 0.95


def test_many_units_do_not_diverge_and_huge_features_are_refused():
    X, y = ss.grid_model([[0, 0], [1, 1]], 0.05).sample(40, random_state=0)
    assert NeuralNet(50, solver="descent").fit(X, y).score(X, y) == 1
    with pytest.raises(ValueError, match="does not standardize"):
        NeuralNet(solver="descent").fit(1e30 * X, y)
