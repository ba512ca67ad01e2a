import numpy as np
import pytest

from smallsample.solver import cloud


@pytest.mark.parametrize("n", [1, 2, 7, 8])
def test_equal_weights_give_the_lower_median(n):
    values = np.random.default_rng(n).normal(size=n)
    expected = np.quantile(values, 0.5, method="lower")
    assert cloud._median(values, np.full(n, 1 / n)) == expected


@pytest.mark.parametrize("flat_rows", [0, 300, 400])
def test_the_span_counts_the_rows_beyond_the_first(flat_rows):
    points = np.random.default_rng(0).normal(size=(400, 3))
    points[:flat_rows, 2] = points[:flat_rows, 0]
    assert cloud.span(points)[1] == np.linalg.matrix_rank(points - points[0])
