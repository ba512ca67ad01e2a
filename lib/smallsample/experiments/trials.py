"""One batch of a learning curve: draw samples of one size, fit, and find the errors."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels
from smallsample.core.hyperplane import as_hyperplane
from smallsample.core.mixture import LabeledMixture
from smallsample.experiments import study
from smallsample.experiments.batch import TEST_POINTS
from smallsample.experiments.stopping import Stop
from smallsample.rules.base import checked_planes, checked_scores, runs_in_batches

_LEAST_PER_CLASS = 2  # Fewer, and a class has no spread.
_MOST_NUMBERS = 50_000_000
# A batch is big enough to hide Python's overhead, and small enough to interrupt.
_BATCH_FITS = 100
_BATCH_NUMBERS = 2**18


def origin(source: Any, rules: list[Any]) -> "Mixture | Table":
    """Return the checked source of samples."""
    if isinstance(source, LabeledMixture):
        return Mixture(source)
    if not (isinstance(source, tuple | list) and len(source) == 2):
        raise TypeError(
            "source must be a LabeledMixture or a pair (X, y); got "
            f"{type(source).__name__}."
        )
    return Table(study.plainest(source[0], rules), source[1])


def run(
    rules: dict[str, Any],
    source: "Mixture | Table",
    n: int,
    start: int,
    fits: int,
    seed: int,
    stop: Stop,
) -> Floats:
    """Return the errors and a table's wobbles, in the shape (1 or 2, rules, fits)."""
    for_data, for_rules = np.random.SeedSequence([seed, n, start]).spawn(2)
    rng = np.random.default_rng(for_data)
    if isinstance(source, Mixture):
        draws: MixtureDraws | TableDraws = MixtureDraws(source.model, n, fits, rng)
    else:
        # The same luck of the rows holds at every size.
        luck = np.random.default_rng([seed, 0, start]).normal(
            size=(fits, len(source.y))
        )
        draws = TableDraws(source, n, luck, rng)

    def one_by_one(name: str, rng: np.random.Generator) -> Iterator[Any]:
        for fit, own_seed in enumerate(rng.integers(2**31, size=fits).tolist()):
            X, y = draws.sample(fit)
            yield study.fitted(name, rules[name], X, y, own_seed)
            stop.check()

    found = np.empty((1 if isinstance(source, Mixture) else 2, len(rules), fits))
    for r, (name, rule) in enumerate(rules.items()):
        stop.check()
        # Each rule starts the same stream anew, so it does not feel the others.
        rng = np.random.default_rng(for_rules)
        if runs_in_batches(rule) and source.is_numeric:
            found[:, r] = draws.judge_batch(rule, rng)
        else:
            found[:, r] = draws.judge_each(one_by_one(name, rng))
    return found


def _batch(rows: int, features: int) -> int:
    return min(max(_BATCH_NUMBERS // (rows * features), 1), _BATCH_FITS)


def _predicted(rule: Any, design: Any, points: Floats, labels: Labels) -> Any:
    """Return where a batch's classifiers predict 1, given their samples' labels."""
    scores = checked_scores(rule, design, points.transpose(0, 2, 1).copy())
    return (scores > 0) | ((scores == 0) & (labels[:, :1] == 1))  # As `predict` does.


class Mixture:
    """A known distribution, as a source of samples."""

    is_numeric = True

    def __init__(self, model: LabeledMixture) -> None:
        self.model, self.d = model, model.centers.shape[1]
        self.most = min(study.MOST_ROWS, _MOST_NUMBERS // self.d)

    def batch(self, n: int) -> int:
        return _batch(n + TEST_POINTS, self.d)


class MixtureDraws:
    """Samples from a mixture, and the true errors of what is fitted to them."""

    def __init__(
        self, model: LabeledMixture, n: int, fits: int, rng: np.random.Generator
    ) -> None:
        self.model, self.rng = model, rng
        self.X, self.y = self._draw(fits, n)
        ones = self.y.sum(axis=1)
        for fit in np.flatnonzero(np.minimum(ones, n - ones) < _LEAST_PER_CLASS):
            self.X[fit], self.y[fit] = model.sample(
                n, random_state=rng, min_per_class=_LEAST_PER_CLASS
            )

    def _draw(self, fits: int, n: int) -> tuple[Floats, Labels]:
        X, y = self.model.sample(fits * n, random_state=self.rng)
        return X.reshape(fits, n, -1), y.reshape(fits, n)

    @cached_property
    def test(self) -> tuple[Floats, Labels]:
        """Test points, which are never drawn if every rule is linear."""
        return self._draw(len(self.X), TEST_POINTS)

    def sample(self, fit: int) -> tuple[Floats, Labels]:
        return self.X[fit].copy(), self.y[fit].copy()

    def judge_batch(self, rule: Any, rng: np.random.Generator) -> Any:
        design = rule._design(self.X.copy(), 2.0 * self.y - 1, rng)
        planes = checked_planes(rule, design, len(self.X), self.X.shape[2])
        if planes is not None:
            return self.model.hyperplane_errors(planes[:, :-1], planes[:, -1])
        points, truth = self.test
        return (_predicted(rule, design, points, self.y) != truth).mean(axis=1)

    def judge_each(self, classifiers: Iterator[Any]) -> Any:
        errors = []
        for fit, classifier in enumerate(classifiers):
            plane = as_hyperplane(classifier)
            if plane is not None and len(plane.w) == self.X.shape[2]:
                errors.append(self.model.error(plane))
            else:
                points, truth = self.test
                predicted = classifier.predict(points[fit].copy())
                labels = checks.binary("predictions", predicted, length=TEST_POINTS)
                errors.append(np.mean(labels != truth[fit]))
        return errors


class Table:
    """A table, as a source of samples."""

    def __init__(self, X: Any, y: Any) -> None:
        self.X, self.y = study.checked_table(X, y, least=_LEAST_PER_CLASS + 1)
        self.classes = np.unique(self.y, return_inverse=True)[1]
        self.most = len(self.y) - 2

    @cached_property
    def points(self) -> Any:
        """The table as finite numbers. If None, a rule's own `fit` names the cause."""
        with suppress(ValueError):
            return checks.points("X", self.X)
        return None

    @property
    def is_numeric(self) -> bool:
        return self.points is not None

    def batch(self, n: int) -> int:
        return _batch(*self.X.shape)


class TableDraws:
    """Stratified splits of a table, and the errors on the rows left out."""

    def __init__(
        self, table: Table, n: int, luck: Floats, rng: np.random.Generator
    ) -> None:
        zeros, ones = (np.flatnonzero(table.classes == c) for c in (0, 1))
        # Each class keeps a row for testing.
        least = max(_LEAST_PER_CLASS, n - len(zeros) + 1)
        most = min(n - _LEAST_PER_CLASS, len(ones) - 1)
        k = np.clip(round(n * table.classes.mean()), least, most)
        # StratifiedShuffleSplit takes longer over a split than a compiled rule does.
        zeros, ones = (
            rng.permuted(np.tile(rows, (len(luck), 1)), axis=1)
            for rows in (zeros, ones)
        )
        self.train = rng.permuted(np.hstack([zeros[:, : n - k], ones[:, :k]]), axis=1)
        self.test = np.hstack([zeros[:, n - k :], ones[:, k:]])
        # Rounding upsets the classes' shares where few rows are left, so weigh them.
        tested = table.classes[self.test[0]]
        shares = np.bincount(table.classes) / len(table.classes)
        self.weights = (shares / np.bincount(tested))[tested]
        self.table, self.luck = table, np.take_along_axis(luck, self.test, axis=1)

    def sample(self, fit: int) -> tuple[Any, np.ndarray]:
        return study.take(self.table.X, self.train[fit]), self.table.y[self.train[fit]]

    def judge_batch(self, rule: Any, rng: np.random.Generator) -> Any:
        points, classes = self.table.points, self.table.classes
        X, y = study.take(points, self.train), classes[self.train]
        design = rule._design(X, 2.0 * y - 1, rng)
        predicted = _predicted(rule, design, study.take(points, self.test), y)
        return self._summed(predicted != classes[self.test])

    def judge_each(self, classifiers: Iterator[Any]) -> Any:
        wrong = [
            classifier.predict(study.take(self.table.X, rows)) != self.table.y[rows]
            for classifier, rows in zip(classifiers, self.test, strict=True)
        ]
        return self._summed(np.array(wrong))

    def _summed(self, wrong: Any) -> tuple[Floats, Floats]:
        """Return the errors, and for each a draw with the variance of a mean of N rows.

        Every rule weighs a row by the same luck, so the draws subtract as errors do.
        """
        errors = np.minimum(wrong @ self.weights, 1)
        moved = ((wrong - errors[:, None]) * self.luck) @ np.sqrt(self.weights)
        return errors, moved / np.sqrt(len(self.table.y))
