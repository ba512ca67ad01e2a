"""Record a graded course. Run it with the release's ``book/_ext`` on the path."""

import shutil
import tempfile
from pathlib import Path

import pytest

ARCHIVE = Path(__file__).resolve().with_name("released-course")
FIRST, SECOND = (f"Student Two_{n}_assignsubmission_file" for n in (702, 802))


def record(term):
    term.submit("student-one", term.notebook())
    term.submit(FIRST, term.notebook(half="def half(x):\n    return x"))
    term.submit(SECOND, term.notebook(2), "assignment-2.ipynb")
    term.grade()
    term.mark("student-one", 3.5, "Name the law.")
    term.mark(FIRST, 2, "Too brief.")
    term.mark(FIRST, 1, cell="half-test")
    term.mark(SECOND, 4, "Much better.", number=2)
    with term.course.gradebook() as gradebook:
        name = "assignment-1"
        work = gradebook.find_submission_notebook(name, name, "student-one")
        work.late_submission_penalty = 1
        gradebook.db.commit()
    term.grade()
    (term.course.root / "grading.log").unlink(missing_ok=True)  # It holds local paths.
    term.folder.rename(term.folder.with_name("course"))


if __name__ == "__main__":
    import conftest  # Importable only when this file is the script.

    conftest.COURSE = "first release"  # It could not open a folder with % in its name.
    with tempfile.TemporaryDirectory() as scratch:
        record(conftest.small_term(Path(scratch), pytest.MonkeyPatch(), assignments=2))
        shutil.make_archive(ARCHIVE, "zip", scratch)
