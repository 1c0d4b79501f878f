import gzip
import os
import shutil
import subprocess
import zlib

import brotli
import pytest

from support.archives import payload_digest, record, response, write_warc
from support.commands import QUICK, entities
from support.needs import require
from support.sites import Answer, html, redirect
from webgloss.crawler.admission import SizeLimits
from webgloss.crawler.ingest.archives import read_archive
from webgloss.crawler.ingest.captures import Capture
from webgloss.schemas.records import Page

BODY = html("Café in Brazil.").encode()
URL = "https://example.org/a"


def chunked(body):
    pieces = [body[n : n + 40] for n in range(0, len(body), 40)] + [b""]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)


def outcomes(path, max_bytes=10**6):
    def summary(outcome):
        return outcome.content if isinstance(outcome, Page) else outcome.reason

    return [
        summary(each.read() if isinstance(each, Capture) else each)
        for each in read_archive(path, SizeLimits(max_bytes, max_bytes))
    ]


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ("Content-Encoding: gzip", gzip.compress(BODY)),
        ("Content-Encoding: deflate", zlib.compress(BODY)),
        ("Content-Encoding: br", brotli.compress(BODY)),
        ("Transfer-Encoding: chunked", chunked(BODY)),
        ("transfer-encoding: chunked\r\ncontent-encoding: gzip", chunked(gzip.compress(BODY))),
        ("Transfer-Encoding: chunked\r\nContent-Encoding: gzip", BODY),
        ("Content-Encoding: br", BODY),
        ("Content-Encoding: deflate", BODY),
        ("Content-Encoding: zstd", BODY),
        ("Content-Type: text/html, text/html", BODY),
        ("X-Crawler-Content-Encoding: gzip\r\nContent-Length: 7", BODY),
    ],
    ids=range(11),
)
def test_codings(tmp_path, headers, body):
    archive = write_warc(tmp_path / "a.warc.gz", response(URL, body, headers=f"Content-Type: text/html\r\n{headers}"))
    assert outcomes(archive) == [BODY]


def test_records_that_are_not_pages(tmp_path):
    date = "2026-01-01T00:00:00Z"
    archive = write_warc(
        tmp_path / "a.warc",
        record("warcinfo", "", date, b"software: x", "1.0"),
        record("response", "dns:example.org", date, b"20260101", "1.0", Content_Type="text/dns"),
        record("request", URL, date, b"GET /a HTTP/1.1\r\n\r\n"),
        record("metadata", URL, date, b"outlink: x"),
        response(URL, b"GIF89a", headers="Content-Type: image/gif"),
        response(URL, b"", status="500 Oops"),
        response(URL, gzip.compress(b" " * 10**8), headers="Content-Type: text/html\r\nContent-Encoding: gzip"),
        response(URL, b" " * 4_000_000),
        record("revisit", URL, date, b"HTTP/1.1 404 Not Found\r\n\r\n"),
        record("revisit", URL, date, b"HTTP/1.1 200 OK\r\nContent-Type: image/png\r\n\r\n"),
        record("resource", URL, date, BODY, Content_Type="text/html"),
    )
    assert outcomes(archive) == ["not-html", "http-500", "too-large", "too-large", "http-404", "not-html", BODY]


def test_damage_costs_only_the_damaged_records(tmp_path):
    bodies = [html(os.urandom(300).hex()).encode() for _ in range(3)]
    plain = [response(f"{URL}{n}", body) for n, body in enumerate(bodies)]
    first, second, third = map(gzip.compress, plain)
    cases = [
        (gzip.compress(b"".join(plain)), bodies),
        (first + second + third[:-200], [*bodies[:2], "truncated-archive"]),
        (b"".join(plain)[:-200], [*bodies[:2], "truncated-archive"]),
        (gzip.compress(b"".join(plain))[:-200], [*bodies[:2], "truncated-archive"]),
        (first + second[:300] + b"\0" * 20 + second[320:] + third, [bodies[0], "damaged-archive", bodies[2]]),
        (plain[0] + b"rubbish\r\n" + plain[2], [bodies[0], "damaged-archive", bodies[2]]),
        (plain[0].replace(b"Content-Length: ", b"Content-Length: x") + plain[1], ["damaged-archive", bodies[1]]),
    ]
    for content, expected in cases:
        (tmp_path / "a.warc").write_bytes(content)
        assert outcomes(tmp_path / "a.warc") == expected


def test_the_summary_says_that_an_archive_is_truncated(webgloss, tmp_path):
    (tmp_path / "a.warc").write_bytes(response(URL, BODY) + response(f"{URL}2", BODY)[:-50])
    assert "a.warc is truncated" in webgloss("ingest", tmp_path / "a.warc", *QUICK).stderr
    assert (webgloss.status()["urls"], webgloss.status()["skips"]) == (1, {"truncated-archive": 1})


def test_archives_that_wget_writes(webgloss, new_site, tmp_path):
    require(shutil.which("wget"), "wget")
    latin = Answer(html("Café in Coventry.").encode("latin-1"), type="text/html; charset=iso-8859-1")
    in_chunks = Answer(
        chunked(gzip.compress(BODY)),
        headers={"Transfer-Encoding": "chunked", "Content-Encoding": "gzip", "Content-Length": None},
    )
    site = new_site(
        {"/": html("Home.", "latin", "chunks", "old"), "/latin": latin, "/chunks": in_chunks, "/old": redirect("/")}
    )
    wget = ["wget", "-q", "--no-proxy", "-r", "--delete-after", site.url]
    subprocess.run([*wget, "--warc-file=first", "--warc-cdx"], cwd=tmp_path, check=True)
    webgloss("ingest", tmp_path / "first.warc.gz", *QUICK)
    view = webgloss.view()
    assert set(view) == {f"{site.url}/{name}" for name in ("", "latin", "chunks")}
    assert view[f"{site.url}/latin"]["text"] == "Café in Coventry."
    assert entities(view[f"{site.url}/chunks"]) == ["brazil"]

    subprocess.run([*wget, "--wait=1", "--warc-file=second", "--warc-dedup=first.cdx"], cwd=tmp_path, check=True)
    assert b"WARC-Type: revisit" in gzip.decompress((tmp_path / "second.warc.gz").read_bytes())
    webgloss("ingest", tmp_path / "second.warc.gz")
    assert len(webgloss.lines("history", f"{site.url}/latin", "--json")) == 2


def test_captures_become_versions_in_any_order_and_survive_a_round_trip(new_webgloss, tmp_path):
    odd = "https://Example.org/a b?utm_source=x&q[]=|%"
    records = [
        response(URL, BODY, "2026-01-01T00:00:00Z"),
        response(URL, html("A Porsche.", head='<meta name="robots" content="noindex">'), "2026-02-01T00:00:00.123456Z"),
        record("revisit", URL, "2026-03-01T00:00:00Z", b"", WARC_Payload_Digest=payload_digest(BODY)),
        response(f"{odd}#part", "<p>Caf\xe9</p>".encode("latin-1"), headers="Content-Type: text/html;charset=latin1"),
        response("https://example.org/lost", BODY),
        response("https://example.org/lost", b"", "2026-02-01T00:00:00Z", "404 Not Found"),
    ]
    forward, backward, copy = new_webgloss(), new_webgloss(), new_webgloss()
    forward("ingest", write_warc(tmp_path / "all.warc.gz", *records), *QUICK)
    backward("ingest", write_warc(tmp_path / "late.warc", records[5], records[2]), *QUICK)
    assert backward.status()["skips"] == {"http-404": 1, "unresolved-revisit": 1}
    backward("ingest", write_warc(tmp_path / "early.warc", records[4], records[3], records[1], records[0]))
    forward("export", "--format", "warc", "--all-versions", "--output", tmp_path / "export.warc.gz")
    copy("ingest", tmp_path / "export.warc.gz", *QUICK)

    assert set(forward.view()) == {URL, odd}
    assert entities(forward.view("--at", "2026-02-15")[URL]) == ["porsche"]
    versions = forward.lines("export", "--format", "jsonl", "--all-versions")
    assert len(versions) == 6
    for other in (backward, copy):
        assert other.lines("export", "--format", "jsonl", "--all-versions") == versions
        assert other.view() == forward.view()
    assert "0 new, 5 already stored" in forward("ingest", tmp_path / "all.warc.gz").stderr
    assert forward.status()["topics"]["annotations"] == 6


def test_named_files_keep_their_places_and_failed_pages_are_exported(webgloss, tmp_path):
    files = [tmp_path / "a" / "index.html", tmp_path / "b" / "index.html", tmp_path / "b" / "NOTES"]
    for file, content in zip(files, (BODY, bytes(range(256)), b"Plain words."), strict=True):
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
    webgloss("ingest", *files, "--base-url", "https://example.org", *QUICK)
    assert set(webgloss.view()) == {"https://example.org/a/index.html", "https://example.org/b/NOTES"}
    webgloss("export", "--format", "warc", "--all-versions", "--output", tmp_path / "all.warc")
    assert sorted(outcomes(tmp_path / "all.warc")) == sorted(file.read_bytes() for file in files)
    webgloss("export", "--format", "jsonl", "--output", tmp_path / "view.jsonl.gz")
    assert len(gzip.decompress((tmp_path / "view.jsonl.gz").read_bytes()).splitlines()) == 2


def test_files_and_folders(webgloss, tmp_path):
    folder = tmp_path / "site"
    (folder / "a b").mkdir(parents=True)
    (folder / "a b" / "é.html").write_bytes(BODY)
    (folder / "notes.txt").write_bytes(b"Coventry\r\n<p>as typed</p>")
    (folder / "logo.png").write_bytes(b"\x89PNG")
    (folder / "junk.html").write_bytes(bytes(range(256)) * 10)
    (folder / "large.html").write_bytes(b" " * 5001)
    os.utime(folder / "notes.txt", ns=(0, 1_767_225_600_000_001_000))
    webgloss("ingest", folder, "--base-url", "example.org/docs", "--max-page-bytes", 5000, *QUICK)
    webgloss("ingest", folder / "notes.txt")
    view = webgloss.view()
    assert set(view) == {
        "https://example.org/docs/a%20b/%C3%A9.html",
        "https://example.org/docs/notes.txt",
        (folder / "notes.txt").as_uri(),
    }
    notes = view["https://example.org/docs/notes.txt"]
    assert (notes["text"], notes["fetched_at"]) == ("Coventry\r\n<p>as typed</p>", "2026-01-01T00:00:00.000001Z")
    assert webgloss.status()["skips"] == {"not-html": 1, "too-large": 1, "undecodable": 1}


def test_a_file_that_is_edited_but_keeps_its_time_is_a_new_version(webgloss, tmp_path):
    def ingest(text, day):
        (file := tmp_path / "notes.txt").write_text(text)
        os.utime(file, (day * 86400, day * 86400))
        webgloss("ingest", file, "--base-url", "https://example.org", *QUICK)
        return webgloss.view()["https://example.org/notes.txt"]["text"], webgloss.count("pages")

    assert ingest("Brazil", 5) == ("Brazil", 1)
    assert ingest("Coventry", 5) == ("Coventry", 2)
    assert ingest("Coventry", 5) == ("Coventry", 2)
    assert ingest("Brazil", 5) == ("Brazil", 3)
    assert ingest("Portugal", 6) == ("Portugal", 4)
    assert ingest("An older copy", 1) == ("Portugal", 5)
    assert ingest("From the future", 40_000) == ingest("From the future", 40_000) == ("From the future", 6)
