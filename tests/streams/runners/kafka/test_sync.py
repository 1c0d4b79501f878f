# ruff: noqa: F811
import signal

import pytest

from support.archives import many_pages, response, write_warc
from support.commands import EXAMPLES, IRI, QUICK, entities, modelless, upserted, wait_for
from support.sites import html
from support.targets import graphs, lake, oxigraph_server, postgres, postgres_server  # noqa: F401
from support.workers import QUICK_SESSION, STAGES
from webgloss import consume
from webgloss.pipeline.status import read_status
from webgloss.pipeline.workspace import Workspace
from webgloss.streams.runners.kafka import groups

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
    view = both("prune", "--url", f"{SITE}/3", "--yes")
    assert len(view) == PAGES - 2

    assert "Copies with --follow have kept" in user("sync", postgres.address).stderr
    user("sync", lake.address)
    assert lake.holds() == lake.should_hold(view)
    assert "Wrote 0 pages" in user("sync", lake.address).stderr
