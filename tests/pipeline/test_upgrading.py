"""The step that upgrades a released workspace. tests/project/test_formats.py checks what the commands then answer."""

import shutil
import sqlite3
import tarfile
from contextlib import closing

import msgspec
import pytest
import zstandard

from support import killing
from support.commands import ROOT, modelless, typed, upserted
from webgloss import consume, open_workspace
from webgloss.crawler.frontier.frontier import Frontier
from webgloss.pipeline.status import read_status
from webgloss.pipeline.workspace import Workspace
from webgloss.streams.storage.contents import Content
from webgloss.streams.storage.lock import writer_lock
from webgloss.streams.storage.storage import WORKSPACE_FORMAT, Storage


def unpack(user, number):
    with tarfile.open(ROOT / "tests" / "project" / "workspaces" / f"format-{number}.tar.xz") as packed:
        packed.extractall(user.folder, filter="data")
    return closing(sqlite3.connect(shutil.copy(user.workspace / "log.sqlite", user.folder)))


def values(log, topic):
    return [message.value for message in log.between(topic, 0, log.end(topic))]


@pytest.mark.parametrize("step", [1, 9, 24, 36, None])
@pytest.mark.parametrize("number", [1, 2])
def test_an_upgrade_survives_a_kill(webgloss, number, step):
    with unpack(webgloss, number) as released:
        urls = {url for (url,) in released.execute("SELECT url FROM view")}
    killing.run(webgloss.folder, "status", at_step=step)
    reader = open_workspace(webgloss.workspace)
    view = {record["url"]: record for record in reader.records()}
    assert view.keys() == urls == {hit["url"] for hit in reader.search("after:2000")}
    assert typed(upserted(consume("current", workspace=webgloss.workspace))) == typed(modelless(view))
    status = read_status(Workspace(webgloss.workspace))
    assert (status.problems, set(status.lag.values())) == ([], {0})


def test_format_1_keeps_its_records_byte_for_byte_and_gets_its_pages_signed(webgloss):
    with unpack(webgloss, 1) as released:
        rows = released.execute("SELECT topic, value FROM records ORDER BY position").fetchall()
    expected = {topic: [zstandard.decompress(value) for its, value in rows if its == topic] for topic, _ in rows}
    log = Workspace(webgloss.workspace).log
    assert {topic: values(log, topic) for topic in expected} == expected

    texts = {msgspec.json.decode(value)["text"] for value in expected["texts"]} - {""}
    stored = [zstandard.decompress(value) for value in log.database.column("SELECT value FROM contents")]
    assert [sum(msgspec.json.encode(text) in value for value in stored) for text in texts] == [1] * 6
    frontier = Frontier(log.database)
    pages = [target for site in frontier.hosts for target in frontier.targets(site) if target.fingerprint]
    assert pages
    assert all(target.head and target.sketch for target in pages)


def test_format_2_repeats_nothing_to_a_consumer(webgloss):
    sql = "SELECT position FROM events WHERE topic IN ('current', 'changes')"
    with unpack(webgloss, 2) as released:
        before = [position for (position,) in released.execute(sql)]
    assert before
    assert Workspace(webgloss.workspace).log.database.column(sql) == before


@pytest.mark.parametrize("kind", ["workspaces", "clusters"])
def test_a_record_of_format_2_is_still_stored_only_once(webgloss, kind):
    with tarfile.open(ROOT / "tests" / "project" / kind / "format-2.tar.xz") as packed:
        packed.extractall(webgloss.folder, filter="data")
    Workspace(webgloss.workspace)
    logs = [Storage(file.parent) for file in webgloss.workspace.rglob("log.sqlite")]
    assert [storage.format for storage in logs] == [WORKSPACE_FORMAT] * (3 if kind == "clusters" else 1)
    sql = "SELECT position, topic, url, content FROM records WHERE content IS NOT NULL"
    records = [(storage.log, *row) for storage in logs for row in storage.database.execute(sql).fetchall()]
    assert records
    for log, position, topic, url, content in records:
        assert Content.of(topic, log.value_at(position)).store(log.database, url) == content


def test_a_workspace_that_is_being_written_is_not_upgraded(webgloss):
    with unpack(webgloss, 2), writer_lock(webgloss.workspace):
        assert "is held by" in webgloss("status", check=False).stderr
    assert "upgraded first" in webgloss("status").stderr
    assert "upgraded first" not in webgloss("status").stderr
