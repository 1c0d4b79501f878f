"""The records of an ARC file, the Internet Archive's format before WARC."""

import re
from datetime import UTC, datetime
from functools import partial
from typing import IO

from ...schemas.errors import Refusal
from ..admission import SizeLimits
from .captures import NOT_CAPTURES, Capture, read_block, read_payload

START = b"filedesc://"
# Writers disagree on whether the first record's length covers this line.
LEGEND = b"URL IP-address"
# Version 2 has five more fields before the length.
HEADER = re.compile(
    rb"(?P<url>[a-zA-Z]+:.{1,8000}?) \S+ (?P<time>\d{12}(?:\d\d)?)\d* (?P<type>\S*)"
    rb" (?:.{0,8000} )?(?P<length>\d{1,19})\s*"
)


def read_record(stream: IO[bytes], header: re.Match[bytes], limits: SizeLimits) -> Capture | None:
    url = header["url"].decode(errors="replace").partition("#")[0]
    block, is_cut = read_block(stream, int(header["length"]), limits)
    if url.startswith(NOT_CAPTURES):
        return None
    if stream.read(1).strip():
        raise Refusal("damaged-archive", "a record is not as long as it says")
    try:
        fetched_at = datetime.strptime(header["time"].decode().ljust(14, "0"), "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    except ValueError:
        raise Refusal("damaged-archive", f"the record of {url[:200]} has no valid date") from None
    content_type = None if block.startswith(b"HTTP/") else header["type"].decode("latin-1")
    read = partial(read_payload, url, fetched_at, block, content_type, limits, is_cut=is_cut)
    return Capture(url, fetched_at, read, len(block))
