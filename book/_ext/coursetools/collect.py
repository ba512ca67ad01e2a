"""Find each student's notebooks in a folder of submissions, which is only read."""

import hashlib
import json
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode, from_dict

from coursetools.sources import role

MAX_MEGABYTES = 50
JUNK = ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


@dataclass
class Submission:
    """What a student handed in for one assignment; `cells` is None if unreadable.

    `beside` holds the other files, by their paths from the notebook's folder.
    """

    file: str
    cells: list[NotebookNode] | None
    notes: list[str] = field(default_factory=list)
    beside: dict[str, bytes] = field(default_factory=dict)


def readable(name: str) -> str:
    """Return a file's name as printable text, with its accents in one form."""
    name = unicodedata.normalize("NFC", name)
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)


def student_id(name: str) -> str:
    """Return an id that is safe in nbgrader's paths, addresses and pages."""
    plain = re.sub(r"[^\w-]", "_", name)[:40]
    if plain == name:
        return name
    return f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def is_junk(name: str) -> bool:
    return name.startswith(".") or name in JUNK


def students_in(folder: Path) -> tuple[dict[str, list[Path]], list[str]]:
    """Return each student's folders, and the names of files that are in none."""
    students, loose = defaultdict(list), []
    for path in sorted(folder.iterdir()):
        if is_junk(path.name):
            continue
        if path.is_dir():
            students[readable(path.name)].append(path)
        else:
            loose.append(readable(path.name))
    return students, loose


def submissions_in(
    folders: list[Path], released: dict[str, NotebookNode]
) -> tuple[dict[str, Submission], list[str]]:
    """Return a student's work by assignment, and the files that match none."""
    found, others = defaultdict(list), []
    for folder in folders:
        for path in sorted(folder.rglob("*")):
            inside = path.relative_to(folder)
            if path.is_dir() or any(map(is_junk, inside.parts)):
                continue
            file = readable(inside.as_posix())
            if ".ipynb" not in path.name.lower():
                others.append(file)
                continue
            try:
                submission = Submission(file, read_cells(path, folder))
                submission.beside = _files_beside(path)
            except ValueError as error:
                submission = Submission(file, None, [f"{file} {error}"])
            if name := _assignment_of(submission, released):
                found[name].append(submission)
            else:
                others.extend(submission.notes or [file])
    return {n: _choose(n, found[n], released[n]) for n in found}, others


def _files_beside(notebook: Path) -> dict[str, bytes]:
    paths = {p.relative_to(notebook.parent): p for p in notebook.parent.rglob("*")}
    return {
        inside.as_posix(): path.read_bytes()
        for inside, path in sorted(paths.items())
        if path.is_file()
        and not path.is_symlink()
        and path.suffix != ".ipynb"
        and not any(map(is_junk, inside.parts))
    }


def read_cells(path: Path, folder: Path) -> list[NotebookNode]:
    """Return each cell's name, type, text and pictures, or say what is wrong."""
    try:
        if not path.is_file() or not path.resolve().is_relative_to(folder.resolve()):
            raise ValueError("is not a file within the student's folder")
        if path.stat().st_size > MAX_MEGABYTES * 10**6:
            raise ValueError(f"is larger than {MAX_MEGABYTES} MB")
        content = path.read_bytes()
    except OSError as error:
        raise ValueError(f"cannot be opened ({error.strerror})") from error
    if not content.strip():
        raise ValueError("is empty")
    try:
        return [_plain_cell(cell) for cell in json.loads(content)["cells"]]
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
    ) as error:
        raise ValueError("is corrupt, or is not a notebook") from error


def _plain_cell(cell: dict) -> NotebookNode:
    marks = (cell.get("metadata") or {}).get("nbgrader")
    name = marks.get("grade_id") if isinstance(marks, dict) else None
    source = "".join(cell["source"]).replace("\r\n", "\n")
    pictures = {
        file: {kind: "".join(data) for kind, data in bundle.items()}
        for file, bundle in (cell.get("attachments") or {}).items()
    }
    return from_dict(
        {
            "name": str(name or cell.get("id")),
            "cell_type": str(cell["cell_type"]),
            "source": source.encode(errors="replace").decode(),
            "attachments": pictures,
        }
    )


def _assignment_of(
    submission: Submission, released: dict[str, NotebookNode]
) -> str | None:
    """Go by the cells' names, since files get renamed; failing that, by the file's."""
    names = {cell.name for cell in submission.cells or []}
    shared = {n: len(names & {c.id for c in nb.cells}) for n, nb in released.items()}
    if any(shared.values()):
        return max(shared, key=shared.__getitem__)
    number = re.search(r"assignment[\W_]*(\d+)", Path(submission.file).name.lower())
    name = f"assignment-{int(number[1])}" if number else None
    return name if name in released else None


def _choose(name: str, files: list[Submission], released: NotebookNode) -> Submission:
    """Prefer the properly named file if it holds any work, and else the fullest."""
    stubs = {cell.source for cell in released.cells}
    answers = {c.id for c in released.cells if role(c) and c.metadata.nbgrader.solution}

    def merit(file: Submission) -> tuple[bool, bool, int, bool]:
        new = [cell for cell in file.cells or [] if cell.source not in stubs]
        proper = file.file == f"{name}.ipynb"
        answered = sum(cell.name in answers for cell in new)
        return file.cells is not None, proper and bool(new), answered, proper

    best = max(files, key=merit)
    if best.cells is not None and best.file != f"{name}.ipynb":
        best.notes.append(f"submitted as {best.file}")
    for other in files:
        if other is not best:
            best.notes.extend(other.notes or [f"another copy not graded: {other.file}"])
    return best
