"""Find the work that a later release has left behind, and bring it up to date."""

from copy import deepcopy

from nbformat import NotebookNode

from coursetools.authoring import sources
from coursetools.course import Course, digest
from coursetools.platforms.collect import student_id


def students(course: Course) -> dict[str, list[str]]:
    """Return, by assignment, those whose scores come from an earlier release."""
    found = {
        name: [s for s in sorted(course.students) if is_stale(course, s, name)]
        for name in course.assignments
    }
    return {name: found[name] for name in found if found[name]}


def is_stale(course: Course, student: str, name: str) -> bool:
    """Work is stale too if its grading was interrupted."""
    notebook = course.kept("submitted", name, student_id(student))
    if notebook is None:
        return False
    graded = course.students[student].get(name, {}).get("digest")
    is_whole = course.graded(name, student_id(student)) is not None
    return graded != inputs(course, name, notebook) or not is_whole


def inputs(course: Course, name: str, notebook: NotebookNode) -> str:
    """Digest all that a score depends on."""
    return digest([notebook, course.read("source", name)])


def update_cells(
    course: Course, cells: list[NotebookNode], released: NotebookNode, key: str
) -> None:
    """A cell that the instructor has since corrected was not edited by the student.

    ``cell[key]`` is a cell's name.
    """
    current = {cell.id: cell.source for cell in released.cells}
    for cell in cells:
        if digest([cell[key], cell.source]) in course.released_cells:
            cell.source = current.get(cell[key], cell.source)


def updated_copy(
    course: Course, student: str, name: str, released: NotebookNode
) -> NotebookNode:
    """Return the course's own copy of earlier work, fitted to the present release."""
    notebook = course.read("submitted", name, student_id(student))
    update_cells(course, notebook.cells, released, "id")
    current = {cell.id: cell for cell in released.cells}
    for cell in filter(sources.role, notebook.cells):
        cell.metadata.nbgrader = deepcopy(current[cell.id].metadata.nbgrader)
    return notebook


def note_unreleased_changes(course: Course) -> None:
    graded = {name for _, name, _ in course.graded_records()}
    for name in sorted(graded.intersection(sources.assignments())):
        # Prose affects no grade, and its pictures vary with Matplotlib's version.
        now, then = (
            [cell for cell in notebook.cells if sources.role(cell)]
            for notebook in (
                sources.master(name, course.seed),
                course.read("source", name),
            )
        )
        if now != then:
            course.notices.append(
                f"The source of {name} has changed, and these grades do not use the "
                "change. To use it, release again and grade again."
            )
