"""Which entities a term stands for. The taxonomy is asked at query time, so editing it needs no re-indexing."""

import math
from collections.abc import Iterable
from functools import cached_property, lru_cache

from ...schemas.errors import WebglossError
from ...taxonomy.taxonomy import Taxonomy
from ..view.archive import Archive
from ..view.lookups import concepts_named, entities_on, mentioned
from ..view.rollups import Groups
from ..view.subjects import require_subjects, subject_iris
from .syntax import Entities

_EARTH_RADIUS_KM = 6371.0088
_PAGES_REMEMBERED = 20_000


def kilometres_between(one: tuple[float, float], other: tuple[float, float]) -> float:
    """By the haversine formula, from (latitude, longitude) in degrees."""
    north, east, other_north, other_east = map(math.radians, (*one, *other))
    across = math.cos(north) * math.cos(other_north) * math.sin((other_east - east) / 2) ** 2
    return 2 * _EARTH_RADIUS_KM * math.asin(min(1, math.sqrt(math.sin((other_north - north) / 2) ** 2 + across)))


class Mentioned:
    """The entities that one state of the view mentions. The taxonomy is loaded only if a question needs it."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._lineages: dict[str, frozenset[str]] = {}
        self.classes_on = lru_cache(_PAGES_REMEMBERED)(self._classes_on)

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return self._archive.taxonomy()

    @cached_property
    def _iris(self) -> frozenset[str]:
        return frozenset(mentioned(self._archive))

    @cached_property
    def _subjects(self) -> frozenset[str]:
        return frozenset(subject_iris(self._archive))

    @cached_property
    def _groups(self) -> Groups:
        return Groups(self.taxonomy)

    def resolve(self, term: Entities) -> frozenset[str] | None:
        """None if the taxonomy has no such name."""
        if term.is_subject:
            require_subjects(self._archive)
        present = self._subjects if term.is_subject else self._iris
        if term.reach == "entity" and term.name in present:
            return frozenset([term.name])
        concepts = self.taxonomy.concepts
        if term.reach == "class" or term.is_subject:
            named = self._groups.named(term.name)
        else:
            named = concepts_named(self.taxonomy, term.name)
        if not named:
            return None
        if term.reach == "within":
            return frozenset(self._around(named, term))
        # What only groups other concepts is never a subject itself.
        is_group = term.is_subject and all(iri not in concepts or concepts[iri].is_class for iri in named)
        if term.reach == "class" or is_group:
            return frozenset(iri for iri in present if not self._groups.of(iri).isdisjoint(named))
        return present.intersection(named)

    def _classes_of(self, iri: str) -> frozenset[str]:
        if iri not in self._lineages:
            self._lineages[iri] = frozenset(self.taxonomy.ancestors(iri))
        return self._lineages[iri]

    def _classes_on(self, url: str) -> tuple[str, ...]:
        iris = entities_on(self._archive, url)
        return tuple(set[str]().union(*map(self._classes_of, iris)))

    def _around(self, named: list[str], term: Entities) -> Iterable[str]:
        concepts = self.taxonomy.concepts
        centre = next(filter(None, (concepts[iri].coordinates for iri in named)), None)
        if centre is None:
            raise WebglossError(f"the taxonomy has no coordinates for {term.name}: name a place that has them")
        for iri in self._iris:
            place = concepts[iri].coordinates if iri in concepts else None
            if place and kilometres_between(centre, place) <= term.kilometres:
                yield iri
