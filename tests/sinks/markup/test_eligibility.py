import pytest
from msgspec.structs import replace

from support.reviewing import FETCHED_AT, URL
from webgloss.schemas.records import Annotation
from webgloss.schemas.reviews import AggregateRating, Review
from webgloss.sinks.markup.eligibility import describe, missing_for_google

COMPLETE = Review("Quiet rooms.", "Ann", 4, 5, item="Hotel Petra", item_type="Hotel")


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


@pytest.mark.parametrize(
    ("reviews", "aggregate", "line"),
    [
        ([], None, "no reviews found"),
        ([COMPLETE], AggregateRating(4.5, 5), '1 review of "Hotel Petra" (Hotel), rated 4.5/5 overall; has all that Google requires'),
        ([COMPLETE, replace(COMPLETE, author=None)], None, '2 reviews of "Hotel Petra" (Hotel); lacks author (in 1)'),
        ([replace(COMPLETE, item="A\x1bB", rating=None, from_markup=True)], None, '1 review of "AB" (Hotel), already marked up; lacks reviewRating'),
        ([replace(COMPLETE, item_type=None)], None, '1 review of "Hotel Petra"; lacks itemReviewed.@type; give --item-type a type that Google accepts, such as Product'),
    ],
)  # fmt: skip
def test_the_line_for_a_page(reviews, aggregate, line):
    assert (
        describe(Annotation(url=URL, fetched_at=FETCHED_AT, reviews=tuple(reviews), aggregate_rating=aggregate)) == line
    )
