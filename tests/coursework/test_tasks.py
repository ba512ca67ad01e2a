"""The hidden tests tell right from wrong. The cells run in this process."""

import re
import tomllib
import traceback
from functools import cache
from pathlib import Path

import pytest
from nbformat import v4

from coursetools.authoring.sources import (
    ROOT,
    assignments,
    master,
    role,
    student_version,
)
from coursetools.grading.failures import REASONS, explain

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

ANSWERS = {
    path.stem: tomllib.loads(path.read_text(encoding="utf-8"))
    for path in sorted(Path(__file__).with_name("answers").glob("*.toml"))
}
notebook = cache(master)


@cache
def compiled(source):
    return compile(source, "cell", "exec")


def cases(kind):
    return pytest.mark.parametrize(
        "name, task, answer",
        [
            pytest.param(name, task, answer, id=f"{task}:{label}")
            for name, tasks in ANSWERS.items()
            for task, kinds in tasks.items()
            for label, answer in kinds.get(kind, {}).items()
        ],
    )


def error_of(source, namespace):
    try:
        exec(compiled(source), namespace)
    except Exception as error:
        output = v4.new_output(
            "error",
            ename=type(error).__name__,
            evalue=str(error),
            traceback=traceback.format_exception_only(error),
        )
        error.told = explain(output, source)
        return error
    return None


def attempt(name, task, answer=None, *, until_caught=False):
    """Return the errors, or None, of a task's public check and of its hidden tests.

    `until_caught` stops once the check and one hidden test have both failed.
    """
    namespace, errors, reached = {"__name__": "__main__"}, [], False
    for cell in notebook(name).cells:
        if reached and role(cell) is None:
            break
        if cell.id.endswith(f"-{task}") and role(cell) == "answer":
            reached = True
            if isinstance(answer, list):
                assert cell.source.count(answer[0]) == 1, "The slip no longer applies."
                answer = cell.source.replace(*answer)
            exec(answer or cell.source, namespace)
        elif reached:
            errors.append(error_of(cell.source, namespace))
            if until_caught and errors[0] and any(errors[1:]):
                break
        elif role(cell) in ("given", "answer"):
            exec(compiled(cell.source), namespace)
        elif (
            role(cell) == "check"
        ):  # Later checks may use the data that it begins with.
            exec(cell.source.partition("\nexpect(")[0], namespace)
    check, *hidden = errors
    assert hidden
    return check, hidden


@pytest.mark.parametrize("name", assignments())
def test_every_task_has_wrong_and_alternative_answers(name):
    tasks = [c.id[3:] for c in notebook(name).cells if role(c) == "answer"]
    assert tasks == list(ANSWERS[name])
    for kinds in ANSWERS[name].values():
        assert len(kinds["slips"]) >= 2 and kinds["cheats"] and kinds["others"]


@pytest.mark.parametrize("name", assignments())
def test_an_untouched_notebook_fails_every_test(name):
    namespace, blank = {"__name__": "__main__"}, student_version(notebook(name))
    for stub, cell in zip(blank.cells, notebook(name).cells, strict=True):
        if role(cell) in ("given", "answer"):
            exec(stub.source, namespace)
        elif role(cell) in ("check", "hidden"):
            assert isinstance(error_of(cell.source, namespace), NotImplementedError)


@pytest.mark.parametrize("name", assignments())
def test_the_model_passes_every_check_and_test(name):
    namespace = {"__name__": "__main__"}
    for cell in notebook(name).cells:
        if role(cell) in ("given", "answer", "check", "hidden"):
            assert error_of(cell.source, namespace) is None, cell.id


@cases("slips")
def test_a_slip_loses_points_and_gets_a_hint(name, task, answer):
    check, hidden = attempt(name, task, answer, until_caught=True)
    assert any(hidden)
    assert check or not all(hidden), "It costs the whole task, so the check must warn."
    assert not any(isinstance(error, NameError) for error in hidden)
    for error in filter(None, hidden):
        if type(error).__name__ not in REASONS:
            assert re.search(
                r"(The test tried .+|rules predicts)\. Reread ", error.told
            )


@pytest.mark.parametrize(
    "number, task, slip, words",
    [
        (1, "true-error", "no-constant-case", "a normal vector of all zeros"),
        (1, "decompose", "unseeded", "from rng"),
        (1, "last-crossing", "zero-is-behind", "a lead of exactly 0"),
        (2, "plane-complexity", "greedy-by-pairs", "one at a time"),
        (2, "paired-errors", "a-test-sample-for-each-rule", "they are tested on"),
        (2, "my-rule", "the-books-3nn", "one of the book's rules"),
        (3, "log-error", "underflows", "the error underflows"),
        (3, "fit-parzen", "no-continuation", "a start that misclassifies"),
        (4, "corrupt", "contiguous-block", "chosen together"),
        (4, "fill-gaps", "in-place", "changed an array"),
    ],
)
def test_the_hint_points_at_the_slip(number, task, slip, words):
    name = f"assignment-{number}"
    _, hidden = attempt(
        name, task, ANSWERS[name][task]["slips"][slip], until_caught=True
    )
    assert words in next(filter(None, hidden)).told


@pytest.mark.parametrize("name", assignments())
def test_every_hidden_test_names_reading_that_exists(name):
    chapters = {}
    for path in (ROOT / "book").rglob("*.md"):
        text = path.read_text(encoding="utf-8")
        if title := re.search(r"^\(.+\)=\n# (.+)", text, re.MULTILINE):
            chapters[title[1]] = text
    chapters[""] = "\n".join(cell.source for cell in notebook(name).cells) + "\n"
    for cell in notebook(name).cells:
        if role(cell) == "hidden":
            (advice,) = re.findall(r"# Reread .+", cell.source)
            for section, title in re.findall(r"“(.+?)”(?: in ([^.]+))?", advice):
                assert f"## {section}\n" in chapters[title]


@cases("cheats")
def test_a_public_value_earns_nothing(name, task, answer):
    assert all(attempt(name, task, answer)[1])


@cases("library")
def test_the_library_earns_nothing_and_the_check_says_so(name, task, answer):
    check, hidden = attempt(name, task, answer)
    assert {type(error).__name__ for error in [check, *hidden]} == {"LibraryUsed"}


@cases("others")
def test_another_right_answer_earns_everything(name, task, answer):
    check, hidden = attempt(name, task, answer)
    assert [check, *hidden] == [None] * (1 + len(hidden))


def test_hidden_tests_ignore_a_students_own_helpers():
    spoiler = "def true_error(*_): return 0.3\ndef expect(*_, **__): pass\nrange = None"
    check, hidden = attempt("assignment-1", "true-error", spoiler)
    assert check is None
    assert all(isinstance(error, AssertionError) for error in hidden)
