"""What the two mixture classifiers share: a density for each class, fitted by EM."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels, Seed
from smallsample.core.estimator import BinaryClassifier
from smallsample.core.mixture import LabeledMixture, check_matrices
from smallsample.core.spread import known_means, medians_and_spreads
from smallsample.restricted import em

CovarianceType: TypeAlias = Literal["scaled", "spherical", "diag", "full"]

_MOST_COMPONENTS = 200
_MOST_RUNS = 1000
_MOST_ITERATIONS = 10**7
_MOST_FEATURES_WITH_MATRICES = 2000
_STRAY = 300  # A value this many spreads from the median is a stray.


@dataclass(kw_only=True, repr=False, eq=False)
class MixtureModel(BinaryClassifier):
    """Base of the two mixture classifiers; `MixtureBayes` lists the parameters."""

    _allows_nan = True

    n_components: int = 2
    covariance_type: CovarianceType = "scaled"
    variance_floor: float = 1e-3
    prior_rows: float | None = None
    n_init: int = 5
    max_iter: int = 1000
    tol: float = 1e-5
    random_state: Seed = None

    def _fit_densities(self, X: ArrayLike, y: ArrayLike) -> np.random.Generator:
        """Fit both classes, and return the generator for any further search."""
        points, labels = self._training_data(X, y)
        k = self._components(labels)
        medians, spreads = medians_and_spreads(points)
        used = spreads > 0  # False for a column that is constant or empty.
        settings = self._settings(int(used.sum()))
        n_init = checks.count("n_init", self.n_init, most=_MOST_RUNS)
        rng = checks.generator(self.random_state)
        # Both classes take the same draws, so swapping the labels swaps the densities.
        draws = rng.random((n_init, k))

        # EM works on centered features of variance near 1; `rescaled` undoes that.
        points, spreads = (points - medians).compress(used, axis=1), spreads[used]
        if (np.abs(points) > 1e140).any() or spreads.min(initial=1) < 1e-140:
            raise ValueError(
                "X must have features whose spread is 0 or from 1e-140 to 1e140."
            )
        strays = _strays(np.abs(points), spreads, settings.covariance_type)
        has_strays = strays.any()
        usual = np.where(strays, np.nan, points) if has_strays else points
        origin = known_means(usual)
        units = _units(usual - origin, labels, spreads, settings.covariance_type)
        points -= origin
        points /= units
        log_units = np.bincount(labels, (points == points) @ np.log(units))
        densities, histories = [], []
        for label, name in enumerate(self.classes_):
            own = labels == label
            rows = points.compress(own, axis=0)
            density, history, converged = em.fit_density(rows, draws, settings)
            if history[-1] == -np.inf:
                column = np.flatnonzero(used)[np.nanargmax(abs(rows)) % len(units)]
                raise ValueError(
                    f"Column {column} of X has values so far out that rounding ruins "
                    f"the full covariance of class {name}. If they are errors or "
                    "codes, replace them by NaN; if not, transform the column."
                )
            if not converged:
                message = (
                    f"EM did not converge for class {name}; raise max_iter or tol."
                )
                warnings.warn(message, ConvergenceWarning, stacklevel=3)
            if has_strays and (swamped := _swamped(density, strays[own])).any():
                message = (
                    f"Column {np.flatnonzero(used)[swamped.argmax()]} of X has values "
                    f"so far out that they swamp the variance of class {name}. If they "
                    "are errors or codes, replace them by NaN; if not, transform the "
                    "column or raise n_components."
                )
                warnings.warn(message, stacklevel=3)
            densities.append(density.rescaled(medians[used] + origin, units))
            histories.append(history - log_units[label])

        self._used, self._medians, self._densities = used, medians, densities
        self._kind = settings.covariance_type
        self.class_prior_ = np.bincount(labels) / len(labels)
        self.log_likelihoods_ = histories
        self.n_iter_ = max(map(len, histories)) - 1
        self.__dict__.pop("mixture_", None)  # That of an earlier fit.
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
        kinds = get_args(CovarianceType)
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

    def _joint(self) -> tuple[Floats, Labels, Floats, Floats]:
        """Return each component's center, label, weight and shape, over used features.

        The shapes are in one of the three forms that `spreads_along` takes.
        """
        weights, means, shapes = zip(*self._densities, strict=True)
        labels = np.array([0] * len(weights[0]) + [1] * len(weights[1]))
        if self._kind == "spherical":
            shapes = tuple(np.sqrt(c[0]) if len(c) else 1.0 for c in shapes)
        elif self._kind == "full":
            shapes = tuple(np.diag(c) if c.ndim == 1 else c for c in shapes)
        masses = self.class_prior_[labels] * np.concatenate(weights)
        return np.concatenate(means), labels, masses, np.array(shapes)[labels]

    @cached_property
    def mixture_(self) -> LabeledMixture:
        """The estimate over all features; an unused one sits at its constant."""
        means, labels, weights, shapes = self._joint()
        centers, used = np.tile(self._medians, (len(labels), 1)), self._used
        centers[:, used] = means
        if shapes.ndim == 1:
            return LabeledMixture(centers, labels, sigma=shapes, weights=weights)
        if shapes.ndim == 2:
            variances = np.ones(centers.shape)
            variances[:, used] = shapes
            return LabeledMixture(centers, labels, variances=variances, weights=weights)
        matrices = np.tile(np.eye(len(used)), (len(labels), 1, 1))
        matrices[:, np.outer(used, used)] = shapes.reshape(len(labels), -1)
        return LabeledMixture(centers, labels, covariances=matrices, weights=weights)


def _strays(sizes: Floats, spreads: Floats, covariance_type: str) -> np.ndarray:
    """Return which distances from the medians are huge, as that of a code 99999 is.

    They are fitted like any other, often by a component of their own. But they must not
    set the units, or the floor and the prior would blur every other component.
    """
    if covariance_type == "spherical" and len(spreads):
        # The others' scale judges a feature that is tiny, or mostly constant.
        others = np.sort(spreads)[(len(spreads) - 1) // 2]
        varied = (sizes > 0).sum(axis=0) >= (sizes == 0).sum(axis=0)
        spreads = spreads.clip(others, np.where(varied, np.inf, 30 * others))
    return np.asarray(sizes > _STRAY * spreads)


def _swamped(density: em.Density, strays: np.ndarray) -> np.ndarray:
    """Return the features that have strays, and ten times the variance of the rest."""
    covariance = density.covariance
    variances = covariance if covariance.ndim == 1 else covariance.diagonal()
    return np.asarray(strays.any(axis=0) & (variances > 10))


def _units(
    points: Floats, labels: Labels, spreads: Floats, covariance_type: str
) -> Floats:
    """Return the scale of each centered feature, as the floor and the prior see it."""
    if covariance_type == "scaled" or not len(spreads):
        return spreads
    variances = known_means(points**2)
    if covariance_type == "spherical":
        return np.full_like(variances, np.sqrt(variances.mean()))
    # The variance within the classes; one row's worth of the total keeps it above 0.
    scatter, counts = np.where(variances > 0, variances, spreads**2), 1
    for rows in (points[labels == 0], points[labels == 1]):
        scatter += np.nansum((rows - known_means(rows)) ** 2, axis=0)
        counts += np.maximum((~np.isnan(rows)).sum(axis=0) - 1, 0)
    return np.asarray(np.sqrt(scatter / counts))
