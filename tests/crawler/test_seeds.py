import pytest

from webgloss import WebglossError
from webgloss.crawler.frontier.seeds import read_seeds, typed_url
from webgloss.crawler.frontier.traps import grows_without_end
from webgloss.crawler.urls import resolve

SEEDS = ["https://example.org/", "https://example.com/a,b?c=1;d=2"]


@pytest.mark.parametrize(
    "content",
    [
        "https://example.org\nhttps://example.com/a,b?c=1;d=2\n",
        "\ufeffexample.org\r\n\r\n  example.com/a,b?c=1;d=2  \r\n",
        "# my sites\nhttps://example.org  # the first\n<https://example.com/a,b?c=1;d=2>",
        'URL\nhttps://example.org\n"https://example.com/a,b?c=1;d=2"\n',
        'Sites to watch;\n;\nName;Url\nFirst;example.org\nSecond;"https://example.com/a,b?c=1;d=2"\n;\n',
        'url,note\nhttps://example.org,home page\n"https://example.com/a,b?c=1;d=2",\n',
        'url,note\nhttps://example.org,"two\nlines\tand a tab"\n"https://example.com/a,b?c=1;d=2"\n',
        "url\tnote\nhttps://example.org\tx\nhttps://example.com/a,b?c=1;d=2\t\n".encode("utf-16"),
        "Name;Website;Logo\nBooking.com;example.org;https://cdn.example/a.png\nNo site;;\n"
        'Second;"example.com/a,b?c=1;d=2";\n',
        'Top pages,Clicks,CTR\nhttps://example.org/,12,1.5%\n"https://example.com/a,b?c=1;d=2",3,0.5%\n',
        '<?xml version="1.0"?>\n<opml><head><title/></head><body><outline text="R&D"><outline text="The "Post"" htmlUrl="https://no.example"\n'
        'xmlUrl="feed:https://example.org"/></outline><!-- <outline xmlUrl="https://no.example"/> -->'
        "<outline xmlurl='https://example.com/a,b?c=1&#59;d=2'/></body></opml>",
    ],
)
def test_seed_lists_as_people_save_them(tmp_path, content):
    (tmp_path / "seeds").write_bytes(content.encode() if isinstance(content, str) else content)
    assert read_seeds(tmp_path / "seeds") == SEEDS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("example.org\nnot an address\n", "line 2"),
        ("example.org\n\nftp://example.org\n", "line 3"),
        ("htps//example.org\nexample.com\n", "line 1"),
        ("Name,URL\nFirst,http:/example.org\nSecond,example.com\n", "line 2"),
        ("url\n", "no address"),
        ('<opml>\n<outline xmlUrl="ftp://example.org"/></opml>', "line 2"),
        ('<opml><outline xmlUrl="https://example.org"/><outl', "breaks off"),
        ('<opml><outline text="A "b" > c" xmlUrl="https://example.org"/></opml>', 'stray " in a title'),
        ('<opml><outline text="Milk"/></opml>', "lists no feed"),
    ],
)
def test_a_bad_seed_list_says_where(tmp_path, content, message):
    (tmp_path / "seeds").write_text(content)
    with pytest.raises(WebglossError, match=message):
        read_seeds(tmp_path / "seeds")


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("Example.ORG", "https://example.org/"),
        ("localhost:8000/a b", "http://localhost:8000/a%20b"),
        ("127.0.0.1", "http://127.0.0.1/"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("example.org:443", "https://example.org/"),
        ("bücher.example/é", "https://xn--bcher-kva.example/%C3%A9"),
    ],
)
def test_typed_addresses(typed, url):
    assert typed_url(typed) == url


@pytest.mark.parametrize(
    ("href", "path"),
    [
        ("/x/./y/../z", "/x/z"),
        ("HTTP://EXAMPLE.org:80/x/../%c3%a9#part", "/%C3%A9"),
        ("?id=3&utm_medium=mail&fbclid=1&PHPSESSID=abc", "/a/b?id=3"),
        ("/%7eann/a%2Db%2fc", "/~ann/a-b%2Fc"),
        ("?sid=1234", "/a/b?sid=1234"),
        (
            "?s=long-search-words-here&sid=0123456789abcdef0123",
            "/a/b?s=long-search-words-here&sid=0123456789abcdef0123",
        ),
        ("//user:password@example.org/x", "/x"),
        ("javascript:void(0)", None),
        ("http://[broken/", None),
    ],
)
def test_links_get_one_spelling(href, path):
    assert resolve("http://example.org/a/b", href) == (path and f"http://example.org{path}")


def test_growing_addresses():
    assert grows_without_end("http://example.org/a/b/a/b/a/b/a/b")
    assert grows_without_end("http://example.org/?x=1&x=1&x=1&x=1")
    assert not grows_without_end("http://example.org/2011/11/11/11/11/en/docs/en/")
