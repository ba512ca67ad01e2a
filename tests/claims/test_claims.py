import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from scipy import stats

from smallsample import claims
from smallsample.claims.boxes import share


@pytest.fixture(autouse=True)
def full_effort(monkeypatch):
    monkeypatch.delenv("SMALLSAMPLE_EFFORT", raising=False)


@pytest.mark.parametrize(
    ("verdict", "name"),
    [
        (claims.holds(np.True_, "c"), "replicated"),
        (claims.holds(False, "c"), "not replicated"),
        (claims.cases([[True], [True]], "c"), "replicated"),
        (claims.cases([True, True, False], "c"), "partly"),
        (claims.cases([True, False], "c"), "not replicated"),
        (claims.cases([False], "c"), "not replicated"),
        (claims.across({"a": True, "b": False}, "c"), "depends"),
        (claims.across({"a": False, "b": False}, "c"), "not replicated"),
        (claims.cases([True, False], "c", wording="most"), "not replicated"),
        (claims.cases([True, True, False], "c", wording="most"), "replicated"),
        (claims.cases([True] * 9 + [False], "c", wording="almost all"), "replicated"),
        (claims.cases([True] * 8 + [False], "c", wording="almost all"), "partly"),
        (claims.cases([True] * 19 + [False], "c", wording="noisy"), "replicated"),
        (claims.cases([True] * 18 + [False], "c", wording="noisy"), "partly"),
        (claims.cases([True, False], "c", wording="noisy"), "not replicated"),
        (claims.cases([True] * 99 + [False], "c"), "partly"),
        (claims.across({"a": claims.cases([True, True, False], "c")}, "c"), "partly"),
        (claims.erratum(True, "c"), "erratum"),
        (claims.erratum(False, "c"), "replicated"),
        (claims.redrawn(True, "c"), "redrawn"),
        (claims.redrawn(False, "c"), "not replicated"),
    ],
)
def test_the_outcome_decides_the_verdict(verdict, name):
    assert verdict.name == name


def test_mixed_verdicts_show_their_cases():
    assert "1 of 3" in claims.cases([True, False, False], "c").criterion
    criterion = claims.across({"a": True, "b": False}, "c").criterion
    assert criterion == "c. Holds for: a. Fails for: b"


@pytest.mark.parametrize("outcomes", [[], [0.2, 0.4], [np.nan]])
def test_only_truth_values_give_a_verdict(outcomes):
    with pytest.raises(ValueError, match="True or False"):
        claims.cases(outcomes, "c")
    with pytest.raises(ValueError, match="True or False"):
        claims.holds(outcomes, "c")


def test_the_paired_interval_matches_scipy():
    a, b = np.random.default_rng(0).normal(size=(2, 9))
    gap = claims.paired(a, b)
    assert (gap.low, gap.high) == pytest.approx(
        stats.ttest_rel(a, b).confidence_interval()
    )


def test_a_failed_check_is_a_notice_with_its_numbers(capsys):
    errors = np.array([0.25, 0.5])
    claims.Run().check(
        errors.max() < 0.3 or errors[9:].sum() > 1, "errors are low", n=40
    )
    assert capsys.readouterr().out == (
        "The text says that errors are low. In this run, that is not so: "
        "errors.max() is 0.5; errors[9:].sum() is 0.0; n is 40.\n"
    )


def test_a_test_can_make_a_check_fail_a_final_run(monkeypatch, capsys):
    monkeypatch.setenv("SMALLSAMPLE_CHECKS", "raise")
    with pytest.raises(AssertionError, match="it rises"):
        claims.Run().check(False, "it rises")
    assert claims.Run().repeats(100, quick=5) == 100
    claims.Run(default_settings=False).check(False, "it rises")
    assert "New settings" in capsys.readouterr().out

    monkeypatch.setenv("SMALLSAMPLE_EFFORT", "quick")
    run = claims.Run()
    run.check(False, "it rises")
    run.settle("ad-fig1", "ours", claims.holds(True, "c"))
    assert run.repeats(100, quick=5) == 5
    assert "Replicated (not final)" in capsys.readouterr().out


def test_unknown_names_are_refused(monkeypatch):
    with pytest.raises(ValueError, match="claim must be one of"):
        claims.Run().settle("ad-fig99", "ours", claims.holds(True, "c"))
    with pytest.raises(ValueError, match="verdict must come from"):
        claims.Run().settle("ad-fig1", "ours", "replicated")
    with pytest.raises(ValueError, match="name must be one of"):
        claims.printed("table9")
    monkeypatch.setenv("SMALLSAMPLE_EFFORT", "fast")
    with pytest.raises(ValueError, match="SMALLSAMPLE_EFFORT"):
        claims.Run()


def test_a_notebook_shows_the_verdict_as_text_and_writes_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    InteractiveShell.instance()
    try:
        with capture_output() as captured:
            claims.Run().settle("ad-fig1", "<b>n < 5", claims.holds(False, "c"))
    finally:
        InteractiveShell.clear_instance()
    (output,) = captured.outputs
    record = output.data["application/vnd.smallsample.claim+json"]
    assert "&lt;b&gt;n &lt; 5" in output.data["text/html"]
    assert (record["verdict"], record["final"]) == ("not replicated", True)
    assert not list((tmp_path / "work").iterdir())


def test_the_papers_counts_of_wins_follow_from_its_tables():
    for name, ties in (("tk-table3", False), ("tk-table4", True)):
        table = claims.printed(name)
        ours = table["Mixture hyperplane"]
        table["best hyperplane"] = table[["Linear SVM", "Logistic"]].min(axis=1)
        wins = table.ge(ours, axis=0) if ties else table.gt(ours, axis=0)
        printed = claims.printed(f"{name}-wins")
        assert wins[list(printed)].sum().to_dict() == printed


def test_a_share_is_the_defaults_or_else_the_most_favorable():
    settings = {
        "a": claims.cases([True, True], "c"),
        "b": claims.cases([True, False, False], "c"),
    }
    verdict = claims.across(settings, "c")
    criterion = "c. Holds for: a (2 of 2). Fails for: b (1 of 3)"
    criterion += ". The share shown is for: a"
    assert verdict == claims.Verdict("depends", criterion, held=2, of=2)
    settings = {"b": settings["b"], "c": claims.cases([True, True, False], "c")}
    verdict = claims.across(settings, "c")
    assert (verdict.name, verdict.held, verdict.of) == ("partly", 2, 3)


def test_a_close_call_counts_for_neither_side():
    verdict = claims.cases([9, 9, 9, -9, 1, -1], "c", wording="noisy", se=1)
    assert (verdict.held, verdict.of, verdict.close) == (3, 4, 2)
    theirs = claims.cases([9, 9, 9, -3], "c", wording="noisy", se=0.1, paper_se=2)
    assert (theirs.name, theirs.close, theirs.low) == ("replicated", 1, 1)
    assert claims.cases([0.1, -0.1], "c", se=1).name == "inconclusive"
    with pytest.raises(ValueError, match="by how much"):
        claims.cases([True], "c", se=1)


def test_the_interval_of_a_share_matches_the_binomial():
    # Each of the last 40 cases is a clear failure in half of the redraws.
    verdict = claims.cases([99] * 20 + [-claims.Z95] * 40, "c", wording="most", se=1)
    fewest, most = stats.binom.interval(0.95, 40, 0.5)
    assert verdict.low == pytest.approx(20 / (20 + most), abs=0.015)
    assert verdict.between == ("not replicated", "replicated")
    assert verdict.high >= 20 / (20 + fewest) - 0.02


def test_luck_does_not_turn_one_definite_verdict_into_another():
    truth = np.r_[np.full(10, 6.0), -1.5, -2]
    runs = truth + np.random.default_rng(0).standard_normal((100, 12))
    names = [claims.cases(r, "c", wording="noisy", se=1).name for r in runs]
    lucky = [claims.cases(r > -claims.Z95, "c", wording="noisy").name for r in runs]
    assert min(lucky.count("partly"), lucky.count("replicated")) > 20
    assert min(names.count("partly"), names.count("replicated")) <= 2


def test_an_undecided_setting_matters_only_if_it_could_change_the_verdict():
    unsure = claims.holds(claims.interval([-1, 2]), "c")
    assert unsure.name == claims.inconclusive("c").name == "inconclusive"
    assert claims.across({"a": True, "b": unsure, "c": False}, "c").name == "depends"
    open_ = claims.across({"a": True, "b": unsure}, "c")
    assert (open_.name, open_.between) == ("inconclusive", ("depends", "replicated"))


def test_a_shared_call_runs_once_in_a_build_and_always_elsewhere(monkeypatch, tmp_path):
    calls = []

    def square(x):
        calls.append(x)
        return x * x

    monkeypatch.delenv("SMALLSAMPLE_SHARED", raising=False)
    assert claims.Run().shared(square) is square
    monkeypatch.setenv("SMALLSAMPLE_SHARED", str(tmp_path))
    assert [claims.Run().shared(square)(x) for x in (2, 3, 2)] == [4, 9, 4]
    assert calls == [2, 3]


def test_a_share_never_rounds_to_all_or_to_none():
    counts = [(0, 722), (1, 722), (239, 722), (721, 722), (722, 722)]
    assert [share(*count) for count in counts] == ["0%", "1%", "33%", "99%", "100%"]


def test_only_the_corrected_interval_covers_over_splits_of_one_table():
    rng = np.random.default_rng(0)
    covered = []
    for table in rng.standard_normal((300, 100)):  # Each row's gap has mean 0.
        gaps = rng.permuted(np.tile(table, (30, 1)), axis=1)[:, :20].mean(axis=1)
        both = [claims.paired(gaps, 0 * gaps, test_to_train=r) for r in (None, 1 / 4)]
        covered.append([gap.low < 0 < gap.high for gap in both])
    naive, corrected = np.mean(covered, axis=0)
    assert naive < 0.65 and 0.91 < corrected < 0.99


def test_a_cause_shows_only_where_a_verdict_falls_short(capsys):
    run, good = claims.Run(), claims.holds(True, "c")
    run.settle("ad-fig1", "ours", good, cause="the sampler")
    assert "the sampler" not in capsys.readouterr().out
    bad = claims.with_threshold(lambda most: claims.holds(most > 1.5, "c"), 1)
    run.settle("ad-fig1", "ours", good, today=("new", bad), cause="the sampler")
    shown = capsys.readouterr().out
    assert "Cause: the sampler" in shown and "Today: new" in shown
    assert "If we halve our threshold, the verdict is “not replicated”." in shown
    assert "If we double it, the verdict is “replicated”." in shown
    run.settle("ad-fig1", "ours", bad, candidate="the bins")
    assert "Cause: Unexplained. Candidate: the bins" in capsys.readouterr().out
    with pytest.raises(ValueError, match="today must be a pair"):
        run.settle("ad-fig1", "ours", good, today=bad)
