"""Run the coursework commands: ``python book/coursework/manage.py --help``."""

import io
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "_ext"))
    from coursetools.commands import main

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A console may lack a name's letters.
    sys.exit(main())
