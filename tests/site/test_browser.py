"""Every page in Chromium. `open_page` fails on console errors and outside requests."""

import re

import pytest

from booktools.contents import pages
from booktools.parsing import without_colors

every_page = pytest.mark.parametrize("name", pages())

# MathJax leaves a formula as text, marks it as an error, or shows a macro in red.
BAD_MATH = """[...document.querySelectorAll(".bd-article .math")]
  .filter(math => !math.querySelector("mjx-container svg")
    || math.querySelector("[data-mjx-error], [data-mml-node=mtext][fill=red]"))
  .map(math => math.textContent)"""

# Too wide for the screen, and in no box that scrolls.
CUT_OFF = """[...document.querySelectorAll("article :is(p, table, img, svg, pre, a)")]
  .filter(element => {
    if (element.getBoundingClientRect().right <= innerWidth + 1) return false;
    for (let box = element; box.closest("article"); box = box.parentElement)
      if (getComputedStyle(box).overflowX == "auto"
        && box.getBoundingClientRect().right <= innerWidth + 1) return false;
    return true;
  }).map(element => element.outerHTML.slice(0, 200))"""

SCROLLS = """[...document.querySelectorAll(".bd-article *")]
  .filter(box => box.checkVisibility() && getComputedStyle(box).overflowX == "auto"
    && box.scrollWidth > box.clientWidth + 2)
  .map(box => box.outerHTML.slice(0, 100) + box.textContent.slice(0, 100))"""


@pytest.fixture(scope="module")
def hosted(site, serve):
    """The site's address on a local server, under a sub-path."""
    return f"{serve(site.parent)}/{site.name}"


def lighten(page, name):
    """Spare axe thousands of glyphs and code tokens, which look alike on every page."""
    if name != "book/primer":
        page.eval_on_selector_all(
            "article :is(.highlight pre, mjx-container > svg)",
            "boxes => boxes.forEach(box => box.replaceChildren(box.textContent))",
        )


def unfold(page):
    page.eval_on_selector_all(
        ".toggle-hidden > .admonition-title, article details:not([open]) > summary",
        "titles => titles.forEach(title => title.click())",
    )
    page.evaluate("Promise.allSettled(document.getAnimations().map(a => a.finished))")
    for _ in range(2):  # book.js marks what scrolls a frame after the page has changed.
        page.evaluate("new Promise(requestAnimationFrame)")


def results(page):
    return page.eval_on_selector_all("#search-results a", "all => all.map(a => a.href)")


@every_page
def test_on_a_desktop_in_the_light_theme_from_a_sub_path(open_page, axe, hosted, name):
    page = open_page(f"{hosted}/{name}.html")
    unfold(page)
    assert page.evaluate(BAD_MATH) == []
    assert page.evaluate(SCROLLS) == []
    lighten(page, name)
    assert axe(page) == []


@every_page
def test_on_a_phone_in_the_dark_theme_from_a_file(open_page, axe, site, name):
    page = open_page(site / f"{name}.html", width=375, scheme="dark", touch=True)
    unfold(page)
    assert page.get_attribute("html", "data-theme") == "dark"
    assert page.evaluate(BAD_MATH) == []
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    lighten(page, name)
    assert axe(page, rules=["color-contrast", "scrollable-region-focusable"]) == []


@pytest.mark.parametrize("served", [True, False])
def test_a_search_from_the_front_page_finds_a_chapter(open_page, site, hosted, served):
    root = hosted if served else site.as_uri()
    page = open_page(f"{root}/book/primer.html")
    page.goto(f"{root}/index.html", wait_until="commit")
    page.wait_for_url(f"**/{pages()[0]}.html")
    page.click(".search-button-field")
    page.keyboard.type("Pima")
    page.keyboard.press("Enter")
    page.click("#search-results a[href*='soft-margins.html'] >> nth=0")
    page.wait_for_url("**/soft-margins.html*")
    assert "Soft margins" in page.title()


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("VC bound", "design-error"),
        ("design cost", "design-error"),
        ("χ-error", "does-complexity-pay"),
        ("chi error", "does-complexity-pay"),
        ("Bayes classifier", "primer"),
        ("restricted Bayes", "restricted-bayes"),
        ("cross-validation", "estimating-the-error"),
        ("chi_errors", "api"),
    ],
)
def test_a_search_puts_the_lesson_straight_after_the_glossary(
    open_page, site, query, first
):
    page = open_page(f"{(site / 'search.html').as_uri()}?q={query}")
    found = results(page)
    if "/glossary.html#term-" in found[0]:
        del found[0]
    assert f"/{first}.html#" in found[0]
    excerpts = page.locator("#search-results .context").all_inner_texts()
    assert excerpts[0]
    assert not re.search(r"\\|>>>|import |Show the code|\.ipynb", " ".join(excerpts))


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("SVM", "glossary.html#term-support-vector-machine"),
        ("k-NN", "glossary.html#term-nearest-neighbor-rule"),
        ("kNN", "glossary.html#term-nearest-neighbor-rule"),
        ("nearest neighbour", "glossary.html#term-nearest-neighbor-rule"),
        ("Vapnik-Chervonenkis", "glossary.html#term-VC-dimension"),
        ("Vapnik\N{EN DASH}Chervonenkis", "glossary.html#term-VC-dimension"),
        ("regularisation", "glossary.html#term-regularization"),
        ("spread", "glossary.html#term-spread-of-the-grid-model"),
        ("Theorem 2.1", "design-error.html#thm-decomposition"),
        ("replication", "report.html#replication-report"),
    ],
)
def test_a_search_puts_the_definition_first(open_page, site, query, first):
    page = open_page(f"{(site / 'search.html').as_uri()}?q={query}")
    assert results(page)[0].endswith(f"/{first}")
    assert page.inner_text("#search-results .context")


def test_a_search_finds_everything_numbered(open_page, site):
    places = {}
    for name in pages():
        page = without_colors((site / f"{name}.html").read_text(encoding="utf-8"))
        for box in page.select("div.proof, div.exercise, figure, div.math[id]"):
            if number := box.select_one(".caption-number, .eqno"):
                query = number.text.strip().removesuffix("#")
                query = f"Eq. {query}" if box.name == "div" and "(" in query else query
                places[query] = f"{name}.html#{box['id']}"
    places = {
        query: place for query, place in places.items() if re.search(r"\d\.\d", query)
    }
    assert {"Theorem 2.1", "Definition 2.1", "Fig. 2.1", "Eq. (2.1)"} <= set(places)
    found = open_page(site / "search.html").evaluate(
        """queries => queries.map(query => {
          const output = document.createElement("div");
          search(query, output);
          return output.querySelector("a")?.getAttribute("href");
        })""",
        list(places),
    )
    assert dict(zip(places, found)) == places


def test_a_search_shows_its_query_as_text(open_page, site):
    page = open_page(f"{(site / 'search.html').as_uri()}?q=<b>zyx</b>")
    assert page.inner_text("#search-results") == "Nothing matches “<b>zyx</b>”."


@pytest.mark.parametrize("served", [True, False])
@pytest.mark.parametrize("name", ["primer", "coursework/assignment-1"])
def test_the_notebook_link_downloads(open_page, site, hosted, served, name):
    page = open_page(f"{hosted if served else site.as_uri()}/book/{name}.html")
    with page.expect_download() as started:
        page.get_by_role("link", name="Download the notebook").click()
    (original,) = site.rglob(started.value.suggested_filename)
    assert original.name == f"{name.split('/')[-1]}.ipynb"
    saved = started.value.path().read_text(encoding="utf-8")
    assert saved == original.read_text(encoding="utf-8")


def test_on_a_phone_a_figure_enlarges_and_the_drawer_closes(open_page, site):
    page = open_page(site / "book/complexity/design-error.html", width=375, touch=True)
    page.locator("figure img").last.tap()
    assert page.locator("dialog[open] img").bounding_box()["width"] > 700
    page.get_by_role("button", name="Close", exact=True).tap()
    page.locator("button.secondary-toggle:visible").tap()
    page.locator("dialog[open]").get_by_role("link", name="Exercises").tap()
    page.wait_for_selector("dialog[open]", state="detached")
    assert page.url.endswith("#exercises")


def test_an_enlarged_figure_opens_at_its_corner(open_page, site):
    page = open_page(site / "book/complexity/design-error.html", width=375, touch=True)
    dialog = page.locator("dialog.enlarged")
    for figure in page.locator("button.enlarge:visible").all()[:2]:
        figure.tap()
        assert dialog.evaluate("box => box.scrollLeft") == 0
        assert dialog.evaluate("box => (box.scrollBy(90, 0), box.scrollLeft)") > 0
        page.keyboard.press("Escape")


def test_any_part_of_a_folds_bar_toggles_that_fold_alone(open_page, site):
    page = open_page(site / "book/margins/margin-limit.html")
    opened = page.locator(".toggle:not(.toggle-hidden)")
    assert page.locator(".toggle > .admonition-title a").count() == 0
    for fold in page.locator(".solution.toggle").all()[:2]:
        bar = fold.locator("> .admonition-title")
        width, height = map(bar.bounding_box().get, ("width", "height"))
        for x in (60, 160, 240, width - 20):
            bar.click(position={"x": x, "y": height / 2})
            assert opened.count() == 1
            assert opened.get_attribute("id") == fold.get_attribute("id")
            bar.locator("button").press("Enter")
            assert opened.count() == 0


@pytest.mark.parametrize("width", [1280, 375])
def test_the_tab_key_passes_terms_and_formulas_that_fit(open_page, site, width):
    page = open_page(site / "book/margins/margin-limit.html", width=width)
    unfold(page)
    assert page.locator("a.term").count() > 0
    stops = page.eval_on_selector_all(
        "article :is(a.term, .math, mjx-container)",
        """all => all.filter(box => box.tabIndex >= 0)
          .map(box => box.scrollWidth > box.clientWidth)""",
    )
    assert all(stops) and (stops or width > 375)


def test_on_a_phone_a_wide_table_says_that_it_scrolls(open_page, site):
    page = open_page(site / "book/margins/mixtures.html", width=375, touch=True)
    page.wait_for_selector(".scroll-hint + .text_html")
    for box in page.locator(".text_html:visible").all():
        scrolls = box.evaluate("box => box.scrollWidth > box.clientWidth + 1")
        hint = "box => !!box.previousElementSibling?.matches('.scroll-hint')"
        assert box.evaluate(hint) == scrolls


def test_bad_math_is_noticed(open_page, site):
    page = open_page(site / "book/primer.html")
    page.evaluate(
        r"""async () => {
          const formulas = ["\\(x^2\\)", "\\(\\nosuch x\\)", "\\(x^{2}^3\\)"];
          const html = formulas.map(tex => `<span class="math">${tex}</span>`).join("");
          document.querySelector(".bd-article").innerHTML = html;
          await MathJax.typesetPromise();
        }"""
    )
    assert len(page.evaluate(BAD_MATH)) == 2
