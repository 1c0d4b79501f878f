"""Which entities a term stands for. The taxonomy is asked at query time, so editing it needs no re-indexing."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache

from msgspec import Struct

from ...schemas.errors import WebglossError
from ...schemas.urls import site_names
from ...taxonomy.taxonomy import Taxonomy
from ..view.archive import Archive
from ..view.counts import Grouping, count, sites
from ..view.groups import Groups, concepts_named
from ..view.lookups import entities_on, mentioned, require_subjects, subject_iris
from .clauses import ANY_NAME, Entities
from .names import names_in
from .terms import quoted

_EARTH_RADIUS_KM = 6371.0088
_PAGES_REMEMBERED = 20_000
_SITE_LIKENESS = 0.85


def kilometres_between(one: tuple[float, float], other: tuple[float, float]) -> float:
    """The great-circle distance between two (latitude, longitude) pairs in degrees."""
    north, east, other_north, other_east = map(math.radians, (*one, *other))
    across = math.cos(north) * math.cos(other_north) * math.sin((other_east - east) / 2) ** 2
    return 2 * _EARTH_RADIUS_KM * math.asin(min(1, math.sqrt(math.sin((other_north - north) / 2) ** 2 + across)))


@dataclass(frozen=True)
class EntitySet:
    """What a term stands for. `named` have its name, and `present` are those of the set that the view has."""

    named: list[str]
    present: frozenset[str]
    has: Callable[[str], bool]
    is_known: bool

    def __contains__(self, iri: object) -> bool:
        return isinstance(iri, str) and self.has(iri)


class Completion(Struct, frozen=True):
    """A name that starts as the user typed it. `term` asks for it in a query."""

    iri: str
    label: str
    term: str


class Mentioned:
    """The entities that one state of the view mentions. The taxonomy is loaded only if a question needs it."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.groups_on = lru_cache(_PAGES_REMEMBERED)(self._groups_on)

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return self._archive.taxonomy()

    @cached_property
    def _labels(self) -> dict[str, str]:
        return mentioned(self._archive)

    @cached_property
    def _subjects(self) -> frozenset[str]:
        return frozenset(subject_iris(self._archive))

    @cached_property
    def _groups(self) -> Groups:
        return Groups(self.taxonomy)

    @cached_property
    def _pages(self) -> dict[str, int]:
        return {iri: figure.pages for (_, iri), figure in count(self._archive, Grouping("entity")).items()}

    @cached_property
    def _pages_under(self) -> Counter[str]:
        """The sum of the pages of the entities under each group. It counts some pages twice, so only ranks."""
        counts = Counter[str]()
        for iri, pages in self._pages.items():
            counts.update(dict.fromkeys(self._groups.of(iri) - {iri}, pages))
        return counts

    def label(self, iri: str) -> str:
        return self._labels.get(iri) or self._groups.label(iri)

    def named(self, term: Entities) -> list[str]:
        if term.reach == "entity" and term.name in self._labels:
            return [term.name]
        if term.reach == "class" or term.is_subject:
            return self._groups.named(term.name)
        return concepts_named(self.taxonomy, term.name)

    def standing(self, term: Entities) -> int:
        """0 if the taxonomy lacks the name, 1 if it has it, and 2 if pages mention what it names."""
        named = self.named(term)
        return bool(named) + any(iri in self._labels for iri in named)

    def resolve(self, term: Entities) -> EntitySet:
        if term.is_subject:
            require_subjects(self._archive)
        present, named = self._subjects if term.is_subject else self._labels, self.named(term)
        if term.name == ANY_NAME and term.reach != "within":
            return EntitySet([], frozenset(present), lambda iri: True, is_known=True)
        if named and term.reach == "within":
            has = self._around(named, term)
        elif named and (term.reach == "class" or (term.is_subject and all(map(self.only_groups, named)))):
            has = self._under(named)
        else:
            return EntitySet(named, frozenset(iri for iri in named if iri in present), named.__contains__, bool(named))
        return EntitySet(named, frozenset(filter(has, present)), has, is_known=True)

    def completing(self, field: str, start: str, limit: int) -> list[Completion]:
        """The completions of a name for a `field` such as `entity:`, the most mentioned first."""
        classes = field.endswith("class:")
        iris = names_in(self.taxonomy, classes).completing(start, self._pages_under if classes else self._pages, limit)
        return [Completion(iri, self.label(iri), self.written(field, iri)) for iri in iris]

    def close_to(self, term: Entities, limit: int, *, only_mentioned: bool = False) -> list[str]:
        """Terms to try in place of this one. For a class that is like no other, the largest classes."""
        terms: list[str] = []
        for classes in (term.reach == "class", term.reach != "class"):
            weights = self._pages_under if classes else self._pages
            field = term.field if classes == (term.reach == "class") else "class:" if classes else "entity:"
            iris = names_in(self.taxonomy, classes).close_to(term.name, weights, limit)
            if classes and term.reach == "class" and not iris:
                iris = [iri for iri, _ in self._pages_under.most_common(limit)]
            if terms := [self.written(field, iri) for iri in iris if iri in weights or not only_mentioned]:
                break
        return terms

    def sites_like(self, site: str, limit: int) -> list[str]:
        """The sites that may be meant by one that no page is on: `rei.com` for `rei`, or for `www.rei.com`."""
        hosts = sites(self._archive)
        if any(site in site_names(host) for host in hosts):
            return []
        bare, wanted = sorted({host.removeprefix("www.") for host in hosts}), site.removeprefix("www.")
        holding = sorted(
            (host for host in bare if wanted in host), key=lambda h: (f".{wanted}." not in f".{h}.", len(h))
        )
        return holding[:limit] or get_close_matches(wanted, bare, limit, _SITE_LIKENESS)

    def written(self, field: str, iri: str) -> str:
        """The term for a concept: by its label, if that finds it."""
        label = self.label(iri)
        return field + (quoted(label) if iri in self._groups.named(label) else f"<{iri}>")

    def only_groups(self, iri: str) -> bool:
        """Whether this is a class or a collection, which no page mentions or has as a subject."""
        return iri not in self.taxonomy.concepts or self.taxonomy.concepts[iri].is_class

    def _groups_on(self, url: str) -> frozenset[str]:
        """The concepts with others under them that `class:` finds the page by."""
        groups = frozenset[str]().union(*map(self._groups.of, entities_on(self._archive, url)))
        return frozenset(filter(self.taxonomy.children.__contains__, groups))

    def _under(self, named: list[str]) -> Callable[[str], bool]:
        return lambda iri: not self._groups.of(iri).isdisjoint(named)

    def _around(self, named: list[str], term: Entities) -> Callable[[str], bool]:
        concepts = self.taxonomy.concepts
        centre = next(filter(None, (concepts[iri].coordinates for iri in named)), None)
        if centre is None:
            raise WebglossError(f"the taxonomy has no coordinates for {term.name}: name a place that has them")

        def is_near(iri: str) -> bool:
            place = concepts[iri].coordinates if iri in concepts else None
            return bool(place and kilometres_between(centre, place) <= term.kilometres)

        return is_near
