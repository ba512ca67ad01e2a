"""What the extension makes of a chapter: values, the report and the notebook."""

import json
import re
from xml.etree import ElementTree

import nbformat
import pandas as pd
from bs4 import BeautifulSoup
from nbclient import NotebookClient
from pypdf import PdfReader

from booktools.pdf import print_book
from smallsample import claims
from smallsample.claims.papers import titles


def parse(book, name):
    return BeautifulSoup(book.read(f"book/{name}.html"), "html.parser")


def test_values_show_as_plain_text(sample_book):
    text = parse(sample_book, "sample").text
    assert "Values: 0.333, 0.5, it’s kept, <b>*text*</b>." in text


def test_claims_json_points_at_each_verdict(sample_book):
    records = json.loads(sample_book.read("claims.json"))
    verdicts = {record["id"]: record["verdict"] for record in records}
    assert verdicts == {"ad-fig1": "replicated", "tk-table2": "not replicated"}
    for record in records:
        assert record["paper"] == claims.catalog()[record["id"]]
        assert record["page"] == "book/sample.html"
        box = parse(sample_book, "sample").find(id=record["anchor"])
        assert record["ours"] in box.find_next(class_="smallsample-claim").text


def test_the_report_lists_every_claim(sample_book):
    report = parse(sample_book, "report")
    assert len(report.select(".report-entry[id]")) == len(claims.catalog())
    entry = report.find(id="report-ad-fig1")
    assert "<i>a crossing</i>" in entry.text
    assert [(link.text, link["href"]) for link in entry.select("a")] == [
        ("our Fig. 1.1", "sample.html#fig-line"),
        ("A sample chapter", "sample.html#claim-ad-fig1"),
    ]
    assert "not settled" in report.find(id="report-ad-fig2").text


def test_the_report_gives_both_protocols_with_shares_and_the_cause(sample_book):
    report = parse(sample_book, "report")
    entry = report.find(id="report-tk-table2").text
    for expected in [
        "As published: not replicated",
        "Today: partly",
        "held in 67% of 3",
    ]:
        assert expected in entry
    assert "Cause: the scaling" in entry
    listed = [link["href"] for link in report.select(".claim-table a")]
    assert listed == ["#report-tk-table2"]


def test_a_page_quotes_another_pages_run(sample_book):
    front = parse(sample_book, "front")
    title = titles()["tk-table2"]
    assert f"A third is <0.33>. {title} in 67% of the cases." in front.text
    assert front.find("a", string=title)["href"] == "sample.html#claim-tk-table2"


def test_a_table_of_claims_names_the_paper(sample_book):
    (row,) = parse(sample_book, "front").select(".claim-table tbody tr")
    assert row.small.text == "Tong & Koller"


def test_an_export_holds_the_runs_numbers_and_figure(sample_book):
    folder = sample_book.html / "figures"
    files = ["a-line.csv", "a-line.svg", "a-table.csv", "a-table.svg"]
    assert sorted(path.name for path in folder.iterdir()) == files
    line, table = (pd.read_csv(folder / name).to_dict("list") for name in files[::2])
    assert line == {"χ": [0, 1], "error": [0, 1 / 3]}
    assert table == {"part": ["one, of three"], "share": [1 / 3]}
    assert ElementTree.parse(folder / "a-line.svg").getroot().tag.endswith("svg")
    # Matplotlib draws text as outlines, and keeps the words in comments.
    words = re.findall("<!-- (.*) -->", sample_book.read("figures/a-table.svg"))
    assert words == ["part", "share", "one, of three", "0.333", "The parts"]
    for page in ("front", "sample"):
        links = parse(sample_book, page).select(".run-links a[href*='figures/']")
        assert sorted(link["href"] for link in links) == [
            f"../figures/{name}" for name in files
        ]
    assert "<svg" not in sample_book.read("notebooks/sample.ipynb")


def test_a_page_shows_another_pages_figure_and_table(sample_book):
    figure, table = parse(sample_book, "front").select(".exhibit")
    assert figure.img["src"] == "../figures/a-line.svg"
    assert figure.img["alt"] == "A rising line."
    assert figure.figcaption.text.strip() == "It rises to <0.33>."
    assert table.td.text == "0.333"
    assert table.select("a")[-1]["href"] == "sample.html#a-table"
    assert parse(sample_book, "sample").find(id="a-table").td.text == "0.333"


def test_the_site_shows_no_check_and_folds_the_judging(sample_book):
    page = parse(sample_book, "sample")
    assert "run.check" not in page.text
    (judging,) = [code for code in page.select("pre") if "run.settle" in code.text]
    assert not judging.find_parent("details").has_attr("open")
    assert not page.select_one(".smallsample-claim").find_parent("details")


def test_a_quick_build_says_so_and_nothing_is_final(sample_book):
    for name in ("front", "sample", "report", "bibliography"):
        assert "This is a quick preview" in parse(sample_book, name).text
    assert not any(r["final"] for r in json.loads(sample_book.read("claims.json")))
    assert "(not final)" in parse(sample_book, "report").find(id="report-ad-fig1").text


def test_the_report_links_to_our_findings(sample_book):
    link = parse(sample_book, "report").find("a", href="sample.html#finding-1")
    assert link.parent.text == "A third is about 0.3. A sample chapter"
    assert "It rounds down." in parse(sample_book, "sample").find(id="finding-1").text


def test_the_notebook_is_ordinary_markdown(sample_book):
    cells = nbformat.reads(sample_book.read("notebooks/sample.ipynb"), 4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for expected in [
        "Attoor and Dougherty (2004)",
        "> **Theorem 1.1 (Squares of $x_i$)**",
        r"> $$x_i^2 \ge 0 . \tag{1.1}$$",
        r"> 1. Take $\{x_1, x_2\}$.",
        "By Theorem 1.1 and (1.1), see Fig. 1.1 and Exercise 1.1.",
        r"| $\lvert w \rvert$ | a `norm` |",
        "**Fig. 1.1** A line through $x_0$.",
        "## References\n\n- Sanju N. Attoor",
        "<https://doi.org/10.1016/j.patcog.2003.10.013>",
    ]:
        assert expected in prose
    heading, before, code, after, _ = cells[-5:]
    assert heading.source == "#### Solution to Exercise 1.1 (Doubling)"
    assert heading.metadata["jp-MarkdownHeadingCollapsed"]
    assert before.source == "Multiply."
    assert after.outputs[0].data["text/markdown"] == "That gives 0.67."
    assert code.outputs[0].text.startswith("it's kept 0.666")


def test_a_notebooks_text_follows_its_settings(sample_book, tmp_path, monkeypatch):
    monkeypatch.delenv("SMALLSAMPLE_EFFORT", raising=False)
    notebook = nbformat.reads(sample_book.read("notebooks/sample.ipynb"), 4)
    (settings,) = [cell for cell in notebook.cells if cell.source == "parts = 3"]
    settings.source = "parts = 4"
    NotebookClient(notebook).execute(cwd=tmp_path)
    seen = " ".join(
        cell.source if cell.cell_type == "markdown" else str(cell.outputs)
        for cell in notebook.cells
    )
    assert "Values: 0.250" in seen and "That gives 0.50." in seen
    assert "Values: 0.333" not in seen and "That gives 0.67." not in seen
    assert "The text says that a part is large. With your settings" in seen


def test_the_pdf_has_every_page_and_a_numbered_contents(
    sample_book, chromium, tmp_path
):
    names = [f"book/{name}" for name in ("front", "sample", "report", "bibliography")]
    print_book(sample_book.html, names, tmp_path / "book.pdf")
    sheets = PdfReader(tmp_path / "book.pdf").pages
    texts = ["".join(sheet.extract_text().split()) for sheet in sheets]
    assert "quickpreview" in texts[0]
    start = next(n for n, text in enumerate(texts, 1) if "Beforeyoustart" in text)
    contents = sheets[1].extract_text(extraction_mode="layout")
    assert re.search(rf"A\s+sample\s+chapter\s+{start}\b", contents)
    whole = "".join(texts)
    assert "Thatgives0.67." in whole  # solutions are unfolded
    assert "PatternRecognition" in whole
    assert "\\(" not in whole
    assert any(sheet.images for sheet in sheets)
    links = [note.get_object() for sheet in sheets for note in sheet.get("/Annots", [])]
    outside = [link["/A"]["/URI"] for link in links if "/A" in link]
    assert len(outside) < len(links) and all(u.startswith("http") for u in outside)
    asked, answers = whole.split("Answerstothequestions")
    assert "Question2.Whatishalfoftwo?A.OneB.Four" in asked and "Right." not in asked
    assert "Question2.A.Right.Twoonesmaketwo.B.Wrong.Thatdoublesit." in answers
    lesson, appendix = whole.rsplit("Thefoldedcode", 1)
    assert "run.settle" in appendix and "run.settle" not in lesson
    assert "run.check" not in whole
