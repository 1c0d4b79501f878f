"""A removal leaves the RDF store as a rebuild would, down to the keys and strings in its files."""

import shutil
import sys
from contextlib import closing

import pyrex
import pytest
from pyoxigraph import Store

from support import killing
from support.archives import many_pages, response, write_warc
from support.commands import QUICK, Webgloss
from support.sites import html
from webgloss.pipeline.prune import PruneRequest, carry_out, plan_prune, pruning
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.rdf.store import newest_snapshot

SECRET, TWIN = "https://example.org/a|b", "https://example.org/a%7Cb"
LONG, SHORT, SHARED = "Xylophagous Zanzibarquux wombats", "QZJXKVWY", "A title that two pages have"
# Titles that read as strings which the store needs for something else.
LOOKALIKES = ["https://example.org/3", "http://schema.org/WebPage", "http://www.w3.org/2001/XMLSchema#date"]
OTHER = response("https://example.org/other", html("An otter.", title=SHARED))


def version(day, title):
    return response(SECRET, html(f"An otter in Brazil, {'very ' * day}wet.", title=title), f"2020-01-0{day}T00:00:00Z")


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """The page's titles reach the store in two runs, so the default graph has also lost one."""
    user = Webgloss(tmp_path_factory.mktemp("erasing"))
    earlier = [version(day, title) for day, title in enumerate([LONG, SHARED, *LOOKALIKES, SHORT], 1)]
    twin = response(TWIN, html("A twin.", title="The twin"))
    user("ingest", many_pages(user.folder / "a.warc", 5), write_warc(user.folder / "b.warc", *earlier, OTHER), *QUICK)
    user("ingest", write_warc(user.folder / "c.warc", version(9, "The last title of the page"), twin))
    return user.workspace


def contents(workspace, scratch):
    """The quads, and the strings that RocksDB has for them."""
    copy = shutil.copytree(newest_snapshot(workspace / "rdf"), scratch)
    quads, strings = set(Store.read_only(str(copy))), set()
    with closing(pyrex.PyRocksDBExtended(str(copy), pyrex.PyOptions(), read_only=True)) as database:
        rows = database.new_cf_iterator(database.get_column_family("id2str"))
        rows.seek_to_first()
        while rows.valid():
            strings.add(rows.value().decode())
            rows.next()
    return quads, strings


def holders(workspace, *words):
    files = (file for file in workspace.rglob("*") if file.is_file())
    return [file for file in files if any(word.encode() in file.read_bytes() for word in words)]


@pytest.mark.parametrize("what", [("--url", SECRET), ("--keep", 1)])
def test_the_copy_is_what_a_rebuild_makes(webgloss, original, tmp_path, what):
    workspace = shutil.copytree(original, webgloss.workspace)
    assert holders(workspace / "rdf", SHORT) and holders(workspace / "rdf", "Zanzibarquux")
    status, said = killing.run(webgloss.folder, "prune", *what, "--yes")
    assert status == 0 and "made anew" not in said, said
    assert holders(workspace / "rdf", SHORT, "Zanzibarquux") == []
    quads, strings = contents(workspace, tmp_path / "copied")
    assert killing.run(webgloss.folder, "rebuild")[0] == 0
    assert (quads, strings - {LOOKALIKES[2]}) == contents(workspace, tmp_path / "rebuilt")
    assert {SHARED, *LOOKALIKES[:2]} <= strings


def test_a_store_that_cannot_be_copied_is_made_anew(webgloss, original):
    workspace = shutil.copytree(original, webgloss.workspace)
    (newest_snapshot(workspace / "rdf") / "CURRENT").write_text("damaged")
    status, said = killing.run(webgloss.folder, "prune", "--url", SECRET, "--yes")
    assert status == 0 and "made anew" in said, said
    assert holders(workspace, SHORT, "Zanzibarquux") == []


@pytest.mark.parametrize("obstacle", ["no binding", "another layout"])
def test_a_store_whose_strings_cannot_be_deleted_is_made_anew(original, tmp_path, monkeypatch, caplog, obstacle):
    if obstacle == "no binding":
        monkeypatch.setitem(sys.modules, "pyrex", None)
    else:
        monkeypatch.setattr("webgloss.sinks.rdf.erasing._KNOWN_LAYOUT", b"")
    caplog.set_level("WARNING", "webgloss")
    workspace = Workspace(shutil.copytree(original, tmp_path / "workspace"))
    with pruning(workspace, request := PruneRequest(urls=[SECRET])) as stores:
        carry_out(workspace, plan_prune(workspace, request), stores)
    assert "made anew" in caplog.text
    assert holders(workspace.path, SHORT, "Zanzibarquux") == []
