from datetime import timedelta

from support.archives import many_pages, response, write_warc
from support.commands import QUICK, modelless, upserted
from support.sites import html
from support.story import CHANGES, SENT, story, told
from webgloss import consume, open_workspace
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.records import Page
from webgloss.schemas.timestamps import iso, now
from webgloss.streams.storage.log import Message

URL = "https://example.org/"


def test_current_and_changes_follow_the_view(webgloss, tmp_path):
    records, changes, sent = [], [], []
    for command in story(tmp_path):
        webgloss(*command)
        records += (news := list(consume("current", workspace=webgloss.workspace, group="g")))
        changes += consume("changes", workspace=webgloss.workspace, group="g")
        sent.append(len(news))
        view = {record["url"]: record for record in open_workspace(webgloss.workspace).records()}
        assert upserted(records) == modelless(view)
    assert (told(changes), sent) == (CHANGES, SENT)
    assert webgloss.lines("tail", "current")[-1] == {"url": "https://private.example:8443/", "gone": True}
    assert upserted(consume("current", workspace=webgloss.workspace)) == modelless(view)

    assert "1 erased" in webgloss("ingest", tmp_path / "first.warc").stderr
    webgloss("erasures", "--lift", "private.example")
    webgloss("ingest", tmp_path / "first.warc")
    assert "https://private.example:8443/" in upserted(consume("current", workspace=webgloss.workspace, group="g"))


def test_a_capture_dated_in_the_future_gets_the_time_of_its_archive(webgloss, tmp_path):
    captures = (response(URL, html(f"We are in {place}."), "2099-01-01T00:00:00Z") for place in ("Lima", "Coventry"))
    webgloss("ingest", early := write_warc(tmp_path / "early.warc", *captures), *QUICK)
    assert webgloss.view()[URL]["text"] == "We are in Coventry."
    webgloss("ingest", write_warc(tmp_path / "right.warc", response(URL, html("We are in Brazil."), iso(now()))))
    assert "2 already stored" in webgloss("ingest", early).stderr
    webgloss("prune", "--keep", 1, "--yes")
    assert (webgloss.view()[URL]["text"], webgloss.count("pages")) == ("We are in Brazil.", 1)


def test_a_stored_version_dated_in_the_future_gives_way(webgloss, tmp_path):
    webgloss("ingest", other := many_pages(tmp_path / "other.warc", 1), *QUICK)
    page = Page.of(URL, now() + timedelta(days=400), html("We are in Coventry.").encode())
    Workspace(webgloss.workspace).log.publish([Message.of("pages", page)])
    webgloss("ingest", other)
    assert webgloss.view()[URL]["text"] == "We are in Coventry."
    right = write_warc(tmp_path / "right.warc", response(URL, html("We are in Brazil.")))
    for command in (("ingest", right), ("replay", "--min-score", 0.4), ("prune", "--keep", 1, "--yes")):
        webgloss(*command)
        assert webgloss.view()[URL]["text"] == "We are in Brazil."
    assert webgloss.count("pages") == 2


def test_the_versions_of_a_page_are_told_in_order_by_any_number_of_workers(webgloss, tmp_path):
    versions = (
        response(
            "https://example.org/",
            html("Brazil, " * (20_000 if minute == 0 else 300 + minute)),
            f"2026-01-01T00:{minute:02}:00Z",
        )
        for minute in range(50)
    )
    webgloss("ingest", write_warc(tmp_path / "a.warc", *versions), *QUICK[:4], "--workers", 3)
    changes = consume("changes", workspace=webgloss.workspace)
    assert [int(change["at"][14:16]) for change in changes] == list(range(50))
