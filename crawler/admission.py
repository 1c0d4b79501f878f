"""What may enter the `pages` topic, whether crawled or ingested."""

import re
from datetime import datetime
from typing import NamedTuple

from ..document.formats import FORMATS, sniffed_type
from ..schemas.errors import Refusal
from ..schemas.limits import MAX_DOCUMENT_BYTES, MAX_PAGE_BYTES
from ..schemas.records import DroppedPage, Page
from ..schemas.topics import PAGES, SKIPS
from ..streams.storage.log import Message

PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/plain", *FORMATS)

# What servers call a document when they know no better.
_VAGUE_TYPE = re.compile(r"|.*(?:octet-stream|download|unknown|binary|pdf|acrobat|msword)|application/zip")
_VALUE = re.compile(r'(?:[^,\n"]|"[^"\n]*"?)+')
_MEDIA_TYPE = re.compile(r"\s*([\w.+-]+/[\w.+-]+)")
_HTML_START = re.compile(
    rb"<(?:!doctype html|html|head|body|title|meta|p|h[1-6]|div|span|a|b|br|ul|table|article|section|main)[\s>]",
    re.IGNORECASE,
)


class SizeLimits(NamedTuple):
    """The largest sizes in bytes: of HTML and text, and of PDF and Word."""

    page: int = MAX_PAGE_BYTES
    document: int = MAX_DOCUMENT_BYTES

    def check(self, size: int, content_type: str) -> None:
        if media_type(content_type) in FORMATS:
            check_size(size, self.document, "--max-document-bytes")
        else:
            check_size(size, self.page)


def stated_type(header: str) -> str:
    """The content type that a header states.

    Of several the last counts, as in browsers, with the parameters that any of its repeats has.
    """
    values = [(found[1].lower(), value) for value in _VALUE.findall(header) if (found := _MEDIA_TYPE.match(value))]
    repeats = [value for kind, value in reversed(values) if kind == values[-1][0]]
    return max(repeats, key=lambda value: "charset" in value.lower(), default=header).strip()


def media_type(content_type: str) -> str:
    return stated_type(content_type).partition(";")[0].strip().lower()


def may_be_document(content_type: str) -> bool:
    kind = media_type(content_type)
    return kind in FORMATS or bool(_VAGUE_TYPE.fullmatch(kind))


def looks_like_html(content: bytes) -> bool:
    return bool(_HTML_START.search(content, 0, 1024))


def check_size(size: int, max_bytes: int, option: str = "--max-page-bytes") -> None:
    if size > max_bytes:
        raise Refusal("too-large", f"over {max_bytes:,} bytes; {option} raises the limit")


def admit(url: str, fetched_at: datetime, content: bytes, content_type: str, limits: SizeLimits | None = None) -> Page:
    content_type, kind = stated_type(content_type), media_type(content_type)
    if (kind in PAGE_TYPES or may_be_document(kind)) and (found := sniffed_type(content)):
        content_type = found
    elif (not kind or kind in FORMATS) and looks_like_html(content):
        content_type = "text/html"
    elif kind not in PAGE_TYPES:
        raise Refusal("not-html", kind[:100] or "no content type")
    if limits:
        limits.check(len(content), content_type)
    return Page.of(url, fetched_at, content, content_type)


def admit_content(url: str, fetched_at: datetime, content: str | bytes, limits: SizeLimits) -> Page:
    """The page for content that has no stated type: a document, HTML or else plain text."""
    body = content.encode(errors="replace") if isinstance(content, str) else content
    charset = "; charset=utf-8" if isinstance(content, str) else ""
    return admit(url, fetched_at, body, ("text/html" if looks_like_html(body) else "text/plain") + charset, limits)


def check_fit(page: Page, largest_record: int | None) -> None:
    """Refuse a page that is too large for one record on Kafka."""
    if largest_record is None or 6 * len(page.body) <= largest_record:
        return
    if len(Message.of(PAGES, page).value) > largest_record:
        raise Refusal("too-large", f"a record on Kafka holds at most {largest_record:,} bytes")


def retirement(url: str, moment: datetime, status: int, moved_to: str | None = None) -> Page:
    return Page(url=url, fetched_at=moment, gone=True, status=status, moved_to=moved_to)


def skip(stage: str, url: str, moment: datetime, reason: str, detail: str = "") -> Message:
    return Message.of(SKIPS, DroppedPage(url=url, fetched_at=moment, stage=stage, reason=reason, detail=detail))
