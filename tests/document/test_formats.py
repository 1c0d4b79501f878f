import io
import zipfile

import pytest
from fpdf import FPDF

from support.documents import document_of, text_of
from support.printing import PDF, WORD, drawn, pdf, word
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


def at(x, y, text):
    return f"1 0 0 1 {x} {y} Tm ({text}) Tj "


def test_an_accent_that_is_drawn_by_itself_joins_its_letter():
    commands = (
        "50 700 Td [(M)-111(¨)444(uller, Soci)-111(´)444(et)-111(´)444(e, Franc)444(¸)-111(ois, it´s x^a `b`)] TJ"
    )
    assert text_of(drawn(commands), "none", PDF) == "Müller, Société, François, it´s x^a `b`"


@pytest.mark.parametrize(
    ("shown", "text"),
    [
        (".2024 ماع (رصم) ريزولا راز", "زار الوزير (مصر) عام 2024."),
        ("\ufee1\ufefc\ufeb4\ufedf\ufe8d", "السلام"),
        ("םויה ap mo תרבח םולש", "שלום חברת ap mo היום"),
        ("we saw ביבא לת last year", "we saw תל אביב last year"),
    ],
)
def test_arabic_and_hebrew_are_read_from_the_right(shown, text):
    characters = sorted({each for each in shown if not each.isascii()})
    codes = "".join(each if each.isascii() else chr(65 + characters.index(each)) for each in shown)
    assert text_of(drawn(at(50, 700, codes), characters=characters), "none", PDF) == text


COLUMNS = [
    [
        "The contract went to Quillan",
        "Foods after a tender, and the",
        "first meals will be served in",
        "the coming year.",
    ],
    ["A second one went without", "any to the firm of Tarnby", "Cycles, which runs a scheme", "further up the valley."],
    [
        "Nobody on the council spoke",
        "against either of the two, and",
        "the meeting was over before",
        "the clock struck.",
    ],
]


@pytest.mark.parametrize("step", [0, 4])
def test_columns_that_are_drawn_row_by_row(step):
    intro, end = (
        "This line runs right across all the columns that stand below it on the page, as a lead does.",
        "The end.",
    )
    rows = "".join(
        at(50 + 165 * n, 700 - 14 * row - step * n, lines[row]) for row in range(4) for n, lines in enumerate(COLUMNS)
    )
    text = text_of(drawn(at(50, 714, intro) + rows + at(50, 600, intro + end)), "none", PDF)
    assert text.split() == " ".join([intro, *map(" ".join, COLUMNS), intro + end]).split()


def test_a_table_is_read_row_by_row():
    rows = [
        (f"{name} Foods and Partners", f"Supplier of meals to {name} school") for name in ("Ash", "Elm", "Fir", "Oak")
    ]
    commands = "".join(
        at(50, 700 - 14 * n, left) + at(300, 700 - 14 * n, right) for n, (left, right) in enumerate(rows)
    )
    assert text_of(drawn(commands), "none", PDF).split() == " ".join(map(" ".join, rows)).split()


def test_what_is_filled_in_follows_its_label():
    def field(y, rest):
        return f"<</Type/Annot/Rect[200 {y - 6} 400 {y + 12}]{rest}>>"

    fields = [
        field(650, "/Subtype/Widget/T(b)/FT/Ch/Ff 131072/Opt[[(1)(Lyon)][(2)(Graz)]]/V(2)"),
        field(700, "/Subtype/Widget/T(a)/FT/Tx/V(Quillan Foods)"),
        field(600, "/Subtype/FreeText/Contents(Ann Lee)"),
        field(500, "/Subtype/Widget/T(c)/FT/Tx/F 2/V(Hidden)"),
        field(450, "/Subtype/Widget/T(d)/FT/Tx/Ff 8192/V(Password)"),
        field(400, "/Subtype/Widget/T(e)/FT/Btn/V/Off"),
    ]
    labels = at(50, 700, "Company:") + at(50, 650, "Town:") + at(50, 600, "Signed:")
    form = drawn(labels, f"/Annots[{''.join(fields)}]", "/AcroForm<</Fields[]>>")
    assert text_of(form, "none", PDF) == "Company: Quillan Foods\nTown: Graz\nSigned: Ann Lee"


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def package(body, parts={}):  # noqa: B006
    spaces = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
    styles = '<w:style w:type="character" w:styleId="A"><w:rPr><w:vanish/></w:rPr></w:style><w:style w:type="character" w:styleId="B"><w:basedOn w:val="A"/></w:style>'
    links = "".join(f'<Relationship Id="{name}" Type="aFChunk" Target="/word/{name}"/>' for name in parts)
    with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f"<w:document {spaces}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {spaces}>{styles}</w:styles>")
        archive.writestr(
            "word/_rels/document.xml.rels",
            f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{links}</Relationships>',
        )
        for name, content in parts.items():
            archive.writestr(f"word/{name}", content)
    return output.getvalue()


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (f'{run("With ")}<w:fldSimple w:instr="MERGEFIELD a">{run("Quillan")}</w:fldSimple>', "With Quillan"),
        (f"<w:r><w:ruby><w:rt>{run('とうきょう')}</w:rt><w:rubyBase>{run('東京')}</w:rubyBase></w:ruby></w:r>{run('へ')}", "東京へ"),
        (f'{run("One")}<w:r><w:br w:type="page"/></w:r>{run("two")}<w:r><w:cr/></w:r>{run("three")}', "One\ntwo\nthree"),
        (run("No ", "<w:vanish/>") + run("no ", '<w:rStyle w:val="B"/>') + run("Yes", '<w:rStyle w:val="B"/><w:vanish w:val="0"/>'), "Yes"),
    ],
)  # fmt: skip
def test_word_is_read_as_it_is_shown(markup, text):
    assert text_of(package(f"<w:p>{markup}</w:p>"), "none", WORD) == text


def test_the_parts_that_word_imports():
    parts = {
        "a.html": "<title>No</title><p>Müller &lt;1&gt;<script>no</script>",
        "b.mht": 'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="x"\n\n--x\nContent-Type: text/html; charset="utf-8"\nContent-Transfer-Encoding: quoted-printable\n\n<p>M=C3=BCller 2\n--x--\n',
        "c.rtf": r"{\rtf1\ansi M\'fcller 3\par}",
        "d.txt": "Müller <b> 4",
        "e.docx": package(f"<w:p>{run('Müller 5')}</w:p>"),
    }
    body = "".join(f'<w:altChunk r:id="{name}"/>' for name in parts) + f"<w:p>{run('End')}</w:p>"
    assert text_of(package(body, parts), "none", WORD) == "Müller <1>\nMüller 2\nMüller 3\nMüller <b> 4\nMüller 5\nEnd"
