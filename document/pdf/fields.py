"""What has been filled into a PDF's form, or typed onto its page."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from .lines import cleaned
from .paragraphs import Line

_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_CHOICES = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)
_TYPICAL_SIZE = 11  # points


def with_fields(lines: list[Line], fields: list[Line]) -> list[Line]:
    """Each field's text follows its label: the nearest line to its left, or else above it."""
    lines = list(lines)
    for field in fields:
        before = [
            at
            for at, line in enumerate(lines)
            if line.baseline > field.baseline - field.size and line.left < field.right
        ]
        at = min(before, key=lambda at: _distance(lines[at], field), default=-1)
        label = lines[at] if before else field
        place = label if label.baseline < field.baseline + field.size else field
        lines.insert(
            at + 1, field._replace(size=label.size, baseline=place.baseline, left=max(field.left, place.right))
        )
    return lines


def _distance(label: Line, field: Line) -> tuple[float, float]:
    return max(label.baseline - field.baseline - field.size, 0), abs(field.left - label.right)


def filled_fields(page: pypdfium2.PdfPage, number: int) -> Iterator[Line]:
    _, bottom, _, top = page.get_bbox()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        if text := cleaned(" ".join(_shown(annotation, page.formenv).split())):
            pdfium.FPDFAnnot_GetRect(annotation, box := pdfium.FS_RECTF())
            baseline = max(box.top, box.bottom) - _TYPICAL_SIZE
            height = (baseline - bottom) / (top - bottom or 1)
            yield Line(text, number, box.left, box.right, baseline, height, _TYPICAL_SIZE)
        pdfium.FPDFPage_CloseAnnot(annotation)


def _shown(annotation: Any, form: Any) -> str:
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    if (
        subtype not in (pdfium.FPDF_ANNOT_FREETEXT, pdfium.FPDF_ANNOT_WIDGET)
        or pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN
    ):
        return ""
    if subtype == pdfium.FPDF_ANNOT_FREETEXT or not form:
        key = b"Contents" if subtype == pdfium.FPDF_ANNOT_FREETEXT else b"V"
        is_text = pdfium.FPDFAnnot_GetValueType(annotation, key) == pdfium.FPDF_OBJECT_STRING
        return _string(pdfium.FPDFAnnot_GetStringValue, annotation, key) if is_text else ""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _CHOICES:
        options = range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
        if chosen := [option for option in options if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, option)]:
            return ", ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, option) for option in chosen)
    elif (
        kind != pdfium.FPDF_FORMFIELD_TEXTFIELD
        or pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
    ):
        return ""
    return _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _string(function: Callable[..., int], *arguments: Any) -> str:
    """PDFium is asked first for a string's length, and then for the string."""
    buffer = ctypes.create_string_buffer(length := function(*arguments, None, 0))
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), length)
    return buffer.raw[:-2].decode("utf-16-le", "replace")
