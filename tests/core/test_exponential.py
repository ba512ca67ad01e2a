import numba
import numpy as np
import pytest

from smallsample.core.exponential import decay


@numba.njit(fastmath={"reassoc", "contract"})
def from_a_reordering_kernel(values):
    decay(values)


@pytest.mark.parametrize("function", [from_a_reordering_kernel, decay])
def test_it_agrees_with_numpy_to_full_precision(function):
    x = np.array([np.geomspace(1e-20, 707.9, 20_001), np.linspace(0, 707.9, 20_001)])
    x = np.vstack([x, np.linspace(-700, 0, 20_001)])
    expected = np.exp(-x)
    function(x)
    np.testing.assert_allclose(x, expected, rtol=1e-15)


def test_the_ends_are_exact_and_nan_stays_nan():
    x = np.array([[0, 708, 1e300, np.inf, np.nan]])
    decay(x)
    np.testing.assert_array_equal(x, [[1, 0, 0, 0, np.nan]])
