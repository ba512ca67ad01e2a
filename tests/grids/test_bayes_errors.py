import numpy as np
import pytest
from scipy.stats import norm

import smallsample as ss

# Means over the classes χ = 1, ..., 10 and 12 of 3×3, from a separate implementation.
WIDE = [
    0.1062,
    0.1109,
    0.1655,
    0.1608,
    0.1782,
    0.2019,
    0.2180,
    0.2439,
    0.2561,
    0.2770,
    0.3325,
]
NARROW = [
    0.0152,
    0.0167,
    0.0251,
    0.0251,
    0.0286,
    0.0329,
    0.0360,
    0.0415,
    0.0443,
    0.0490,
    0.0588,
]
LINEAR = [
    0.1062,
    0.1503,
    0.2372,
    0.2242,
    0.2350,
    0.2900,
    0.2922,
    0.3126,
    0.3333,
    0.3517,
    0.4444,
]


def classes():
    return [ss.grids.configurations((3, 3), chi) for chi in ss.census((3, 3)).index]


def one_by_one(grids, sigma):
    return np.array([ss.grid_model(grid, sigma).bayes_error() for grid in grids])


@pytest.mark.parametrize("method", [ss.grids.bayes_errors, one_by_one])
@pytest.mark.parametrize(("sigma", "expected"), [(1 / 6, WIDE), (1 / 12, NARROW)])
def test_bayes_errors_of_the_3x3_classes(method, sigma, expected):
    means = [method(grids, sigma).mean() for grids in classes()]
    np.testing.assert_allclose(means, expected, atol=1e-4)


def test_best_hyperplanes_of_the_3x3_classes():
    def best_error(grid):
        model = ss.grid_model(grid, 1 / 6)
        return model.error(ss.best_hyperplane(model, random_state=0))

    means = [np.mean([best_error(grid) for grid in grids]) for grids in classes()]
    np.testing.assert_allclose(means, LINEAR, atol=1e-4)


@pytest.mark.parametrize("sigma", [1e-300, 0.01, 1 / 12, 1 / 6, 0.5, 3, 1e300])
@pytest.mark.parametrize(("d", "tolerance"), [(1, 1e-4), (2, 1e-4), (3, 5e-4)])
def test_parity_matches_its_closed_form(sigma, d, tolerance):
    # The Bayes classifier errs if the noise crosses an odd number of the d planes.
    parity = np.indices((2,) * d).sum(axis=0) % 2
    expected = (1 - (1 - 2 * norm.sf(0.25 / sigma)) ** d) / 2
    assert ss.grids.bayes_errors([parity], sigma) == pytest.approx(
        [expected], abs=tolerance
    )


@pytest.mark.parametrize("sigma", [1 / 12, 1 / 6, 0.4])
@pytest.mark.parametrize(
    ("shape", "tolerance"),
    [((9,), 1e-4), ((3, 3), 1e-4), ((5, 5), 1e-4), ((2, 7), 1e-4), ((3, 3, 3), 5e-4)],
)
def test_the_two_quadratures_agree(shape, tolerance, sigma):
    grids = np.random.default_rng(0).integers(2, size=(40, *shape))
    grids[0] = 0
    errors = ss.grids.bayes_errors(grids, sigma)
    np.testing.assert_allclose(errors, one_by_one(grids, sigma), atol=tolerance)


def test_labeling_by_cell_is_up_to_0_012_worse_than_bayes():
    grids = np.concatenate(classes())
    below = norm.cdf(
        [[-np.inf, 1 / 3, 2 / 3, np.inf]], [[1 / 6], [1 / 2], [5 / 6]], 1 / 6
    )
    moves = np.kron(np.diff(below), np.diff(below)) / 9
    by_cell = [moves[g[:, None] != g].sum() for g in grids.reshape(-1, 9)]
    excess = by_cell - ss.grids.bayes_errors(grids, 1 / 6)
    assert excess.min() > -1e-4
    assert excess.max() == pytest.approx(0.012, abs=5e-4)


@pytest.mark.parametrize(
    "grids", [[0, 1], [[0, 2]], np.zeros((1, 6, 6)), np.zeros((1, 2, 2, 2, 2))]
)
def test_bad_grids_are_refused(grids):
    with pytest.raises(ValueError, match="grids must"):
        ss.grids.bayes_errors(grids, 0.1)


@pytest.mark.parametrize("sigma", [0, np.nan, None])
def test_bad_sigma_is_refused(sigma):
    with pytest.raises(ValueError, match="sigma must"):
        ss.grids.bayes_errors([[0, 1]], sigma)


def test_repeated_grids_keep_their_places():
    grids = ss.grids.sample_uniform((3, 3), 2, 60, random_state=0)
    assert len(np.unique(grids, axis=0)) < len(grids)
    errors = ss.grids.bayes_errors(grids, 1 / 6)
    assert errors == pytest.approx(one_by_one(grids, 1 / 6), abs=2e-4)
