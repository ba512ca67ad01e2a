"""Log the deprecation and future warnings that a notebook or the library causes.

`booktools.versions` runs this file inside each kernel, so it imports only the standard
library.
"""

import re
import sys
import warnings
from pathlib import Path
from traceback import walk_stack
from types import CodeType
from typing import Any

OURS = "notebook", "smallsample"
CARRIERS = "python", "joblib"  # They only pass on another's call.


def owner(filename: str) -> str:
    """The package that a file belongs to, or else "notebook" or "python"."""
    if package := re.search(r".*site-packages[/\\](\w+)", filename):
        return package[1]
    return "notebook" if re.search(r"ipykernel_\d+", filename) else "python"


def culprit(filename: str, stack: list[CodeType]) -> str:
    """Who caused a warning that names this file. The stack begins where it was issued.

    A warning should name its caller's file, but many of scikit-learn's name their own.
    So if a package names itself, blame whoever called that package.
    """
    named, issuer = owner(filename), stack[0]
    # Compiled code has no frame, so there the innermost frame is already the caller.
    names_itself = owner(issuer.co_filename) == named and "warn" in issuer.co_names
    if named in OURS or not names_itself:
        return named
    callers = (owner(code.co_filename) for code in stack)
    return next((name for name in callers if name not in (named, *CARRIERS)), named)


def watch(log: Path) -> None:
    # Unlike `showwarning`, this hook also sees what `catch_warnings` records.
    show = warnings._showwarnmsg  # type: ignore[attr-defined]

    def note(warning: Any) -> None:
        if re.search("Deprecat|Future", str(warning.category.__mro__)):
            stack = [frame.f_code for frame, _ in walk_stack(sys._getframe(1))]
            if (cause := culprit(warning.filename, stack)) not in OURS:
                return
            place = f"{Path(warning.filename).name}:{warning.lineno}"
            text = " ".join(str(warning.message).split())
            with log.open("a", encoding="utf-8") as file:
                name = warning.category.__name__
                print(f"{name} from {cause}, at {place}: {text}", file=file)
        show(warning)

    warnings._showwarnmsg = note  # type: ignore[attr-defined]
    for category in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):
        warnings.simplefilter("always", category)
