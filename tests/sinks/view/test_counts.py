"""Every figure is the number of hits of the search that asks for it."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import webgloss
from support.archives import response, write_warc
from support.commands import Webgloss
from support.sites import html
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.exports.formats import Selection, write_export
from webgloss.sinks.exports.report import make_report
from webgloss.sinks.search.searcher import Searcher
from webgloss.sinks.view import counts
from webgloss.sinks.view.groups import count_by
from webgloss.sinks.view.lookups import entity_mentions, urls_mentioning
from webgloss.sinks.view.periods import MONTH

TAXONOMY = """@prefix : <urn:t:> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:firm a skos:Concept; skos:prefLabel "Firmoid" .
:zorblax a skos:Concept; skos:prefLabel "Zorblax"; skos:broader :firm .
:phone a skos:Concept; skos:prefLabel "Zorphone"; skos:broader :zorblax .
:others a skos:Concept; skos:prefLabel "Others"; skos:broader :firm .
:quintex a skos:Concept; skos:prefLabel "Quintex"; skos:broader :others .
:lone a skos:Concept; skos:prefLabel "Lonetron" .
:gadgets a skos:Concept; skos:prefLabel "Gadgetry" .
:more a skos:Concept; skos:prefLabel "Others"; skos:broader :gadgets .
:whirl a skos:Concept; skos:prefLabel "Whirlomat"; skos:broader :more .
"""
STORY = "Zorblax grew, and Zorblax hired. " + " ".join(f"word{number}" for number in range(200))
PAGES = {
    "a.example/story": ("2025-01-10", STORY),
    "a.example/story?print": ("2025-01-20", STORY),
    "copies.example/story": ("2025-02-01", f"{STORY} Sent from my Zorphone."),
    "news.a.example/1": ("2025-01-11", "Quintex met Zorblax, and Quintex left."),
    "news.a.example/2": (None, "We like the Zorphone."),
    "b.example/3": (None, "We bought a Whirlomat from Lonetron."),
}


@pytest.fixture(scope="module")
def user(tmp_path_factory, private_cache):
    user = Webgloss(tmp_path_factory.mktemp("counts"))
    (user.folder / "t.ttl").write_text(TAXONOMY)
    meta = '<meta property="article:published_time" content="{}">'.format
    pages = (response(f"http://{url}", html(text, head=meta(day) if day else "")) for url, (day, text) in PAGES.items())
    user(
        "ingest", write_warc(user.folder / "a.warc", *pages), "--taxonomy", "t.ttl", "--filter", "none", "--workers", 1
    )
    assert len(user.lines("mine", "mirrors", "--json")) == 2
    return user


@pytest.fixture(scope="module")
def archive(user):
    return Workspace(user.workspace).archive


def hits(archive, query):
    return Searcher(archive).search(query).total


TERMS = st.sampled_from(
    [
        "entity:Zorblax",
        "entity:Zorphone",
        "entity:*",
        "class:Firmoid",
        "class:Zorblax",
        "about:Zorblax",
        "Quintex",
        "hired",
        "site:a.example",
        "site:news.a.example",
        "date:2025-01",
        "has:date",
    ]
)
QUERIES = st.lists(
    TERMS | TERMS.map("-{}".format) | st.builds("({} OR {})".format, TERMS, TERMS), min_size=1, max_size=2
)
FIELDS = {"entity": "entity:<{}>", "class": "class:<{}>", "site": "site:{}"}


def exported(archive, query, kind):
    write_export(archive, Selection(search=Searcher(archive).read(query)), kind, output := io.BytesIO(), gzip=False)
    return list(csv.DictReader(io.StringIO(output.getvalue().decode("utf-8-sig"))))


@settings(max_examples=40, deadline=None)
@given(QUERIES.map(" ".join), st.sampled_from(list(FIELDS)))
def test_for_any_query_all_ways_of_counting_agree(user, archive, query, by):
    searcher = Searcher(archive)
    report = make_report(archive, by, MONTH, searcher.read(query), ())
    found = [hit.url for hit in searcher.search(query).hits]
    assert report.whole_pages == len(found)
    assert [row["url"] for row in exported(archive, query, "hits")] == found
    assert [hit["url"] for hit in webgloss.open_workspace(user.workspace).search(query)] == found
    tables = {f"{'-has:date' if n is None else MONTH.term(n)}": table for n, table in report.periods.items()}
    for when, table in {"": report.whole, **tables}.items():
        rows = {key: exported(archive, f"{query} {when} {FIELDS[by].format(key)}", "hits") for key in report.labels}
        assert {key: row.pages for key, row in table.rows.items()} == {key: len(rows[key]) for key in rows if rows[key]}
        assert all(row.share <= 1 for row in table.rows.values())
        if by == "site" or not report.search.seeks:  # or else the hits also count the query's own entities
            mentions = {key: sum(int(hit["mentions"]) for hit in rows[key]) for key in table.rows}
            assert {key: row.mentions for key, row in table.rows.items()} == mentions


def test_each_concept_has_one_figure_everywhere_and_sparql_adds_the_mirrors(user, archive):
    sparql = "SELECT ?page ?iri { ?page schema:mentions ?iri }"
    stated = list(csv.DictReader(io.StringIO(user("query", sparql).stdout)))
    entities, classes = (make_report(archive, by, MONTH, None, ()).whole for by in ("entity", "class"))
    for iri, row in entities.rows.items():
        page, found = entity_mentions(archive, iri, 1, 0)[0], exported(archive, f"entity:<{iri}>", "hits")
        assert (
            row[:2] == (page.total_pages, page.total_mentions) == (len(found), sum(int(h["mentions"]) for h in found))
        )
        results = Searcher(archive).search(f"entity:<{iri}>")
        assert sum(each["iri"] == iri for each in stated) == results.total + sum(hit.mirrors for hit in results.hits)
    counted = {row.iri: (row.pages, row.mentions) for row in count_by(archive, "concept")}
    assert {iri: row[:2] for iri, row in classes.rows.items()} == {iri: counted[iri] for iri in classes.rows}


def test_a_concept_with_no_parent_is_a_class_and_namesakes_are_told_apart(archive):
    report = make_report(archive, "class", MONTH, None, ())
    assert {report.labels[key]: row.mentions for key, row in report.whole.rows.items()} == {
        "Firmoid": 6,
        "Zorblax": 4,
        "Lonetron": 1,
        "Others (Firmoid)": 2,
        "Others (Gadgetry)": 1,
    }


def test_the_bureaus_figures_agree_with_a_search(archive):
    entities = {each.key: each.pages for each in counts.top_entities(archive, 9)}
    assert entities == {"urn:t:zorblax": 2, "urn:t:phone": 2, "urn:t:quintex": 1, "urn:t:lone": 1, "urn:t:whirl": 1}
    assert [each.key for each in counts.top_entities(archive, 1)] == ["urn:t:zorblax"]
    for iri, pages in entities.items():
        assert pages == hits(archive, f"entity:<{iri}>") == entity_mentions(archive, iri, 1, 0)[0].total_pages
        urls = urls_mentioning(archive, iri)
        for site in counts.top_sites(archive, 9, urls):
            assert site.pages == hits(archive, f"entity:<{iri}> site:{site.key}")
        for other in counts.top_companions(archive, iri, urls, 9):
            assert other.pages == hits(archive, f"entity:<{iri}> entity:<{other.key}>")
    sites = [(each.key, each.pages) for each in counts.top_sites(archive, 9)]
    assert sites == [("a.example", 3), ("news.a.example", 2), ("copies.example", 1), ("b.example", 1)]
    for row in count_by(archive, "concept"):
        assert (row.pages, row.about) == tuple(hits(archive, f"{f}class:<{row.iri}>") for f in ("", "about:"))


def test_an_entitys_report_by_site_counts_that_entity(archive):
    report = make_report(archive, "site", MONTH, Searcher(archive).read("entity:Zorblax"), ["news.a.example"])
    assert [row.mentions for row in report.whole.rows.values()] == [1]
