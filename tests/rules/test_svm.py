import numpy as np
import pytest
from sklearn.svm import SVC

import smallsample as ss
from smallsample.rules import LinearSVM

pytestmark = pytest.mark.filterwarnings("error")


def objective(fitted, X, y, C):
    hinge = np.maximum(0, 1 - (2 * y - 1) * fitted.decision_function(X))
    return np.sum(fitted.coef_**2) / 2 + C * hinge.sum()


@pytest.mark.parametrize("C", [0.01, 1, 100])
@pytest.mark.parametrize(("n", "d"), [(4, 2), (60, 2), (60, 3), (10, 20), (300, 8)])
def test_it_solves_the_same_problem_as_svc(C, n, d):
    rng = np.random.default_rng(n + d)
    y = np.arange(n) % 2
    X = rng.random((n, d)) + 0.2 * y[:, None]
    ours, theirs = LinearSVM(C).fit(X, y), SVC(kernel="linear", C=C, tol=1e-6).fit(X, y)
    assert objective(ours, X, y, C) <= objective(theirs, X, y, C) * (1 + 1e-7)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=5e-3)


def test_a_large_c_gives_the_maximal_margin():
    X, y = ss.grid_model([[0, 0], [0, 1]], 0.03).sample(50, random_state=0)
    ours, exact = LinearSVM(1e8).fit(X, y), ss.max_margin_hyperplane(X, y)
    found = np.append(ours.coef_, ours.intercept_) / np.linalg.norm(ours.coef_)
    expected = np.append(exact.w, exact.b) / np.linalg.norm(exact.w)
    np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize("C", [1e-4, 1, 1e4, 1e8])
def test_it_converges_on_awkward_samples(C):
    rng = np.random.default_rng(0)
    for n in rng.integers(2, 40, size=60):
        # Duplicates, collinear points and a constant feature, far from the origin.
        X = 1000 + rng.integers(3, size=(n, 3)) * [1, 1, 0]
        y = rng.permutation(np.append([0, 1], rng.integers(2, size=n - 2)))
        constant = 2 * C * min(y.sum(), n - y.sum())
        assert objective(LinearSVM(C).fit(X, y), X, y, C) <= constant * (1 + 1e-6)


def test_unscaled_real_data():
    X, y = ss.load_dataset("diabetes")
    ours, theirs = LinearSVM(0.01).fit(X, y), SVC(kernel="linear", C=0.01).fit(X, y)
    assert objective(ours, X, y, 0.01) <= objective(theirs, X, y, 0.01)


def wide_sample(n, d):
    y = (np.arange(n) % 3 == 0).astype(int)
    return np.random.default_rng(d).normal(size=(n, d)) + 0.3 * y[:, None], y


@pytest.mark.parametrize("C", [1e-3, 1, 1e4])
@pytest.mark.parametrize(("n", "d"), [(2, 3), (12, 13), (20, 90)])
@pytest.mark.parametrize("awkward", [False, True])
def test_the_span_gives_the_answer_of_the_full_problem(C, n, d, awkward):
    X, y = wide_sample(n, d)
    if awkward:  # Unequal scales, far from the origin, and a repeated row.
        X = X * np.geomspace(1e-3, 1e3, d) + 1e4
        X, y = X[[0, *range(n)]], y[[0, *range(n)]]
    # Repeating every row d times makes the table tall, and multiplies C by d.
    full = LinearSVM(C / d).fit(np.tile(X, (d, 1)), np.tile(y, d))
    ours = LinearSVM(C).fit(X, y)
    assert np.linalg.norm(ours.coef_ - full.coef_) < 1e-3 * np.linalg.norm(full.coef_)
    assert objective(ours, X, y, C) == pytest.approx(objective(full, X, y, C), rel=1e-6)


def test_a_batch_of_wide_samples_matches_single_fits():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(6, 8, 30)), rng.integers(2, size=(6, 8))
    y[0] = 1
    rule = LinearSVM(0.01, class_weight="balanced")
    W, b = rule._design(X, 2.0 * y - 1, rng)
    assert (W[0] == 0).all() and b[0] > 0
    for s in range(1, 6):
        np.testing.assert_allclose(W[s], rule.fit(X[s], y[s]).coef_[0])
        assert b[s] == pytest.approx(rule.intercept_[0])


def test_all_the_genes():
    X, y = ss.load_dataset("bcr_abl")
    ours, exact = LinearSVM(1).fit(X, y), ss.max_margin_hyperplane(X, y)
    found = np.append(ours.coef_, ours.intercept_) * exact.margin(X)
    np.testing.assert_allclose(found, np.append(exact.w, exact.b), atol=1e-6)
    # SVC keeps its inner products in single precision.
    theirs = SVC(kernel="linear", tol=1e-8).fit(X, y)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-5)
