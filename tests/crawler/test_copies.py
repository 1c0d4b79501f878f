from support.sites import Answer, html

STORY = "The board met in Brazil on Monday and agreed to build a second warehouse on the old railway land by the river."
TERMS = "</p><p>" + "All our goods are sent within a week, and may be returned within a month. " * 9


def naming(canonical, text=STORY, *links):
    return html(text, *links, head=f'<link rel="canonical" href="{canonical}">')


def test_copies_count_once_and_different_pages_each(webgloss, new_site):
    pages = {
        "/story?print=1": naming("/story", f"{STORY}</p><p>Print this page"),
        "/story/amp": Answer(html(STORY), headers={"Link": '</story>; rel="canonical"'}),
        "/a": naming("/", f"This one is about a Porsche.{TERMS}"),
        "/b": naming("/", f"This one is about Coventry.{TERMS}"),
        "/lost-1": naming("/lost", f"Lost. {STORY}"),
        "/lost-2": naming("/lost", f"Lost. {STORY}"),
        "/ping": naming("/pong", f"Mutual. {STORY}"),
    }
    site = new_site(pages | {"/": html("Home.", *pages), "/story": naming("/story")})
    site.pages["/pong"] = naming("/ping", f"Mutual. {STORY}")
    webgloss.crawl(site.url)
    kept = {site.url + path for path in ("/", "/story", "/a", "/b", "/lost-1", "/pong")}
    assert set(webgloss.view()) == kept
    assert len(site.paths) == len(set(site.paths))
    assert webgloss.status()["skips"] == {"duplicate": 4, "http-404": 1}

    site.pages |= {path: naming("/story", f"Updated. {STORY}") for path in ("/story", "/story?print=1")}
    site.pages["/story/amp"] = naming("/story", "Now a page of its own, about the Pantanal.")
    assert "1 new, 1 changed, 5 unchanged, in" in webgloss("recrawl", "--all").stderr
    assert set(webgloss.view()) == kept | {f"{site.url}/story/amp"}


def test_a_copy_gives_way_to_an_original_on_another_host(webgloss, new_site):
    main = new_site({"/story": html(STORY)})
    mobile = new_site({"/": naming(f"{main.url}/story", STORY, f"{main.url}/story")})
    webgloss.crawl(mobile.url, "--allow-host", main.host)
    assert set(webgloss.view()) == {f"{main.url}/story"}
