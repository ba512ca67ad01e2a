"""What was released keeps working. `record.py` made the two files from the release."""

import json
import pickle
import pkgutil
import runpy
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, clone

HERE = Path(__file__).parent
NAMES = json.loads((HERE / "names.json").read_bytes())
arguments = runpy.run_path(str(HERE / "record.py"))["arguments"]


@pytest.mark.parametrize("name", NAMES)
def test_a_released_name_takes_the_arguments_that_it_took(name):
    before, now = NAMES[name], arguments(pkgutil.resolve_name(name))
    positional = [argument for argument in before if argument[0] != "*"]
    assert now[: len(positional)] == positional
    assert set(before) <= set(now)
    assert all("=" in argument for argument in set(now) - set(before))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_released_pickle_predicts_and_refits_as_it_did():
    X, y, queries, saved = pickle.loads((HERE / "fitted.pickle").read_bytes())
    assert len(saved) > 10
    for classifier, predicted in saved:
        np.testing.assert_array_equal(classifier.predict(queries), predicted)
        if isinstance(classifier, BaseEstimator):
            refitted = clone(classifier).fit(X, y)
            np.testing.assert_array_equal(refitted.predict(queries), predicted)
