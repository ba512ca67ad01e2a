import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.preprocessing import minmax_scale, scale

import smallsample as ss
from smallsample.rules import CubicHistogram, GaussianKernel, MovingWindow, Tuned

pytestmark = pytest.mark.filterwarnings("error")
every_rule = pytest.mark.parametrize(
    ("kind", "name"),
    [(GaussianKernel, "h"), (MovingWindow, "radius"), (CubicHistogram, "bins")],
)
Y = np.arange(60) % 2
NOISE = np.random.default_rng(0).normal(size=(60, 50)) + Y[:, None]


@every_rule
@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (scale(NOISE), "1NN|own cube"),
        (minmax_scale(NOISE), "1NN|own cube"),
        (100 * NOISE[:, :2], "1NN|far outside"),
        (NOISE[:, :2] / 1000, "whole sample"),
    ],
)
def test_a_default_that_misfits_warns_of_the_cause_and_remedy(kind, name, X, cause):
    for rule in (kind(), clone(kind()), pickle.loads(pickle.dumps(kind()))):
        with pytest.warns(match=f"{name}=.*({cause}).*MinMaxScaler") as caught:
            rule.fit(X, Y)
        assert caught[0].filename == __file__


def test_a_batch_warns_too():
    with pytest.warns(match="1NN"):
        ss.learning_curves({"kernel": GaussianKernel()}, (NOISE, Y), [20], repeats=2)


@every_rule
def test_a_chosen_setting_never_warns_even_at_the_default_value(kind, name):
    value = getattr(kind(), name)
    assigned = kind()
    setattr(assigned, name, 2 * value)
    for rule in (
        kind(value),
        kind(**{name: value}),
        kind().set_params(**{name: value}),
        assigned,
        Tuned(kind(), name, [value]),
    ):
        for copy in (rule, clone(rule), pickle.loads(pickle.dumps(rule))):
            assert copy.fit(NOISE, Y).score(NOISE, Y) == 1


@every_rule
def test_the_remedy_works(kind, name):
    X = minmax_scale(100 * NOISE[:, :3])
    assert kind().fit(X[:40], Y[:40]).score(X[40:], Y[40:]) > 0.6


@pytest.mark.parametrize("shape", [(2,), (9,), (2, 2), (5, 5), (3, 3, 3), (2,) * 4])
@pytest.mark.parametrize("sigma", [1e-3, 1 / 12, 1 / 6, 0.5])
def test_the_grid_model_never_warns(shape, sigma):
    rng = np.random.default_rng(0)
    for n in [1, 2, 3, 5, 10, 11, 20, 60, 500] * 5:
        X, y = ss.grid_model(rng.integers(2, size=shape), sigma).sample(
            n, random_state=rng
        )
        for kind in (GaussianKernel, MovingWindow, CubicHistogram):
            assert kind().fit(X, y).n_features_in_ == len(shape)
