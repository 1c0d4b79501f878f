"""Searching the current view: the index proposes pages, and the workspace checks, folds and orders them."""

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import tantivy
from msgspec import Struct

from ...schemas.changes import EntityCount
from ...schemas.records import Annotation
from ...schemas.topics import ANNOTATIONS
from ...schemas.urls import site_names
from ...streams.stages.comparison import entity_counts
from ..stamps import StoreError, open_store, reading
from ..view.archive import Archive, day_of
from ..view.lookups import standings, subject_scores
from ..view.namesakes import DistinctLabels
from .entities import Completion, Mentioned
from .index import FOLDER, open_index
from .proposing import is_exact, proposal
from .reading import NamedEntity, Reading
from .syntax import Note
from .words import Range

MAX_HITS = 10_000
FACET_VALUES = 12

_BATCH = 1000
_CHARACTERS_KEPT = 25_000_000
_ENTITIES_OF_A_HIT = 5
_RANK_WEIGHT = 0.15
_SUBJECT_WEIGHT = 4.0


class Hit(Struct, frozen=True):
    """A page that matches.

    `published` is its own date, if it has one, and `date` is that or else the day of its fetch.
    `highlights` are ranges of `snippet`. `mirrors` counts the copies that match too, and are folded into it.
    `entities` are a few that it mentions: those that the query asks for, and then those mentioned most.
    """

    url: str
    title: str | None
    date: str
    fetched_at: datetime
    score: float
    snippet: str
    highlights: list[Range]
    mirrors: int
    entities: list[EntityCount] = []
    published: str | None = None


class Facet(Struct, frozen=True):
    """A class or a site, with how many hits the search has once it is narrowed to that."""

    value: str
    label: str
    pages: int


class Results(Struct, frozen=True):
    """The answer to a search.

    With `more`, counting stopped at `total`, also for the facets. `unknown` are the query's names that the taxonomy
    lacks, and `named` is what the others stood for. `notes` say how doubtful parts of the query were read.
    """

    total: int
    more: bool
    hits: list[Hit]
    unknown: list[str]
    classes: list[Facet] = []
    sites: list[Facet] = []
    named: list[NamedEntity] = []
    notes: list[Note] = []


class Match(NamedTuple):
    """A page that matches. `position` is that of its record, and `master` is the page that it mirrors."""

    url: str
    score: float
    site: str
    position: int
    master: str | None


@dataclass
class _State:
    """The open index and the caches that are valid until it or the model changes."""

    stamp: tuple[object, ...]
    index: tantivy.Searcher | None
    mentioned: Mentioned
    urls: dict[tuple[int, int], str] = field(default_factory=dict)
    pages: dict[int, Annotation] = field(default_factory=dict)
    characters: int = 0

    def page(self, archive: Archive, position: int) -> Annotation:
        """The record at `position`, cached: reading is half of what NEAR costs, and paging asks for it again."""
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

    def read(self, query: str) -> Reading:
        """Parse a query and resolve its names, which needs no index."""
        return Reading(query, self._mentioned())

    def search(self, query: str | Reading, *, limit: int = 10, offset: int = 0, facets: bool = False) -> Results:
        asked = self.read(query) if isinstance(query, str) else query
        state, most = self._current_state(), max(MAX_HITS, offset + limit)
        with self._archive.database.snapshot():
            found = list(islice(self._matches(state, asked, most + 1), most + 1))
            more, found = len(found) > most, found[:most]
            copies, matches = Counter(match.master for match in found), _ranked(found)
            hits = [self._hit(match, asked, copies[match.url]) for match in matches[offset : offset + limit]]
            classes, sites = (_classes(state.mentioned, found), _sites(found)) if facets else ([], [])
        notes = asked.notes + asked.absences
        return Results(len(matches), more, hits, asked.unknown, classes, sites, asked.named, notes)

    def all_matches(self, asked: Reading) -> list[Match]:
        """Every hit, best first. The positions hold for as long as the caller's snapshot of the database does."""
        return _ranked(list(self._matches(self._current_state(), asked, sys.maxsize)))

    def urls(self, asked: Reading) -> list[str]:
        """The URL of every page that matches, mirrors included."""
        return [match.url for match in self._matches(self._current_state(), asked, sys.maxsize)]

    def complete(self, field: str, start: str, limit: int) -> list[Completion]:
        return self._mentioned().completing(field, start, limit)

    def _mentioned(self) -> Mentioned:
        """The view's entities. They take time to find, so are cached with the index if that can be read."""
        with suppress(StoreError):
            return self._current_state().mentioned
        return Mentioned(self._archive)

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

    def _matches(self, state: _State, asked: Reading, wanted: int) -> Iterator[Match]:
        """The pages that match, in the index's order. Clauses that it cannot test are checked in the records."""
        if not (state.index and state.index.num_docs):
            return
        unsure = [clause for clause in asked.query.clauses if not is_exact(clause)]
        most = state.index.num_docs if unsure else min(wanted, state.index.num_docs)
        query, folder = proposal(asked, self._archive), self._archive.storage.path / FOLDER
        with reading(folder):
            proposed = state.index.search(query, most, count=False).hits
        about = subject_scores(self._archive, asked.sought)
        for start in range(0, len(proposed), _BATCH):
            batch = proposed[start : start + _BATCH]
            with reading(folder):
                urls = [_url(state, state.index, address) for _, address in batch]
            for number, url, site, position, master, rank in standings(self._archive, urls):
                if unsure and not all(map(asked.on(state.page(self._archive, position)).matches, unsure)):
                    continue
                # PageRank sums to 1, so this is the page's rank against the average.
                standing = (rank or 0) * state.index.num_docs
                boost = (1 + _RANK_WEIGHT * math.log1p(standing)) * (1 + _SUBJECT_WEIGHT * about.get(url, 0))
                yield Match(url, batch[number][0] * boost, site, position, master)

    def _hit(self, match: Match, asked: Reading, mirrors: int) -> Hit:
        page = self._archive.log.record_at(ANNOTATIONS, match.position)
        snippet = asked.on(page).snippet(asked.query.clauses)
        entities = sorted(entity_counts(page.mentions), key=lambda entity: entity.iri not in asked.sought)
        shown = snippet.text, snippet.highlights, mirrors, entities[:_ENTITIES_OF_A_HIT], page.published
        return Hit(page.url, page.title, day_of(page), page.fetched_at, round(match.score, 3), *shown)


def _ranked(matches: Sequence[Match]) -> list[Match]:
    """The matches, best first, less each mirror whose master matches too."""
    urls = {match.url for match in matches}
    return sorted((match for match in matches if match.master not in urls), key=lambda m: (-m.score, m.url))


def _classes(mentioned: Mentioned, matches: Sequence[Match]) -> list[Facet]:
    counts = _narrowed(matches, lambda match: mentioned.groups_on(match.url))
    labels = DistinctLabels(mentioned.taxonomy)
    return [Facet(iri, labels(iri), counts[iri]) for iri in _commonest(counts, counts)]


def _sites(matches: Sequence[Match]) -> list[Facet]:
    counts = _narrowed(matches, lambda match: site_names(match.site))
    return [Facet(site, site, counts[site]) for site in _commonest({m.site for m in matches if m.site}, counts)]


def _narrowed(matches: Sequence[Match], values_of: Callable[[Match], frozenset[str]]) -> Counter[str]:
    """For each facet value, the hits that choosing it would leave. A mirror counts if its master lacks it."""
    values = {match.url: values_of(match) for match in matches}
    own = (values[m.url] - values[m.master] if m.master in values else values[m.url] for m in matches)
    return Counter(chain.from_iterable(own))


def _commonest(values: Iterable[str], counts: Counter[str]) -> list[str]:
    return sorted(values, key=lambda value: (-counts[value], value))[:FACET_VALUES]


def _url(state: _State, index: tantivy.Searcher, address: tantivy.DocAddress) -> str:
    key = address.segment_ord, address.doc
    if key not in state.urls:
        state.urls[key] = bytes(index.doc(address)["url"][0]).decode()
    return state.urls[key]
