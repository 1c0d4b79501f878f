import html
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from fastapi import HTTPException
from playwright.sync_api import expect

from support.commands import EXAMPLES, wait_for
from webgloss.bureau.backend import Backend, Settings
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.rdf.sparql import Limits

DESK, LAMP = ((EXAMPLES / "shop" / name).read_text("utf-8") for name in ("desk.html", "lamp.html"))
PRODUCT = '<script type="application/ld+json">{"@type": "Product", "name": "Oak Desk"%s}</script></head>'
RATED = ', "aggregateRating": {"@type": "AggregateRating", "ratingValue": 4.6, "reviewCount": 128}'


def tried(bureau, **fields):
    return html.unescape(bureau.post("/try", fields).text)


def box(page, name):
    found = re.search(rf'<textarea id="{name}".*?>\n(.*?)</textarea>', page, re.DOTALL)
    return found and found[1]


def preview(page):
    return page.partition('id="preview"')[2].partition("</section>")[0]


def test_what_is_shown_and_copied_follows_the_form(bureau, open_tab, seeded_site):
    tab = open_tab(bureau)
    tab.goto("/try")
    tab.get_by_label("or paste HTML").fill(LAMP + "</textarea><h1>é")
    tab.get_by_role("button", name="Annotate").click()
    expect(tab.locator("#preview")).to_contain_text("Several reviews need an overall rating")
    expect(tab.locator(".snippet .stars")).to_have_count(0)
    expect(tab.locator("#markup")).to_have_value(re.compile("</textarea><h1>é$"))

    tab.get_by_label("Compute an overall rating").click()
    expect(tab.locator(".snippet .meta")).to_contain_text(re.compile(r"4/5\s+2 reviews"))
    tab.locator("[data-copy=script]").click()
    expect(tab.locator("[data-copy=script]")).to_have_text("Copied")
    things = json.loads(tab.evaluate("navigator.clipboard.readText()").partition(">")[2].removesuffix("</script>"))
    assert [thing["author"]["name"] for thing in things[:2]] == ["Sample Buyer C", "Sample Buyer D"]
    assert (things[2]["ratingValue"], things[2]["ratingCount"]) == (4, 2)

    tab.get_by_label("Markup").select_option("microdata")
    expect(tab.locator("#markup")).to_have_value(re.compile('itemtype="http://schema.org/Review"'))
    expect(tab.locator("#script")).to_have_count(0)

    tab.get_by_label("Give an address").fill(f"{seeded_site.url}/lodge")
    tab.get_by_role("button", name="Annotate").click()
    expect(tab.locator("#reviews")).to_contain_text("Sample Guest A")
    expect(tab.locator(".snippet .address")).to_have_text(f"{seeded_site.url}/lodge")
    expect(tab.get_by_label("or paste HTML")).to_have_value(re.compile("Brass Lamp"))

    fetches = seeded_site.paths.count("/lodge")
    tab.get_by_label("Name of the item").fill("The Lodge")
    tab.get_by_label("Name of the item").blur()
    expect(tab.locator("#reviewed")).to_contain_text("2 reviews of The Lodge (no type)")
    tab.get_by_label("Type of the item").fill("Book")
    tab.get_by_label("Type of the item").blur()
    expect(tab.locator("#reviewed")).to_contain_text("of The Lodge (Book)")
    tab.get_by_label("Markup").select_option("jsonld")
    expect(tab.locator("#script")).to_have_value(re.compile('"name": "The Lodge"'))
    assert seeded_site.paths.count("/lodge") == fetches

    tab.get_by_label("or paste HTML").fill(DESK)
    tab.get_by_role("button", name="Annotate").click()
    expect(tab.locator(".snippet")).to_contain_text(re.compile(r"Pasted HTML.*4\.5/5", re.DOTALL))
    expect(tab.get_by_label("Give an address")).to_have_value("")
    expect(tab.locator("#reviewed")).to_contain_text("of Oak Desk (Product)")


def test_on_a_phone_an_address_is_corrected_and_the_pasted_page_stays(bureau, open_tab, seeded_site):
    tab = open_tab(bureau, viewport={"width": 360, "height": 640})
    tab.goto("/try")
    tab.get_by_label("or paste HTML").fill(DESK)
    for path in ("/dsek", "/desk"):
        tab.get_by_label("Give an address").fill(seeded_site.url + path)
        tab.get_by_role("button", name="Annotate").click()
        expect(tab.locator("#script")).to_have_value(re.compile(f"{path}#reviewed-item"))
        expect(tab.locator(".snippet")).to_be_in_viewport()
    assert "/desk" not in seeded_site.paths


def test_more_reviews_than_the_page_counts_get_no_all_clear(bureau):
    page = preview(tried(bureau, html=DESK.replace("based on 2 reviews", "based on 1 review")))
    assert ("counts only 1 review" in page, "all that Google requires" in page) == (True, False)


def test_a_business_gets_no_stars_and_the_pages_own_type_stands(bureau):
    page = tried(bureau, html=DESK, item_type="hotel")
    assert "on its own site" in page
    assert ("★" in preview(page), '"@type": "Hotel"' in box(page, "script")) == (False, True)
    page = tried(bureau, html=DESK.replace("</head>", PRODUCT % ""), item_type="Hotel")
    assert ("★" in preview(page), "calls its item Product" in page) == (True, True)


def test_it_says_what_is_marked_up_already(bureau):
    again = tried(bureau, html=box(tried(bureau, html=DESK), "markup"))
    assert ("already marks up its reviews" in again, "★" in preview(again)) == (True, True)
    rated = tried(bureau, html=f"<head>{PRODUCT % RATED}<h1>Oak Desk</h1>")
    assert ("4.6/5" in preview(rated), "no stars" in rated) == (True, False)


def test_a_copied_script_refers_to_nothing_that_the_page_lacks(bureau):
    scripts = box(tried(bureau, html=DESK.replace("</head>", PRODUCT % "")), "script")
    assert '{"@id": "#reviewed-item", "@type": "Product"' in scripts
    assert '"@type": "Review"' in scripts
    microdata = DESK.replace("<body>", '<body itemscope itemtype="https://schema.org/Product">')
    assert box(tried(bureau, html=microdata), "script") is None


def test_the_copy_declares_the_encoding_that_it_will_be_saved_in(bureau):
    markup = box(tried(bureau, html=DESK.replace('charset="utf-8"', 'charset="windows-1252"')), "markup")
    assert re.findall('charset="(.*?)"', markup) == ["utf-8"]
    assert box(tried(bureau, html=DESK), "markup").startswith(DESK.partition("</head>")[0])


def test_a_missing_page_is_told_in_words(bureau, seeded_site):
    page = tried(bureau, url=f"{seeded_site.url}/nowhere")
    assert ("the site has no page at this address" in page, "http-404" in page) == (True, False)


@contextmanager
def hanging(site, ask, count):
    """While `count` requests wait for a page that does not come."""
    release, before = threading.Event(), site.paths.count("/hanging")
    site.pages["/hanging"] = lambda handler: release.wait(120) and "<p>At last."
    with ThreadPoolExecutor(count) as threads:
        asked = [threads.submit(ask, f"{site.url}/hanging") for _ in range(count)]
        try:
            wait_for(lambda: site.paths.count("/hanging") >= before + count)
            yield
            assert not any(request.done() for request in asked)
        finally:
            release.set()


def test_hanging_addresses_hold_up_no_other(bureau, seeded_site):
    with hanging(seeded_site, lambda url: tried(bureau, url=url), 4):
        assert "Sample Guest A" in tried(bureau, url=f"{seeded_site.url}/lodge")


def test_past_the_limit_a_fetch_is_refused_until_one_ends(bureau, seeded_site, monkeypatch):
    monkeypatch.setattr("webgloss.bureau.backend.MAX_FETCHES_AT_ONCE", 1)
    with closing(Backend(Workspace(bureau.user.workspace), Settings(None, 100_000, 60, Limits(60, 100)))) as backend:
        with hanging(seeded_site, backend.fetch, 1), pytest.raises(HTTPException, match=r"503.*try again"):
            backend.fetch(seeded_site.url)
        assert "Hello." in backend.fetch(seeded_site.url).body
