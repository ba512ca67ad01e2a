import numpy as np
import pytest
from numpy.testing import assert_allclose

from smallsample.core.spread import medians_and_spreads

pytestmark = pytest.mark.filterwarnings("error")


def column_medians(*arguments):
    return medians_and_spreads(*arguments)[0]


def column_spreads(*arguments):
    return medians_and_spreads(*arguments)[1]


def table(n):
    """Return a normal, a 0/1, a mostly zero and a gappy column."""
    X = np.random.default_rng(n).normal(size=(n, 4))
    X[:, 1], X[3:, 2], X[::3, 3] = np.arange(n) % 2, 0, np.nan
    return X


@pytest.mark.parametrize("n", [30, 31])
def test_a_tame_column_has_its_standard_deviation_and_median(n):
    batch = np.stack([table(n), 5 - 1000 * table(n)])
    assert_allclose(column_spreads(batch), np.nanstd(batch, axis=1))
    assert_allclose(column_medians(batch), np.nanmedian(batch, axis=1))


@pytest.mark.parametrize("wild", [-99, 1e200])
def test_a_wild_value_is_left_out(wild):
    X = table(30)
    assert_allclose(column_spreads(np.vstack([X, [wild] * 4])), np.nanstd(X, axis=0))


def test_only_a_constant_or_empty_column_has_no_spread():
    X = np.array([[0.1, np.nan, np.nan, 0]] * 9 + [[0.1, np.nan, 2, 1e-200]])
    assert_allclose(column_spreads(X), [0, 0, 0, 3e-201])


@pytest.mark.parametrize("measure", [column_spreads, column_medians])
def test_weights_act_as_repeated_rows(measure):
    X, counts = table(30), np.arange(30) % 4
    X[5] = 1e6
    assert_allclose(measure(X, counts / 7), measure(X.repeat(counts, axis=0)))
