"""What a student is told about a hidden test, which itself stays secret."""

import builtins

from nbformat import NotebookNode, v4
from nbgrader.preprocessors import ClearHiddenTests

from coursetools.course import log

REASONS = {
    "AssertionError": "The result was not the expected one.",
    "NotImplementedError": "A function that this test needs has not been written.",
    "NameError": "A name was not defined. Did an earlier cell fail?",
    "LibraryUsed": "The function called a library that this task rules out.",
}


def conceal(cell: NotebookNode, stopped: dict[str, str], resources: dict) -> None:
    """Leave only the test's title and the kind of failure; the log gets the rest.

    This also drops warnings, for which nbgrader would give a correct answer nothing.
    """
    ClearHiddenTests().preprocess_cell(cell, resources, 0)
    errors = [output for output in cell.outputs if output.output_type == "error"]
    if cell.id in stopped:
        return
    if not errors:
        cell.outputs = [v4.new_output("stream", name="stdout", text="Passed.")]
        return
    name, student = errors[0].ename, resources["nbgrader"]["student"]
    log.warning("%s failed %s: %s: %s", student, cell.id, name, errors[0].evalue)
    known = name if hasattr(builtins, name) or name == "LinAlgError" else "an error"
    cell.outputs = [
        error_output("Failed", REASONS.get(name, f"The code raised {known}."))
    ]


def error_output(name: str, message: str) -> NotebookNode:
    lines = [f"{name}. {message}"]
    return v4.new_output("error", ename=name, evalue=message, traceback=lines)
