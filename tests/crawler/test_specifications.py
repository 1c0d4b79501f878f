import socket
import ssl
import time
from datetime import UTC, datetime

import certifi
import pytest

from support.sites import Answer, html
from webgloss.crawler.admission import stated_type
from webgloss.crawler.feeds.entries import Entry
from webgloss.crawler.fetching.agents import USER_AGENT, product_token
from webgloss.crawler.fetching.connections import trusted_authorities
from webgloss.crawler.fetching.robots import Rules
from webgloss.crawler.frontier.schedule import interval, observe
from webgloss.crawler.urls import resolve
from webgloss.schemas.crawling import DAY, ChangeHistory, RevisitInterval

ACME = "Mozilla/5.0 (compatible; AcmeBot/1.0; +https://acme.example/bot)"


@pytest.mark.parametrize(
    "agent",
    [
        ACME,
        "AcmeBot",
        "acmebot/2 (+https://example.org/webgloss)",
        "Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko; compatible; AcmeBot/1.0) Chrome/120 Safari/537.36",
        "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/120.0 AcmeBot/1.0",
        "Mozilla/5.0 (AcmeBot; bots@example.org)",
    ],
)
def test_our_name_within_a_user_agent(agent):
    assert product_token(agent) == "acmebot"


@pytest.mark.parametrize(
    ("name", "agent", "is_ours"),
    [
        ("webgloss/1.0", USER_AGENT, True),
        ("WebGloss # us", USER_AGENT, True),
        ("* # all", USER_AGENT, True),
        ("web", USER_AGENT, False),
        ("webgloss-news", USER_AGENT, False),
        ("us", USER_AGENT, False),
        ("AcmeBot", ACME, True),
        ("Mozilla", ACME, False),
        ("webgloss", ACME, False),
    ],
)
def test_the_groups_of_robots_txt_that_are_ours(name, agent, is_ours):
    rules = Rules.parse(f"User-agent: other\rUser-agent: {name}\rDisallow: /a\rCrawl-delay: 2", agent)
    assert (rules.allows("https://example.org/a"), rules.delay) == ((False, 2) if is_ours else (True, 0))


def test_a_system_without_authorities_gets_mozillas(monkeypatch, tmp_path):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "missing"))
    assert trusted_authorities() == {"SSL_CERT_FILE": certifi.where()}
    assert ssl.create_default_context(cafile=certifi.where()).get_ca_certs()


@pytest.mark.parametrize(
    ("href", "path"),
    [
        ("b.html", "/web/2020/https://x/a/b.html"),
        ("./b/../c?q=//", "/web/2020/https://x/a/c?q=//"),
        ("..", "/web/2020/https://x/"),
        ("?page=2", "/web/2020/https://x/a/?page=2"),
        ("/web/https://x/./b", "/web/https://x/b"),
        ("//example.org/a//b", "/a//b"),
        ("../../../../../../../b", "/b"),
    ],
)
def test_empty_segments_stay(href, path):
    assert resolve("https://example.org/web/2020/https://x/a/", href) == f"https://example.org{path}"


@pytest.mark.parametrize(
    ("header", "stated"),
    [
        ("text/html, text/html", "text/html"),
        ("text/html; charset=gbk, text/html", "text/html; charset=gbk"),
        ("text/plain; charset=gbk\ntext/html\n*/*", "text/html"),
        ('text/html; name="a,b/c"', 'text/html; name="a,b/c"'),
    ],
)
def test_repeated_content_types(header, stated):
    assert stated_type(header) == stated


def test_a_bare_date_means_the_latest_moment_of_that_day():
    noon = datetime(2026, 5, 2, 12, tzinfo=UTC).timestamp()
    stamps = ("2026-05-01", "2026-05-02", "2026-05-02T00:00:00Z", "2026-05-09")
    hours = [round((Entry("", modified=stamp).modified_at(noon) - noon) / 3600) for stamp in stamps]
    assert hours == [-12, 0, -12, 156]


def test_visits_that_find_no_change_never_shorten_the_interval():
    history, waits = ChangeHistory(), [DAY]
    for seconds in (5, 5, 60, DAY, 5, 2 * DAY):
        history = observe(history, seconds, changed=False)
        waits.append(interval(history, RevisitInterval()))
    assert waits == sorted(waits)
    assert waits[-1] > DAY


def test_what_servers_really_send(webgloss, new_site):
    def gate(cookie, elsewhere):
        return lambda handler: html("Inside.") if cookie in handler.headers.get("Cookie", "") else elsewhere

    def handing_out(cookie, location):
        return Answer(status=302, headers={"Location": location, "Set-Cookie": f"{cookie}; Path=/"})

    other = new_site({"/": html("Another site.", "a"), "/a": html("More.")})
    pages = {
        "/spaces": Answer(
            html("Odd headers."), headers={"X Powered By": "x", "Vary ": "y"}, type="text/html, text/html"
        ),
        "/refresh": Answer("", headers={"Refresh": "0; URL='/refreshed'"}, type=None),
        "/frame": '<h1>Catalogue</h1><iframe src="framed"></iframe>',
        "/hidden": html("Not for us.", head='<meta name="AcmeBot" content="noindex">'),
        "/tagged": Answer(html("Nor this."), headers={"X-Robots-Tag": "acmebot: noindex"}),
        "/at-once": gate("a=1", handing_out("a=1", "/at-once")),
        "/roundabout": gate("b=1", Answer(status=302, headers={"Location": "/gate"})),
        "/never": handing_out("c=1", "/never"),
    }
    today = time.strftime("%Y-%m-%d", time.gmtime())
    site = new_site(pages | {"/": html("Home.", *pages), "/gate": handing_out("b=1", "/roundabout")})
    site.pages |= {
        "/refreshed": html("Arrived."),
        "/framed": html("Framed."),
        "/robots.txt": Answer("Sitemap: /map.xml", type="text/plain"),
        "/map.xml": Answer(
            f"<urlset><url><loc>/framed</loc><lastmod>{today}</lastmod></url></urlset>", type="text/xml"
        ),
    }
    webgloss.crawl(site.url, other.url, "--user-agent", ACME)
    stored = {url.removeprefix(site.url) for url in webgloss.view() if url.startswith(f"{site.url}/")}
    assert stored == {"/", "/spaces", "/refreshed", "/frame", "/framed", "/at-once", "/roundabout"}
    assert webgloss.status()["skips"] == {"noindex": 2, "redirect-loop": 1, "not-html": 1}

    site.pages["/framed"] = html("Edited later today.")
    assert "1 changed" in webgloss("recrawl").stderr
    site.pages["/spaces"] = html("Odd headers.", title="Another title")
    assert "0 new, 1 changed, 8 unchanged, in" in webgloss("recrawl", "--all").stderr
    assert not any("cookie" in hit.headers for hit in other.hits)


def test_every_permitted_address_of_a_host_is_tried(webgloss, new_site, tmp_path):
    site = new_site({"/": html("At the second address.")}, host="127.0.0.3")
    (tmp_path / "sitecustomize.py").write_text(
        "import socket\n"
        "system = socket.getaddrinfo\n"
        "socket.getaddrinfo = lambda name, *rest: system('127.0.0.4', *rest) + system('127.0.0.3', *rest)\n"
    )
    webgloss.env = {"PYTHONPATH": str(tmp_path)}
    with socket.socket() as closed:
        closed.bind(("127.0.0.4", site.port))
        webgloss.crawl(f"http://two.test:{site.port}/")
    assert list(webgloss.view()) == [f"http://two.test:{site.port}/"]
