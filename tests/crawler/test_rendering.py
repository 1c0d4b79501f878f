import json
import shutil
import socket

import pytest

from support.commands import QUICK, entities
from support.needs import require
from support.sites import Answer, html, redirect


@pytest.fixture
def chromium():
    require(shutil.which("chromium"), "Chromium (apt install chromium)")


def app(script="", src=None):
    source = f'<script src="{src}"></script>' if src else ""
    show = "const show = text => document.getElementById('app').innerHTML = text;"
    return f'<title>App</title><div id="app">Loading…</div><script>{show}</script>{source}<script>{script}</script>'


def script(code):
    return Answer(code, type="text/javascript")


def mentions(webgloss, site):
    return {url.removeprefix(site.url): entities(page) for url, page in webgloss.view().items()}


def reasons(webgloss, site):
    return {
        skip["url"].removeprefix(site.url): skip["reason"] for skip in webgloss.lines("status", "--skips", "--json")
    }


def test_without_a_browser_embedded_text_and_feeds_stand_in(webgloss, new_site):
    def feed(text):
        return f"""<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
            <item><link>/hop</link><pubDate>Tue, 03 Jun 2014 23:30:00 -0500</pubDate><description>Short.</description>
            <content:encoded><![CDATA[<p>{text}</p>]]></content:encoded></item>
            <item><link>/plain</link><pubDate>4 Jun 2014 10:00 GMT</pubDate><description>A Porsche.</description></item>
            <item><link>/dated</link><pubDate>4 Jun 2014 10:00 GMT</pubDate></item></channel></rss>"""

    def embedding(text):
        return f'<script type="application/ld+json">{json.dumps({"articleBody": text})}</script>{app()}'

    site = new_site(
        {
            "/": html(
                "Home.", "shell", "data", "plain", head='<link rel="alternate" type="application/rss+xml" href="feed">'
            ),
            "/feed": Answer(feed("We flew to Brazil."), type="application/rss+xml"),
            "/hop": redirect("/post", 302),
            "/post": app(),
            "/shell": app(),
            "/data": embedding("We drove to Coventry."),
            "/plain": html("In the Pantanal."),
            "/dated": html("Dated.", head='<meta name="date" content="2001-02-03">'),
        }
    )
    assert "--render auto" in webgloss.crawl(site.url).stderr
    expected = {"/": [], "/post": ["brazil"], "/data": ["coventry"], "/plain": ["pantanal"], "/dated": []}
    assert mentions(webgloss, site) == expected
    assert reasons(webgloss, site) == {"/shell": "needs-scripts"}
    days = [webgloss.view()[site.url + path]["published"] for path in ("/post", "/plain", "/dated")]
    assert days == ["2014-06-03", "2014-06-04", "2001-02-03"]
    assert "needs-scripts" in webgloss("annotate", f"{site.url}/shell", *QUICK[:4]).stderr

    site.pages["/data"] = embedding("We drove a Porsche.")
    assert "0 new, 1 changed, 4 unchanged" in webgloss("recrawl", "--all").stderr


def test_a_budget_ends_the_crawl_of_a_site_that_is_all_shells(webgloss, new_site):
    site = new_site({"/": html("Home.", *range(20)), "/robots.txt": ""}, fallback=app())
    webgloss.crawl(site.url, "--max-pages", 4)
    assert len(site.paths) == 4


def test_auto_renders_just_the_pages_that_need_it(chromium, webgloss, new_site, monkeypatch):
    component = """customElements.define('x-card', class extends HTMLElement { connectedCallback() {
        this.attachShadow({mode: 'open'}).innerHTML = '<p>We drove to <slot></slot> today.</p>' } })"""
    pages = {
        "/data": app(src="/old.js"),
        "/late": app("setTimeout(() => show('<p>We drove a Porsche.</p>'), 1500)"),
        "/routes": app("show(location.hash ? '<p>In the Pantanal.</p>' : '<a href=\"#/trip?id=top\">Trip</a>')"),
        "/leaves": app("location.href = '/static'"),
        "/shadow": app(f"{component}; show('<x-card>Coventry</x-card>')"),
    }
    site = new_site(pages | {"/": html("Home.", *pages), "/old.js": redirect("/app.js")})
    site.pages |= {
        "/app.js": script("fetch('/text').then(reply => reply.text()).then(show)"),
        "/text": "<p>We flew to Brazil.</p><img src=/photo.jpg>",
        "/static": html("Steady words.", head='<script src="/never.js"></script>'),
    }
    webgloss.crawl(site.url)
    assert set(reasons(webgloss, site).values()) == {"needs-scripts"}
    webgloss.crawl(site.url, "--render", "auto")
    expected = {"/": [], "/data": ["brazil"], "/late": ["porsche"], "/routes": [], "/routes#/trip": ["pantanal"]}
    assert mentions(webgloss, site) == expected | {"/static": [], "/shadow": ["coventry"]}
    assert reasons(webgloss, site) == {}
    assert not {"/never.js", "/photo.jpg"} & set(site.paths)

    site.pages["/text"] = "<p>We drove to Coventry.</p>"
    assert "0 new, 1 changed, 6 unchanged" in webgloss("recrawl", "--all").stderr
    monkeypatch.setenv("WEBGLOSS_BROWSER", "no-such-browser")
    webgloss("replay", "--filter", "fast", "--workers", 1)
    assert mentions(webgloss, site)["/data"] == ["coventry"]
    assert "WEBGLOSS_BROWSER" in webgloss.error("crawl", site.url, "--render", "auto")


def test_preloaded_data_redirected_modules_and_an_outage_of_the_data(chromium, webgloss, new_site):
    api = new_site({"/text": Answer("We flew to Brazil for a week.", headers={"Access-Control-Allow-Origin": "*"})})
    loads = f"""fetch('/count'); fetch('{api.url}/text').then(reply => reply.ok ? reply.text() : 'Sorry, the trips cannot be shown.').then(show)"""
    site = new_site(
        {
            "/preloads": '<link rel=preload as=fetch crossorigin href="/text"><link rel=prefetch href="/never"><link rel=preload as=image href="/never">'
            + app("fetch('/text').then(reply => reply.text()).then(show)"),
            "/text": "We drove to Coventry for a week.",
            "/module": app() + '<script type=module src="/latest.js"></script>',
            "/latest.js": redirect("/v2/app.js", 302),
            "/v2/app.js": script("import {text} from './words.js'; show(text)"),
            "/v2/words.js": script("export const text = 'We drove a Porsche for a week.'"),
            "/loads": app(loads),
            "/moves": app("history.replaceState(0, '', '/en/home'); show('<a href=next>Next</a>')"),
            "/en/next": html("In the Pantanal."),
            "/count": Answer(status=503),
        }
    )
    webgloss.crawl(*(site.url + path for path in ("/preloads", "/module", "/loads", "/moves")), "--render", "auto")
    expected = {
        "/preloads": ["coventry"],
        "/module": ["porsche"],
        "/loads": ["brazil"],
        "/moves": [],
        "/en/next": ["pantanal"],
    }
    assert (mentions(webgloss, site), "/never" in site.paths) == (expected, False)
    api.pages["/text"].status = 503
    webgloss("recrawl", "--all")
    assert (mentions(webgloss, site), reasons(webgloss, site)) == (expected, {"/loads": "http-503"})


def test_the_browser_obeys_the_crawlers_rules(chromium, webgloss, new_site):
    with socket.create_server(("127.0.0.2", 0)) as private, socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.2", 0))
        address, stun = (f"127.0.0.2:{each.getsockname()[1]}" for each in (private, datagrams))
        attempts = f"""
            fetch('http://{address}/').catch(() => 0); fetch('/hop').catch(() => 0); fetch('/closed/data').catch(() => 0);
            new WebSocket('ws://{address}/'); new EventSource('http://{address}/'); navigator.sendBeacon('http://{address}/');
            new Worker(URL.createObjectURL(new Blob(["fetch('http://{address}/'); new WebSocket('ws://{address}/')"])));
            window.open('http://{address}/');
            try {{ const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{stun}'}}]}});
                   peer.createDataChannel(''); peer.setLocalDescription() }} catch {{}}
            show('<p>We flew to Brazil.</p><iframe src="http://{address}/"></iframe><link rel=preconnect href="http://{address}/">'
                 + '<link rel=prefetch href="http://{address}/">')"""
        pages = {
            "/tries": app(attempts),
            "/forbidden": app(src="/closed/app.js"),
            "/heavy": app(src="/large.js"),
            "/swells": app("show('<p>' + 'word '.repeat(10000))"),
            "/hangs": app("for (;;);"),
            "/polls": app("show('<p>We drove a Porsche to the coast.</p>'); setInterval(() => fetch('/'), 300)"),
            "/added": html("Static words.") + "<script>document.body.append('We drove to Coventry.')</script>",
        }
        site = new_site(pages | {"/": html("Home.", *pages), "/hop": redirect(f"http://{address}/")})
        site.pages |= {
            "/robots.txt": Answer("User-agent: *\nDisallow: /closed", type="text/plain"),
            "/large.js": script("show('<p>Too large.</p>')" + " " * 30_000),
        }
        # On a site of its own, so that the two time-outs pass side by side.
        restless = (
            new_site({"/restless": app("setInterval(() => document.body.append('more '), 50)")}).url + "/restless"
        )
        webgloss.crawl(site.url, restless, "--render", "always", "--fetch-timeout", 8, "--max-page-bytes", 20_000)
        for listener, take in ((private, private.accept), (datagrams, lambda: datagrams.recv(1))):
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                take()
    assert mentions(webgloss, site) == {"/": [], "/tries": ["brazil"], "/polls": ["porsche"], "/added": ["coventry"]}
    assert reasons(webgloss, site) == {
        "/forbidden": "render-empty",
        "/heavy": "render-empty",
        "/swells": "too-large",
        "/hangs": "time-out",
        restless: "time-out",
    }
    assert "/hop" in site.paths
    assert not [path for path in site.paths if path.startswith("/closed")]
    assert {hit.headers["user-agent"].partition("/")[0] for hit in site.hits} == {"webgloss"}
