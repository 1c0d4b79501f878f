import csv
import json
import shutil
import subprocess
import sys

import pytest

from support.archives import many_pages, response, write_warc
from support.commands import EXAMPLES, IRI, QUICK, TAXONOMY, entities, modelless, wait_for
from support.sites import chain_of_pages, html
from webgloss import consume
from webgloss.schemas.topics import RECORD_TYPES

URL = "https://example.org/a"
OTTER = f"{IRI}otter,otter,,{IRI}animal,\n"


@pytest.fixture
def taxonomy(tmp_path):
    return tmp_path / shutil.copy(TAXONOMY, tmp_path)


def add(taxonomy, row):
    taxonomy.write_text(taxonomy.read_text() + row)


def two_versions(tmp_path):
    return write_warc(
        tmp_path / "two.warc",
        response(URL, html("An otter in Coventry."), "2026-01-01T00:00:00Z"),
        response(
            URL,
            html("We saw an otter in Brazil, far from any Porsche.", footer="Made in Coventry."),
            "2026-02-01T00:00:00Z",
        ),
        response(f"{URL}2", html("Nothing to see.")),
    )


def test_edit_replay_diff_and_roll_back(webgloss, new_webgloss, taxonomy, tmp_path):
    def table():
        command = [sys.executable, EXAMPLES / "keep_table.py", "--database", "table.sqlite"]
        return modelless(
            json.loads(subprocess.run(command, cwd=webgloss.folder, capture_output=True, check=True).stdout)
        )

    archive = two_versions(tmp_path)
    webgloss("ingest", archive, "--taxonomy", taxonomy, "--filter", "none")
    before, counts = webgloss.view(), webgloss.status()["topics"]
    assert table() == modelless(before)
    assert "Nothing to replay" in webgloss("replay").stderr

    taxonomy.write_text(taxonomy.read_text().replace("id/brazil", "id/brasil").replace(",Porsche,", ",Volvo,") + OTTER)
    assert "run: webgloss replay" in webgloss("ingest", archive).stderr
    assert "1 added, 1 removed, 1 relinked" in webgloss("replay", "--dry-run", "--sample", 5).stdout
    assert (webgloss.view(), webgloss.status()["topics"], len(webgloss.lines("models", "--json"))) == (
        before,
        counts,
        1,
    )

    webgloss("replay")
    assert webgloss.status()["topics"] == counts | {"spots": 5, "annotations": 5}, "no page is parsed again"
    fresh = new_webgloss()
    fresh("ingest", archive, "--taxonomy", taxonomy, "--filter", "none")
    assert webgloss.view() == fresh.view()
    assert table() == modelless(fresh.view())
    changes = {(line["url"], line["change"], line["text"], line["iri"]) for line in webgloss.lines("diff", "--json")}
    assert changes == {
        (URL, "added", "otter", f"{IRI}otter"),
        (URL, "relinked", "Brazil", f"{IRI}brasil"),
        (URL, "removed", "Porsche", f"{IRI}porsche"),
    }
    assert "We saw an [otter] in Brazil" in webgloss("diff").stdout
    assert "2 added, 1 removed, 1 edited" in webgloss("models").stdout

    assert webgloss.view("--at", "2026-01-15")[URL]["model"] == before[URL]["model"]
    webgloss("replay", "--all-versions")
    assert webgloss.view("--at", "2026-01-15") == fresh.view("--at", "2026-01-15")

    # A rollback also covers the pages that came after the change.
    later = (
        response(f"{URL}3", html("An otter in the Pantanal.")),
        response(f"{URL}2", b"", "2026-03-01T00:00:00Z", "410 Gone"),
    )
    webgloss("ingest", write_warc(tmp_path / "later.warc", *later))
    webgloss("models", "--rollback")
    view = webgloss.view()
    assert (set(view), view[URL], entities(view[f"{URL}3"])) == ({URL, f"{URL}3"}, before[URL], ["pantanal"])
    assert table() == modelless(view)


def test_a_new_filter_shows_only_the_mentions_that_it_changes(webgloss, tmp_path):
    story = "We saw an otter in Brazil, and followed it along the river for most of a long, hot afternoon. " * 6
    (tmp_path / "a.html").write_text(html(story).replace("<nav>", '<nav><a href="/">Offices in Coventry</a>'))
    webgloss("ingest", tmp_path / "a.html", *QUICK)
    webgloss("replay", "--filter", "trafilatura")
    assert [(line["change"], line["text"]) for line in webgloss.lines("diff", "--json")] == [("removed", "Coventry")]


def test_replay_beside_a_running_crawl(webgloss, new_site, taxonomy):
    pause = 0.1
    site = new_site(chain_of_pages(300, lambda: pause))
    crawl = webgloss.start("crawl", site.url, "--delay", 0, "--taxonomy", taxonomy, *QUICK[2:], forked=True)
    old = wait_for(lambda: webgloss.count("annotations") > 10 and webgloss.status()["model"])
    add(taxonomy, f"{IRI}notebook,notebook,,,\n")
    replay = webgloss.start("replay", "--workers", 1, forked=True)
    while replay.poll() is None:
        assert len({record["model"] for record in webgloss.view().values()}) == 1
    assert (replay.poll(), crawl.poll()) == (0, None), replay.log.read_text()
    pause = 0
    assert crawl.wait(120) == 0
    view = webgloss.view()
    assert len(view) == 300
    assert all(record["model"] != old and "notebook" in entities(record) for record in view.values())


def test_learn_registers_a_model_and_judgments_feed_it(webgloss, tmp_path):
    webgloss("ingest", EXAMPLES / "site", "--base-url", "https://example.org", *QUICK)
    before = webgloss.view()
    asked = webgloss("judge", input="maybe\ns\nn\nq\n").stderr
    assert "Is this " in asked
    assert "Stored 1 judgment" in asked
    saved = tmp_path / "judgments.csv"
    saved.write_bytes(webgloss("judge", "--export", text=False).stdout)
    webgloss("judge", "--import", saved)
    assert webgloss("judge", "--export", text=False).stdout == saved.read_bytes()

    webgloss("learn")
    assert webgloss.view() == before
    webgloss("replay")
    [judged] = csv.DictReader(saved.read_text("utf-8-sig").splitlines())
    changes = webgloss.lines("diff", "--json")
    assert judged["iri"] in {line.get("old_iri", line["iri"]) for line in changes if line["change"] != "added"}

    gold = {"text": "We flew to Brazil.", "mentions": [{"start": 11, "end": 17, "iri": f"{IRI}brazil"}], "ignore": []}
    (tmp_path / "gold.jsonl").write_text(json.dumps(gold))
    assert webgloss.lines("evaluate", tmp_path / "gold.jsonl", "--json")[0]["overall"]["hits"] == 1
    webgloss("replay", "--linker", "tbd")
    assert "linker tbd" in webgloss("models").stdout


def test_prune_and_rebuild(webgloss, taxonomy, tmp_path):
    secret = response("https://private.example:8443/x", html("Zanzibarquux went to Brazil."))
    webgloss(
        "ingest",
        two_versions(tmp_path),
        write_warc(tmp_path / "secret.warc", secret),
        "--taxonomy",
        taxonomy,
        *QUICK[2:],
    )
    add(taxonomy, OTTER)
    webgloss("replay")
    view = webgloss.view()

    assert "To remove: 1 version" in webgloss("prune", "--host", "private.example").stdout
    assert webgloss.view() == view
    webgloss("prune", "--host", "private.example", "--yes")
    del view["https://private.example:8443/x"]
    assert webgloss.view() == view
    for file in filter(lambda path: path.is_file(), webgloss.workspace.rglob("*")):
        assert b"anzibarquux" not in file.read_bytes(), file
        assert b"private.example" not in file.read_bytes() or file.name.startswith("log.sqlite"), file
    traces = [
        (topic, record)
        for topic in RECORD_TYPES
        for record in consume(topic, workspace=webgloss.workspace)
        if "private.example" in str(record)
    ]
    assert [(topic, record.get("title"), record.get("cause")) for topic, record in traces] == [
        ("current", None, None),
        ("changes", None, "erasure"),
    ]
    assert webgloss("search", "Zanzibarquux").stdout == ""

    assert "is empty" in webgloss.error("prune", "--host", "", "--yes")
    assert "is active" in webgloss.error("prune", "--model", view[URL]["model"])
    assert "alone covers 1 past version" in webgloss("prune", "--old-models", "--yes").stdout
    assert "Nothing to remove" in webgloss("prune", "--before", "2026-01-20").stdout
    webgloss("prune", "--before", "2026-02-02", "--yes")
    webgloss("prune", "--old-models", "--yes")
    assert (webgloss.status()["versions"], len(webgloss.lines("models", "--json"))) == (2, 1)

    shutil.rmtree(webgloss.workspace / "rdf")
    webgloss("rebuild")
    assert webgloss.view() == view
    assert URL in webgloss("query", f"SELECT ?page {{ ?page <http://schema.org/mentions> <{IRI}otter> }}").stdout
    webgloss("export", "--format", "html", "--output", tmp_path / "out")
    assert f"{IRI}otter" in (tmp_path / "out" / "example.org" / "a.html").read_text()


def test_dead_letters_can_be_retried(webgloss, tmp_path):
    slow = response(URL, html("Brazil " * 20_000))
    webgloss("ingest", write_warc(tmp_path / "slow.warc", slow), *QUICK, "--page-timeout", 0.01)
    webgloss("ingest", many_pages(tmp_path / "a.warc", 2))
    assert (webgloss.status()["dead_letters"], webgloss.status()["skips"], len(webgloss.view())) == (
        1,
        {"time-out": 1},
        2,
    )
    assert "Retried 1 page; 0 dead letters left" in webgloss("retry").stderr
    assert len(webgloss.view()) == 3
