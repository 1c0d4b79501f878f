import json
from datetime import UTC, datetime
from itertools import count

from support.commands import IRI, QUICK, entities
from support.printing import PDF, WORD, pdf, word
from support.sites import Answer, html

REPORT = ["We flew to Bra-", "zil in May."], ["Then we drove to Coventry."]


def test_documents_are_crawled_versioned_and_exported(new_webgloss, new_site, tmp_path):
    webgloss, copy, years = new_webgloss(), new_webgloss(), count(2001)
    pages = {
        "/report.pdf": lambda _: Answer(
            pdf(*REPORT, title="Trip", created=datetime(next(years), 1, 2, tzinfo=UTC)), type=PDF
        ),
        "/download?id=1": Answer(pdf(["About a Porsche."]), type="application/octet-stream"),
        "/minutes.docx": Answer(word("We met in the Pantanal."), type=WORD),
        "/scan.pdf": Answer(pdf(None), type=PDF),
        "/locked.pdf": Answer(pdf(["Secret."], password="open"), type=PDF),
        "/cut.pdf": Answer(pdf(["Cut."])[:200], type=PDF),
        "/large.pdf": Answer(pdf(["Large."]) + b" " * 100_000, type=PDF),
    }
    site = new_site(pages | {"/": html("Home.", *pages)})
    webgloss.crawl(site.url, "--max-page-bytes", 900, "--max-document-bytes", 90_000)
    view, status = webgloss.view(), webgloss.status()
    assert {url.removeprefix(site.url): entities(page) for url, page in view.items()} == {
        "/": [],
        "/report.pdf": ["brazil", "coventry"],
        "/download?id=1": ["porsche"],
        "/minutes.docx": ["pantanal"],
    }
    report = view[f"{site.url}/report.pdf"]
    assert (report["title"], report["published"], report["page_starts"]) == ("Trip", "2001-01-02", [0, 26])
    assert status["skips"] == {"scanned": 1, "encrypted": 1, "broken-document": 1, "too-large": 1}
    assert status["dead_letters"] == 0
    assert "/report.pdf" in webgloss("search", "drove").stdout

    webgloss("export", "--format", "html", "--output", tmp_path / "pages")
    assert f"{IRI}brazil" in next((tmp_path / "pages").rglob("report.pdf.html")).read_text()
    webgloss("export", "--format", "warc", "--output", tmp_path / "all.warc.gz")
    copy("ingest", tmp_path / "all.warc.gz", *QUICK)
    assert copy.view() == view

    site.pages["/download?id=1"] = Answer(pdf(["About Brazil."]), type=PDF)
    assert "0 new, 1 changed, 3 unchanged" in webgloss("recrawl", "--all").stderr


def test_documents_in_a_folder_and_by_themselves(webgloss, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    files = {"a.PDF": pdf(*REPORT), "b.docx": word("About a Porsche."), "scan.pdf": pdf(None)}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    webgloss("ingest", folder, *QUICK)
    assert [entities(page) for _, page in sorted(webgloss.view().items())] == [["brazil", "coventry"], ["porsche"]]
    assert webgloss.status()["skips"] == {"scanned": 1}
    webgloss("export", "--format", "html", "--output", tmp_path / "marked")
    assert {file.name: file.read_bytes() for file in (tmp_path / "marked").iterdir()} == files
    piped = webgloss("annotate", "-", *QUICK[:4], input=files["b.docx"], text=False)
    assert entities(json.loads(piped.stdout)) == ["porsche"]
    assert "run OCR" in webgloss.error("annotate", folder / "scan.pdf", *QUICK[:4])
