# ruff: noqa: F811
import signal
from datetime import UTC, datetime

import pytest

from support.archives import many_pages, response, write_warc
from support.commands import EXAMPLES, IRI, QUICK, entities, modelless, upserted, wait_for
from support.sites import html
from support.targets import graphs, lake, oxigraph_server, postgres, postgres_server, sync  # noqa: F401
from support.workers import QUICK_SESSION, STAGES
from webgloss import consume
from webgloss.pipeline.status import read_status
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.records import Annotation
from webgloss.sinks.external.folders import Folder
from webgloss.sinks.external.graph_store import GraphStore
from webgloss.sinks.external.postgres import Postgres
from webgloss.streams.runners.kafka import groups
from webgloss.streams.storage.log import Message

pytestmark = pytest.mark.xdist_group("kafka")

PAGES = 150
SITE = "https://example.org"


def test_targets_equal_the_embedded_export_whatever_is_killed(new_webgloss, kafka, postgres, graphs, lake, tmp_path):
    user, embedded, commands = new_webgloss(), new_webgloss(), {"stages": ("worker", *STAGES, *QUICK_SESSION)}
    for copy in (1, 2):
        commands[f"view {copy}"] = ("worker", "view", *QUICK_SESSION)
        commands[f"postgres {copy}"] = ("sync", postgres.address, "--follow")
        commands[f"graphs {copy}"] = ("sync", graphs.address, "--follow")
    machines = {name: new_webgloss() for name in commands}
    workers = {}

    def start(*names):
        workers.update({name: machines[name].start(*commands[name], *kafka) for name in names})

    def kill(*names):
        for name in names:
            workers[name].kill()
            workers.pop(name).wait()

    def until(condition):
        def checked():
            for worker in workers.values():
                assert worker.poll() is None, worker.log.read_text()
            return condition()

        wait_for(checked, 180)

    def in_step():
        view = embedded.view()
        until(lambda: upserted(list(consume("current", workspace=user.workspace))) == modelless(view))
        for target in (postgres, graphs):
            until(lambda target=target, expected=target.should_hold(view): target.holds() == expected)  # noqa: B008
        return view

    def both(*command):
        user(*command, *kafka)
        embedded(*command)
        return in_step()

    taxonomy = tmp_path / "taxonomy.csv"
    taxonomy.write_text((EXAMPLES / "taxonomy.csv").read_text())
    start(*commands)
    assert len(both("ingest", many_pages(tmp_path / "a.warc", PAGES), "--taxonomy", taxonomy, *QUICK[2:])) == PAGES
    workspace = Workspace(user.workspace)
    [note] = postgres.sql("SELECT value FROM webgloss.notes WHERE name = 'filling'")
    until(lambda: groups.members(workspace.kafka.cluster, f"sync-{note['value']}") == 2)
    until(lambda: workspace.topics.workers()["view"] == 2)

    later = "2026-02-01T00:00:00Z"
    recrawl = response(f"{SITE}/1", html("An otter in Coventry."), later), response(f"{SITE}/2", "", later, "410 Gone")
    assert len(both("ingest", write_warc(tmp_path / "b.warc", *recrawl))) == PAGES - 1

    # The stages and the targets are held up, so that each kill is sure to come in the middle of the work.
    taxonomy.write_text(f"{taxonomy.read_text()}{IRI}otter,otter,,{IRI}animal,\n")
    (tmp_path / "slow.py").write_text("import time\n\ndef slow(page):\n    time.sleep(0.05)\n")
    replay = ("replay", "--taxonomy", taxonomy, "--annotator", f"{tmp_path / 'slow.py'}:slow")
    commands["stages"] += replay[3:]
    workers["stages"].terminate()
    workers["stages"].wait()
    start("stages")
    with postgres.server.connect(postgres.database) as blocker, blocker.transaction():
        blocker.execute("LOCK webgloss.mentions IN SHARE MODE")
        user(*replay, "--no-wait")
        until(lambda: 0 < (read_status(workspace).replay.remaining or PAGES) < PAGES - 20)
        kill("view 1")
        assert read_status(workspace).replay, "the kill came too late to prove anything"
        start("view 1")
        sent = workspace.topics.count("current")
        until(lambda: workspace.topics.count("current") > sent)
        graphs.server.process.send_signal(signal.SIGSTOP)
        try:
            kill("view 2")
            until(lambda: postgres.sql("SELECT FROM pg_locks WHERE NOT granted"))
            kill("postgres 1", "postgres 2", "graphs 1", "graphs 2")
        finally:
            graphs.server.process.send_signal(signal.SIGCONT)
    start("view 2", "postgres 1", "postgres 2", "graphs 1", "graphs 2")
    embedded(*replay)
    assert all("otter" in entities(page) for page in in_step().values())
    until(lambda: postgres.sql("SELECT FROM webgloss.concepts WHERE label = 'otter'"))

    assert not any("otter" in entities(page) for page in both("models", "--rollback").values())
    until(lambda: not postgres.sql("SELECT FROM webgloss.concepts WHERE label = 'otter'"))
    restore = graphs.dump()
    view = both("prune", "--url", f"{SITE}/3", "--yes")
    assert len(view) == PAGES - 2
    user("sync", graphs.address)
    restore()
    in_step()

    assert "Copies with --follow have kept" in user("sync", postgres.address).stderr
    user("sync", lake.address)
    assert lake.holds() == lake.should_hold(view)
    assert "Wrote 0 pages" in user("sync", lake.address).stderr


def test_a_frozen_copy_and_a_restored_dump_bring_nothing_back(
    webgloss, kafka, postgres, graphs, lake, monkeypatch, tmp_path
):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 1), *QUICK[:4], *kafka)
    topics = Workspace(webgloss.workspace).topics

    def publish(name, text):
        page = Annotation(url=f"{SITE}/{name}", fetched_at=datetime.now(UTC), text=text, title=text)
        topics.publish([Message.of("current", page, page.url) if text else Message("current", b"", page.url)])

    # Each is frozen at the last moment before its write, while another copy goes past it.
    for target, kind, method in (
        (postgres, Postgres, "put"),
        (graphs, GraphStore, "_replace"),
        (lake, Folder, "write"),
    ):
        publish("kept", "Kept")
        sync(webgloss, target.address)
        publish("erased", "Secret")
        restores, original = [], getattr(kind, method)

        def frozen(self, what, *rest, target=target, restores=restores, original=original):
            if not restores and ("/erased" in str(what) or str(what).startswith("batch-")):
                restores.append(None)
                sync(webgloss, target.address)
                restores.append(target.dump())
                publish("erased", "")
                sync(webgloss, target.address)
            return original(self, what, *rest)

        with monkeypatch.context() as patch:
            patch.setattr(kind, method, frozen)
            sync(webgloss, target.address)
        assert "Kept" in str(target.holds())
        assert "Secret" not in str(target.holds())
        restores[1]()
        assert "Secret" in str(target.holds())
        assert sync(webgloss, target.address) == (1, 1)
        assert "Secret" not in str(target.holds())
        assert sync(webgloss, target.address) == (0, 0)
