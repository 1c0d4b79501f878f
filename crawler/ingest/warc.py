"""The records of a WARC file."""

import io
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import IO

from msgspec import structs
from warcio.statusandheaders import StatusAndHeaders

from ...schemas.errors import Refusal, WebglossError
from ...schemas.records import Page
from ...schemas.timestamps import parse_timestamp
from ...sinks.exports.warc import PUBLISHED_HEADER
from ..admission import PAGE_TYPES, SizeLimits, may_be_document, media_type
from ..urls import split_route
from .captures import (
    HEADER_PARSER,
    LONGEST_HEADER,
    NOT_CAPTURES,
    Capture,
    RevisitRecord,
    http_header,
    present,
    read_block,
    read_payload,
)


def read_record(stream: IO[bytes], first_line: bytes, limits: SizeLimits) -> Capture | RevisitRecord | None:
    lines, size = [first_line], 0
    while lines[-1].strip():
        lines.append(present(stream.readline(LONGEST_HEADER)))
        if (size := size + len(lines[-1])) > LONGEST_HEADER:
            raise Refusal("damaged-archive", "a record's header does not end")
    header = HEADER_PARSER.parse(io.BytesIO(b"".join(lines)))
    length = header.get_header("Content-Length") or ""
    if not (length.isdecimal() and len(length) < 20):
        raise Refusal("damaged-archive", "a record has no length")

    block, is_cut = read_block(stream, int(length), limits)
    if stream.read(2).strip():
        raise Refusal("damaged-archive", "a record is not as long as it says")

    kind, url = header.get_header("WARC-Type"), _address(header, "WARC-Target-URI")
    if kind not in ("response", "resource", "conversion", "revisit") or not url or url.startswith(NOT_CAPTURES):
        return None
    fetched_at, digest = _moment(header, "WARC-Date"), header.get_header("WARC-Payload-Digest")
    if fetched_at is None:
        raise Refusal("damaged-archive", f"the record of {url[:200]} has no valid WARC-Date")
    if kind == "revisit" and (refusal := _not_a_page(block)):
        return Capture(url, fetched_at, partial(Refusal, refusal.reason, refusal.detail), 0)
    if kind == "revisit":
        original = _address(header, "WARC-Refers-To-Target-URI") or url, _moment(header, "WARC-Refers-To-Date")
        return RevisitRecord(url, fetched_at, digest, header.get_header("WARC-Refers-To"), *original)
    content_type = (
        None if kind == "response" and block.startswith(b"HTTP/") else header.get_header("Content-Type") or ""
    )
    read = partial(read_payload, url, fetched_at, block, content_type, limits, is_cut=is_cut)
    day, is_truncated = _moment(header, PUBLISHED_HEADER), header.get_header("WARC-Truncated") is not None
    names = tuple(filter(None, (digest, header.get_header("WARC-Record-ID"))))
    return Capture(url, fetched_at, partial(_marked, read, day, is_truncated), len(block), names)


def _marked(read: Callable[[], Page | Refusal], day: datetime | None, is_truncated: bool) -> Page | Refusal:
    """The page, with what the record's own header says of it."""
    if isinstance(page := read(), Refusal):
        return page
    return structs.replace(page, published=day.date().isoformat() if day else None, truncated=is_truncated)


def _not_a_page(block: bytes) -> Refusal | None:
    """What a revisit record's own HTTP header, if it has one, says against it."""
    if not block.startswith(b"HTTP/"):
        return None
    header = http_header(io.BytesIO(block))
    if (status := header.get_statuscode()).isdecimal() and status not in ("200", "203", "304"):
        return Refusal(f"http-{status}")
    kind = media_type(header.get_header("Content-Type") or "")
    return Refusal("not-html", kind[:100]) if kind not in PAGE_TYPES and not may_be_document(kind) else None


def _address(header: StatusAndHeaders, name: str) -> str:
    """The URL in a header, less the angle brackets that wget puts around it."""
    address = header.get_header(name) or ""
    address = address[1:-1] if address.startswith("<") and address.endswith(">") else address
    return "".join(split_route(address))


def _moment(header: StatusAndHeaders, name: str) -> datetime | None:
    with suppress(WebglossError):
        return parse_timestamp(header.get_header(name) or "")
    return None
