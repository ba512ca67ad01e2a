"""A rule that picks its own parameter by cross-validation."""

from collections.abc import Sequence, Sized
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from smallsample.core import checks
from smallsample.core.checks import Floats
from smallsample.rules.base import Design, Rule

_MOST_VALUES = 1000
_MOST_FOLDS = 10_000


@dataclass(repr=False, eq=False)
class Tuned(Rule):
    """Choose one parameter of a rule by cross-validation on the sample, then refit.

    It does what ``GridSearchCV`` does, but on a whole batch of samples at once. Point i
    goes in fold ``i % folds``. The value with the fewest held-out mistakes wins, or the
    first of several, so list the simplest classifier first. If the rule has a
    `class_weight`, each mistake counts by it, so that the choice has the fit's aim.

    Parameters
    ----------
    rule : Rule
        One of the library's or your own. Its `fit` and `predict` are not called.
    parameter : str
        The name of the parameter to choose.
    values : sequence
        Its candidate values, up to 1,000.
    folds : int, default 5
        From 2 to 10,000.

    Attributes
    ----------
    best_value_ : the chosen value

    Examples
    --------
    >>> import smallsample as ss
    >>> X, y = ss.grid_model([[0, 1], [1, 0]], sigma=0.1).sample(60, random_state=0)
    >>> rule = ss.rules.Tuned(ss.rules.CubicHistogram(), "bins", [1, 2, 3])
    >>> rule.fit(X, y).best_value_
    2
    """

    rule: Rule
    parameter: str
    values: Sequence[Any]
    _: KW_ONLY
    folds: int = 5

    @property
    def best_value_(self) -> Any:
        """The value that cross-validation chose."""
        return list(self.values)[self.design_[0][0]]

    def _seed(self) -> checks.Seed:
        return self.rule._seed() if isinstance(self.rule, Rule) else 0

    def _names_labels(self) -> bool:
        return any(rule._names_labels() for rule in [*self._candidates(), self.rule])

    def _candidates(self) -> list[Rule]:
        if not isinstance(self.rule, Rule):
            raise TypeError(
                "rule must be a smallsample.rules.Rule; use GridSearchCV for others."
            )
        name = checks.choice("parameter", self.parameter, self.rule.get_params())
        few = isinstance(self.values, Sized) and 0 < len(self.values) <= _MOST_VALUES
        if not few or np.ndim(self.values) != 1:
            raise ValueError(
                f"values must be a sequence of 1 to {_MOST_VALUES:,} candidates."
            )
        rules = [clone(self.rule).set_params(**{name: value}) for value in self.values]
        for rule in rules if hasattr(self, "classes_") else ():
            rule.classes_ = self.classes_  # A class_weight may name them.
        return rules

    def _design(self, X: Floats, signs: Floats, rng: np.random.Generator) -> Design:
        candidates = self._candidates()
        samples, n = signs.shape
        folds = checks.count("folds", self.folds, least=2, most=_MOST_FOLDS)
        fold_of = np.arange(n) % folds
        mistakes = np.zeros((len(candidates), samples))
        costs = self._row_costs(getattr(self.rule, "class_weight", None), signs)
        for fold in np.unique(fold_of) if n > 1 else ():
            held = fold_of == fold
            training = X.compress(~held, axis=1), signs.compress(~held, axis=1)
            queries = np.ascontiguousarray(X[:, held].transpose(0, 2, 1))
            for count, rule in zip(mistakes, candidates, strict=True):
                scores = rule._scores(rule._design(*training, rng), queries)
                count += ((scores * signs[:, held] <= 0) * costs[:, held]).sum(axis=1)
        # Rounding must not decide between equal sums of weights.
        choices = (mistakes / costs.max(axis=1)).round(9).argmin(axis=0)
        winners = [(candidates[c], choices == c) for c in np.unique(choices)]
        return choices, [
            (rule, chosen, rule._design(X[chosen], signs[chosen], rng))
            for rule, chosen in winners
        ]

    def _scores(self, design: Design, queries: Floats) -> Floats:
        scores = np.empty((len(queries), queries.shape[2]))
        for rule, chosen, own in design[1]:
            scores[chosen] = rule._scores(own, queries[chosen])
        return scores

    def _planes(self, design: Design) -> Floats | None:
        parts = [rule._planes(own) for rule, _, own in design[1]]
        if parts[0] is None:
            return None
        planes = np.empty((len(design[0]), parts[0].shape[1]))
        planes[np.argsort(design[0], kind="stable")] = np.concatenate(parts)
        return planes
