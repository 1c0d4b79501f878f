"""A long ingest checks its pages and writes its stores in child processes. A short one does all that itself."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from support.archives import response, write_warc
from support.commands import QUICK, upserted, wait_for
from support.sites import html
from webgloss import consume, open_workspace

PAGES = 450


@pytest.fixture
def archive(tmp_path):
    """Each kind of verdict is among its first batch."""
    odd = (
        response("https://example.org/missing", html("Sorry, we cannot find it.", title="Page not found")),
        response("https://example.org/image", b"\x89PNG", headers="Content-Type: image/png"),
        response("https://example.org/broken.pdf", b"%PDF-1.7 no more", headers="Content-Type: application/pdf"),
    )
    pages = (response(f"https://example.org/{n}", html(f"Trip {n} to Brazil.")) for n in range(PAGES))
    return write_warc(tmp_path / "a.warc", *odd, *pages)


def assert_whole(user):
    reader, status = open_workspace(user.workspace), user.status()
    assert (status["current"], status["problems"], set(status["lag"].values())) == (PAGES, [], {0})
    assert len(status["skips"]) == 3
    assert {"soft-404", "not-html"} < status["skips"].keys()
    assert len(reader.search("Brazil")) == len(upserted(consume("current", workspace=user.workspace))) == PAGES
    assert user("query", "SELECT (COUNT(*) AS ?n) { ?page a schema:WebPage }").stdout.split()[-1] == str(PAGES)


def test_it_gives_the_whole_result_in_the_order_of_the_archive(webgloss, archive):
    webgloss("ingest", archive, *QUICK)
    urls = [page["url"] for page in consume("pages", workspace=webgloss.workspace)]
    assert urls == [f"https://example.org/{n}" for n in range(PAGES)]
    assert_whole(webgloss)


def writing_child(ingest, workspace):
    """The process id of the child that has the RDF store open."""
    assert ingest.poll() is None, ingest.log.read_text()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            files = (str(file.readlink()) for file in (process / "fd").iterdir())
            if int(process.name) not in (ingest.pid, os.getpid()) and any(str(workspace / "rdf") in f for f in files):
                return int(process.name)
    return None


@pytest.mark.skipif(sys.platform != "linux", reason="it finds the child through /proc")
@pytest.mark.parametrize("victim", ["child", "parent"])
def test_nothing_is_lost_when_one_of_the_two_is_killed(webgloss, archive, tmp_path, victim):
    (tmp_path / "slow.py").write_text(
        "import os, time\n\ndef slow(page):\n"
        f"    while page.url.endswith('/400') and not os.path.exists({str(tmp_path / 'go')!r}):\n"
        "        time.sleep(0.1)\n"
    )
    arguments = "ingest", archive, *QUICK, "--annotator", f"{tmp_path / 'slow.py'}:slow", "--page-timeout", 200
    ingest = webgloss.start(*arguments, forked=True)
    child = wait_for(lambda: writing_child(ingest, webgloss.workspace))
    os.kill(child if victim == "child" else ingest.pid, signal.SIGKILL)
    (tmp_path / "go").touch()
    if ingest.wait(200):
        assert victim == "parent"
        webgloss(*arguments)
    assert_whole(webgloss)
