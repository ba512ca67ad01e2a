import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import StandardScaler

from smallsample.datasets import load_dataset, split_dataset

SIZES = {
    "breast": (200, 77),
    "diabetes": (468, 300),
    "german": (700, 300),
    "heart": (170, 100),
    "hepatitis": (48, 32),
    "ionosphere": (200, 151),
    "sonar": (104, 104),
    "waveform": (400, 4600),
}


@pytest.mark.parametrize("name", SIZES)
def test_default_sizes_are_the_documented_ones(name):
    X, y, X_test, y_test = split_dataset(name, random_state=0)
    assert (len(X), len(X_test)) == (len(y), len(y_test)) == SIZES[name]


@pytest.mark.parametrize(
    ("name", "target"), [("heart", "class"), ("hepatitis", "histology")]
)
def test_every_row_is_used_once_with_its_label(name, target):
    X, y, X_test, y_test = split_dataset(
        name, n_train=60, standardize=False, target=target, random_state=0
    )
    rows = np.vstack([np.column_stack([X, y]), np.column_stack([X_test, y_test])])
    table = np.column_stack(load_dataset(name, target=target))
    assert len(y) == 60
    assert sorted(rows.tolist()) == sorted(table.tolist())


@pytest.mark.parametrize("rate", [0, 0.75])
def test_scaling_is_scikit_learns_on_the_training_rows(rate):
    settings = {"missing_rate": rate, "random_state": 1}
    raw, _, raw_test, _ = split_dataset("sonar", standardize=False, **settings)
    X, _, X_test, _ = split_dataset("sonar", **settings)
    scaler = StandardScaler().fit(raw)
    assert_allclose(X, scaler.transform(raw), atol=1e-12)
    assert_allclose(X_test, scaler.transform(raw_test), atol=1e-12)


def test_gaps_fall_in_the_same_training_rows_only():
    settings = {"standardize": False, "random_state": 2}
    whole = split_dataset("waveform", **settings)
    X, _, X_test, _ = split_dataset("waveform", missing_rate=0.75, **settings)
    seen = ~np.isnan(X)
    assert seen.mean() == pytest.approx(0.25, abs=0.02)
    assert_array_equal(X[seen], whole[0][seen])
    assert_array_equal(X_test, whole[2])


def test_constant_and_empty_features_are_dropped():
    assert split_dataset("ionosphere", random_state=0)[0].shape[1] == 33
    X, _, X_test, _ = split_dataset(
        "sonar", n_train=10, missing_rate=0.9, random_state=0
    )
    assert X.shape[1] == X_test.shape[1] < 60
    assert_allclose(np.nanstd(X, axis=0), 1)
    assert np.isfinite(X_test).all()


def test_a_seed_fixes_the_split_whatever_is_done_to_the_result():
    first = split_dataset("heart", standardize=False, random_state=0)
    kept = [part.copy() for part in first]
    for part in first:
        part[:] = 0
    again = split_dataset("heart", standardize=False, random_state=0)
    for a, b in zip(kept, again, strict=True):
        assert_array_equal(a, b)
    assert not np.array_equal(kept[1], split_dataset("heart", random_state=1)[1])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"name": "iris"}, "name must be one of"),
        ({"target": "histology"}, "target must be one of"),
        ({"n_train": 270}, "n_train must be an integer from 2 to 269"),
        ({"missing_rate": 1}, "missing_rate must be"),
        ({"missing_rate": "half"}, "missing_rate must be"),
        ({"standardize": "no"}, "standardize must be"),
        ({"n_train": 2, "missing_rate": 0.999}, "No feature varies"),
    ],
)
def test_bad_input_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        split_dataset(**{"name": "heart", "random_state": 0} | settings)
