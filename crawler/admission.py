"""What may enter the `pages` topic, whether crawled or ingested."""

import re
from datetime import datetime

from ..schemas.errors import Refusal
from ..schemas.records import DroppedPage, Page
from ..schemas.topics import SKIPS
from ..streams.storage.log import Message

PAGE_TYPES = ("text/html", "application/xhtml+xml", "text/plain")

_HTML_START = re.compile(
    rb"<(?:!doctype html|html|head|body|title|meta|p|h[1-6]|div|span|a|b|br|ul|table|article|section|main)[\s>]",
    re.IGNORECASE,
)


def media_type(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


def looks_like_html(content: bytes) -> bool:
    return bool(_HTML_START.search(content, 0, 1024))


def check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise Refusal("too-large", f"over {max_bytes:,} bytes; --max-page-bytes raises the limit")


def admit(url: str, fetched_at: datetime, content: bytes, content_type: str) -> Page:
    if not content_type.strip() and looks_like_html(content):
        content_type = "text/html"
    if media_type(content_type) not in PAGE_TYPES:
        raise Refusal("not-html", media_type(content_type)[:100] or "no content type")
    return Page.of(url, fetched_at, content, content_type.strip())


def admit_content(url: str, fetched_at: datetime, content: str | bytes, max_bytes: int) -> Page:
    """For what comes with no content type, and is HTML or else plain text."""
    body = content.encode(errors="replace") if isinstance(content, str) else content
    check_size(len(body), max_bytes)
    charset = "; charset=utf-8" if isinstance(content, str) else ""
    return admit(url, fetched_at, body, ("text/html" if looks_like_html(body) else "text/plain") + charset)


def retirement(url: str, moment: datetime, status: int) -> Page:
    return Page(url=url, fetched_at=moment, gone=True, status=status)


def skip(stage: str, url: str, moment: datetime, reason: str, detail: str = "") -> Message:
    return Message.of(SKIPS, DroppedPage(url=url, fetched_at=moment, stage=stage, reason=reason, detail=detail))
