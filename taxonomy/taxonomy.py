"""A compiled taxonomy: its concepts, and the stored form that workspaces and Kafka carry."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from weakref import WeakKeyDictionary

import msgspec
from msgspec import Struct

from .packing import pack, unpack

TAXONOMY_FORMAT = 2

_ACCENTS = re.compile("[\u0300-\u036f]")


class Label(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A label as it is matched. One without a language belongs to all."""

    text: str
    language: str = ""
    is_preferred: bool = False
    is_term: bool = False


class Concept(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Stored by position, so new fields go last. A class only groups other concepts: it is never spotted.

    `label` is the one to show. `matched` is empty where it would equal `plain_labels`: ask `Taxonomy.labels`.
    """

    iri: str
    label: str
    parents: tuple[str, ...] = ()
    popularity: float | None = None
    description: str = ""
    aliases: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    is_class: bool = False
    coordinates: tuple[float, float] | None = None
    requires: tuple[str, ...] = ()
    excludes: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    matched: tuple[Label, ...] = ()
    sites: tuple[str, ...] = ()

    @property
    def labels(self) -> tuple[str, ...]:
        return (self.label, *self.aliases, *self.hidden)

    @property
    def is_term(self) -> bool:
        """Whether the concept is a subject, as opposed to something with a name."""
        return bool(self.matched) and self.matched[0].is_term

    def plain_labels(self, language: str) -> tuple[Label, ...]:
        """The labels as names in one language."""
        preferred = Label(self.label, language, True)
        if not (self.aliases or self.hidden):
            return (preferred,)
        return (preferred, *[Label(text, language) for text in self.aliases + self.hidden])


class Collection(Struct, frozen=True, array_like=True, gc=False):
    """A SKOS collection. `members` are concepts, and include those of the collections inside it."""

    iri: str
    label: str
    members: tuple[str, ...]


class _Stored(Struct):
    concepts: list[Concept]
    collections: list[Collection] = []
    language: str = ""


class Taxonomy:
    """Concepts by IRI. Every parent is itself a concept, there are no cycles, and `related` holds both ways.

    `language` is that of most labels, or "" if that is unknown.
    """

    def __init__(self, concepts: Iterable[Concept], collections: Iterable[Collection] = (), language: str = "") -> None:
        self.language = language
        self.concepts: dict[str, Concept] = {concept.iri: concept for concept in concepts}
        self.collections: dict[str, Collection] = {collection.iri: collection for collection in collections}
        self._edits: WeakKeyDictionary[Taxonomy, frozenset[str]] = WeakKeyDictionary()

    @classmethod
    def from_bytes(cls, compiled: bytes) -> "Taxonomy":
        stored = unpack(compiled, "taxonomy", TAXONOMY_FORMAT, _Stored)
        return cls(stored.concepts, stored.collections, stored.language)

    def to_bytes(self) -> bytes:
        stored = _Stored(
            [self.concepts[iri] for iri in sorted(self.concepts)],
            [self.collections[iri] for iri in sorted(self.collections)],
            self.language,
        )
        return pack(msgspec.msgpack.encode(stored), "taxonomy", TAXONOMY_FORMAT)

    def edited_since(self, old: "Taxonomy") -> frozenset[str]:
        """The concepts that were added, removed or changed. Neither taxonomy may change afterwards."""
        if old not in self._edits:
            before, after = old.concepts, self.concepts
            changed = [iri for iri, concept in after.items() if concept != before.get(iri)]
            is_none_gone = len(after) - len(before) == sum(iri not in before for iri in changed)
            self._edits[old] = frozenset(changed).union(() if is_none_gone else before.keys() - after.keys())
        return self._edits[old]

    def label(self, iri: str) -> str:
        """The preferred label, or the IRI itself if this taxonomy lacks the concept."""
        concept = self.concepts.get(iri)
        return concept.label if concept else iri

    def labels(self, concept: Concept) -> tuple[Label, ...]:
        return concept.matched or concept.plain_labels(self.language)

    def ancestors(self, iri: str) -> list[str]:
        """Nearest first."""
        order, seen = [iri] if iri in self.concepts else [], {iri}
        for node in order:
            for parent in self.concepts[node].parents:
                if parent not in seen:
                    seen.add(parent)
                    order.append(parent)
        return order[1:]

    def class_labels(self, parents: tuple[str, ...]) -> list[str]:
        """The labels of the three concepts that are nearest above one with these parents."""
        nearest = [*parents, *(above for parent in parents for above in self.ancestors(parent))][:3]
        return list(map(self.label, nearest))

    def named(self, label: str) -> list[str]:
        """The concepts with this label in any case, or failing that with any accents.

        Those that prefer it come first, and then the popular ones.
        """
        wanted = unicodedata.normalize("NFC", " ".join(label.split())).casefold()
        alike = self._by_label.get(_plain(wanted), ())
        found = [concept for concept in alike if wanted in map(str.casefold, concept.labels)] or alike
        return [c.iri for c in sorted(found, key=lambda c: (c.label.casefold() != wanted, -(c.popularity or 0), c.iri))]

    @cached_property
    def term_languages(self) -> list[str]:
        """The languages that have terms, the commonest first. "" stands for terms of no known language."""
        counts = Counter(
            label.language for c in self.concepts.values() if not c.is_class for label in c.matched if label.is_term
        )
        return sorted(counts, key=lambda language: (-counts[language], language))

    @cached_property
    def children(self) -> dict[str, list[str]]:
        children: dict[str, list[str]] = {}
        for concept in self.concepts.values():
            for parent in concept.parents:
                children.setdefault(parent, []).append(concept.iri)
        return children

    @cached_property
    def _by_label(self) -> dict[str, list[Concept]]:
        by_label: dict[str, list[Concept]] = {}
        for concept in self.concepts.values():
            for label in set(map(_plain, concept.labels)):
                by_label.setdefault(label, []).append(concept)
        return by_label


def _plain(label: str) -> str:
    if label.isascii():
        return label.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", label.casefold())).replace("’", "'")
