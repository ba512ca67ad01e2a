"""The downloaded notebooks in a real JupyterLab, on a server of the test's own."""

import json
import os
import socket
import subprocess
import sys
import time
from urllib.parse import urlencode

import nbformat
import pytest
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_markdown_cell, new_notebook

from booktools.cells import live_prose
from booktools.downloads import KERNEL, preamble

FIGURES = ["grid", "terms", "margin", "outlier"]
ARROWS = ["ArrowLeft", "ArrowLeft", "ArrowDown", "ArrowRight", "ArrowUp"]


@pytest.fixture(scope="module")
def open_in_lab(browser, tmp_path_factory):
    home = tmp_path_factory.mktemp("lab")
    folders = "CONFIG", "DATA", "RUNTIME"
    env = os.environ | {f"JUPYTER_{k}_DIR": str(home / k) for k in folders}
    (home / "DATA").mkdir()
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--port=8960",  # The marking test's server may be starting on the usual one.
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=home, env=env
    )

    def open_(name, cells):
        path = home / f"{name}.ipynb"
        nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), path)
        NotebookNotary(data_dir=env["JUPYTER_DATA_DIR"]).sign(nbformat.read(path, 4))
        for _ in range(1200):
            if list(home.glob("RUNTIME/jpserver-*-open.html")):
                break
            assert server.poll() is None
            time.sleep(0.1)
        (record,) = home.glob("RUNTIME/jpserver-*.json")
        info = json.loads(record.read_bytes())
        for _ in range(1200):  # It writes those files before it listens.
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", info["port"])) == 0:
                    break
            time.sleep(0.1)
        page = browser.new_page(viewport={"width": 1280, "height": 1400})
        page.set_default_timeout(120_000)
        query = urlencode({"token": info["token"]})
        page.goto(f"{info['url']}lab/workspaces/{name}/tree/{path.name}?{query}")
        page.wait_for_selector(".jp-Notebook .jp-Cell")
        return page

    yield open_
    server.terminate()
    server.wait()


def cell_with_figure(site, kind):
    for path in sorted(site.glob("notebooks/*.ipynb")):
        for cell in nbformat.read(path, 4).cells:
            for output in cell.get("outputs", []):
                html = output.get("data", {}).get("text/html", "")
                if f'data-figure="{kind}"' in html:
                    return cell
    raise LookupError(kind)


@pytest.mark.parametrize("kind", FIGURES)
def test_arrow_keys_move_a_figure_and_leave_the_notebook_alone(site, open_in_lab, kind):
    cells = [
        new_markdown_cell("# Above"),
        cell_with_figure(site, kind),
        new_markdown_cell("# Below"),
    ]
    with open_in_lab(kind, cells) as page:
        figure = page.locator(".mv-live")
        figure.locator("[data-value]").first.wait_for()
        states = {figure.inner_html()}
        for control in figure.locator("input, button, [tabindex]").all():
            control.focus()
            for key in [*ARROWS, "Space"]:
                page.keyboard.press(key)
                states.add(figure.inner_html())
                assert figure.evaluate("live => live.contains(document.activeElement)")
                assert figure.is_visible()
        assert len(states) > 1


def test_prose_follows_the_run_and_its_values_stay_text(open_in_lab):
    odd = "$1 *and* $2 <b>|`x`"
    text = live_prose("With $n$ rows: CUT-value-0-.", {0: (repr(odd), "old")})
    with open_in_lab("prose", [*preamble(), text]) as page:
        output = page.locator(".jp-OutputArea .jp-RenderedMarkdown")
        output.get_by_text("rows: old.").wait_for()
        assert not page.locator(".jp-CodeCell .cm-content:visible").count()
        page.wait_for_selector(".jp-Notebook-ExecutionIndicator[data-status=idle]")
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.click(".lm-Menu [data-command='runmenu:run-all']")
        output.get_by_text(f"rows: {odd}.").wait_for()
        output.locator("mjx-container").first.wait_for()
        assert output.locator("mjx-container").count() == 1


def test_a_question_is_answered_by_keyboard(sample_book, open_in_lab):
    notebook = nbformat.reads(sample_book.read("notebooks/sample.ipynb"), 4)
    cells = [cell for cell in notebook.cells if "Question 1." in cell.source]
    with open_in_lab("question", cells) as page:
        first, second, third = (
            page.locator(".jp-Cell details").nth(n) for n in range(3)
        )
        first.locator("summary mjx-container").wait_for()
        assert first.locator("summary em").inner_text() == "alchemist"
        assert third.inner_text().strip() == "C. x_i <b> 0 costs $1 or $2"
        first.locator("summary").focus()
        page.keyboard.press("Tab")
        page.keyboard.press("Space")
        assert "Right. See Theorem 1.1." in second.inner_text()
        assert "Wrong." not in page.inner_text(".jp-Notebook")
