"""PDF documents, through PDFium."""

import ctypes
import html
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from ..schemas.errors import Refusal
from .conversion import Conversion, as_html, stated_title
from .note_marks import follows_as_mark, leads_as_mark
from .paragraphs import Line, Paragraph, paragraphs_of
from .running_heads import without_running_heads

# PDFium may not be called from two threads at once.
_LOCK = threading.Lock()
_ENCRYPTED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)

# PDFium ends a line with CRLF or, where it has a hyphen, with a mark in place of both.
_LINE = re.compile("[^\\s\x02\ufffe](?:[^\r\n\x02\ufffe]*[^\\s\x02\ufffe])?([\x02\ufffe])?")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u2060\ufeff\uffff]|\xad(?!$)")
_DIGITS_IN_WORD = re.compile(r"(?<=[^\W\d]{2})-?\d[\d,–-]*|^\d+(?=[^\W\d]{3})")
_RAISED = 0.15  # times the type's size
_ONLY_JOINERS = "\u200c\u200d\xad "
_DATE = re.compile(r"(?:D:)?(\d{4})-?(\d\d)-?(\d\d)")
# A scanner may stamp each page with a few words.
_STAMP_CHARACTERS = 100
_LONGEST_TITLE = 200


def check(content: bytes) -> None:
    with _opened(content) as pdf:
        _refuse_scan(pdf)


def convert(content: bytes) -> Conversion:
    with _opened(content) as pdf:
        _refuse_scan(pdf)
        pages = [list(_lines(page, text, number)) for number, (page, text) in enumerate(_pages(pdf))]
        title, created = stated_title(_stated(pdf, "Title")), _day(_stated(pdf, "CreationDate"))
    paragraphs = paragraphs_of([line for page in without_running_heads(pages) for line in page])
    body = "\n".join(map(_element, paragraphs))
    return Conversion(as_html(title or _shown_title(paragraphs), created, body), _page_starts(paragraphs, len(pages)))


@contextmanager
def _opened(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _LOCK, closing(pypdfium2.PdfDocument(content)) as pdf:
            yield pdf
    except pypdfium2.PdfiumError as error:
        if error.err_code in _ENCRYPTED:
            raise Refusal("encrypted", "the PDF needs a password") from None
        raise Refusal("broken-document", "the PDF is damaged or cut short") from None


def _pages(pdf: pypdfium2.PdfDocument) -> Iterator[tuple[pypdfium2.PdfPage, pypdfium2.PdfTextPage]]:
    for number in range(len(pdf)):
        with closing(pdf[number]) as page, closing(page.get_textpage()) as text:
            yield page, text


def _refuse_scan(pdf: pypdfium2.PdfDocument) -> None:
    for page, text in _pages(pdf):
        characters = len(text.get_text_range().strip())
        if characters > _STAMP_CHARACTERS or (characters and not _is_a_picture(page)):
            return
    raise Refusal("scanned", "the PDF's pages are pictures with no text; run OCR on it first")


def _is_a_picture(page: pypdfium2.PdfPage) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    return sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) > math.prod(page.get_size()) / 2


def _lines(page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage, number: int) -> Iterator[Line]:
    characters, handle = text.get_text_range(errors="replace"), text.raw
    x, y, matrix = ctypes.c_double(), ctypes.c_double(), pdfium.FS_MATRIX()
    left, bottom, right, top = page.get_bbox()
    is_narrow = len(characters.encode("utf-16-le")) == 2 * len(characters)

    def index(offset: int) -> int:
        units = offset if is_narrow else len(characters[:offset].encode("utf-16-le")) // 2
        return pdfium.FPDFText_GetCharIndexFromTextIndex(handle, units)

    def origin(character: int) -> tuple[float, float]:
        """Along the writing and across it, so that a page that lies on its side reads like any other."""
        pdfium.FPDFText_GetCharOrigin(handle, character, x, y)
        return x.value * cosine + y.value * sine, y.value * cosine - x.value * sine

    for line in _LINE.finditer(characters):
        words = _cleaned(line[0])
        if not words.strip(_ONLY_JOINERS):
            continue
        # A line may start or end with a footnote's mark, so its middle stands for it.
        middle = index(line.start() + len(line[0][: len(line[0]) // 2 + 1].rstrip(" \x02\ufffe")) - 1)
        pdfium.FPDFText_GetMatrix(handle, middle, matrix)
        angle = math.atan2(matrix.b, matrix.a)
        cosine, sine = math.cos(angle), math.sin(angle)
        size = abs(pdfium.FPDFText_GetFontSize(handle, middle)) * math.hypot(matrix.c, matrix.d) or 1
        start, end, baseline = origin(index(line.start()))[0], origin(index(line.end() - 1))[0], origin(middle)[1]
        edges = sorted((bottom * cosine - left * sine, top * cosine - right * sine))
        height = (baseline - edges[0]) / (edges[1] - edges[0] or 1)
        digits = (at for found in _DIGITS_IN_WORD.finditer(line[0]) for at in range(*found.span()))
        raised = [at for at in digits if origin(index(line.start() + at))[1] > baseline + _RAISED * size]
        if raised:
            words = _cleaned(_with_marks_apart(line[0], raised))
        yield Line(words + "-" * bool(line[1]), number, min(start, end), max(start, end), baseline, height, size)


def _with_marks_apart(line: str, raised: list[int]) -> str:
    """`raised` has the offsets of the characters that stand above the line, in order."""
    starts, ends = [at for at in raised if at - 1 not in raised], [at + 1 for at in raised if at + 1 not in raised]
    for start, end in reversed(list(zip(starts, ends, strict=True))):
        if follows_as_mark(line[:start], line[start:end]) or leads_as_mark(line[start:end], line[end:]):
            line = f"{line[:start]} {line[start:]}" if start else f"{line[:end]} {line[end:]}"
    return line


def _cleaned(line: str) -> str:
    line = _UNPRINTABLE.sub("", line.replace("\t", " ").rstrip("\ufffe"))
    return " ".join(_LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), line).split())


def _stated(pdf: Any, name: str) -> str:
    with suppress(UnicodeError):
        return _cleaned(" ".join(pdf.get_metadata_value(name).split()))
    return ""


def _day(stated: str) -> date | None:
    with suppress(ValueError):
        return date(*map(int, found.groups())) if (found := _DATE.match(stated)) else None
    return None


def _shown_title(paragraphs: list[Paragraph]) -> str | None:
    """What the first page has in its largest type."""
    first = [each for each in paragraphs if each.page == paragraphs[0].page and sum(map(str.isalpha, each.text)) > 2]
    largest = max(first, key=lambda paragraph: round(paragraph.size), default=None)
    return largest.text if largest and len(largest.text) <= _LONGEST_TITLE else None


def _element(paragraph: Paragraph) -> str:
    tag = "h2" if paragraph.is_heading else "p"
    return f'<{tag} data-page="{paragraph.page + 1}">{html.escape(paragraph.text, quote=False)}</{tag}>'


def _page_starts(paragraphs: list[Paragraph], count: int) -> tuple[int, ...]:
    """A page with no text starts where the next one does."""
    starts, offset = list[int](), 0
    for paragraph in paragraphs:
        for page, within in paragraph.pages.items():
            starts += [offset + within] * (page + 1 - len(starts))
        offset += len(paragraph.text) + 1
    return (*starts, *[max(offset - 1, 0)] * (count - len(starts)))
