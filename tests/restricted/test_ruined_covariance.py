import numpy as np
import pytest

import smallsample as ss


def with_far_row(value):
    X = np.random.default_rng(0).normal(size=(80, 4))
    X[3, 1:3] = value
    return X, np.arange(80) % 2


@pytest.mark.parametrize("kind", [ss.MixtureBayes, ss.MixtureHyperplane])
@pytest.mark.parametrize("value", [1e10, 1e12, 1e30])
def test_a_covariance_that_rounding_ruins_is_refused(kind, value):
    model = kind(n_components=1, covariance_type="full", random_state=0)
    with pytest.raises(ValueError, match=r"Column [12] of X has values so far out"):
        model.fit(*with_far_row(value))


def test_a_far_row_is_still_fitted_by_a_component_of_its_own():
    X, y = with_far_row(1e12)
    model = ss.MixtureBayes(covariance_type="full", random_state=0).fit(X, y)
    assert model.mixture_.centers.max() == pytest.approx(1e12)
    assert np.isfinite(model.decision_function(X)).all()
