"""PDF and Word documents, made by other libraries than those that read them."""

import io
from datetime import UTC, datetime

import docx
from fpdf import FPDF
from PIL import Image

PDF = "application/pdf"
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
CREATED = datetime(2021, 3, 4, tzinfo=UTC)


def pdf(*pages, title=None, head=None, created=CREATED, password=None):
    """A page is a list of lines, in which "" leaves a gap and "# " starts a heading; None is a scanned page."""
    document = FPDF()
    document.set_creation_date(created)
    if title:
        document.set_title(title)
    if password is not None:
        document.set_encryption(owner_password="owner", user_password=password)
    for number, lines in enumerate(pages, 1):
        document.add_page()
        document.set_font("helvetica", size=9)
        if lines is None:
            document.image(Image.new("L", (20, 30), 200), 0, 0, 210, 297)
        if head:
            document.text(20, 12, head)
            document.text(100, 287, f"Page {number} of {len(pages)}")
        for row, line in enumerate(lines or ()):
            document.set_font("helvetica", size=18 if line.startswith("# ") else 11)
            document.text(20, 30 + 5 * row, line.removeprefix("# "))
    return bytes(document.output())


def word(*paragraphs, title="", head=""):
    document = docx.Document()
    document.core_properties.title, document.core_properties.created = title, CREATED
    document.sections[0].header.paragraphs[0].text = head
    for paragraph in paragraphs:
        if isinstance(paragraph, list):
            for cell, text in zip(document.add_table(1, len(paragraph)).rows[0].cells, paragraph, strict=True):
                cell.text = text
        else:
            document.add_paragraph(paragraph)
    document.save(output := io.BytesIO())
    return output.getvalue()


def drawn(commands, page="", catalog="", characters=""):
    """A PDF of one page, written out. Its font has `characters` in the place of A, B, C and so on."""
    pairs = "".join(f"<{65 + n:x}> <{each.encode('utf-16-be').hex()}> " for n, each in enumerate(characters))
    names = f"1 begincodespacerange <00> <ff> endcodespacerange {len(characters)} beginbfchar {pairs}endbfchar"
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>{page}>>",
        f"<</Length {len(commands) + 15}>>stream\nBT /F 11 Tf {commands} ET\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding/ToUnicode 6 0 R>>",
        f"<</Length {len(names)}>>stream\n{names}\nendstream",
    ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode("latin-1")
