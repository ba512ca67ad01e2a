"""Publish each chapter as a notebook, and an archive of all with the library.

A notebook in the archive links to its neighbors. One that is downloaded alone has none,
so it links to the published site, or else names what it would have linked to.
"""

import re
import tomllib
import zipfile
from functools import partial
from html import escape
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urldefrag, urljoin

import nbformat
from docutils import nodes
from hatchling.builders.wheel import WheelBuilder
from nbformat.v4 import new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from booktools.cells import folded
from booktools.contents import ROOT, reading_order
from booktools.flatten import flatten
from booktools.hosting import launch_links, site_url
from booktools.report import QUICK_NOTICE
from booktools.values import expressions
from booktools.verdicts import code_cells, executed_notebook
from booktools.writing import after_writing
from smallsample import __version__
from smallsample.claims.run import is_quick

FOLDER, ARCHIVE, CONTENTS = "notebooks", "notebooks.zip", "README.ipynb"
WHEEL = f"smallsample-{__version__}-py3-none-any.whl"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}

NOTE = """\
*From the book* Small Samples, Simple Classifiers. *Change a setting and run all \
cells: the numbers in the text follow your run, and a notice appears where a \
statement no longer holds. The opening answer and the captions are for the book's \
settings. A figure that moves shows a still picture until you run its cell.*"""

# It keeps no state, so it also judges a rerun, or a reader's own `%pip install`.
INSTALL = """\
def _prepare(version, packages):
    import importlib.metadata
    import importlib.util
    import re
    import subprocess
    import sys

    def numbers(text):
        return [int(part) for part in re.findall(r"\\d+", text)[:3]]

    def installed(package):
        found = importlib.metadata.distributions(name=package)
        return next((each.version for each in found), "0")

    is_missing = importlib.util.find_spec("smallsample") is None
    if is_missing or numbers(installed("smallsample")) < numbers(version):
{obtain}

    # Colab imports chardet 5 at startup. It is plain Python, so it can be forgotten.
    if getattr(sys.modules.get("chardet"), "__version__", "").startswith("5."):
        for name in [name for name in sys.modules if name.split(".")[0] == "chardet"]:
            del sys.modules[name]

    for package in packages.split():
        module = package.replace("scikit-learn", "sklearn").replace("-", "_")
        new = installed(package)
        old = getattr(sys.modules.get(module), "__version__", new)
        if numbers(old) != numbers(new):
            raise RuntimeError(
                "Restart the kernel (in Colab: Runtime > Restart session), and run "
                f"all cells again. It had imported {{package}} {{old}} before {{new}} "
                "was installed."
            )


_prepare({version!r}, {packages!r})"""

FETCH = """\
        wheel = {wheel!r}
        print("Installing", wheel)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", wheel]
        done = subprocess.run(pip, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise RuntimeError("Could not install the book's library.\\n" + done.stderr)
        importlib.invalidate_caches()"""

ASK = f"""\
        raise ModuleNotFoundError(
            "This notebook needs the book's library, {__version__} or newer. Unpack "
            "{ARCHIVE} from the book's site, and in that folder run: "
            "%pip install {WHEEL}\\n"
            "Or, in a copy of the book's repository, run: pip install ."
        )"""


def install_cell(site: str | None) -> str:
    """Code that installs the library from the site, or else says how to install it."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    needs = {
        re.split(r"[^\w-]", text)[0] for text in project["project"]["dependencies"]
    }
    return INSTALL.format(
        obtain=FETCH.format(wheel=f"{site}{FOLDER}/{WHEEL}") if site else ASK,
        version=__version__,
        packages=" ".join(["smallsample", *sorted(needs)]),
    )


def notebook_names(env: BuildEnvironment) -> dict[str, str]:
    """The file name of each page's notebook, in reading order."""
    pages = reading_order(env.external_site_map)
    return {
        page: f"{PurePosixPath(page).name}.ipynb"
        for page in pages
        if "kernelspec" in env.metadata[page]
    }


def number_cells(app: Sphinx, doctree: nodes.document) -> None:
    """Record in the HTML which of the notebook's cells each one is."""
    for cell in code_cells(doctree):
        cell["classes"].append(f"cell-index-{cell['cell_index']}")


def folders(app: Sphinx) -> tuple[Path, Path]:
    """Where the single notebooks go, and where those for the archive wait."""
    return Path(app.outdir, FOLDER), Path(app.doctreedir, FOLDER)


def save(path: Path, cells: list[nbformat.NotebookNode]) -> None:
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # not random, so that builds can be compared
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=metadata), path)


def address(page: str, neighbors: dict[str, str], link: str) -> str | None:
    """Where a link from the page should lead in its notebook."""
    target = urljoin(f"{page}.html", link)
    other = urldefrag(target).url.removesuffix(".html")
    if other == page:
        return None
    site = site_url()
    return neighbors.get(other) or (site + target if site else None)


def preamble() -> list[nbformat.NotebookNode]:
    note = new_markdown_cell(f"{NOTE} **{QUICK_NOTICE}**" if is_quick() else NOTE)
    if site := site_url():
        title = "Install the book's library if it is missing or old"
    else:
        title = "Check that the book's library is installed"
    return [note, folded(title, install_cell(site))]


def publish(app: Sphinx, page: str, _: str, context: dict[str, Any], *__: Any) -> None:
    """Write the page's notebooks, and put the ways to run it under its title."""
    names = notebook_names(app.env)
    if page not in names or not (executed := executed_notebook(app.env, page)):
        return
    name = names[page]
    for folder, neighbors in zip(folders(app), ({}, names)):
        first, *rest = flatten(
            context["body"],
            executed,
            expressions(app.env, page),
            partial(address, page, neighbors),
        )
        save(folder / name, [first, *preamble(), *rest])

    files = {"Download the notebook": f"{FOLDER}/{name}", "All notebooks": ARCHIVE}
    links = [
        f'<a href="{escape(context["pathto"](path, 1))}" download>{text}</a>'
        for text, path in files.items()
    ]
    for text, url in launch_links(name).items():
        links.append(f'<a href="{escape(url)}">{text}</a>')
    bar = f'<p class="run-links">{" ".join(links)}</p>'
    context["body"] = context["body"].replace("</h1>", f"</h1>{bar}", 1)


def archive(app: Sphinx) -> None:
    chapters = "\n".join(
        f"- [{app.env.titles[page].astext()}]({name})"
        for page, name in notebook_names(app.env).items()
    )
    contents = (
        f"# {app.config.html_title}\n\nEach notebook runs alone. In reading order:\n\n"
        f"{chapters}\n\nThey need Python 3.11 or newer and the book's library, which "
        f"is in this folder. To install it, run `%pip install {WHEEL}` in a cell."
    )
    singles, together = folders(app)
    current = notebook_names(app.env).values()
    for path in [*singles.glob("*"), *together.glob("*")]:
        if path.name not in current:
            path.unlink()
    save(together / CONTENTS, [new_markdown_cell(contents)])
    singles.mkdir(exist_ok=True)
    list(WheelBuilder(str(ROOT)).build(directory=str(singles), versions=["standard"]))
    with zipfile.ZipFile(app.outdir / ARCHIVE, "w", zipfile.ZIP_DEFLATED) as bundle:
        for path in [*sorted(together.iterdir()), singles / WHEEL]:
            bundle.write(path, f"{FOLDER}/{path.name}")


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", number_cells)
    app.connect("html-page-context", publish, priority=600)
    after_writing(app, archive)
