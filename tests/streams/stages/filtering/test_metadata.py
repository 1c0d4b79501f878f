import json
from dataclasses import replace

import pytest

from support.documents import document_of
from webgloss.streams.stages.filtering.extract import extract

PROSE = "The board met on Monday and agreed to build a second warehouse on the old railway land. " * 2


def story(byline="", above="", below="", top="", lang="en"):
    text = f"<p>{PROSE}</p>" * 3
    return f"<html lang={lang}><title>A second warehouse</title>{top}<article>{above}<h1>A second warehouse</h1>{byline}{text}{below}</article>"


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    ("page", "title"),
    [
        ("<title> A week\n away &amp; back</title><h1>Other</h1>", "A week away & back"),
        ('<title></title><meta property="og:title" content="Petra">', "Petra"),
        ("<svg><title>icon</title></svg><h1>Wadi <i>Rum</i></h1>", "Wadi Rum"),
        ("<p>Text", None),
    ],
)
def test_title(page, title):
    assert extract(document_of(page), "none").title == title


@pytest.mark.parametrize(
    "page",
    [
        '<meta property="article:published_time" content="2025-06-01T23:30:00-08:00">',
        '<meta name="DC.date" content="2025/6/1">',
        '<meta name="pubdate" content="20250601">',
        '<meta name="date" content="June 1, 2025">',
        '<meta name="date" content="Sun, 01 Jun 2025 10:00:00 GMT">',
        '<meta itemprop="datePublished" content="2025-06-01">',
        json_ld({"@graph": [{"@type": "WebSite"}, {"@type": ["Article"], "datePublished": "2025-06-01"}]}),
        '<script type="application/ld+json">{broken</script><h1>News</h1><time datetime="2025-06-01">June</time>',
        '<script type="application/ld+json">//<![CDATA[\n{"datePublished": "2025-06-01",}\n//]]></script>',
        '<time pubdate datetime="2025-06-01"></time><div id=comments><time pubdate datetime="2025-07-01"></time></div>',
        story("<p>By the news desk | Published June 1, 2025"),
        story("<p>Updated 3 July 2025<dl><dt>Posted on<dd>1 June 2025</dl>"),
        story("<p>Ann Lee on Jun. 1, 2025 · 4 min read"),
        story(f"<p>LEEDS, England, June 1, 2025 /PRNewswire/ -- {PROSE}"),
        f"<p><b>A second warehouse</b><p>WASHINGTON (June 1, 2025) — {PROSE}",
        story('<p>By Ann Lee, <time datetime="2025-06-01T10:00">yesterday</time>'),
        story(
            "<p>1 June 2025",
            below="<p>It opens on <time>2025-09-01</time>.",
            top="<header><time>2025-12-30</time></header>",
        ),
        story(above="<p>Business · 1st June 2025</p>"),
        story(below="<footer>Posted on June 1, 2025 in News</footer>"),
        story("<p>Von Anna Li, 01.06.2025", lang="de"),
        story("<p>Pubblicato il 1 giugno 2025", lang="it"),
        '<meta name="date" content="0001-01-01"><time pubdate datetime="2025-06-01"></time><time>2020-01-01</time>',
    ],
)
def test_a_stated_date_is_found(page):
    assert extract(document_of(page), "none").published == "2025-06-01"


@pytest.mark.parametrize(
    "page",
    [
        "<p>On 2025-06-01 we flew.<footer>© 2025</footer>",
        '<meta property="article:modified_time" content="2025-06-01">',
        '<meta name="date" content="2025-02-30">',
        '<meta name="date" content="2025-06">',
        '<meta name="date" content="01/06/2025">',
        '<meta name="date" content="1970-01-01T00:00:00Z">',
        story(top="<header>The Valley Post <time>2025-06-01</time></header>"),
        story(top="<div>Sunday, 1 June 2025</div>"),
        "<title>The Valley Post</title><h1>The Valley Post</h1><p>Thursday 1 January 2026",
        story(below="<p>It opened on <time>2025-06-01</time>."),
        story("<p>The doors opened on 1 June 2025."),
        story("<p>Last updated:<p>June 1, 2025"),
        story("<p>Founded: June 1, 2025"),
        story("<p>Ann Lee, 01/06/2025"),
        story("<p>1 June 2031"),
        story("<p>1–3 June 2025"),
        story("<p>June 1, 2025, 7 pm – 9 pm"),
        story("<p>1 June 2025<p>Venue: the town hall"),
        story("<h2><a href=/a>First</a></h2><p>Posted 1 June 2025<h2><a href=/b>Second</a></h2><p>Posted 1 May 2025"),
        "<li><time pubdate>2025-06-01</time><li><time pubdate>2025-05-01</time>",
        "<li><time>2025-06-01</time><li><time>2025-05-01</time>",
        '<div itemprop=review><meta itemprop=datePublished content="2025-06-01"></div>',
        json_ld({"@type": "Product", "review": {"@type": "Review", "datePublished": "2025-06-01"}}),
        '<script type="application/ld+json">' + "[" * 5000 + "</script>",
    ],
    ids=lambda page: page.replace(PROSE, "")[-110:],
)
def test_no_date_is_invented(page):
    assert extract(document_of(page), "none").published is None


@pytest.mark.parametrize(
    ("path", "day"),
    [
        ("/2025/06/01/warehouse", "2025-06-01"),
        ("/blog/2025-06-01-warehouse.html", "2025-06-01"),
        ("/2025/06/01/", None),
        ("/events/2025-06-01/opening", None),
        ("/2031/06/01/opening", None),
    ],
)
def test_a_date_in_the_address(path, day):
    assert extract(replace(document_of(story()), url=f"https://example.org{path}"), "none").published == day
