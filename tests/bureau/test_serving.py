import re
import signal

import pytest
import requests

from support.commands import EXAMPLES, IRI, QUICK, TAXONOMY


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "rebound.example"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
    ],
)
def test_only_our_own_pages_and_plain_clients_may_post(bureau, headers, status):
    assert bureau.post("/rest/spot", {"text": "Brazil"}, headers).status_code == status


def test_another_site_may_link_but_not_embed(bureau):
    assert bureau.get("/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status_code == 200
    assert bureau.get("/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}).status_code == 403


@pytest.mark.parametrize("path", ["/api/annotate", "/rest/annotate", "/nif", "/sparql", "/judge", "/try"])
def test_a_body_has_a_limit_with_or_without_a_length(bureau, path):
    form, chunks = {"Content-Type": "application/x-www-form-urlencoded"}, [b"a=" + b"b" * 999_997 + b"&"] * 7
    for body in (b"".join(chunks), iter(chunks)):
        assert bureau.post(path, body, form).status_code == 413


def test_a_url_is_fetched_from_a_private_host_only_if_it_was_seeded(bureau, seeded_site, new_site):
    assert "Sample Guest A" in bureau.post("/try", {"url": f"{seeded_site.url}/lodge"}).text
    stranger = new_site({"/": "<p>Private"})
    reply = bureau.post("/try", {"url": stranger.url})
    assert (reply.status_code, stranger.hits) == (400, [])
    assert "private" in reply.text
    assert "not an http or https address" in bureau.post("/try", {"url": (EXAMPLES / "taxonomy.csv").as_uri()}).text


def test_spotlight_fetches_a_url_by_the_same_rules(bureau, seeded_site, new_site):
    assert bureau.get("/rest/annotate", url=seeded_site.url).json()["@text"] == "Hello."
    stranger = new_site({"/": "<p>Private"})
    assert ("private" in bureau.get("/rest/annotate", url=stranger.url).json()["error"], stranger.hits) == (True, [])


def test_a_monitor_may_ask_with_head(bureau):
    with requests.Session() as session:
        assert session.head(f"{bureau.url}/health", timeout=60).status_code == 200
        assert session.get(f"{bureau.url}/health", timeout=60).text == "ok\n"


def test_beyond_loopback_it_does_not_start_without_a_token(webgloss):
    assert "--token" in webgloss.error("serve", "--host", "0.0.0.0")
    assert not webgloss.workspace.exists()


def test_a_port_in_use_is_one_line(bureau, webgloss):
    assert "another --port" in webgloss.error("serve", "--port", bureau.url.rpartition(":")[2])


def test_from_an_empty_folder_through_ingest_replay_and_prune(webgloss, new_bureau):
    webgloss.env["WEBGLOSS_TOKEN"] = "sesame"
    bureau, bearer = new_bureau("--taxonomy", TAXONOMY, "--filter", "none"), {"Authorization": "Bearer sesame"}
    webgloss.env.clear()  # so that the other commands are forked
    assert bureau.get("/health", {"Host": "bureau"}).text == "ok\n"
    for wrong in ({}, {"Authorization": "Bearer sesam"}, {"Authorization": "Basic ?é"}):
        assert bureau.get("/api/status", wrong).status_code == 401
    asked = bureau.get("/", {"Accept": "text/html"})
    assert ("<h1>" in asked.text, asked.status_code, asked.headers["www-authenticate"][:5]) == (True, 401, "Basic")
    assert bureau.get("/static/bureau.css").ok
    assert requests.get(bureau.url, auth=("", "sesame"), headers={"Host": "bureau.example"}, timeout=60).ok
    for path in ("/search?q=class:place", "/diff", "/judge", "/sparql?query=ASK{}"):
        assert bureau.get(path, bearer).status_code == 200

    def answers():
        text = "We flew to Brazil and slept at Reed Bank Lodge."
        spotted = [resource["@URI"] for resource in bureau.get("/rest/annotate", bearer, text=text).json()["Resources"]]
        assert spotted == [mention["iri"] for mention in bureau.post("/api/annotate", text, bearer).json()["mentions"]]
        count = "SELECT (COUNT(*) AS ?n) { ?page a schema:WebPage }"
        pages = bureau.get("/sparql", bearer, query=count).json()["results"]["bindings"][0]["n"]["value"]
        return spotted, int(pages), bureau.get("/api/search", bearer, q="after:2000").json()["total"]

    assert answers() == ([IRI + "brazil"], 0, 0)
    webgloss("ingest", EXAMPLES / "site", "--base-url", "https://example.org/", *QUICK)
    assert answers() == ([IRI + "brazil"], 4, 4)
    (webgloss.folder / "new.csv").write_text("id,label\nurn:t:lodge,Reed Bank Lodge\n")
    webgloss("replay", "--taxonomy", "new.csv", "--workers", 1)
    webgloss("prune", "--url", "https://example.org/coupe.html", "--yes")
    assert answers() == (["urn:t:lodge"], 3, 3)
    example = re.search("/rest/annotate.*text=(.*?)&#39;", bureau.get("/docs", bearer).text)
    assert bureau.get("/rest/annotate", bearer, text=example[1]).json()["Resources"][0]["@URI"] == "urn:t:lodge"

    bureau.process.send_signal(signal.SIGTERM)
    assert bureau.process.wait(60) == 0
    assert bureau.process.log.read_text().count("\n") == 1
