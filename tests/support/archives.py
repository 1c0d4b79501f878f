"""WARC records, byte by byte."""

import base64
import gzip
import hashlib
import uuid

from webgloss.tests.support.sites import html


def payload_digest(body):
    return "sha1:" + base64.b32encode(hashlib.sha1(body).digest()).decode()


def record(kind, url, date, block, version="1.1", **fields):
    header = {
        "WARC-Type": kind,
        "WARC-Target-URI": url,
        "WARC-Date": date,
        "WARC-Record-ID": f"<urn:uuid:{uuid.uuid4()}>",
        "Content-Type": "application/http; msgtype=response",
        **{name.replace("_", "-"): value for name, value in fields.items()},
        "Content-Length": len(block),
    }
    lines = "".join(f"{name}: {value}\r\n" for name, value in header.items())
    return f"WARC/{version}\r\n{lines}\r\n".encode() + block + b"\r\n\r\n"


def response(url, body, date="2026-01-01T00:00:00Z", status="200 OK", headers="Content-Type: text/html"):
    body = body.encode() if isinstance(body, str) else body
    block = f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n".encode() + body
    return record("response", url, date, block, WARC_Payload_Digest=payload_digest(body))


def write_warc(path, *records):
    path.write_bytes(b"".join(map(gzip.compress, records) if path.suffix == ".gz" else records))
    return path


def many_pages(path, count):
    places = ["Brazil", "Coventry", "the Pantanal"]
    text = "Entry {}: we took the Porsche to {} and saw an otter by the river."
    return write_warc(
        path, *(response(f"https://example.org/{n}", html(text.format(n, places[n % 3]))) for n in range(count))
    )
