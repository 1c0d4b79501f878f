import json
import re
import signal
from datetime import UTC, datetime
from itertools import count

import pytest
import requests

from support import killing
from support.archives import many_pages, response, write_warc
from support.commands import EXAMPLES, IRI, QUICK, ROOT, wait_for
from support.sites import Answer, html
from support.targets import sync
from webgloss.schemas.errors import WebglossError
from webgloss.schemas.records import Annotation
from webgloss.sinks.external import opensearch
from webgloss.sinks.external.address import Address
from webgloss.sinks.external.opening import open_target
from webgloss.sinks.external.target import Overtaken

pytestmark = pytest.mark.xdist_group("targets")

SITE = "https://example.org/"


def ingest(user, name, body, month, *options):
    page = response(SITE + name, body, f"2026-{month:02}-01T00:00:00Z")
    user("ingest", write_warc(user.folder / f"{name}{month}.warc", page), *options)


def in_step(user, index):
    counts = sync(user, index.address)
    assert index.holds() == index.should_hold(user) != {}
    assert sync(user, index.address) == (0, 0)
    return counts


def test_the_index_follows_the_view(webgloss, new_webgloss, index, tmp_path):
    analyzed = {"markdown": {"type": "text", "analyzer": "simple"}}
    index.ask("PUT", "", {"mappings": {"properties": analyzed}})
    (taxonomy := tmp_path / "taxonomy.csv").write_text((EXAMPLES / "taxonomy.csv").read_text())
    webgloss("ingest", EXAMPLES / "site", "--base-url", SITE, "--taxonomy", taxonomy, *QUICK[2:])
    ingest(webgloss, "trip", "<h2>There</h2><p>To Brazil.<h2>Back</h2><p>By boat.<h2>Later</h2><p>Rest.", 1)
    assert in_step(webgloss, index) == (5, 0)
    query = json.loads(re.search(r"```json\n(.*?)```", (ROOT / "docs" / "sync.md").read_text("utf-8"), re.DOTALL)[1])
    assert f"{SITE}wetlands.html" in {passage["url"] for passage in index.holds(query).values()}

    for name, passage in index.holds({"query": {"term": {"url": f"{SITE}trip"}}}).items():
        index.ask("POST", f"/_update/{name}", {"doc": {"embedded": passage["headings"][0]}})
    ingest(webgloss, "trip", "<h2>There</h2><p>To Brazil.<h2>Back</h2><p>By air.", 2)
    assert sync(webgloss, index.address) == (1, 0)
    held = index.holds()
    assert list(filter(None, [passage.pop("embedded", None) for passage in held.values()])) == ["There"]
    assert held == index.should_hold(webgloss)

    webgloss("prune", "--url", f"{SITE}trip", "--yes")
    assert in_step(webgloss, index) == (0, 1)
    taxonomy.write_text(re.sub(rf"(?m)^({IRI}place,[^,]*,[^,]*,)", rf"\1{IRI}unseen", taxonomy.read_text()))
    taxonomy.write_text(f"{taxonomy.read_text()}{IRI}unseen,Xyzzyland,,,\n")
    webgloss("replay")
    assert in_step(webgloss, index) == (0, 0), "ancestors follow although no record has changed"
    assert index.holds({"query": {"term": {"concepts": f"{IRI}unseen"}}})

    sync(webgloss, f"{index.address}?passage-size=100")
    assert index.holds() == index.should_hold(webgloss, "--passage-size", 100) != index.should_hold(webgloss)
    assert index.ask("GET", "/_mapping")[index.name]["mappings"]["properties"]["markdown"] == analyzed["markdown"]
    (other := new_webgloss())("ingest", many_pages(tmp_path / "c.warc", 1), *QUICK)
    with pytest.raises(WebglossError, match="another workspace"):
        sync(other, index.address)


def test_an_index_that_is_emptied_restored_or_made_anew_is_mended(webgloss, index, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 3), *QUICK)
    in_step(webgloss, index)
    old, restores = (
        index.holds({"_source": True}),
        [index.dump(index.name), index.dump(f"{index.name},{index.name}.webgloss")],
    )
    webgloss("prune", "--url", f"{SITE}0", "--yes")
    in_step(webgloss, index)

    def made_by_a_write():
        index.ask("DELETE")
        for name, passage in old.items():
            index.ask("PUT", f"/_doc/{name}", passage)

    for harm in (*restores, made_by_a_write, index.empty):
        harm()
        in_step(webgloss, index)
    assert index.holds({"query": {"term": {"url": f"{SITE}1"}}})

    follower, expected = webgloss.start("sync", index.address, "--follow", "--verbose"), index.should_hold(webgloss)
    wait_for(lambda: "writing the taxonomy" in follower.log.read_text())
    index.ask("DELETE")
    wait_for(lambda: index.holds() == expected, 240)


def test_a_kill_within_a_batch_leaves_no_passage_behind(webgloss, index):
    ingest(webgloss, "other", html("Coventry"), 1, *QUICK)
    in_step(webgloss, index)
    ingest(webgloss, "page", html("A secret."), 1)
    after = ("sinks.external.opensearch", "OpenSearch", "_write_passages")
    assert killing.run(webgloss.folder, "sync", index.address, after=after)[0] == -signal.SIGKILL
    assert "secret" in str(index.holds())
    ingest(webgloss, "page", html("Nothing to see."), 2)
    assert in_step(webgloss, index) == (1, 0), "and nothing is filled anew"


def test_a_commit_that_was_overtaken_says_so(index, monkeypatch):
    frozen, other = (open_target(Address.parse(index.address)) for _ in range(2))
    other.clear()
    other.commit({"filling": "f", "mark-0": "frozen"})
    frozen.put(Annotation(url=SITE, fetched_at=datetime.now(UTC), text="Erased since"))
    write = frozen._write_passages
    monkeypatch.setattr(frozen, "_write_passages", lambda *all: (other.commit({"mark-0": "other"}), write(*all)))
    for has_written in (True, False):
        with pytest.raises(Overtaken) as overtaken:
            frozen.commit({"mark-0": "stale"}, {"mark-0": "frozen"})
        assert overtaken.value.has_written == has_written
    assert other.notes(["mark-0"]) == {"mark-0": "other"}


def test_a_busy_server_that_puts_off_requests_and_parts_of_them_loses_nothing(
    webgloss, index, new_site, monkeypatch, tmp_path
):
    requests_seen, actions_seen = count(1), count(1)
    rejected = {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "the queue is full"}}

    def busy(handler):
        body = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        if next(requests_seen) % 3 == 0:
            return Answer(json.dumps(rejected), 429)
        is_taken = []
        if handler.path == "/_bulk":
            actions = re.findall(rb'\{"delete".*\n|.*\n.*\n', body)
            is_taken = [next(actions_seen) % 2 for _ in actions]
            body = b"".join(action for action, taken in zip(actions, is_taken, strict=True) if taken)
        if any(is_taken) or not is_taken:
            headers = {"Content-Type": handler.headers["Content-Type"]}
            answer = requests.request(handler.command, index.server.url + handler.path, data=body, headers=headers)
            if not is_taken:
                return Answer(answer.content, answer.status_code)
        items = iter(answer.json()["items"] if any(is_taken) else ())
        return Answer(json.dumps({"items": [next(items) if each else {"index": rejected} for each in is_taken]}))

    monkeypatch.setattr(opensearch, "_FIRST_PAUSE", 0.001)
    proxy = new_site(fallback=busy)
    webgloss("ingest", many_pages(tmp_path / "a.warc", 20), *QUICK)
    assert sync(webgloss, f"opensearch+{proxy.url}/{index.name}") == (20, 0)
    assert index.holds() == index.should_hold(webgloss)


def test_a_passage_that_is_refused_stops_the_run_and_is_not_skipped(webgloss, index, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 1), *QUICK)
    in_step(webgloss, index)
    ingest(webgloss, "brazil", html("To Brazil, again."), 1)
    index.ask("PUT", "/_settings", {"blocks.write": True})
    with pytest.raises(WebglossError, match=r"refused a request \(403 .*blocked"):
        sync(webgloss, index.address)
    index.ask("PUT", "/_settings", {"blocks.write": False})
    assert in_step(webgloss, index) == (1, 0)


def test_what_cannot_work_says_why(webgloss, index, new_site, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 1), *QUICK)
    index.ask("PUT", "/_doc/1?refresh", {"url": "The user's own"})
    guarded, web_site = new_site(fallback=Answer(status=401)), new_site(fallback=html("Welcome"))
    for address, cause in (
        (f"opensearch+{index.server.url}", "names no index"),
        (f"opensearch+{index.server.url}/Web*", "names no index"),
        (f"{index.address}?size=5", "takes one parameter"),
        (f"opensearch://127.0.0.1:{index.server.port}/web", r"opensearch\+http\(s\)://HOST/INDEX"),
        (f"opensearch+{web_site.url}/web", "does not answer as OpenSearch does"),
        (f"opensearch+http://ann:s3cret@{guarded.host}/web", "check the user and the password"),
        (index.address, "cannot be changed from type.*name a new index"),
    ):
        with pytest.raises(WebglossError, match=cause) as error:
            sync(webgloss, address)
        assert "s3cret" not in str(error.value)
    assert guarded.hits[0].headers["authorization"] == "Basic YW5uOnMzY3JldA=="
    assert list(index.holds()) == ["1"]
