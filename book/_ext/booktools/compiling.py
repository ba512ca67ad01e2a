"""Compile the common kernels before the chapters start, half on each core.

Two chapters that ran at once would each compile the same kernels. Any kernel left out
here is compiled by the first chapter that calls it.
"""

import subprocess
import sys
from pathlib import Path

from sphinx.errors import ExtensionError
from sphinx.util import logging

import smallsample as ss

HALVES = ("estimators", "rules")


def compile_kernels() -> None:
    """Fill numba's cache from two new processes, since this one is about to fork."""
    logging.getLogger(__name__).info("Compiling the library, unless that is done...")
    command = [sys.executable, "-m", __name__]
    folder = Path(__file__).parents[1]
    children = [subprocess.Popen([*command, half], cwd=folder) for half in HALVES]
    statuses = [child.wait() for child in children]
    if any(statuses):
        raise ExtensionError("The library failed in a trial run; its error is above.")


def call_estimators() -> None:
    X, y = ss.grid_model([[0, 1], [1, 0]], sigma=0.2).sample(40, random_state=0)
    ss.ParzenHyperplane(random_state=0).fit(X, y)
    ss.ParzenPolynomial(random_state=0).fit(X, y)
    ss.grids.sample_traces((3, 3), 4, 1, random_state=0)


def call_rules() -> None:
    names = set(ss.rules.__all__) - {"Rule", "Tuned"}
    rules = {name: getattr(ss.rules, name)() for name in names}
    rules["spherical"] = ss.MixtureBayes()
    ss.chi_errors(rules, chi=1, repeats=2)


def load_kernels() -> None:
    """Bring the common kernels' machine code from the cache into this process."""
    call_estimators()
    call_rules()


if __name__ == "__main__":
    {"estimators": call_estimators, "rules": call_rules}[sys.argv[1]]()
