"""The model answers describe what the experiments show, also with a new term's seed."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from coursetools.authoring.sources import master, role

SEED = 2027


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(plt, "show", lambda: plt.close("all"))
    plt.switch_backend("agg")

    def solutions(number):
        namespace = {"__name__": "__main__"}
        for cell in master(f"assignment-{number}", SEED).cells:
            if role(cell) in ("given", "answer", "experiment"):
                exec(cell.source, namespace)
        assert namespace["seed"] == SEED
        return namespace

    return solutions


def own_draw():
    return np.random.default_rng([SEED, 1234])


def test_design_error(run):
    found = run(1)
    assert 32 < found["n0"] < 40
    assert found["terms"][3].constraint.iloc[0] == pytest.approx(0.059, abs=5e-4)
    twelve = found["terms"][12].error
    assert twelve[10] - twelve[14] < 0.01 and twelve[14] - twelve[20] > 0.07
    best = {n: errors.argmin() + 1 for n, errors in found["by_size"].items()}
    assert 3 <= best[20] <= 5 and best[60] >= 7 and best[400] >= 11


def test_complexity(run):
    found = run(2)
    gaps, errors = np.array(list(found["gaps"].values())).T
    assert (gaps < 1.96 * errors).sum() <= 1 and 0.05 < gaps.mean() < 0.15
    bayes = found["curves"]["Bayes"][:, 0]
    assert bayes[-1] > 1.5 * bayes[0]
    large = found["contest"][120]
    assert (large.error + 1.96 * large.se < 0).all()
    staircase = np.eye(4, dtype=int) + 2 * np.eye(4, k=1, dtype=int) - 1
    assert found["tree_complexity"](staircase) >= 5
    for last, splits in [(0, 3), (-1, 2)]:  # The text's grids A and B.
        grid = np.array([[0, 1], [1, last]])
        assert found["plane_complexity"](grid) == 2
        assert found["tree_complexity"](grid) == splits


def test_margin_limit(run):
    found = run(3)
    results = found["results"]
    for shortfall, bound, slope, _ in results.values():
        assert (shortfall < bound).all() and abs(slope - 2) < 0.2
    balanced, skewed, stretched = results.values()
    assert np.abs(balanced[3] - skewed[3]).max() < 1e-3
    assert np.abs(balanced[3] - stretched[3]).max() > 0.1
    assert (skewed[0] > balanced[0]).all()

    X, y, start = found["draw"](own_draw())
    equal, circle = np.full(16, 1 / 16), np.eye(2)
    case = X, y, equal, found["stretched"], 1
    once, twice = (found["log_gradient"](k * start, *case) for k in (1, 2))
    assert abs(once[0]) < 1e-12 and twice[1:] == pytest.approx(once[1:] / 2)
    most = found["margin"](found["limit_plane"](X, y, circle), X, y, circle)
    plane = found["fit_parzen"](start, X, y, equal, circle, most / 4)
    assert 0.81 * most < found["margin"](plane, X, y, circle) < most

    example = np.array([[0.0, 0], [2, 2]]), np.array([0, 1]), np.diag([4.0, 1])
    lines = np.array([1.0, 1, -2]), np.array([1.0, 4, -5])
    planes = [*lines, found["limit_plane"](*example)]
    margins = [found["margin"](plane, *example) for plane in planes]
    assert margins == pytest.approx([0.89, 1.12, 1.12], abs=5e-3)  # The text's table.


def test_outliers_and_gaps(run):
    found = run(4)
    flipped, far = found["rise"].mean(axis=0)  # squared hinge, hinge, Parzen
    assert np.ptp(found["errors"][:, 0].mean(axis=0)) < 0.025
    assert flipped.max() < 0.03 and far[:2].min() > 0.08 and far[2] < 0.04
    estimate, test = (found["means"][column].unstack() for column in found["means"])
    assert (estimate.diff().iloc[1:] < 0).all(axis=None)
    assert (test.loc[0.8] > test.loc[0]).all()
    assert estimate.aware[0.8] > estimate.naive[0.8]
    for gain in found["gain"].values():
        assert abs(gain.mean) < 0.02 and gain.low <= 0 <= gain.high

    X, y, X_test, _ = found["split"](own_draw())
    X, _ = found["robust_scale"](X, X_test)
    w, b = found["fit_squared_hinge"](X, y, 0.1)
    assert ((2 * y - 1) * (X @ w + b)).min() < 0
