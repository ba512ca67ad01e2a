"""What can be read off the built site without a browser."""

import json
import re
from functools import cache
from itertools import takewhile
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

import smallsample
from booktools.api import public_names
from booktools.contents import ROOT, chapters, pages
from booktools.glossary import SENSE, key
from smallsample import claims
from smallsample.claims.verdicts import MEANINGS, NEEDS_A_CAUSE

every_page = pytest.mark.parametrize("name", pages())

NOISE = re.compile(
    r"Warning:|Traceback|it/s|\d%\||<[\w.]+ (object )?at 0x|<Figure size|<Axes|"
    r"<matplotlib|np\.(float|int)\d+\(|np\.(True|False)_|site-packages|/tmp/|/home/|"
    + re.escape(f"{ROOT}/")
)
RAW_MARKUP = re.compile(r"\{[a-z:-]+\}|`|^:::|\$|\\[a-zA-Z]{2,}|\*\*\D", re.MULTILINE)


@cache
def parse(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@cache
def ids(path):
    return {tag["id"] for tag in parse(path).find_all(id=True)}


@every_page
def test_links_lead_somewhere_inside_the_site(site, name):
    path = site / f"{name}.html"
    for tag in parse(path).select("a[href], link[href], script[src], img[src]"):
        address = urlsplit(tag.get("href") or tag.get("src") or "")
        if address.scheme == "data" or (address.scheme and tag.name == "a"):
            continue
        target = path.parent / unquote(address.path) if address.path else path
        target = target.resolve()
        assert not address.netloc and target.is_relative_to(site), tag
        assert target.is_file(), tag
        if address.fragment:
            assert unquote(address.fragment) in ids(target), tag


@every_page
def test_images_have_alt_text(site, name):
    for image in parse(site / f"{name}.html").select("img"):
        # Sphinx falls back on the file's name, which is one word.
        assert len(image.get("alt", "").split()) >= 3, image["src"][:100]


@every_page
def test_outputs_hold_no_noise(site, name):
    page = parse(site / f"{name}.html")
    assert not page.select(".stderr, .traceback, .problematic, .system-message")
    for output in page.select(".cell_output, .report"):
        assert not NOISE.search(output.text), output.text


@every_page
def test_no_markup_is_left_in_the_text(site, name):
    for text in parse(site / f"{name}.html").article.find_all(string=RAW_MARKUP):
        literal = text.find_parent(["pre", "code", "script", "style"])
        assert literal or text.find_parent(class_=["math", "sig"]), text


@pytest.mark.parametrize("source", chapters(), ids=lambda path: path.stem)
def test_each_chapter_offers_its_notebook(site, source):
    page = parse(site / source.relative_to(ROOT).with_suffix(".html"))
    assert page.select(f'a[href$="notebooks/{source.stem}.ipynb"]')
    assert page.select('a[href$="notebooks.zip"]')


def test_the_api_page_has_every_public_name(site):
    listed = ids(site / "book/reference/api.html")
    assert "smallsample.LabeledMixture.error" in listed
    for module, members in public_names():
        assert {f"{module.__name__}.{name}" for name in members} <= listed
    for name in smallsample.__all__:
        assert {f"smallsample.{name}", f"module-smallsample.{name}"} & listed


def test_every_claim_is_settled(site):
    records = json.loads((site / "claims.json").read_bytes())
    assert [record["id"] for record in records] == list(claims.catalog())
    quick = "quick preview" in parse(site / f"{pages()[0]}.html").text
    for record in records:
        assert record["final"] is not quick, record["id"]
        assert record["verdict"] in MEANINGS
        assert record["ours"] and record["criterion"]
        assert record["anchor"] in ids(site / record["page"])


def test_every_claim_that_falls_short_has_a_cause(site):
    for record in json.loads((site / "claims.json").read_bytes()):
        if not record["final"]:
            pytest.skip("a quick build's verdicts are not final")
        falls_short = {record["verdict"], record["today"]} & set(NEEDS_A_CAUSE)
        assert bool(record["cause"]) == bool(falls_short), record["id"]


def test_every_verdict_links_to_its_evidence(site):
    records = json.loads((site / "claims.json").read_bytes())
    assert not [record["id"] for record in records if not record["evidence"]]


def test_evidence_is_never_a_section_that_has_something_to_show(site):
    report = site / "book/reference/report.html"
    labels = parse(report).find_all("em", string="Evidence:")
    assert len(labels) >= len(claims.catalog())
    for label in labels:
        (link,) = label.parent.select("a")
        address = urlsplit(link["href"])
        page = parse((report.parent / address.path).resolve())
        target = page.find(id=address.fragment)
        is_shown = target.name == "figure" or target.select(".dataframe, figure")
        assert bool(is_shown) == bool(re.search("Fig|figure|table", link.text)), link
        assert link.text == "our argument" or not target.select(".smallsample-claim")


def test_the_welcome_table_names_each_claims_paper(site):
    rows = parse(site / "book/welcome.html").select(".claim-table tbody tr")
    assert rows
    for row in rows:
        paper = "Attoor" if "#claim-ad-" in row.a["href"] else "Tong"
        assert row.small.text.startswith(paper)


def test_the_performance_page_sets_no_targets(site):
    text = parse(site / "book/reference/performance.html").article.text
    assert not re.search(r"\b(targets?|goals?)\b|×, (met|missed)", text, re.IGNORECASE)


def test_each_glossary_entry_leads_to_a_page_that_uses_it(site):
    glossary = site / "book/reference/glossary.html"
    definitions = parse(glossary).select("dl.glossary > dd")
    assert len(definitions) > 100
    unused = []
    for definition in definitions:
        before = definition.find_previous_siblings()
        terms = takewhile(lambda tag: tag.name == "dt", before)
        names = [key(SENSE.sub("", term.text.removesuffix("#"))) for term in terms]
        page = (glossary.parent / urlsplit(definition.a["href"]).path).resolve()
        if not any(name in key(parse(page).article.text) for name in names):
            unused.append(names[-1])
    assert not unused, ", ".join(unused)


@every_page
def test_a_claim_goes_by_its_title(site, name):
    claim_ids = set(claims.catalog())
    for text in parse(site / f"{name}.html").article.find_all(string=True):
        if claim_ids.intersection(re.findall(r"[\w-]+", text)):
            assert text.find_parent(["pre", "script"]), text


def test_the_welcome_page_answers_in_words(site):
    answer = parse(site / "book/welcome.html").select_one(".answer")
    assert not answer.select(".math") and not re.search("[χσ]", answer.text)


@pytest.mark.parametrize(
    ("guide", "items"),
    [
        ("attoor-dougherty", {"Eq.": range(1, 6), "Figure": range(1, 8)}),
        (
            "tong-koller",
            {
                "Definition": (1, 2, 3, 4, 8),
                "Theorem": (5, 9),
                "Corollary": (6, 10),
                "Condition": (7,),
                "Figure": ("1(a), (b)", "1(c)", "1(d)"),
                "Table": range(1, 5),
            },
        ),
    ],
)
def test_a_guide_leads_from_each_numbered_item_to_its_file_or_place(site, guide, items):
    table = parse(site / f"book/papers/{guide}.html").select_one(
        "#from-the-paper-to-the-book tbody"
    )
    linked = {a.find_parent("tr").td.text for a in table.select("a.reference")}
    for kind, numbers in items.items():
        for number in numbers:
            assert f"{kind} {number}" in linked
            if kind in ("Figure", "Table"):
                name = f"{guide}-{kind.lower()}-{re.sub(r'[(), ]', '', str(number))}-*"
                files = (site / "figures").glob(name)
                assert {file.suffix for file in files} == {".csv", ".svg"}
