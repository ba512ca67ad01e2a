"""Copy the built notebooks to a reader's folder: ``python -m booktools.lab FOLDER``."""

import argparse
import hashlib
import json
import zipfile
from importlib.resources.abc import Traversable
from pathlib import Path

from booktools.contents import SITE

LEDGER = ".as-copied.json"


def copy_notebooks(source: Traversable, target: Path) -> list[str]:
    """Copy what is missing or was never edited. Return the names that were kept."""
    target.mkdir(parents=True, exist_ok=True)
    ledger = target / LEDGER
    copied = json.loads(ledger.read_bytes()) if ledger.exists() else {}
    kept = []
    for original in sorted(source.iterdir(), key=lambda path: path.name):
        copy = target / original.name
        if copy.exists() and _digest(copy) != copied.get(copy.name):
            kept.append(copy.name)
        else:
            copy.write_bytes(original.read_bytes())
            copied[copy.name] = _digest(copy)
    ledger.write_text(json.dumps(copied, indent=2), encoding="utf-8")
    return kept


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    built = zipfile.Path(SITE / "notebooks.zip", "notebooks/")
    for name in copy_notebooks(built, parser.parse_args().folder):
        print(f"Kept your {name}. Delete or rename it to get the book's version.")
