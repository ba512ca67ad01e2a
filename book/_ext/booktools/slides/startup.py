"""Run by each chapter's kernel as it starts: keep every figure that it shows.

A figure is pickled under the hash of its picture, by which ``book.py`` finds it.
The chapter's outputs are untouched, and this file leaves no name behind.
"""


def keep_figures() -> None:
    import base64
    import contextlib
    import hashlib
    import os
    import pickle
    from pathlib import Path
    from typing import Any

    from IPython import get_ipython

    folder = Path(os.environ["SMALLSAMPLE_FIGURES"])
    formatter = get_ipython().display_formatter
    plain_format = formatter.format

    def format_and_keep(shown: Any, *args: Any, **kwargs: Any) -> tuple[dict, dict]:
        data, metadata = plain_format(shown, *args, **kwargs)
        if "image/png" in data and hasattr(shown, "savefig"):
            name = hashlib.sha256(base64.b64decode(data["image/png"])).hexdigest()
            # A figure that will not pickle matters only to a deck that asks for it.
            with contextlib.suppress(pickle.PicklingError, AttributeError, TypeError):
                (folder / f"{name}.pickle").write_bytes(pickle.dumps(shown))
        return data, metadata

    formatter.format = format_and_keep


keep_figures()
del keep_figures
