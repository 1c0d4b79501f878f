import gzip
import json
import random
import socket
import string
import time

from support.archives import response, write_warc
from support.commands import QUICK, entities, wait_for
from support.sites import Answer, chain_of_pages, html, redirect


def xml(body):
    return Answer(f'<?xml version="1.0"?>\n{body}', type="application/xml")


def skips(webgloss):
    return {loss["url"].rpartition("/")[2]: loss["reason"] for loss in webgloss.lines("status", "--skips", "--json")}


def test_a_crawl_follows_links_on_its_host_and_sums_up(webgloss, new_site):
    other = new_site({"/": html("Elsewhere.")})
    links = [
        "a?utm_source=x#top",
        "/dir/../a",
        "/b;jsessionid=F00",
        other.url,
        "mailto:x@example.org",
        "/old",
        "/a.zip",
    ]
    site = new_site(
        {
            "/": html("We flew to Brazil.", *links, "/missing", "/image", "/unlisted"),
            "/a": html("A Porsche in Coventry.", "c", head='<base href="/deep/">'),
            "/b": Answer("Plain words\r\nabout Brazil.", type="text/plain"),
            "/deep/c": html("The end.", "/never", head='<meta name="robots" content="nofollow">'),
            "/old": redirect("/new"),
            "/new": html("It moved to the Pantanal."),
            "/image": Answer(b"\x89PNG" * 1000, type="image/png"),
            "/unlisted": Answer(html("Not for the index."), headers={"X-Robots-Tag": "noindex"}),
        }
    )
    summary = webgloss.crawl(site.host, "--user-agent", "studybot/2 (+https://example.org)").stderr
    view = webgloss.view()
    assert set(view) == {site.url + path for path in ("/", "/a", "/b", "/deep/c", "/new")}
    assert entities(view[f"{site.url}/a"]) == ["porsche", "coventry"]
    assert view[f"{site.url}/b"]["text"] == "Plain words\r\nabout Brazil."
    assert len(site.paths) == len(set(site.paths))
    assert other.hits == []
    assert {hit.headers["user-agent"] for hit in site.hits} == {"studybot/2 (+https://example.org)"}
    assert skips(webgloss) == {"missing": "http-404", "image": "not-html", "a.zip": "not-html", "unlisted": "noindex"}
    for words in ("5 new", "5 mentions", "Brazil 2", "not-html 2", "webgloss-data"):
        assert words in summary
    assert "Nothing was left to fetch" in webgloss.crawl(site.host).stderr


def test_a_larger_scope_goes_on_from_a_smaller_one(webgloss, new_site):
    site = new_site(chain_of_pages(12))
    webgloss.crawl(site.url, "--depth", 1)
    assert site.paths == ["/", "/p1", "/p2"]
    assert site.hits[0].headers["user-agent"].startswith("webgloss/")
    webgloss.crawl(site.url, "--max-pages", 5, "--exclude", "p3$")
    assert site.paths[3:] == ["/p4", "/p5"]
    webgloss.crawl(site.url, "--include", "/p[3-7]$")
    assert sorted(site.paths[5:]) == ["/p3", "/p6", "/p7"]


def test_a_new_seed_brings_its_links_nearer_and_a_new_exclusion_ends_revisits(webgloss, new_site):
    site = new_site(
        {"/": html("Home.", "/docs/", "/b"), "/docs/": html("Docs.", "a"), "/docs/a": html("A."), "/b": html("B.")}
    )
    webgloss.crawl(site.url, "--depth", 1)
    webgloss.crawl(f"{site.url}/docs/", "--depth", 1, "--exclude", "/b$")
    assert f"{site.url}/docs/a" in webgloss.view()
    webgloss("recrawl", "--all", "--delay", 0)
    assert (site.paths.count("/b"), site.paths.count("/docs/a"), webgloss.status()["versions"]) == (1, 2, 4)


def test_pages_that_only_look_like_something_else(webgloss, new_site):
    pages = {
        "/licence": "<HTML><BODY><!-- <rdf:RDF xmlns='x'> --><P>Licensed.",
        "/drawing": "<!doctype html><svg><metadata><rdf:RDF ></rdf:RDF></metadata></svg><p>Drawn.",
        "/notes": Answer("Atom's root is <feed>.", type="text/plain"),
        "/wiki/Node.js": html("Not a script."),
        "/review/shop.com.au": html("Not a sound."),
        "/guarded": Answer(html("Not broken."), headers={"Content-Security-Policy": "a" * 30_000}),
        "/shop": redirect("/shop?PHPSESSID=abc", 302),
    }
    site = new_site(pages | {"/shop?PHPSESSID=abc": html("The shop."), "/listed": html("Listed.")})
    site.pages |= {"/": html("Home.", *pages), "/sitemap.txt": Answer(f"{site.url}/listed\r\n", type="text/plain")}
    webgloss.crawl(site.url, f"{site.url}/sitemap.txt")
    assert set(webgloss.view()) == {site.url + path for path in (*pages, "/", "/listed")}


def test_budgets_in_all_and_for_each_host(new_webgloss, new_site, tmp_path):
    sites = [new_site(chain_of_pages(9)) for _ in range(3)]
    seeds = tmp_path / "seeds.txt"
    seeds.write_text("\n".join(site.url for site in sites))
    first, second = new_webgloss(), new_webgloss()
    first.crawl("--seeds", seeds, "--max-pages-per-host", 2)
    assert [host["pages"] for host in first.lines("status", "--by-host", "--json")] == [2, 2, 2]
    second.crawl("--seeds", seeds, "--max-pages", 7)
    assert second.status()["urls"] == 7


def test_sitemaps_and_feeds(webgloss, new_site):
    site = new_site(
        {f"/{name}": html(f"The page called {name}.") for name in ("", "one", "two", "rss-item", "atom-entry")}
    )
    space = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
    urls = f"<urlset {space}><url><loc> {site.url}/one </loc></url><url><loc>{new_site().url}/x</loc></url></urlset>"
    laughs = '<!DOCTYPE urlset [<!ENTITY a "ha"><!ENTITY b "&a;&a;&a;">]><urlset><url><loc>&b;</loc></url></urlset>'
    maps = "".join(
        f"<sitemap><loc>{site.url}/{name}</loc></sitemap>" for name in ("map.xml.gz", "map.txt", "laughs.xml")
    )
    site.pages |= {
        "/robots.txt": Answer(f"Sitemap: {site.url}/index.xml", type="text/plain"),
        "/": html("Home.", head='<link rel="alternate" type="application/rss+xml" href="/rss">'),
        "/index.xml": xml(f"<sitemapindex {space}>{maps}</sitemapindex>"),
        "/map.xml.gz": Answer(gzip.compress(urls.encode()), type="binary/octet-stream"),
        "/map.txt": Answer(f"{site.url}/two\n", type="text/plain"),
        "/laughs.xml": xml(laughs),
        "/rss": xml(f'<rss version="2.0"><channel><item><link>{site.url}/rss-item</link></item></channel></rss>'),
        "/atom": xml(
            '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/no"/><link href="/atom-entry"/></entry></feed>'
        ),
    }
    webgloss.crawl(site.url, f"{site.url}/atom", "--depth", 1)
    assert set(webgloss.view()) == {f"{site.url}/{name}" for name in ("", "one", "two", "rss-item", "atom-entry")}
    assert skips(webgloss) == {"x": "out-of-scope", "laughs.xml": "xml-entities"}


def test_a_seeded_feeds_entries_are_fetched_from_any_host_and_lead_no_further(webgloss, new_site):
    private, home = new_site({"/p": html("Private.")}, host="127.0.0.2"), new_site()
    away = new_site({f"/{name}": html(f"Story {name}.", "/more", f"{home.url}/more") for name in ("a", "b", "c", "no")})
    away.pages |= {"/": html("Front.", "/a"), "/more": html("More.")}
    watched = new_site({"/": html("Front.", "/d", "/e"), "/d": html("Story d.", "/e"), "/f": html("Story f.", "/g")})
    webgloss.crawl(watched.url, "--max-pages", 1, "--depth", 0)
    entries = (
        f"{away.url}/a",
        "/hop",
        "/short",
        f"{away.url}/no",
        f"{private.url}/p",
        f"{watched.url}/d",
        f"{watched.url}/f",
    )
    feed = {"version": "https://jsonfeed.org/version/1.1", "items": [{"url": url} for url in entries]}
    home.pages |= {
        "/feed": Answer(json.dumps(feed), type="application/feed+json"),
        "/hop": redirect(f"{away.url}/b", 302),
        "/short": html("Wait.", head=f'<meta http-equiv="refresh" content="0; url={away.url}/c">'),
    }
    webgloss.crawl(f"{home.url}/feed", "--exclude", "/no$")
    assert (sorted(away.paths), sorted(watched.paths)) == (["/a", "/b", "/c"], ["/", "/d", "/f"])
    assert (private.hits, "/more" in home.paths, skips(webgloss)) == (
        [],
        False,
        {"p": "private-address", "short": "redirect-page"},
    )
    webgloss.crawl(away.url)
    assert f"{away.url}/more" in webgloss.view()


def test_a_seed_that_redirects_brings_the_new_host_into_scope(webgloss, new_site):
    outside = new_site({"/out": html("Outside.")})
    moved = new_site(
        {"/": html("Home.", "/a", "/away"), "/a": html("Inside."), "/away": redirect(f"{outside.url}/out")}
    )
    webgloss.crawl(new_site({"/": redirect(moved.url)}).url)
    assert set(webgloss.view()) == {f"{moved.url}/", f"{moved.url}/a"}
    assert outside.hits == []
    assert skips(webgloss) == {"out": "out-of-scope"}


def test_the_sitemaps_of_the_site_that_a_root_redirects_to(webgloss, new_site):
    moved, outside = new_site({"/en/": html("Home."), "/listed": html("Listed.")}), new_site()
    moved.pages["/robots.txt"] = f"Sitemap: {moved.url}/map.xml\nSitemap: {outside.url}/cdn.xml"
    moved.pages["/map.xml"] = xml(f"<urlset><url><loc>{moved.url}/listed</loc></url></urlset>")
    webgloss.crawl(
        new_site({"/": redirect(f"{moved.url}/en/"), "/robots.txt": redirect(f"{moved.url}/robots.txt")}).url
    )
    assert set(webgloss.view()) == {f"{moved.url}/en/", f"{moved.url}/listed"}
    assert skips(webgloss) == {"cdn.xml": "out-of-scope"}


def test_addresses_are_requested_in_the_bytes_that_the_site_meant(webgloss, new_site):
    home = html("Привет.", "/utf-8", "/latin-1", "/я?q=я").encode("cp1251")
    meant = ["/caf%C3%A9", "/na%EFve", "/%D1%8F?q=%FF"]
    site = new_site(dict.fromkeys(meant, html("Found.")))
    site.pages |= {
        "/": Answer(home, type="text/html; charset=windows-1251"),
        "/utf-8": redirect("/café".encode().decode("latin-1")),
        "/latin-1": redirect("/naïve"),
    }
    webgloss.crawl(site.url)
    assert set(webgloss.view()) == {site.url + path for path in ("/", *meant)}


def test_servers_that_misbehave_cost_one_page_each(webgloss, new_site):
    def drip(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        for _ in range(100):
            handler.wfile.write(b"x")
            time.sleep(0.1)

    def endless(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n")
        for _ in range(1000):
            handler.wfile.write(b"x" * 65536)

    bad = {
        "drip": (drip, "time-out"),
        "hang": (lambda handler: time.sleep(5), "time-out"),
        "endless": (endless, "too-large"),
        "loop": (redirect("/loop2", 302), None),
        "loop2": (redirect("/loop", 302), "redirect-loop"),
        "short": (Answer("<p>Cut", headers={"Content-Length": 5000, "Connection": "close"}), "cut-off"),
        "huge": (Answer("x", headers={"Content-Length": 10**10}), "too-large"),
        "bomb": (Answer(gzip.compress(b" " * 50_000_000), headers={"Content-Encoding": "gzip"}), "too-large"),
        "not-gzip": (Answer("plain", headers={"Content-Encoding": "gzip"}), "undecodable"),
        "binary": (Answer(bytes(range(256)) * 20), "undecodable"),
        "broken": (Answer(status=500), "http-500"),
        "hangs-up": (lambda handler: None, "fetch-failed"),
        "nowhere": (Answer(status=302), "bad-redirect"),
    }
    site = new_site({f"/{name}": answer for name, (answer, _) in bad.items()})
    site.pages |= {
        "/": html("Home.", *(name for name in bad if name != "loop2"), "last"),
        "/last": Answer(html("Brazil, with no content type."), type=None),
    }
    webgloss.crawl(site.url, "--fetch-timeout", 1.5, "--max-page-bytes", 1_000_000)
    assert set(webgloss.view()) == {f"{site.url}/", f"{site.url}/last"}
    assert skips(webgloss) == {name: reason for name, (_, reason) in bad.items() if reason}


def test_traps_end_by_themselves(webgloss, new_site):
    def endless(handler):
        path, _, query = handler.path.partition("?")
        if path == "/calendar":
            year, month = map(int, query.removeprefix("month=").split("-"))
            name = time.strftime("%B", (year, month, 1, 0, 0, 0, 0, 1, 0))
            saying = "".join(random.choices(string.ascii_lowercase, k=20))
            return html(
                f"No events in {name} {year}.", f"?month={year + month // 12}-{month % 12 + 1:02}", footer=saying
            )
        if path == "/shop":
            return html("The shop.", f"/shop?visitor={time.time_ns():x}")
        return html(f"A folder at {path}.", "deeper/")

    site = new_site(
        {"/": html("Home.", f"/calendar?month={time.gmtime().tm_year - 10}-01", "/shop", "/files/"), "/robots.txt": ""},
        fallback=endless,
    )
    webgloss.crawl(site.url)
    visits = {start: sum(path.startswith(start) for path in site.paths) for start in ("/calendar", "/shop", "/files")}
    assert visits == {"/calendar": 102, "/shop": 52, "/files": 4}
    assert webgloss.status()["skips"] == {"trap": 3}


def test_a_session_parameter_goes_only_where_it_makes_no_difference(webgloss, new_site):
    talks = [f"/talk?session=spring-panel-{year}" for year in range(2031, 2036)]
    plain = ["/", "/a", "/b", "/clock", "/strict", "/barred"]

    def page(handler):
        path, _, query = handler.path.partition("?")
        session = f"?sid={random.getrandbits(127) | 1 << 127:x}"
        if path == "/talk":
            return html(f"The talk of {query[-4:] or 2030}.")
        if path == "/strict" and not query:
            return redirect(path + session, 302)
        clock = time.time_ns() if path == "/clock" else ""
        return html(f"This is {path}. {clock}", *(each + session for each in plain), *talks)

    site = new_site({"/robots.txt": "User-agent: *\nDisallow: /barred?"}, fallback=page)
    webgloss.crawl(site.url)
    assert set(webgloss.view()) == {site.url + path for path in (*plain, *talks)}
    assert sum(path.startswith("/a") for path in site.paths) == 4

    duplicate = site.url + next(path for path in site.paths if path.startswith("/a?"))
    webgloss("prune", "--url", duplicate, "--yes")
    webgloss("recrawl", "--all", "--workers", 1)
    webgloss(
        "ingest", write_warc(webgloss.folder / "a.warc", response(f"{site.url}/a?sid={'1' * 20}", html("This is /a. ")))
    )
    assert not [url for url in webgloss.view() if url.startswith(f"{site.url}/a")]


def test_a_site_that_is_down_is_crawled_by_the_same_command_later(webgloss, new_site):
    site = new_site({"/robots.txt": Answer(status=503, headers={"Retry-After": 0}), "/": html("Brazil.")})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        seeds = site.url, f"127.0.0.1:{closed.getsockname()[1]}"
        assert "robots.txt answers 503" in webgloss.crawl(*seeds).stderr
        assert site.paths == []
        hosts = {host["host"]: host for host in webgloss.lines("status", "--by-host", "--json")}
        assert (hosts[site.host]["queued"], hosts[site.host]["last_success"]) == (1, None)
        assert hosts[seeds[1]]["blocked"] == "connection-refused"

        site.pages["/robots.txt"] = ""
        webgloss.crawl(*seeds)
    assert site.paths == ["/"]
    assert webgloss.status()["skips"] == {"connection-refused": 1}
    assert webgloss("status", "--by-host").stdout.splitlines()[-1].split()[:3] == [site.host, "1", "0"]


def test_readers_work_beside_a_writer_and_a_second_writer_is_told_who_it_is(webgloss, new_site):
    site = new_site(chain_of_pages(1000, lambda: 0.1))
    writer = webgloss.start("crawl", site.url, "--delay", 0, *QUICK, forked=True)
    wait_for(lambda: webgloss.count("annotations") > 3)
    assert wait_for(webgloss.view)
    assert f"held by `webgloss crawl` (process {writer.pid})" in webgloss.error("ingest", __file__)
