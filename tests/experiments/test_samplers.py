"""`chi_errors` with the readings of Appendix B's sampler."""

import numpy as np
import pandas as pd
import pytest

import smallsample as ss
from smallsample.experiments import summarize

KNN = {"3NN": ss.rules.NearestNeighbors(3)}


@pytest.mark.parametrize("sampler", ["touching", "overlapping", "contained"])
def test_it_agrees_with_a_plain_loop_over_two_class_draws(sampler):
    shape, rng, plain = (3, 3, 3), np.random.default_rng(0), []
    for grid in ss.grids.sample_traces(shape, 8, 300, exclude=sampler, random_state=0):
        if not grid.all():
            mix = ss.grid_model(grid, 1 / 12)
            fitted = KNN["3NN"].fit(*mix.sample(30, random_state=rng))
            plain.append(1 - fitted.score(*mix.sample(250, random_state=rng)))
    table = ss.chi_errors(
        KNN, shape=shape, sigma=1 / 12, n=30, chi=8, repeats=1000, sampler=sampler
    )
    se = np.hypot(table["se"].item(), pd.Series(plain).sem())
    assert abs(table["error"].item() - np.mean(plain)) < 3.5 * se


def test_a_grid_of_one_class_is_drawn_again():
    draws = ss.grids.sample_traces((3, 3), 8, 200, exclude="contained", random_state=0)
    assert draws.all(axis=(1, 2)).any()
    fits = ss.chi_errors(KNN, chi=8, repeats=200, sampler="contained", aggregate=False)
    assert len(fits) == 200
    assert all(set(cells) == {"0", "1"} for cells in fits["configuration"])


def test_draws_are_independent_and_ignore_the_other_classes():
    options = dict(sampler="touching", repeats=100)
    fits = ss.chi_errors(KNN, chi=1, aggregate=False, **options)
    both = ss.chi_errors(KNN, chi=[1, 5], n_jobs=2, **options)
    pd.testing.assert_frame_equal(summarize(fits), both[:1])
    assert both["se"][0] == pytest.approx(fits["error"].sem())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (dict(sampler="paper"), "^sampler must"),
        (dict(sampler="touching"), "^chi must be given"),
        (dict(sampler="touching", chi=[]), "^chi must be given"),
        (dict(sampler="touching", chi=0), "^chi must"),
        (dict(sampler="touching", chi=2, measure="tree"), "^measure must be 'traces'"),
        # The only two boxes cover this grid, so redrawing has to give up.
        (dict(sampler="contained", chi=2, shape=(2,)), "^chi must be lower"),
    ],
)
def test_a_bad_request_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        ss.chi_errors(KNN, **options)
