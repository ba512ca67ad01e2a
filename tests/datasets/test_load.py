import hashlib
from importlib import resources

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from smallsample.datasets import load_dataset

# Rows, complete rows, features and size of class 1, as the sources document them.
DOCUMENTED = {
    "breast": (286, 277, 9, 85),
    "diabetes": (768, 768, 8, 268),
    "german": (1000, 1000, 20, 300),
    "heart": (270, 270, 13, 120),
    "hepatitis": (155, 80, 19, 32),
    "ionosphere": (351, 351, 34, 126),
    "sonar": (208, 208, 60, 111),
    "golub": (38, 38, 3051, 11),
    "bcr_abl": (79, 79, 12625, 37),
}
SHA256_PREFIXES = {
    "breast": "1053a2d6082d11b4",
    "diabetes": "c1b530cb22b468b5",
    "german": "394fe40515270441",
    "heart": "c2c6181cd5dd7b0c",
    "hepatitis": "75f38a2fa28280b0",
    "ionosphere": "c3c36b692d178f83",
    "sonar": "caab29f78bf0f98d",
}


@pytest.mark.parametrize("name", DOCUMENTED)
def test_counts_match_the_sources(name):
    rows, complete, features, positives = DOCUMENTED[name]
    X, y = load_dataset(name, keep_missing=True)
    assert X.shape == (rows, features)
    assert y.sum() == positives
    whole = ~np.isnan(X).any(axis=1)
    assert whole.sum() == complete
    X_default, y_default = load_dataset(name)
    assert_array_equal(X_default, X[whole])
    assert_array_equal(y_default, y[whole])


@pytest.mark.parametrize("name", SHA256_PREFIXES)
def test_files_are_unchanged(name):
    path = resources.files("smallsample.datasets") / "data" / f"{name}.csv"
    text = path.read_text(encoding="utf-8")  # as text: git may rewrite line endings
    assert hashlib.sha256(text.encode()).hexdigest().startswith(SHA256_PREFIXES[name])


@pytest.mark.parametrize(
    ("name", "prefix", "terms"),
    [
        ("golub", "d2fd14b93d5502d0", "LESSER GENERAL PUBLIC LICENSE"),
        ("bcr_abl", "0ad7520eb4bc5006", "Artistic License 2.0"),
    ],
)
def test_gene_files_are_unchanged_and_have_their_licenses(name, prefix, terms):
    folder = resources.files("smallsample.datasets") / "data"
    packed = (folder / f"{name}.csv.gz").read_bytes()
    assert hashlib.sha256(packed).hexdigest().startswith(prefix)
    assert terms in (folder / f"{name}.LICENSE.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [*DOCUMENTED, "waveform"])
def test_arrays_are_ready_to_fit_and_belong_to_the_caller(name):
    X, y = load_dataset(name)
    assert X.dtype == np.float64
    assert y.dtype == np.int64
    assert np.isfinite(X).all()
    assert set(y) == {0, 1}
    X_before, y_before = X.copy(), y.copy()
    X[:], y[:] = 0, 0
    X_again, y_again = load_dataset(name)
    assert_array_equal(X_again, X_before)
    assert_array_equal(y_again, y_before)


def test_pima_keeps_its_row_order_and_its_zeros():
    X, y = load_dataset("diabetes")
    assert_array_equal(X[0], [6, 148, 72, 35, 0, 33.6, 0.627, 50])
    assert y[:576].sum() == 198


def test_categories_follow_their_natural_order():
    X, _ = load_dataset("breast", keep_missing=True, as_frame=True)
    sizes = np.bincount(X["tumor-size"].astype(int))
    assert_array_equal(sizes, [8, 4, 28, 30, 50, 54, 60, 19, 22, 3, 8])
    nodes = np.bincount(X["inv-nodes"].astype(int))
    assert_array_equal(nodes, [213, 36, 17, 10, 3, 6, 0, 0, 1])
    X, _ = load_dataset("german", as_frame=True)
    purposes = np.bincount(X["a4"].astype(int))
    assert_array_equal(purposes, [234, 103, 181, 280, 12, 22, 50, 0, 9, 97, 12])


def test_hepatitis_targets_trade_places():
    X, died = load_dataset("hepatitis", as_frame=True)
    X_other, histology = load_dataset("hepatitis", target="histology", as_frame=True)
    assert X_other.shape == X.shape
    assert "class" not in X
    assert "histology" not in X_other
    assert_array_equal(histology, X["histology"] == 2)
    assert_array_equal(died, X_other["class"] == 1)


def test_waveform_has_the_moments_of_its_definition():
    X, y = load_dataset("waveform")
    assert X.shape == (5000, 21)
    assert y.mean() == pytest.approx(1 / 3, abs=0.025)
    h7, h11, h15 = (np.maximum(6 - abs(np.arange(1, 22) - c), 0) for c in (7, 11, 15))
    assert_allclose(X[y == 1].mean(axis=0), (h7 + h11) / 2, atol=0.15)
    assert_allclose(X[y == 0].mean(axis=0), (h7 + h11 + 2 * h15) / 4, atol=0.15)
    assert_allclose(X[y == 1].var(axis=0), 1 + (h7 - h11) ** 2 / 12, rtol=0.15)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "pima"}, "name must be one of .*diabetes"),
        ({"name": ["sonar"]}, "name must be one of"),
        ({"name": "sonar", "target": "histology"}, "target must be one of .*class"),
        ({"name": "breast", "keep_missing": "no"}, "keep_missing must be True or"),
        ({"name": "breast", "as_frame": None}, "as_frame must be True or"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        load_dataset(**arguments)
