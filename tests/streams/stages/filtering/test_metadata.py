import json

import pytest

from support.documents import document_of
from webgloss.streams.stages.filtering.extract import extract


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
        '<script type="application/ld+json">{broken</script><time datetime="2025-06-01">June</time>',
        '<script type="application/ld+json">//<![CDATA[\n{"datePublished": "2025-06-01",}\n//]]></script>',
        '<time class=updated datetime="2025-07-01"></time><time datetime="2025-06-01"></time>',
        '<time datetime="2025-06-01"></time><div id=comments><time datetime="2025-07-01"></time></div>',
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
        "<li><time>2025-06-01</time><li><time>2025-05-01</time>",
        '<div itemprop=review><meta itemprop=datePublished content="2025-06-01"></div>',
        json_ld({"@type": "Product", "review": {"@type": "Review", "datePublished": "2025-06-01"}}),
        '<script type="application/ld+json">' + "[" * 5000 + "</script>",
    ],
    ids=lambda page: page[:70],
)
def test_no_date_is_invented(page):
    assert extract(document_of(page), "none").published is None
