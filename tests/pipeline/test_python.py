import json
import logging

import pytest
import rdflib

import webgloss as package
from support.commands import EXAMPLES, IRI, QUICK, TAXONOMY, entities
from webgloss import WebglossError, load, open_workspace

COUPE = EXAMPLES / "site" / "coupe.html"
PRICES = f"{EXAMPLES / 'prices.py'}:prices"


def test_a_loaded_model_gives_the_record_of_the_command(webgloss):
    options = "--taxonomy", TAXONOMY, "--annotator", PRICES, "--base-url", "https://example.org"
    expected = json.loads(webgloss("annotate", COUPE, *options).stdout)
    model = load(taxonomy=EXAMPLES / "taxonomy.csv", annotator=PRICES)
    for content in (COUPE.read_text(), COUPE.read_bytes()):
        assert model.annotate(content, url=expected["url"]) | {"fetched_at": expected["fetched_at"]} == expected
    assert "jaguar-cars" in entities(expected)


def test_text_stays_as_it_was_given():
    model = load([TAXONOMY], filter="none")
    record = model.annotate("Café in Brazil: 1 < 2")
    assert (record["text"], entities(record)) == ("Café in Brazil: 1 < 2", ["brazil"])
    assert model.annotate('<html><meta charset="iso-8859-1"><p>Café</p>')["text"] == "Café"


def test_mistakes_raise_the_one_error(tmp_path):
    for options, cause in (
        ({"taxonomy": tmp_path / "missing.csv"}, "missing.csv"),
        ({"taxonomy": TAXONOMY, "filter": "fine"}, "no filter 'fine'"),
        ({"taxonomy": TAXONOMY, "linker": "wise"}, "no linker 'wise'"),
        ({"workspace": tmp_path}, "no workspace"),
    ):
        with pytest.raises(WebglossError, match=cause):
            load(**options)
    for content, cause in ((float("nan"), "not float"), ("x" * 11_000_000, "too-large")):
        with pytest.raises(WebglossError, match=cause):
            load(TAXONOMY).annotate(content)


def test_a_failing_annotator_is_logged_and_costs_only_its_result(tmp_path, caplog):
    (tmp_path / "mine.py").write_text("def broken(page):\n    return 1 / 0\n")
    with caplog.at_level(logging.DEBUG, package.__name__):
        record = load(TAXONOMY, annotator=f"{tmp_path / 'mine.py'}:broken").annotate("We flew to Brazil.")
    assert (entities(record), list(record["annotator_failures"])) == (["brazil"], ["broken"])
    assert "retrying annotator:broken" in caplog.text
    assert 'mine.py", line 2' in caplog.text


def test_a_workspace_reads_as_the_commands_show_it(webgloss):
    webgloss("ingest", EXAMPLES / "site", "--base-url", "https://example.org", *QUICK)
    workspace = open_workspace(webgloss.workspace)
    assert list(workspace.records()) == list(webgloss.view().values())
    assert workspace.search("entity:Brazil") == webgloss.lines("search", "entity:Brazil", "--json") != []
    with pytest.warns(UserWarning, match="nothing called Atlantis"):
        assert workspace.search("entity:Atlantis") == []
    mentions = rdflib.URIRef("http://schema.org/mentions")
    pages = workspace.graph().subjects(mentions, rdflib.URIRef(f"{IRI}porsche"))
    assert set(map(str, pages)) == {url for url, record in webgloss.view().items() if "porsche" in entities(record)}
    assert load(workspace=webgloss.workspace).annotate("Brazil")["model"] == webgloss.status()["model"]
