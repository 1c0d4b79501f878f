"""The one parse of a page, which the filters and the review finder share."""

import codecs
import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from heapq import nlargest

import turbohtml
import turbohtml.detect  # registers the whatwg-* codecs, which decode as browsers do

from ..schemas.errors import Refusal
from ..schemas.limits import MAX_NESTING
from ..schemas.records import Page
from .formats import FORMATS
from .json_ld import Scripts, scripts_of
from .language import declared_language, detected_language
from .outline import Outline, outline_of
from .tree import build_tree, nests_deeper

_HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})

# A declaration that can be read as ASCII is not in UTF-16, whatever it says.
_XML_ENCODING = re.compile(rb"""<\?xml [^>]{0,80}encoding=["'](?!utf-16)([\w-]+)""", re.IGNORECASE)
_OPENING = 1024

_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_JUNK_SAMPLE = 4096
_JUNK_SHARE = 0.05
_JUNK_AT_LEAST = 4

# Where Python knows a browser's encoding under another name, or only a subset of it under the same name.
_PYTHON_CODECS = {
    "big5": "big5hkscs",
    "euc-kr": "cp949",
    "gbk": "gb18030",
    "iso-8859-8-i": "iso8859-8",
    "shift_jis": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "cp1252",
}
_BOM_CODECS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


@dataclass(frozen=True)
class Document:
    """A decoded page. Nobody may change `tree`: it is shared."""

    url: str
    fetched_at: datetime
    source: str
    """The page's characters with newlines folded to LF. Every source offset counts in this."""
    encoding: str
    """The Python codec that writes `source` back."""
    tree: turbohtml.Document | None
    """None for plain text."""
    plain_text: str | None = None
    """Plain text as it came, with its own newlines. None for HTML."""
    is_converted: bool = False
    """Whether `source` was made from a PDF or Word document, all of whose text is its own."""
    page_starts: tuple[int, ...] = ()

    @cached_property
    def lang(self) -> str | None:
        """The primary subtag of the declared language, or else of the detected one."""
        if self.tree is None:
            return detected_language(self.source)
        if declared := declared_language(self.tree):
            return declared
        # Menus and notices are often in another language than the prose.
        return detected_language(" ".join(nlargest(20, (passage.text for passage in self.outline.passages), key=len)))

    @cached_property
    def outline(self) -> Outline:
        return Outline() if self.tree is None else outline_of(self.tree)

    @cached_property
    def json_ld(self) -> Scripts:
        return {} if self.tree is None else scripts_of(self.tree)


def parse(page: Page, max_nesting: int = MAX_NESTING) -> Document:
    """Decode and parse `page`, or refuse it as `not-html`, `undecodable`, `too-deep` or an unreadable document."""
    if format := FORMATS.get(page.media_type):
        converted = format.reader.convert(page.content)
        tree = build_tree(converted.html, source_locations=True)
        return Document(page.url, page.fetched_at, converted.html, "utf-8", tree, None, True, converted.page_starts)
    is_plain = page.media_type == "text/plain"
    if not is_plain and page.media_type not in _HTML_TYPES:
        raise Refusal("not-html", page.media_type or "no content type")

    opening = page.body[:_OPENING].encode() if page.body_encoding == "utf-8" else page.content[:_OPENING]
    label = _encoding_label(page, opening)
    if label == "replacement":
        raise Refusal("undecodable", "browsers no longer read the declared encoding")
    is_decoded = label == page.body_encoding == "utf-8"
    decoded = (page.body if is_decoded else page.content.decode(f"whatwg-{label}")).removeprefix("\ufeff")
    _refuse_junk(decoded)
    source = decoded.replace("\r\n", "\n").replace("\r", "\n") if "\r" in decoded else decoded
    encoding = _python_codec(label, opening)
    if is_plain:
        return Document(page.url, page.fetched_at, source, encoding, None, decoded)

    tree = build_tree(source, source_locations=True)
    if max_nesting < MAX_NESTING and nests_deeper(tree, max_nesting):
        raise Refusal("too-deep", f"elements nest more than {max_nesting} deep")
    return Document(page.url, page.fetched_at, source, encoding, tree)


def _encoding_label(page: Page, opening: bytes) -> str:
    """A browser's choice: byte-order mark, declared charset, <meta>, then the look of the bytes."""
    charset = page.charset or _xml_encoding(opening)
    try:
        # Only a byte-order mark outranks `charset`, so the first bytes settle it.
        sniffed = turbohtml.parse(opening[:3] if charset else page.content, encoding=charset, detect_encoding=True)
    except (LookupError, ValueError):  # a charset that names no encoding counts as none
        sniffed = turbohtml.parse(page.content, detect_encoding=True)
    return (sniffed.encoding or "utf-8").lower()


def _xml_encoding(content: bytes) -> str | None:
    declared = _XML_ENCODING.match(content)
    return declared[1].decode() if declared else None


def _python_codec(label: str, content: bytes) -> str:
    for mark, codec in _BOM_CODECS.items():
        if content.startswith(mark):
            return codec
    return codecs.lookup(_PYTHON_CODECS.get(label, label)).name


def _refuse_junk(decoded: str) -> None:
    sample = decoded[:_JUNK_SAMPLE]
    if len(_CONTROL.findall(sample)) > max(_JUNK_SHARE * len(sample), _JUNK_AT_LEAST):
        raise Refusal("undecodable", "binary data under a text content type")
