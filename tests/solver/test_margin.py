import numpy as np
import pytest
from scipy.optimize import linprog, nnls
from sklearn.svm import SVC

import smallsample as ss


def separable(seed, n, d):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d))
    heights = X @ rng.normal(size=d)
    return X, (heights > np.median(heights)).astype(int)


@pytest.mark.parametrize(("n", "d"), [(2, 1), (30, 2), (300, 5), (100, 20), (10, 50)])
@pytest.mark.parametrize("seed", range(5))
def test_the_optimality_conditions_hold(seed, n, d):
    X, y = separable(seed, n, d)
    plane, signs = ss.max_margin_hyperplane(X, y), 2 * y - 1
    margins = signs * plane.decision_function(X)
    support = margins < margins.min() * (1 + 1e-7)
    rows = np.column_stack([X, np.ones(n)]) * signs[:, None]
    assert margins.min() > 0
    assert nnls(rows[support].T, np.append(plane.w, 0))[1] < 1e-8


def test_it_agrees_with_a_hard_svm():
    X, y = separable(0, 30, 3)
    svm = SVC(kernel="linear", C=1e8, tol=1e-9).fit(X, y)
    normal = svm.coef_[0] / np.linalg.norm(svm.coef_)
    np.testing.assert_allclose(ss.max_margin_hyperplane(X, y).w, normal, atol=1e-4)


@pytest.mark.parametrize("seed", range(60))
def test_it_refuses_exactly_the_sets_that_a_linear_program_cannot_split(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(4, size=(7, 3)), np.arange(7) % 2
    rows = np.column_stack([X, np.ones(7)]) * (2 * y - 1)[:, None]
    if linprog(np.zeros(4), A_ub=-rows, b_ub=-np.ones(7), bounds=(None, None)).success:
        assert (ss.max_margin_hyperplane(X, y).predict(X) == y).all()
    else:
        with pytest.raises(ValueError, match="separable"):
            ss.max_margin_hyperplane(X, y)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_a_narrow_gap_is_found_at_any_scale(scale):
    X = scale * (np.array([[0, 0], [2, 0], [1, 2e-6], [1, 1], [1, -1]]) + 10)
    plane = ss.max_margin_hyperplane(X, [0, 0, 1, 1, 0])
    assert plane.margin(X) == pytest.approx(1e-6 * scale, rel=1e-6)


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="both labels"):
        ss.max_margin_hyperplane([[0], [1]], [1, 1])
