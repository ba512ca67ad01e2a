import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from smallsample import plots

PRINTED = pd.DataFrame({"a": [10, 20, 30], "b": [10, np.nan, 30]}, ["x", "y", "z"])


def compare(ours):
    return plots.comparison(ours, PRINTED, "<Errors>", source="Table 3", tolerance=1.5)


def test_just_the_cells_beyond_the_tolerance_are_marked():
    ours = pd.DataFrame({"b": [np.nan, 8.4], "a": [21.6, 11.5]}, ["y", "x"])
    table = BeautifulSoup(compare(ours)._repr_html_(), "html.parser")
    marked = ["21.6 (20.0) ✗", "8.4 (10.0) ✗"]
    assert [cell.text for cell in table.select("td")] == ["—", *marked, "11.5 (10.0)"]
    assert [cell.text for cell in table.select("td.disagrees")] == marked
    for expected in ("<Errors>.", "Table 3", "more than 1.5 points"):
        assert expected in table.caption.text


def test_a_row_that_the_paper_lacks_is_refused():
    with pytest.raises(ValueError, match="printed lacks.*'w'"):
        compare(pd.DataFrame({"a": [1.0]}, ["w"]))


def test_counts_are_marked_for_any_difference():
    ours = pd.DataFrame({"a": [11, 20]}, ["x", "y"])
    counts = plots.comparison(ours, PRINTED, "Wins", source="", tolerance=0.5, digits=0)
    table = BeautifulSoup(counts._repr_html_(), "html.parser")
    assert [cell.text for cell in table.select("td")] == ["11 (10) ✗", "20 (20)"]
    assert table.caption.text.endswith("marks any difference.")


def test_negative_numbers_have_a_minus_sign_and_zero_has_none():
    html = plots.table(pd.Series([-1.5, -0.01]), "Gaps", digits=1)._repr_html_()
    cells = BeautifulSoup(html, "html.parser").select("td")
    assert [cell.text for cell in cells] == ["−1.5", "0.0"]
