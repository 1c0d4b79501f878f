import asyncio
import json

from mcp import Client, StdioServerParameters

from support.archives import response, write_warc
from support.commands import IRI, QUICK, WEBGLOSS
from support.sites import html
from webgloss.bureau.agents import Tools
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.search import searcher

TRIP = "https://example.org/trip"
TABLE = (
    "<h2>Fares</h2><table><tr><th>To<th>Note<th>Fare<tr><td>Brazil<td><td>{}</table><h2>Notes</h2><p>"
    + "Pack light. " * 600
)


def test_an_agent_searches_reads_and_cites(webgloss, tmp_path):
    pages = (
        response(TRIP, html(TABLE.format("$900")), "2026-01-01T00:00:00Z"),
        response(TRIP, html(TABLE.format("$750")), "2026-02-01T00:00:00Z"),
        response(
            "https://example.org/zoo", html("A capybara from Brazil.", title="Zoo " * 999), "2026-01-15T00:00:00Z"
        ),
    )
    webgloss("ingest", write_warc(tmp_path / "a.warc", *pages), *QUICK)
    exported = [each for each in webgloss.lines("export", "--format", "passages") if each["url"] == TRIP]

    async def talk():
        server = StdioServerParameters(command=WEBGLOSS[0], args=[*WEBGLOSS[1:], "mcp"], cwd=webgloss.folder)
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                text = result.content[0].text
                assert len(text) < 12_000
                return text if result.is_error else json.loads(text)

            assert all(tool.annotations.read_only_hint for tool in (await client.list_tools()).tools)
            first = await call("search", query='class:"Place"', limit=1)
            second = await call("search", query='class:"Place"', offset=first["next_offset"])
            assert (first["total"], second["next_offset"]) == (2, None)
            cited = {(hit["url"], hit["fetched_at"]) for hit in first["hits"] + second["hits"]}
            assert cited == {(TRIP, "2026-02-01T00:00:00Z"), ("https://example.org/zoo", "2026-01-15T00:00:00Z")}

            start = await call("page", url=TRIP)
            rest = await call("page", url=TRIP, offset=start["next_offset"])
            assert start["text"] + rest["text"] == webgloss.view()[TRIP]["text"]
            some = await call("passages", url=TRIP, limit=2, offset=1)
            assert [each["id"] for each in some["passages"]] == [each["id"] for each in exported[1:3]]
            past = await call("passages", url=TRIP, query="entity:Brazil", at="2026-01-31")
            assert past["fetched_at"] == "2026-01-01T00:00:00Z"
            assert [each["markdown"].split("\n")[-1] for each in past["passages"]] == ["| Brazil |  | $900 |"]

            brazil = await call("entity", name="brazil")
            assert (brazil["iri"], brazil["total_pages"], len(brazil["pages"])) == (f"{IRI}brazil", 2, 2)
            place, jaguar = await call("entity", name="Place"), await call("entity", name="Jaguar")
            assert (place["total_pages"], place["with_all_under_it"]["pages"]) == (0, 2)
            assert {jaguar["iri"], *jaguar["namesakes"]} == {f"{IRI}jaguar-cat", f"{IRI}jaguar-cars"}
            [change] = (await call("changes", since="2026-01-20"))["changes"]
            assert (change["url"], change["change"], change["fetched_at"]) == (TRIP, "changed", "2026-02-01T00:00:00Z")
            assert "$750" in change["edits"][0]["after"]
            assert (await call("counts"))["counts"] == webgloss.lines("count", "--json")

            mistyped = await call("passages", url=TRIP, query="entity:Brazill")
            assert mistyped["passages"] == [] and "Try: entity:" in mistyped["notes"][0]
            assert "had no page" in await call("page", url=TRIP, at="2020-01-01")
            assert "nothing called" in await call("entity", name="Atlantis")
            assert "is not a time" in await call("changes", since="soon")
            webgloss("prune", "--url", TRIP, "--yes")
            assert (await call("search", query="Brazil"))["total"] == 1

    asyncio.run(talk())


def test_an_agent_pages_past_a_total_that_was_cut_off(webgloss, tmp_path, monkeypatch):
    urls = [f"https://example.org/{name}" for name in ("ant", "bee", "cod", "dog", "eel")]
    webgloss("ingest", write_warc(tmp_path / "a.warc", *(response(url, html(f"Brazil {url}")) for url in urls)), *QUICK)
    monkeypatch.setattr(searcher, "MAX_HITS", 2)
    tools = Tools(Workspace(webgloss.workspace))
    answers = [tools.search("Brazil", limit=2, offset=offset) for offset in (0, 2, 4)]
    assert [(each["total_is_cut_off"], each["next_offset"]) for each in answers] == [
        (True, 2),
        (True, 4),
        (False, None),
    ]
    assert sorted(hit["url"] for each in answers for hit in each["hits"]) == urls
