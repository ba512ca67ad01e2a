"""Run the published notebooks and the assignments' solutions where readers run them.

Each environment is new, and holds the published wheel with the oldest or the newest
packages that it allows. The exit status is 1 after any error, or any deprecation or
future warning that a notebook or the library causes. The effort is quick unless
SMALLSAMPLE_EFFORT is full; then a failed check is an error too.
"""

import argparse
import os
import shutil
import subprocess
import sys
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from uv import find_uv_bin

from booktools.contents import ROOT, SITE
from booktools.downloads import FOLDER
from coursetools.authoring.sources import assignments, master

# The newest is the last Python for which all of the library's packages have wheels.
PYTHONS = {"oldest": "3.11", "newest": "3.14"}
# Colab's kernel. It imports its own chardet, which is older than the library asks for.
COLAB = "ipython==7.34.0", "ipykernel==6.17.1", "chardet==5.2.0"
WATCHER = Path(__file__).with_name("deprecations.py").read_text(encoding="utf-8")


def install(environment: str, wheel: Path, folder: Path) -> str:
    """Make an environment in the folder, list its packages, and return its Python."""

    def uv(*arguments: str | Path) -> str:
        command = [find_uv_bin(), "--quiet", *arguments]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"uv could not make the {environment} environment.")
        return done.stdout

    uv("venv", "--no-project", "--python", PYTHONS[environment], folder)
    add = "pip", "install", "--python", folder
    if environment == "oldest":
        uv(*add, "--resolution", "lowest-direct", "-r", ROOT / "pyproject.toml", wheel)
        uv(*add, *COLAB)
    else:
        uv(*add, wheel, "ipykernel")
    print(*uv("pip", "list", "--python", folder, "--format", "freeze").split())
    return str(shutil.which("python", path=folder / Path(sys.executable).parent.name))


def faults(notebook: NotebookNode, python: str, effort: str) -> list[str]:
    """Run a notebook in an empty folder; return our warnings, and its error if any."""
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    assert manager.kernel_spec
    manager.kernel_spec.argv = [python, *manager.kernel_spec.argv[1:]]
    private = "PYTHON", "SMALLSAMPLE_", "NUMBA_", "MPLBACKEND"
    variables = {k: v for k, v in os.environ.items() if not k.startswith(private)}
    variables |= {"SMALLSAMPLE_EFFORT": effort, "SMALLSAMPLE_CHECKS": "raise"}
    variables["PYDEVD_DISABLE_FILE_VALIDATION"] = "1"  # An old kernel's noise.
    with TemporaryDirectory() as folder, TemporaryDirectory() as profile:
        variables["IPYTHONDIR"] = profile
        if os.name == "posix":  # A new kernel warns of TCP.
            manager.transport, manager.ip = "ipc", str(Path(profile, "socket"))
        (log := Path(profile, "warnings.txt")).touch()
        watch = f"{WATCHER}\nwatch(Path({str(log)!r}))"
        notebook = deepcopy(notebook)
        notebook.cells.insert(0, nbformat.v4.new_code_cell(f"exec({watch!r}, {{}})"))
        client = NotebookClient(notebook, manager, timeout=1800)
        errors = []
        try:
            client.execute(cwd=folder, env=variables, cleanup_kc=True)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            errors.append(str(error))
        return [*dict.fromkeys(log.read_text(encoding="utf-8").splitlines()), *errors]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="booktools.versions", description=__doc__)
    published = Path(os.environ.get("SMALLSAMPLE_SITE", SITE), FOLDER).resolve()
    if not (wheel := next(published.glob("*.whl"), None)):
        parser.error("the site is not built; run `make book` first")
    notebooks = {p.stem: nbformat.read(p, 4) for p in sorted(published.glob("*.ipynb"))}
    notebooks |= {name: master(name) for name in assignments()}
    parser.add_argument("--environments", nargs="+", choices=PYTHONS, default=PYTHONS)
    parser.add_argument(
        "--chapters", nargs="+", choices=notebooks, default=notebooks, metavar="NAME"
    )
    options = parser.parse_args(arguments)
    effort = os.environ.get("SMALLSAMPLE_EFFORT") or "quick"
    failed = []
    for environment in options.environments:
        print(f"The {environment} packages, Python {PYTHONS[environment]}:", flush=True)
        with TemporaryDirectory() as folder:
            python = install(environment, wheel, Path(folder))
            for name in options.chapters:
                print(f"Running {name} ({environment}, {effort} effort)", flush=True)
                if found := faults(notebooks[name], python, effort):
                    print(*found, sep="\n", flush=True)
                    failed.append(f"{name} ({environment})")
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")
    print(f"No error and no deprecation of ours, at {effort} effort.")


if __name__ == "__main__":
    main()
