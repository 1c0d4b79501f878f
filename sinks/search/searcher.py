"""Searching the current view: the index proposes pages, and the workspace checks, folds and orders them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import tantivy
from msgspec import Struct
from tantivy import FieldType, Occur, Query

from ...schemas.records import Annotation
from ...schemas.topics import ANNOTATIONS
from ..stamps import open_store, reading
from ..view.archive import Archive, day_of
from ..view.lookups import standings
from ..view.subjects import subject_scores
from .entities import Mentioned
from .index import FOLDER, SCHEMA, day_number, open_index, span_term, subject_term
from .matching import PageMatcher
from .syntax import AnyOf, Clause, Days, Entities, Near, Not, Site, Spans, Words, parse
from .words import Range

MAX_HITS = 10_000
FACET_HITS = 1000

_BATCH = 1000
_CHARACTERS_KEPT = 25_000_000
_FACET_VALUES = 12
_TITLE_BOOST = 2.0
_RANK_WEIGHT = 0.15
_SUBJECT_WEIGHT = 4.0


class Hit(Struct, frozen=True):
    """A page that matches.

    `highlights` are ranges of `snippet`. `mirrors` counts the copies that match too, and are folded into it.
    """

    url: str
    title: str | None
    date: str
    fetched_at: datetime
    score: float
    snippet: str
    highlights: list[Range]
    mirrors: int


class Facet(Struct, frozen=True):
    """A class or a site, with how many hits have it."""

    value: str
    label: str
    pages: int


class Results(Struct, frozen=True):
    """The answer to a search.

    With `more`, counting stopped at `total`. `unknown` are the query's names that the taxonomy lacks.
    """

    total: int
    more: bool
    hits: list[Hit]
    unknown: list[str]
    classes: list[Facet] = []
    sites: list[Facet] = []


class _Match(NamedTuple):
    url: str
    score: float
    site: str
    position: int
    master: str | None


@dataclass
class _State:
    """What holds until the index or the model changes."""

    stamp: tuple[object, ...]
    index: tantivy.Searcher | None
    mentioned: Mentioned
    urls: dict[tuple[int, int], str] = field(default_factory=dict)
    pages: dict[int, Annotation] = field(default_factory=dict)
    characters: int = 0

    def page(self, archive: Archive, position: int) -> Annotation:
        """Reading is half of what NEAR costs, and the next page of hits, or a facet, asks for the same records."""
        if (page := self.pages.get(position)) is None:
            page = archive.log.record_at(ANNOTATIONS, position)
            if self.characters + len(page.text) <= _CHARACTERS_KEPT:
                self.pages[position] = page
                self.characters += len(page.text)
        return page


class Searcher:
    """The reader of the index. It follows commits, models and rebuilds by itself, and threads may share one."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._state = _State((), None, Mentioned(archive))

    def search(self, query: str, *, limit: int = 10, offset: int = 0, facets: bool = False) -> Results:
        clauses, state = parse(query), self._current_state()
        resolved = {term: state.mentioned.resolve(term) for term in _entity_terms(clauses)}
        entities = {term: iris or frozenset() for term, iris in resolved.items()}
        most = max(MAX_HITS, offset + limit)
        with self._archive.database.snapshot():
            matches = list(islice(self._matches(state, clauses, entities, most + 1), most + 1))
            more, urls = len(matches) > most, {match.url for match in matches[:most]}
            # A copy stands for itself where its master does not match, as under site:.
            copies = Counter(match.master for match in matches if match.master in urls)
            matches = sorted((m for m in matches[:most] if m.master not in urls), key=lambda m: (-m.score, m.url))
            hits = [self._hit(m, clauses, entities, copies[m.url]) for m in matches[offset : offset + limit]]
            classes, sites = self._facets(state, matches[:FACET_HITS]) if facets else ([], [])
        unknown = [term.name for term, iris in resolved.items() if iris is None]
        return Results(len(matches), more, hits, unknown, classes, sites)

    def _current_state(self) -> _State:
        state = open_store(self._archive.storage, FOLDER, self._state_in)
        self._state = state or _State((), None, Mentioned(self._archive))
        return self._state

    def _state_in(self, folder: Path) -> _State:
        meta = (folder / "meta.json").stat()
        stamp = self._archive.model, meta.st_ino, meta.st_mtime_ns
        if stamp == self._state.stamp:
            return self._state
        return _State(stamp, open_index(folder, read_only=self._archive.storage.is_read_only), Mentioned(self._archive))

    def _matches(
        self, state: _State, clauses: Sequence[Clause], entities: dict[Entities, frozenset[str]], wanted: int
    ) -> Iterator[_Match]:
        """In the index's order. It knows nothing of distances, so NEAR is checked in the pages themselves."""
        if not (state.index and state.index.num_docs):
            return
        nears = [clause for clause in clauses if isinstance(clause, Near)]
        most = state.index.num_docs if nears else min(wanted, state.index.num_docs)
        query, folder = _all_of(clauses, entities), self._archive.storage.path / FOLDER
        with reading(folder):
            proposed = state.index.search(query, most, count=False).hits
        sought = _entity_terms([clause for clause in clauses if not isinstance(clause, Not)])
        about = subject_scores(self._archive, {iri for term in sought for iri in entities[term]})
        for start in range(0, len(proposed), _BATCH):
            batch = proposed[start : start + _BATCH]
            with reading(folder):
                urls = [_url(state, state.index, address) for _, address in batch]
            for number, url, site, position, master, rank in standings(self._archive, urls):
                if nears:
                    page = PageMatcher(state.page(self._archive, position), entities)
                    if not all(map(page.has, nears)):
                        continue
                # PageRank sums to 1, so this is the page's rank against the average.
                standing = (rank or 0) * state.index.num_docs
                boost = (1 + _RANK_WEIGHT * math.log1p(standing)) * (1 + _SUBJECT_WEIGHT * about.get(url, 0))
                yield _Match(url, batch[number][0] * boost, site, position, master)

    def _hit(
        self, match: _Match, clauses: Sequence[Clause], entities: dict[Entities, frozenset[str]], mirrors: int
    ) -> Hit:
        page = self._archive.log.record_at(ANNOTATIONS, match.position)
        snippet = PageMatcher(page, entities).snippet(clauses)
        score = round(match.score, 3)
        return Hit(
            page.url, page.title, day_of(page), page.fetched_at, score, snippet.text, snippet.highlights, mirrors
        )

    def _facets(self, state: _State, matches: Sequence[_Match]) -> tuple[list[Facet], list[Facet]]:
        classes = Counter(chain.from_iterable(state.mentioned.classes_on(match.url) for match in matches))
        sites = Counter(match.site for match in matches if match.site)
        return (
            [Facet(iri, state.mentioned.taxonomy.label(iri), pages) for iri, pages in _commonest(classes)],
            [Facet(site, site, pages) for site, pages in _commonest(sites)],
        )


def _commonest(counts: Counter[str]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_FACET_VALUES]


def _url(state: _State, index: tantivy.Searcher, address: tantivy.DocAddress) -> str:
    key = address.segment_ord, address.doc
    if key not in state.urls:
        state.urls[key] = bytes(index.doc(address)["url"][0]).decode()
    return state.urls[key]


def _entity_terms(clauses: Sequence[Clause]) -> Iterator[Entities]:
    for clause in clauses:
        match clause:
            case Entities():
                yield clause
            case Near():
                yield from _entity_terms([clause.one, clause.other])
            case AnyOf():
                yield from _entity_terms(clause.terms)
            case Not():
                yield from _entity_terms([clause.term])


def _all_of(clauses: Sequence[Clause], entities: dict[Entities, frozenset[str]]) -> Query:
    # Something must match for a minus to take from, and must score for PageRank to multiply.
    everything = Query.const_score_query(Query.all_query(), 0.01)
    parts = [(Occur.MustNot if isinstance(each, Not) else Occur.Must, _query(each, entities)) for each in clauses]
    return Query.boolean_query([(Occur.Must, everything), *parts])


def _query(clause: Clause, entities: dict[Entities, frozenset[str]]) -> Query:
    match clause:
        case Words(words):
            return _any([_words("text", words), Query.boost_query(_words("title", words), _TITLE_BOOST)])
        case Entities():
            iris = sorted(entities[clause])
            if clause.is_subject:
                return Query.term_set_query(SCHEMA, "span", list(map(subject_term, iris)))
            if clause.reach == "entity":
                return _any([Query.term_query(SCHEMA, "entity", iri, "freq") for iri in iris])
            return Query.term_set_query(SCHEMA, "entity", iris)
        case Spans(name, text):
            return Query.term_query(SCHEMA, "span", span_term(name, text), "basic")
        case Site(site):
            return Query.const_score_query(Query.term_query(SCHEMA, "site", site, "basic"), 1)
        case Days(first, last):
            return Query.range_query(SCHEMA, "day", FieldType.Integer, day_number(str(first)), day_number(str(last)))
        case Near(one, other):
            return Query.boolean_query([(Occur.Must, _query(term, entities)) for term in (one, other)])
        case AnyOf(terms):
            return _any([_query(term, entities) for term in terms])
        case Not(term):
            return _query(term, entities)


def _words(name: str, words: tuple[str, ...]) -> Query:
    if len(words) == 1:  # a phrase of one word makes tantivy panic
        return Query.term_query(SCHEMA, name, words[0], "freq")
    return Query.phrase_query(SCHEMA, name, list(words))


def _any(queries: list[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])
