"""The query language: from what a user types to clauses, all of which must hold."""

import calendar
import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from ...schemas.errors import WebglossError
from ...schemas.urls import site_of
from .words import fold

MAX_QUERY_CHARACTERS = 2000
MAX_NEAR_WORDS = 1000
DEFAULT_NEAR_WORDS = 10


@dataclass(frozen=True)
class Words:
    words: tuple[str, ...]


@dataclass(frozen=True)
class Entities:
    """A term for entities.

    `name` is an IRI or a label. `reach` adds its subtree, or the places within `kilometres` of it.
    With `is_subject`, a mention is not enough: the page must be about one of them.
    """

    name: str
    reach: Literal["entity", "class", "within"]
    kilometres: float = 0
    is_subject: bool = False


@dataclass(frozen=True)
class Spans:
    annotator: str
    text: str | None


@dataclass(frozen=True)
class Site:
    site: str


@dataclass(frozen=True)
class Days:
    first: date
    last: date


Placed = Words | Entities | Spans
"""The terms that stand somewhere in a text."""
Term = Placed | Site | Days


@dataclass(frozen=True)
class Near:
    one: Placed
    other: Placed
    words: int


@dataclass(frozen=True)
class AnyOf:
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Not:
    term: Term


Clause = Term | Near | AnyOf | Not

_QUOTES = '"“”„«»'
_VALUE = rf"(?:[{_QUOTES}](?P<quoted>(?:\\.|[^{_QUOTES}])*+)[{_QUOTES}]?|<(?P<iri>[^<>\s]*+)>(?!\S)|(?P<bare>\S+))"
_TOKEN = re.compile(
    r"(?P<operator>(?:AND|OR|NOT|NEAR(?:/\S*)?)(?!\S))|(?P<minus>-)?"
    r"(?:(?P<field>(?i:about:class|about|entity|class|site|date|after|before)):\s*"
    r"|(?P<within>(?i:within):)(?:(?P<distance>[0-9]{1,5}(?:\.[0-9]+)?)(?i:km):)?"
    r"|(?i:span):(?P<annotator>[^\s=]*)(?P<equals>=)?)?" + _VALUE + "?",
    re.DOTALL | re.ASCII,
)
_PERIOD = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?")


def parse(query: str) -> list[Clause]:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise WebglossError(f"the query is longer than {MAX_QUERY_CHARACTERS:,} characters: shorten it")
    clauses: list[Clause] = []
    operator = previous = None
    for token in _TOKEN.finditer(" ".join(query.encode(errors="replace").decode().split())):
        if word := token["operator"]:
            if operator and (operator, word) != ("AND", "NOT"):
                raise WebglossError(f"{word} follows {operator}: put a term between them")
            operator = word
        elif term := _term(token):
            clause = Not(term) if token["minus"] or operator == "NOT" else term
            if operator == "OR":
                clauses.append(_either(clauses.pop() if clauses else None, clause))
            elif operator and operator.startswith("NEAR"):
                near = _near(previous, clause, operator)
                clauses[-1:] = [near] if clauses[-1] is previous else [clauses[-1], near]
            else:
                clauses.append(clause)
            previous = clauses[-1] if operator == "OR" else clause
            operator = None
    if operator:
        raise WebglossError(f"{operator} has no term after it: add one, or write the word in lower case")
    if not clauses:
        raise WebglossError('the query has no terms: give words, a "phrase", or a term such as entity:"Paris"')
    return clauses


def _term(token: re.Match[str]) -> Term | None:
    """None for mere punctuation."""
    unescaped = re.sub(r"\\(.)", r"\1", token["quoted"] or "")
    value = (unescaped or token["iri"] or token["bare"] or "").strip()
    if token["annotator"] is not None:
        if not token["annotator"] or (token["equals"] and not value):
            raise WebglossError('write a span as span:NAME or span:NAME="text"')
        return Spans(token["annotator"], value or None)
    if token["within"]:
        if not (token["distance"] and value):
            raise WebglossError('write a distance as within:50km:"Paris"')
        return Entities(value, "within", float(token["distance"]))
    if not (field := (token["field"] or "").lower()):
        return Words(words) if (words := tuple(fold(value).split())) else None
    if not value:
        raise WebglossError(f"{field}: has no value: write one after the colon")
    if field in ("entity", "class"):
        return Entities(value, field)
    if field in ("about", "about:class"):
        return Entities(value, "entity" if field == "about" else "class", is_subject=True)
    if field == "site":
        return Site(site_of(value if "://" in value else f"http://{value}"))
    return _days(field, value)


def _days(field: str, value: str) -> Days:
    if field == "after":
        return Days(_period(value).first, date.max)
    if field == "before":
        return Days(date.min, date.fromordinal(max(1, _period(value).first.toordinal() - 1)))
    first, dots, last = value.partition("..")
    if not (dots and (first or last)):
        return _period(value)
    days = Days(_period(first).first if first else date.min, _period(last).last if last else date.max)
    if days.first > days.last:
        raise WebglossError(f"date:{value} ends before it begins: swap the two")
    return days


def _period(text: str) -> Days:
    try:
        if match := _PERIOD.fullmatch(text):
            year, month, day = match.groups()
            first, last_month = date(int(year), int(month or 1), int(day or 1)), int(month or 12)
            last_day = int(day or calendar.monthrange(first.year, last_month)[1])
            return Days(first, date(first.year, last_month, last_day))
    except ValueError:
        pass
    raise WebglossError(f"{text!r} is not a date: write 2026, 2026-01 or 2026-01-31")


def _either(one: Clause | None, other: Clause) -> AnyOf:
    if not (isinstance(one, Term | AnyOf) and isinstance(other, Term)):
        raise WebglossError("OR goes between two plain terms, with no minus and no NEAR: rearrange the query")
    return AnyOf((*(one.terms if isinstance(one, AnyOf) else [one]), other))


def _near(one: Clause | None, other: Clause, operator: str) -> Near:
    if not (isinstance(one, Placed) and isinstance(other, Placed)):
        raise WebglossError("NEAR goes between words, phrases, entities, classes or spans: rearrange the query")
    _, slash, number = operator.partition("/")
    if slash and not (re.fullmatch("[0-9]{1,4}", number) and 1 <= int(number) <= MAX_NEAR_WORDS):
        raise WebglossError(f"{operator} is not a distance: write NEAR/1 to NEAR/{MAX_NEAR_WORDS}")
    return Near(one, other, int(number) if slash else DEFAULT_NEAR_WORDS)
