"""A query, read against a workspace's taxonomy. It can judge any record, also one that the index does not hold."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from ...schemas.records import Annotation
from .clauses import AllOf, Entities, parts
from .entities import Mentioned
from .matching import PageMatcher
from .syntax import Note, Written, parse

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

    @property
    def unknown(self) -> list[str]:
        """The names that the taxonomy lacks."""
        return [term.name for term, entities in self.entities.items() if not entities.named]

    @property
    def named(self) -> list[NamedEntity]:
        found = dict.fromkeys((term.name, iri) for term, entities in self.entities.items() for iri in entities.named)
        return [NamedEntity(name, iri, self._mentioned.label(iri)) for name, iri in found]

    @cached_property
    def notes(self) -> list[Note]:
        """All that the user should know of how it was read."""
        return [*self.query.notes, *(note for name in self.query.names for note in self._dead_end(name))]

    def _dead_end(self, written: Written) -> Iterator[Note]:
        term, mentioned = written.clause, self._mentioned
        assert isinstance(term, Entities)
        entities = self.entities[term]
        if entities.present or (entities.named and (term.reach != "entity" or term.is_subject)):
            return
        if not entities.named:
            text, others = f"The taxonomy has nothing called {term.name}.", mentioned.close_to(term, _SUGGESTIONS)
        elif groups := [iri for iri in entities.named if iri in mentioned.taxonomy.children]:
            text = f"No current page names {term.name} itself, but it has others under it."
            others = [mentioned.written("class:", iri) for iri in groups]
        else:
            text = f"No current page mentions {term.name}."
            others = mentioned.close_to(term, _SUGGESTIONS, only_mentioned=True)
        yield Note(text, [self.query.with_other(written, other) for other in dict.fromkeys(others)])
