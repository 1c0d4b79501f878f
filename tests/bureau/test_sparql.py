from xml.etree import ElementTree

import pytest
from SPARQLWrapper import GET, JSON, POST, POSTDIRECTLY, URLENCODED, XML, SPARQLWrapper

from support.archives import response, write_warc
from support.commands import IRI, QUICK
from support.sites import html
from webgloss.schemas.errors import WebglossError
from webgloss.sinks.rdf.sparql_rules import check

TRIP = "<https://example.org/trip.html>"
LABELS = f"SELECT ?label {{ {TRIP} schema:mentions ?e . ?e skos:broader <{IRI}place> ; skos:prefLabel ?label }}"


def rows(bureau, query, **parameters):
    reply = bureau.get("/sparql", {"Accept": "text/csv"}, query=query, **parameters)
    assert reply.status_code == 200, reply.text
    return reply.text.splitlines()[1:]


@pytest.mark.parametrize(("method", "encoding"), [(GET, URLENCODED), (POST, URLENCODED), (POST, POSTDIRECTLY)])
def test_sparqlwrapper_selects(bureau, method, encoding):
    client = SPARQLWrapper(f"{bureau.url}/sparql", returnFormat=JSON)
    client.setMethod(method)
    client.setRequestMethod(encoding)
    client.setQuery(LABELS)
    assert client.queryAndConvert()["results"]["bindings"] == [{"label": {"type": "literal", "value": "Coventry"}}]


def test_sparqlwrapper_asks_and_constructs(bureau):
    client = SPARQLWrapper(f"{bureau.url}/sparql", returnFormat=XML)
    client.setQuery("ASK { ?review a schema:Review }")
    assert client.queryAndConvert().getElementsByTagName("boolean")[0].firstChild.data == "true"
    client.setQuery(f"CONSTRUCT WHERE {{ {TRIP} schema:mentions ?entity }}")
    assert [str(entity) for entity in client.queryAndConvert().objects()] == [IRI + "coventry"]


def test_the_past_view_leaves_the_present_alone(bureau):
    assert rows(bureau, LABELS, at="2024-02-01") == ["Brazil"]
    assert rows(bureau, LABELS, at="2023-01-01") == []
    in_graphs = f"SELECT DISTINCT ?e {{ GRAPH ?g {{ {TRIP} schema:mentions ?e }} }} ORDER BY ?e"
    assert rows(bureau, in_graphs, at="2024-02-01") == [IRI + "brazil"]
    assert rows(bureau, in_graphs) == [IRI + "brazil", IRI + "coventry"]
    assert rows(bureau, LABELS) == ["Coventry"]


def test_the_stores_own_graphs_can_be_chosen(bureau):
    predicates = "SELECT (COUNT(DISTINCT ?p) AS ?n) {} {{ ?s ?p ?o }}"
    assert rows(bureau, predicates.format("FROM <urn:webgloss:taxonomy>")) == ["3"]
    assert rows(bureau, predicates.format(""), **{"default-graph-uri": "urn:webgloss:taxonomy"}) == ["3"]


def test_csv_cells_are_never_formulas(bureau):
    query = "SELECT ?name (-1 AS ?n) { <https://example.org/hostile.html> schema:name ?name }"
    assert rows(bureau, query) == ["'=1+1 <script>window.hacked = 1</script>,-1"]


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { SERVICE <URL> { ?s ?p ?o } }",
        "ASK { FILTER EXISTS { { SELECT * { sErViCe SILENT<URL>{ ?s ?p ?o } } } } }",
        r"ASK { \u0053ERVIC\U00000045 <URL> { ?s ?p ?o } }",
        "PREFIX : <URL> ASK { ?a ?b 1SERVICE:x { ?s ?p ?o } }",
        "ASK { BIND(<URL> AS ?at) SERVICE # a comment\n ?at { ?s ?p ?o } }",
        "SELECT * FROM <URL> { ?s ?p ?o }",
        "PREFIX far: <URL> SELECT * FROM NAMED far:g { ?s ?p ?o }",
        "LOAD <URL>",
        "INSERT DATA { <URL> <URL> <URL> }",
    ],
)
def test_a_query_reaches_nothing_and_writes_nothing(bureau, new_site, query):
    site = new_site()
    reply = bureau.get("/sparql", query=query.replace("URL", f"{site.url}/"))
    assert (reply.status_code, site.hits) == (400, [])
    assert "is refused" in reply.json()["error"] or "\\u" in query


def test_updates_are_refused(bureau):
    assert bureau.post("/sparql", {"update": "CLEAR ALL"}).status_code == 403
    assert bureau.post("/sparql", "CLEAR ALL", {"Content-Type": "application/sparql-update"}).status_code == 403


@pytest.mark.parametrize(
    "query",
    [
        'PREFIX service: <urn:x:> ASK { ?service service:from "SERVICE <a> {}" ; a schema:Service } # FROM <x> LOAD',
        "ASK { ?from ?load '''it's FROM <x>''' , 'drop'@add }",
    ],
)
def test_harmless_words_are_not_refused(query):
    assert check(query) is False


def test_a_prefix_cannot_disguise_a_remote_graph():
    assert check("PREFIX w: <urn:webgloss:> ASK FROM w:taxonomy {}") is True
    with pytest.raises(WebglossError, match="is refused"):
        check("PREFIX urn: <http://example.org/> ASK FROM urn:webgloss:x {}")


def test_the_command_prints_csv(bureau):
    assert bureau.user("query", "-", "--at", "2024-02-01", input=LABELS).stdout == "label\nBrazil\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("SELECT * { ?s ?p ?o } LIMIT 3", "--max-rows", 2), "more than 2 results"),
        (
            ("SELECT (COUNT(*) AS ?n) { ?a ?b ?c. ?d ?e ?f. ?g ?h ?i. ?j ?k ?l. ?m ?o ?p }", "--query-timeout", 0.2),
            "0.2 s",
        ),
        (("ASK " + "{" * 100_000,), "nests too deeply"),
        (("SELECT ?s",), "not SPARQL"),
        (("ASK { ?s dc:title ?o }",), "no PREFIX line"),
    ],
)
def test_limits_and_mistakes_are_one_line(bureau, arguments, cause):
    assert cause in bureau.user.error("query", *arguments)


def test_two_urls_with_one_iri_do_not_erase_each_other(webgloss):
    def mentioned_after(day, **pages):
        urls = {"raw": "https://example.org/a|b", "escaped": "https://example.org/a%7Cb"}
        records = (
            response(urls[name], html(text or ""), f"2026-01-0{day}T00:00:00Z", "200 OK" if text else "410 Gone")
            for name, text in pages.items()
        )
        webgloss("ingest", write_warc(webgloss.folder / "a.warc", *records), *QUICK)
        query = "SELECT ?e { <https://example.org/a%7Cb> a schema:WebPage ; schema:mentions ?e } ORDER BY ?e"
        return webgloss("query", query).stdout.replace(IRI, "").split()[1:]

    assert mentioned_after(1, raw="We flew to Brazil.") == ["brazil"]
    assert mentioned_after(2, escaped="We drove to Coventry.") == ["brazil", "coventry"]
    assert mentioned_after(3, raw="We drove a Porsche.", escaped="We flew to Brazil.") == ["brazil", "porsche"]
    assert mentioned_after(4, escaped=None) == ["porsche"]


@pytest.mark.parametrize("accept", ["application/sparql-results+xml", "application/rdf+xml"])
def test_a_control_character_does_not_spoil_xml(bureau, accept):
    form = "CONSTRUCT { <urn:a> schema:name ?name }" if "rdf" in accept else "SELECT ?name"
    reply = bureau.get("/sparql", {"Accept": accept}, query=form + ' { BIND("a\x01b" AS ?name) }')
    assert "".join(ElementTree.fromstring(reply.content).itertext()).strip() == "a b"
