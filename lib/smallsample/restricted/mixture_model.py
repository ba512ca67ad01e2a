"""What the two mixture classifiers share: a density for each class, fitted by EM."""

import warnings
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels, Seed
from smallsample.core.estimator import BinaryClassifier
from smallsample.core.mixture import LabeledMixture, check_matrices
from smallsample.restricted import em

_MOST_COMPONENTS = 200
_MOST_RUNS = 1000
_MOST_ITERATIONS = 10**7
_MOST_FEATURES_WITH_MATRICES = 2000
_STRAY = 300  # A value this many times the usual distance from the median is a stray.


class MixtureModel(BinaryClassifier):
    """Base of the two mixture classifiers; `MixtureBayes` lists the parameters."""

    _allows_nan = True

    def __init__(
        self,
        *,
        n_components: int = 2,
        covariance_type: Literal["spherical", "diag", "full"] = "spherical",
        variance_floor: float = 1e-3,
        prior_rows: float | None = None,
        n_init: int = 5,
        max_iter: int = 1000,
        tol: float = 1e-5,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.variance_floor = variance_floor
        self.prior_rows = prior_rows
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _fit_densities(self, X: ArrayLike, y: ArrayLike) -> np.random.Generator:
        """Fit both classes, and return the generator for any further search."""
        points, labels = self._training_data(X, y)
        highest, lowest = np.fmax.reduce(points), np.fmin.reduce(points)
        used = highest > lowest  # False for a column that is constant or empty.
        settings = self._settings(int(used.sum()))
        n_init = checks.count("n_init", self.n_init, most=_MOST_RUNS)
        k = self._components(labels)
        rng = checks.generator(self.random_state)
        # Both classes take the same draws, so swapping the labels swaps the densities.
        draws = rng.random((n_init, k))

        # EM works on centered features of variance near 1; `rescaled` undoes that.
        points = points[:, used]
        strays = _strays(points, labels, settings.covariance_type)
        origin = np.nanmean(np.where(strays, np.nan, points), axis=0)
        points -= origin
        units = _units(points, strays, labels, settings.covariance_type)
        points /= units
        densities, histories = [], []
        for label, name in enumerate(self.classes_):
            rows = points[labels == label]
            density, history, converged = em.fit_density(rows, draws, settings)
            if not converged:
                message = (
                    f"EM did not converge for class {name}; raise max_iter or tol."
                )
                warnings.warn(message, ConvergenceWarning, stacklevel=3)
            if (swamped := _swamped(density, strays[labels == label])).any():
                message = (
                    f"Column {np.flatnonzero(used)[swamped.argmax()]} of X has values "
                    f"so far out that they swamp the variance of class {name}. If they "
                    "are errors or codes, replace them by NaN; if not, transform the "
                    "column or raise n_components."
                )
                warnings.warn(message, stacklevel=3)
            densities.append(density.rescaled(origin, units))
            histories.append(history - (~np.isnan(rows)).sum(axis=0) @ np.log(units))

        self._used, self._densities = used, densities
        self.class_prior_ = np.bincount(labels) / len(labels)
        self.log_likelihoods_ = histories
        self.n_iter_ = max(map(len, histories)) - 1
        self.mixture_ = self._joint(np.nan_to_num(lowest))
        return rng

    def _components(self, labels: Labels) -> int:
        """Return a number of components for which EM's arrays fit in memory."""
        k = checks.count("n_components", self.n_components, most=_MOST_COMPONENTS)
        rows, d = np.bincount(labels), self.n_features_in_
        sizes = {"n_components": k, "rows of a class": int(rows.max())}
        if self.covariance_type == "full":
            sizes["features"] = d
            check_matrices(int(rows.clip(max=k).sum()), d)
        checks.product(sizes)
        return min(k, len(labels))

    def _settings(self, d: int) -> em.Settings:
        kinds = ("spherical", "diag", "full")
        kind = checks.choice("covariance_type", self.covariance_type, kinds)
        if kind == "full" and self.n_features_in_ > _MOST_FEATURES_WITH_MATRICES:
            raise ValueError(
                f"covariance_type={kind!r} allows up to {_MOST_FEATURES_WITH_MATRICES} "
                f"features; X has {self.n_features_in_}. Use 'diag' or 'spherical'."
            )
        prior_rows = max(d, 1) if self.prior_rows is None else self.prior_rows
        return em.Settings(
            kind,
            checks.positive("variance_floor", self.variance_floor),
            checks.positive("prior_rows", prior_rows),
            checks.count("max_iter", self.max_iter, most=_MOST_ITERATIONS),
            checks.positive("tol", self.tol),
        )

    def _joint(self, constants: Floats) -> LabeledMixture:
        """Return the estimate over all features; an unused one sits at its constant."""
        weights, means, covariances = zip(*self._densities, strict=True)
        labels = np.repeat([0, 1], [len(w) for w in weights])
        masses = self.class_prior_[labels] * np.concatenate(weights)
        centers = np.tile(constants, (len(labels), 1))
        centers[:, self._used] = np.concatenate(means)
        if self.covariance_type == "spherical":
            sigma = np.sqrt([c[0] if len(c) else 1.0 for c in covariances])[labels]
            return LabeledMixture(centers, labels, sigma=sigma, weights=masses)
        if self.covariance_type == "diag":
            variances = np.ones((2, len(constants)))
            variances[:, self._used] = covariances
            return LabeledMixture(
                centers, labels, variances=variances[labels], weights=masses
            )
        matrices = np.array([np.eye(len(constants))] * 2)
        for matrix, c in zip(matrices, covariances, strict=True):
            matrix[np.ix_(self._used, self._used)] = np.diag(c) if c.ndim == 1 else c
        return LabeledMixture(
            centers, labels, covariances=matrices[labels], weights=masses
        )


def _strays(points: Floats, labels: Labels, covariance_type: str) -> np.ndarray:
    """Return which values lie far from their class and the rest, as a code 99999 does.

    They are fitted like any other, often by a component of their own. But they must not
    set the units, or the floor and the prior would blur every other component.
    """
    centers = np.array([_medians(points[labels == label]) for label in (0, 1)])
    strays = np.ones(points.shape, dtype=bool)
    for gaps in np.abs(points - centers[labels]), np.abs(points - _medians(points)):
        usual = np.nan_to_num(_medians(np.where(gaps > 0, gaps, np.nan)))
        if covariance_type == "spherical" and usual.any():
            # The others' scale judges a feature that is tiny, or mostly constant.
            others = _medians(usual[usual > 0, None])[0]
            usual = usual.clip(
                others, np.where(_medians(gaps) > 0, np.inf, 30 * others)
            )
        strays &= gaps > _STRAY * usual
        if not strays.any():
            break
    return strays


def _medians(rows: Floats) -> Floats:
    """Return each column's lower median, skipping NaN; an empty column gives NaN."""
    middle = np.maximum((~np.isnan(rows)).sum(axis=0) - 1, 0) // 2
    return np.asarray(np.sort(rows, axis=0)[middle, np.arange(rows.shape[1])])


def _swamped(density: em.Density, strays: np.ndarray) -> np.ndarray:
    """Return the features that have strays, and ten times the variance of the rest."""
    covariance = density.covariance
    variances = covariance if covariance.ndim == 1 else covariance.diagonal()
    return np.asarray(strays.any(axis=0) & (variances > 10))


def _units(
    points: Floats, strays: np.ndarray, labels: Labels, covariance_type: str
) -> Floats:
    """Return the scale of each centered feature, as the floor and the prior see it."""
    with np.errstate(over="ignore"):
        variances = np.nanmean(points**2, axis=0)
    if not ((variances > 1e-280) & (variances < 1e280)).all():
        raise ValueError(
            "X must have features whose spread is 0 or from 1e-140 to 1e140."
        )
    points = np.where(strays, np.nan, points)
    variances = np.nanmean(points**2, axis=0)
    if covariance_type == "spherical":
        return np.full_like(
            variances, np.sqrt(variances.sum() / max(len(variances), 1))
        )
    # The variance within the classes; one row's worth of the total keeps it above 0.
    scatter, counts = variances.copy(), np.ones(len(variances))
    for rows in (points[labels == 0], points[labels == 1]):
        seen = (~np.isnan(rows)).sum(axis=0)
        center = np.nansum(rows, axis=0) / np.maximum(seen, 1)
        scatter += np.nansum((rows - center) ** 2, axis=0)
        counts += np.maximum(seen - 1, 0)
    return np.asarray(np.sqrt(scatter / counts))
