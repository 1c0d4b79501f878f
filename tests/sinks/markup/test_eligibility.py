import pytest
from msgspec.structs import replace

from support.commands import EXAMPLES, QUICK
from support.reviewing import FETCHED_AT, URL
from webgloss.schemas.records import Annotation
from webgloss.schemas.reviews import AggregateRating, Review
from webgloss.sinks.markup.choices import with_mean_rating
from webgloss.sinks.markup.eligibility import describe, eligibility, missing_for_google

COMPLETE = Review("A steady desk.", "Ann", 4, 5, item="Oak Desk", item_type="Product")


@pytest.mark.parametrize(
    ("changes", "missing"),
    [
        ({}, []),
        ({"rating": 0}, []),
        ({"author": None, "rating": None}, ["author", "reviewRating"]),
        ({"author": "A" * 100}, ["author"]),
        ({"item": None}, ["itemReviewed.name"]),
        ({"item_type": None}, ["itemReviewed.@type"]),
        ({"item_type": "Thing"}, ["itemReviewed.@type"]),
    ],
)
def test_what_google_requires(changes, missing):
    assert missing_for_google(replace(COMPLETE, **changes)) == missing


DESK = 'of "Oak Desk" (Product)'
OWN, OTHER = replace(COMPLETE, from_markup=True), replace(COMPLETE, item="Pine Shelf", of_other_item=True)
HOTEL = replace(COMPLETE, item="Hotel Petra", item_type="Hotel")
ALL_CLEAR = "has all that Google requires"
NO_OVERALL = "aggregateRating; show an overall rating with its count, or give --compute-rating"
SHOWN, MARKED = AggregateRating(4.5, 5, 12), AggregateRating(4.5, 5, 12, from_markup=True)


def record(reviews, aggregate=None):
    return Annotation(url=URL, fetched_at=FETCHED_AT, reviews=tuple(reviews), aggregate_rating=aggregate)


@pytest.mark.parametrize(
    ("reviews", "aggregate", "rated_type", "line"),
    [
        ([], None, None, "no reviews found"),
        ([], SHOWN, None, "no reviews found"),
        ([], MARKED, "Product", f"no reviews found, rated 4.5/5 overall, already marked up; {ALL_CLEAR}"),
        ([], MARKED, "Organization", "no reviews found, rated 4.5/5 overall, already marked up; earns no stars on the business's own site"),
        ([COMPLETE], None, None, f"1 review {DESK}; {ALL_CLEAR}"),
        ([COMPLETE] * 2, SHOWN, None, f"2 reviews {DESK}, rated 4.5/5 overall; {ALL_CLEAR}"),
        ([COMPLETE] * 2, MARKED, "Product", f"2 reviews {DESK}, rated 4.5/5 overall; {ALL_CLEAR}"),
        ([COMPLETE] * 2, MARKED, "Organization", f"2 reviews {DESK}; lacks {NO_OVERALL}"),
        ([COMPLETE], AggregateRating(4.5, 5), None, f"1 review {DESK}, rated 4.5/5 overall; lacks aggregateRating.ratingCount"),
        ([COMPLETE, replace(COMPLETE, author=None)], None, None, f"2 reviews {DESK}; lacks author (in 1), {NO_OVERALL}"),
        ([OWN] * 2, SHOWN, None, f"2 reviews {DESK}, already marked up; lacks aggregateRating"),
        ([HOTEL], SHOWN, None, '1 review of "Hotel Petra" (Hotel), rated 4.5/5 overall; earns no stars on the business\'s own site'),
        ([OTHER, COMPLETE], None, None, f"1 review {DESK}; 1 review of other items left out; {ALL_CLEAR}"),
        ([OTHER] * 2, SHOWN, None, "only 2 reviews of other items, left out"),
        ([replace(OWN, item="A\x1bB", rating=None)], None, None, '1 review of "AB" (Product), already marked up; lacks reviewRating'),
        ([replace(COMPLETE, item_type=None)], None, None, '1 review of "Oak Desk"; lacks itemReviewed.@type; name its type, as in `webgloss replay --item-type Product`'),
    ],
)  # fmt: skip
def test_the_line_for_a_page(reviews, aggregate, rated_type, line):
    assert describe(record(reviews, aggregate), rated_type) == line
    assert (eligibility(record(reviews, aggregate), rated_type).stars is not None) == (ALL_CLEAR in line)


@pytest.mark.parametrize(
    ("shown", "result"),
    [
        (None, (4.2, 5, 2)),
        (SHOWN, (4.5, 5, 12)),
        (AggregateRating(4.2, 5), (4.2, 5, 2)),
        (AggregateRating(4.8, 5), (4.8, 5, None)),
    ],
)
def test_a_computed_rating_is_the_mean_of_the_items_rated_reviews_and_never_replaces_the_pages(shown, result):
    reviews = [
        COMPLETE,
        replace(COMPLETE, rating=8.8, best=10),
        replace(COMPLETE, rating=None),
        replace(OTHER, rating=1),
    ]
    overall = with_mean_rating(record(reviews, shown)).aggregate_rating
    assert (overall.rating, overall.best, overall.count) == result


def test_an_export_adds_a_rating_only_when_asked(webgloss):
    webgloss("ingest", EXAMPLES / "shop", "--base-url", "https://example.org/", *QUICK)
    export = ("export", "--format", "html", "--style", "jsonld", "--reviews-only", "--output", "out")
    lamp = webgloss.folder / "out" / "lamp.html"
    assert NO_OVERALL in webgloss(*export).stdout
    assert "AggregateRating" not in lamp.read_text("utf-8")
    assert "rated 4/5 overall (computed)" in webgloss(*export, "--compute-rating").stdout
    assert '"ratingCount": 2' in lamp.read_text("utf-8")
    assert "--format html" in webgloss.error("export", "--format", "csv", "--compute-rating")
