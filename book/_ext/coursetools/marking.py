"""Open nbgrader's pages for marking the written answers."""

import subprocess
import sys
from contextlib import suppress

from coursetools.course import Course, CourseError


def serve(course: Course, jupyter_options: list[str]) -> int:
    if not course.students:
        raise CourseError(f"Nothing has been graded in {course.folder}. Grade first.")
    print("When you have finished, press Ctrl-C and grade again to update the sheet.")
    command = [
        sys.executable,
        "-m",
        "jupyterlab",
        "--LabApp.default_url=/formgrader/gradebook",
    ]
    with subprocess.Popen([*command, *jupyter_options], cwd=course.root) as server:
        while server.poll() is None:
            with suppress(KeyboardInterrupt):  # Jupyter gets it too, and asks.
                server.wait()
    return server.returncode
