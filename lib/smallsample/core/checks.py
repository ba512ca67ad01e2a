"""Input checks. Each error names the argument and what it allows."""

import math
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.int64]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None
ClassWeight: TypeAlias = Mapping[Any, float] | str | None

MOST_NUMBERS = 10**8  # In one array, which then takes 800 MB.


def floats(name: str, value: ArrayLike, *, ndim: int | None = None) -> Floats:
    """Return a C-ordered copy that is real, finite and not empty."""
    try:
        if np.asarray(value).dtype.kind == "c":
            raise TypeError("complex values are not supported")
        array = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    if ndim is not None and array.ndim != ndim:
        raise ValueError(f"{name} must be {ndim}-dimensional; got shape {array.shape}.")
    if array.size == 0:
        raise ValueError(f"{name} must not be empty; got shape {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite; it contains NaN or infinity.")
    return array


def points(name: str, value: ArrayLike, *, columns: int | None = None) -> Floats:
    """Return a finite matrix with one point in each row."""
    array = floats(name, value, ndim=2)
    if columns is not None and array.shape[1] != columns:
        raise ValueError(f"{name} must have {columns} columns; got {array.shape[1]}.")
    return array


def binary(name: str, value: ArrayLike, *, length: int | None = None) -> Labels:
    """Return 0/1 labels: a vector if `length` is given, and otherwise any shape."""
    try:
        array = np.asarray(value)
        valid = array.dtype.kind in "biufO" and ((array == 0) | (array == 1)).all()
    except (TypeError, ValueError):
        valid = False
    if not valid:
        raise ValueError(f"{name} must be an array that holds only 0 and 1.")
    if length is not None and array.shape != (length,):
        raise ValueError(f"{name} must have shape ({length},); got {array.shape}.")
    if array.size == 0:
        raise ValueError(f"{name} must not be empty; got shape {array.shape}.")
    return np.array(array, dtype=np.int64, order="C")


def proportions(name: str, value: ArrayLike | None, *, length: int) -> Floats:
    """Return nonnegative weights scaled to sum to 1; None means equal weights."""
    if value is None:
        return np.full(length, 1 / length)
    array = floats(name, value, ndim=1)
    if len(array) != length:
        raise ValueError(f"{name} must have shape ({length},); got {array.shape}.")
    if array.min() < 0 or array.max() == 0:
        raise ValueError(f"{name} must be nonnegative, and its weights not all zero.")
    array /= array.max()  # Keeps the sum from overflowing.
    return array / array.sum()


def class_weights(value: ClassWeight, classes: ArrayLike, totals: Floats) -> Floats:
    """Return what a mistake costs in each class, by scikit-learn's conventions.

    `totals`, of shape (..., 2), holds the two classes' sizes in one sample or many, and
    the result has its shape. "balanced" gives each class half of the whole weight.
    """
    if value is None:
        return np.ones(totals.shape)
    if isinstance(value, str) and value == "balanced":
        half = totals.mean(axis=-1, keepdims=True)
        return np.asarray(half / np.where(totals > 0, totals, half))
    if not isinstance(value, Mapping):
        raise ValueError(
            "class_weight must be None, 'balanced' or a dict from labels to weights; "
            f"got {value!r}."
        )
    labels = np.asarray(classes).tolist()
    strangers = [key for key in value if key not in labels]
    if len(labels) == 2 and strangers and any(c not in value for c in labels):
        raise ValueError(
            f"class_weight must have y's labels, {labels}, as keys; got {strangers}."
        )
    costs = [positive(f"class_weight[{c!r}]", value.get(c, 1)) for c in labels]
    return np.full(totals.shape, costs)


def positive(name: str, value: Any) -> float:
    """Return a finite number greater than 0."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and 0 < value < math.inf):
        raise ValueError(f"{name} must be a finite number above 0; got {value!r}.")
    return float(value)


def count(name: str, value: Any, *, least: int = 1, most: int | None = None) -> int:
    """Return an integer from `least` to `most`."""
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    if not is_integer or value < least or (most is not None and value > most):
        allowed = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise ValueError(f"{name} must be an integer {allowed}; got {value!r}.")
    return int(value)


def product(sizes: Mapping[str, int], *, most: int = MOST_NUMBERS) -> None:
    """Refuse named sizes that are each allowed, but too large together."""
    if math.prod(sizes.values()) > most:
        given = " × ".join(f"{size:,}" for size in sizes.values())
        raise ValueError(f"{' × '.join(sizes)} may be at most {most:,}; got {given}.")


def flag(name: str, value: Any) -> bool:
    """Return True or False."""
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False; got {value!r}.")
    return bool(value)


def choice(name: str, value: Any, options: Collection[str]) -> str:
    """Return one of the named options."""
    if not isinstance(value, str) or value not in options:
        allowed = ", ".join(map(repr, options))
        raise ValueError(f"{name} must be one of {allowed}; got {value!r}.")
    return value


def generator(random_state: Seed) -> np.random.Generator:
    """Return a generator for any of the seeds that NumPy and scikit-learn take."""
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31))
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise ValueError(
            "random_state must be None, a nonnegative integer or a NumPy generator; "
            f"got {random_state!r}."
        ) from None
