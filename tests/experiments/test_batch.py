import numpy as np
import pytest

import smallsample as ss
from smallsample.experiments import batch, engine
from smallsample.experiments.stopping import Stop

SHAPES = [(2,), (3, 3), (2, 4), (3, 3, 3)]


def drawn(shape, sigma, n=30):
    rng = np.random.default_rng(0)
    grids = rng.integers(2, size=(40, *shape), dtype=np.int8)
    grids.reshape(40, -1)[:, :2] = 0, 1
    return grids, batch.draw(grids, sigma, n, rng)


def query_signs(sample):
    each = sample.queries.shape[2] // len(sample.centers)
    return sample.cell_signs.repeat(each, axis=1)


def model(shape, cell_signs, sigma):
    return ss.grid_model((cell_signs > 0).astype(int).reshape(shape), sigma)


def test_test_points_are_drawn_once_and_not_for_a_hyperplane():
    _, sample = drawn((3, 3), 0.1)
    before = sample.rng.bit_generator.state
    engine.errors(ss.rules.LinearSVM(), sample, np.random.default_rng(0), Stop())
    assert sample.rng.bit_generator.state == before
    assert sample.queries is sample.queries


@pytest.mark.parametrize("shape", SHAPES)
def test_every_point_has_the_label_of_its_cell_and_the_stated_spread(shape):
    grids, sample = drawn(shape, 1e-3)
    flips = sample.cell_signs * (2 * grids.reshape(40, -1) - 1)
    assert not np.ptp(flips, axis=1).any() and set(flips[:, 0]) == {-1, 1}
    tests = sample.queries.transpose(0, 2, 1), query_signs(sample)
    for points, signs in [(sample.X, sample.signs), tests]:
        indices = np.floor(points * shape).astype(int)
        cells = np.ravel_multi_index(tuple(np.moveaxis(indices, 2, 0)), shape)
        assert (np.take_along_axis(sample.cell_signs, cells, 1) == signs).all()
        assert (points - (indices + 0.5) / shape).std() == pytest.approx(1e-3, rel=0.1)


@pytest.mark.parametrize("shape", SHAPES)
def test_plane_errors_are_the_mixtures_own(shape):
    _, sample = drawn(shape, 0.2)
    planes = np.random.default_rng(1).normal(size=(40, len(shape) + 1))
    planes[:3] = 0
    planes[:3, -1] = -1, 0, 1  # Constant classifiers.
    expected = [
        model(shape, signs, 0.2).error(ss.Hyperplane(plane[:-1], plane[-1]))
        for plane, signs in zip(planes, sample.cell_signs, strict=True)
    ]
    for scale in (1e-200, 1.0, 1e200):
        found = sample.plane_errors(scale * planes, slice(None))
        np.testing.assert_allclose(found, expected, rtol=1e-12)


@pytest.mark.parametrize(
    "rule", [ss.rules.NearestNeighbors(), ss.rules.GaussianKernel()]
)
@pytest.mark.parametrize("n", [1, 3, 30])
def test_a_batch_errs_as_single_fits_do(rule, n):
    _, sample = drawn((3, 3), 0.2, n)
    fits = zip(sample.X, sample.signs, sample.queries, query_signs(sample), strict=True)
    expected = [
        np.mean(rule.fit(X, y).predict(q.T) != truth) for X, y, q, truth in fits
    ]
    found = engine.errors(rule, sample, np.random.default_rng(0), Stop())
    np.testing.assert_allclose(found, expected)
