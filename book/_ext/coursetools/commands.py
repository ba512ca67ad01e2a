"""Release the assignments, grade submissions, and mark the written answers."""

import argparse
import logging
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nbgrader.converters import NbGraderException
from traitlets.log import get_logger

from coursetools import marking
from coursetools.course import Course, CourseError, log
from coursetools.grade import DEFAULT_TIMEOUT, grade
from coursetools.release import release
from coursetools.sources import ROOT


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    options, extra = parser.parse_known_args(arguments)
    if extra and options.run is not _mark:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    options.extra = extra
    try:
        course = Course(options.course)
        with _logging_to(course.root / "grading.log"):
            return options.run(course, options)
    except (CourseError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
    except NbGraderException:
        print(f"nbgrader failed; see {course.root / 'grading.log'}", file=sys.stderr)
    except KeyboardInterrupt:
        print("\nStopped. Run the command again to go on.", file=sys.stderr)
    return 1


def _release(course: Course, options: argparse.Namespace) -> int:
    release(course, options.seed)
    print(f"Hand out (seed {course.seed}): {course.folder / 'release'}")
    print(f"Keep to yourself:  {course.folder / 'solutions'}")
    return 0


def _grade(course: Course, options: argparse.Namespace) -> int:
    rows = grade(
        course, options.submissions, timeout=options.timeout, force=options.force
    )
    counts = Counter(row["status"].partition(":")[0] for row in rows)
    waiting = sum(row["awaiting_marking"] > 0 for row in rows)
    print("\nRows: " + ", ".join(f"{n} {word}" for word, n in sorted(counts.items())))
    print(f"Notebooks that await marking: {waiting}")
    print(f"Grades:   {course.folder / 'grades.csv'}")
    print(f"Feedback: {course.folder / 'feedback'}")
    return int("failed" in counts)


def _mark(course: Course, options: argparse.Namespace) -> int:
    return marking.serve(course, options.extra)


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    """Send nbgrader's many messages to a file, which is made on the first of them."""
    handler = logging.FileHandler(
        path, encoding="utf-8", errors="backslashreplace", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    handler.addFilter(lambda record: not str(record.msg).startswith("Attribute '"))
    loggers = (log, get_logger())
    for logger in loggers:
        logger.addHandler(handler)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
        handler.close()


def _whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(f"must be a whole number, {least} or more")
        return int(text)

    return parse


def _folder(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("name a folder: make grade SUBMISSIONS=folder")
    return Path(text).expanduser()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True, dest="command")

    def command(name: str, run: Callable, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(run=run)
        sub.add_argument(
            "--course",
            type=_folder,
            default=ROOT / "_build" / "coursework",
            help="the folder for this term's files (default: _build/coursework)",
        )
        return sub

    sub = command("release", _release, "write the student notebooks and the solutions")
    sub.add_argument(
        "--seed",
        type=_whole_number(0),
        help="seeds the experiments (default: the course's seed, at first 0)",
    )
    sub = command("grade", _grade, "run the submissions; write grades and feedback")
    sub.add_argument(
        "submissions", type=_folder, help="a folder of <student>/<assignment>.ipynb"
    )
    sub.add_argument(
        "--timeout",
        type=_whole_number(1),
        default=DEFAULT_TIMEOUT,
        help="seconds allowed for one cell (default: %(default)s)",
    )
    sub.add_argument("--force", action="store_true", help="rerun unchanged work too")
    command("mark", _mark, "open nbgrader's marking pages; other options go to Jupyter")
    return parser
