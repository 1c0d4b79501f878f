import json
import shutil

import pytest

from webgloss.pipeline.running.stores import Stores
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.errors import WebglossError
from webgloss.sinks.search import searcher as searching
from webgloss.sinks.search.searcher import Searcher

PALACE, COPY = "http://blog.example:8080/palace", "http://other.example/copy"


def open_searcher(user):
    return Searcher(Workspace(user.workspace).archive)


def names(searcher, query, **options):
    return [hit.url.rpartition("/")[2] for hit in searcher.search(query, **options).hits]


@pytest.fixture(scope="module")
def searcher(corpus):
    return open_searcher(corpus)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("heat pump", "palace copy cafe"),
        ("heat AND vase", ""),
        ('"heat pump"', "palace copy"),
        ("“HEAT pump”", "palace copy"),
        ("heat -palace", "cafe"),
        ("-the -for", "east"),
        ("vase OR lodz OR unicorn", "far cafe"),
        ("sunflowers", "far"),
        ("cafe LODZ strassenkaffee", "cafe"),
        ("cafe\u0301", "cafe"),
        ("東京 図書館", "east"),
        ("京東", ""),
        ("กาแฟ", "east"),
        ("ΚΑΦΕΣ", "east"),
        ("entity:<urn:t:quintex>", "deal far"),
        ("entity:urn:t:lyon", "far"),
        ('entity:"zorblax"', "deal"),
        ("entity:<urn:t:company>", ""),
        ("class:<urn:t:company>", "deal far"),
        ("class:organisation", "deal far palace copy"),
        ("class:organisation -class:company", "palace copy"),
        ("site:news.example", "deal far"),
        ("site:https://WWW.news.example/", "deal far"),
        ("site:ews.example", ""),
        ("site:blog.example", "palace cafe"),
        ("site:blog.example:8080", "palace cafe"),
        ("site:blog.example:80", ""),
        ("date:2024", "palace"),
        ("date:2025-02..2025-06", "far cafe"),
        ("date:..2025-01-31", "palace deal"),
        ("after:2025-07-01", "copy east"),
        ("before:2025-02-01", "palace deal"),
        ("within:10km:Paris", "deal"),
        ("within:17km:<urn:t:paris>", "deal palace copy"),
        ("within:400km:Paris", "deal palace copy far"),
        ("class:company acquired", "deal far"),
        ("class:company NEAR acquired", "deal"),
        ("entity:Zorblax NEAR/3 acquired", "deal"),
        ("entity:Zorblax NEAR/2 acquired", ""),
        ("acquired NEAR/3 entity:Zorblax", "deal"),
        ("entity:Quintex NEAR/3 class:place", "far"),
        ("class:company NEAR class:company", "deal"),
        ("entity:Lyon NEAR lyon", ""),
        ('"heat pump" NEAR/2 class:place', "palace copy"),
        ("entity:Zorblax NEAR/4 entity:Quintex NEAR/4 paris", "deal"),
        ("span:prices", "deal far"),
        ('span:prices="€40"', "far"),
        ("span:prices NEAR/2 class:company", "deal"),
        ("span:other", ""),
        ("(entity:Zorblax OR entity:UNESCO) heat", "palace copy"),
        ("(heat AND lodz) OR (vase -paris)", "cafe far"),
        ("-(heat OR acquired)", "east"),
        ("vase OR (-the)", "far deal east"),
        ("vase OR (entity:Zorblax NEAR/2 acquired)", "far"),
        ("acquired -(entity:Zorblax NEAR/3 acquired)", "far"),
        ("(entity:Zorblax OR museum) NEAR/3 acquired", "deal far"),
        ("entity:Zorblax Heavy Industries", "deal"),
        ("date:2025-01 to 2025-06", "deal far cafe"),
        ("year:2024", "palace"),
        ("title:sunflowers", "far"),
        ("title:vase", ""),
        ("site:news.example/deal", "deal"),
        ("site:news.example/de", ""),
        ("https://news.example/far/#top", "far"),
        ("blog.example:8080/cafe", "cafe"),
        ("http://www.news.example/", ""),
        ("has:date", ""),
        ("entity:*", "deal far palace copy"),
        ("-entity:*", "cafe east"),
        ("entity:* NEAR/1 opened", "far"),
        ("C", "cafe far"),
        ("C++", "cafe"),
        ('"use c#"', "far"),
        ('"plan c#"', ""),
        ("C -C++", "far"),
        ("C++ NEAR entity:*", ""),
        ("heat -has:date", "palace copy cafe"),
    ],
)
def test_a_query_finds_just_its_pages_with_the_index_and_without(searcher, corpus, query, expected):
    assert sorted(names(searcher, query)) == sorted(expected.split())
    matching = filter(searcher.read(query).matches, Workspace(corpus.workspace).archive.view())
    assert sorted(page.url.rpartition("/")[2] for page in matching) == sorted(expected.split())


@pytest.mark.parametrize(
    ("query", "highlighted"),
    [
        ("vase span:prices", ["vase", "€40"]),
        ("entity:Zorblax NEAR acquired", ["Zorblax Heavy Industries", "acquired"]),
        ("entity:Zorblax heavy", ["Zorblax Heavy Industries"]),
        ("lodz strassenkaffee", ["Łódź", "Straßenkaffee"]),
        ("図書館", ["図書館"]),
        ("sunflowers", []),
    ],
)
def test_the_snippet_highlights_what_matched(searcher, query, highlighted):
    (hit,) = searcher.search(query).hits
    assert [hit.snippet[start:end].replace("\u00ad", "") for start, end in hit.highlights] == highlighted
    assert 0 < len(hit.snippet) < 250


def test_hits_are_ranked_and_paged(searcher):
    assert names(searcher, "acquired") == ["deal", "far"]
    everything = names(searcher, "after:2000")
    assert [name for offset in (0, 4) for name in names(searcher, "after:2000", limit=4, offset=offset)] == everything
    assert searcher.search("after:2000", limit=1).total == len(everything) == 6


def test_counting_stops_at_a_limit_and_says_so(searcher, monkeypatch):
    monkeypatch.setattr(searching, "MAX_HITS", 3)
    results = searcher.search("after:2000", limit=2)
    assert (results.total, results.more) == (3, True)
    assert not searcher.search("after:2000", limit=6).more


def test_facets_count_pages(searcher):
    results = searcher.search("class:organisation", facets=True)
    assert {facet.label: facet.pages for facet in results.classes} == {"organisation": 4, "place": 4, "company": 2}
    assert (results.sites[0].value, results.sites[0].pages) == ("www.news.example", 2)


def test_names_that_cannot_be_used_are_reported(searcher):
    assert searcher.search("entity:Atlantis entity:*").unknown == ["Atlantis"]
    with pytest.raises(WebglossError, match="no coordinates for Quintex"):
        searcher.search("within:5km:Quintex")


@pytest.mark.parametrize(
    ("query", "offered"),
    [
        ('-entity:"Zorblax Heavy" deal', '-entity:"Zorblax Heavy Industries" deal'),
        ("entity:Quintx", 'entity:"Quintex"'),
        ("class:organization", 'class:"organisation"'),
        ("heat -site:blog", "heat -site:blog.example:8080"),
        ("site:new.example/deal", "site:news.example/deal"),
        ("entity:company", 'class:"company"'),
        ("entity:companies", 'class:"company"'),
    ],
)
def test_a_dead_end_offers_a_way_on(searcher, query, offered):
    assert [note.queries[0] for note in searcher.search(query).notes] == [offered]


def test_names_are_completed_and_told(searcher):
    assert [each.term for each in searcher.complete("entity:", "hea", 5)] == ['entity:"Zorblax Heavy Industries"']
    assert [each.label for each in searcher.complete("class:", "p", 5)] == ["place"]
    assert [(each.name, each.iri) for each in searcher.search("entity:zorblax").named] == [("zorblax", "urn:t:zorblax")]


def test_pagerank_orders_and_mirrors_fold(own_corpus):
    searcher, database = open_searcher(own_corpus), Workspace(own_corpus.workspace).storage.database
    assert names(searcher, "palace") == ["palace", "copy"]
    database.execute("INSERT INTO ranks VALUES (?, 0.5, 9, '[]')", COPY)
    assert names(searcher, "palace") == ["copy", "palace"]
    sql = "INSERT INTO mirrors SELECT a.url, a.fetched_at, b.url, b.fetched_at FROM view a, view b WHERE a.url = ?"
    database.execute(f"{sql} AND b.url = ?", COPY, PALACE)
    assert [(hit.url, hit.mirrors) for hit in searcher.search("palace").hits] == [(PALACE, 1)]
    assert names(searcher, "palace site:other.example") == ["copy"]
    results = searcher.search("the", facets=True)
    facets = {f"class:<{facet.value}>": facet.pages for facet in results.classes}
    facets |= {f"site:{facet.value}": facet.pages for facet in results.sites}
    assert facets["site:other.example"] == 1
    assert facets == {term: searcher.search(f"the {term}").total for term in facets}


def test_a_moved_class_needs_no_indexing(own_corpus):
    searcher, meta = open_searcher(own_corpus), own_corpus.workspace / "index" / "meta.json"
    assert names(searcher, "class:company palace") == []
    taxonomy, before = own_corpus.folder / "taxonomy.csv", json.loads(meta.read_bytes())["segments"]
    taxonomy.write_text(
        taxonomy.read_text().replace("urn:t:company,company,,urn:t:organisation", "urn:t:company,firm,,")
    )
    own_corpus("replay", "--taxonomy", taxonomy, "--workers", 1)
    assert sorted(names(searcher, "class:organisation")) == ["copy", "palace"]
    assert sorted(names(searcher, "class:firm")) == ["deal", "far"]
    assert json.loads(meta.read_bytes())["segments"] == before


def test_publishing_twice_or_after_losing_the_index_gives_each_page_once(own_corpus):
    workspace, searcher = Workspace(own_corpus.workspace), open_searcher(own_corpus)

    def publish():
        stores = Stores(workspace.storage)
        stores.publish()
        stores.close()
        return searcher.search("after:2000").total

    workspace.log.advance("stores", "current", 0)
    assert publish() == 6
    shutil.rmtree(own_corpus.workspace / "index")
    with pytest.raises(WebglossError, match="is missing"):
        searcher.search("after:2000")
    assert publish() == 6


def test_the_command_prints_a_line_a_hit(corpus):
    assert [hit["url"] for hit in corpus.lines("search", "palace", "--json")] == [PALACE, COPY]
    result = corpus("search", "palace", "newer")
    assert result.stdout == f"{COPY}  UNESCO lists the palace of Versailles. The heat pump there is newer.\n"
    assert result.stderr == "1 hit.\n"
    assert "is not a date" in corpus.error("search", "date:May")
