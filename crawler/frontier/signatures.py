"""What the frontier keeps of a page's content, to tell a new version from the old one, and a copy from another page."""

import struct
import zlib
from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple

from ...document.fingerprint import content_lines, fingerprint_of
from ...document.offers import offer_of
from ...document.parsing import Document
from ...document.scripted import embedded_article
from ...schemas.crawling import Target
from ...schemas.models import digest
from ...streams.stages.filtering.metadata import title_of

_LINES_SKETCHED = 32
_NAMES = struct.Struct(">II")  # the hashes of the title and the main heading, or 0
_LINE = struct.Struct(">IH?")  # its hash, its length, and whether it is a sentence
_SHORTEST_SENTENCE = 20
_MOST_ADDED = 0.2
# Less than this, in characters, says nothing unless it is all the same.
_LEAST_SHARED = 100
_MOST_LOST = 0.8
# In characters.
_LEAST_EMPTIED, _A_DOCUMENT = 200, 1000
_LONGEST_NOTICE = 2000


class Signature(NamedTuple):
    """The hashes of a page's content.

    `head` covers what `fingerprint` leaves out: the title, an article that is embedded as data, and an offer.
    """

    fingerprint: str
    head: str
    sketch: bytes = b""
    content_hash: str = ""


def signature(document: Document, lines: list[str] | None = None) -> Signature:
    """`lines` are the document's `content_lines`, if the caller has them."""
    lines, article, title = lines or content_lines(document), embedded_article(document), _title(document)
    offer = offer_of(document, title)
    unframed = [*(each.text for each in offer.shown if each.text not in lines), *offer.unshown]
    head = digest("\n".join([title, *article, *unframed]).encode())[:16]
    return Signature(fingerprint_of(lines), head, _sketch(document, title, article or lines))


def sketch_of(document: Document) -> bytes:
    """The `sketch` of its signature, without the cost of the rest."""
    return _sketch(document, _title(document), embedded_article(document) or content_lines(document))


def _title(document: Document) -> str:
    return (title_of(document.tree) if document.tree else None) or ""


def _sketch(document: Document, title: str, lines: Sequence[str]) -> bytes:
    heading = document.tree.select_one("h1") if document.tree else None
    names = (title, "" if heading is None else " ".join(heading.text.split()))
    return _NAMES.pack(*(zlib.crc32(name.encode()) for name in names)) + b"".join(
        _LINE.pack(zlib.crc32(line.encode()), min(len(line), 0xFFFF), _is_sentence(line))
        for line in nlargest(_LINES_SKETCHED, dict.fromkeys(lines), key=len)
    )


def is_new_version(found: Signature, target: Target) -> bool:
    return found.fingerprint != target.fingerprint or target.head not in (None, found.head)


def is_copy(sketch: bytes, original: bytes) -> bool:
    """Whether one sketch is of a copy of the other's page, which may leave things out or add a few.

    Pages differ if each has its own names or a sentence of its own.
    """
    if not (sketch and original):
        return False
    if all(a and b and a != b for a, b in zip(_NAMES.unpack_from(sketch), _NAMES.unpack_from(original), strict=True)):
        return False
    ours, theirs = (set(_LINE.iter_unpack(each[_NAMES.size :])) for each in (sketch, original))
    if ours == theirs:
        return bool(ours)
    # A full sketch has no room for lines that are shorter than its shortest.
    floor = max((min(n for _, n, _ in each) for each in (ours, theirs) if len(each) == _LINES_SKETCHED), default=0)
    added, dropped = ([line for line in lines if line[1] > floor] for lines in (ours - theirs, theirs - ours))
    if all(any(is_sentence for _, _, is_sentence in lines) for lines in (added, dropped)):
        return False
    shared = sum(length for _, length, _ in ours & theirs)
    return shared >= _LEAST_SHARED and sum(length for _, length, _ in added) <= _MOST_ADDED * shared


def is_blanked(sketch: bytes, original: bytes) -> bool:
    """Whether a page that had some text has none at all."""
    return len(sketch) == _NAMES.size < len(original)


def is_replaced(sketch: bytes, original: bytes) -> bool:
    """Whether a page has lost nearly all of the text that it had."""
    had, lost, _ = _turnover(sketch, original)
    return bool(sketch) and lost > max(_MOST_LOST * had, _LEAST_SHARED)


def is_emptied(sketch: bytes, original: bytes) -> bool:
    """Whether it has lost that and shows little else, as in an outage. A notice under the same title is an edit."""
    _, lost, gained = _turnover(sketch, original)
    if not is_replaced(sketch, original) or gained >= min(_MOST_ADDED * lost, _LONGEST_NOTICE):
        return False
    if _NAMES.unpack_from(sketch)[0] != _NAMES.unpack_from(original)[0]:
        return lost > _LEAST_EMPTIED
    added = set(_LINE.iter_unpack(sketch[_NAMES.size :])).difference(_LINE.iter_unpack(original[_NAMES.size :]))
    return lost > _A_DOCUMENT and not any(is_sentence for _, _, is_sentence in added)


def _turnover(sketch: bytes, original: bytes) -> tuple[int, int, int]:
    """In characters: how much the original has, how much of that the other lacks, and how much the other adds."""
    ours, theirs = (set(_LINE.iter_unpack(each[_NAMES.size :])) for each in (sketch, original))
    # A longer page may only have pushed the original's lines out of its sketch.
    floor = min(n for _, n, _ in ours) if len(ours) == _LINES_SKETCHED else 0
    had, lost, gained = (sum(n for _, n, _ in lines if n > floor) for lines in (theirs, theirs - ours, ours - theirs))
    return had, lost, gained


def differs_as_little(sketch: bytes, first: bytes, second: bytes) -> bool:
    """Whether a sketch differs from a page's only in the lines in which two fetches of that page differ."""
    ours, one, other = (set(_LINE.iter_unpack(each[_NAMES.size :])) for each in (sketch, first, second))
    has_same_names = sketch[: _NAMES.size] == first[: _NAMES.size]
    return has_same_names and one != other and one & other <= ours and len(ours) == len(one)


def _is_sentence(line: str) -> bool:
    return len(line) >= _SHORTEST_SENTENCE and line.rstrip("\"'”’)").endswith((".", "!", "?", "。"))
