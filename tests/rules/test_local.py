import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from smallsample.rules import (
    CubicHistogram,
    GaussianKernel,
    MovingWindow,
    NearestNeighbors,
)


def random_problem(n, d):
    rng = np.random.default_rng(n + d)
    return rng.random((n, d)), rng.integers(2, size=n), rng.random((333, d))


@pytest.mark.parametrize("k", [1, 3, 5, 21])
@pytest.mark.parametrize("d", [1, 2, 3, 8])
def test_neighbors_agree_with_scikit_learn(k, d):
    X, y, queries = random_problem(60, d)
    theirs = KNeighborsClassifier(k).fit(X, y).predict_proba(queries)
    ours = NearestNeighbors(k).fit(X, y).decision_function(queries)
    np.testing.assert_allclose(ours, k * (theirs[:, 1] - theirs[:, 0]))


def test_a_tied_vote_goes_to_the_nearest_point():
    X, y, queries = random_problem(40, 2)
    nearest = KNeighborsClassifier(1).fit(X, y).predict(queries)
    np.testing.assert_array_equal(
        NearestNeighbors(2).fit(X, y).predict(queries), nearest
    )


def test_points_tied_with_the_kth_nearest_all_vote():
    rule = NearestNeighbors(1).fit([[-1], [1], [1], [5]], [0, 1, 1, 0])
    assert rule.decision_function([[0]]) == [1]


def test_all_points_vote_if_there_are_fewer_than_k():
    rule = NearestNeighbors(9).fit([[0], [1], [2]], [0, 1, 1])
    assert rule.predict([[0]]) == [1]


@pytest.mark.parametrize("radius", [0.05, 0.25, 2])
@pytest.mark.parametrize("d", [1, 2, 3])
def test_window_agrees_with_numpy(radius, d):
    X, y, queries = random_problem(40, d)
    distances = cdist(queries, X)
    tally = (distances <= radius) @ (2 * y - 1)
    expected = np.where(tally == 0, y[distances.argmin(axis=1)], tally > 0)
    predicted = MovingWindow(radius).fit(X, y).predict(queries)
    np.testing.assert_array_equal(predicted, expected)


@pytest.mark.parametrize("h", [0.1, 0.25, 2])
@pytest.mark.parametrize("d", [1, 2, 3])
def test_gaussian_kernel_agrees_with_numpy(h, d):
    X, y, queries = random_problem(40, d)
    weights = np.exp(-((cdist(queries, X) / h) ** 2))
    expected = weights @ (2 * y - 1) / weights.max(axis=1)
    scores = GaussianKernel(h).fit(X, y).decision_function(queries)
    np.testing.assert_allclose(scores, expected, atol=1e-8)


@pytest.mark.parametrize("h", [1e-6, 1e-200])
def test_a_narrow_kernel_is_the_nearest_neighbor_rule(h):
    X, y, queries = random_problem(40, 2)
    nearest = KNeighborsClassifier(1).fit(X, y).predict(queries)
    np.testing.assert_array_equal(GaussianKernel(h).fit(X, y).predict(queries), nearest)


@pytest.mark.parametrize("empty", ["majority", "nearest", "zero"])
@pytest.mark.parametrize("offset", [0, 0.3])
@pytest.mark.parametrize("clip", [True, False])
def test_histogram_agrees_with_counting_between_edges(empty, offset, clip):
    X, y, queries = random_problem(41, 2)
    X, queries = 1.6 * X - 0.3, 1.6 * queries - 0.3
    edges = (np.arange(-9, 9) + offset) / 4
    edges = edges[(edges > 0) & (edges < 1)] if clip else edges
    tally = np.zeros((len(edges) + 1,) * 2)
    np.add.at(tally, tuple(np.digitize(X, edges).T), 2 * y - 1)
    votes = tally[tuple(np.digitize(queries, edges).T)]
    nearest = y[cdist(queries, X).argmin(axis=1)]
    fallback = {"majority": y.mean() > 0.5, "nearest": nearest, "zero": 0}[empty]
    rule = CubicHistogram(4, offset=offset, empty=empty, clip=clip).fit(X, y)
    assert (votes == 0).any()
    expected = np.where(votes == 0, fallback, votes > 0)
    np.testing.assert_array_equal(rule.predict(queries), expected)
