import time

from support.commands import entities, wait_for
from support.sites import Answer, html, redirect
from webgloss.crawler.frontier.schedule import back_off, bounds_for, interval, observe
from webgloss.schemas.crawling import DAY, HOUR, ChangeHistory, RevisitInterval


def test_versions_visits_and_retirements(webgloss, new_site):
    def conditional(validator, header, value):
        def answer(handler):
            same = handler.headers.get(header) == value
            return (
                Answer(status=304) if same else Answer(html(f"Validated by {validator}."), headers={validator: value})
            )

        return answer

    names = ["news", "clock", "etag", "dated", "deleted", "withdrawn", "moved", "hidden", "down", "visiting"]
    site = new_site({f"/{name}": html(f"The {name} page is about Brazil.") for name in names})
    site.pages |= {
        "/": html("Home.", *names),
        "/clock": lambda handler: html(
            "Steady.", footer=str(time.time()), head=f'<meta name="csrf" content="{time.time()}">'
        ),
        "/etag": conditional("ETag", "If-None-Match", '"v1"'),
        "/dated": conditional("Last-Modified", "If-Modified-Since", "Thu, 01 Jan 2026 00:00:00 GMT"),
    }
    webgloss.crawl(site.url)
    before = webgloss.view()
    then = max(record["fetched_at"] for record in before.values())

    site.pages |= {
        "/": html("Home.", *names, "fresh"),
        "/fresh": html("New."),
        "/news": html("The news is now about a Porsche."),
        "/deleted": Answer(status=404),
        "/withdrawn": Answer(status=410),
        "/moved": redirect("/arrived"),
        "/arrived": html("Here now."),
        "/hidden": html("The hidden page is about Brazil.", head='<meta name="ROBOTS" content="NOINDEX,follow">'),
        "/down": Answer(status=500),
        "/visiting": redirect("/news", 302),
    }
    site.hits.clear()
    webgloss("recrawl")
    assert site.paths == ["/", "/fresh"]

    assert "1 new, 1 changed, 5 unchanged, 4 retired" in webgloss("recrawl", "--all").stderr
    assert next(hit for hit in site.hits if hit.path == "/etag").headers["if-none-match"] == '"v1"'
    view = webgloss.view()
    retired = {f"{site.url}/{name}" for name in ("deleted", "withdrawn", "moved", "hidden")}
    assert before.keys() - view.keys() == retired
    assert {url for url in view if view[url] != before.get(url)} == {
        f"{site.url}/{n}" for n in ("news", "fresh", "arrived")
    }
    records = webgloss.lines("tail", "annotations", "--from-beginning")
    assert len(records) == len(before) + 3 + 4
    assert {record["url"] for record in records if record["gone"]} == retired
    assert webgloss.view("--at", then) == before
    assert webgloss("history", f"{site.host}/news").stdout.splitlines()[1].endswith("+Porsche, -Brazil")
    assert len(webgloss("history", f"{site.url}/clock").stdout.splitlines()) == 1

    site.pages["/deleted"] = html("The deleted page is about Brazil.")
    webgloss("recrawl", "--all")
    assert [line["gone"] for line in webgloss.lines("history", f"{site.url}/deleted", "--json")] == [False, True, False]
    assert len(webgloss.lines("history", f"{site.url}/withdrawn", "--json")) == 2


def test_a_redirect_that_is_turned_around_and_a_refusal_that_passes(webgloss, new_site):
    site = new_site({"/": html("Home.", "a", "b"), "/a": redirect("/a/"), "/a/": html("A."), "/b": html("B.")})
    webgloss.crawl(site.url)
    site.pages |= {"/a/": redirect("/a"), "/a": html("A."), "/b": Answer(status=403)}
    webgloss("recrawl", "--all")
    assert set(webgloss.view()) == {site.url + path for path in ("/", "/a", "/b")}
    assert webgloss.status()["skips"] == {"http-403": 1}
    site.pages["/b"] = html("B.")
    webgloss("recrawl", "--all")
    assert webgloss.status()["skips"] == {}


def test_erasing_from_the_frontier(webgloss, new_site):
    site = new_site({"/": html("Home.", "a"), "/a": html("A.")})
    old = new_site({"/": redirect(site.url)})
    webgloss.crawl(old.url)
    assert f"crawled: {old.host}" in webgloss("prune", "--host", old.host, "--yes").stdout
    webgloss("prune", "--url", f"{site.url}/a", "--yes")
    assert [(host["host"], host["pages"]) for host in webgloss.lines("status", "--by-host", "--json")] == [
        (site.host, 1)
    ]


def test_watching_within_bounds_and_the_remembered_scope(webgloss, new_site):
    site = new_site({"/": html("Home.", "live", "quiet"), "/live": html("Brazil."), "/quiet": html("Quiet.")})
    webgloss.crawl(site.url, "--exclude", "secret", "--revisit", "/live=1s..2s")
    webgloss.start("recrawl", "--watch", "--workers", 1, forked=True)
    wait_for(lambda: site.paths.count("/live") >= 3)
    site.pages["/live"] = html("Now a Porsche.", "secret")
    wait_for(lambda: entities(webgloss.view()[f"{site.url}/live"]) == ["porsche"])
    assert site.paths.count("/quiet") == 1
    assert "/secret" not in site.paths


def test_the_interval_follows_how_often_a_page_changes():
    def settled(changes):
        history, wait = ChangeHistory(), DAY
        for visit in range(30):
            history = observe(history, wait, changed=changes(visit))
            wait = interval(history, RevisitInterval())
        return wait

    always, sometimes, never = settled(lambda n: True), settled(lambda n: n % 4 == 0), settled(lambda n: False)
    assert HOUR <= always < DAY < sometimes < never <= 30 * DAY


def test_bounds_go_by_the_first_pattern_that_matches():
    bounds = [RevisitInterval("/news/", 60, 600), RevisitInterval("", DAY, DAY)]
    assert interval(ChangeHistory(), bounds_for("https://example.org/news/a", bounds)) == 600
    assert interval(ChangeHistory(5, 5, 50), bounds_for("https://example.org/a", bounds)) == DAY
    assert [back_off(failures, RevisitInterval()) for failures in (1, 2, 99)] == [300, 600, DAY]
