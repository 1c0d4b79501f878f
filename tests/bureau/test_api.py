import json
import re
from xml.etree import ElementTree

import jsonschema
import pytest
import spotlight
from pynif import NIFCollection
from rdflib import Graph, Namespace, URIRef

from support.commands import IRI, QUICK
from webgloss.bureau.agents import Tools
from webgloss.pipeline.workspace import Workspace

TRIP = "https://example.org/trip.html"
TEXT = "😀 We flew to Brazil,\r\nand a Jaguar hunted its prey along the rivers of the Pantanal wetlands."
AS_FORM = {"Content-Type": "application/x-www-form-urlencoded"}
SCHEMA, OA = Namespace("http://schema.org/"), Namespace("http://www.w3.org/ns/oa#")


def labels(record):
    return [mention["label"] for mention in record["mentions"]]


def test_a_page_now_and_at_a_time(bureau):
    assert bureau.get("/api/annotations", url=TRIP).json() == bureau.user.view()[TRIP]
    assert labels(bureau.get("/api/annotations", url=TRIP, at="2024-01-10").json()) == ["Brazil"]
    assert bureau.get("/api/annotations", url=TRIP, at="2024-01-09").status_code == 404
    assert [line["added"][0]["label"] for line in bureau.get("/api/history", url=TRIP).json()] == ["Brazil", "Coventry"]
    assert bureau.get("/api/history", url=TRIP).json() == bureau.user.lines("history", TRIP, "--json")


@pytest.mark.parametrize(
    ("accept", "media"),
    [
        ("text/turtle", "text/turtle"),
        ("application/ld+json", "application/ld+json"),
        ("application/json;q=0.5, text/*", "text/turtle"),
        ("*/*, application/ld+json", "application/ld+json"),
    ],
)
def test_content_negotiation(bureau, accept, media):
    reply = bureau.get("/api/annotations", {"Accept": accept}, url=TRIP)
    assert reply.headers["content-type"].startswith(media)
    assert (URIRef(TRIP), SCHEMA.mentions, URIRef(IRI + "coventry")) in Graph().parse(data=reply.text, format=media)


def test_an_entity_by_label_or_iri(bureau):
    found = bureau.get("/api/mentions", entity="coventry").json()
    assert found["iri"] == IRI + "coventry"
    assert found["total_pages"] == len(found["pages"]) > 1
    (mention,) = next(page for page in found["pages"] if page["url"] == TRIP)["mentions"]
    assert (mention["text"], mention["after"]) == ("Coventry", " in May.")
    assert bureau.get("/api/mentions", entity=found["iri"], offset=1).json()["pages"] == found["pages"][1:]
    graph = Graph().parse(data=bureau.get("/api/mentions", entity=found["iri"], format="turtle").text)
    assert [str(body) for body in graph.objects(None, OA.hasBody)] == [found["iri"]] * found["total_mentions"]


def test_posted_text_and_html(bureau):
    record = bureau.post("/api/annotate", TEXT.encode(), {"Content-Type": "text/plain"}).json()
    assert (record["text"], labels(record)) == (TEXT, ["Brazil", "Jaguar (animal)", "Pantanal"])
    html = "<title>Caf\xe9</title><p>We flew to Brazil.".encode("latin-1")
    record = bureau.post("/api/annotate", html, {"Content-Type": "text/html; charset=latin1"}, url="a.example/x").json()
    assert (record["url"], record["title"], labels(record)) == ("https://a.example/x", "Café", ["Brazil"])


@pytest.mark.parametrize(
    ("ask", "status", "cause"),
    [
        (lambda b: b.get("/api/annotations"), 400, "url: field required"),
        (lambda b: b.get("/api/annotations", url="\0"), 404, "no page"),
        (lambda b: b.get("/api/annotations", url=TRIP, at="May"), 400, "not a time"),
        (lambda b: b.get("/api/annotations", {"Accept": "image/png"}, url=TRIP), 406, "text/turtle"),
        (lambda b: b.get("/api/mentions", entity="Atlantis"), 404, "nothing called"),
        (lambda b: b.get("/api/search", q="a OR"), 400, "no term after"),
        (lambda b: b.post("/api/annotate", "{}", {"Content-Type": "application/json"}), 415, "text/html"),
        (lambda b: b.post("/api/annotate", bytes(range(32)) * 9), 422, "undecodable"),
        (lambda b: b.post("/api/annotate", "a" * 2_000_001), 413, "too-large"),
        (lambda b: b.post("/rest/annotate", {"text": "a " * 600_000}), 413, "in parts"),
        (lambda b: b.get("/rest/annotate"), 400, "no text"),
        (lambda b: b.post("/rest/spot", "text=Z%FCrich", AS_FORM), 400, "not in UTF-8"),
        (lambda b: b.post("/rest/spot", "text=" + "a&" * 1000, AS_FORM), 400, "%26"),
        (lambda b: b.get("/rest/annotate", text="a", confidence="high"), 400, "number"),
        (lambda b: b.post("/nif", f"<a> <b> {'<<( <a> <b> ' * 200_000}1{' )>>' * 200_000} ."), 400, "triple terms"),
        (lambda b: b.post("/nif", "not turtle"), 400, "not Turtle"),
        (lambda b: b.post("/nif", "<a> <b> <c> ."), 400, "nif:isString"),
    ],
)
def test_a_bad_request_is_told_why(bureau, ask, status, cause):
    reply = ask(bureau)
    assert (reply.status_code, cause in reply.json()["error"]) == (status, True), reply.text


def test_replies_fit_the_openapi_description(bureau):
    description = bureau.get("/openapi.json").json()
    assert set(re.findall(r'"#/components/schemas/(\w+)"', json.dumps(description))) <= set(
        description["components"]["schemas"]
    )
    for path in ("annotations", "mentions", "history", "search", "status"):
        schema = description["paths"][f"/api/{path}"]["get"]["responses"]["200"]["content"]["application/json"][
            "schema"
        ]
        reply = bureau.get(f"/api/{path}", url=TRIP, entity="Brazil", q="brazil")
        assert schema
        jsonschema.validate(reply.json(), schema | {"components": description["components"]})


def test_pyspotlight_annotates_with_java_offsets(bureau):
    found = spotlight.annotate(f"{bureau.url}/rest/annotate", TEXT)
    assert [resource["URI"] for resource in found] == [IRI + name for name in ("brazil", "jaguar-cat", "pantanal")]
    for resource in found:
        assert (
            TEXT.encode("utf-16-le")[2 * resource["offset"] :].decode("utf-16-le").startswith(resource["surfaceForm"])
        )
    assert found[0]["types"] == IRI + "place"


@pytest.mark.parametrize(
    ("filters", "forms"),
    [
        ({"types": "DBpedia:Place"}, ["Brazil", "Pantanal"]),
        ({"types": f"{IRI}place", "policy": "blacklist"}, ["Jaguar"]),
    ],
)
def test_pyspotlight_filters_by_type(bureau, filters, forms):
    found = spotlight.annotate(f"{bureau.url}/rest/annotate", TEXT, filters=filters)
    assert [resource["surfaceForm"] for resource in found] == forms


def test_spotlight_leaves_out_resources_when_none_is_sure_enough(bureau):
    with pytest.raises(spotlight.SpotlightException, match="No Resources"):
        spotlight.annotate(f"{bureau.url}/rest/annotate", TEXT, confidence=1.1)


def test_pyspotlight_lists_candidates_and_spots(bureau):
    brazil, jaguar, _ = spotlight.candidates(f"{bureau.url}/rest/candidates", TEXT)
    assert brazil["resource"]["uri"] == IRI + "brazil"
    assert [resource["label"] for resource in jaguar["resource"]] == ["Jaguar (animal)", "Jaguar Cars"]
    assert spotlight.candidates(f"{bureau.url}/rest/spot", TEXT)[0] == {"name": "Brazil", "offset": 14}


def test_a_form_may_hold_plain_utf8_as_curl_sends_it(bureau):
    reply = bureau.post("/rest/spot", "text=São+Zo%C3%AB, 5% Brazil".encode(), AS_FORM).json()["annotation"]
    assert reply == {"@text": "São Zoë, 5% Brazil", "surfaceForm": [{"@name": "Brazil", "@offset": "12"}]}


def test_spotlight_speaks_xml(bureau):
    reply = bureau.get("/rest/annotate", {"Accept": "text/xml"}, text='We flew to Brazil \x01 <&">')
    assert ElementTree.fromstring(reply.content).find("Resources/Resource").get("URI") == IRI + "brazil"


@pytest.mark.parametrize("marked", [False, True])
def test_pynif_reads_what_it_sent_with_mentions(bureau, marked):
    text, collection = TEXT + " Then coventry.", NIFCollection(uri="http://example.org/sent")
    context = collection.add_context(uri=f"http://example.org/doc#char=0,{len(text)}", mention=text)
    if marked:
        context.add_phrase(beginIndex=len(text) - 9, endIndex=len(text) - 1)
    reply = bureau.post("/nif", collection.dumps(format="turtle").encode(), {"Content-Type": "application/x-turtle"})
    assert reply.headers["content-type"].startswith("application/x-turtle")
    (answer,) = NIFCollection.loads(reply.text, format="turtle").contexts
    assert (str(answer.uri), answer.mention) == (str(context.uri), text)
    linked = {text[phrase.beginIndex : phrase.endIndex]: phrase.taIdentRef for phrase in answer.phrases}
    assert linked.items() >= {"Brazil": IRI + "brazil", "Jaguar": IRI + "jaguar-cat"}.items()
    assert not marked or linked["coventry"] == IRI + "coventry"


def test_an_entity_that_only_an_annotator_knows_has_a_page(webgloss, new_bureau):
    iri = "https://other.example/x"
    code = f"from webgloss import Span\ndef links(page): return Span(0, 6, iri='{iri}')\n"
    (webgloss.folder / "links.py").write_text(code)
    (webgloss.folder / "a.txt").write_text("Rodent in Brazil's west.")
    webgloss("ingest", "a.txt", *QUICK, "--annotator", "links.py:links")
    bureau = new_bureau()
    assert bureau.get("/api/mentions", entity=iri).json()["total_mentions"] == 1
    page = bureau.get("/entity", iri=iri).text
    assert "<mark>Rodent</mark>" in page
    assert "Judge its spots" not in page
    assert bureau.get("/judge", concept=iri).status_code == 200
    assert bureau.get("/entity", iri=f"{iri}y").status_code == 404
    assert Tools(Workspace(webgloss.workspace)).entity(iri)["total_mentions"] == 1
