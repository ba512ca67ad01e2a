"""Where the book is published, as far as the build's environment tells."""

import os
from urllib.parse import quote

BRANCH = "notebooks"  # The Pages workflow pushes the notebooks here.


def repository() -> str | None:
    """``owner/name``, which GitHub sets for a workflow."""
    return os.environ.get("GITHUB_REPOSITORY") or None


def site_url() -> str | None:
    """The site's address with a final slash, or None if it has none yet."""
    if address := os.environ.get("SMALLSAMPLE_SITE_URL"):
        return address.rstrip("/") + "/"
    if not (full_name := repository()):
        return None
    owner, name = full_name.split("/")
    host = f"{owner.lower()}.github.io"
    return f"https://{host}/" if name.lower() == host else f"https://{host}/{name}/"


def launch_links(notebook: str) -> dict[str, str]:
    """The services that can open a notebook. Both read it from a repository."""
    if not (full_name := repository()):
        return {}
    place, notebook = quote(full_name), quote(notebook)
    return {
        "Open in Colab": (
            f"https://colab.research.google.com/github/{place}/blob/{BRANCH}/{notebook}"
        ),
        "Open in Binder": (
            f"https://mybinder.org/v2/gh/{place}/{BRANCH}?urlpath=lab/tree/{notebook}"
        ),
    }
