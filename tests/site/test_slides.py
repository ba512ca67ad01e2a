"""The decks: their sources, their activities, their figures and their pages."""

import re
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import matplotlib.pyplot as plt
import numpy as np
import pytest
from bs4 import BeautifulSoup

import smallsample as ss
from booktools.contents import ROOT
from booktools.slides.deck import DeckError, read_deck
from booktools.slides.figures import draw
from smallsample import claims, plots

DECKS = [f"class-{number}" for number in range(1, 7)]
every_deck = pytest.mark.parametrize("name", DECKS)

NO_BOOK = SimpleNamespace(
    quote=lambda role, key: role,
    verdicts=lambda view, ids: view,
    figure=lambda name, options, covered: (
        "covered" if covered else "whole",
        name,
        options.get("size"),
        options.get("panels"),
    ),
)


def slides_of(name):
    text = (ROOT / f"book/slides/{name}.md").read_text(encoding="utf-8")
    return read_deck(text, NO_BOOK)


@every_deck
def test_a_deck_fills_its_class_and_has_one_activity(name):
    slides = slides_of(name)
    assert sum(slide.minutes for slide in slides) == slides[-1].end == 90
    assert sum(slide.is_activity for slide in slides) == 1


@every_deck
def test_a_figure_comes_covered_and_then_whole_in_the_same_layout(name):
    figures = [slide.figure for slide in slides_of(name)]
    assert any(figures)
    for figure, following in zip(figures, figures[1:]):
        if figure and figure[0] == "covered":
            assert following == ("whole", *figure[1:])
        if following and following[0] == "whole":
            assert figure == ("covered", *following[1:])


@every_deck
def test_the_only_typed_fractions_are_the_books_criteria(name):
    criteria = {f"{claims.ALMOST_ALIKE}", f"{claims.LOW_ERROR:.2f}", "95%"}
    for slide in slides_of(name):
        text = re.sub(r"(?s)<pre>.*?</pre>", "", slide.title + slide.body + slide.notes)
        assert set(re.findall(r"\d+\.\d+%?|\d+%", text)) <= criteria, slide.title


def run_activity(name):
    (slide,) = (slide for slide in slides_of(name) if slide.is_activity)
    names = {}
    exec(BeautifulSoup(slide.body, "html.parser").pre.text, names)
    return SimpleNamespace(**names)


def test_the_grids_activity_comes_out_as_its_notes_say():
    run = run_activity("class-2")
    assert list(run.chi.values()) == [1, 2, 2, 4]
    ranking = sorted(run.error, key=run.error.get)
    assert ranking == ["corner", "edge", "island", "stripe"]
    invented = [[1, 0, 0], [0, 0, 0], [0, 1, 0]]
    assert ss.complexity(invented) == 5
    assert ss.grid_model(invented, 1 / 12).bayes_error() < run.error["stripe"]


def test_the_tree_activity_comes_out_as_its_notes_say():
    run = run_activity("class-3")
    errors = run.errors.pivot(index="chi", columns="rule", values="error")
    assert (errors.idxmax(axis=1) == "SVM").all()
    behind = errors["Tree"] - errors["3NN"]
    assert abs(behind[2]) < claims.CLOSE < behind[12]


def test_the_threshold_activity_comes_out_as_its_notes_say():
    threshold = run_activity("class-4").threshold
    expected = {sigma: -(sigma**2) * np.log(4) / 2 for sigma in threshold}
    assert threshold and threshold == pytest.approx(expected, rel=1e-4)


def test_the_outlier_activity_comes_out_as_its_notes_say():
    errors = run_activity("class-5").errors
    harmless, behind, lucky = errors([-100, 0]), errors([100, 0]), errors([2, 3])
    assert behind == pytest.approx([0.5, harmless[1]], abs=1e-3)
    assert lucky[0] < harmless[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Words\n\n# Title", "begins with its title"),
        ("# Title", "“Title”, it has no notes"),
        ("# Title\n```{notes} a while\nWords\n```", "whole minutes"),
        ("# Title\n```{note} 3\nWords\n```", "no block {note}"),
        ("# Title\n```{covered} fig\nkeep Bayes\n```", "an option looks like"),
        ("# Title\n```{covered} fig\n```\n```{figure} fig\n```", "one figure"),
    ],
)
def test_a_flawed_deck_is_refused_with_its_cause(text, cause):
    with pytest.raises(DeckError, match=re.escape(cause)):
        read_deck(text, NO_BOOK)


def picture(path, *, curves, covered=False, **options):
    """Draw a figure that has the Bayes floor, and perhaps results, as a slide would."""
    figure, ax = plots.axes(size=(3, 2), xlim=(0, 1), ylim=(0, 1))
    ax.set_title("error: 0.12" if curves else "error: ?")
    ax.axhline(0.9, color="gray")
    plots.curve(ax, [0, 1], 0.1, 0.02, rule="Bayes", legend=False)
    if curves:
        plots.curve(ax, [0, 1], [0.8, 0.3], 0.05, rule="3NN", legend=False)
        line = ss.Hyperplane([1, 1], -1)
        plots.boundary(ax, line, rule="Linear SVM", shade=True, legend=False)
        ax.axvspan(0.4, 0.5)
        ax.text(0.5, 0.5, "wins")
    try:
        draw(figure, path, options, covered)
    finally:
        plt.close(figure)
    return plt.imread(path)


def test_a_covered_figure_is_one_on_which_no_result_was_drawn(tmp_path):
    path = tmp_path / "figure.png"
    covered = picture(path, curves=True, covered=True, keep="Bayes", mask="titles")
    assert np.array_equal(covered, picture(path, curves=False))
    whole = picture(path, curves=True)
    assert whole.shape == covered.shape and not np.array_equal(whole, covered)


def test_a_shown_panel_keeps_its_results(tmp_path):
    path = tmp_path / "figure.png"
    shown = picture(path, curves=True, covered=True, show="1")
    assert np.array_equal(shown, picture(path, curves=True))


def test_a_link_in_the_notes_leaves_the_speakers_window_open():
    (slide,) = read_deck("# Title\n```{notes} 3\n[Map](map.html)\n```", NO_BOOK)
    assert BeautifulSoup(slide.notes, "html.parser").a["target"] == "_blank"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"keep": "Bays"}, "has the label Bays"),
        ({"panels": "2"}, "from 1 to 1"),
        ({"size": "large"}, "a width and a height"),
        ({"color": "red"}, "no option color"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, options, cause):
    with pytest.raises(DeckError, match=cause):
        picture(tmp_path / "figure.png", curves=False, covered=True, **options)


CHAPTER = """\
# Chapter

```{code-cell}
import uuid

import matplotlib.pyplot as plt

from smallsample import claims

stamp = uuid.uuid4().hex
claims.Run().publish(stamp=stamp)
```

```{code-cell}
---
mystnb: {figure: {name: fig-line, caption: A line}, image: {alt: It rises}}
---
plt.plot([0, 1], color="#123456", gid=stamp)
plt.show()
```
"""
DECK = """\
# Run {result}`stamp`
```{covered} fig-line
```
```{notes} 2
Ask.
```
## Whole
```{figure} fig-line
```
```{notes} 3
Tell.
```
"""


def test_a_deck_follows_the_chapters_run_and_its_changes_rerun_nothing(new_book):
    """Also guards ``PYTHONSTARTUP``, IPython's formatter and ``handle_page``."""
    book = new_book(chapter=CHAPTER)
    source = book.folder / "book/slides/draft.md"
    source.parent.mkdir()
    source.write_text(DECK.replace("fig-line", "fig-lime"), encoding="utf-8")
    result = book.build("-W", "--keep-going", effort="quick")
    assert result.returncode != 0 and "no label fig-lime" in result.stdout
    notebook = book.read("notebooks/chapter.ipynb")

    source = source.rename(source.with_name("deck.md"))
    source.write_text(DECK, encoding="utf-8-sig", newline="\r\n")
    result = book.build("-W", "--keep-going", effort="quick")
    assert result.returncode == 0, result.stdout
    assert book.read("notebooks/chapter.ipynb") == notebook
    page = BeautifulSoup(book.read("slides/deck.html"), "html.parser")
    stamp = page.h1.text.removeprefix("Run ")
    covered, whole = (book.read(f"slides/{img['src']}") for img in page.select("img"))
    assert stamp in whole and "#123456" in whole and "#123456" not in covered
    assert [img["alt"] == "It rises" for img in page.select("img")] == [False, True]
    assert "Minutes 2 to 5" in page.text and "quick preview" in page.text
    assert 'href="deck.html"' in book.read("slides/index.html")


def test_the_index_lists_the_decks_and_their_links_lead_into_the_site(site):
    folder = site / "slides"
    index = BeautifulSoup((folder / "index.html").read_bytes(), "html.parser")
    listed = [link["href"] for link in index.select("article td:first-child a")]
    assert listed == [f"{name}.html" for name in DECKS]
    for deck in listed:
        page = BeautifulSoup((folder / deck).read_bytes(), "html.parser")
        for link in page.select("a"):
            address = urlsplit(link["href"])
            target = (folder / unquote(address.path)).read_text(encoding="utf-8")
            assert not address.fragment or f'id="{address.fragment}"' in target, link


# What is wrong with each slide, with its answers shown.
FLAWS = r"""() => Reveal.getSlides().flatMap((slide, number) => {
  Reveal.slide(number, 0, 99);
  const flaws = [], text = slide.querySelector(".text");
  if (text.scrollHeight > text.clientHeight + 1) flaws.push("too long");
  if (text.scrollWidth > text.clientWidth + 1) flaws.push("too wide");
  if (slide.querySelector("[data-mjx-error], [data-mml-node=mtext][fill=red]")
    || /\\[([]|\$|`|\{[a-z-]+\}/.test(slide.textContent)) flaws.push("raw markup");
  if ([...slide.querySelectorAll("img")].some(image => !image.naturalWidth))
    flaws.push("no figure");
  return flaws.map(flaw => `slide ${number + 1}: ${flaw}`);
})"""


def open_deck(open_page, site, name):
    page = open_page(site / f"slides/{name}.html")
    page.wait_for_function("Reveal.isReady()")
    return page


@every_deck
def test_from_a_file_every_slide_is_typeset_and_fits(open_page, site, name):
    assert open_deck(open_page, site, name).evaluate(FLAWS) == []


def test_a_slide_that_overflows_or_holds_tex_is_noticed(open_page, site):
    page = open_deck(open_page, site, "class-6")
    page.eval_on_selector(".text", "text => text.append('$x$ '.repeat(500))")
    assert page.evaluate(FLAWS) == ["slide 1: too long", "slide 1: raw markup"]


def test_from_a_file_the_notes_open_at_the_slide_and_follow_the_keys(open_page, site):
    page = open_deck(open_page, site, "class-1")
    _, second, third, *_ = slides_of("class-1")
    page.keyboard.press("Space")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    preview = opened.value.frame_locator("#upcoming-slide iframe")
    preview.locator("section.present").get_by_text(third.title).wait_for()
    notes = opened.value.locator(".speaker-controls-notes")
    notes.get_by_text(f"Minutes {second.start} to {second.end}.").wait_for()
    page.keyboard.press("Space")
    notes.get_by_text(f"Minutes {third.start} to {third.end}.").wait_for()
    assert page.inner_text("section.present h2") == third.title
