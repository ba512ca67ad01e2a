"""The notebook *Your own data*, run on tables like a reader's."""

import jupytext
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import smallsample as ss
from booktools.contents import ROOT

NOTEBOOK = jupytext.read(ROOT / "book/beyond/your-own-data.md")
pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def analyze(monkeypatch, capsys):
    """Run the cells up to the exercises. Return their names, and what they printed."""
    monkeypatch.setenv("SMALLSAMPLE_EFFORT", "quick")
    monkeypatch.setattr(plt, "show", plt.close)

    def run(source, **settings):
        names = {}
        for cell in NOTEBOOK.cells:
            if cell.cell_type == "code":
                exec(cell.source, names)
            elif "## Exercises" in cell.source:
                break
            if "settings" in cell.metadata.get("tags", []):
                names.update(settings, source=source)
        return names, " ".join(capsys.readouterr().out.split())

    return run


def clinic(rows, seed):
    """Patients fall ill if their marker is high, and in the north at a lower level."""
    rng = np.random.default_rng(seed)
    site, marker = rng.choice(["North", "South", "West"], rows), rng.normal(size=rows)
    outcome = np.where(marker + 3 * (site == "North") > 1.5, "ill", "well")
    table = pd.DataFrame({"site": site, "marker ": marker, "outcome": outcome})
    table["smokes"] = rng.random(rows) < 0.5
    table.loc[::15, "marker "] = table.loc[7::15, "site"] = np.nan
    return table


def test_shuffled_labels_on_a_wide_table_give_chance_and_no_winner(analyze):
    X, y = ss.load_dataset("golub", as_frame=True)
    names, said = analyze(X.assign(outcome=np.random.default_rng(0).permutation(y)))
    assert (names["results"]["high"] > 0.5).all()
    assert names["final"] is None
    assert "no winner" in said and "Keep" not in said


def test_a_wide_file_gives_a_model_and_a_forecast(analyze, tmp_path):
    X, y = ss.load_dataset("golub", as_frame=True)
    table = X.assign(outcome=y.map({0: "ALL", 1: "AML"}))
    table.drop(index=[0, 37]).to_csv(tmp_path / "golub.csv")
    names, said = analyze(tmp_path / "golub.csv")
    assert list(names["X"]) == list(X)
    assert "Keep Shrinkage LDA" in said and "The forecast is" in said
    error, high = names["results"].loc["Shrinkage LDA", ["error", "high"]]
    assert error < 0.15 and high > error + 0.1
    assert names["final"].predict(X.loc[[0, 37]]).tolist() == ["ALL", "AML"]


def test_the_model_takes_new_raw_rows(analyze, tmp_path):
    clinic(90, seed=0).to_csv(tmp_path / "old.csv", sep=";", decimal=",")
    final = analyze(tmp_path / "old.csv")[0]["final"]
    new = clinic(300, seed=1)
    truth = new.pop("outcome")
    new = new.assign(note="new").iloc[:, ::-1]
    predicted = final.predict(new)
    assert np.mean(predicted != truth) < 0.2
    assert final.predict(new[7:8]) == predicted[7]  # Its only site is a gap.
    with pytest.raises(ValueError, match="'site' has {'East'}"):
        final.predict(new.assign(site="East"))
    with pytest.raises(KeyError, match="marker"):
        final.predict(new.drop(columns="marker "))


def test_a_row_number_predicts_nothing(analyze):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)))
    names, said = analyze(table.assign(n=range(40), outcome=[0] * 20 + [1] * 20))
    assert "counting the rows: 'n'" in said and names["best"] is None


@pytest.mark.parametrize(("heading", "patient"), [("mouse", "mouse"), ("ID", None)])
def test_recognizing_a_patient_earns_nothing(analyze, heading, patient):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(24, 6))).assign(outcome=[0, 1] * 12)
    table = table.loc[table.index.repeat(6)].reset_index(names=heading)
    names, said = analyze(table, patient=patient)
    assert "24 patients" in said and names["n"] == 24
    assert names["numbers"].shape == (144, 6) and names["best"] is None
    ungrouped = ss.compare({"3NN": names["rules"]["3NN"]}, names["numbers"], names["y"])
    assert ungrouped["error"][0] < 0.1


def test_a_patient_column_that_is_not_there_is_refused(analyze):
    with pytest.raises(ValueError, match="'mouse' is missing"):
        analyze(clinic(30, seed=0), patient="mouse")


def test_a_flexible_rule_wins_on_a_checkerboard(analyze):
    X, y = ss.grid_model([[0, 1], [1, 0]], sigma=0.1).sample(80, random_state=0)
    names, said = analyze(pd.DataFrame(X).assign(outcome=y), scoring="accuracy")
    assert names["best"] in ("3NN", "Kernel SVM")
    assert "measurably better than Shrinkage LDA" in said
