"""Subjects and roll-ups, from the record to each place where users meet them."""

import csv
import io
import json

import extruct
import pytest
from rdflib import Graph, URIRef

from support.commands import Webgloss
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.errors import WebglossError
from webgloss.sinks.search.searcher import Searcher
from webgloss.sinks.view import lookups
from webgloss.sinks.view.groups import count_by, count_under

TAXONOMY = """@prefix : <urn:t:> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:zorblax a skos:Concept; skos:prefLabel "Zorblax" .
:phone a skos:Concept; skos:prefLabel "Zorphone"; skos:broader :zorblax .
:pad a skos:Concept; skos:prefLabel "Zorpad"; skos:broader :zorblax .
:quintex a skos:Concept; skos:prefLabel "Quintex" .
:rivals a skos:Collection; skos:prefLabel "Rivals"; skos:member :zorblax, :quintex .
"""
FILLER = "Nothing much else happened during that long and quiet week. " * 60
PAGES = {
    "story": f"<title>Quintex grows</title><p>Quintex hired. {FILLER} Then Quintex met Zorblax. {FILLER}",
    "aside": f"<title>Our week</title><p>{FILLER} We passed the Quintex shop. {FILLER}",
    "gadgets": "<title>Zorphone or Zorpad?</title><p>We like the Zorphone, and the Zorpad, but the Zorphone more.",
}
SITE, ABOUT = "https://example.org/", "http://schema.org/about"


@pytest.fixture(scope="module")
def user(tmp_path_factory, private_cache):
    user = Webgloss(tmp_path_factory.mktemp("subjects"))
    (user.folder / "t.ttl").write_text(TAXONOMY)
    (user.folder / "site").mkdir()
    for name, page in PAGES.items():
        (user.folder / "site" / f"{name}.html").write_text(f"<html lang=en>{page}")
    user("ingest", "site", "--base-url", SITE, "--taxonomy", "t.ttl", "--filter", "none", "--workers", 1)
    return user


@pytest.fixture(scope="module")
def archive(user):
    return Workspace(user.workspace).archive


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("about:Quintex", "story"),
        ("entity:Quintex", "story aside"),
        ("entity:Quintex -about:<urn:t:quintex>", "aside"),
        ("about:Zorblax", ""),
        ("ABOUT:class:Zorblax", "gadgets"),
        ("about:Rivals site:example.org -like", "story"),
        ("class:Rivals shop", "aside"),
        ("about:Quintex NEAR/1 hired", "story"),
    ],
)
def test_search_tells_a_story_from_a_passing_mention(archive, query, expected):
    assert [hit.url for hit in Searcher(archive).search(query).hits] == [f"{SITE}{n}.html" for n in expected.split()]


def test_counts_roll_up_with_each_page_once(archive):
    def plain(rows):
        return [(row.label, row.pages, row.about, row.mentions) for row in rows]

    assert plain(count_by(archive, "top")) == [("Zorblax", 2, 1, 4), ("Quintex", 2, 1, 3)]
    assert plain(count_by(archive, "collection")) == [("Rivals", 3, 2, 7)]
    assert plain(count_under(archive, "zorblax")) == [("Zorblax", 2, 1, 4), ("Zorphone", 1, 1, 2), ("Zorpad", 1, 1, 1)]
    assert [row.label for row in count_under(archive, "rivals")] == ["Rivals", "Zorblax", "Quintex"]


def test_the_count_command(user):
    assert user("count", "--csv", "--limit", 1).stdout.splitlines()[1:] == ["Zorblax,2,1,4,urn:t:zorblax"]
    assert "nothing called Acme" in user.error("count", "Acme")


def test_a_view_without_subjects_says_so(archive, monkeypatch):
    monkeypatch.setattr(lookups, "_FIRST_CODE_WITH_SUBJECTS", 1000)
    assert {row.about for row in count_by(archive, "top")} == {None}
    with pytest.raises(WebglossError, match="webgloss replay"):
        Searcher(archive).search("about:Quintex")


def test_csv(user):
    def rows(kind, *columns):
        table = csv.DictReader(io.StringIO(user("export", "--format", kind).stdout.lstrip("\ufeff")))
        return [tuple(row[column] for column in columns) for row in table if row["url"].endswith("story.html")]

    assert rows("subjects", "rank", "subject", "mentions") == [("1", "Quintex", "2")]
    assert rows("csv", "entity", "subject_rank") == [("Quintex", "1"), ("Quintex", "1"), ("Zorblax", "")]


def test_rdf(user):
    graph = Graph().parse(data=user("export", "--format", "turtle").stdout)
    assert list(graph.objects(URIRef(SITE + "story.html"), URIRef(ABOUT))) == [URIRef("urn:t:quintex")]
    assert user("query", "SELECT ?p { ?p schema:about <urn:t:quintex> }").stdout.split() == ["p", SITE + "story.html"]


@pytest.mark.parametrize(
    ("style", "syntax", "expected"),
    [
        ("jsonld", "json-ld", '"about": [{"@id": "urn:t:quintex"}]'),
        ("rdfa", "rdfa", f'"{ABOUT}": [{{"@id": "urn:t:quintex"}}]'),
        ("microdata", "microdata", '"about": "urn:t:quintex"'),
    ],
)
def test_markup(user, tmp_path, style, syntax, expected):
    user("export", "--format", "html", "--style", style, "--output", tmp_path)
    page = next(tmp_path.rglob("story.html")).read_text("utf-8")
    assert expected in json.dumps(extruct.extract(page, SITE, syntaxes=[syntax]))
