"""Changes, reports, search and the page view, on a bureau that asks for a token."""

import html as markup
import os
import re
import shutil
import subprocess
from pathlib import Path

import feedparser
import pytest
from playwright.sync_api import expect

from support.archives import response, write_warc
from support.browsing import Bureau
from support.commands import IRI, QUICK, Webgloss
from support.needs import require
from support.sites import html

SITE, TOKEN = "https://example.org/", "sesame"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
FILLER = "Nothing much else happened during that long and quiet week. " * 20
PHONE = {"width": 390, "height": 700}


def dated(day):
    return f'<meta property="article:published_time" content="{day}">'


def paragraphs(word):
    return "<p>".join(" ".join(f"{word}{n}x{k}" for k in range(9)) for n in range(45))


VERSIONS = {
    "price": [html(f"{FILLER} A flight to Brazil costs ${price}.", head=dated("2025-01-10")) for price in (10, 12)],
    "partner": [
        html(f"We drove to {to}.", head=dated("2025-02-10"), title="A &lt;b&gt;\x0b") for to in ("Brazil", "Coventry")
    ],
    "fewer": [html("We flew to Brazil. " * times) for times in (5, 4)],
    "rewrite": [html(paragraphs("old")), html(paragraphs("new") + "<p>A needle in Brazil.")],
    "deep": [html("Still readable."), "<div>" * 5000 + "Deep down."],
    "empty": [html("")],
    **{f"note-{n}": [html(f"Note {n} on tea.")] for n in range(20)},
}


@pytest.fixture(scope="module")
def bureau(tmp_path_factory, private_cache):
    user = Webgloss(tmp_path_factory.mktemp("news"))
    records = [
        response(SITE + path, body, f"2026-0{month}-01T00:00:00Z")
        for path, bodies in VERSIONS.items()
        for month, body in enumerate(bodies, 1)
    ]
    gone = response(SITE + "note-0", b"", "2026-03-01T00:00:00Z", "410 Gone")
    user("ingest", write_warc(user.folder / "pages.warc", *records, gone), *QUICK, "--max-nesting", 100)
    yield Bureau(user, "--token", TOKEN)
    user.close()


@pytest.fixture
def tab(open_tab, bureau):
    return open_tab(bureau, http_credentials={"username": "me", "password": TOKEN}, viewport=PHONE)


def test_changes_lead_to_their_pages(tab):
    tab.goto("/")
    tab.get_by_role("link", name="Changes", exact=True).click()
    expect(tab.locator(".change .badge").first).to_have_text("gone")
    expect(tab.locator(".change", has_text="/price").first.locator("mark")).to_have_text(["$10.", "$12."])
    tab.get_by_role("link", name="Older").click()
    expect(tab.locator(".change")).to_have_count(7)
    tab.get_by_label("Query").fill("entity:Coventry")
    tab.keyboard.press("Enter")
    expect(tab.locator(".differences a")).to_have_text(["+Coventry", "−Brazil"])
    tab.locator(".change h3 a").click()
    expect(tab.locator("#changes ins mark")).to_have_text("Coventry.")


def test_a_feed_reader_follows_a_search(bureau):
    assert bureau.get("/changes.atom").status_code == 401
    reply = bureau.get("/changes.atom", BEARER, q="drove or entity:Brazil")
    assert "read as a word" in feedparser.parse(reply.content).feed.subtitle
    feed = feedparser.parse(bureau.get("/changes.atom", BEARER, q="drove").content)
    assert (feed.bozo, feed.version) == (False, "atom10")
    assert [(entry.title, entry.link) for entry in feed.entries] == [
        ("Changed: A <b>", SITE + "partner"),
        ("New: A <b>", SITE + "partner"),
    ]
    assert "<ins>Coventry.</ins>" in feed.entries[0].content[0].value
    everything = feedparser.parse(bureau.get("/changes.atom", BEARER).content).entries
    assert len({entry.id for entry in everything} | {entry.id for entry in feed.entries}) == len(everything) == 32


def test_entities_are_compared_over_time(tab):
    tab.goto("/entity?iri=Brazil")
    expect(tab.locator("#sites li")).to_have_text(["example.org3"])
    expect(tab.locator("#undated")).to_have_text("2 pages have no date.")
    tab.get_by_text("Compare with others").click()
    tab.get_by_label("Add to the comparison").fill("cov")
    tab.get_by_role("option", name="Coventry").click()
    expect(tab.locator("#mentions-over-time .legend span")).to_have_text(["Brazil", "Coventry"])
    expect(tab.locator("#whole .summary")).to_contain_text("Brazil has the largest share: 6 of 7 mentions")
    expect(tab.locator("#latest tr", has_text="Coventry")).to_contain_text("100.0%")
    with tab.expect_download() as download:
        tab.get_by_text("one HTML file").click()
    assert "2025-02 against 2025-01" in Path(download.value.path()).read_text("utf-8")


def test_a_query_is_completed_explained_and_taken_apart(tab):
    tab.goto("/search")
    tab.keyboard.type("needle or entity:bra")
    expect(tab.get_by_role("option")).to_have_text(["Brazil"])
    for key in ("ArrowDown", "Enter", "Enter"):
        tab.keyboard.press(key)
    tab.locator(".reading a").click()
    expect(tab.get_by_label("Query")).to_have_value('needle OR entity:"Brazil"')
    expect(tab.locator("#named a")).to_have_text(["Brazil"])
    tab.get_by_label("Query").fill("tea")
    tab.keyboard.press("Enter")
    expect(tab.locator("#total")).to_have_text("19 pages")
    tab.go_back()
    expect(tab.get_by_label("Query")).to_have_value('needle OR entity:"Brazil"')

    tab.goto(f"/search?q=site:example.org OR tea entity:<{IRI}brazil>")
    expect(tab.get_by_text("Narrow the search")).to_be_in_viewport()
    expect(tab.locator("#site-facets .chosen")).to_have_count(0)
    tab.get_by_label("Remove entity: Brazil").click()
    expect(tab.get_by_label("Query")).to_have_value("site:example.org OR tea")
    tab.goto("/search?q=tea&page=50")
    expect(tab.locator(".pager span")).to_have_text("Page 2 of 2")


def test_all_hits_download(bureau):
    reply = bureau.get("/api/search", BEARER, q="tea", format="csv", limit=1)
    assert (reply.text.count("\n"), reply.headers["content-type"]) == (1 + 19, "text/csv; charset=utf-8")
    assert "Atlantis" in bureau.get("/api/search", BEARER, q="entity:Atlantis", format="csv").headers["webgloss-notes"]


def test_a_hit_opens_at_its_match(tab):
    tab.goto('/search?q="needle in brazil"')
    tab.locator(".hit h3 a").click()
    expect(tab.locator("#match")).to_be_in_viewport()
    assert "".join(tab.locator("mark.match").all_text_contents()) == "needle in Brazil"
    tab.get_by_role("link", name="2 versions").press("Enter")
    tab.keyboard.press("Tab")
    expect(tab.locator("#versions a").first).to_be_focused()


def test_a_page_tells_all_of_its_history(tab):
    tab.goto(f"/page?url={SITE}rewrite")
    expect(tab.locator("#changes ins").first).to_be_visible()
    tab.get_by_text("38 more passages").click()
    expect(tab.locator("#changes ins").last).to_be_visible()
    tab.goto(f"/page?url={SITE}price")
    tab.get_by_text("The whole passage").click()
    expect(tab.locator("#changes ins:visible")).to_have_text(f"{FILLER}A flight to Brazil costs $12.")
    tab.goto(f"/page?url={SITE}fewer")
    expect(tab.locator("#versions .differences")).to_have_text("Brazil 5 → 4")
    tab.goto(f"/page?url={SITE}deep")
    expect(tab.locator("#failed")).to_contain_text("too-deep")
    tab.goto(f"/page?url={SITE}note-0")
    expect(tab.locator(".notice.bad")).to_contain_text("answered 410")
    tab.goto(f"/page?url={SITE}empty")
    tab.locator("#no-text a").click()
    expect(tab.get_by_text(f"stored copy of {SITE}empty")).to_be_visible()
    assert tab.goto("/page?url=").status == 400


def test_no_screen_is_wider_than_a_phone(tab):
    for path in ("/", "/changes", "/report", "/search?q=brazil", f"/page?url={SITE}price", "/docs"):
        assert (path, tab.goto(path).status) == (path, 200)
        assert (path, tab.evaluate("document.documentElement.scrollWidth")) == (path, PHONE["width"])


def test_every_example_in_the_docs_works(bureau):
    require(shutil.which("curl"), "curl")
    paths = bureau.get("/openapi.json", BEARER).json()["paths"]
    examples = re.findall(r'<pre class="example">(.*?)</pre>', bureau.get("/docs", BEARER).text)
    assert len(examples) == sum(map(len, paths.values()))
    for example in map(markup.unescape, examples):
        done = subprocess.run(
            f"{example} -fsS", shell=True, env=os.environ | {"WEBGLOSS_TOKEN": TOKEN}, capture_output=True
        )
        assert done.returncode == 0, (example, done.stderr)
    assert list(paths["/nif"]["post"]["responses"]["200"]["content"]) == ["application/x-turtle", "text/turtle"]
    assert not any(field["required"] for field in paths["/rest/annotate"]["get"]["parameters"])


def test_a_lost_index_is_no_fault_of_the_query(bureau):
    index = bureau.user.workspace / "index"
    aside = index.rename(index.with_name("aside"))
    try:
        assert [bureau.get(path, BEARER, q="tea").status_code for path in ("/search", "/report")] == [503, 503]
        assert bureau.get("/entity", BEARER, iri="Brazil").status_code == 200
        assert bureau.get("/changes", BEARER, q="tea").status_code == 200
    finally:
        aside.rename(index)
