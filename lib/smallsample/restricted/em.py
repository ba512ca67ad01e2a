"""EM for one class: a mixture of Gaussians that share a covariance. NaN is missing.

We seek the weights π_j, the means μ_j and the covariance under which the observed
entries are most likely. Row i shows the features O_i, and the log-likelihood is

    Σ_i log Σ_j a_ij,    a_ij = π_j N(x_i on O_i; μ_j on O_i, the covariance on O_i).

The sum inside the logarithm leaves no closed form, so EM alternates two steps that do
have one. The E step finds the responsibilities r_ij = a_ij / Σ_j a_ij, called `shares`
here. The M step refits each Gaussian to the rows, weighted by them. That maximizes a
lower bound which touches the log-likelihood at the current estimate, so the likelihood
never falls. It may stop at a local maximum, so we run it from several starts.

*Mixtures and missing values* derives the steps and proves the bound. There are n rows,
d features and k components. The loops are in `em_kernels`.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import softmax

from smallsample.core.checks import Floats
from smallsample.core.jit import interruptible
from smallsample.core.mixture import log_sum
from smallsample.restricted import em_kernels
from smallsample.restricted.em_kernels import Model

_CROWD = 20_000  # With more rows, restart on a sample and finish on them all.
_WORK_AT_ONCE = 2**28  # Rows × features × components × iterations: under a second.
_BLOCK_ENTRIES = 2**24  # Caps the work space of a prediction.


class Density(NamedTuple):
    """A class-conditional density."""

    weights: Floats  # (k,)
    means: Floats  # (k, d)
    covariance: Floats  # (d, d), or its diagonal (d,) if there is nothing else

    def rescaled(self, origin: Floats, units: Floats) -> "Density":
        """Return the density of ``origin + units * x``."""
        squares = units**2 if self.covariance.ndim == 1 else np.outer(units, units)
        means = origin + units * self.means
        return Density(self.weights, means, squares * self.covariance)

    def log_density(self, points: Floats) -> Floats:
        """Return the log density of each row's observed entries; 0 for an empty row."""
        terms = (self._condition(block)[0] for block in self._blocks(points))
        return np.concatenate([log_sum(block) for block in terms])

    def complete(self, points: Floats) -> tuple[Floats, Floats]:
        """Return `log_density`, and each row's expectation given what is observed."""
        logs, rows = zip(*map(self._complete, self._blocks(points)), strict=True)
        return np.concatenate(logs), np.concatenate(rows)

    def _blocks(self, points: Floats) -> list[Floats]:
        width = self.means.size if self.covariance.ndim == 2 else len(self.means)
        return np.array_split(points, 1 + len(points) * width // _BLOCK_ENTRIES)

    def _complete(self, points: Floats) -> tuple[Floats, Floats]:
        log_terms, pulls = self._condition(points)
        shares = softmax(log_terms, axis=0)
        expected = shares.T @ self.means
        if pulls is not None:
            expected += np.einsum("ji,jif->if", shares, pulls) @ self.covariance
        return log_sum(log_terms), np.where(np.isnan(points), expected, points)

    def _condition(self, points: Floats) -> tuple[Floats, Floats | None]:
        """Return log a_ij, (k, n), and for a full covariance the pulls, (k, n, d)."""
        log_weights = np.log(self.weights)[:, None]
        if self.covariance.ndim == 2:
            logs, pulls, _ = em_kernels.condition_full(
                np.ascontiguousarray(points), self.means, self.covariance
            )
            return log_weights + logs, pulls
        gaps = np.isnan(points)
        normalizers = ~gaps @ np.log(2 * np.pi * self.covariance)
        squares = [
            np.where(gaps, 0, points - mean) ** 2 @ (1 / self.covariance)
            for mean in self.means
        ]
        return log_weights - (normalizers + squares) / 2, None


class Settings(NamedTuple):
    """Checked options. The floor and the prior suppose features of variance near 1."""

    covariance_type: str
    floor: float
    prior_rows: float
    max_iter: int
    tol: float


class Fit(NamedTuple):
    """The end of one run of EM."""

    density: Density
    history: Floats  # The objective at the start and after each iteration.
    converged: bool


@interruptible()
def fit_density(points: Floats, draws: Floats, settings: Settings) -> Fit:
    """Run EM from a start for each row of uniform `draws`, and keep the best run.

    `draws` has a column for each component. The features must be centered: a mean
    that no observed value informs stays at 0.
    """
    d = points.shape[1]
    gaps = np.isnan(points)
    if has_gaps := gaps.any():
        some = ~gaps.all(axis=1)  # An empty row has likelihood 1.
        points, gaps = points[some], gaps[some]
    if points.size == 0:
        return Fit(Density(np.ones(1), np.zeros((1, d)), np.ones(d)), np.zeros(1), True)
    values = np.ascontiguousarray((np.where(gaps, 0, points) if has_gaps else points).T)
    seen = np.ascontiguousarray(~gaps.T, dtype=np.float64) if has_gaps else None
    kind, floor, prior_rows, max_iter, tol = settings
    options = floor, prior_rows if kind == "diag" else 0.0, max_iter, tol
    if kind == "full":  # Neighbors that lack the same values share one inverse.
        points = points[np.lexsort(gaps.T)]

    def climb(model: Model) -> tuple[Model, Floats]:
        weights, means, shape = model
        if kind != "full":
            return model, _climb_diagonal((values, seen, *model), *options)
        density = Density(weights, means, np.diag(shape) if shape.ndim == 1 else shape)
        return density, _climb_full(points, density, settings)

    k = min(draws.shape[1], len(points))
    problem = values, seen, draws[: None if k > 1 else 1, :k].copy(), options
    if len(points) > _CROWD:
        # Golden-ratio steps cover the rows evenly, and follow no period in their order.
        places = np.arange(_CROWD // 2) * 0.6180339887498949 % 1
        sample = points[(places * len(points)).astype(np.intp)]
        model, history = climb(fit_density(sample, draws, settings).density)
    elif kind == "full" or values.size * draws.size * max_iter > _WORK_AT_ONCE:
        model, history = em_kernels.best_run.py_func(*problem, climb)
    else:
        model, history = em_kernels.best_run(*problem, None)
    converged = history[-1] - history[-2] < tol * len(points)
    return Fit(Density(*model), history.copy(), converged)


def _climb_diagonal(
    arrays: tuple[Any, ...], floor: float, prior_rows: float, max_iter: int, tol: float
) -> Floats:
    """Run the kernel's EM in place, in stretches so short that Ctrl-C is heard."""
    values, _, weights, _, _ = arrays
    problem = *arrays, floor, prior_rows
    stretch = max(10, _WORK_AT_ONCE // (values.size * len(weights)))
    history = em_kernels.climb_diagonal(*problem, min(stretch, max_iter), tol)
    gain = tol * values.shape[1]
    while (left := max_iter + 1 - len(history)) and history[-1] - history[-2] >= gain:
        more = em_kernels.climb_diagonal(*problem, min(stretch, left), tol)
        history = np.append(history, more[1:])  # It starts where the last one ended.
    return np.asarray(history)


def _climb_full(points: Floats, density: Density, settings: Settings) -> Floats:
    """Run EM in place, as if `prior_rows` more rows had shown a unit covariance.

    With a full covariance Σ, a row's observed entries say something about its missing
    values, so the E step must fill them in. With K and the pulls of `condition_full`,
    the filled row under component j is μ_j + Σ pull, and its missing values keep the
    covariance Σ - Σ K Σ. The M step takes the weighted mean and scatter of the filled
    rows, and adds that leftover. Return the objective at the start and after each
    iteration. It ends at -inf if rounding leaves Σ no longer positive definite.
    """
    weights, means, covariance = density
    (n, d), prior_rows = points.shape, settings.prior_rows
    prior = prior_rows * np.eye(d)
    history: list[float] = []
    while True:
        # E step.
        logs, pulls, inverse_sum = em_kernels.condition_full(points, means, covariance)
        logs += np.log(weights)[:, None]
        root, failed = lapack.dpotrf(covariance)
        if failed or np.isnan(logs).any():
            return np.array([0, -np.inf])  # Any other run is better.
        log_density, trace = log_sum(logs), np.square(lapack.dtrtri(root)[0]).sum()
        penalty = prior_rows * (2 * np.log(root.diagonal()).sum() + trace - d) / 2
        history.append(log_density.sum() - penalty)
        stalled = len(history) > 1 and history[-1] - history[-2] < settings.tol * n
        if stalled or len(history) > settings.max_iter:
            return np.array(history)
        shares = np.exp(logs - log_density)

        # M step.
        sizes = shares.sum(axis=1) + em_kernels.NO_SUPPORT
        steps = (shares[:, None] @ pulls)[:, 0] @ covariance / sizes[:, None]
        pulls *= np.sqrt(shares)[:, :, None]
        pulls = pulls.reshape(-1, d)
        # The filled-in rows' scatter, plus the conditional covariance of the fills.
        scatter = covariance @ (pulls.T @ pulls - inverse_sum) @ covariance
        scatter += n * covariance - (steps.T * sizes) @ steps + prior
        weights[:] = sizes / n
        means += steps
        covariance[:] = (scatter + scatter.T) / (2 * (n + prior_rows))
