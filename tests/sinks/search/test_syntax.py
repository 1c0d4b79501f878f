from contextlib import suppress
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webgloss.schemas.errors import WebglossError
from webgloss.sinks.search import terms
from webgloss.sinks.search.clauses import AllOf, AnyOf, Days, Entities, Near, Not, Site, Spans, Title, Words
from webgloss.sinks.search.syntax import parse
from webgloss.sinks.search.words import FoldedText, fold

A, B, C = Words(("a",)), Words(("b",)), Words(("c",))
PARTS = [
    *'()"<>:-=/\\ .a1é東',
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
        ("(a OR b) c", [AnyOf((A, B)), C]),
        ("a OR b c", [AnyOf((A, B)), C]),
        ("(a AND b)OR c", [AnyOf((AllOf((A, B)), C))]),
        ("-(a b) NOT(c)", [Not(AllOf((A, B))), Not(C)]),
        ("a OR (-b)", [AnyOf((A, Not(B)))]),
        ("(a OR b) NEAR/2 c", [Near(AnyOf((A, B)), C, 2)]),
        ("(entity:x:Paris_(Texas)) 401(k)", [Entities("x:Paris_(Texas)", "entity"), Words(("401", "k"))]),
        ("(entity:<x:y> OR span:prices)", [AnyOf((Entities("x:y", "entity"), Spans("prices", None)))]),
        ("title:(a OR b)", [AnyOf((Title(("a",)), Title(("b",))))]),
        ("(date:2025-01 to 2025-06) a", [Days(date(2025, 1, 1), date(2025, 6, 30)), A]),
        ("year:2025", [Days(date(2025, 1, 1), date(2025, 12, 31))]),
        ("site:Rei.com/Caf%C3%A9/", [Site("rei.com", "/café")]),
    ],
)
def test_queries_as_people_type_them(query, clauses):
    assert parse(query).clauses == clauses


def test_days_and_weeks_count_back_from_today(monkeypatch):
    monkeypatch.setattr(terms, "now", lambda: datetime(2026, 3, 15, 23, tzinfo=UTC))
    assert parse("after:7d date:1W before:2w date:14d..7d").clauses == (
        parse("after:2026-03-08 after:2026-03-08 before:2026-03-01 date:2026-03-01..2026-03-08").clauses
    )


@pytest.mark.parametrize(
    ("query", "said", "mended"),
    [
        ("tea or coffee", "read as a word", ["tea OR coffee"]),
        ("tea | coffee", "passed over", ["tea OR coffee"]),
        ('a "b c', 'read as a "b c"', []),
        ("(a OR b c", "read as (a OR b c)", []),
        ("a OR b) c", "no opening one", []),
        ("author:kim", "no field author:", []),
        ("organi*", "no wildcards", []),
        ("https://a.example/b", "that one page", ["site:https://a.example/b"]),
        ("entity:United Kingdom tea", 'read as entity:"United Kingdom"', []),
        ("(class:'United Kingdom')", 'read as class:"United Kingdom"', []),
        ("entity:Paris Hilton tea", "as just Paris", ['entity:"Paris Hilton" tea']),
    ],
)
def test_a_doubtful_query_is_told_how_it_was_read(query, said, mended):
    (note,) = parse(query, lambda term: term.name in ("United Kingdom", "Paris", "Paris Hilton")).notes
    assert said in note.text
    assert note.queries == mended


@pytest.mark.parametrize(
    ("query", "rest"),
    [
        ("a OR b site:x c", "a OR b c"),
        ("site:x OR site:y site:x", "site:x OR site:y"),
        ('site:x NOT a "site:x b', 'NOT a "site:x b"'),
    ],
)
def test_taking_a_filter_away_leaves_the_rest_as_it_was(query, rest):
    assert parse(query).without(Site("x")) == rest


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
        ("(" * 500, "deep"),
        ("a" * 2001, "longer than"),
    ],
)
def test_a_bad_query_is_told_why(query, cause):
    with pytest.raises(WebglossError, match=cause):
        parse(query)


@given(st.lists(st.sampled_from(PARTS)).map("".join) | st.text())
def test_any_query_has_clauses_or_a_clear_error(query):
    with suppress(WebglossError):
        read = parse(query)
        assert parse(f"{read.text} site:x").clauses == [*read.clauses, Site("x")]


@given(st.text("aZ ß,é\u0301\u00ad東ﬁ😀\n", max_size=30), st.integers(0, 1100))
def test_each_word_is_found_where_it_stands(ending, padding):
    text = FoldedText("é" * padding + " " + ending)
    for word in fold(ending).split():
        places = [text.to_original(place) for place in text.find([word])]
        assert [fold(text.original[start:end]).strip() for start, end in places] == [word] * text.folded.split().count(
            word
        )


@pytest.mark.parametrize(
    ("query", "and_first", "or_first"),
    [
        ("a AND b OR c", "(a AND b) OR c", "a AND (b OR c)"),
        ("a OR b AND NOT c", "a OR (b AND NOT c)", "(a OR b) AND NOT c"),
        ("a AND b OR c OR d AND e", "(a AND b) OR c OR (d AND e)", "a AND (b OR c OR d) AND e"),
        ('x -("a b" AND (b OR d) OR c)', 'x -(("a b" AND (b OR d)) OR c)', 'x -("a b" AND ((b OR d) OR c))'),
    ],
)
def test_and_with_or_is_refused_with_both_bracketings(query, and_first, or_first):
    with pytest.raises(WebglossError) as refusal:
        parse(query)
    assert str(refusal.value).endswith(f"write {and_first}  or  {or_first}")
    assert parse(and_first).clauses != parse(or_first).clauses
