from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.reviewing import reviews_in
from webgloss.streams.stages.reviews.fields.dates import Calendar, dates_in
from webgloss.streams.stages.reviews.ratings.ratings import rating_in_label, rating_in_name, ratings_in

TODAY = Calendar(date(2026, 3, 31))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4.0 out of 5.0", [(4, 5)]),
        ("4½ stars", [(4.5, 5)]),
        ("Rating: 90%", [(90, 100)]),
        ("Note : 17/20", [(17, 20)]),
        ("vier sterren", [(4, 5)]),
        ("food 4/5, service 3/5", [(4, 5), (3, 5)]),
        ("★★★★★★★☆☆☆", [(7, 10)]),
        ("7/5", []),
        ("4/5/2025", []),
        ("3/4 cup", []),
        ("$4/5", []),
        ("Rated 2 May 2025", []),
        ("500 stars", []),
        ("★" * 40, []),
        ("٤/5", []),
    ],
)
def test_ratings_in_text(text, expected):
    assert [tuple(written.rating) for written in ratings_in(text)] == expected


@pytest.mark.parametrize(
    ("name", "value"),
    [("a-star-4-5", 4.5), ("bubble_40", 4), ("rating-80", 4), ("starsFour", 4), ("3-stars.png", 3), ("start-4", None)],
)
def test_ratings_in_names(name, value):
    assert rating_in_name(name) == (value and (value, 5))


def test_a_label_that_says_much_else_is_no_rating():
    assert rating_in_label("The lobby of our 5 star hotel, seen from the garden at night") is None


@pytest.mark.parametrize(
    ("text", "iso"),
    [
        ("November 1st, 2009", "2009-11-01"),
        ("1 Nov 2009", "2009-11-01"),
        ("1-11-2009", "2009-11-01"),
        ("12/30/08", "2008-12-30"),
        ("1er août 2024", "2024-08-01"),
        ("3. März 2024", "2024-03-03"),
        ("2024年3月5日", "2024-03-05"),
        ("2024-03-05T23:10:00-05:00", "2024-03-05"),
        ("May 2025", "2025-05"),
        ("3 days ago", "2026-03-28"),
        ("a month ago", "2026-02-28"),
        ("last week", "2026-03-24"),
        ("Yesterday", "2026-03-30"),
        ("2 weken geleden", "2026-03-17"),
        ("vor einem Jahr", "2025-03-31"),
        ("il y a 2 mois", "2026-01-31"),
        ("hace 3 días", "2026-03-28"),
        ("31 February 2024", None),
        ("13/13/2024", None),
        ("version 1.2.10.4", None),
        ("2 May", None),
    ],
)
def test_dates(text, iso):
    assert [dated.iso for dated in dates_in(text, TODAY)] == ([iso] if iso else [])


def test_one_plain_date_settles_the_order_of_the_rest():
    cards = (
        f"<div><p>4/5 by Ann, {day}</p><p>A fine stay, on the whole: {at}.</p></div>"
        for at, day in enumerate(["02/05/2025", "25/05/2025"])
    )
    assert [review.date for review in reviews_in("".join(cards), "en-US")] == ["2025-05-02", "2025-05-25"]


FRAGMENTS = "0 4 5 10 31 100 999 2024 ½ ² ٤ ★ ☆ / . , - : % İ ſ stars ſtars rating of one May ago years vor today"


@given(
    st.lists(st.sampled_from([*FRAGMENTS.split(), " ", " ", "\x1f"]) | st.text(max_size=2), max_size=12).map("".join)
)
def test_whatever_the_parsers_find_is_valid(text):
    for written in ratings_in(text):
        assert 0 <= written.rating.value <= written.rating.best
        assert 0 <= written.start < written.end <= len(text)
    for dated in dates_in(text, TODAY):
        assert date.fromisoformat((dated.iso + "-01")[:10]).isoformat().startswith(dated.iso)
