from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webgloss.schemas.errors import WebglossError
from webgloss.sinks.search.syntax import Days, Entities, Near, Not, Spans, Words, parse
from webgloss.sinks.search.words import FoldedText, fold

A, B = Words(("a",)), Words(("b",))
PARTS = [
    *'"<>:-=/\\ .a1é東',
    "..",
    "NEAR",
    "OR",
    "NOT",
    "entity:",
    "date:",
    "2025",
    "span:",
    "within:",
    "5km:",
    "site:",
]


@pytest.mark.parametrize(
    ("query", "clauses"),
    [
        ("a - b !", [A, B]),
        ("a\u00a0AND\tNOT b", [A, Not(B)]),
        ('"a b', [Words(("a", "b"))]),
        ("a or near b", [A, Words(("or",)), Words(("near",)), B]),
        ("12:30 e-mail", [Words(("12", "30")), Words(("e", "mail"))]),
        ("a NEAR b", [Near(A, B, 10)]),
        (r'Entity: "The \"Boss\""', [Entities('The "Boss"', "entity")]),
        ("within:2.5KM:«Le Mans»", [Entities("Le Mans", "within", 2.5)]),
        ("span:prices a", [Spans("prices", None), A]),
        ("date:2024-2", [Days(date(2024, 2, 1), date(2024, 2, 29))]),
    ],
)
def test_queries_as_people_type_them(query, clauses):
    assert parse(query) == clauses


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        (" ?! ", "no terms"),
        ("a OR", "no term after"),
        ("OR a", "between two plain terms"),
        ("a OR -b", "between two plain terms"),
        ("a NEAR OR b", "put a term between"),
        ("a NEAR site:b", "NEAR goes between"),
        ("a OR b NEAR c", "NEAR goes between"),
        ("a NEAR/0 b", "not a distance"),
        ("a NEAR/² b", "not a distance"),
        ("entity:", "no value"),
        ("span:", "span:NAME"),
        ("within:Paris", "within:50km"),
        ("date:2025-02-30", "not a date"),
        ("date:0000", "not a date"),
        ("date:..", "not a date"),
        ("date:2025..2024", "ends before"),
        ("a" * 2001, "longer than"),
    ],
)
def test_a_bad_query_is_told_why(query, cause):
    with pytest.raises(WebglossError, match=cause):
        parse(query)


@given(st.lists(st.sampled_from(PARTS)).map("".join) | st.text())
def test_any_query_has_clauses_or_a_clear_error(query):
    with suppress(WebglossError):
        assert parse(query)


@given(st.text("aZ ß,é\u0301\u00ad東ﬁ😀\n", max_size=30), st.integers(0, 1100))
def test_each_word_is_found_where_it_stands(ending, padding):
    text = FoldedText("é" * padding + " " + ending)
    for word in fold(ending).split():
        places = [text.to_original(place) for place in text.find([word])]
        assert [fold(text.original[start:end]).strip() for start, end in places] == [word] * text.folded.split().count(
            word
        )
