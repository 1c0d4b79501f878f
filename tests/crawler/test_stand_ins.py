"""A 200 is not always the page."""

import pytest

from support.archives import response, write_warc
from support.commands import QUICK, entities
from support.documents import document_of
from support.sites import Answer, html
from webgloss.crawler.fetching.stand_ins import refuse_stand_in
from webgloss.schemas.errors import Refusal

NOINDEX = '<meta name="robots" content="noindex">'
WALL = f"<title>Just a moment...</title>{NOINDEX}<h1>example.org</h1><p>Checking your browser before you go on."
MISSING = "<title>Page not found | Shop</title><p>Sorry, that has gone. See our offers from Brazil."
ESSAY = "<p>Servers answer in this way for many reasons, and an operator should look at the logs first. " * 3


def verdict(page):
    try:
        return refuse_stand_in(document_of(page))
    except Refusal as refusal:
        return refusal.reason


@pytest.mark.parametrize(
    "page",
    [
        WALL,
        "<p>Request unsuccessful. Incident ID: 77-0815",
        '<iframe src="/_Incapsula_Resource?x=1"></iframe>',
        "<script>window._cf_chl_opt = {}</script>",
        "<title>Access Denied</title><h1>Access Denied</h1>You don't have permission to access this server.",
        "<title>Shop</title><h1>Are you a robot?</h1><div class=g-recaptcha></div>",
        "<title>Shop</title><p>Please verify you are a human to continue.",
        "<title>Shop</title><p>Please complete the CAPTCHA to continue.",
        "<title>Request Rejected</title>The requested URL was rejected. Your support ID is: 123456",
        "<title>Sicherheitsabfrage</title><p>Bitte bestätigen Sie, dass Sie kein Roboter sind.",
        "<title>Attention Required! | Cloudflare</title><h1>Sorry, you have been blocked</h1><p>Ray ID: 8a1f",
        "<title>Making sure you're not a bot!</title><p>Loading...",
    ],
)
def test_walls(page):
    assert verdict(page) == "bot-wall"


@pytest.mark.parametrize(
    "page",
    [
        "<title>Maintenance</title><h1>We’ll be back soon!</h1><p>Sorry for the inconvenience.",
        "<title>Shop</title><p>Briefly unavailable for scheduled maintenance. Check back in a minute.",
        "<title>Shop</title><nav>Home</nav><h2>You’re Temporarily Blocked</h2><p>You’ve been temporarily blocked.",
        "<title>Shop</title>You are being <a href=/login>redirected</a>.",
        "<title>503 Service Temporarily Unavailable</title><h1>Service Unavailable</h1><hr>nginx",
        "<title>Database Error</title><h1>Error establishing a database connection</h1>",
        "<title>Wartungsarbeiten</title><p>Wir sind wegen Wartungsarbeiten in Kürze wieder da.",
    ],
)
def test_outages(page):
    assert verdict(page) == "outage"


@pytest.mark.parametrize(
    "page",
    [
        "<title>Maintenance</title><h1>Maintenance</h1><p>Oil the chain once a month, and keep the tyres pumped up.",
        "<title>Pool</title><h1>The pool</h1><p>The pool is closed for maintenance until Monday.",
        f"<title>Something went wrong</title><h1>Something went wrong</h1><p>Please try again later.{ESSAY * 2}",
    ],
)
def test_pages_that_only_sound_like_outages(page):
    assert verdict(page) is None


@pytest.mark.parametrize(
    "page",
    [
        MISSING,
        "<title>Shop</title><nav>Home</nav><h1>Oops! That page can’t be found.</h1><p>Try a search.",
        "<title>Error 404 (Not Found)</title><p>That is all we know.",
        "<title>404</title><p>The page you are looking for has moved.",
        "<title>Shop</title><h1>404</h1><h2>This page could not be found.</h2>",
        "<title>Shop</title><h2>Page not found</h2><p>Try our offers from Brazil, or go back to the start.",
        "<title>Shop</title><p>Sorry, the page you requested could not be found.",
        "<title>Seite nicht gefunden – Laden</title><h1>Seite nicht gefunden</h1>",
        "<title>Shop: Page Not Found</title><p>We looked everywhere.",
        "<title>404 - Page not found</title><h1>Well, this is embarrassing, isn't it?</h1><p>Go home.",
        f"<h1>Page not found</h1><p>We couldn't find it.{ESSAY}",
    ],
)
def test_pages_that_say_they_were_not_found(page):
    assert verdict(page) == "soft-404"


@pytest.mark.parametrize(
    "page",
    [
        f"<title>404 Not Found - HTTP | Reference</title><h1>404 Not Found</h1>{ESSAY}",
        "<title>How to fix a 404 Page not found error</title><p>Check the link.",
        "<title>Page not found: why links rot</title><p>Half of all links die.",
        '<title>Errors</title><p>Write "Sorry, page not found" on yours.',
        "<title>Peugeot 404</title><h1>Peugeot 404</h1><p>Sorry, it is sold.",
        "<title>404</title><p>The four hundred and fourth entry.",
        f"<title>Access denied</title><h1>Access denied</h1>{ESSAY}",
        '<title>On walls</title><p>Sites now say "Verify you are human" and "Checking your browser".',
        "<title>Just a moment</title><p>A short poem, about the time that it takes to make a cup of tea.",
        "<title>Contact</title><form><textarea></textarea>Please confirm that you are not a robot.</form>",
        '<p>A short note.</p><script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>',
        "<p>Robots built 2000 cars.",
        f"{NOINDEX}<p>Withdrawn.",
    ],
)
def test_pages_that_only_look_so(page):
    assert verdict(page) is None


def test_a_wall_is_a_failed_fetch_and_a_soft_404_retires(webgloss, new_site):
    names = ["walled", "missing", "steady"]
    site = new_site({f"/{name}": html(f"The {name} page is about Brazil.") for name in names})
    site.pages["/"] = html("Home.", *names)
    webgloss.crawl(site.url)
    before, good = webgloss.view(), site.pages["/walled"]
    site.pages |= {"/walled": WALL, "/missing": MISSING}
    assert "bot-wall" in webgloss("recrawl", "--all").stderr
    assert webgloss.view() == {url: record for url, record in before.items() if not url.endswith("missing")}
    assert webgloss.status()["skips"] == {"bot-wall": 1, "soft-404": 1}
    assert "bot-wall" in webgloss.lines("status", "--by-host", "--json")[0]["blocked"]
    site.pages["/walled"] = Answer(good)
    webgloss("recrawl", "--all")
    assert webgloss.lines("status", "--by-host", "--json")[0]["blocked"] is None


def test_the_same_holds_in_an_archive(webgloss, tmp_path):
    later = {"walled": WALL, "missing": MISSING, "shell": '<div id="app"></div><script src="a.js"></script>'}
    records = [response(f"https://example.org/{name}", html("In Brazil.")) for name in ("walled", "missing")]
    records += [response(f"https://example.org/{name}", page, "2026-02-01T00:00:00Z") for name, page in later.items()]
    assert "--render auto" in webgloss("ingest", write_warc(tmp_path / "a.warc", *records), *QUICK).stderr
    assert {url: entities(page) for url, page in webgloss.view().items()} == {"https://example.org/walled": ["brazil"]}
    assert webgloss.status()["skips"] == {"bot-wall": 1, "soft-404": 1, "needs-scripts": 1}
