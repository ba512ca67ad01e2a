import numpy as np
import pytest
from scipy import integrate, stats
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import smallsample as ss


def random_mixture(seed, d, full):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(5, d, d)) * 0.4 + np.eye(d)
    shape = (
        {"covariances": roots @ roots.swapaxes(1, 2) + 0.3 * np.eye(d)}
        if full
        else {"sigma": rng.uniform(0.5, 1.5, 5)}
    )
    centers, weights = rng.normal(size=(5, d)), rng.uniform(1, 3, 5)
    return ss.LabeledMixture(centers, [0, 1, 0, 1, 1], weights=weights, **shape)


class OnlyPredicts:
    def __init__(self, plane):
        self.predict = plane.predict


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("d", [1, 2, 5])
def test_closed_form_error_matches_monte_carlo(d, full):
    mix = random_mixture(d, d, full)
    plane = ss.Hyperplane(np.arange(1, d + 1), 0.3)
    X, y = mix.sample(400_000, random_state=0)
    wrong = plane.predict(X) != y
    assert mix.error(plane) == pytest.approx(wrong.mean(), abs=4 * stats.sem(wrong))


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("d", [2, 3])
def test_error_through_predict_has_its_stated_accuracy(d, full):
    mix = random_mixture(1, d, full)
    plane = ss.Hyperplane(np.arange(1, d + 1), 0.3)
    assert mix.error(OnlyPredicts(plane)) == pytest.approx(mix.error(plane), abs=4e-4)


@pytest.mark.parametrize("estimator", [LogisticRegression(), SVC(kernel="linear")])
def test_a_fitted_linear_estimator_is_scored_exactly(estimator):
    mix = random_mixture(0, 2, False)
    estimator.fit(*mix.sample(50, random_state=0))
    plane = ss.Hyperplane(estimator.coef_[0], estimator.intercept_[0])
    assert mix.error(estimator) == mix.error(plane)


@pytest.mark.parametrize(("b", "error"), [(1, 0.25), (0, 0.75), (-1, 0.75)])
def test_a_constant_classifier_errs_on_the_other_class(b, error):
    mix = ss.LabeledMixture([[0], [1]], [0, 1], sigma=1, weights=[1, 3])
    assert mix.error(ss.Hyperplane([0], b)) == error


@pytest.mark.parametrize("length", [1e-200, 1e200])
def test_error_ignores_the_length_of_the_normal(length):
    mix = ss.LabeledMixture([[-1], [1]], [0, 1], sigma=1)
    assert mix.error(ss.Hyperplane([length], 0)) == pytest.approx(stats.norm.sf(1))


def test_log_joint_matches_scipy():
    mix = random_mixture(3, 3, True)
    X = mix.sample(20, random_state=0)[0]
    parts = zip(mix.weights, mix.centers, mix.covariances, strict=True)
    terms = np.array([w * stats.multivariate_normal(c, S).pdf(X) for w, c, S in parts])
    expected = [terms[mix.labels == label].sum(axis=0) for label in (0, 1)]
    np.testing.assert_allclose(np.exp(mix.log_joint(X)).T, expected)


@pytest.mark.parametrize(("d", "tolerance"), [(1, 1e-4), (2, 1e-4), (3, 5e-4)])
class TestBayesError:
    @pytest.mark.parametrize("gap", [0.2, 2, 5])
    def test_two_gaussians(self, d, tolerance, gap):
        mix = ss.LabeledMixture([np.zeros(d), gap * np.eye(d)[0]], [0, 1], sigma=1)
        assert mix.bayes_error() == pytest.approx(stats.norm.sf(gap / 2), abs=tolerance)

    @pytest.mark.parametrize("ratio", [1.5, 3, 50])
    def test_concentric_gaussians(self, d, tolerance, ratio):
        mix = ss.LabeledMixture(np.zeros((2, d)), [0, 1], sigma=[1, ratio])
        square = 2 * d * np.log(ratio) / (1 - ratio**-2)
        exact = (stats.chi2.sf(square, d) + stats.chi2.cdf(square / ratio**2, d)) / 2
        assert mix.bayes_error() == pytest.approx(exact, abs=tolerance)

    def test_shared_covariance(self, d, tolerance):
        covariance = 0.1 * np.eye(d) + 0.9
        gap = np.arange(1.0, d + 1) / 2
        mix = ss.LabeledMixture([0 * gap, gap], [0, 1], covariances=covariance)
        exact = stats.norm.sf(np.sqrt(gap @ np.linalg.solve(covariance, gap)) / 2)
        assert mix.bayes_error() == pytest.approx(exact, abs=tolerance)

    @pytest.mark.parametrize("sigma", [1 / 6, 1 / 12])
    def test_checkerboard(self, d, tolerance, sigma):
        # p(x, 1) - p(x, 0) is a product over the axes, so one integral settles it.
        def alternating(x):
            return abs(stats.norm.pdf(x, [1 / 6, 1 / 2, 5 / 6], sigma) @ [1, -1, 1]) / 3

        line = integrate.quad(
            alternating, -2, 3, points=[0, 1 / 3, 2 / 3, 1], limit=200
        )
        cells = np.indices([3] * d).reshape(d, -1).T
        mix = ss.LabeledMixture((cells + 0.5) / 3, cells.sum(axis=1) % 2, sigma=sigma)
        assert mix.bayes_error() == pytest.approx((1 - line[0] ** d) / 2, abs=tolerance)


def test_bayes_error_with_unequal_covariances_matches_its_classifier():
    mix = random_mixture(2, 2, True)
    assert mix.bayes_error() == pytest.approx(mix.error(mix), abs=4e-4)


def test_bayes_error_of_one_class_is_zero():
    assert ss.LabeledMixture([[0, 0]], [1], sigma=1).bayes_error() == 0


def test_bayes_error_refuses_what_is_past_its_limits():
    with pytest.raises(ValueError, match="up to 3 dimensions"):
        random_mixture(0, 4, False).bayes_error()
    centers = np.random.default_rng(0).normal(size=(100, 3))
    with pytest.raises(ValueError, match="nodes"):
        ss.LabeledMixture(centers, np.arange(100) % 2, sigma=1e-3).bayes_error()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"centers": [0, 1]}, "centers"),
        ({"centers": [[0], [np.nan]]}, "centers"),
        ({"centers": np.empty((0, 1))}, "centers"),
        ({"centers": [["a"], ["b"]]}, "centers"),
        ({"centers": [[1j], [0]]}, "centers"),
        ({"labels": [0, 2]}, "labels"),
        ({"labels": ["0", "1"]}, "labels"),
        ({"labels": [0]}, "labels"),
        ({"sigma": 0}, "sigma"),
        ({"sigma": [1, 1, 1]}, "sigma"),
        ({"sigma": np.inf}, "sigma"),
        ({"sigma": None}, "exactly one"),
        ({"covariances": [[1]]}, "exactly one"),
        ({"sigma": None, "covariances": [[-1]]}, "covariances"),
        ({"sigma": None, "covariances": [1, 1]}, "covariances"),
        ({"weights": [1, -1]}, "weights"),
        ({"weights": [0, 0]}, "weights"),
    ],
)
def test_bad_input_is_named(change, named):
    with pytest.raises(ValueError, match=named):
        ss.LabeledMixture(
            **{"centers": [[0], [1]], "labels": [0, 1], "sigma": 1} | change
        )


def test_bad_calls_are_named():
    mix = random_mixture(0, 2, False)
    with pytest.raises(ValueError, match="n must"):
        mix.sample(0)
    with pytest.raises(ValueError, match="random_state"):
        mix.sample(1, random_state="x")
    with pytest.raises(ValueError, match="2 features"):
        mix.error(ss.Hyperplane([1], 0))
    with pytest.raises(ValueError, match="classes_"):
        mix.error(LogisticRegression().fit([[0, 0], [1, 1]], ["a", "b"]))
    with pytest.raises(TypeError, match="predict"):
        mix.error("svm")
    with pytest.raises(ValueError, match="X must have 2 columns"):
        ss.Hyperplane([1, 1], 0).predict([[1]])


def test_the_callers_arrays_are_neither_changed_nor_shared():
    centers, weights = np.array([[0.0], [1.0]]), np.array([1.0, 3.0])
    mix = ss.LabeledMixture(centers, [0, 1], sigma=1, weights=weights)
    centers[:] = 9
    assert weights.tolist() == [1, 3]
    assert mix.centers.tolist() == [[0], [1]]


def test_min_per_class_conditions_the_binomial_count():
    mix = ss.LabeledMixture([[0], [50]], [0, 1], sigma=1, weights=[0.8, 0.2])
    rng = np.random.default_rng(0)
    samples = [mix.sample(7, min_per_class=2, random_state=rng) for _ in range(2000)]
    assert all(((X[:, 0] > 25) == y).all() for X, y in samples)
    counts = np.bincount([y.sum() for _, y in samples], minlength=8)
    assert not counts[[0, 1, 6, 7]].any()
    chances = stats.binom.pmf(range(2, 6), 7, 0.2)
    assert stats.chisquare(counts[2:6], 2000 * chances / chances.sum()).pvalue > 0.001


@pytest.mark.parametrize("seed", range(10))
def test_min_per_class_draws_what_a_plain_loop_draws(seed):
    mix = ss.LabeledMixture([[0], [1]], [0, 1], sigma=1, weights=[0.2, 0.8])
    rng = np.random.default_rng(seed)
    X, y = mix.sample(3, random_state=rng)
    while len(set(y)) < 2:
        X, y = mix.sample(3, random_state=rng)
    found = mix.sample(3, min_per_class=1, random_state=seed)
    np.testing.assert_array_equal(np.column_stack(found), np.column_stack([X, y]))


@pytest.mark.parametrize(
    ("least", "message"),
    [(3, "from 0 to 2"), (-1, "from 0 to 2"), (1.5, "an integer"), (1, "out of reach")],
)
def test_an_impossible_min_per_class_is_refused(least, message):
    one_class = ss.LabeledMixture([[0], [1]], [0, 1], sigma=1, weights=[1, 0])
    with pytest.raises(ValueError, match=f"min_per_class .*{message}"):
        one_class.sample(5, min_per_class=least)
