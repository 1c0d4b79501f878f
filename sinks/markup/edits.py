"""Edits to a page's source, applied to its text or to its original bytes."""

import codecs
import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from enum import IntEnum
from typing import NamedTuple

from turbohtml import Element

from ...schemas.errors import Refusal

Range = tuple[int, int]
Attributes = Mapping[str, str | None]

# Without these, a page's own rules for `span`, or a flex container, would restyle the words that we wrap.
INVISIBLE = "all:unset;display:contents"

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_BAD_BYTES = re.compile("[\udc01-\udc08]")
# Like U+FFFD, one character for each bad sequence; unlike it, one that remembers the sequence's length.
codecs.register_error("webgloss-measure", lambda error: (chr(0xDC00 + error.end - error.start), error.end))  # pyright: ignore


class Order(IntEnum):
    """How edits at one offset follow each other, so that tags nest."""

    CLOSE_INNER = 0
    CLOSE_OUTER = 1
    PLAIN = 2
    OPEN_OUTER = 3
    OPEN_INNER = 4


class Edit(NamedTuple):
    """A change to the source: `text` at `offset`, in place of the `removed` characters there."""

    offset: int
    text: str
    order: Order = Order.PLAIN
    removed: int = 0


class Edges:
    """The edges of some wrapped ranges. Another wrapper may lie within one of them, but not across an edge."""

    def __init__(self, ranges: Iterable[Range]) -> None:
        self._offsets = sorted(offset for span in ranges for offset in span)

    def cut(self, span: Range) -> bool:
        return bisect_right(self._offsets, span[0]) < bisect_left(self._offsets, span[1])


def written(attributes: Attributes) -> str:
    """Attributes in ASCII, which is right in whatever encoding the page has or is taken to have."""
    pairs = (f" {name}" if value is None else f' {name}="{html.escape(value)}"' for name, value in attributes.items())
    return "".join(pairs).replace("\n", "&#10;").encode("ascii", "xmlcharrefreplace").decode()


def add_attributes(element: Element, attributes: Attributes) -> Edit:
    assert element.source_location is not None
    return Edit(element.source_location.start_tag.start_offset + 1 + len(element.tag), written(attributes))


def wrap(start: int, end: int, *layers: Attributes, inner: bool = False) -> list[Edit]:
    """A `<span>` around `source[start:end]` for each of the `layers`."""
    opening = "".join(f"<span{written(attributes)}>" for attributes in layers)
    return [
        Edit(start, opening, Order.OPEN_INNER if inner else Order.OPEN_OUTER),
        Edit(end, "</span>" * len(layers), Order.CLOSE_INNER if inner else Order.CLOSE_OUTER),
    ]


def apply(source: str, edits: Iterable[Edit]) -> str:
    parts, cursor = [], 0
    for edit in _in_order(edits):
        parts += source[cursor : edit.offset], edit.text
        cursor = max(cursor, edit.offset + edit.removed)
    return "".join(parts) + source[cursor:]


def apply_to_bytes(content: bytes, encoding: str, source: str, edits: Iterable[Edit]) -> bytes:
    """Insert into `content`, which decodes to `source`, and leave each of its bytes as it is."""
    mark = next((mark for mark in _BOMS if content.startswith(mark)), b"")
    codec = _BOMS.get(mark, encoding)
    decoded = content[len(mark) :].decode(codec, "webgloss-measure")
    folded = [pair.start() - count for count, pair in enumerate(re.finditer("\r\n", decoded))]
    newline = "\r\n" if 2 * len(folded) > decoded.count("\n") else "\n"
    parts, expected, character, byte = [mark], [], 0, len(mark)
    for edit in _in_order(edits):
        stretch = decoded[character : edit.offset + bisect_left(folded, edit.offset)]
        size = len(stretch.encode(codec, "ignore")) + sum(ord(bad) - 0xDC00 for bad in _BAD_BYTES.findall(stretch))
        text = edit.text.replace("\n", newline)
        parts += content[byte : byte + size], text.encode(codec)
        expected += stretch, text
        character, byte = character + len(stretch), byte + size
    marked = b"".join(parts) + content[byte:]
    is_aligned = len(decoded) - len(folded) == len(source)
    if (
        not is_aligned
        or marked[len(mark) :].decode(codec, "webgloss-measure") != "".join(expected) + decoded[character:]
    ):
        raise Refusal("unmarkable", f"markup cannot be added to this page in {encoding}: save it as UTF-8")
    return marked


def _in_order(edits: Iterable[Edit]) -> list[Edit]:
    return sorted(edits, key=lambda edit: (edit.offset, edit.order))
