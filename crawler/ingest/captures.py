"""What an archive holds, and how a stored HTTP response becomes a page."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import IO

import urllib3
from msgspec import structs
from warcio.bufferedreaders import ChunkedDataReader
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

from ...document.formats import sniffed_type
from ...schemas.errors import Refusal
from ...schemas.records import Page
from ...schemas.timestamps import now
from ..admission import PAGE_TYPES, SizeLimits, admit, may_be_document, media_type
from ..links import canonical_url
from .members import GZIP_MAGIC

LONGEST_HEADER = 256 * 1024
NOT_CAPTURES = ("dns:", "metadata:", "whois:", "urn:", "filedesc:")
HEADER_PARSER = StatusAndHeadersParser([], verify=False)

_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))


@dataclass(frozen=True)
class Capture:
    """A response in an archive, or a file, of `size` bytes. `read` makes a page of it, in whichever process.

    `names` are the payload digest and record id, by which a revisit record may refer to it.
    """

    url: str
    fetched_at: datetime
    read: Callable[[], Page | Refusal]
    size: int
    names: tuple[str, ...] = ()
    is_file: bool = False

    def dated(self, moment: datetime) -> "Capture":
        return replace(self, fetched_at=moment, read=partial(_read_dated, self.read, moment))


def _read_dated(read: Callable[[], Page | Refusal], moment: datetime) -> Page | Refusal:
    return page if isinstance(page := read(), Refusal) else structs.replace(page, fetched_at=moment)


@dataclass(frozen=True)
class RevisitRecord:
    """The URL had, at this time, the same payload as another capture."""

    url: str
    fetched_at: datetime
    digest: str | None
    refers_to: str | None
    original_url: str
    original_at: datetime | None


def dated_credibly(
    records: Iterable[Capture | RevisitRecord | Refusal], written_at: datetime
) -> Iterator[Capture | RevisitRecord | Refusal]:
    """An archive's records. One dated in the future would hide later captures, so it gets the time of its file."""
    moment = min(written_at, now())
    for record in records:
        if isinstance(record, Refusal) or record.fetched_at <= now():
            yield record
        else:
            moment += timedelta(microseconds=1)  # they keep their order
            yield record.dated(moment) if isinstance(record, Capture) else replace(record, fetched_at=moment)


def read_block(stream: IO[bytes], length: int, limits: SizeLimits) -> tuple[bytes, bool]:
    """A record's content, and whether it was too long to keep. Chunking and headers add to a body within the limit."""
    block = stream.read(min(length, 2 * max(limits) + LONGEST_HEADER))
    unread = length - len(block)
    while unread:
        unread -= len(present(stream.read(min(unread, 1024 * 1024))))
    return block, len(block) < length


def present(data: bytes) -> bytes:
    if not data:
        raise Refusal("truncated-archive", "the file ends in the middle of a record")
    return data


def read_payload(
    url: str, fetched_at: datetime, block: bytes, content_type: str | None, limits: SizeLimits, *, is_cut: bool
) -> Page | Refusal:
    """The page in a record's block, or why there is none. Without a `content_type`, the block is an HTTP response."""
    try:
        content, links = block, ""
        if content_type is None:
            stream = io.BytesIO(block)
            header = http_header(stream)
            if (status := header.get_statuscode()) not in ("200", "203"):
                raise Refusal(f"http-{status}" if status.isdecimal() else "undecodable")
            content_type = "\n".join(value for name, value in header.headers if name.lower() == "content-type")
            links = "\n".join(value for name, value in header.headers if name.lower() == "link")
            is_wanted = media_type(content_type) in PAGE_TYPES or may_be_document(content_type)
            limit = max(limits) if may_be_document(content_type) else limits.page
            content = _body(stream, header, limit) if is_wanted and not is_cut else b""
        page = admit(url, fetched_at, content, content_type, limits)
        limits.check(len(block) * is_cut, content_type)
        return structs.replace(page, canonical=canonical_url(url, None, links))
    except Refusal as refusal:
        return refusal


def http_header(stream: IO[bytes]) -> StatusAndHeaders:
    """The response's final header, after any such as 103 Early Hints."""
    header = HEADER_PARSER.parse(stream)
    while header.get_statuscode() in ("100", "102", "103"):
        try:
            header = HEADER_PARSER.parse(stream)
        except EOFError:
            break
    return header


def _body(stream: IO[bytes], header: StatusAndHeaders, max_bytes: int) -> bytes:
    """The response's body, less its codings. Some archives store it decoded under headers that say otherwise."""
    chunked = "chunked" in (header.get_header("Transfer-Encoding") or "").lower()
    body = (ChunkedDataReader(stream) if chunked else stream).read()
    coding = (header.get_header("Content-Encoding") or "").lower()
    if not coding or ("gzip" in coding and not body.startswith(GZIP_MAGIC)) or sniffed_type(body):
        return body
    is_text = len(body[:1024].translate(None, _CONTROL_BYTES)) == len(body[:1024])
    try:
        response = urllib3.HTTPResponse(io.BytesIO(body), {"Content-Encoding": coding}, preload_content=False)
        decoded = response.read(max_bytes + 1)
    except urllib3.exceptions.HTTPError:
        if is_text:
            return body
        raise Refusal("undecodable", f"the body is not {coding[:20]}") from None
    # Brotli and raw deflate have no magic number, and can make a little of anything.
    return body if is_text and len(decoded) < len(body) and len(body) > 64 else decoded
