"""Run every benchmark, and print the results as Markdown.

`make bench` starts from an empty numba cache, so that it can report compile times. The
book's build passes --brief: compiled kernels, and one round of each slow comparison.
"""

import argparse
import os
import platform
import re
import sys
import tempfile
from importlib import import_module, metadata
from pathlib import Path

import timing


def hardware():
    details = Path("/proc/cpuinfo")
    text = details.read_text(encoding="utf-8") if details.exists() else ""
    model = re.search(r"model name\s*: (.*)", text)
    packages = ("numba", "numpy", "scipy", "scikit-learn")
    return (
        f"Measured on {model[1] if model else platform.machine()} with "
        f"{os.cpu_count()} cores, {platform.system()}, Python "
        f"{platform.python_version()}, "
        + ", ".join(f"{name} {metadata.version(name)}" for name in packages)
        + "."
    )


def duration(seconds):
    seconds = float(f"{seconds:.2g}")
    text = f"{seconds:g} s" if seconds >= 1 else f"{1e3 * seconds:g} ms"
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def comparison(row, *, with_compile_time):
    target = row["target"]
    missed = ", missed" if target and row["ratio"] < target else ""
    compiling = {"Compiling": f"{row['compile_seconds']:.0f} s"}
    return {
        "Work": row["work"],
        "Peer": row["peer"],
        "Ours": duration(row["ours_seconds"]),
        "Peer's": duration(row["peer_seconds"]),
        "Ratio": f"**{row['ratio']:.{2 if row['ratio'] < 3 else 0}f}×**",
        "Target": f"{target}×{missed}" if target else "none",
        **(compiling if with_compile_time else {}),
    }


def print_table(title, rows):
    lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
    print(f"\n## {title}\n")
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--brief", action="store_true")
    timing.BRIEF = parser.parse_args().brief
    sys.stdout.reconfigure(encoding="utf-8")
    print(hardware(), flush=True)
    with tempfile.TemporaryDirectory() as empty:
        # These are read on import, so the benchmarks are imported only now.
        for pool in ("OMP", "OPENBLAS", "MKL"):
            os.environ[f"{pool}_NUM_THREADS"] = "1"
        os.environ["TQDM_DISABLE"] = "1"
        if not timing.BRIEF:
            os.environ["NUMBA_CACHE_DIR"] = empty
        modules = ("sweep", "cores", "parzen", "em")
        rows = [row for module in modules for row in import_module(module).run()]
        shown = [comparison(row, with_compile_time=not timing.BRIEF) for row in rows]
        print_table("Speed against the peers", shown)
        agreements = [{"Work": r["work"], "Check": r["agreement"]} for r in rows]
        print_table("Do the answers agree?", agreements)
        print_table("Growth", import_module("growth").run())
        print_table("Where the time goes", import_module("shares").run())


if __name__ == "__main__":
    main()
