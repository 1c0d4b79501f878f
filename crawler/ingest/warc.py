"""The captures in a WARC archive. warcio parses the headers; the records are walked here, to outlive damage."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import urllib3
from warcio.bufferedreaders import ChunkedDataReader
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParser

from ...schemas.errors import Refusal, WebglossError
from ...schemas.records import Page
from ...schemas.timestamps import parse_timestamp
from ..admission import PAGE_TYPES, admit, check_size, media_type
from .gzip_members import MAGIC, GzipMembers

_LONGEST_HEADER = 256 * 1024
_PARSER = StatusAndHeadersParser([], verify=False)
_NOT_CAPTURES = ("dns:", "metadata:", "whois:", "urn:", "filedesc:")


@dataclass(frozen=True)
class Capture:
    """A response in an archive.

    `names` are the payload digest and record id, by which a revisit record may refer to it.
    """

    url: str
    fetched_at: datetime
    outcome: Page | Refusal
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class RevisitRecord:
    """The URL had, at this time, the same payload as another capture."""

    url: str
    fetched_at: datetime
    digest: str | None
    refers_to: str | None
    original_url: str
    original_at: datetime | None


def is_warc(path: Path) -> bool:
    with suppress(Refusal, OSError), path.open("rb") as file:
        is_named_so = any(suffix.lower() in (".warc", ".wet") for suffix in path.suffixes[-2:])
        return is_named_so or _decompressed(file).read(7) == b"WARC/1."
    return False


def read_warc(path: Path, max_bytes: int) -> Iterator[Capture | RevisitRecord | Refusal]:
    """A Refusal by itself is a flaw of the archive."""
    with path.open("rb") as file:
        stream, lost = _decompressed(file), False
        while True:
            try:
                line = stream.readline(_LONGEST_HEADER)
                if not line:
                    return
                if line.startswith((b"WARC/1.", b"WARC/0.")):
                    lost = False
                    if record := _read_record(stream, line, max_bytes):
                        yield record
                elif line.strip() and not lost:
                    raise Refusal("damaged-archive", "there is something other than a WARC record in it")
            except Refusal as flaw:
                if not lost:
                    yield flaw
                lost = True


def _decompressed(file: io.BufferedReader) -> BinaryIO:
    return io.BufferedReader(GzipMembers(file), 64 * 1024) if file.peek(3).startswith(MAGIC) else file


def _read_record(stream: BinaryIO, first_line: bytes, max_bytes: int) -> Capture | RevisitRecord | None:
    lines, size = [first_line], 0
    while lines[-1].strip():
        lines.append(_present(stream.readline(_LONGEST_HEADER)))
        if (size := size + len(lines[-1])) > _LONGEST_HEADER:
            raise Refusal("damaged-archive", "a record's header does not end")
    header = _PARSER.parse(io.BytesIO(b"".join(lines)))
    length = header.get_header("Content-Length") or ""
    if not (length.isdecimal() and len(length) < 20):
        raise Refusal("damaged-archive", "a record has no length")

    # Chunking and headers add to a body that is within the limit.
    block = stream.read(min(int(length), 2 * max_bytes + _LONGEST_HEADER))
    unread = int(length) - len(block)
    cut = unread > 0
    while unread:
        unread -= len(_present(stream.read(min(unread, 1024 * 1024))))
    if stream.read(2).strip():
        raise Refusal("damaged-archive", "a record is not as long as it says")

    kind, url = header.get_header("WARC-Type"), _address(header, "WARC-Target-URI")
    if kind not in ("response", "resource", "conversion", "revisit") or not url or url.startswith(_NOT_CAPTURES):
        return None
    fetched_at, digest = _moment(header, "WARC-Date"), header.get_header("WARC-Payload-Digest")
    if fetched_at is None:
        raise Refusal("damaged-archive", f"the record of {url[:200]} has no valid WARC-Date")
    if kind == "revisit" and (refusal := _not_a_page(block)):
        return Capture(url, fetched_at, refusal)
    if kind == "revisit":
        original = _address(header, "WARC-Refers-To-Target-URI") or url, _moment(header, "WARC-Refers-To-Date")
        return RevisitRecord(url, fetched_at, digest, header.get_header("WARC-Refers-To"), *original)
    try:
        if kind == "response" and block.startswith(b"HTTP/"):
            content, content_type = _http_payload(block, max_bytes, cut=cut)
        else:
            content, content_type = block, header.get_header("Content-Type") or ""
        check_size(len(content), max_bytes)
        names = tuple(filter(None, (digest, header.get_header("WARC-Record-ID"))))
        return Capture(url, fetched_at, admit(url, fetched_at, content, content_type), names)
    except Refusal as refusal:
        return Capture(url, fetched_at, refusal)


def _http_payload(block: bytes, max_bytes: int, *, cut: bool) -> tuple[bytes, str]:
    stream = io.BytesIO(block)
    header = _PARSER.parse(stream)
    if (status := header.get_statuscode()) not in ("200", "203"):
        raise Refusal(f"http-{status}" if status.isdecimal() else "undecodable")
    if cut:
        check_size(len(block), max_bytes)
    # Some archives store the body decoded and keep the headers that say it is not.
    chunked = "chunked" in (header.get_header("Transfer-Encoding") or "").lower()
    body = (ChunkedDataReader(stream) if chunked else stream).read()
    coding = (header.get_header("Content-Encoding") or "").lower()
    if coding and ("gzip" not in coding or body.startswith(MAGIC)):
        try:
            response = urllib3.HTTPResponse(io.BytesIO(body), {"Content-Encoding": coding}, preload_content=False)
            body = response.read(max_bytes + 1)
        except urllib3.exceptions.HTTPError:
            raise Refusal("undecodable", f"the body is not {coding[:20]}") from None
    return body, header.get_header("Content-Type") or ""


def _not_a_page(block: bytes) -> Refusal | None:
    """What a revisit record's own HTTP header, if it has one, says against it."""
    if not block.startswith(b"HTTP/"):
        return None
    header = _PARSER.parse(io.BytesIO(block))
    if (status := header.get_statuscode()).isdecimal() and status not in ("200", "203", "304"):
        return Refusal(f"http-{status}")
    kind = media_type(header.get_header("Content-Type") or "")
    return Refusal("not-html", kind[:100]) if kind and kind not in PAGE_TYPES else None


def _present(data: bytes) -> bytes:
    if not data:
        raise Refusal("truncated-archive", "the file ends in the middle of a record")
    return data


def _address(header: StatusAndHeaders, name: str) -> str:
    """wget puts angle brackets around it."""
    address = header.get_header(name) or ""
    return (address[1:-1] if address.startswith("<") and address.endswith(">") else address).partition("#")[0]


def _moment(header: StatusAndHeaders, name: str) -> datetime | None:
    with suppress(WebglossError):
        return parse_timestamp(header.get_header(name) or "")
    return None
