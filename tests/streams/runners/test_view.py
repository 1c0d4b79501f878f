from support.archives import response, write_warc
from support.commands import QUICK, modelless, upserted
from support.sites import html
from support.story import CHANGES, SENT, story, told
from webgloss import consume, open_workspace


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

    webgloss("ingest", tmp_path / "first.warc")
    assert "https://private.example:8443/" in upserted(consume("current", workspace=webgloss.workspace, group="g"))


def test_the_versions_of_a_page_are_told_in_order_by_any_number_of_workers(webgloss, tmp_path):
    versions = (
        response(
            "https://example.org/", html("Brazil, " * (20_000 if day == 1 else day)), f"2026-01-{day:02}T00:00:00Z"
        )
        for day in range(1, 21)
    )
    webgloss("ingest", write_warc(tmp_path / "a.warc", *versions), *QUICK[:4], "--workers", 3)
    assert [int(change["at"][8:10]) for change in consume("changes", workspace=webgloss.workspace)] == list(
        range(1, 21)
    )
