import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import ortho_group
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import smallsample as ss

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
ESTIMATORS = [ss.MixtureBayes, ss.MixtureHyperplane]
KINDS = ["scaled", "spherical", "diag", "full"]
TRUTH = ss.LabeledMixture(
    [[0, 0, 0], [0, 4, 1], [3, 1, 0], [4, 4, -1]],
    [0, 0, 1, 1],
    sigma=[1, 1, 0.7, 0.7],
    weights=[0.4, 0.2, 0.1, 0.3],
)


@pytest.fixture(params=ESTIMATORS)
def estimator(request):
    return request.param(random_state=0)


@pytest.fixture(params=KINDS)
def model(estimator, request):
    return estimator.set_params(covariance_type=request.param)


def sample(seed=0, n=80, missing=0.0):
    X, y = TRUTH.sample(n, random_state=seed)
    X[np.random.default_rng(seed + 99).random(X.shape) < missing] = np.nan
    return X, y


def scores(model, X, y):
    return clone(model).fit(X, y).decision_function(X)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_passes_every_scikit_learn_check(model):
    results = check_estimator(model, on_fail=None)
    assert len(results) > 40
    assert [r for r in results if r["status"] not in ("passed", "skipped")] == []


@pytest.mark.parametrize("kind", KINDS[1:])
def test_a_large_sample_with_gaps_recovers_the_truth(kind):
    X, y = sample(n=8000, missing=0.4)
    model = ss.MixtureHyperplane(covariance_type=kind, random_state=0).fit(X, y)
    order = np.lexsort((model.mixture_.centers[:, 1], model.mixture_.labels))
    assert_allclose(model.mixture_.centers[order], TRUTH.centers, atol=0.12)
    assert_allclose(model.mixture_.weights[order], TRUTH.weights, atol=0.02)
    best = TRUTH.error(ss.best_hyperplane(TRUTH))
    assert TRUTH.error(model) == pytest.approx(best, abs=0.001)
    assert model.estimated_error_ == pytest.approx(best, abs=0.005)
    assert model.estimated_error_ == pytest.approx(model.mixture_.error(model))


@pytest.mark.parametrize("kind", KINDS)
def test_predictions_integrate_a_missing_value_out(kind):
    X, y = sample(missing=0.2)
    bayes, plane = (
        e(covariance_type=kind, random_state=0).fit(X, y) for e in ESTIMATORS
    )
    assert_array_equal(bayes.mixture_.centers, plane.mixture_.centers)
    line = np.column_stack(
        [np.full(3001, 2), np.linspace(-15, 20, 3001), np.ones(3001)]
    )
    mass = softmax(bayes.mixture_.log_joint(line))
    row = [[2, np.nan, 1]]
    assert_allclose(bayes.predict_proba(row)[0], mass.sum(axis=0))
    expected = mass.sum(axis=1) @ plane.decision_function(line)
    assert plane.decision_function(row)[0] == pytest.approx(expected)


def test_the_likelihood_is_in_the_callers_units():
    X, y = sample()
    model = ss.MixtureBayes(random_state=0).fit(1000 * X, y)
    logs = model.mixture_.log_joint(1000 * X) - np.log(model.class_prior_)
    for label, history in enumerate(model.log_likelihoods_):
        assert history[-1] == pytest.approx(logs[y == label, label].sum())


@pytest.mark.parametrize("seed", range(4))
def test_shifting_and_rescaling_change_nothing(model, seed):
    X, y = sample(seed, missing=0.2)
    scale = [1e-6, 0.1, 30, 1e6][seed]
    base, moved = scores(model, X, y), scores(model, scale * (X + [5, -70, 2]), y)
    unit = scale if isinstance(model, ss.MixtureHyperplane) else 1
    rows = ~np.isnan(X).all(axis=1)
    assert_allclose(moved[rows] / unit, base[rows], atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_the_spherical_model_turns_with_the_data(estimator, seed):
    X, y = sample(seed)
    estimator.set_params(covariance_type="spherical")
    turned = X @ ortho_group.rvs(3, random_state=seed)
    assert_allclose(scores(estimator, turned, y), scores(estimator, X, y), atol=1e-5)


def test_the_default_is_the_spherical_model_of_standardized_features(estimator):
    X, y = sample(missing=0.2)
    spherical = clone(estimator).set_params(covariance_type="spherical")
    found = scores(estimator, X, y)
    expected = scores(spherical, StandardScaler().fit_transform(X), y)
    rows = ~np.isnan(X).all(axis=1)
    assert_allclose(found[rows] / found[0], expected[rows] / expected[0], atol=1e-5)


@pytest.mark.parametrize("kind", ["diag", "full"])
def test_richer_models_ignore_each_features_unit(estimator, kind):
    X, y = sample(missing=0.2)
    estimator.set_params(covariance_type=kind)
    stretched = scores(estimator, X * [1e-5, 1, 1e5], y)
    assert_array_equal(stretched > 0, scores(estimator, X, y) > 0)


@pytest.mark.parametrize("names", [("no", "yes"), (False, True), (-1, 1), ("z", "a")])
def test_any_two_labels(estimator, names):
    X, y = sample(missing=0.1)
    names = np.array(names)
    expected = names[clone(estimator).fit(X, y).predict(X)]
    assert_array_equal(estimator.fit(X, names[y]).predict(X), expected)


def test_containers_and_dtypes(model):
    X, y = sample()
    X = np.round(10 * X)
    frozen = X.copy()
    frozen.flags.writeable = False
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    forms = [X.tolist(), X.astype(int), X.astype(np.float32), np.asfortranarray(X)]
    for form in [*forms, frozen, strided, pd.DataFrame(X, columns=list("abc"))]:
        assert_allclose(scores(model, form, y), scores(model, X, y))
    X[::7, 1] = np.nan
    before = X.copy()
    frame = pd.DataFrame(X).astype({0: "Float64", 1: "Int64"})
    labels = pd.Series(y, dtype="Int64")
    assert_allclose(scores(model, frame, labels), scores(model, X, y))
    assert_array_equal(X, before)


@pytest.mark.parametrize("filler", [np.nan, 0.1])
def test_an_empty_or_constant_column_is_ignored(model, filler):
    X, y = sample(missing=0.2)
    model.fit(np.insert(X, 1, filler, axis=1), y)
    assert model.mixture_.centers.shape[1] == 4
    ours = model.decision_function(np.insert(X, 1, 1e3, axis=1))
    assert_allclose(ours, scores(model, X, y), atol=1e-6)


def test_duplicated_columns_and_more_columns_than_rows(model):
    X, y = sample(n=20)
    assert model.fit(np.tile(X, 10), y).score(np.tile(X, 10), y) >= 0.9


@pytest.mark.parametrize("larger", [0, 1])
def test_empty_rows_count_toward_the_prior_and_get_the_larger_class(model, larger):
    X, y = sample()
    empty = np.full((60, 3), np.nan)
    labels = np.append(y, [larger] * 60)
    model.fit(np.vstack([X, empty]), labels)
    assert model.class_prior_[1] == labels.mean()
    assert_allclose(model.mixture_.centers, clone(model).fit(X, y).mixture_.centers)
    assert_array_equal(model.predict(empty), larger)


@pytest.mark.parametrize("filler", [np.nan, 3.0])
def test_data_with_no_information_gives_the_larger_class(model, filler):
    model.fit(np.full((5, 2), filler), [0, 1, 1, 0, 1])
    assert_array_equal(model.predict([[0, 9], [np.nan, 3]]), 1)


def test_a_class_with_an_empty_column_or_no_values_at_all(model):
    X, y = sample()
    X[y == 1, 2] = np.nan
    assert model.fit(X, y).score(X, y) > 0.9
    X[y == 1] = np.nan
    assert np.isfinite(scores(model, X, y)).all()


def test_one_point_per_class(model):
    model.fit([[0, 0], [2, 2]], ["a", "b"])
    assert model.predict([[0.9, 0.9], [1.1, 1.1], [np.nan, 2]]).tolist() == list("abb")


def test_works_inside_scikit_learns_tools(estimator):
    X, y = sample(missing=0.1)
    grid = {f"{type(estimator).__name__.lower()}__n_components": [1, 2]}
    search = GridSearchCV(make_pipeline(StandardScaler(), estimator), grid, cv=3)
    assert search.fit(X, y).best_score_ > 0.8
    copy = pickle.loads(pickle.dumps(search))
    assert_array_equal(copy.decision_function(X), search.decision_function(X))
    X, y = make_blobs(90, centers=[[0, 0], [8, 0], [0, 8]], random_state=0)
    assert OneVsRestClassifier(estimator).fit(X, y).score(X, y) > 0.95


def test_running_out_of_iterations_warns(model):
    with pytest.warns(ConvergenceWarning, match="max_iter"):
        model.set_params(max_iter=1).fit(*sample())
    assert model.n_iter_ == 1


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_components", 0),
        ("n_components", 1.5),
        ("covariance_type", "tied"),
        ("variance_floor", 0),
        ("prior_rows", -1),
        ("n_init", 0),
        ("max_iter", 0),
        ("tol", np.nan),
        ("random_state", "seed"),
    ],
)
def test_a_bad_parameter_is_named(estimator, name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        estimator.set_params(**{name: value}).fit(*sample())


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0], [1]], [1, 1], "one class"),
        ([[0], [1], [2]], [0, 1, 2], "Only binary"),
        ([[0], [np.inf]], [0, 1], "infinity"),
        ([[0], [1e200]], [0, 1], "X must have features whose spread"),
        (np.eye(2, 2001), [0, 1], "up to 2000 features"),
    ],
)
def test_bad_data_is_refused(estimator, X, y, message):
    with pytest.raises(ValueError, match=message):
        estimator.set_params(covariance_type="full").fit(X, y)


@pytest.mark.parametrize("kind", ["spherical", "full"])
def test_a_large_class_is_fitted_on_all_of_its_rows(kind):
    X = np.random.default_rng(0).normal(size=(60_000, 2))
    y = (np.arange(len(X)) % 4 == 0).astype(int)
    model = ss.MixtureBayes(n_components=1, covariance_type=kind, random_state=0)
    centers = model.fit(X, y).mixture_.centers
    np.testing.assert_allclose(centers[0], X[y == 0].mean(axis=0), atol=1e-9)
    assert np.diff(model.log_likelihoods_[0]).min() > -1e-6


def test_the_mixture_is_that_of_the_latest_fit():
    X, y = ss.grid_model([[0, 1], [1, 0]], 0.1).sample(40, random_state=0)
    model = ss.MixtureBayes(covariance_type="spherical", random_state=0).fit(X, y)
    first = model.set_params(covariance_type="full").mixture_
    assert first.sigma is not None
    assert model.fit(X + 10, y).mixture_.centers.min() > 9 > first.centers.max()
