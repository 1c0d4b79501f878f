"""An outage that answers 200 does not replace a page, and the command and the topic tell the same."""

from support.archives import response, write_warc
from support.commands import QUICK
from support.sites import Answer, html, redirect


def story(name, *links):
    sentences = (
        f"Part {n} of the {name} story takes us up the river in Brazil, by boat and then on foot." for n in "abcd"
    )
    return html("</p><p>".join(sentences), *links, title=name)


def once(answer, then):
    answers = iter([answer])
    return lambda handler: next(answers, then)


def told(webgloss):
    """The changes since the last call, which must be those on the topic."""
    listed, sent = (
        {(line["url"].rpartition("/")[2], line["change"]) for line in webgloss.lines(*command, "--group", "test")}
        for command in (("changes", "--json"), ("tail", "changes", "--from-beginning"))
    )
    assert listed == sent
    return listed


def test_in_a_crawl(webgloss, new_site):
    names = ["blank", "works", "signpost", "visiting", "glitch", "emptied", "home", "to-home", "rewritten", "clock"]
    pages = {"/": story("front", *names)} | {f"/{name}": story(name) for name in names}
    pages["/clock"] = story("clock").replace("</main>", "<p>2 hours ago</p></main>")
    site = new_site(pages)
    webgloss.crawl(site.url)
    assert len(told(webgloss)) == len(pages)
    before = webgloss.view()

    site.pages |= {
        "/blank": Answer(""),
        "/works": html(
            "We are down for maintenance. Please try again later.", head="<meta name=robots content=noindex>"
        ),
        "/signpost": html("You are being redirected.", head='<meta http-equiv=refresh content="2; url=/">'),
        "/visiting": redirect("/", 307),
        "/glitch": once(story("other"), story("glitch")),
        "/emptied": html("Nobody here."),
        "/home": pages["/"],
        "/to-home": redirect("/"),
        "/rewritten": story("new"),
        "/clock": pages["/clock"].replace("2 hours", "1 day"),
    }
    assert "0 new, 1 changed, 3 unchanged" in webgloss("recrawl", "--all").stderr
    assert told(webgloss) == {("rewritten", "changed")}
    after = webgloss.view()
    assert {url.rpartition("/")[2] for url in before if after[url] != before[url]} == {"rewritten", "clock"}

    site.pages["/home"] = pages["/home"]
    webgloss("recrawl", "--all")
    assert told(webgloss) == {("emptied", "changed"), ("to-home", "gone")}


def test_in_an_archive(webgloss, tmp_path):
    captures = {
        "passing": [story("a"), html("Nobody here."), story("a")],
        "lasting": [story("b"), html("Nobody here."), html("Nobody here.")],
        "notice": [story("d"), html("This trip is no longer on offer.", title="d")],
        "blank": [story("c"), "<html></html>", "<html></html>"],
    }
    records = (
        response(f"https://example.org/{name}", page, f"2026-01-0{day}T00:00:00Z")
        for name, pages in captures.items()
        for day, page in enumerate(pages, 1)
    )
    webgloss("ingest", write_warc(tmp_path / "a.warc", *records), *QUICK)
    assert told(webgloss) == {("lasting", "changed"), ("notice", "changed"), *((name, "new") for name in captures)}
    assert webgloss.view()["https://example.org/blank"]["title"] == "c"
