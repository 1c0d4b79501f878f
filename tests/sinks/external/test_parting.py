"""A target and its source part, and `sync` brings them together again."""

import os
import shutil
import signal
import subprocess
from datetime import UTC, datetime

import pytest
from pyarrow import parquet

from support import killing
from support.archives import many_pages, response, write_warc
from support.commands import QUICK
from support.erasing import WORD, Secret
from support.sites import html
from support.targets import sync
from webgloss.schemas.errors import WebglossError
from webgloss.schemas.records import Annotation
from webgloss.sinks.external.address import Address
from webgloss.sinks.external.opening import open_target
from webgloss.sinks.external.target import Overtaken, TargetDown
from webgloss.streams.runners.embedded import EmbeddedTopics

pytestmark = pytest.mark.xdist_group("targets")

SITE = "https://example.org/"


@pytest.fixture
def targets(postgres, graphs, lake):
    return postgres, graphs, lake


def in_step(user, *targets, **options):
    view = user.view()
    for target in targets:
        sync(user, target.address, **options)
        assert target.holds() == target.should_hold(view)
        assert sync(user, target.address) == (0, 0)


def copy_of(user, other):
    """In a process of its own: to close the log's file here would drop this process's locks on it."""
    subprocess.run(["cp", "-r", user.workspace, other.workspace], check=True)
    return other


def add_page(user, name):
    user("ingest", write_warc(user.folder / "more.warc", response(SITE + name, html(f"Brazil, says {name}."))))


def test_a_target_that_is_restored_or_cut_is_mended(webgloss, targets, tmp_path):
    postgres, graphs, lake = targets
    webgloss("ingest", many_pages(tmp_path / "a.warc", 3), *QUICK)
    in_step(webgloss, *targets)
    restores, old_files = [target.dump() for target in targets], shutil.copytree(lake.folder, tmp_path / "old")
    webgloss("prune", "--url", f"{SITE}0", "--yes")
    in_step(webgloss, *targets)
    assert not [quad for quad in graphs.quads() if f"{SITE}0" in str(quad)]
    for restore in restores:
        restore()
    add_page(webgloss, "new")
    in_step(webgloss, *targets)

    postgres.sql(f"DELETE FROM webgloss.pages WHERE url = '{SITE}1'")
    for file in old_files.glob("*.parquet"):
        shutil.copy(file, lake.folder)
    in_step(webgloss, postgres, lake)


def test_a_target_equals_the_copy_of_a_workspace_that_synced_last(webgloss, new_webgloss, targets, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 2), *QUICK)
    in_step(webgloss, *targets)
    copy = copy_of(webgloss, new_webgloss())
    add_page(webgloss, "ours")
    add_page(copy, "theirs")
    for user in (webgloss, copy, webgloss):
        in_step(user, *targets)

    webgloss("prune", "--url", f"{SITE}0", "--yes")
    in_step(webgloss, *targets)
    for target in targets:
        with pytest.raises(WebglossError, match="has erased pages"):
            sync(copy, target.address)
    copy("prune", "--url", f"{SITE}0", "--yes")
    in_step(copy, *targets)


def test_a_copy_that_died_before_it_noted_its_batch_is_noticed(webgloss, new_webgloss, lake, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 2), *QUICK)
    in_step(webgloss, lake)
    copy = copy_of(webgloss, new_webgloss())
    add_page(copy, "theirs")
    for step in range(1, 30):
        killing.run(copy.folder, "sync", lake.address, at_step=step)
        if any(lake.folder.glob("batch-*")):
            break
    assert f"{SITE}theirs" in lake.holds()
    in_step(webgloss, lake)


def test_a_killed_merge_leaves_nothing_to_the_next_run(webgloss, lake, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 2), *QUICK)
    after = ("sinks.external.parquet", "ParquetFolder", "_urls")
    assert killing.run(webgloss.folder, "sync", lake.address, after=after)[0] == -signal.SIGKILL
    [lease] = lake.folder.glob("_webgloss-merging-*")
    shutil.copy(
        next(lake.folder.glob("batch-*")), lake.folder / lease.name.replace("_webgloss-merging", ".webgloss-draft")
    )
    webgloss("prune", "--url", f"{SITE}0", "--yes")
    assert "Waiting" not in webgloss("sync", lake.address).stderr
    assert [file.name[:6] for file in lake.folder.iterdir() if not file.name.startswith("_")] == ["pages-"]
    assert list(lake.holds()) == [f"{SITE}1"]


def test_a_commit_that_was_overtaken_writes_nothing(targets):
    for target in targets:
        frozen, other = (open_target(Address.parse(target.address)) for _ in range(2))
        other.clear()
        other.commit({"filling": "f", "mark-0": "frozen"})
        frozen.put(Annotation(url=SITE, fetched_at=datetime.now(UTC), text="Erased since"))
        other.commit({"mark-0": "other"}, {"mark-0": "frozen"})
        with pytest.raises(Overtaken):
            frozen.commit({"mark-0": "stale"}, {"mark-0": "frozen"})
        assert not target.holds()
        assert other.notes(["mark-0"]) == {"mark-0": "other"}
        frozen.close()
        other.close()


def test_a_batch_that_froze_after_its_check_never_reaches_a_folder(lake, monkeypatch):
    frozen, other = (open_target(Address.parse(lake.address)) for _ in range(2))

    def freeze(*_, **__):
        monkeypatch.undo()
        [draft] = lake.folder.glob(".webgloss-draft-*")
        os.utime(draft, (0, 0))
        other.tidy(leaving=True)

    other.clear()
    frozen.put(Annotation(url=SITE, fetched_at=datetime.now(UTC), text="Erased since"))
    monkeypatch.setattr("webgloss.sinks.external.parquet.check_notes", freeze)
    with pytest.raises(TargetDown):
        frozen.commit()
    assert not lake.holds()


def test_an_erased_page_stays_out_of_every_target(webgloss, new_site, targets, bucket, tmp_path):
    def synced():
        for target in (*targets, bucket):
            webgloss("sync", target.address)
        files = [parquet.read_table(file).to_pylist() for file in lake.folder.glob("*.parquet")]
        in_bucket = parquet.read_table(bucket.path, filesystem=bucket.files).to_pylist()
        return [WORD in str(held) for held in (postgres.rows(), graphs.quads(), files, in_bucket)]

    (postgres, graphs, lake), secret, webgloss.env = targets, Secret(new_site, tmp_path), bucket.env
    webgloss.crawl(secret.site.url)
    webgloss("ingest", secret.archive)
    webgloss("judge", "--import", secret.judgments)
    assert synced() == [True] * 4
    webgloss("prune", "--url", secret.url, "--yes")
    secret.try_to_bring_back(webgloss, webgloss)
    assert synced() == [False] * 4


def test_a_target_that_parts_again_and_again_ends_the_run(webgloss, lake, monkeypatch, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 1), *QUICK)
    monkeypatch.setattr(EmbeddedTopics, "new_stamp", lambda *_: "foreign")
    with pytest.raises(WebglossError, match="keeps writing"):
        sync(webgloss, lake.address)
