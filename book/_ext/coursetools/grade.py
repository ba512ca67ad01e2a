"""Take a folder of submissions through nbgrader's autograder."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader import preprocessors as steps
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde, NbGraderException
from traitlets.config import Config

from coursetools import collect
from coursetools.course import Course, CourseError, digest, write_notebook
from coursetools.execute import CarefulExecute
from coursetools.release import release
from coursetools.repair import repair
from coursetools.report import write_reports
from coursetools.sources import role

DEFAULT_TIMEOUT = 120  # seconds for one cell


def grade(
    course: Course, folder: Path, *, timeout: int = DEFAULT_TIMEOUT, force: bool = False
) -> list[dict[str, Any]]:
    """Grade what is new or changed, and return the rows of the grade sheet."""
    students, loose = _students(course, folder)
    if not course.assignments:
        release(course)
    released = {name: course.read("release", name) for name in course.assignments}
    for student in sorted(students.keys() | course.students.keys()):
        found, others = collect.submissions_in(students.get(student, []), released)
        records = course.students.setdefault(student, {})
        for name in course.assignments:
            record = records.setdefault(name, {"status": "missing: nothing submitted"})
            submission = found.get(name)
            if submission and submission.cells is not None:
                print(f"{student}, {name}: ", end="", flush=True)
                _bring_up_to_date(submission.cells, released[name], course)
                notebook, repairs = repair(
                    submission.cells, released[name], submission.beside
                )
                record["notes"] = submission.notes + repairs
                _grade_one(course, student, name, notebook, record, timeout, force)
                print(record["status"])
            else:
                _note_absence(record, submission, others)
            course.save()
    return write_reports(course, loose)


def _students(course: Course, folder: Path) -> tuple[dict[str, list[Path]], list[str]]:
    folder = folder.resolve()
    if not folder.is_dir():
        raise CourseError(f"{folder} is not a folder.")
    written = [course.root, course.folder / "feedback"]
    if course.folder.is_relative_to(folder) or any(map(folder.is_relative_to, written)):
        raise CourseError(
            f"Grading writes to {course.folder}. Keep the submissions somewhere else."
        )
    students, loose = collect.students_in(folder)
    if not students:
        raise CourseError(
            f"{folder} has no student's folder. Lay it out as "
            "<student>/assignment-1.ipynb."
        )
    return students, loose


def _bring_up_to_date(
    cells: list[NotebookNode], released: NotebookNode, course: Course
) -> None:
    """A cell that the instructor has since corrected was not edited by the student."""
    current = {cell.id: cell.source for cell in released.cells}
    for cell in cells:
        if digest([cell.name, cell.source]) in course.released_cells:
            cell.source = current.get(cell.name, cell.source)


def _note_absence(
    record: dict[str, Any], unreadable: collect.Submission | None, others: list[str]
) -> None:
    """Say why there is nothing to grade. An earlier grade stands."""
    earlier = "digest" in record
    if unreadable:
        kept = ["the score is for an earlier file"] if earlier else []
        record["status"] = _status("unreadable", unreadable.notes + kept)
    elif earlier:
        record["status"] = _status("graded earlier", record["notes"])
    elif others:
        record["status"] = _status("missing", [f"found only {', '.join(others[:5])}"])


def _grade_one(
    course: Course,
    student: str,
    name: str,
    notebook: NotebookNode,
    record: dict[str, Any],
    timeout: int,
    force: bool,
) -> None:
    identity = collect.student_id(student)
    inputs = digest([notebook, course.read("source", name)])
    current = (
        record.get("digest") == inputs
        and course.graded(name, identity) is not None
        and record.get("stopped_at") in (None, timeout)
    )
    if force or not current:
        write_notebook(notebook, course.path("submitted", name, identity))
        try:
            _autograde(course, identity, name, notebook, record, timeout)
        except NbGraderException:
            record.pop("digest", None)
            record["status"] = "failed: nbgrader could not grade it, see grading.log"
            return
        record["digest"] = inputs
    outcome = course.read("autograded", name, identity).metadata
    stopped = outcome["stopped"]
    record["notes"] += outcome.get("notes", [])
    record["stopped_at"] = timeout if stopped else None
    for what in sorted(set(stopped.values())):
        cells = ", ".join(cell for cell in stopped if stopped[cell] == what)
        record["notes"].append(f"{what} ({cells})")
    record["status"] = _status("graded", record["notes"])


def _autograde(
    course: Course,
    identity: str,
    name: str,
    notebook: NotebookNode,
    record: dict[str, Any],
    timeout: int,
) -> None:
    """Run the notebook. A mark stays, and is reopened only if its answer changed."""
    with course.gradebook() as gradebook:
        settled = {
            (grade.name, grade.auto_score)
            for grade in _grades(gradebook, name, identity)
            if not grade.needs_manual_grade
        }
    config = Config()
    config.CarefulExecute.timeout = timeout
    config.Autograde.autograde_preprocessors = [
        CarefulExecute,
        steps.SaveAutoGrades,
        steps.CheckCellMetadata,
    ]
    course.convert(Autograde, name, identity, config)

    before = record.get("answers", {})
    record["answers"] = now = _written_answers(notebook)
    with course.gradebook() as gradebook:
        for grade in _grades(gradebook, name, identity):
            # nbgrader has just reopened every manual mark.
            same_score = (grade.name, grade.auto_score) in settled
            if same_score and before.get(grade.name) == now.get(grade.name):
                grade.needs_manual_grade = False
        gradebook.db.commit()


def _written_answers(notebook: NotebookNode) -> dict[str, str]:
    """Digest each written answer, with the experiment that is marked along with it."""
    answers, work = {}, []
    for cell in notebook.cells:
        if role(cell) in ("experiment", "written"):
            work += [cell.source, cell.get("attachments")]
        if role(cell) == "written":
            answers[cell.id], work = digest(work), []
    return answers


def _grades(gradebook: Gradebook, name: str, identity: str) -> Iterable[Any]:
    try:
        return gradebook.find_submission_notebook(name, name, identity).grades
    except MissingEntry:
        return []


def _status(word: str, notes: list[str]) -> str:
    return f"{word}: {'; '.join(notes)}" if notes else word
