"""The movable figures' input checks and packing. tests/site moves them in a browser."""

import base64
import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import smallsample as ss
from smallsample.plots import movable
from smallsample.plots.movable import clickable, page

X, Y = [[0, -1], [0, 1]], [0, 1]
LEVEL = ss.Hyperplane([0, 2], 1)


def terms_states():
    places = pd.MultiIndex.from_product([[60, 20], [1, 2], ["3NN", "mine"]])
    table = places.to_frame(index=False, name=["n", "chi", "rule"])
    table["design"] = np.arange(8) / 100
    table["error"] = 0.15 + table["design"]
    leads = table["rule"] == "3NN"
    return table.assign(bayes=0.1, constraint=0.05, se=0.01, contender=leads)


def margin_states():
    row = dict(plane=LEVEL, margin=0.5, angle=0, weights=[0.25, 0.75])
    return pd.DataFrame([row | dict(sigma=sigma) for sigma in (1, 0.1)])


def outlier_states():
    return pd.DataFrame(
        dict(rule="mine", x1=a, x2=b, plane=LEVEL, error=a / 10 + b / 100)
        for b in (1, 0)
        for a in (2, 1, 0)
    )


def grid_states():
    witnesses = [ss.grids.witness(np.eye(3))]
    row = dict(witnesses=witnesses, plane=LEVEL, plane_error=0.3, bayes_error=0.2)
    every = np.reshape(list(np.ndindex((2,) * 9)), (-1, 3, 3))
    return pd.DataFrame(row | dict(model=ss.grid_model(g, 0.2)) for g in every)


def terms(states, **changes):
    return movable.error_terms(states, **dict(start=(20, 2)) | changes)


def margin(states, **changes):
    return movable.margin_limit(X, Y, states, **dict(widest=LEVEL, start=1) | changes)


def outlier(states, **changes):
    without = [dict(rule="mine", plane=LEVEL, error=0.1)]
    usual = dict(label=0, without=without, start=(9, -9))
    return movable.outlier(X, Y, states, **usual | changes)


def grid(states, **changes):
    return movable.grid(states, **dict(start=np.eye(3)) | changes)


STATES = {
    terms: terms_states,
    margin: margin_states,
    outlier: outlier_states,
    grid: grid_states,
}


def data_of(figure):
    soup = BeautifulSoup(figure._repr_html_(), "html.parser")
    return json.loads(soup.find(type="application/json").string)


@pytest.mark.parametrize("make", [terms, margin, outlier])
def test_a_figure_carries_a_described_picture_and_leaves_no_trace(make):
    states, open_before = STATES[make](), plt.get_fignums()
    figure = make(states)
    image = BeautifulSoup(figure._repr_html_(), "html.parser").img
    assert image["alt"] == repr(figure)
    assert image["src"].endswith(figure._repr_png_())
    assert base64.b64decode(figure._repr_png_()).startswith(b"\x89PNG")
    assert plt.get_fignums() == open_before
    pd.testing.assert_frame_equal(states, STATES[make]())


def test_rows_may_come_in_any_order_and_the_nearest_start_is_taken():
    data = data_of(outlier(outlier_states()))
    assert data["rules"][0]["errors"] == [[0, 0.01], [0.1, 0.11], [0.2, 0.21]]
    assert data["start"] == [2, 0]
    data = data_of(terms(terms_states(), start=(25, 7)))
    assert (data["n"], data["start"]) == ([20, 60], [0, 1])
    assert data["z95"] == pytest.approx(1.96, abs=1e-3)
    assert [row["design"] for row in data["states"][0][0][1]] == [0.06, 0.07]


def test_the_still_outlier_maps_the_error_of_every_place(monkeypatch):
    monkeypatch.setattr(page, "Movable", lambda kind, data, figure, alt: figure)
    figure = outlier(outlier_states())
    plt.close(figure)
    (mesh,) = next(ax for ax in figure.axes if ax.get_title() == "mine").collections
    np.testing.assert_allclose(mesh.get_array(), [[0, 10, 20], [1, 11, 21]])


def test_a_plane_is_scaled_to_a_unit_normal_unless_it_is_constant():
    assert page.unit_plane("h", LEVEL).tolist() == [0, 1, 0.5]
    assert page.unit_plane("h", ss.Hyperplane([0, 0], -1)).tolist() == [0, 0, -1]


def test_the_description_names_a_winner_only_if_it_is_alone():
    assert repr(terms(terms_states())).endswith("Winner: 3NN.")
    tied = terms_states().assign(contender=True)
    assert repr(terms(tied)).endswith("Too close to call: 3NN, mine.")


@pytest.mark.parametrize("sigma", [1e-3, 1 / 6, 5])
def test_a_grid_of_one_label_is_one_region_at_any_spread(sigma):
    none, whole = (ss.grid_model(np.full((3, 3), y), sigma) for y in (0, 1))
    assert clickable._region(none) == ""
    assert clickable._region(whole).count("M") == 1


@pytest.mark.parametrize(
    ("make", "spoil", "message"),
    [
        (terms, lambda t: 3, "states must be a DataFrame"),
        (terms, lambda t: t.drop(columns="se"), r"lacks \['se'\]"),
        (terms, lambda t: t[:0], "number of rows of states"),
        (terms, lambda t: t.loc[[0] * 20_001], "from 1 to 20000"),
        (terms, lambda t: t[1:], "each combination"),
        (terms, lambda t: t.loc[[1, *range(1, 8)]], "each combination"),
        (terms, lambda t: t.assign(error=np.nan), r"states\['error'\] must be finite"),
        (terms, lambda t: t.assign(design=np.nan), "unless both are NaN"),
        (terms, lambda t: t.assign(bayes=0.2), "design = error"),
        (terms, lambda t: t.assign(contender=False), "true for some rule"),
        (terms, lambda t: t.assign(contender="yes"), "contender.* only 0 and 1"),
        (margin, lambda t: t[:1], "two or more bandwidths"),
        (margin, lambda t: t.assign(sigma=[1, 0]), "widths above 0"),
        (margin, lambda t: t.assign(weights=[[1]] * 2), "weights.* 2 columns"),
        (margin, lambda t: t.assign(weights=[[2, 0]] * 2), "between 0 and 1"),
        (margin, lambda t: t.assign(plane=ss.rules.LinearSVM()), "fitted linear"),
        (outlier, lambda t: t.assign(x1=t["x1"] ** 2), "evenly spaced"),
        (outlier, lambda t: t.assign(rule="other"), "same rules"),
        (outlier, lambda t: t.assign(plane=ss.Hyperplane([1], 0)), "2 features"),
        (grid, lambda t: t[1:], "512 labelings"),
        (grid, lambda t: t.assign(model=ss.grid_model([0, 1], 1)), "3×3 grids"),
        (grid, lambda t: t.assign(witnesses=4), "lists from grids.witness"),
    ],
)
def test_bad_states_are_refused(make, spoil, message):
    with pytest.raises(ValueError, match=message):
        make(spoil(STATES[make]()))


@pytest.mark.parametrize(
    ("make", "name", "value"),
    [
        (terms, "start", (1, 2, 3)),
        (margin, "start", 0),
        (margin, "widest", ss.Hyperplane([0, 0], 1)),
        (outlier, "label", 2),
        (outlier, "without", []),
        (outlier, "start", (np.nan, 0)),
        (grid, "start", np.eye(2)),
    ],
)
def test_a_bad_argument_is_named(make, name, value):
    with pytest.raises(ValueError, match=f"^{name} must"):
        make(STATES[make](), **{name: value})
