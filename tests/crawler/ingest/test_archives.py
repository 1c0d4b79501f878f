import gzip
import io
import os
import zipfile

import pytest
import zstandard

from support.archives import record, response, write_warc
from support.commands import QUICK, entities
from support.sites import html
from webgloss.crawler.admission import SizeLimits
from webgloss.crawler.ingest.archives import is_archive, read_archive
from webgloss.crawler.ingest.captures import Capture

BODIES = {f"http://example.org/{name}": html(os.urandom(900).hex()).encode() for name in ("a", "b c", "d")}
RECORDS = [response(url, body, "2005-01-02T03:04:05Z") for url, body in BODIES.items()]
HTTP = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n"


def arc(version, stated=0):
    more = " 200 - - 0 old.arc" if version == 2 else ""
    legend = f"{version} 0 Test\nURL IP-address Archive-date Content-type Archive-length\n".encode()
    blocks = {"filedesc://old.arc": legend, "dns:example.org": b"20050102"} | {
        url: HTTP + body for url, body in BODIES.items()
    }
    return [
        f"{url} 192.0.2.1 20050102030405 text/html{more} {(block is legend and stated) or len(block)}\n".encode() + block + b"\n"
        for url, block in blocks.items()
    ]  # fmt: skip


def wacz(method, name="archive/{}.warc.gz"):
    with zipfile.ZipFile(output := io.BytesIO(), "w", method) as package:
        package.writestr("datapackage.json", "{}")
        for number, records in enumerate((RECORDS[:2], RECORDS[2:])):
            package.writestr(name.format(number), b"".join(map(gzip.compress, records) if ".gz" in name else records))
    return output.getvalue()


def with_dictionary(pack):
    dictionary = zstandard.train_dictionary(2000, [response(f"http://x/{n}", html(n)) for n in range(200)])
    frame, compress = pack(dictionary.as_bytes()), zstandard.ZstdCompressor(dict_data=dictionary).compress
    return b"\x5d\x2a\x4d\x18" + len(frame).to_bytes(4, "little") + frame + b"".join(map(compress, RECORDS))


def read(path, content):
    path.write_bytes(content)
    assert is_archive(path)
    return [
        (each.url, each.fetched_at.year, each.read().content) if isinstance(each, Capture) else each.reason
        for each in read_archive(path, SizeLimits())
    ]


PAGES = [(url, 2005, body) for url, body in BODIES.items()]
KINDS = {
    "ARC": lambda: b"".join(arc(1)),
    "ARC 2, gzipped by record": lambda: b"".join(map(gzip.compress, arc(2))),
    "ARC whose first length leaves out the legend": lambda: b"".join(arc(1, stated=9)),
    "WACZ": lambda: wacz(zipfile.ZIP_STORED),
    "WACZ, deflated": lambda: wacz(zipfile.ZIP_DEFLATED, "archive/{}.warc"),
    "Zstandard by record": lambda: b"".join(map(zstandard.compress, RECORDS)),
    "Zstandard whole": lambda: zstandard.compress(b"".join(RECORDS)),
    "Zstandard with a dictionary": lambda: with_dictionary(bytes),
    "Zstandard with a compressed dictionary": lambda: with_dictionary(zstandard.compress),
}


@pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)
def test_every_kind_is_known_by_its_content(tmp_path, make):
    assert read(tmp_path / "download", make()) == PAGES


def test_damage_is_told_in_every_kind(tmp_path):
    first, second, third = map(zstandard.ZstdCompressor(write_checksum=True).compress, RECORDS)
    members = list(map(gzip.compress, arc(1)))
    members[3] = members[3][:300] + b"\0" * 20 + members[3][320:]
    cases = [
        (first + second + third[:-200], [*PAGES[:2], "truncated-archive"]),
        (first + second[:300] + b"\0" * 20 + second[320:] + third, [PAGES[0], "damaged-archive", PAGES[2]]),
        (b"".join(arc(1))[:-200], [*PAGES[:2], "truncated-archive"]),
        (b"".join(members), [PAGES[0], "damaged-archive", PAGES[2]]),
        (wacz(zipfile.ZIP_STORED)[:-200], ["damaged-archive"]),
    ]
    for content, expected in cases:
        assert read(tmp_path / "a.wacz", content) == expected


def test_a_truncated_capture_does_not_replace_a_whole_one(webgloss, tmp_path):
    def cut(name):
        block = b"HTTP/1.1 103 Early Hints\r\n\r\n" + HTTP + b"<p>We drove a Porsche to Bra"
        return record("response", f"https://example.org/{name}", "2026-02-01T00:00:00Z", block, WARC_Truncated="time")

    late = write_warc(tmp_path / "late.warc", cut("whole"), cut("only"))
    early = write_warc(tmp_path / "early.warc", response("https://example.org/whole", html("In Brazil.")))
    webgloss("ingest", late, early, *QUICK)
    assert {url[20:]: entities(page) for url, page in webgloss.view().items()} == {
        "whole": ["brazil"],
        "only": ["porsche"],
    }
    assert webgloss.status()["skips"] == {"truncated-capture": 1}
