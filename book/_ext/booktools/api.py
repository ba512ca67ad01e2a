"""Fill the API page with every name that the library lists in an ``__all__``."""

import inspect
import pkgutil
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import Any

from sphinx.application import Sphinx

import smallsample

MARKER = "% Every public name goes here."

Context = dict[str, Any]


def public_names() -> Iterator[tuple[ModuleType, dict[str, Any]]]:
    """Yield each public module with the names that no shorter path has offered."""
    found = pkgutil.walk_packages(smallsample.__path__, "smallsample.")
    paths = ["smallsample", *(info.name for info in found if "._" not in info.name)]
    seen: set[tuple[str, int]] = set()
    for module in map(import_module, sorted(paths, key=lambda path: path.count("."))):
        members = {
            name: getattr(module, name) for name in vars(module).get("__all__", [])
        }
        members = {
            name: member
            for name, member in members.items()
            if not inspect.ismodule(member) and (name, id(member)) not in seen
        }
        seen |= {(name, id(member)) for name, member in members.items()}
        if members:
            yield module, members


def entry(name: str, member: Any) -> str:
    if inspect.isclass(member):
        return f".. autoclass:: {name}\n   :members:\n   :inherited-members: tuple"
    if callable(member):
        return f".. autofunction:: {name}"
    return f".. py:data:: {name}\n   :value: {member!r}"


def fill(app: Sphinx, page: str, source: list[str]) -> None:
    if MARKER not in source[0]:
        return
    sections = []
    for module, members in sorted(public_names(), key=lambda pair: pair[0].__name__):
        entries = [entry(name, member) for name, member in members.items()]
        body = "\n\n".join([f".. automodule:: {module.__name__}", *entries])
        sections.append(f"## `{module.__name__}`\n\n```{{eval-rst}}\n{body}\n```")
    source[0] = source[0].replace(MARKER, "\n\n".join(sections))


def skip_foreign(
    app: Sphinx, what: str, name: str, member: Any, *_: Any
) -> bool | None:
    """Leave out what a class inherits from scikit-learn or from a named tuple."""
    home = getattr(getattr(member, "fget", member), "__module__", None) or ""
    return None if home.startswith("smallsample") else True


def share_sidebars(
    made: dict[int, Any], app: Sphinx, page: str, _: str, context: Context, *__: Any
) -> None:
    """The library's hundred pages have one sidebar for each depth of folder."""
    if page.startswith("source/"):
        context["toctree"] = made.setdefault(page.count("/"), cache(context["toctree"]))


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", partial(share_sidebars, {}), priority=400)
    app.setup_extension("booktools.listings")
    app.setup_extension("booktools.uses")
    app.connect("source-read", fill)
    app.connect("autodoc-skip-member", skip_foreign)
