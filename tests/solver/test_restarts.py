import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

import smallsample as ss
from smallsample.solver import gradient
from smallsample.solver.cloud import merge, span
from smallsample.solver.problem import standard_form
from smallsample.solver.restarts import Search


def searched(mixture, n_starts=None, seed=0):
    search = Search(standard_form(mixture)[0])
    search.run(n_starts, np.random.default_rng(seed))
    return search


def two_gaussians(n, d, sigma):
    truth = ss.LabeledMixture([np.zeros(d), np.full(d, 2 / d**0.5)], [0, 1], sigma=1)
    return ss.LabeledMixture(*truth.sample(n, random_state=0), sigma=sigma)


def test_searches_stop_early_where_they_agree():
    mixture = two_gaussians(600, 8, sigma=0.5)
    search = searched(mixture)
    assert len(search.minima) == 4
    assert search.value == pytest.approx(searched(mixture, 60).value, abs=1e-10)


def test_searches_go_on_where_they_disagree_and_reach_a_long_searchs_minimum():
    X, y = ss.load_dataset("breast")
    mixture = ss.LabeledMixture(StandardScaler().fit_transform(X), y, sigma=0.03)
    least = searched(mixture, 500, seed=100).value
    default, fixed = (
        [searched(mixture, n_starts, seed).value > least + 1e-6 for seed in range(3)]
        for n_starts in (None, 32)
    )
    assert not any(default)
    assert any(fixed)


def test_a_stated_number_of_starts_is_kept_to():
    assert len(searched(two_gaussians(200, 8, sigma=0.03), 10).minima) == 10


@pytest.mark.parametrize(("sigma", "settled"), [(0.3, True), (0.01, False)])
def test_a_sample_settles_only_a_smooth_problem(sigma, settled):
    mixture = two_gaussians(4200, 5, sigma)
    search = searched(mixture)
    assert (len(search.minima) == 1) == settled
    assert search.value < searched(mixture, 8).value + 1e-10


def test_gradients_alone_lead_to_newtons_minimum(monkeypatch):
    mixture = two_gaussians(500, 110, sigma=0.5)
    assert gradient.suits(standard_form(mixture)[0])
    quick = ss.best_hyperplane(mixture, n_starts=1)
    monkeypatch.setattr(gradient, "suits", lambda _: False)
    plain = ss.best_hyperplane(mixture, n_starts=1)
    np.testing.assert_allclose(quick.w, plain.w, atol=1e-6)


def test_too_many_starts_are_refused():
    with pytest.raises(ValueError, match="n_starts .* to 10"):
        ss.ParzenHyperplane(n_starts=10**8).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("rank", [2, 4])
@pytest.mark.parametrize("shift", [0, 1e6])
def test_span_finds_the_rank(rank, shift):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(30, rank)) @ rng.normal(size=(rank, 4)) + shift
    assert span(points)[1] == rank


def test_merge_joins_equal_rows_and_no_others():
    rows = np.array([[1, 0.0], [-1, 2], [1, -0.0], [1, -2], [2, -1]])
    first, weights = merge(rows, np.ones(5))
    assert (first.tolist(), weights.tolist()) == ([0, 1, 3, 4], [2, 1, 1, 1])
