"""The printed lines of a PDF's page, as a reader sees them."""

import ctypes
import math
import re
import unicodedata
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from ..note_marks import follows_as_mark, leads_as_mark
from .columns import are_side_by_side, by_column
from .paragraphs import Line
from .right_to_left import LETTER, as_read, is_right_to_left

# PDFium ends a line with CRLF or, where it has a hyphen, with a mark in place of both.
_LINE = re.compile("[^\\s\x02\ufffe](?:[^\r\n\x02\ufffe]*[^\\s\x02\ufffe])?([\x02\ufffe])?")
_SPACES = re.compile(" +")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u2060\ufeff\uffff]|\xad(?!$)")
_DIGITS_IN_WORD = re.compile(r"(?<=[^\W\d]{2})-?\d[\d,–-]*|^\d+(?=[^\W\d]{3})")
_ONLY_JOINERS = "\u200c\u200d\xad "
_COMBINING = "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip("`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}]")
_LONGEST_ROW = 150  # characters

# In multiples of the type's size.
_RAISED = 0.15
_SPACE = 0.2
_GUTTER = 0.9


class _Glyph(NamedTuple):
    text: str
    offset: int
    left: float
    right: float


class PageText:
    """A page's characters with their places. Offsets count in `characters`."""

    def __init__(self, page: pypdfium2.PdfPage, text: pypdfium2.PdfTextPage, number: int) -> None:
        self._characters, self._handle, self._number = text.get_text_range(errors="replace"), text.raw, number
        self._bounds = page.get_bbox()
        self._is_narrow = len(self._characters.encode("utf-16-le")) == 2 * len(self._characters)
        self._is_aligned = self._is_narrow and len(self._characters) == text.count_chars()
        self._is_right_to_left = bool(LETTER.search(self._characters)) and is_right_to_left(self._characters)
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
        self._cosine, self._sine = 1.0, 0.0

    def lines(self) -> list[Line]:
        found = (each for each in _LINE.finditer(self._characters) if cleaned(each[0]).strip(_ONLY_JOINERS))
        spans = [(each.start(), each.end() - bool(each[1])) for each in found]
        rows = pieces = [self._line(*span) for span in spans]
        # Measuring each space is slow, and columns have a gap in one of any three rows, unless PDFium has joined those.
        sample = [span for at, span in enumerate(spans) if at % 3 == 0 or span[1] - span[0] > _LONGEST_ROW]
        if any(are_side_by_side(*pair) for span in sample for pair in pairwise(self._parts(*span))):
            pieces = [part for span, row in zip(spans, rows, strict=True) for part in self._parts(*span) or [row]]
        ordered = by_column([piece for piece in pieces if piece.text])
        return rows if ordered == pieces else ordered

    def _line(self, start: int, end: int) -> Line:
        line = self._measured(start, end)
        if LETTER.search(self._characters, start, end):
            return self._by_place(line, self._glyphs(start, end))
        return self._worded(line, start, end)

    def _parts(self, start: int, end: int) -> list[Line]:
        """The parts of a line, if it has gaps that may lie between columns."""
        line = self._measured(start, end)
        if LETTER.search(self._characters, start, end):
            glyphs = self._glyphs(start, end)
            gaps = [max(after.left - before.right, 0) for before, after in pairwise(glyphs)]
            cuts = [0, *(at + 1 for at in _gutters(gaps, line.size)), len(glyphs)]
            return [self._by_place(line, glyphs[first:last]) for first, last in pairwise(cuts)]
        spaces = list(_SPACES.finditer(self._characters, start, end))
        gaps = [abs(self._origin(at.end())[0] - self._origin(at.start() - 1)[0] - line.size / 2) for at in spaces]
        cuts = [start, *(offset for at in _gutters(gaps, line.size) for offset in spaces[at].span()), end]
        return list(map(self._line, cuts[::2], cuts[1::2])) if len(cuts) > 2 else []

    def _measured(self, start: int, end: int) -> Line:
        """A line without its text. From here on, places are measured along its writing."""
        # A line may start or end with a footnote's mark, so its middle stands for it.
        middle = start + len(self._characters[start : (start + end) // 2 + 1].rstrip(" ")) - 1
        pdfium.FPDFText_GetMatrix(self._handle, self._index(middle), matrix := pdfium.FS_MATRIX())
        angle = math.atan2(matrix.b, matrix.a)
        self._cosine, self._sine = cosine, sine = math.cos(angle), math.sin(angle)
        size = abs(pdfium.FPDFText_GetFontSize(self._handle, self._index(middle))) * math.hypot(matrix.c, matrix.d) or 1
        first, last, baseline = self._origin(start)[0], self._origin(end - 1)[0], self._origin(middle)[1]
        left, bottom, right, top = self._bounds
        edges = sorted((bottom * cosine - left * sine, top * cosine - right * sine))
        height = (baseline - edges[0]) / (edges[1] - edges[0] or 1)
        return Line("", self._number, min(first, last), max(first, last), baseline, height, size)

    def _worded(self, line: Line, start: int, end: int) -> Line:
        """The line with its text, in which accents are on their letters, and the marks of notes apart from words."""
        text = self._characters[start:end]
        letters = list(text)
        for found in _ACCENT.finditer(text):
            if (at := self._letter_under(start + found.start(), start, end)) is not None:
                letter, between = letters[at - start], sorted((at - start, found.start()))
                letters[between[0] : between[1] + 1] = [""] * (between[1] + 1 - between[0])
                letters[at - start] = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[found[0]])
        digits = (at for found in _DIGITS_IN_WORD.finditer(text) for at in range(*found.span()))
        raised = [at for at in digits if self._origin(start + at)[1] > line.baseline + _RAISED * line.size]
        starts, ends = [at for at in raised if at - 1 not in raised], [at + 1 for at in raised if at + 1 not in raised]
        for first, last in zip(starts, ends, strict=True):
            if follows_as_mark(text[:first], text[first:last]) or leads_as_mark(text[first:last], text[last:]):
                letters[(first or last) - 1] += " "
        is_hyphenated = self._characters[end : end + 1] in ("\x02", "\ufffe")
        return line._replace(text=cleaned("".join(letters)) + "-" * is_hyphenated)

    def _letter_under(self, offset: int, start: int, end: int) -> int | None:
        """The letter that an accent is drawn over, as TeX does it. PDFium may have put a space between them."""
        accent = self._glyph(offset)
        for at in (offset + 1, offset - 1, offset + 2, offset - 2):
            is_next = abs(at - offset) == 1 or self._characters[(at + offset) // 2 :][:1] == " "
            if (
                start <= at < end
                and is_next
                and self._characters[at].isalpha()
                and self._characters[at] not in _ACCENTS
            ):
                letter = self._glyph(at)
                if letter.left < (accent.left + accent.right) / 2 < letter.right:
                    return at
        return None

    def _by_place(self, line: Line, glyphs: list[_Glyph]) -> Line:
        """A line with Arabic or Hebrew in it, of whose words PDFium turns only some round."""
        shown = glyphs[0].text + "".join(" " * self._is_spaced(a, b, line.size) + b.text for a, b in pairwise(glyphs))
        text = as_read(cleaned(shown), on_right_to_left_page=self._is_right_to_left)
        return line._replace(text=text, left=glyphs[0].left, right=glyphs[-1].right)

    def _glyphs(self, start: int, end: int) -> list[_Glyph]:
        return sorted((self._glyph(at) for at in range(start, end) if not self._characters[at].isspace()), key=_place)

    def _is_spaced(self, one: _Glyph, other: _Glyph, size: float) -> bool:
        """PDFium knows which letters make a word, but puts punctuation on the wrong side of a space."""
        is_apart = " " in self._characters[min(one.offset, other.offset) : max(one.offset, other.offset)]
        if all(unicodedata.category(glyph.text)[0] in "LMN" for glyph in (one, other)):
            return is_apart
        return other.left - one.right > _SPACE * size

    def _glyph(self, offset: int) -> _Glyph:
        pdfium.FPDFText_GetLooseCharBox(self._handle, self._index(offset), box := self._box)
        ends = sorted(x * self._cosine + y * self._sine for x, y in ((box.left, box.bottom), (box.right, box.top)))
        return _Glyph(self._characters[offset], offset, *ends)

    def _origin(self, offset: int) -> tuple[float, float]:
        """Along the writing and across it, so that a page that lies on its side reads like any other."""
        pdfium.FPDFText_GetCharOrigin(self._handle, self._index(offset), self._x, self._y)
        x, y = self._x.value, self._y.value
        return x * self._cosine + y * self._sine, y * self._cosine - x * self._sine

    def _index(self, offset: int) -> int:
        if self._is_aligned:
            return offset
        units = offset if self._is_narrow else len(self._characters[:offset].encode("utf-16-le")) // 2
        return pdfium.FPDFText_GetCharIndexFromTextIndex(self._handle, units)


def _place(glyph: _Glyph) -> tuple[float, bool]:
    """A vowel mark lies left of its letter's right edge. So does the alef that shares a ligature with a lam."""
    return (glyph.left + glyph.right) / 2 if unicodedata.combining(glyph.text) else glyph.right, glyph.text == "ل"


def _gutters(gaps: list[float], size: float) -> list[int]:
    """Which gaps are wide. A narrow gutter is told from the spaces of a justified line by being wider than they are."""
    least = max(_GUTTER * size, min(2 * size, 2 * median(gaps or [0])))
    return [at for at, gap in enumerate(gaps) if gap > least]


def cleaned(line: str) -> str:
    line = _UNPRINTABLE.sub("", line.replace("\t", " ").rstrip("\ufffe"))
    return " ".join(_LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), line).split())
