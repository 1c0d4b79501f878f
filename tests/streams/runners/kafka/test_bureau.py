import pytest
from playwright.sync_api import expect

from support.browsing import Bureau, browser, open_tab  # noqa: F401
from support.commands import wait_for
from support.story import story
from support.workers import QUICK_SESSION, STAGES
from webgloss import open_workspace
from webgloss.pipeline.workspace import Workspace

pytestmark = pytest.mark.xdist_group("kafka")


def test_the_sinks_workspace_has_the_changes(new_webgloss, kafka, open_tab, tmp_path):  # noqa: F811
    user, sinks = new_webgloss(), new_webgloss()
    sinks.start("worker", *STAGES, "sinks", *kafka, *QUICK_SESSION)
    wait_for(lambda: Workspace.exists(sinks.workspace))
    reader, news = open_workspace(sinks.workspace), []
    for command, expected in zip(story(tmp_path), (5, 8, 8, 8, 7), strict=True):
        (user if command[0] == "ingest" else sinks)(*command, *kafka)
        wait_for(lambda expected=expected: len(reader.changes()) == expected, 180)
        news.append(len(sinks.lines("changes", "--group", "cron", "--json")))
    assert news == [5, 3, 0, 0, 0]

    tab = open_tab(Bureau(sinks))
    tab.goto("/changes?since=2026-02-01")
    expect(tab.locator(".change h3")).to_have_text(["changed Trip", "gone Old"])
    tab.goto("/changes")
    expect(tab.locator("main")).not_to_contain_text("Zanzibarquux")
    tab.get_by_role("link", name="Report").click()
    expect(tab.locator("#undated")).to_contain_text("Brazil")
