"""Each of Scrapy's unsafe defaults, against servers on loopback."""

import re
import ssl
from itertools import pairwise
from pathlib import Path

import pytest
import trustme

from support.commands import QUICK, wait_for
from support.needs import require
from support.sites import Answer, chain_of_pages, html, redirect
from webgloss.crawler.fetching.addresses import is_public


def robots(text):
    return Answer(text, type="text/plain")


def gaps(hits):
    return [later.at - earlier.at for earlier, later in pairwise(hits)]


def test_no_disallowed_url_slips_through_while_robots_txt_loads(webgloss, new_site, tmp_path):
    rules = "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: WebGloss\nDisallow: /private\nAllow: /private/open$\nDisallow: /*.php"
    site = new_site({"/robots.txt": redirect("/rules"), "/rules": robots(rules)}, fallback=html("A page."))
    site.pages["/hop"] = redirect("/private/behind-a-redirect")
    paths = [*(f"/private/{n}" for n in range(30)), "/private/open", "/private/open2", "/a.php?x", "/hop", "/public"]
    webgloss.crawl(*(site.url + path for path in paths))
    assert site.paths == ["/rules", "/private/open", "/hop", "/public"]
    assert webgloss.status()["skips"] == {"robots": 33}


def test_a_site_that_forbids_everything_does_not_look_like_a_quiet_one(webgloss, new_site):
    site = new_site({"/robots.txt": robots("User-agent: *\nDisallow: /")})
    webgloss.crawl(site.url)
    assert "robots.txt disallows" in webgloss("status", "--by-host").stdout


def test_requests_keep_their_distance(webgloss, new_site):
    usual = new_site(chain_of_pages(2))
    slow = new_site(chain_of_pages(2) | {"/robots.txt": robots("User-agent: *\nCrawl-delay: 1.5")})
    answers = iter([Answer(status=429, headers={"Retry-After": 3}), html("At last.")])
    busy = new_site({"/": lambda handler: next(answers)})
    closed = new_site({"/": html("Home.", "a", "b")}, fallback=Answer(status=503, headers={"Retry-After": 3600}))
    closed.pages["/robots.txt"] = ""
    seeds = usual.url, slow.url, busy.url, closed.url
    webgloss("crawl", *seeds, *QUICK)
    assert min(gaps(usual.hits)) >= 1
    assert min(gaps(slow.hits)) >= 1.5
    assert gaps(busy.hits)[-1] >= 3
    assert f"{busy.url}/" in webgloss.view()
    assert "answers 503: no request before" in webgloss("crawl", *seeds, *QUICK).stderr
    assert closed.paths == ["/", "/a"]


def test_a_very_long_crawl_delay_gives_a_page_a_run(webgloss, new_site):
    site = new_site(chain_of_pages(3) | {"/robots.txt": robots("User-agent: *\nCrawl-delay: 3600")})
    for _ in range(2):
        assert "asks for a Crawl-delay: no request before" in webgloss.crawl(site.url).stderr
    assert [hit.path for hit in site.hits] == ["/robots.txt", "/"]


def test_local_files_are_never_read(webgloss, new_site, tmp_path):
    secret = tmp_path / "secret.html"
    secret.write_text(html("A secret."))
    site = new_site(
        {"/": html("Home.", secret.as_uri(), "/hop", "data:text/html,secret"), "/hop": redirect(secret.as_uri())}
    )
    webgloss.crawl(site.url)
    assert list(webgloss.view()) == [f"{site.url}/"]
    assert "not an http or https address" in webgloss.error("crawl", secret.as_uri())


def test_private_addresses_only_where_seeded(webgloss, new_site, monkeypatch):
    private, named = new_site({"/": html("Private.")}, host="127.0.0.2"), new_site({"/": html("By name.")})
    seeds = [new_site({"/": redirect(target)}).url for target in (private.url, f"http://localhost:{named.port}/")]
    seeds.append(new_site({"/robots.txt": redirect(f"{private.url}/robots.txt")}).url)
    monkeypatch.setenv("http_proxy", private.url)
    monkeypatch.setenv("no_proxy", "")
    webgloss.crawl(*seeds)
    assert private.hits == named.hits == []
    assert webgloss.status()["skips"] == {"private-address": 3}
    assert "in a private network" in webgloss.error("annotate", seeds[0], *QUICK[:4])
    webgloss.crawl(*seeds, "--allow-private")
    assert private.paths == named.paths == ["/"]


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.0.0.1",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "::1",
        "::ffff:10.0.0.1",
        "fe80::1",
        "fd00::1",
        "64:ff9b::10.0.0.1",
        "2002:a00:1::",
    ],
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


def test_a_public_address():
    assert is_public("93.184.215.14")
    assert is_public("2606:2800:21f:cb07::1")


def test_ipv6_has_the_same_guard(webgloss, new_site):
    try:
        site = new_site({"/": html("Home.", "a"), "/a": html("A.")}, host="::1")
    except OSError:
        pytest.skip("loopback has no IPv6 address")
    webgloss.crawl(new_site({"/": redirect(site.url)}).url)
    assert (site.hits, webgloss.status()["skips"]) == ([], {"private-address": 1})
    webgloss.crawl(site.host)
    assert set(webgloss.view()) == {f"{site.url}/", f"{site.url}/a"}
    assert site.hits[0].headers["host"] == site.host


def test_certificates_are_checked(webgloss, new_site, tmp_path, monkeypatch):
    trusted, unknown = trustme.CA(), trustme.CA()
    sites = []
    for authority, name in ((trusted, "localhost"), (trusted, "another.example"), (unknown, "localhost")):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert(name).configure_cert(context)
        sites.append(new_site({"/": html("Over TLS.")}, tls=context))
    trusted.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    webgloss.crawl(*(f"https://localhost:{site.port}" for site in sites))
    assert [site.paths for site in sites] == [["/"], [], []]
    assert webgloss.status()["skips"] == {"bad-certificate": 2}


def test_the_crawler_listens_on_no_port(webgloss, new_site):
    require(Path("/proc/net/tcp").exists(), "Linux's /proc")
    site = new_site(chain_of_pages(1000, lambda: 0.1))
    crawler = webgloss.start("crawl", site.url, "--delay", 0, *QUICK)
    wait_for(lambda: len(site.paths) > 2)
    sockets = {
        n for fd in Path(f"/proc/{crawler.pid}/fd").iterdir() for n in re.findall(r"socket:\[(\d+)", str(fd.resolve()))
    }
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    states = [row[3] for row in rows if row[9] in sockets]
    assert states, "its connection to the site should show"
    assert "0A" not in states
