"""Pages as a WARC archive, which `ingest` reads back to the same versions."""

from collections.abc import Iterable
from http import HTTPStatus
from io import BytesIO
from typing import BinaryIO

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from ...schemas.records import Page
from ...schemas.timestamps import iso

PUBLISHED_HEADER = "Webgloss-Published"


def write_warc(pages: Iterable[Page], output: BinaryIO, *, compress: bool) -> None:
    # WARC 1.0 has no room for microseconds.
    writer = WARCWriter(output, gzip=compress, warc_version="1.1")
    writer.write_record(writer.create_warcinfo_record("", {"software": "webgloss"}))
    for page in pages:
        content, status = page.content, HTTPStatus.GONE if page.gone else HTTPStatus.OK
        # The content type came from a server, and a line break in it would start a header of its own.
        headers = [("Content-Type", " ".join(page.content_type.split())), ("Content-Length", str(len(content)))]
        headers += [("Link", f'<{page.canonical}>; rel="canonical"')] if page.canonical else []
        is_http = page.url.lower().startswith(("http:", "https:"))
        record = writer.create_warc_record(
            page.url,
            "response" if is_http else "resource",
            payload=BytesIO(content),
            length=len(content),
            warc_content_type="" if is_http else headers[0][1],
            warc_headers_dict=_warc_headers(page),
            http_headers=StatusAndHeaders(f"{status.value} {status.phrase}", headers, "HTTP/1.1") if is_http else None,
        )
        writer.write_record(record)


def _warc_headers(page: Page) -> dict[str, str]:
    headers = {
        "WARC-Date": iso(page.fetched_at),
        "WARC-Truncated": "unspecified" if page.truncated else None,
        PUBLISHED_HEADER: page.published and " ".join(page.published.split()),
    }
    return {name: value for name, value in headers.items() if value}
