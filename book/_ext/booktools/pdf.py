"""Print the built site as one PDF: ``python -m booktools.pdf``.

The pages' articles are joined into one document, so no chapter is run again.
"""

import argparse
import io
import tempfile
from collections.abc import Iterable
from functools import partial
from html import escape
from pathlib import Path
from typing import cast
from urllib.parse import unquote, urldefrag, urljoin

from bs4 import BeautifulSoup, Tag
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from booktools.browser import NO_BROWSER, find_chromium
from booktools.contents import SITE, pages

DOCUMENT = """\
<!DOCTYPE html>
<html lang="en" data-theme="light"><head><meta charset="utf-8"><title>{title}</title>
{styles}
<link rel="stylesheet" href="{static}/pdf.css">
<script>MathJax = {{svg: {{fontCache: "none"}}, options: {{
  processHtmlClass: "math", enableMenu: false, enableAssistiveMml: false}}}}</script>
<script src="{static}/vendor/mathjax/tex-svg-full.js"></script>
</head><body class="bd-content">
<div class="cover"><p class="book-title">{title}</p>
<p>{notice}</p><p>{license}</p></div>
<div class="book-contents"><h1>Contents</h1>{contents}</div>
{articles}
{appendix}
</body></html>"""

SCREEN_ONLY = "script, .headerlink, .toctree-wrapper, .run-links, .viewcode-link"
APPENDIX = "The folded code"
ANSWERS = "Answers to the questions"
WHERE_ANSWERS = (
    "Each question has one right choice. "
    'The <a href="#question-answers">answers</a> are at the end of the chapter.'
)

NUMBER_CONTENTS = """numbers => document.querySelectorAll(".book-contents a").forEach(
  link => link.dataset.page = numbers[link.hash.slice(1)])"""


def join_pages(files: list[Path], static: Path) -> str:
    """One HTML document with a cover, a table of contents and every page's article."""
    parsed = {f.as_uri(): BeautifulSoup(f.read_bytes(), "html.parser") for f in files}
    articles = {
        url: page.select_one("article.bd-article") for url, page in parsed.items()
    }
    url, front = next(iter(parsed.items()))
    styles = front.select("link[rel=stylesheet]")
    for style in styles:
        style["href"] = urljoin(url, style["href"])
    for article in articles.values():
        _move_answers(article)
    _link_articles(articles)
    appendix = _fold_code(articles.values())
    notice = front.select_one(".bd-header-announcement")
    return DOCUMENT.format(
        title=escape(front.select_one(".logo__title").text),
        styles="\n".join(map(str, styles)),
        static=static.as_uri(),
        notice=escape(notice.text) if notice else "",
        license=escape(front.select_one(".extra_footer").text),
        contents=_contents(parsed, articles),
        articles="\n".join(map(str, articles.values())),
        appendix=appendix,
    )


def _move_answers(article: Tag) -> None:
    """Paper cannot fold, so the questions' explanations go to the chapter's end."""
    hint = article.select_one(".question-hint")
    if hint is None:
        return
    parts = [f'<h2 id="question-answers">{ANSWERS}</h2>']
    for question in article.select("div.question"):
        number = question.strong.text
        parts.append(f'<div><p><a href="#{question["id"]}">{number}</a></p>')
        for choice in question.select("details"):
            reason = choice.p.extract().decode_contents()
            parts.append(f"<p>{choice.strong} {reason}</p>")
            choice.summary.name = "p"
            choice.unwrap()
        parts.append("</div>")
    answers = f'<section class="question-answers">{"".join(parts)}</section>'
    article.section.append(BeautifulSoup(answers, "html.parser"))
    hint.clear()
    hint.append(BeautifulSoup(WHERE_ANSWERS, "html.parser"))


def _link_articles(articles: dict[str, Tag]) -> None:
    """Point links into the joined document, and drop what only works on a screen."""
    for number, article in enumerate(articles.values()):
        article["id"] = f"page-{number}"
        for unwanted in article.select(SCREEN_ONLY):
            unwanted.decompose()
        for folded in article.select("details.sd-dropdown, details.criteria"):
            folded["open"] = ""
    for url, article in articles.items():
        for image in article.select("img[src]"):
            image["src"] = urljoin(url, image["src"])
        for link in article.select("a[href]"):
            address, fragment = urldefrag(urljoin(url, link["href"]))
            if address in articles:
                link["href"] = "#" + _anchor(articles[address], unquote(fragment))
            elif address.startswith("file:"):
                link.unwrap()


def _fold_code(articles: Iterable[Tag]) -> str:
    """Move the code that the site folds to an appendix, with a link each way."""
    parts, number = [f"<h1>{APPENDIX}</h1>"], 0
    for article in articles:
        folds = article.select("details.hide")
        if folds:
            parts.append(f"<h2>{escape(article.h1.text)}</h2>")
        for fold in folds:
            number += 1
            there, here = f"listing-{number}", f"use-{number}"
            parts.append(
                f'<p id="{there}"><a href="#{here}">Listing {number}</a></p>'
                f"<pre>{escape(fold.pre.text)}</pre>"
            )
            link = f'<a href="#{there}">Code: listing {number}</a>'
            link = f'<p class="code-link" id="{here}">{link}</p>'
            fold.replace_with(BeautifulSoup(link, "html.parser"))
    opening = '<article class="bd-article folded-code" id="folded-code">'
    return f"{opening}{''.join(parts)}</article>"


def _anchor(article: Tag, fragment: str) -> str:
    """An id for the target that is unique in the book, which a page's ids are not."""
    name = f"{article['id']}-{fragment}"
    target = article.find(id=[name, fragment]) if fragment else None
    if target is None:
        return article["id"]
    target["id"] = name
    return name


def _contents(parsed: dict[str, BeautifulSoup], articles: dict[str, Tag]) -> str:
    lines, part = [], None
    for url, article in articles.items():
        entry = parsed[url].select_one(".bd-docs-nav li.current")
        caption = entry.find_previous(class_="caption-text") if entry else None
        if caption and caption.text != part:
            part = caption.text
            lines.append(f"<p>{escape(part)}</p>")
        lines.append(f'<a href="#{article["id"]}">{article.h1.decode_contents()}</a>')
    return "\n".join([*lines, f'<a href="#folded-code">{APPENDIX}</a>'])


def print_book(site: Path, names: list[str], output: Path) -> None:
    site = site.resolve()
    document = join_pages([site / f"{name}.html" for name in names], site / "_static")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        joined = Path(folder, "book.html")
        joined.write_text(document, encoding="utf-8")
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        page.goto(joined.as_uri(), timeout=0)
        page.evaluate("MathJax.startup.promise")
        pdf = partial(page.pdf, prefer_css_page_size=True, print_background=True)
        # A first printing tells on which page each chapter starts.
        draft = PdfReader(io.BytesIO(pdf()))
        numbers = {
            name.lstrip("/"): cast(int, draft.get_destination_page_number(place)) + 1
            for name, place in draft.named_destinations.items()
        }
        page.evaluate(NUMBER_CONTENTS, numbers)
        pdf(path=output, outline=True, tagged=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--site", type=Path, default=SITE)
    parser.add_argument("--output", type=Path, default=SITE.parent / "book.pdf")
    parser.add_argument("pages", nargs="*", help="such as book/primer; by default, all")
    arguments = parser.parse_args()
    if find_chromium() is None:
        parser.error(NO_BROWSER)
    print_book(arguments.site, arguments.pages or list(pages()), arguments.output)
    print(f"Wrote {arguments.output}")
