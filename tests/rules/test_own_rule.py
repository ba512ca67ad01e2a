"""A reader's subclass of `Rule` is treated as the library's own rules are."""

import numpy as np
import pytest
from sklearn.neighbors import NearestCentroid

import smallsample as ss
from smallsample import rules


class NearestMean(rules.Rule):
    def _design(self, X, signs, rng):
        ones = (signs > 0)[:, :, None]
        one, zero = (
            (X * own).sum(axis=1) / np.maximum(own.sum(axis=1), 1)
            for own in (ones, ~ones)
        )
        return one - zero, ((zero**2).sum(axis=1) - (one**2).sum(axis=1)) / 2

    def _scores(self, design, queries):
        w, b = design
        return np.einsum("sd,sdm->sm", w, queries) + b[:, None]


class LinearNearestMean(NearestMean):
    def _planes(self, design):
        return np.column_stack(design)


class Undecided(rules.Rule):
    def _design(self, X, signs, rng):
        return ()

    def _scores(self, design, queries):
        return np.zeros_like(queries[:, 0], dtype=int)


def errors(rule, **others):
    table = ss.chi_errors(
        others | {"it": rule}, chi=[3, 8], n=20, repeats=30, aggregate=False
    )
    return table.loc[table["rule"] == "it", "error"].to_numpy()


def one_at_a_time(kind):
    class Overriding(kind):
        def fit(self, X, y):
            return super().fit(X, y)

    return Overriding


def test_a_subclass_gets_whole_batches():
    sizes = []

    class Watched(NearestMean):
        def _design(self, X, signs, rng):
            sizes.append(len(X))
            return super()._design(X, signs, rng)

    errors(Watched())
    assert sizes == [30, 30]
    sizes.clear()
    errors(one_at_a_time(Watched)())
    assert set(sizes) == {1}


def test_it_errs_as_scikit_learns_same_rule_does():
    np.testing.assert_array_equal(errors(NearestMean()), errors(NearestCentroid()))


def test_with_planes_its_errors_are_exact():
    class Exact(NearestCentroid):
        def fit(self, X, y):
            zero, one = super().fit(X, y).centroids_
            self.coef_, self.intercept_ = one - zero, (zero @ zero - one @ one) / 2
            return self

    np.testing.assert_allclose(errors(LinearNearestMean()), errors(Exact()))


def test_a_plane_that_only_a_fit_reveals_is_still_scored_exactly():
    class WithCoefficients(NearestMean):
        coef_ = property(lambda self: self.design_[0])
        intercept_ = property(lambda self: self.design_[1])

    np.testing.assert_allclose(errors(WithCoefficients()), errors(LinearNearestMean()))


@pytest.mark.parametrize("kind", [NearestMean, Undecided, rules.NearestNeighbors])
def test_batches_and_single_fits_agree_even_on_ties(kind):
    np.testing.assert_array_equal(errors(kind()), errors(one_at_a_time(kind)()))


@pytest.mark.parametrize("method", ["fit", "predict", "decision_function"])
def test_an_overridden_method_is_called(method):
    contrary = {
        "fit": lambda self, X, y: NearestMean.fit(self, X, 1 - y),
        "predict": lambda self, X: 1 - NearestMean.predict(self, X),
        "decision_function": lambda self, X: -NearestMean.decision_function(self, X),
        "_scores": lambda *arguments: -NearestMean._scores(*arguments),
    }
    found, expected = (
        errors(type("Contrary", (NearestMean,), {name: contrary[name]})())
        for name in (method, "_scores")
    )
    np.testing.assert_array_equal(found, expected)
    assert found.mean() > 0.5


def test_a_subclass_may_have_only_fit_and_predict():
    class Wrapper(rules.Rule):
        def fit(self, X, y):
            self.inner_ = NearestCentroid().fit(X, y)
            return self

        def predict(self, X):
            return self.inner_.predict(X)

    np.testing.assert_array_equal(errors(Wrapper()), errors(NearestCentroid()))


def test_a_rule_that_works_in_place_does_not_spoil_the_next():
    class InPlace(NearestMean):
        def _design(self, X, signs, rng):
            X -= 0.5
            signs *= -1
            return super()._design(X, signs, rng)

        def _scores(self, design, queries):
            queries -= 0.5
            return super()._scores(design, queries)

    alone = errors(NearestMean())
    np.testing.assert_array_equal(errors(NearestMean(), first=InPlace()), alone)


@pytest.mark.parametrize("method", ["_scores", "_planes"])
def test_a_result_of_the_wrong_shape_is_refused(method):
    kind = type("Mine", (NearestMean,), {method: lambda *_: np.zeros((30, 2))})
    with pytest.raises(ValueError, match=rf"Mine\.{method} must return .* \(30, 2\)"):
        errors(kind())


def test_a_missing_method_is_named():
    with pytest.raises(NotImplementedError, match="Mine must define _design"):
        errors(type("Mine", (rules.Rule,), {})())
