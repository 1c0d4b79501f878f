import io
import random

import pytest
from fpdf import FPDF
from PIL import Image

from support.archives import response, write_warc
from support.commands import QUICK, entities, wait_for
from support.printing import PDF, WORD, word
from support.sites import Answer, html
from support.workers import QUICK_SESSION, STAGES, wait_for_view

pytestmark = pytest.mark.xdist_group("kafka")


def heavy_pdf(megabytes):
    document = FPDF()
    document.add_page()
    document.set_font("helvetica", size=11)
    document.text(20, 30, "We flew to Brazil.")
    Image.new("L", (8, 8)).save(picture := io.BytesIO(), "JPEG")
    document.image(io.BytesIO(picture.getvalue() + random.Random(0).randbytes(megabytes * 2**20)), 20, 50, 10)
    return bytes(document.output())


def test_documents_reach_kafka_up_to_its_message_size(new_webgloss, new_site, kafka, tmp_path):
    user, embedded = new_webgloss(), new_webgloss()
    pages = {
        "/fits.pdf": Answer(heavy_pdf(39), type=PDF),
        "/exceeds.pdf": Answer(heavy_pdf(49), type=PDF),
        "/notes.docx": Answer(word("We drove to Coventry."), type=WORD),
    }
    site = new_site(pages | {"/": html("Home.", *pages)})
    user("seed", site.url, "--delay", 0, "--max-document-bytes", 10**8, *QUICK[:4], *kafka)
    wait_for_view(user, 3, user.start("worker", "crawler", *STAGES, "sinks", *QUICK_SESSION))
    assert entities(user.view()[f"{site.url}/fits.pdf"]) == ["brazil"]
    assert user.status()["skips"] == {"too-large": 1}
    user("export", "--format", "warc", "--output", tmp_path / "pages.warc")
    embedded("ingest", tmp_path / "pages.warc", *QUICK)
    assert embedded.view() == user.view()


def test_pages_that_outweigh_what_a_stage_takes_at_once_all_arrive(webgloss, kafka, tmp_path):
    pages = (response(f"https://example.org/{n}", html(f"Brazil {n}.<!-- {'x' * 6_000_000} -->")) for n in range(7))
    webgloss("ingest", write_warc(tmp_path / "a.warc", *pages), *QUICK, *kafka)
    webgloss.start("worker", "filter", *QUICK_SESSION)
    wait_for(lambda: (status := webgloss.status())["topics"]["texts"] == 7 and not status["lag"]["filter"])
