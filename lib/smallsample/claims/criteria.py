"""What the papers' words are taken to mean, throughout the book."""

from typing import NamedTuple

from numpy.typing import ArrayLike
from scipy import stats

from smallsample.core import checks

CELL_POINTS = 1.5
PIMA_ROWS = 2
ALMOST_ALIKE = 0.02
CLOSE = 0.05
SAME_BAYES = 0.05
LOW_ERROR = 0.20
ALMOST_EVERY = 0.90
NOISY_EVERY = 0.95
Z95 = float(stats.norm.ppf(0.975))  # Standard errors in half of a 95% interval.

CRITERIA = {
    "a table's entry agrees": (
        f"within {CELL_POINTS} percentage points of the paper's; "
        f"for Pima's single split, within {PIMA_ROWS} test rows"
    ),
    "better, worse, best": (
        "the paired 95% interval excludes 0; over splits of one table, it takes Nadeau "
        "and Bengio's correction"
    ),
    "almost like, little gain": f"errors differ by at most {ALMOST_ALIKE}",
    "close to Bayes, about": f"within {CLOSE}",
    "the same Bayes error": f"within {SAME_BAYES:.0%} of each other",
    "does well, low error": f"at most {LOW_ERROR:.2f}",
    "for the most part, usually, most likely": "more than half of the cases",
    "almost all": f"{ALMOST_EVERY:.0%} of the cases",
    "no qualifier, about noisy measurements": f"{NOISY_EVERY:.0%} of the cases",
    "no qualifier, about exact quantities": "every case",
}


class Interval(NamedTuple):
    """A mean, its standard error and its 95% Student's t interval.

    Formatting one, as in ``f"{gap:.3f}"``, gives the mean and the interval.
    """

    mean: float
    se: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        mean, low, high = (format(x, spec) for x in (self.mean, self.low, self.high))
        return f"{mean} (95% interval {low} to {high})".replace("-", "\N{MINUS SIGN}")


def interval(values: ArrayLike, *, test_to_train: float | None = None) -> Interval:
    """Summarize repeats of one measurement.

    Parameters
    ----------
    values : array of shape (J,)
        One value for each repeat.
    test_to_train : float, optional
        Leave it out for independent repeats. For splits of one table, which share
        rows, give a split's test rows divided by its training rows. The variance of
        the values is then multiplied by ``1/J + test_to_train`` in place of ``1/J``,
        which is Nadeau and Bengio's approximate correction.

    Examples
    --------
    >>> from smallsample import claims
    >>> f"{claims.interval([0.20, 0.22, 0.24]):.2f}"
    '0.22 (95% interval 0.17 to 0.27)'
    """
    repeats = checks.floats("values", values, ndim=1)
    if len(repeats) < 2:
        raise ValueError("values must hold at least 2 repeats.")
    mean = float(repeats.mean())
    se = float(repeats.std(ddof=1) / len(repeats) ** 0.5)
    if test_to_train is not None:
        se *= (
            1 + len(repeats) * checks.positive("test_to_train", test_to_train)
        ) ** 0.5
    reach = float(stats.t.ppf(0.975, len(repeats) - 1)) * se
    return Interval(mean, se, mean - reach, mean + reach)


def paired(
    first: ArrayLike, second: ArrayLike, *, test_to_train: float | None = None
) -> Interval:
    """Summarize ``first - second``, two rules' errors on the same samples.

    The first rule is better if `high` is below 0, and worse if `low` is above 0. For
    splits of one table, give `test_to_train` as for `interval`.

    Examples
    --------
    >>> from smallsample import claims
    >>> claims.paired([0.20, 0.31, 0.25], [0.24, 0.34, 0.29]).high < 0
    True
    """
    a = checks.floats("first", first, ndim=1)
    b = checks.floats("second", second, ndim=1)
    if a.shape != b.shape:
        raise ValueError(f"second must have first's shape, {a.shape}; got {b.shape}.")
    return interval(a - b, test_to_train=test_to_train)
