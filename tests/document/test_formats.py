import io
import zipfile

import pytest
from fpdf import FPDF

from support.documents import document_of, text_of
from support.printing import PDF, WORD, pdf, word
from webgloss.schemas.errors import Refusal
from webgloss.streams.stages.filtering.extract import extract


@pytest.mark.parametrize(
    ("lines", "text"),
    [
        (["We bought Quillan", "Foods in May."], "We bought Quillan Foods in May."),
        (["We bought Quil-", "lan Foods."], "We bought Quillan Foods."),
        (["We bought Coca-", "Cola."], "We bought Coca-Cola."),
        (["Since COVID-", "19 we stay."], "Since COVID-19 we stay."),
        (["A well-known and well-", "known firm."], "A well-known and well-known firm."),
        (["The pre-", "and post-war years."], "The pre- and post-war years."),
        (["They went to St.", "Louis and stayed there for a good many years."], "They went to St. Louis and stayed there for a good many years."),
        (["One line that", "goes on", "", "Another one"], "One line that goes on\nAnother one"),
        (["It ends.", "The next paragraph starts with no gap above it."], "It ends.\nThe next paragraph starts with no gap above it."),
        (["# Results", "", "Sales rose", "1. First", "2. Second"], "Results\nSales rose\n1. First\n2. Second"),
        (["Tags such as <b> & <script> stay text."], "Tags such as <b> & <script> stay text."),
    ],
)  # fmt: skip
def test_lines_are_joined_into_paragraphs(lines, text):
    assert text_of(pdf(lines), "fast", PDF) == text


def test_running_heads_go_and_title_date_and_pages_stay():
    pages = ["# The year", "", "We bought Quillan"], ["Foods in May."], [], ["Then we rested."]
    document = document_of(pdf(*pages, head="Zorvex annual report", title="Microsoft Word - draft3.doc"), PDF)
    found = extract(document, "trafilatura")
    assert found.text == "The year\nWe bought Quillan Foods in May.\nThen we rested."
    assert (found.title, found.published) == ("The year", "2021-03-04")
    assert document.page_starts == (0, found.text.index("Foods"), *[found.text.index("Then")] * 2)
    assert extract(document_of(pdf(["Words."], title="Bericht für 2021"), PDF), "none").title == "Bericht für 2021"


def test_a_body_that_repeats_itself_is_no_running_head():
    lines = [f"Line {letter} of the form names Zorvex" for letter in "abcdefgh"]
    assert text_of(pdf(lines, lines, lines), "none", PDF).count("Zorvex") == 24
    pages = [[f"In week {week} we saw Zorvex."] for week in range(3)]
    assert text_of(pdf(*pages, head="Diary"), "none", PDF).split("\n") == [line for [line] in pages]


def test_a_pdf_that_only_forbids_printing_or_has_some_scanned_pages_is_read():
    assert text_of(pdf(["Open to all."], password=""), "none", PDF) == "Open to all."
    assert text_of(pdf(None, ["A typed page."]), "none", PDF) == "A typed page."


def test_word():
    content = word("We bought <Quillan> Foods.", ["Zorvex", "12"], title="Minutes", head="Confidential")
    found = extract(document_of(content, WORD), "fast")
    assert (found.text, found.title, found.published) == (
        "We bought <Quillan> Foods.\nZorvex\n12",
        "Minutes",
        "2021-03-04",
    )


def zipped(content):
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("word/document.xml", content)
    return output.getvalue()


@pytest.mark.parametrize(
    ("make", "content_type", "reason"),
    [
        (lambda: pdf(None, None), PDF, "scanned"),
        (lambda: pdf(None, None, head="Scanned with a phone"), PDF, "scanned"),
        (lambda: pdf(["Secret."], password="open"), PDF, "encrypted"),
        (lambda: pdf(["Cut."])[:300], PDF, "broken-document"),
        (lambda: b"", PDF, "broken-document"),
        (lambda: word("Cut.")[:3000], WORD, "broken-document"),
        (lambda: zipped("<w:document"), WORD, "broken-document"),
        (lambda: zipped(b" " * 110_000_000), WORD, "too-large"),
        (lambda: b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), WORD, "encrypted"),
    ],
)
def test_a_document_that_cannot_be_read_says_why(make, content_type, reason):
    with pytest.raises(Refusal) as refusal:
        document_of(make(), content_type)
    assert refusal.value.reason == reason


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("Zorvex<sup>1</sup> grew", "Zorvex 1 grew"),
        ('Foods<sup><a href="#n">2, 3</a></sup>.', "Foods 2, 3."),
        ("COVID-19<sup>4</sup>, BP<sup>1</sup> and Zorvex<sup>TM</sup>", "COVID-19 4, BP 1 and Zorvex TM"),
        ("<sup>1</sup>Zorvex report", "1 Zorvex report"),
        (
            "CO<sub>2</sub>, CO<sup>2</sup>, 5 m<sup>2</sup>, <sup>14</sup>C, 1<sup>st</sup>, XIX<sup>e</sup>",
            "CO2, CO2, 5 m2, 14C, 1st, XIXe",
        ),
    ],
)
def test_a_raised_mark_is_no_part_of_a_word(markup, text):
    assert text_of(f"<p>{markup}</p>", "none") == text


def test_a_raised_mark_in_a_pdf_and_a_head_with_no_gap_below_it():
    document = FPDF()
    document.set_font("helvetica", size=10)
    for place in ("Coventry", "Lyon", "Graz"):
        document.add_page()
        document.write(5, "Quillan annual report\n")
        for words, position in (
            (f"In {place} the B12 of Zorvex", "LINE"),
            ("7", "SUP"),
            (" took 5 m", "LINE"),
            ("2", "SUP"),
        ):
            document.char_vpos = position
            document.write(5, words)
        document.char_vpos = "LINE"
        document.write(5, " of floor, which was more than anyone had thought that it would.\nOne.\nTwo.\nThree.")
    text = text_of(bytes(document.output()), "none", PDF)
    assert "the B12 of Zorvex 7 took 5 m2 of" in text
    assert "Quillan" not in text
