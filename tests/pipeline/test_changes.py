import json
import tarfile
from datetime import UTC, date, datetime, timedelta

import jsonschema
import pytest

from support.commands import ROOT
from support.sites import Answer, html, redirect
from support.story import story, told
from webgloss import WebglossError, open_workspace
from webgloss.pipeline.changes import ChangeFilter, changes, unseen_changes
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.linking import Mention
from webgloss.schemas.records import Annotation, DroppedPage, Page
from webgloss.schemas.topics import ANNOTATIONS, DEAD_LETTERS, PAGES
from webgloss.sinks.view.counts import pages_by_period
from webgloss.sinks.view.periods import DAY
from webgloss.streams.storage.log import Message
from webgloss.streams.storage.removal import Removal

URL = "https://example.org/"
STORY = [
    ("/old", "new", "2026-01-01", "Old", ["Brazil"], []),
    ("/old", "gone", "2026-02-01", "Old", [], ["Brazil"]),
    ("/river", "new", "2026-01-01", "River", ["Brazil"], []),
    ("/same", "new", "2026-01-01", "Same", [], []),
    ("/town", "new", "2026-01-01", "Town", ["Coventry"], []),
    ("/town", "changed", "2026-01-15", "Late", [], ["Coventry"]),
    ("/town", "changed", "2026-02-01", "Trip", ["Brazil"], []),
]


def test_only_the_web_makes_news(webgloss, tmp_path):
    news, whole = [], []
    for command in story(tmp_path):
        webgloss(*command)
        news.append(len(webgloss.lines("changes", "--group", "cron", "--json")))
        whole.append(open_workspace(webgloss.workspace).changes())
    assert news == [5, 3, 0, 0, 0]
    assert whole[1] == whole[2] == whole[3]
    assert told(whole[4]) == STORY
    assert webgloss.lines("changes", "--json") == whole[4]
    schema = json.loads((ROOT / "schemas" / "data" / "changes.schema.json").read_text())
    for change in whole[4]:
        jsonschema.validate(change, schema)

    reader = open_workspace(webgloss.workspace)
    assert told(reader.changes("2026-01-02", date(2026, 1, 15))) == [STORY[5]]
    assert told(reader.changes(query="entity:Coventry")) == STORY[4:6]
    assert told(reader.changes(datetime(2026, 2, 1), query="flew")) == [STORY[1], STORY[6]]
    assert reader.changes(timedelta(seconds=1)) == reader.changes("1s") == []
    with pytest.raises(WebglossError, match="is not a time"):
        reader.changes("last spring")
    quiet = webgloss("changes", "--group", "cron")
    assert quiet.stdout + quiet.stderr == ""


def test_a_recrawl_names_what_changed(webgloss, new_site):
    site = new_site({path: html(f"We flew to Brazil for $10, says {path}.") for path in ("/a", "/b", "/c")})
    site.pages["/"] = html("Home", "/a", "/b", "/c")
    webgloss.crawl(site.url)
    site.pages |= {"/a": html("We flew to Coventry for $12, says /a."), "/b": Answer(status=404), "/c": redirect("/d")}
    site.pages["/d"] = html("Here now.")
    said = webgloss("recrawl", "--all", "--workers", 1).stderr
    assert f"Changed   {site.url}/a (+Coventry, -Brazil)" in said
    assert f"Gone      {site.url}/b (-Brazil)" in said
    assert f"Gone      {site.url}/c (moved to {site.url}/d)" in said
    assert f"New       {site.url}/d" in said
    shown = webgloss("changes", "--since", "1d", "--query", "entity:Coventry").stdout
    assert "  - We flew to Brazil for $10, says /a.\n  + We flew to Coventry for $12, says /a.\n" in shown


def test_the_releases_workspace_has_changes_and_knows_its_undated_pages(tmp_path):
    with tarfile.open(ROOT / "tests" / "project" / "workspaces" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    workspace = Workspace(next(tmp_path.rglob("log.sqlite")).parent)
    pages = list(workspace.archive.view())
    newest = {each.version.url: each.brief.change for each in changes(workspace, ChangeFilter())}
    assert {url for url, kind in newest.items() if kind != "gone"} == {page.url for page in pages}
    assert pages_by_period(workspace.archive, None, DAY)[None] == sum(not page.published for page in pages)


class Story:
    """One URL's records, written straight into a log."""

    def __init__(self, folder):
        self.workspace = Workspace(folder, create=True)

    def add(self, topic, kind, day, **fields):
        record = kind(url=URL, fetched_at=datetime(2026, 1, day, tzinfo=UTC), **fields)
        self.workspace.log.publish([Message.of(topic, record)])
        return self.workspace.log.last_position()

    def fetch(self, day, text):
        self.add(PAGES, Page, day, body=text)

    def annotate(self, day, text, model, *names):
        mentions = tuple(Mention(at := text.index(name), at + len(name), f"x:{name}", name, 1) for name in names)
        return self.add(ANNOTATIONS, Annotation, day, text=text, model=model, mentions=mentions)

    def all(self):
        return [each.change() for each in changes(self.workspace, ChangeFilter())]

    def unseen(self):
        with unseen_changes(self.workspace, ChangeFilter(), "cron") as comparisons:
            return [each.change().at.day for each in comparisons]


def test_versions_with_no_model_in_common_differ_only_where_their_words_do(tmp_path):
    log = Story(tmp_path)
    log.annotate(1, "Otters like Acme a lot.", "a", "Acme")
    log.annotate(2, "Otters like Globex a lot.", "b", "Otters", "Globex")
    log.annotate(3, "Otters like Globex a lot.", "c")
    _, swap = log.all()
    assert ([each.label for each in swap.added], [each.label for each in swap.removed]) == (["Globex"], ["Acme"])


def test_a_dead_letter_is_not_taken_for_a_deletion(tmp_path):
    log = Story(tmp_path)
    log.annotate(1, "Acme", "a", "Acme")
    log.add(DEAD_LETTERS, DroppedPage, 2, model="a", stage="filter", reason="too-deep")
    log.add(DEAD_LETTERS, DroppedPage, 3, stage="filter", reason="bad-record")
    log.annotate(4, "Acme", "a", "Acme")
    assert [(c.change, c.failure, c.removed) for c in log.all()] == [("new", None, ()), ("changed", "too-deep", ())]


def test_a_group_sees_each_version_once(tmp_path):
    log = Story(tmp_path)
    log.fetch(4, "Nought")
    log.fetch(5, "One")
    assert log.unseen() == []
    log.annotate(4, "Nought", "a")
    first = log.annotate(5, "One", "a")
    with pytest.raises(BrokenPipeError), unseen_changes(log.workspace, ChangeFilter(), "cron"):
        raise BrokenPipeError
    assert log.unseen() == [4, 5]
    log.annotate(5, "One", "b")
    Removal({first}).carry_out(log.workspace.log)
    log.fetch(2, "An older capture")
    log.annotate(2, "An older capture", "b")
    assert log.unseen() == []
    log.annotate(6, "Its page has not been copied from Kafka yet", "b")
    assert (log.unseen(), log.unseen()) == ([6], [])
