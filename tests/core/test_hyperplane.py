import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC

import smallsample as ss

X = np.random.default_rng(0).normal(size=(60, 3))
Y = np.where(X @ [1, -2, 0.5] > 0.7, "yes", "no")


@pytest.mark.parametrize(
    "estimator",
    [
        SVC(kernel="linear"),
        LinearSVC(fit_intercept=False),  # Its intercept_ is a plain number.
        LogisticRegression(),
        RidgeClassifier(),
        LinearDiscriminantAnalysis(),
        ss.rules.LinearSVM(),
    ],
    ids=repr,
)
def test_an_estimators_hyperplane_scores_and_predicts_as_it_does(estimator):
    plane = ss.Hyperplane.from_estimator(estimator.fit(X[:30], Y[:30]))
    np.testing.assert_allclose(
        plane.decision_function(X), estimator.decision_function(X)
    )
    np.testing.assert_array_equal(plane.predict(X), estimator.predict(X) == "yes")


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        ss.rules.LinearSVM(),
        SVC().fit(X, Y),
        KNeighborsClassifier().fit(X, Y),
    ],
    ids=repr,
)
def test_an_unfitted_or_curved_estimator_is_refused(estimator):
    with pytest.raises(ValueError, match="must be fitted and linear"):
        ss.Hyperplane.from_estimator(estimator)


@pytest.mark.parametrize(
    "estimator", [LogisticRegression(), LinearSVC(fit_intercept=False)], ids=repr
)
def test_three_classes_are_refused(estimator):
    with pytest.raises(ValueError, match="two classes"):
        ss.Hyperplane.from_estimator(estimator.fit(X, np.arange(60) % 3))
