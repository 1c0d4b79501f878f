import json

import pytest

from webgloss.crawler.feeds.listings import read_listing
from webgloss.crawler.urls import resolve
from webgloss.schemas.errors import Refusal

FIRST, SECOND = "https://example.org/?a=1&b=2", "https://example.org/?c=3&d=4"
URLS = "<url><loc>https://example.org/?a=1&amp;b=2</loc></url><url><loc>https://example.org/?c=3&amp;d=4</loc></url>"
SITEMAP = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{URLS}</urlset>'
IN_UTF_16 = f'<?xml version="1.0" encoding="utf-16"?>{SITEMAP}'


LINK = f"<link>{FIRST}</link>"
WARNING = "<br />\n<b>Warning</b>: Undefined variable $page in <b>feed.php</b> on line <b>12</b><br />\n"


def read(content, content_type=""):
    content = content.encode() if isinstance(content, str) else content
    return read_listing(content, "https://example.org/feeds/all", content_type, expected=False)


def feed(first_item):
    return f"<rss><channel><item>{first_item}</item><item><link>{SECOND.replace('&', '&amp;')}</link></item></channel></rss>"


LISTINGS = {
    "a bare ampersand": SITEMAP.replace("&amp;", "&", 1),
    "marks and a blank line from PHP": f'\ufeff\ufeff\n<?xml version="1.0"?>{SITEMAP}',
    "UTF-16": IN_UTF_16.encode("utf-16"),
    "UTF-16 in name only": IN_UTF_16,
    "an entity of HTML": feed("<title>R&D&nbsp;news</title><link>https://example.org/?a=1&#038;b=2</link>"),
    "a post about XML": feed(f"<title><![CDATA[<!ENTITY a 'b'>]]></title><link><![CDATA[{FIRST}]]></link>"),
    "a blank link": feed(f"<link>\n</link><guid><![CDATA[{FIRST}]]></guid>"),
    "a bare sign": feed(f"<title>Under <5 million, a <b, <km/h and <?</title>{LINK}"),
    "an open tag": feed(f"<title>The <blink> tag</title>{LINK}"),
    "a control character": feed(f"<title>A\x0b</title><link href='{FIRST}'/>"),
    "halves of an emoji": feed(f"<title>&#55357;&#56832;</title>{LINK}"),
    "a warning before a feed": f'{WARNING}<?xml version="1.0"?>{feed(LINK)}{WARNING}',
    "a warning before a sitemap": WARNING + SITEMAP,
    "a warning within": feed(WARNING + LINK),
    "stray output": f"cache miss\n{feed(LINK)}\n",
    "an alert's counter": feed(
        "<link>https://www.google.com/url?sa=t&amp;url=https://example.org/%3Fa%3D1%26b%3D2&amp;ct=ga</link>"
    ),
    "JSON Feed": json.dumps(
        {"items": [{"id": 1, "url": FIRST}, {"id": SECOND}, {"id": "3"}], "version": "https://jsonfeed.org/version/1"}
    ),
}


@pytest.mark.parametrize("content", LISTINGS.values(), ids=LISTINGS)
def test_listings_as_sites_write_them(content):
    listing = read(content)
    assert ([entry.href for entry in listing.entries], listing.damage) == ([FIRST, SECOND], None)


def test_an_empty_sitemap_is_a_listing():
    assert read("<urlset/>").entries == []


@pytest.mark.parametrize("page", [f"<html><pre>{feed(LINK)}", f"Write {feed(LINK)} and save it.", '{"version": "1"}'])
def test_a_page_about_feeds_is_none(page):
    assert read(page) is None


def test_lost_entries_are_told_of():
    listing = read(
        feed(f"{LINK}<description><![CDATA[Never closed").replace("<item>", f"<item>{LINK}</item><item><title>", 1)
    )
    assert (len(listing.entries), listing.damage.reason) == (1, "damaged-feed")
    with pytest.raises(Refusal, match="not a whole JSON Feed"):
        read('{"version": "https://jsonfeed.org/version/1", "items": [{"url"')


@pytest.mark.parametrize(
    ("text", "codec", "declared", "header"),
    [
        ("朱镕基访问上海", "gbk", "gb2312", "text/xml"),
        ("朱镕基访问上海", "gbk", "GBK", "text/xml; charset=UTF-8"),
        ("①東京の表示", "cp932", "Shift_JIS", "application/rss+xml"),
        ("Привет", "koi8-r", None, "text/xml; charset=koi8-r"),
    ],
)
def test_a_feeds_encoding(text, codec, declared, header):
    declaration = f'<?xml version="1.0" encoding="{declared}"?>' if declared else ""
    first, second = read(
        (WARNING + declaration + feed(f"<description>{text}</description>{LINK}")).encode(codec), header
    ).entries
    assert (first.entry.text, second.href) == (text, SECOND)


def test_a_pictures_caption_is_not_the_entrys_text():
    picture = '<media:content url="a.jpg"><media:title>A</media:title><media:description>A caption.</media:description></media:content>'
    for item in (f"{picture}<description>Ours.</description>", f"<description>Ours.</description>{picture}"):
        xml = feed(item + LINK).replace("<rss>", '<rss xmlns:media="http://search.yahoo.com/mrss/">')
        assert read(xml).entries[0].entry.text == "Ours."


@pytest.mark.parametrize(
    ("stamp", "day"),
    [
        ("Mon, 07 Oct 2024 23:30:00 -0800", "2024-10-07"),
        ("Mon, 07 Oct 24 10:00 GMT", "2024-10-07"),
        ("October 7, 2024", "2024-10-07"),
        ("Mo, 07 Okt 2024 10:00:00 +0200", "2024-10-07"),
        ("Пн, 07 окт 2024 10:00:00 +0300", "2024-10-07"),
        ("2024年10月7日", "2024-10-07"),
        ("07.10.2024 10:00", "2024-10-07"),
        ("07/10/2024 10:00 PM", None),
        ("Thu, 01 Jan 1970 00:00:00 +0000", None),
    ],
)
def test_an_entrys_day(stamp, day):
    assert read(feed(f"{LINK}<pubDate>{stamp}</pubDate>")).entries[0].entry.published == day


def test_a_feeds_base_and_its_ids():
    atom = """<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><entry><link href="a"/></entry>
        <entry xml:base="2020/"><link href="b"/></entry><entry xml:base="https://other.example"><link href="c"/></entry>
        <entry><link xml:base="../news/x" href="d"/></entry><entry><link href="/e?a&lang=en"/></entry></feed>"""
    found = [resolve("https://example.org/feeds/all", each.href) for each in read(atom).entries]
    assert [url.removeprefix("https://example.org") for url in found] == [
        "/blog/a", "/blog/2020/b", "https://other.example/c", "/news/d", "/e?a&lang=en",
    ]  # fmt: skip
    rss = (
        '<rss><item><guid isPermaLink="false">https://example.org/?p=1</guid></item><item><guid>12</guid></item></rss>'
    )
    assert read(rss).entries == []
