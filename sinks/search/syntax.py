"""The query language: from what a user types to clauses, all of which must hold."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec import Struct

from ...schemas.errors import WebglossError
from .clauses import AllOf, AnyOf, Clause, Entities, Near, Not, Placed, Site, Spans
from .terms import FIELDS, PERIOD, quoted, term_of

MAX_QUERY_CHARACTERS = 2000
MAX_NEAR_WORDS = 1000
DEFAULT_NEAR_WORDS = 10

_DEEPEST = 20
_WORDS_IN_A_NAME = 8
_QUOTES = '"“”„«»'
_OPERATOR = re.compile(r"(?:AND|OR|NOT|NEAR(?:/[^ ()]*)?)(?![^ ()])")
_FIELD = re.compile(
    rf"(?P<minus>-)?(?:(?P<field>{'|'.join(FIELDS)}): ?"
    r"|(?P<within>within:(?:[0-9]{1,5}(?:\.[0-9]+)?km:)?)|span:(?P<annotator>[^ =()]*)(?P<equals>=)?)?",
    re.IGNORECASE | re.ASCII,
)
_QUOTED = re.compile(rf"[{_QUOTES}]((?:\\.|[^{_QUOTES}])*+)([{_QUOTES}])?")
_IRI = re.compile(r"<([^<> ]*+)>(?![^ )])")
_RANGE = re.compile(
    rf"(?P<first>{PERIOD}) ?(?:to|until|through|-(?= )|–|\.\.) ?(?P<last>{PERIOD})(?![^ )])", re.IGNORECASE
)
_ADDRESS = re.compile(r"https?://[^ /]+.*|www\.[\w.-]+|[\w.-]+\.[a-z]{2,}(?::\d+)?/.*", re.IGNORECASE)
_OTHER_FIELD = re.compile(r"([a-z]{2,}):[^/:]", re.IGNORECASE)
_MEANT_OPERATORS = {"or": "OR", "|": "OR", "||": "OR", "and": "AND", "not": "NOT", "near": "NEAR"}


class Note(Struct, frozen=True):
    """How a doubtful part of a query was read. `queries` are whole queries that say what may have been meant."""

    text: str
    queries: list[str] = []

    def __str__(self) -> str:
        return f"{self.text} Try: {'  or  '.join(self.queries)}" if self.queries else self.text


class Written(NamedTuple):
    """A clause, with where it stands in the query's text."""

    clause: Clause
    start: int
    end: int


@dataclass(frozen=True)
class Query:
    """A query as it was read. `text` has its quotes and brackets closed, so that a term can be added to it."""

    text: str
    written: list[Written]
    names: list[Written]
    """Each term for entities or a site, at any depth, without its minus."""
    notes: list[Note]

    @property
    def clauses(self) -> list[Clause]:
        return [each.clause for each in self.written]

    def without(self, clause: Clause) -> str:
        """The query's text less one clause, with the meaning of the others kept."""
        return " ".join(self.text[start:end] for each, start, end in self.written if each != clause)

    def with_other(self, part: Written, text: str) -> str:
        return self.text[: part.start] + text + self.text[part.end :]


def parse(query: str, standing: Callable[[Entities], int] = lambda term: 0) -> Query:
    """Parse a query. `standing` rates a name (0 if unknown), which tells where one without quotes ends."""
    if len(query) > MAX_QUERY_CHARACTERS:
        raise WebglossError(f"the query is longer than {MAX_QUERY_CHARACTERS:,} characters: shorten it")
    parser = _Parser(" ".join(query.encode(errors="replace").decode().split()), standing)
    if not (written := parser.sequence("", 0)):
        raise WebglossError('the query has no terms: give words, a "phrase", or a term such as entity:"Paris"')
    return Query(parser.text, written, parser.names, parser.notes)


class _Parser:
    """A reader of one query, from left to right."""

    def __init__(self, text: str, standing: Callable[[Entities], int]) -> None:
        self.text, self._standing, self._at = text, standing, 0
        self.names: list[Written] = []
        self.notes: list[Note] = []

    def sequence(self, field: str, depth: int) -> list[Written]:
        """The clauses up to the closing bracket or the end. `field` is the default, as in `site:(a OR b)`."""
        done: list[Written] = []
        operator, previous, operators = None, None, list[re.Match[str]]()
        is_bare = False  # whether the last clause is a NEAR or has a minus, outside brackets
        while self._skip_space() and not (depth and self.text[self._at] == ")"):
            if word := _OPERATOR.match(self.text, self._at):
                if operator and (operator[0], word[0]) != ("AND", "NOT"):
                    raise WebglossError(f"{word[0]} follows {operator[0]}: put a term between them")
                operator, self._at = word, word.end()
                operators.append(word)
                continue
            start, name = self._at, operator[0] if operator else ""
            if (clause := self._operand(field, depth)) is None:
                continue
            is_negated = name == "NOT" or self.text[start] == "-"
            if operator and name == "NOT":
                clause, start = clause if self.text[start] == "-" else Not(clause), operator.start()
            if name == "OR":
                if not done or is_bare or is_negated:
                    raise WebglossError("OR goes between two plain terms: put brackets around a minus or a NEAR")
                last = done[-1].clause
                either = AnyOf((*(last.clauses if isinstance(last, AnyOf) else [last]), clause))
                done[-1], previous = Written(either, done[-1].start, self._at), None
            elif name.startswith("NEAR"):
                near, last = _near(previous, clause, name), done[-1].clause
                done[-1] = Written(near if last is previous else AllOf((last, near)), done[-1].start, self._at)
                previous = clause
            else:
                done.append(Written(previous := clause, start, self._at))
            operator, is_bare = None, is_negated or name.startswith("NEAR")
        if operator:
            raise WebglossError(f"{operator[0]} has no term after it: add one, or write the word in lower case")
        if {"AND", "OR"} <= {word[0] for word in operators}:
            one, other = self._bracketings(done, [word.span() for word in operators if word[0] == "OR"])
            raise WebglossError(f"AND and OR together can be read in two ways: write {one}  or  {other}")
        return done

    def _skip_space(self) -> bool:
        """Move past a space, and say whether any text is left."""
        self._at += self.text.startswith(" ", self._at)
        return self._at < len(self.text)

    def _bracketings(self, written: list[Written], ors: list[tuple[int, int]]) -> tuple[str, str]:
        """The query with AND binding first, and with OR binding first. `ors` are the places of the ORs."""
        edges = [written[0].start, *(edge for place in ors for edge in place), written[-1].end]
        sides = zip(edges[::2], edges[1::2], strict=True)
        ands = [(start, end) for start, end in sides if any(start < each.end < end - 1 for each in written)]
        eithers = [(start, end) for _, start, end in written if any(start < place < end for place, _ in ors)]
        return _bracketed(self.text, ands), _bracketed(self.text, eithers)

    def _operand(self, field: str, depth: int) -> Clause | None:
        head = _FIELD.match(self.text, self._at)
        assert head
        start, self._at = head.end("minus") if head["minus"] else head.start(), head.end()
        field = (head["field"] or head["within"] or field).lower().removesuffix(":")
        if field == "within":
            raise WebglossError('write a distance as within:50km:"Paris"')
        if head["annotator"] is not None:
            value = self._value(depth)[0]
            if not head["annotator"] or (head["equals"] and not value):
                raise WebglossError('write a span as span:NAME or span:NAME="text"')
            clause = Spans(head["annotator"], value or None)
        elif self.text.startswith("(", self._at):
            clause = self._group(field, depth + 1)
        else:
            clause = self._term(field, start, depth)
        return Not(clause) if clause and head["minus"] else clause

    def _group(self, field: str, depth: int) -> Clause | None:
        if depth > _DEEPEST:
            raise WebglossError(f"the query has brackets more than {_DEEPEST} deep: simplify it")
        self._at += 1
        clauses = tuple(each.clause for each in self.sequence(field, depth))
        if self._at == len(self.text):
            self._close(")", "bracket")
        self._at += 1
        return AllOf(clauses) if len(clauses) > 1 else next(iter(clauses), None)

    def _close(self, mark: str, name: str) -> None:
        self.text += mark
        self.notes.append(
            Note(f"A {name} was not closed, so the query was read as {self.text}. Close it where it ends.")
        )

    def _value(self, depth: int) -> tuple[str, bool]:
        """Read a value, and say whether it is bare: neither in quotes nor in angle brackets."""
        if found := _QUOTED.match(self.text, self._at):
            if not found[2]:
                self._close('\\"' if (len(found[1]) - len(found[1].rstrip("\\"))) % 2 else '"', "quote")
            self._at = found.end() if found[2] else len(self.text)
            return re.sub(r"\\(.)", r"\1", found[1]).strip(), False
        if found := _IRI.match(self.text, self._at):
            self._at = found.end()
            return found[1], False
        value = self._bare(self._at, self._word_end(self._at), depth)
        self._at += len(value)
        return value, True

    def _word_end(self, start: int) -> int:
        return end if (end := self.text.find(" ", start)) >= 0 else len(self.text)

    def _bare(self, start: int, end: int, depth: int) -> str:
        """Read a word, up to a bracket that closes a group. Those of `401(k)` belong to the word."""
        opened = 0
        for place in range(start, end if depth else start):
            opened += {"(": 1, ")": -1}.get(self.text[place], 0)
            if opened < 0:
                return self.text[start:place]
        return self.text[start:end]

    def _term(self, field: str, start: int, depth: int) -> Clause | None:
        if field in ("date", "year") and (days := _RANGE.match(self.text, self._at)):
            self._at = days.end()
            return term_of(field, f"{days['first']}..{days['last']}")
        value_start = self._at
        value, is_bare = self._value(depth)
        term = term_of(field, value)
        if isinstance(term, Entities):
            term = self._whole_name(term, start, value_start, depth) if is_bare else term
            self.names.append(Written(term, start, self._at))
        elif isinstance(term, Site):
            self.names.append(Written(term, start, self._at))
        elif is_bare and not field:
            if _ADDRESS.fullmatch(value) and term and (page := term_of("url", value)):
                reading = f"{value} was read as that one page, or as words in a text. site: finds all under it."
                self._doubt(reading, start, f"site:{value}")
                return AnyOf((page, term))
            self._check_word(value, start)
        return term

    def _whole_name(self, term: Entities, start: int, value_start: int, depth: int) -> Entities:
        """Extend a name without quotes by the words after it, where that gives a likelier name."""
        ends = [self._at]
        while len(ends) < _WORDS_IN_A_NAME and ends[-1] < len(self.text):
            ends.append(self._word_end(ends[-1] + 1))
        for end in reversed(ends):
            written = self._bare(value_start, end, depth)
            longer, end = replace(term, name=written.strip("'‘’")), value_start + len(written)
            if longer == term or not self._standing(longer):
                continue
            mended = term.field + quoted(longer.name)
            if self._standing(term) >= self._standing(longer):
                reading = f"The name was read as just {term.name}, since a name of several words goes in quotes."
                self._doubt(reading, start, mended, end)
                break
            self.notes.append(Note(f"{self.text[start:end]} was read as {mended}."))
            self._at = end
            return longer
        return term

    def _check_word(self, word: str, start: int) -> None:
        is_between = start > 0 and self._at < len(self.text)
        if (operator := _MEANT_OPERATORS.get(word.lower())) and is_between:
            reading = "read as a word that pages must have" if word.isalpha() else "passed over"
            self._doubt(f"“{word}” was {reading}. As an operator it is written {operator}.", start, operator)
        elif other := _OTHER_FIELD.match(word):
            fields = ", ".join(f"{each}:" for each in (*FIELDS[1:], "within", "span"))
            self.notes.append(Note(f"There is no field {other[1]}:, so {word} was read as words. There are {fields}"))
        elif "*" in word:
            self.notes.append(Note(f"There are no wildcards, so the * in {word} was passed over. Join words by OR."))
        elif word.count(")") > word.count("("):
            self.notes.append(Note("A closing bracket has no opening one, and was passed over."))

    def _doubt(self, reading: str, start: int, mended: str, end: int | None = None) -> None:
        self.notes.append(Note(reading, [self.text[:start] + mended + self.text[end or self._at :]]))


def _bracketed(text: str, parts: list[tuple[int, int]]) -> str:
    for start, end in reversed(parts):
        part = text[start:end].strip()
        text = text[:start] + text[start:end].replace(part, f"({part})") + text[end:]
    return text


def _is_placed(clause: Clause | None) -> bool:
    return all(map(_is_placed, clause.clauses)) if isinstance(clause, AnyOf) else isinstance(clause, Placed)


def _near(one: Clause | None, other: Clause, operator: str) -> Near:
    if not (one and _is_placed(one) and _is_placed(other)):
        raise WebglossError(
            "NEAR goes between words, phrases, entities, classes or spans, or an OR of those in brackets:"
            " rearrange the query"
        )
    _, slash, number = operator.partition("/")
    if slash and not (re.fullmatch("[0-9]{1,4}", number) and 1 <= int(number) <= MAX_NEAR_WORDS):
        raise WebglossError(f"{operator} is not a distance: write NEAR/1 to NEAR/{MAX_NEAR_WORDS}")
    return Near(one, other, int(number) if slash else DEFAULT_NEAR_WORDS)
