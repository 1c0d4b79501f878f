"""Review markup as pages really have it."""

import pytest

from support.reviewing import findings_of, html_page
from webgloss.schemas.reviews import AggregateRating, Review

EXPECTED = Review("Solid & handsome.", "Ann", 8, 10, "2025-05-02", "Good", "Oak Desk", "Product", from_markup=True)
REVIEW = """{"@type": "Review", "name": "Good", "reviewBody": "Solid &amp;\n handsome.", "author": AUTHOR,
 "datePublished": "May 2, 2025", "reviewRating": {"ratingValue": "8,0", "bestRating": 10}}"""
PRODUCT = '{"@type": "Product", "name": "Oak Desk", "review": [' + REVIEW + "]}"


def script(data):
    return f'<script type="application/ld+json">{data}</script>'


MARKUP = {
    "nested": script(PRODUCT.replace("AUTHOR", '{"@type": "Person", "name": "Ann"}')),
    "author as text": script(PRODUCT.replace("AUTHOR", '"Ann"')),
    "by reference": script('{"@graph": [' + PRODUCT.replace("AUTHOR", '{"@id": "#a"}') + ', {"@id": "#a", "name": "Ann"}]}'),
    "in a list": script("[\t" + '{"@type": "WebSite"}, ' + PRODUCT.replace("AUTHOR", '["Ann"]') + "]"),
    "sloppy": script("//<![CDATA[\n" + PRODUCT.replace("AUTHOR", '"Ann"').replace("}]", "},]") + ";\n//]]>"),
    "after a broken block": script("{oops") + script("[" * 5000) + script(PRODUCT.replace("AUTHOR", '"Ann"')),
    "twice": script(PRODUCT.replace("AUTHOR", '"Ann"')) * 2,
    "microdata": """<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Oak Desk</h1>
        <div itemprop="review" itemscope itemtype="https://schema.org/Review"><b itemprop="name">Good</b>
        <i itemprop="author">Ann</i><meta itemprop="ratingValue" content="8"><meta itemprop="bestRating" content="10">
        <time itemprop="datePublished" datetime="2025-05-02"></time><p itemprop="description">Solid &amp; handsome.</p></div></div>""",
}  # fmt: skip


@pytest.mark.parametrize("name", MARKUP)
def test_markup_is_read_leniently(name):
    assert findings_of(html_page(MARKUP[name])).reviews == (EXPECTED,)


def test_hreview():
    [review] = findings_of(
        html_page("""<div class="hreview"><span class="item"><b class="fn">Oak Desk</b></span>
        <span class="reviewer">Ann</span><abbr class="rating" title="4">good</abbr><p class="description">Solid.</p></div>""")
    ).reviews
    assert review == Review("Solid.", "Ann", 4, 5, item="Oak Desk", from_markup=True)


def test_values_of_the_wrong_kind_are_left_null():
    data = '{"@type": ["Review", 7], "reviewBody": "Fine \\ud800", "author": 5, "reviewRating": {"ratingValue": NaN}, "name": {}}'
    assert findings_of(html_page(script(data))).reviews == (Review("Fine ?", from_markup=True),)


def test_the_pages_own_overall_rating_is_read():
    data = '{"@type": "Recipe", "aggregateRating": {"@type": "AggregateRating", "ratingValue": 4.5, "ratingCount": "1,204"}}'
    assert findings_of(html_page(script(data))).aggregate_rating == AggregateRating(4.5, 5, 1204, from_markup=True)
