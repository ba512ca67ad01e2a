import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize

import smallsample as ss
from smallsample.rules import NeuralNet, network_kernels


def plain_scores(weights, X):
    units = weights[:-1].reshape(-1, X.shape[1] + 2)
    return np.tanh(X @ units[:, :-2].T + units[:, -2]) @ units[:, -1] + weights[-1]


def plain_loss(weights, X, signs, decay):
    units = weights[:-1].reshape(-1, X.shape[1] + 2)
    penalty = decay / 2 * np.sum(np.delete(units, -2, axis=1) ** 2)
    return np.logaddexp(0, -signs * plain_scores(weights, X)).sum() + penalty


@pytest.mark.parametrize(("n", "d", "hidden"), [(7, 1, 1), (60, 2, 2), (1500, 3, 5)])
@pytest.mark.parametrize("size", [0.1, 10])
def test_loss_and_gradient_agree_with_numpy(n, d, hidden, size):
    rng = np.random.default_rng(0)
    X, signs = rng.normal(size=(n, d)), rng.choice([-1.0, 1.0], n)
    weights = size * rng.normal(size=hidden * (d + 2) + 1)
    gradient, work = np.empty_like(weights), (np.empty((hidden, n)), np.empty(n))
    loss = network_kernels._loss(weights, X.T.copy(), signs, 0.1, gradient, *work)
    assert loss == pytest.approx(plain_loss(weights, X, signs, 0.1), rel=1e-8)
    numeric = approx_fprime(weights, plain_loss, 1e-7, X, signs, 0.1)
    np.testing.assert_allclose(gradient, numeric, rtol=1e-3, atol=1e-3)


def test_training_goes_as_deep_as_scipy_does():
    rng = np.random.default_rng(0)
    mix = ss.grid_model([[1, 0, 0], [0, 1, 0], [0, 1, 1]], 1 / 8)
    ours, theirs = [], []
    for _ in range(12):
        X, y = mix.sample(60, random_state=rng)
        fitted = NeuralNet(2, random_state=rng).fit(X, y)
        Z, first = (X - X.mean(axis=0)) / X.std(axis=0), 2 * y[0] - 1
        weights, data = fitted.design_[0][0], (Z, (2 * y - 1) * first, fitted.decay)
        scores = first * plain_scores(weights, Z)
        np.testing.assert_allclose(fitted.decision_function(X), scores, atol=1e-7)
        ours.append(plain_loss(weights, *data))
        starts = rng.normal(size=(3, 9))
        theirs.append(min(minimize(plain_loss, w, data).fun for w in starts))
    assert np.mean(ours) < 1.03 * np.mean(theirs)


def test_two_units_learn_a_stripe_and_more_learn_a_checkerboard():
    for labels, hidden in [
        ([[0] * 3, [1] * 3, [0] * 3], 2),
        (np.indices((3, 3)).sum(0) % 2, 12),
    ]:
        mix = ss.grid_model(labels, 0.04)
        fitted = NeuralNet(hidden).fit(*mix.sample(200, random_state=0))
        assert mix.error(fitted) < 0.02


def test_the_units_of_a_feature_do_not_matter():
    X, y = ss.grid_model([[0, 1], [1, 0]], 0.2).sample(60, random_state=0)
    rescaled = X * [1024, 1 / 1024]
    np.testing.assert_allclose(
        NeuralNet().fit(rescaled, y).decision_function(rescaled),
        NeuralNet().fit(X, y).decision_function(X),
    )
