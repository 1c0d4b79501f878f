import json
import re

import pytest
from playwright.sync_api import expect

from support.commands import IRI
from webgloss.miners.related import Relation
from webgloss.pipeline.learning import judgments
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.view.mined import store

SITE = "https://example.org/"


@pytest.fixture
def tab(open_tab, bureau):
    return open_tab(bureau)


def test_the_overview_leads_to_an_entity(tab):
    tab.goto("/")
    expect(tab.locator(".figure").first).to_have_text("7 current pages")
    expect(tab.locator("#dropped_pages")).to_contain_text("style.css")
    expect(tab.locator(".chart a title").first).to_have_text("2024-02-10: 1 page")
    tab.locator("#entities").get_by_text("Brazil").click()
    expect(tab.locator("h1")).to_have_text("Brazil")
    expect(tab.locator("#mentions mark").first).to_have_text("Brazil")
    expect(tab.locator("#company")).to_contain_text("Pantanal")
    tab.locator(".chart a").first.click()
    expect(tab.locator(".hit .address")).to_have_text([SITE + "hostile.html"])


def test_search_narrows_by_facet(tab):
    tab.goto("/search")
    tab.get_by_label("Query").fill("coventry")
    tab.keyboard.press("Enter")
    expect(tab.locator(".hit mark").first).to_have_text("Coventry")
    expect(tab.locator(".hit", has_text="trip.html")).to_have_count(1)
    tab.locator("#class-facets").get_by_text("Car maker").click()
    expect(tab.get_by_label("Query")).to_have_value(f"coventry class:<{IRI}car-maker>")
    expect(tab.locator(".hit", has_text="trip.html")).to_have_count(0)
    tab.get_by_title("Remove this filter").click()
    expect(tab.get_by_label("Query")).to_have_value("coventry")
    tab.goto("/search?q=date:May")
    expect(tab.get_by_role("alert")).to_contain_text("is not a date")


def test_a_page_shows_mentions_versions_and_reviews(tab):
    tab.goto(f"/page?url={SITE}trip.html")
    expect(tab.locator("#text mark")).to_have_text(["Coventry"])
    expect(tab.locator("#changes del")).to_have_text(["We flew to Brazil in May."])
    expect(tab.locator("#changes ins")).to_have_text(["We drove to Coventry in May."])
    tab.locator("#versions").get_by_text("2024-01-10").click()
    expect(tab.locator("#text mark")).to_have_text(["Brazil"])
    tab.goto(f"/page?url={SITE}lodge.html")
    expect(tab.locator("#reviews .meta")).to_contain_text(["5/5", "3/5"])
    assert tab.goto(f"/page?url={SITE}nowhere").status == 404
    expect(tab.get_by_role("alert")).to_contain_text("no version of")


def test_what_was_mined_is_shown(tab, bureau):
    database = Workspace(bureau.user.workspace).storage.database
    sql = "INSERT INTO mirrors SELECT a.url, a.fetched_at, b.url, b.fetched_at FROM view a, view b WHERE a.url = ?"
    database.execute(f"{sql} AND b.url = ?", SITE + "index.html", SITE + "lodge.html")
    database.execute("""INSERT INTO ranks VALUES (?, 1, 3, '["Stays"]')""", SITE + "lodge.html")
    store(database, "related", "", [Relation(IRI + "brazil", "Brazil", IRI + "porsche", "Porsche", 3, 3, 4.5, 1)])
    try:
        tab.goto(f"/page?url={SITE}index.html")
        tab.locator("#master a").click()
        expect(tab.locator("#mirrors a")).to_have_text([SITE + "index.html"])
        expect(tab.locator("#links")).to_contain_text(re.compile("3 pages.*Stays", re.DOTALL))
        tab.goto("/entity?iri=Brazil")
        expect(tab.locator("#related a")).to_have_text(["Porsche"])
        tab.locator("#related a").click()
        expect(tab.locator("#related li")).to_have_text(["Brazil4.5"])
    finally:
        for table in ("mirrors", "ranks", "mined"):
            database.execute(f"DELETE FROM {table}")


def test_subjects_and_counts(tab):
    tab.goto(f"/page?url={SITE}wetlands.html")
    tab.locator("#subjects").get_by_text("Pantanal").click()
    expect(tab.locator("#about")).to_contain_text("about it")
    tab.get_by_role("link", name="Concepts").click()
    row = tab.locator("#counts tr", has_text="Car maker")
    pages = row.locator(".count").first.inner_text()
    row.get_by_text("Car maker").click()
    expect(tab.locator("#counts")).to_contain_text("Porsche")
    tab.locator("#counts .chosen .count a").first.click()
    expect(tab.locator("#total")).to_contain_text(f"{pages} page")


def test_the_model_diff(tab):
    tab.goto("/diff")
    tab.locator("#gained").get_by_text("Reed Bank Lodge").click()
    expect(tab.get_by_text("Show those of every entity")).to_be_visible()
    expect(tab.locator("#changes td").first).to_have_text("added")
    expect(tab.locator("#changes mark").first).to_have_text("Reed Bank Lodge")


def test_the_api_docs(tab):
    tab.goto("/docs")
    tab.get_by_text("/api/annotations", exact=True).click()
    expect(tab.get_by_text("A bare date means the end of that day.")).to_be_visible()


def test_crawled_text_stays_text(tab):
    for path in (f"/page?url={SITE}hostile.html", "/search?q=onerror", "/entity?iri=Brazil"):
        tab.goto(path)
        expect(tab.locator("main"), path).to_contain_text("<script>window.hacked = 1</script>")
        expect(tab.locator("main"), path).to_contain_text("<img src=x onerror=")
        expect(tab.locator("main img, main script"), path).to_have_count(0)


def test_a_stored_page_runs_no_script_and_is_not_our_origin(tab):
    tab.goto(f"/stored?url={SITE}hostile.html")
    expect(tab.locator("p")).to_contain_text("A trip to Brazil")
    assert tab.evaluate("[window.hacked, window.origin]") == [None, "null"]


def test_a_stored_pages_links_lead_to_its_site(tab, bureau):
    tab.goto(f"/stored?url={SITE}index.html")
    assert {link.evaluate("a => a.origin") for link in tab.locator("a").all()} == {SITE[:-1], bureau.url}
    tab.get_by_text("Back to its annotations").click()
    expect(tab.locator("#text")).to_be_visible()


def test_a_fetch_date_is_not_shown_as_the_pages_own(tab):
    for path in ("/search?q=coventry", "/entity?iri=Coventry"):
        tab.goto(path)
        expect(tab.locator(".hit", has_text="trip.html")).to_contain_text("No date; fetched 2024-03-10")


def test_no_page_is_cut_off_on_a_phone(open_tab, bureau):
    tab = open_tab(bureau, viewport={"width": 340, "height": 640})
    for path in ("/", "/search", "/report", "/report?by=site", "/concepts", "/diff", "/docs", "/entity?iri=Brazil"):
        tab.goto(path)
        tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert (path, tab.evaluate("document.documentElement.scrollWidth")) == (path, 340)


def test_another_sites_form_cannot_judge(browser, bureau, new_site):
    question = json.dumps({"iri": IRI + "brazil", "before": "forged", "label": "Brazil", "after": "", "score": 1})
    fields = f"<input name=question value='{question}'><button name=answer value=no>Go</button>"
    site = new_site({"/": f"<form method=post action='{bureau.url}/judge'>{fields}</form>"})
    tab = browser.new_page()
    tab.route(lambda url: not url.startswith((f"{bureau.url}/", f"{site.url}/")), lambda route: route.abort())
    tab.goto(site.url)
    with tab.expect_response(f"{bureau.url}/judge") as reply:
        tab.get_by_text("Go").click()
    assert reply.value.status == 403
    assert "forged" not in [judgment.before for judgment in judgments(Workspace(bureau.user.workspace))]
