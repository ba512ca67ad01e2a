import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

from booktools.browser import NO_BROWSER, find_chromium
from booktools.contents import ROOT, SITE

ROOT_FILES = "_config.yml", "pyproject.toml", "README.md", "LICENSE"
FRONT_MATTER = """\
---
jupytext: {text_representation: {extension: .md, format_name: myst}}
kernelspec: {name: python3, display_name: Python 3, language: python}
---
"""
FRONT_PAGE = """\
(front)=
# Front

A third is {result}`third`. {claim}`tk-table2` in {share-today}`tk-table2` of the cases.

```{replication-table} tk-table2
```

```{exhibit} a-line
It rises to {result}`third`.
```

```{exhibit} a-table
One part.
```
"""


class SmallBook:
    """A book with the real settings, a copy of the library and a few given pages."""

    def __init__(self, folder):
        self.folder = folder
        self.html = folder / "_build/html"
        self.library = folder / "lib/smallsample"
        skip = shutil.ignore_patterns("__pycache__")
        for part in ("lib", "book/_ext", "book/_static", "book/coursework/coursetools"):
            shutil.copytree(ROOT / part, folder / part, ignore=skip)
        for part in (*ROOT_FILES, "book/references.bib"):
            shutil.copy(ROOT / part, folder / part)

    def write(self, **pages):
        """Write the pages; the first is the front page."""
        for name, text in pages.items():
            front = FRONT_MATTER if "{code-cell}" in text else ""
            (self.folder / f"book/{name}.md").write_text(front + text, encoding="utf-8")
        root, *rest = pages
        chapters = ", ".join(f"{{file: book/{name}}}" for name in rest)
        toc = f"format: jb-book\nroot: book/{root}\n"
        if rest:
            toc += f"parts: [{{caption: Part, numbered: 2, chapters: [{chapters}]}}]\n"
        (self.folder / "_toc.yml").write_text(toc, encoding="utf-8")

    def build(self, *options, effort="full", **environment):
        program = shutil.which("jupyter-book", path=Path(sys.executable).parent)
        settings = {
            "SMALLSAMPLE_EFFORT": effort,
            "PYTHONPATH": str(self.library.parent),
            "PYTHONUTF8": "1",
            "GITHUB_REPOSITORY": "",
            "SMALLSAMPLE_SITE_URL": "",
            **environment,
        }
        return subprocess.run(
            [program or "jupyter-book", "build", ".", *options],
            cwd=self.folder,
            env=os.environ | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def read(self, path):
        return (self.html / path).read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def new_book(tmp_path_factory):
    def make(**pages):
        book = SmallBook(tmp_path_factory.mktemp("book"))
        book.write(**pages)
        return book

    return make


@pytest.fixture(scope="session")
def sample_book(new_book):
    """A quick build of one chapter that uses each of the book's constructs."""
    sample = Path(__file__).with_name("sample-chapter.txt")
    book = new_book(
        front=FRONT_PAGE,
        sample=sample.read_text(encoding="utf-8"),
        **{
            name: (ROOT / f"book/reference/{name}.md").read_text(encoding="utf-8")
            for name in ("report", "bibliography")
        },
    )
    # A user's own backend must not cost the pages their figures.
    result = book.build("-W", "--keep-going", effort="quick", MPLBACKEND="Agg")
    assert result.returncode == 0, result.stdout
    return book


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def serve():
    """Serve a folder on this machine, and return its address."""
    servers = []

    def start(folder):
        handler = partial(QuietHandler, directory=folder)
        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=servers[-1].serve_forever, daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def unavailable(reason):
    """Skip, unless this run is one that must include the site's tests."""
    (pytest.fail if os.environ.get("SMALLSAMPLE_REQUIRE_SITE") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def site():
    """The folder of the built book."""
    folder = Path(os.environ.get("SMALLSAMPLE_SITE", SITE)).resolve()
    if not (folder / "claims.json").exists():
        unavailable("the site is not built; run `make book` first")
    return folder


@pytest.fixture(scope="session")
def chromium():
    return find_chromium() or unavailable(NO_BROWSER)


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive its tests.
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """Open a file or a URL. A console error or an outside request fails the test."""
    contexts, problems = [], []

    def open_(address, *, width=1280, scheme="light", touch=False, javascript=True):
        url = address.resolve().as_uri() if isinstance(address, Path) else address
        context = browser.new_context(
            viewport={"width": width, "height": 900},
            color_scheme=scheme,
            has_touch=touch,
            java_script_enabled=javascript,
        )
        contexts.append(context)

        def refuse(route):
            problems.append(f"outside request: {route.request.url}")
            route.abort()

        def log(message):
            if message.type == "error":
                problems.append(f"{message.text} {message.location['url']}")

        context.route(
            lambda u: urlsplit(u).netloc not in ("", urlsplit(url).netloc), refuse
        )
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("console", log)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(url)
        if javascript:
            page.evaluate("window.MathJax?.startup?.promise")
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture(scope="session")
def axe():
    """List axe-core's serious findings in our own content, not the theme's frame."""

    def check(page, *, rules=None):
        options = {"resultTypes": ["violations"], "preload": False} | (
            {"runOnly": rules} if rules else {}
        )
        ours = "article.bd-article" if page.query_selector(".bd-article") else "body"
        return [
            f"{violation['id']}: {node['html'][:150]}: {node['failureSummary']}"
            for violation in Axe().run(page, ours, options).response["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]

    return check
