"""A store that is missing, half made or damaged is repaired by a writer, and never read as empty."""

import json
import os
import re
import shutil
import signal
import subprocess
import tarfile
import urllib.error
import urllib.parse
import urllib.request

import pytest

from support import killing
from support.archives import many_pages, response, write_warc
from support.commands import QUICK, ROOT, WEBGLOSS, Webgloss, upserted, wait_for
from support.sites import html
from webgloss import WebglossError, consume, open_workspace
from webgloss.pipeline.status import read_status
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.rdf.sparql import Limits, Question, ask

SECRET = "https://example.org/secret"
PAGES = {f"https://example.org/{n}" for n in range(20)}
ALL_PAGES = "SELECT ?page { ?page a schema:WebPage }"
BUILT = ("sinks.search.index", "IndexWriter", "commit")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    user = Webgloss(tmp_path_factory.mktemp("stores"))
    secret = write_warc(user.folder / "secret.warc", response(SECRET, html("An otter.", title="Zanzibarquux")))
    user("ingest", many_pages(user.folder / "a.warc", 20), secret, *QUICK)
    return user.workspace


@pytest.fixture
def user(webgloss, original):
    shutil.copytree(original, webgloss.workspace)
    return webgloss


def searched(user):
    return {hit["url"] for hit in open_workspace(user.workspace).search("otter")}


def queried(user):
    return set(ask(user.workspace, Question(ALL_PAGES), Limits(60, 1000)).content.decode().split()[1:])


def everywhere(user):
    exported = {record["url"] for record in open_workspace(user.workspace).records()}
    assert exported == searched(user) == queried(user) == set(upserted(consume("current", workspace=user.workspace)))
    return exported


def ingest_more(user):
    status, said = killing.run(user.folder, "ingest", many_pages(user.folder / "b.warc", 30), "--workers", 1)
    assert status == 0, said
    assert len(everywhere(user)) == 31
    assert read_status(Workspace(user.workspace)).problems == []
    return said


def held(user, *arguments):
    """The command, stopped when it has built the new stores and not yet committed."""
    process = killing.start(user.folder, arguments, after=BUILT, stop=signal.SIGSTOP)
    wait_for(
        lambda: subprocess.run(["ps", "-o", "stat=", "-p", str(process.pid)], capture_output=True).stdout.startswith(
            b"T"
        )
    )
    return process


def resume(process):
    os.kill(process.pid, signal.SIGCONT)
    process.join()
    assert process.exitcode == 0


@pytest.mark.parametrize("step", range(2, 40, 3))
def test_a_killed_prune_has_happened_or_not_and_the_next_one_finishes_it(user, step):
    command = "prune", "--url", SECRET, "--yes"
    killing.run(user.folder, *command, at_step=step)
    assert everywhere(user) in (PAGES, PAGES | {SECRET})
    assert killing.run(user.folder, *command)[0] == 0
    assert everywhere(user) == PAGES
    assert [file for file in user.workspace.rglob("*") if file.is_file() and b"anzibarquux" in file.read_bytes()] == []


def test_an_export_during_a_prune_is_the_old_view(user):
    before = user("export", "--format", "csv").stdout
    prune = held(user, "prune", "--url", SECRET, "--yes")
    try:
        assert user("export", "--format", "csv").stdout == before
    finally:
        resume(prune)
    assert everywhere(user) == PAGES


def test_the_bureau_answers_during_a_rebuild_and_names_the_cure_for_a_lost_store(user):
    server = user.start("serve", "--port", 0)
    address = wait_for(lambda: re.search(r"http://[\d.:]+", server.log.read_text()))[0]

    def get(path, **fields):
        with urllib.request.urlopen(f"{address}{path}?{urllib.parse.urlencode(fields)}") as answer:
            return json.load(answer)

    def counts():
        return get("/api/search", q="otter")["total"], len(get("/sparql", query=ALL_PAGES)["results"]["bindings"])

    rebuild = held(user, "rebuild")
    try:
        assert counts() == (21, 21)
    finally:
        resume(rebuild)
    assert counts() == (21, 21)
    shutil.rmtree(user.workspace / "index")
    with pytest.raises(urllib.error.HTTPError) as refusal:
        counts()
    assert (refusal.value.code, "webgloss rebuild" in refusal.value.read().decode()) == (503, True)


def forget_view(storage):
    """As if the writer had been killed before the view began."""
    storage.database.connection.executescript(
        """DELETE FROM view; DELETE FROM view_mentions; DELETE FROM view_subjects; DELETE FROM shown;
        DELETE FROM cursors WHERE reader = 'current'; DELETE FROM settings WHERE name = 'current-switch'"""
    )


def delete(*names):
    return lambda workspace: [shutil.rmtree(workspace / name) for name in names]


def overwrite(pattern):
    return lambda workspace: [file.write_bytes(b"junk") for file in workspace.glob(pattern)]


@pytest.mark.parametrize(
    ("damage", "readers"),
    [
        pytest.param(delete("rdf", "index"), (searched, queried), id="the log alone"),
        pytest.param(delete("rdf"), (queried,), id="no RDF"),
        pytest.param(delete("rdf/snapshots"), (queried,), id="no snapshots"),
        pytest.param(delete("rdf/store"), (), id="only snapshots"),
        pytest.param(overwrite("rdf/**/MANIFEST*"), (queried,), id="RDF manifest"),
        pytest.param(overwrite("rdf/**/*.sst"), (queried,), id="RDF tables"),
        pytest.param(overwrite("index/meta.json"), (searched,), id="index meta"),
        pytest.param(overwrite("index/*.term"), (searched,), id="index terms"),
    ],
)
def test_a_reader_names_the_cure_and_a_writer_repairs(user, damage, readers):
    damage(user.workspace)
    for reader in readers:
        with pytest.raises(WebglossError, match="run `webgloss rebuild`"):
            reader(user)
    assert len(read_status(Workspace(user.workspace)).problems) == len(readers)
    assert "made anew" in ingest_more(user)


def test_stores_from_later_than_a_restored_log_are_not_its_own(user, original):
    ingest_more(user)
    for file in user.workspace.glob("log.sqlite*"):
        file.unlink()
    shutil.copy(original / "log.sqlite", user.workspace)
    assert "does not match the log" in user.error("search", "otter")
    assert "does not match the log" in user("status").stdout
    user("rebuild")
    assert everywhere(user) == PAGES | {SECRET}


def test_a_prune_with_nothing_to_remove_repairs_too(user):
    forget_view(Workspace(user.workspace).storage)
    delete("rdf", "index")(user.workspace)
    assert "Nothing to remove" in user("prune", "--url", "https://example.org/unknown", "--yes").stdout
    assert everywhere(user) == PAGES | {SECRET}


def test_a_first_ingest_that_was_killed_is_no_empty_workspace(webgloss):
    killing.run(
        webgloss.folder,
        "ingest",
        many_pages(webgloss.folder / "a.warc", 20),
        *QUICK,
        after=("pipeline.running.writer", "Writer", "close"),
    )
    storage = Workspace(webgloss.workspace).storage
    storage.settings.remove("stores")
    assert "never finished" in webgloss.error("search", "otter")
    forget_view(storage)
    assert "never finished" in webgloss.error("export", "--format", "csv")


@pytest.mark.parametrize("kind", ["closed", "killed", "format-1", "format-2"])
def test_a_read_only_workspace_can_be_read(user, kind):
    if kind == "killed":  # which leaves SQLite's journal
        killing.run(
            user.folder, "prune", "--url", SECRET, "--yes", after=("pipeline.running.stores", "Stores", "_build")
        )
    elif kind.startswith("format"):
        shutil.rmtree(user.workspace)
        with tarfile.open(ROOT / "tests" / "project" / "workspaces" / f"{kind}.tar.xz") as packed:
            packed.extractall(user.folder, filter="data")
    paths = [user.workspace, *user.workspace.rglob("*")]
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    # Without this capability root obeys permissions too.
    as_anyone = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []

    def run(*arguments):
        return subprocess.run([*as_anyone, *WEBGLOSS, *arguments], cwd=user.folder, capture_output=True, text=True)

    try:
        assert json.loads(run("status", "--json").stdout)["problems"] == []
        for command in (
            ("search", "Brazil"),
            ("query", ALL_PAGES),
            ("query", ALL_PAGES, "--at", "2099-01-01"),
            ("export", "--format", "csv"),
        ):
            assert "http" in (result := run(*command)).stdout, result.stderr
        assert "read-only" in run("rebuild").stderr
        assert [user.workspace, *user.workspace.rglob("*")] == paths
    finally:
        for path in paths:
            path.chmod(path.stat().st_mode | 0o200)


def test_small_runs_leave_no_logs_behind(user):
    for _ in range(3):
        assert killing.run(user.folder, "replay")[0] == 0
    assert [file.name for file in user.workspace.glob("rdf/store/LOG*")] == ["LOG"]


@pytest.mark.parametrize("what", [("--url", "https://example.org/a|b"), ("--keep", 1)])
def test_a_prune_leaves_no_trace_of_a_title_that_the_stores_have_already_replaced(webgloss, what):
    def version(day, title, url="https://example.org/a|b"):
        return response(url, html(f"An otter, {'very ' * day}wet.", title=title), f"2020-01-0{day}T00:00:00Z")

    def holders():
        files = (file for file in webgloss.workspace.rglob("*") if file.is_file())
        return [file for file in files if re.search(b"QZJXKVWY|Zanzibarquux", file.read_bytes())]

    earlier = version(1, "Xylophagous Zanzibarquux wombats"), version(2, "QZJXKVWY")
    webgloss("ingest", write_warc(webgloss.folder / "a.warc", *earlier), *QUICK)
    twin = version(3, "The twin", "https://example.org/a%7Cb")
    webgloss("ingest", write_warc(webgloss.folder / "b.warc", version(3, "The last title"), twin))
    assert holders()
    webgloss("prune", *what, "--yes")
    assert holders() == []
    titles = webgloss("query", "SELECT ?title { ?page schema:name ?title }").stdout
    assert ("The twin" in titles) == (what[0] == "--keep"), "an erasure takes every spelling of the address"
