"""EM against scikit-learn's GaussianMixture."""

import warnings
from functools import partial

import numpy as np
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale
from timing import first_call_excess, side_by_side

import smallsample as ss
from smallsample.restricted.em_kernels import climb_diagonal

TRAINING_ROWS = {
    "breast": 200,
    "diabetes": 468,
    "german": 700,
    "heart": 170,
    "hepatitis": 48,
    "ionosphere": 200,
    "sonar": 104,
    "waveform": 400,
}
ITERATIONS = 50


def classes():
    """Yield each class of a training set of each of Table 3's data sets."""
    rng = np.random.default_rng(0)
    for name, n in TRAINING_ROWS.items():
        X, y = ss.load_dataset(name)
        rows = rng.permutation(len(y))[:n]
        yield from (scale(X[rows])[y[rows] == label] for label in (0, 1))


def ours(X, k, iterations):
    values = np.ascontiguousarray(X.T)
    model = np.full(k, 1 / k), X[:k].copy(), np.ones(X.shape[1])
    history = climb_diagonal(values, None, *model, 1e-3, 0.0, iterations, -np.inf)
    assert len(history) == iterations + 1
    return model


def peer(X, k, iterations):
    model = GaussianMixture(
        k,
        covariance_type="spherical",
        tol=0,
        max_iter=iterations,
        init_params="random_from_data",  # Spares it a run of k-means.
        weights_init=np.full(k, 1 / k),
        means_init=X[:k],
        precisions_init=np.ones(k),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        assert model.fit(X).n_iter_ == iterations
    return model


def per_iteration():
    compile_seconds = first_call_excess(lambda: ours(np.eye(3), 2, 1))
    ours_seconds = peer_seconds = 0.0
    ratios = []
    for X in classes():
        for k in range(2, min(5, len(X)) + 1):
            # The peer has a variance for each component, so the paths part after the
            # first step. There, our one variance is the weighted mean of its several.
            (weights, means, variances), theirs = ours(X, k, 1), peer(X, k, 1)
            assert_allclose(weights, theirs.weights_, atol=1e-9)
            assert_allclose(means, theirs.means_, atol=1e-9)
            assert_allclose(variances, weights @ theirs.covariances_, atol=1e-5)
            both = (partial(climb, X, k, ITERATIONS) for climb in (ours, peer))
            times, _ = side_by_side(*both, rounds=3)
            fast, slow = times["ours_seconds"], times["peer_seconds"]
            ours_seconds, peer_seconds = ours_seconds + fast, peer_seconds + slow
            ratios.append(slow / fast)
    return {
        "work": f"EM at Table 3's sizes, k = 2 to 5, {ITERATIONS} iterations each",
        "peer": "spherical `GaussianMixture`",
        "ratio": peer_seconds / ours_seconds,
        "ours_seconds": ours_seconds,
        "peer_seconds": peer_seconds,
        "compile_seconds": compile_seconds,
        "agreement": (
            f"same weights, means and pooled variance after a step in {len(ratios)} "
            f"cases, whose ratios run from {min(ratios):.0f} to {max(ratios):.0f}"
        ),
    }


def run():
    return [per_iteration()]
