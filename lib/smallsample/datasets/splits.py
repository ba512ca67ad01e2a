"""Random training and test rows, as in Tong and Koller's Tables 3 and 4."""

from functools import cache
from numbers import Real

import numpy as np

from smallsample.core import checks
from smallsample.core.checks import Floats, Labels, Seed
from smallsample.datasets.load import load_dataset

# The paper gives no sizes. Five are customary for their sets; those of Hepatitis,
# Ionosphere and Sonar are our guesses.
_N_TRAIN = {
    "breast": 200,
    "diabetes": 468,
    "german": 700,
    "heart": 170,
    "hepatitis": 48,
    "ionosphere": 200,
    "sonar": 104,
    "waveform": 400,
}
_load = cache(load_dataset)  # An experiment splits one table hundreds of times.


def split_dataset(
    name: str,
    *,
    n_train: int | None = None,
    missing_rate: float = 0.0,
    standardize: bool = True,
    target: str = "class",
    random_state: Seed = None,
) -> tuple[Floats, Labels, Floats, Labels]:
    """Split one of Tong and Koller's eight data sets at random, and standardize it.

    Every step learns from the training rows alone. A feature that is constant or empty
    in them is dropped. The split is not stratified, and the test rows have no missing
    values.

    Parameters
    ----------
    name, target : str
        As in `load_dataset`.
    n_train : int, optional
        The number of training rows, from 2 to all but one; the rest are test rows. The
        paper gives none. The defaults are Breast 200, Diabetes 468, German 700,
        Heart 170, Hepatitis 48, Ionosphere 200, Sonar 104 and Waveform 400.
    missing_rate : float, default=0
        The chance that a training value is replaced by NaN, from 0 to below 1.
    standardize : bool, default=True
        Give each feature's observed training values mean 0 and variance 1, and shift
        and scale the test rows alike.
    random_state : int, Generator or None
        Seeds the split. One seed gives the same rows at every `missing_rate`.

    Returns
    -------
    X, y, X_test, y_test : ndarray
        Splits of one table share rows, so compare rules over them with
        ``claims.paired(..., test_to_train=len(y_test) / len(y))``.

    Examples
    --------
    >>> from smallsample.datasets import split_dataset
    >>> X, y, X_test, y_test = split_dataset("heart", random_state=0)
    >>> X.shape, X_test.shape
    ((170, 13), (100, 13))
    """
    name = checks.choice("name", name, _N_TRAIN)
    X, y = _load(name, target=str(target))
    n_train = _N_TRAIN[name] if n_train is None else n_train
    n_train = checks.count("n_train", n_train, least=2, most=len(y) - 1)
    if not (isinstance(missing_rate, Real) and 0 <= missing_rate < 1):
        raise ValueError(
            f"missing_rate must be from 0 to below 1; got {missing_rate!r}."
        )
    checks.flag("standardize", standardize)

    rng = checks.generator(random_state)
    train, test = np.split(rng.permutation(len(y)), [n_train])
    deleted = rng.random((n_train, X.shape[1])) < missing_rate
    X, X_test = np.where(deleted, np.nan, X[train]), X[test]
    varies = np.fmax.reduce(X) > np.fmin.reduce(X)  # False if constant or empty.
    if not varies.any():
        raise ValueError(
            "No feature varies in the training rows; raise n_train or lower "
            "missing_rate."
        )
    X, X_test = X[:, varies], X_test[:, varies]
    if standardize:
        mean, sd = np.nanmean(X, axis=0), np.nanstd(X, axis=0)
        X, X_test = (X - mean) / sd, (X_test - mean) / sd
    return X, y[train], X_test, y[test]
