import mpmath
import numpy as np
import pytest
from scipy.linalg import null_space

import smallsample as ss
from smallsample.solver import newton
from smallsample.solver.problem import standard_form


@pytest.mark.parametrize("least", [-30, -1, 0, 5, 24.9, 25.1, 40, 1e3, 1e6])
def test_log_error_matches_arbitrary_precision(least):
    z = least + np.array([0, 0.01, 0.5, 3, 50]) / max(1, least)
    weights = np.array([0.1, 0.3, 0.2, 0.3, 0.1])
    with mpmath.workdps(50):
        exact = mpmath.log(
            sum(w * mpmath.ncdf(-x) for w, x in zip(weights, z, strict=True))
        )
    assert newton.log_error(z, weights) == pytest.approx(
        float(exact), rel=1e-13, abs=1e-14
    )


def test_the_series_for_one_tail_is_right_to_14_digits_everywhere():
    for z in [*np.linspace(-10, 40, 401), *np.geomspace(40, 1e9, 30)]:
        with mpmath.workdps(50):
            exact = float(mpmath.log(mpmath.ncdf(-z)))
        found = newton.log_error(np.array([z]), np.ones(1))
        assert found == pytest.approx(exact, rel=1e-14, abs=1e-14)


def test_a_component_without_weight_adds_nothing_wherever_it_lies():
    z, weights = np.array([50, -1e30, 0, 49, np.inf]), np.array([1.0, 0, 0, 0, 0])
    assert newton.log_error(z, weights) == newton.log_error(z[:1], weights[:1])


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_derivatives_match_finite_differences(seed, full):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(12, 3, 3))
    shape = (
        {"covariances": roots @ roots.swapaxes(1, 2) + 0.1 * np.eye(3)}
        if full
        else {"sigma": rng.uniform(0.3, 1, 12)}
    )
    mix = ss.LabeledMixture(
        rng.normal(size=(12, 3)),
        np.arange(12) % 2,
        weights=rng.uniform(1, 2, 12),
        **shape,
    )
    shapes = mix.covariances if full else mix.sigma
    problem, frame = standard_form(
        mix.centers, mix.weights * (2 * mix.labels - 1), shapes
    )
    plane = rng.normal(size=4)
    plane /= np.linalg.norm(plane[:3])
    z = newton.distances(problem, plane, 1.0)
    value = newton.log_error(z, problem.weights)
    gradient, hessian, pivot, *_ = newton.derivatives(problem, plane, 1.0, z, value)

    def log_error(step):  # By the NumPy formula, in the user's coordinates.
        moved = plane + np.append(step[:3], step[3] - step[:3] @ pivot)
        *w, b = frame.restore(moved)
        return np.log(mix.error(ss.Hyperplane(w, b)))

    tangents = null_space(np.append(plane[:3], 0)[None]).T
    first = [(log_error(u) - log_error(-u)) / 2e-4 for u in 1e-4 * tangents]

    def second_differences(h):
        def across(u, v):
            return log_error(h * (u + v)) + log_error(-h * (u + v))

        rows = [[across(u, v) - across(u, -v) for v in tangents] for u in tangents]
        return np.array(rows) / (4 * h * h)

    # Richardson's extrapolation removes the error of order h².
    second = (4 * second_differences(2e-4) - second_differences(4e-4)) / 3
    assert value == pytest.approx(log_error(np.zeros(4)))
    np.testing.assert_allclose(tangents @ gradient, first, atol=1e-7)
    np.testing.assert_allclose(tangents @ hessian @ tangents.T, second, atol=1e-6)
