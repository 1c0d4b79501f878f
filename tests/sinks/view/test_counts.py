"""Every figure is the number of hits of the search that asks for it."""

import pytest

from support.archives import response, write_warc
from support.commands import Webgloss
from support.sites import html
from webgloss.pipeline.workspace import Workspace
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
:quintex a skos:Concept; skos:prefLabel "Quintex"; skos:broader :firm .
"""
STORY = "Zorblax grew, and Zorblax hired. " + " ".join(f"word{number}" for number in range(200))
PAGES = {
    "a.example/story": ("2025-01-10", STORY),
    "a.example/story?print": ("2025-01-20", STORY),
    "copies.example/story": ("2025-02-01", f"{STORY} Sent from my Zorphone."),
    "news.a.example/1": ("2025-01-11", "Quintex met Zorblax, and Quintex left."),
    "news.a.example/2": (None, "We like the Zorphone."),
}


@pytest.fixture(scope="module")
def archive(tmp_path_factory, private_cache):
    user = Webgloss(tmp_path_factory.mktemp("counts"))
    (user.folder / "t.ttl").write_text(TAXONOMY)
    meta = '<meta property="article:published_time" content="{}">'.format
    pages = (response(f"http://{url}", html(text, head=meta(day) if day else "")) for url, (day, text) in PAGES.items())
    user(
        "ingest", write_warc(user.folder / "a.warc", *pages), "--taxonomy", "t.ttl", "--filter", "none", "--workers", 1
    )
    assert len(user.lines("mine", "mirrors", "--json")) == 2
    return Workspace(user.workspace).archive


def hits(archive, query):
    return Searcher(archive).search(query).total


@pytest.mark.parametrize("query", [None, "entity:Zorblax", "-Quintex"])
@pytest.mark.parametrize(("by", "term"), [("entity", "entity:<{}>"), ("class", "class:<{}>"), ("site", "site:{}")])
def test_a_report_agrees_with_a_search(archive, by, term, query):
    report = make_report(archive, by, MONTH, query and Searcher(archive).read(query), ())
    assert len(report.periods) >= 2
    for period, rows in report.periods.items():
        when = f"{query or ''} {'-has:date' if period is None else MONTH.term(period)}"
        assert report.pages[period] == hits(archive, when)
        assert {key: row.pages for key, row in rows.items()} == {
            key: found for key in report.labels if (found := hits(archive, f"{when} {term.format(key)}"))
        }


def test_the_bureaus_figures_agree_with_a_search(archive):
    entities = {each.key: each.pages for each in counts.top_entities(archive, 9)}
    assert entities == {"urn:t:zorblax": 2, "urn:t:phone": 2, "urn:t:quintex": 1}
    assert [each.key for each in counts.top_entities(archive, 1)] == ["urn:t:zorblax"]
    for iri, pages in entities.items():
        assert pages == hits(archive, f"entity:<{iri}>") == entity_mentions(archive, iri, 1, 0)[0].total_pages
        urls = urls_mentioning(archive, iri)
        for site in counts.top_sites(archive, 9, urls):
            assert site.pages == hits(archive, f"entity:<{iri}> site:{site.key}")
        for other in counts.top_companions(archive, iri, urls, 9):
            assert other.pages == hits(archive, f"entity:<{iri}> entity:<{other.key}>")
    sites = [(each.key, each.pages) for each in counts.top_sites(archive, 9)]
    assert sites == [("a.example", 3), ("news.a.example", 2), ("copies.example", 1)]
    for row in count_by(archive, "concept"):
        assert (row.pages, row.about) == tuple(hits(archive, f"{f}class:<{row.iri}>") for f in ("", "about:"))


def test_an_entitys_report_by_site_counts_that_entity(archive):
    report = make_report(archive, "site", MONTH, Searcher(archive).read("entity:Zorblax"), ["news.a.example"])
    assert [row.mentions for rows in report.periods.values() for row in rows.values()] == [1]
