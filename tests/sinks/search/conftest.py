import shutil

import pytest

from support.commands import Webgloss

TAXONOMY = """\
id,label,aliases,parent,latitude,longitude
urn:t:organisation,organisation,,,,
urn:t:company,company,,urn:t:organisation,,
urn:t:place,place,,,,
urn:t:zorblax,Zorblax Heavy Industries,Zorblax,urn:t:company,,
urn:t:quintex,Quintex,,urn:t:company,,
urn:t:unesco,UNESCO,,urn:t:organisation,,
urn:t:paris,Paris,,urn:t:place,48.8534,2.3488
urn:t:versailles,Versailles,,urn:t:place,48.8036,2.1342
urn:t:lyon,Lyon,,urn:t:place,45.7485,4.8467
"""
ANNOTATOR = """\
import re

def prices(page):
    return [{"start": m.start(), "end": m.end()} for m in re.finditer(r"[$€]\\d+", page.text)]
"""
FILLER = "Nothing much else happened during that long and quiet week. " * 12
PAGES = {
    "www.news.example/deal": ("2025-01-31", "Zorblax Heavy Industries has quietly acquired Quintex for $40 in Paris."),
    "www.news.example/far": (
        "2025-02-01",
        f"Quintex opened in Lyon. {FILLER} A museum acquired a vase for €40. Plan C: use C#.",
    ),
    "blog.example:8080/palace": ("2024-06-15", "UNESCO lists the palace of Versailles. The heat pump there is new."),
    "blog.example:8080/cafe": ("2025-06-30", "The café in Łódź serves Straßen\u00adkaffee. Pump up the heat in C++17!"),
    "other.example/copy": ("2025-07-01", "UNESCO lists the palace of Versailles. The heat pump there is newer."),
    "other.example/east": ("2025-07-02", "昨日、東京都の図書館に行きました。ผมชอบกาแฟมาก Ο καφές είναι ζεστός."),
}


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, private_cache):
    user = Webgloss(tmp_path_factory.mktemp("search"))
    (user.folder / "taxonomy.csv").write_text(TAXONOMY, "utf-8")
    (user.folder / "mine.py").write_text(ANNOTATOR, "utf-8")
    with (user.folder / "pages.warc").open("wb") as warc:
        for address, (day, text) in PAGES.items():
            title = "Sunflowers" if address.endswith("far") else "A page"
            body = f"<html lang=en><meta charset=utf-8><title>{title}</title><p>{text}"
            block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n{body}".encode()
            head = f"WARC-Type: response\r\nWARC-Target-URI: http://{address}\r\nWARC-Date: {day}T12:00:00Z"
            warc.write(f"WARC/1.1\r\n{head}\r\nContent-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n")
    model = ("--taxonomy", "taxonomy.csv", "--annotator", "mine.py:prices", "--filter", "none")
    user("ingest", "pages.warc", *model, "--workers", 1)
    return user


@pytest.fixture
def own_corpus(corpus, tmp_path):
    """A copy that a test may change."""
    shutil.copytree(corpus.folder, tmp_path / "copy")
    return Webgloss(tmp_path / "copy")
