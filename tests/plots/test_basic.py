import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import smallsample as ss
from smallsample import plots


@pytest.fixture
def ax():
    plt.switch_backend("agg")
    figure, ax = plots.axes(xlim=(-2, 2), ylim=(-2, 2))
    yield ax
    plt.close(figure)


@pytest.mark.parametrize(
    "classifier",
    [ss.Hyperplane([1, 1], 0), ss.LabeledMixture([[-1, -1], [1, 1]], [0, 1], sigma=1)],
)
def test_a_boundary_is_drawn_where_the_label_changes(ax, classifier):
    plots.boundary(ax, classifier, rule="Bayes")
    vertices = ax.collections[0].get_paths()[0].vertices
    np.testing.assert_allclose(vertices.sum(axis=1), 0, atol=1e-9)
    assert ax.get_xlim() == (-2, 2)


def test_a_band_is_a_95_percent_interval_in_the_rules_color(ax):
    plots.curve(ax, [0, 1], [0.5, 0.5], [0.1, 0.1], rule="3NN")
    heights = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert (heights.min(), heights.max()) == pytest.approx(
        stats.norm(0.5, 0.1).interval(0.95)
    )
    assert ax.lines[0].get_color() == plots.color("kNN") != plots.color("my rule")


def test_a_tables_text_stays_text():
    frame = pd.DataFrame({"<i>": [0.12345, np.nan]}, index=["<script>", "b"])
    html = plots.table(frame, "<b>", digits=2)._repr_html_()
    assert not any(tag in html for tag in ("<i>", "<script>", "<b>"))
    assert "<td>0.12</td>" in html
