"""PDF documents, through PDFium."""

import html
import logging
import math
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import date
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from ...schemas.errors import Refusal
from ..conversion import Conversion, as_html, stated_title
from .fields import filled_fields, with_fields
from .lines import PageText, cleaned
from .paragraphs import Line, Paragraph, paragraphs_of
from .running_heads import without_running_heads

logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # it advises another build of itself at each XFA form

# PDFium may not be called from two threads at once.
_LOCK = threading.Lock()
_ENCRYPTED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)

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
        pages = [_lines(page, text, number) for number, (page, text) in enumerate(_pages(pdf))]
        title, created = stated_title(_stated(pdf, "Title")), _day(_stated(pdf, "CreationDate"))
    paragraphs = paragraphs_of([line for page in without_running_heads(pages) for line in page])
    body = "\n".join(map(_element, paragraphs))
    return Conversion(as_html(title or _shown_title(paragraphs), created, body), _page_starts(paragraphs, len(pages)))


@contextmanager
def _opened(content: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _LOCK, closing(pypdfium2.PdfDocument(content)) as pdf:
            pdf.init_forms()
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
        if characters > _STAMP_CHARACTERS or (characters and not _is_a_picture(page)) or list(filled_fields(page, 0)):
            return
    raise Refusal("scanned", "the PDF's pages are pictures with no text; run OCR on it first")


def _is_a_picture(page: pypdfium2.PdfPage) -> bool:
    boxes = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    return sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) > math.prod(page.get_size()) / 2


def _lines(page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage, number: int) -> list[Line]:
    return with_fields(PageText(page, text, number).lines(), list(filled_fields(page, number)))


def _stated(pdf: Any, name: str) -> str:
    with suppress(UnicodeError):
        return cleaned(" ".join(pdf.get_metadata_value(name).split()))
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
