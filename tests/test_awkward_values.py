"""A far point, a missing-value code or a huge column gives the right fit, or warns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import null_space
from sklearn.base import clone
from sklearn.svm import SVC

import smallsample as ss
from smallsample.rules import LinearSVM

pytestmark = pytest.mark.filterwarnings("error")
KINDS = ["spherical", "diag", "full"]
MIXTURES = [
    estimator(covariance_type=kind, random_state=0)
    for estimator in (ss.MixtureBayes, ss.MixtureHyperplane)
    for kind in KINDS
]
PARZEN = ss.ParzenHyperplane(random_state=0)


def sample(seed=0, n=200, d=4, gap=1.5):
    y = np.arange(n) % 2
    return np.random.default_rng(seed).standard_normal((n, d)) + gap * y[:, None], y


@pytest.mark.parametrize("far", [1e3, 1e6, 1e12, 1e15, 1e30])
@pytest.mark.parametrize(("n", "d"), [(200, 4), (20, 2), (20, 50)])
@pytest.mark.parametrize("row", [0, 1])
def test_the_svm_ignores_a_far_point_on_its_own_side(far, n, d, row):
    X, y = sample(n=n, d=d)
    clean = LinearSVM().fit(np.delete(X, row, axis=0), np.delete(y, row))
    X[row] = far * (2 * y[row] - 1)
    fitted = LinearSVM().fit(X, y)
    assert_allclose(fitted.coef_, clean.coef_, atol=1e-4)
    assert_allclose(fitted.intercept_, clean.intercept_, atol=1e-4)


@pytest.mark.parametrize("far", [1e6, 1e9, 1e12])
@pytest.mark.parametrize("d", [4, 80])
def test_a_far_point_on_the_wrong_side_turns_the_svm_to_run_through_it(far, d):
    X, y = sample(n=60, d=d)
    across = null_space(np.eye(1, d))  # The normal has no part toward the point.
    theirs = SVC(kernel="linear", tol=1e-8).fit(X[1:] @ across, y[1:])
    X[0, 0] = far
    assert_allclose(LinearSVM(1).fit(X, y).coef_, theirs.coef_ @ across.T, atol=1e-3)


@pytest.mark.parametrize("d", [4, 50])
def test_a_far_point_that_lies_at_the_mean_is_not_taken_for_the_center(d):
    X, y = sample(n=20, d=d)
    strays = np.outer([1e12, 5e10, 1e6], np.ones(d))
    found = LinearSVM().fit([*strays, *X], [1, 1, 1, *y])
    assert_allclose(found.coef_, LinearSVM().fit(X, y).coef_, atol=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_near_twins_act_as_twins(seed):
    X, y = sample(seed, n=6, d=30)
    twins = X[[0, 0, 0, 0, 1, 2]]
    found = LinearSVM(1).fit(twins + 1e-14 * X, y)
    assert_allclose(found.coef_, LinearSVM(1).fit(twins, y).coef_, atol=1e-4)


@pytest.mark.parametrize("far", [1e3, 1e6, 1e9, 1e12])
@pytest.mark.parametrize("seed", range(5))
def test_the_maximal_margin_beside_a_far_point(far, seed):
    X, y = sample(seed, gap=5)
    clean = ss.max_margin_hyperplane(X, y)
    found = ss.max_margin_hyperplane([*X, far * np.ones(4)], [*y, 1])
    assert_allclose([*found.w, found.b], [*clean.w, clean.b], atol=1e-8)
    # On the wrong side of that plane, the point forces the normal to turn from it.
    rest = ss.max_margin_hyperplane(X[:, 1:], y)
    found = ss.max_margin_hyperplane([*X, [far, 0, 0, 0]], [*y, 0])
    if clean.w[0] > 0:
        assert_allclose(found.w, [0, *rest.w], atol=1e-8 + 20 / far)


@pytest.mark.parametrize("model", MIXTURES, ids=repr)
@pytest.mark.parametrize("code", [-9999, 1e6, 1e12])
def test_a_component_takes_a_code_and_leaves_the_rest_alone(model, code):
    X, y = sample()
    X[1, 0] = code
    fitted = clone(model).fit(X, y)
    centers = fitted.mixture_.centers[fitted.mixture_.labels == 1]
    expected = [X[3::2].mean(axis=0), X[1]]
    assert_allclose(centers[np.abs(centers[:, 0]).argsort()], expected, atol=1e-3)
    assert fitted.score(*sample(1, n=4000)) > 0.9  # The Bayes classifier has 0.933.


@pytest.mark.parametrize("model", MIXTURES, ids=repr)
def test_a_code_that_no_component_can_take_warns(model):
    X, y = sample()
    X[1, 2] = 1e6
    with pytest.warns(match="Column 2 of X .* class 1.*NaN"):
        clone(model).set_params(n_components=1).fit(X, y)


@pytest.mark.parametrize("model", MIXTURES, ids=repr)
def test_a_code_in_a_column_of_zeros(model):
    (X, y), (queries, truth) = sample(), sample(1, n=4000)
    X[:, 3] = queries[:, 3] = 0
    X[1, 3] = 1e6
    assert clone(model).fit(X, y).score(queries, truth) > 0.87  # At best, 0.903.


@pytest.mark.parametrize("far", [1e12, 1e15, 1e30])
@pytest.mark.parametrize("row", [0, 1])
def test_parzen_counts_a_far_point_as_one_row(far, row):
    X, y = sample()
    model = clone(PARZEN).set_params(sigma=0.5)
    clean = clone(model).fit(np.delete(X, row, axis=0), np.delete(y, row))
    X[row] = far
    assert_allclose(model.fit(X, y).coef_, clean.coef_, atol=1e-4)


@pytest.mark.parametrize("model", [LinearSVM(), PARZEN, *MIXTURES], ids=repr)
@pytest.mark.parametrize("stamp", [1e14, 1.7e18 / 3])
@pytest.mark.parametrize(("n", "d"), [(200, 4), (20, 30)])
def test_a_huge_constant_column_changes_nothing(model, stamp, n, d):
    X, y = sample(n=n, d=d)
    expected = clone(model).fit(X, y).decision_function(X)
    X = np.insert(X, 2, stamp, axis=1)
    assert_allclose(clone(model).fit(X, y).decision_function(X), expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_a_shift_and_a_change_of_unit_change_no_score(seed):
    X, y = sample(seed, n=60)
    rng = np.random.default_rng(seed)
    unit = 10 ** rng.uniform(-8, 8)
    moved = unit * (X + 10 ** rng.uniform(0, 8, size=4))
    for model, twin in [
        (LinearSVM(1), LinearSVM(unit**-2)),
        *((model, model) for model in [PARZEN, *MIXTURES]),
    ]:
        before = clone(model).fit(X, y).decision_function(X)
        after = clone(twin).fit(moved, y).decision_function(moved)
        assert_allclose(after / after.std(), before / before.std(), atol=1e-3)
