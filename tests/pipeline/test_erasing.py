from datetime import timedelta

import pytest

from support.archives import many_pages, response, write_warc
from support.commands import QUICK, wait_for
from support.erasing import WORD, Secret, traces
from support.printing import PDF, pdf
from support.sites import html
from support.targets import parquet_rows
from webgloss.pipeline.erasing import plan_erasure
from webgloss.pipeline.workspace import Workspace
from webgloss.schemas.changes import Erasure
from webgloss.schemas.timestamps import now
from webgloss.streams.storage.erasures import Erased

HOUR = timedelta(hours=1)


def test_an_erased_page_stays_erased_until_the_order_is_lifted(webgloss, new_site, tmp_path):
    secret, lake = Secret(new_site, tmp_path), tmp_path / "lake"
    webgloss.crawl(secret.site.url)
    webgloss("ingest", secret.archive)
    webgloss("judge", "--import", secret.judgments)
    for command in (("learn",), ("replay",), ("sync", lake)):
        webgloss(*command)
    assert {"model", "contents", "records", "events"} <= traces(webgloss.workspace)

    said = webgloss("prune", "--url", secret.url, "--yes").stdout
    assert "1 learned model, with the 1 judgment" in said
    orders = {order["url"].removeprefix(secret.site.url) for order in webgloss.lines("erasures", "--json")}
    assert orders == {"/secret", "/print", "/amp"}
    secret.try_to_bring_back(webgloss, webgloss)
    webgloss("sync", lake)
    assert set(webgloss.view()) == {row["url"] for row in parquet_rows(lake)} == secret.kept
    assert traces(webgloss.workspace) == set()

    assert "no order on" in webgloss.error("erasures", "--lift", secret.site.host)
    webgloss("erasures", "--lift", secret.url)
    webgloss.crawl(secret.url)
    assert WORD in webgloss.view()[secret.url]["text"]


@pytest.mark.parametrize("named", ["/print", "/amp", "/other"])
def test_the_address_of_a_copy_stands_for_the_page(webgloss, new_site, tmp_path, named):
    secret = Secret(new_site, tmp_path)
    site, printed = secret.site.url, secret.link.replace("text/html", PDF)
    if named == "/print":
        webgloss.crawl(site)  # which stores no copy
    copies = (
        response(f"{site}/text", secret.page, headers=secret.link),
        response(f"{site}/a.pdf", pdf([WORD]), headers=printed),
    )
    other = response(f"{site}/other", secret.site.pages["/other"])
    webgloss("ingest", secret.archive, write_warc(tmp_path / "b.warc", *copies, other), *QUICK)
    plan = plan_erasure(Workspace(webgloss.workspace), [site + named], [])
    page = {"/secret", "/amp", "/text", "/a.pdf", named}
    assert {url.removeprefix(site) for url in plan.erasure.urls} == ({named} if named == "/other" else page)


def test_what_quotes_a_version_that_was_dropped_goes_with_its_page(webgloss, new_site, tmp_path):
    secret = Secret(new_site, tmp_path)
    webgloss("ingest", write_warc(tmp_path / "a.warc", response(secret.url, secret.page)), *QUICK)
    webgloss("judge", "--import", secret.judgments)
    webgloss("learn")
    webgloss("ingest", write_warc(tmp_path / "b.warc", response(secret.url, html("Brazil."), "2026-02-01T00:00:00Z")))
    webgloss("prune", "--keep", 1, "--yes")
    assert WORD in webgloss("judge", "--export").stdout
    webgloss("prune", "--url", secret.url, "--yes")
    assert (traces(webgloss.workspace), "last week" in webgloss("judge", "--export").stdout) == (set(), True)


def test_a_host_takes_in_its_subdomains_and_an_order_needs_no_page(webgloss, tmp_path):
    hosts = ("shop.test", "www.shop.test:8080", "myshop.test", "later.test")
    pages = [response(f"https://{host}/a", html("Brazil.")) for host in hosts]
    webgloss("ingest", write_warc(tmp_path / "a.warc", *pages[:3]), *QUICK)
    said = webgloss("prune", "--host", "Shop.test", "--yes").stdout
    assert ("www.shop.test:8080" in said, "myshop" in said) == (True, False)
    webgloss("prune", "--host", "later.test", "--yes")
    assert "3 erased" in webgloss("ingest", write_warc(tmp_path / "b.warc", *pages)).stderr
    assert list(webgloss.view()) == ["https://myshop.test/a"]
    assert "under the one on shop.test" in webgloss.error("erasures", "--lift", "https://shop.test/a")
    assert "later.test" in webgloss("erasures").stdout


@pytest.mark.parametrize(
    ("url", "hours", "is_covered"),
    [("https://shop.test:81/", -1, True), ("https://shop.test/", 1, False), ("https://www.shop.test/", -1, False)],
)
def test_an_order_of_the_second_release_keeps_its_meaning(url, hours, is_covered):
    at = now() - 2 * HOUR
    erased = Erased([Erasure(at=at, hosts=("shop.test",))])
    assert (erased.covers(url, at + hours * HOUR), erased.standing(url)) == (is_covered, None)


def test_a_lifting_ends_only_the_orders_that_it_names():
    ours, theirs = (Erasure(at=now() - n * HOUR, action="erase", urls=("x:a",)) for n in (1, 2))
    lifting = Erasure(at=now(), action="lift", urls=("x:a",), lifts=(theirs.at,))
    assert Erased([ours, theirs, lifting]).standing("x:a").erasure == ours
    lifted = Erased([theirs, lifting])
    assert [lifted.covers("x:a", theirs.at, lifting.at + n * HOUR) for n in (-1, 1)] == [True, False]


def test_prune_says_that_it_waits_for_a_reader(webgloss, tmp_path):
    webgloss("ingest", many_pages(tmp_path / "a.warc", 2), *QUICK)
    reader = Workspace(webgloss.workspace).archive.view()
    next(reader)
    prune = webgloss.start("prune", "--url", "https://example.org/1", "--yes", forked=True)
    wait_for(lambda: "s so far" in prune.log.read_text())
    assert prune.poll() is None
    reader.close()
    assert prune.wait(60) == 0
