import pytest

from webgloss.crawler.listings import read_listing

FIRST, SECOND = "https://example.org/?a=1&b=2", "https://example.org/?c=3&d=4"
URLS = "<url><loc>https://example.org/?a=1&amp;b=2</loc></url><url><loc>https://example.org/?c=3&amp;d=4</loc></url>"
SITEMAP = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{URLS}</urlset>'
IN_UTF_16 = f'<?xml version="1.0" encoding="utf-16"?>{SITEMAP}'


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
}


@pytest.mark.parametrize("content", LISTINGS.values(), ids=LISTINGS)
def test_listings_as_sites_write_them(content):
    entries = read_listing(content.encode() if isinstance(content, str) else content, expected=False)
    assert [entry.href for entry in entries] == [FIRST, SECOND]


def test_an_empty_sitemap_is_a_listing():
    assert read_listing(b"<urlset/>", expected=False) == []
