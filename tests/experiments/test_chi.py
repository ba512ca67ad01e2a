import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

import smallsample as ss
from smallsample import rules
from smallsample.experiments import summarize

SVM, KNN = {"svm": rules.LinearSVM()}, {"3NN": rules.NearestNeighbors(3)}


class Diagonal(ClassifierMixin, BaseEstimator):
    """One fixed hyperplane, whatever the sample."""

    def fit(self, X, y):
        self.classes_ = np.array([0, 1])
        self.coef_, self.intercept_ = np.array([[1.0, 2.0]]), np.array([-1.2])
        return self

    def predict(self, X):
        raise AssertionError("A hyperplane's error needs no test sample.")


def grid_of(configuration, shape=(3, 3)):
    return np.array(list(configuration), dtype=int).reshape(shape)


def by_rule(fits):
    return fits.pivot(index=["chi", "fit"], columns="rule", values="error")


def test_3nn_matches_independently_measured_values():
    expected = [
        0.140,
        0.146,
        0.218,
        0.212,
        0.233,
        0.265,
        0.283,
        0.313,
        0.326,
        0.349,
        0.418,
    ]
    table = ss.chi_errors(KNN, sigma=1 / 6, n=60, repeats=2000)
    assert list(table) == ["rule", "chi", "error", "se"]
    assert table["chi"].tolist() == [*range(1, 11), 12]
    np.testing.assert_allclose(table["error"], expected, atol=0.004)


@pytest.mark.parametrize(
    ("rule", "wide", "narrow"),
    [
        (rules.LinearSVM(1), 0.28, 0.26),
        (rules.LinearSVM(100), 0.27, 0.24),
        (rules.NearestNeighbors(3), 0.22, 0.04),
        (rules.GaussianKernel(0.15), 0.21, 0.04),
        (rules.GaussianKernel(0.5), 0.25, 0.21),
        (rules.CubicHistogram(3), 0.19, 0.03),
        (rules.CubicHistogram(4), 0.23, 0.13),
        (rules.CubicHistogram(8), 0.29, 0.16),
    ],
    ids=repr,
)
def test_each_rule_matches_rough_independent_values_at_chi_3(rule, wide, narrow):
    for sigma, expected in [(1 / 6, wide), (1 / 12, narrow)]:
        table = ss.chi_errors({"rule": rule}, sigma=sigma, chi=3, repeats=480)
        assert table["error"].item() == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(("sigma", "known"), [(1 / 6, 0.25), (1 / 12, 0.14)])
def test_the_network_is_no_worse_than_another_training_method(sigma, known):
    table = ss.chi_errors({"net": rules.NeuralNet(2)}, sigma=sigma, chi=3, repeats=480)
    assert table["error"].item() < known + 0.01  # `known` has only two digits.


def test_what_an_empty_bin_predicts_matters():
    names = ["zero", "majority", "nearest"]
    variants = {name: rules.CubicHistogram(6, empty=name) for name in names}
    table = ss.chi_errors(variants, sigma=1 / 12, n=20, chi=3, repeats=960)
    zero, majority, nearest = table["error"]
    # Only the last is comparable with a rough independent run; the other two depend on
    # how ties are broken and on which of a grid's two labelings is used.
    assert nearest == pytest.approx(0.10, abs=0.02)
    assert zero - majority > 0.05 and majority - nearest > 0.10


def test_it_agrees_with_a_plain_loop_in_three_dimensions():
    fits = ss.chi_errors(
        KNN, shape=(2, 2, 3), chi=3, n=30, repeats=300, aggregate=False
    )
    rng, plain = np.random.default_rng(0), []
    for configuration in fits["configuration"]:
        mix = ss.grid_model(grid_of(configuration, (2, 2, 3)), 1 / 6)
        fitted = KNeighborsClassifier(3).fit(*mix.sample(30, random_state=rng))
        plain.append(1 - fitted.score(*mix.sample(250, random_state=rng)))
    gap = fits["error"] - plain
    assert abs(gap.mean()) < 3 * gap.sem()


def test_rules_see_the_same_samples_as_their_scikit_learn_twins():
    twins = {
        "knn": KNeighborsClassifier(3),
        "svc": SVC(kernel="linear", C=100, tol=1e-6),
    }
    # This one goes first and rescales its input in place.
    vandal = {"first": make_pipeline(StandardScaler(copy=False), LogisticRegression())}
    fits = ss.chi_errors(vandal | twins | KNN | SVM, chi=2, repeats=20, aggregate=False)
    errors = by_rule(fits)
    np.testing.assert_array_equal(errors["3NN"], errors["knn"])
    np.testing.assert_allclose(errors["svm"], errors["svc"], atol=1e-3)


def test_a_hyperplanes_error_is_the_closed_form():
    fits = ss.chi_errors({"fixed": Diagonal()}, chi=5, repeats=40, aggregate=False)
    plane = ss.Hyperplane([1, 2], -1.2)
    exact = np.array(
        [ss.grid_model(grid_of(c), 1 / 6).error(plane) for c in fits["configuration"]]
    )
    as_given, swapped = (
        np.isclose(fits["error"], exact),
        np.isclose(fits["error"], 1 - exact),
    )
    assert (as_given | swapped).all() and as_given.any() and swapped.any()


@pytest.mark.parametrize("repeats", [10, 47, 70, 200])
def test_fits_are_spread_evenly_and_configurations_weigh_equally(repeats):
    fits = ss.chi_errors(SVM, chi=4, repeats=repeats, aggregate=False)
    groups = fits.groupby("configuration")
    assert len(fits) == repeats and groups.ngroups == min(repeats, 47)
    assert np.ptp(groups.size()) <= 1
    assert {ss.complexity(grid_of(c)) for c in groups.groups} == {4}
    table = ss.chi_errors(SVM, chi=4, repeats=repeats)
    assert table["error"].item() == pytest.approx(groups["error"].mean().mean())
    pd.testing.assert_frame_equal(summarize(fits), table)


@pytest.mark.parametrize(("chi", "repeats"), [(2, 50), (1, 30)])
def test_the_standard_error_matches_the_scatter_between_seeds(chi, repeats):
    runs = [
        ss.chi_errors(SVM | KNN, chi=chi, repeats=repeats, random_state=s)
        for s in range(150)
    ]
    by_name = pd.concat(runs).groupby("rule")
    np.testing.assert_allclose(by_name["se"].mean(), by_name["error"].std(), rtol=0.2)


def test_paired_differences_from_a_baseline():
    fits = ss.chi_errors(SVM | KNN, chi=12, repeats=30, aggregate=False)
    gap = by_rule(fits).eval("`3NN` - svm")
    table = summarize(fits, baseline="svm").set_index("rule")
    assert table.loc["3NN", ["error", "se"]].tolist() == pytest.approx(
        [gap.mean(), gap.sem()]
    )
    assert table.loc["svm", ["error", "se"]].tolist() == [0, 0]
    with pytest.raises(ValueError, match="baseline must"):
        summarize(fits, baseline="other")
    with pytest.raises(ValueError, match="aggregate=False"):
        summarize(summarize(fits))
    with pytest.raises(ValueError, match="single call"):
        summarize(pd.concat([fits, fits]))


def test_a_one_class_sample_counts_as_the_constant_classifier():
    every = SVM | KNN | {"svc": SVC(), "net": rules.NeuralNet()}
    every |= {"zero": rules.CubicHistogram(empty="zero")}
    errors = by_rule(ss.chi_errors(every, n=1, chi=1, repeats=40, aggregate=False))
    assert set(errors.round(6).stack()) == {0.333333, 0.666667}
    assert (errors.nunique(axis=1) == 1).all()


def test_a_result_depends_only_on_the_seed():
    random = {"net": rules.NeuralNet(random_state=None), "tree": ExtraTreeClassifier()}
    table = ss.chi_errors(SVM | random, chi=[2, 3], repeats=70)
    threaded = ss.chi_errors(SVM | random, chi=[2, 3], repeats=70, n_jobs=3)
    pd.testing.assert_frame_equal(table, threaded, check_exact=True)
    alone = ss.chi_errors({"tree": ExtraTreeClassifier()}, chi=3, repeats=70)
    assert alone["error"].item() == table["error"].iloc[-1]
    reseeded = ss.chi_errors(SVM | random, chi=[2, 3], repeats=70, random_state=1)
    assert (reseeded["error"] != table["error"]).all()
    assert random["tree"].random_state is None and not hasattr(random["net"], "design_")


def test_a_subclass_is_run_through_its_own_methods():
    class Contrary(rules.NearestNeighbors):
        def predict(self, X):
            return 1 - super().predict(X)

    table = ss.chi_errors(KNN | {"contrary": Contrary()}, chi=1, repeats=8)
    assert table["error"].sum() == pytest.approx(1)


def test_other_measures_have_their_own_classes():
    table = ss.chi_errors({"guess": DummyClassifier()}, measure="planes", repeats=2)
    assert table["chi"].tolist() == [1, 2, 3, 4]


def test_memory_does_not_grow_with_repeats():
    peaks = []
    for repeats in (64, 640, 64_000):  # The first run compiles.
        tracemalloc.start()
        ss.chi_errors(SVM, chi=3, n=10, repeats=repeats)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 64_000  # Under a byte for each repeat.


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("rules", {}),
        ("rules", [rules.LinearSVM()]),
        ("rules", {"a": "svm"}),
        ("rules", {"a": SVC}),
        ("rules", {"a": LinearRegression()}),
        ("shape", (0, 3)),
        ("shape", (9, 9)),
        ("sigma", 0),
        ("n", 0),
        ("repeats", 2.5),
        ("chi", 11),
        ("chi", []),
        ("chi", "3"),
        ("measure", "vc"),
        ("aggregate", "no"),
        ("random_state", -1),
        ("n_jobs", 0),
    ],
)
def test_bad_input_is_named(argument, value):
    with pytest.raises((ValueError, TypeError), match=argument):
        ss.chi_errors(**{"rules": SVM, argument: value})
