import sqlite3
from contextlib import closing

import pytest

from support.archives import many_pages
from support.commands import QUICK
from webgloss import WebglossError, consume


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ingest", "missing.warc"], "'missing.warc' does not exist"),
        (["ingest", "page.html", "--taxonomy", "missing.ttl"], "missing.ttl"),
        (["ingest", "page.html", "--taxonomy", "broken.ttl"], "line 3"),
        (["ingest", "page.html", "--filter", "best"], "trafilatura"),
        (["ingest", "page.html", "--workspace", "page.html/inside"], "page.html"),
        (["annotate", "missing.html"], "no file missing.html"),
        (["crawl"], "Give a URL"),
        (["crawl", "--exclude", "*.pdf"], "not a regular expression"),
        (["crawl", "--user-agent", "a\r\nCookie: b"], "one line"),
        (["crawl", "--revisit", "soon"], "not a duration"),
        (["status"], "no workspace in webgloss-data"),
        (["tail", "annotation"], "annotations"),
    ],
    ids=str,
)
def test_a_mistake_gets_one_line_that_names_it(webgloss, arguments, words):
    (webgloss.folder / "page.html").write_text("<p>Brazil")
    (webgloss.folder / "broken.ttl").write_text("@prefix : <https://example.org/> .\n:a :b :c .\n:a :b @ .\n")
    assert words in webgloss.error(*arguments)


def test_a_newer_workspace_is_refused(webgloss, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 1), *QUICK)
    with closing(sqlite3.connect(webgloss.workspace / "log.sqlite")) as database:
        database.execute("PRAGMA user_version = 999")
    assert "upgrade webgloss" in webgloss.error("status")
    with pytest.raises(WebglossError, match="format 999"):
        next(consume(workspace=webgloss.workspace))
