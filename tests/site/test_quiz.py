"""*Check yourself*: the chapters' questions, their form, and a reader who answers."""

import io
import re
from collections import Counter

import pytest
from bs4 import BeautifulSoup
from scipy.stats import binomtest
from sphinx.application import Sphinx
from sphinx.util.docutils import docutils_namespace

from booktools.contents import chapters

TEXTS = {path.stem: path.read_text(encoding="utf-8") for path in chapters()}
LESSONS = {name: text for name, text in TEXTS.items() if "\n## Exercises\n" in text}
QUESTION = re.compile(r"^```\{question\}\n(.*?)^```", re.MULTILINE | re.DOTALL)
CHOICE = re.compile(r"^(.+)\n: (Right|Wrong)\.", re.MULTILINE)

STEM, RIGHT, WRONG = "Which?", "One\n: Right. It is.", "Two\n: Wrong. It is not."
MALFORMED = {
    "none right": ([STEM, WRONG, WRONG], "one right choice, and has 0"),
    "two right": ([STEM, RIGHT, WRONG, RIGHT], "one right choice, and has 2"),
    "one choice": ([STEM, RIGHT], "2 to 6 choices, and has 1"),
    "seven choices": ([STEM, RIGHT, *[WRONG] * 6], "2 to 6 choices, and has 7"),
    "empty": ([], "one paragraph and then its choices"),
    "no question": ([RIGHT, WRONG], "one paragraph and then its choices"),
    "first unexplained": ([STEM, "Six", RIGHT, WRONG], "its explanation on the next"),
    "middle unexplained": ([STEM, RIGHT, "Six", WRONG], "its explanation on the next"),
    "last unexplained": ([STEM, RIGHT, WRONG, "Six"], "its explanation on the next"),
    "no reason": ([STEM, RIGHT, "Six\n: Wrong."], '"Six" needs "Right." or "Wrong."'),
    "no verdict": ([STEM, RIGHT, "Six\n: Too many."], '"Six" needs "Right." or'),
    "run together": ([STEM, f"{RIGHT}\n{WRONG}", WRONG], "and then a blank line"),
    "link": ([STEM, RIGHT, "{ref}`genindex`\n: Wrong. No."], "holds a link"),
    "value": ([STEM, RIGHT, "{eval}`n`\n: Wrong. No."], "cannot use {eval}"),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Build a page for each question above, with no kernel. Return pages and errors."""
    folder, errors = tmp_path_factory.mktemp("quiz"), io.StringIO()
    blocks = {name: parts for name, (parts, _) in MALFORMED.items()}
    blocks["index"] = [STEM, "One\n: Right.\n  It *is* so.", WRONG]
    for name, parts in blocks.items():
        text = "\n\n".join(["# Title", "```{question}", *parts, "```"])
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
    settings = {
        "extensions": ["myst_parser", "booktools.quiz"],
        "myst_enable_extensions": ["deflist"],
    }
    html = folder / "html"
    with docutils_namespace():
        Sphinx(
            folder, None, html, folder / "trees", "html", settings, None, errors
        ).build()
    return html, errors.getvalue()


@pytest.mark.parametrize("name", MALFORMED)
def test_a_malformed_question_is_refused_with_its_place_and_cause(built, name):
    _, errors = built
    assert re.search(rf"{name}\.md:3: ERROR: .*{re.escape(MALFORMED[name][1])}", errors)


def test_a_sound_question_keeps_its_words(built):
    html, errors = built
    assert "index.md" not in errors
    page = BeautifulSoup((html / "index.html").read_bytes(), "html.parser")
    words = " ".join(page.select_one(".question").get_text(" ").split())
    assert (
        words == "Question 1. Which? A. One Right. It is so. B. Two Wrong. It is not."
    )


def answers(text):
    """For each question, its choices and the place of the right one."""
    for question in QUESTION.findall(text):
        choices, verdicts = zip(*CHOICE.findall(question))
        yield choices, verdicts.index("Right")


@pytest.mark.parametrize("name", LESSONS)
def test_a_chapter_asks_three_to_five_questions_before_its_exercises(name):
    section = LESSONS[name].split("## Check yourself")[1].split("## Exercises")[0]
    places = [right for _, right in answers(section)]
    assert 3 <= len(places) == len(QUESTION.findall(LESSONS[name])) <= 5
    assert len(set(places)) > 1


def test_neither_place_nor_length_gives_the_answer_away():
    questions = [found for text in LESSONS.values() for found in answers(text)]
    wins = Counter()
    for choices, right in questions:
        by_length = sorted(choices, key=len)
        guesses = {
            "first": choices[0],
            "second": choices[1],
            "last": choices[-1],
            "shortest": by_length[0],
            "next shortest": by_length[1],
            "longest": by_length[-1],
        }
        wins.update(
            {way: int(guess == choices[right]) for way, guess in guesses.items()}
        )
    chance = sum(1 / len(choices) for choices, _ in questions) / len(questions)
    for way, count in wins.items():
        assert binomtest(count, len(questions), chance).pvalue > 0.01, way


def test_a_reader_answers_by_keyboard_with_no_script(sample_book, open_page):
    page = open_page(sample_book.html / "book/sample.html", javascript=False)
    question = page.locator("#question-2")
    assert question.inner_text().split()[-4:] == ["A.", "One", "B.", "Four"]
    colors = "all => all.map(choice => getComputedStyle(choice).borderColor)"
    assert len(set(question.locator("details").evaluate_all(colors))) == 1
    question.locator("summary").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "Wrong. That doubles it." in question.inner_text()
    assert "Right." not in question.inner_text()


def test_a_search_finds_no_choice(sample_book):
    assert "alchemist" in sample_book.read("book/sample.html")
    index = sample_book.read("_static/passages.js")
    assert "of a number is its square" in index
    assert not re.search("alchemist|That doubles it|one right choice", index)
