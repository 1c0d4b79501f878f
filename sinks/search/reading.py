"""A query, read against a workspace's taxonomy. It can judge any record, also one that the index does not hold."""

from collections.abc import Callable, Iterator
from functools import cached_property
from urllib.parse import quote

from msgspec import Struct

from ...schemas.records import Annotation
from .clauses import AllOf, Entities, Site, parts
from .entities import Mentioned
from .matching import PageMatcher
from .syntax import Note, parse

_SUGGESTIONS = 5


class NamedEntity(Struct, frozen=True):
    """A concept or collection that a `name` in the query stood for."""

    name: str
    iri: str
    label: str


class Reading:
    """A query with the entities that its names stand for."""

    def __init__(self, text: str, mentioned: Mentioned) -> None:
        self._mentioned = mentioned
        self.query = parse(text, mentioned.standing)
        self.whole = AllOf(tuple(self.query.clauses))
        self.entities = {term: mentioned.resolve(term) for term in parts(self.whole) if isinstance(term, Entities)}

    def on(self, page: Annotation) -> PageMatcher:
        return PageMatcher(page, self.entities)

    def matches(self, page: Annotation) -> bool:
        return not page.gone and self.on(page).matches(self.whole)

    @cached_property
    def seeks(self) -> list[Entities]:
        """The terms for entities that it asks for, and not against."""
        return [term for term in parts(self.whole, negated=False) if isinstance(term, Entities)]

    @cached_property
    def sought(self) -> frozenset[str]:
        """The view's entities that those terms stand for."""
        return frozenset[str]().union(*(self.entities[term].present for term in self.seeks))

    @property
    def unknown(self) -> list[str]:
        """The names that the taxonomy lacks."""
        return [term.name for term, entities in self.entities.items() if not entities.is_known]

    @property
    def named(self) -> list[NamedEntity]:
        found = dict.fromkeys((term.name, iri) for term, entities in self.entities.items() for iri in entities.named)
        return [NamedEntity(name, iri, self._mentioned.label(iri)) for name, iri in found]

    @cached_property
    def notes(self) -> list[Note]:
        """All that the user should know of how it was read."""
        return [*self.query.notes, *self._dead_ends(self._misnamed), *self._misnamed_sites()]

    @property
    def absences(self) -> list[Note]:
        """Notes on the entities that no current page mentions, with similar ones that some page does."""
        return list(self._dead_ends(self._absent))

    def _dead_ends(self, explain: Callable[[Entities], tuple[str, list[str]] | None]) -> Iterator[Note]:
        for name in self.query.names:
            if isinstance(term := name.clause, Entities) and not self.entities[term].present and (why := explain(term)):
                yield Note(why[0], [self.query.with_other(name, other) for other in dict.fromkeys(why[1])])

    def _misnamed_sites(self) -> Iterator[Note]:
        for name in self.query.names:
            if isinstance(term := name.clause, Site) and (like := self._mentioned.sites_like(term.site, _SUGGESTIONS)):
                field = "url" if term.is_one_page else "site"
                others = [f"{field}:{site}{quote(term.path, safe='/?&=')}" for site in like]
                yield Note(f"No page is on {term.site}.", [self.query.with_other(name, other) for other in others])

    def _misnamed(self, term: Entities) -> tuple[str, list[str]] | None:
        named, mentioned = self.entities[term].named, self._mentioned
        if not self.entities[term].is_known:
            return f"The taxonomy has nothing called {term.name}.", mentioned.close_to(term, _SUGGESTIONS)
        if term.field == "entity:" and named and all(map(mentioned.only_groups, named)):
            return f"{term.name} is a class, which no page mentions itself.", [mentioned.written("class:", named[0])]
        return None

    def _absent(self, term: Entities) -> tuple[str, list[str]] | None:
        named, mentioned = self.entities[term].named, self._mentioned
        if term.field != "entity:" or all(map(mentioned.only_groups, named)):
            return None
        others = [mentioned.written("class:", iri) for iri in named if iri in mentioned.taxonomy.children]
        return f"No page mentions {term.name}.", others or mentioned.close_to(term, _SUGGESTIONS, only_mentioned=True)
