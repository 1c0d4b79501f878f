"""The taxonomy as groups to count under: what a name stands for, and figures that roll up the hierarchy."""

from collections.abc import Iterable, Set
from functools import partial
from typing import Literal

from msgspec import Struct

from ...schemas.errors import WebglossError
from ...taxonomy.taxonomy import Taxonomy
from .archive import Archive
from .counts import Figure, Grouping, count
from .lookups import has_subjects, mentioned, subject_iris, urls_mentioning

Level = Literal["top", "collection", "concept"]


class Rollup(Struct, frozen=True):
    """A concept with all under it, or a collection with its members and all under them.

    `pages` mention any of those, and `about` have one as a subject; it is null under a model that ranks no subjects.
    """

    iri: str
    label: str
    pages: int
    about: int | None
    mentions: int


class UnknownName(WebglossError):
    def __init__(self, name: str) -> None:
        super().__init__(f"the taxonomy has nothing called {name}: give an IRI or a label")


class Groups:
    """A taxonomy's concepts and collections, as the things that other concepts count under."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._taxonomy = taxonomy
        self._lineages: dict[str, frozenset[str]] = {}
        self._collections_of: dict[str, list[str]] = {}
        for collection in taxonomy.collections.values():
            for member in collection.members:
                self._collections_of.setdefault(member, []).append(collection.iri)

    def label(self, group: str) -> str:
        collection = self._taxonomy.collections.get(group)
        return collection.label if collection else self._taxonomy.label(group)

    def named(self, name: str) -> list[str]:
        """The concepts, then the collections, that have this IRI, label or id in the user's table."""
        wanted = " ".join(name.split()).casefold()
        collections = self._taxonomy.collections.values()
        alike = [each.iri for each in collections if name == each.iri or wanted == each.label.casefold()]
        return [*concepts_named(self._taxonomy, name), *alike]

    def called(self, name: str) -> list[str]:
        """As `named`, but a name that the taxonomy lacks is an error."""
        if not (named := self.named(name)):
            raise UnknownName(name)
        return named

    def of(self, iri: str) -> frozenset[str]:
        """Where a concept counts: under itself, its ancestors, and the collections that hold any of those."""
        if iri not in self._lineages:
            lineage = [iri, *self._taxonomy.ancestors(iri)]
            self._lineages[iri] = frozenset(lineage).union(*(self._collections_of.get(each, ()) for each in lineage))
        return self._lineages[iri]

    def among(self, groups: Set[str], iri: str) -> frozenset[str]:
        return self.of(iri) & groups

    def at(self, level: Level) -> list[str]:
        if level == "collection":
            return list(self._taxonomy.collections)
        return [iri for iri, concept in self._taxonomy.concepts.items() if level == "concept" or not concept.parents]

    def under(self, group: str) -> list[str]:
        """A concept's children, or those members of a collection whose parents are not members too."""
        if collection := self._taxonomy.collections.get(group):
            members, concepts = set(collection.members), self._taxonomy.concepts
            return [iri for iri in collection.members if members.isdisjoint(concepts[iri].parents)]
        return self._taxonomy.children.get(group, [])


def concepts_named(taxonomy: Taxonomy, name: str) -> list[str]:
    """The concepts that have this IRI, label or id in the user's table, the likeliest first."""
    from ...taxonomy.identifiers import concept_iri  # loads Oxigraph, which a search for words can do without

    if name in taxonomy.concepts:
        return [name]
    return taxonomy.named(name) or [iri for iri in [concept_iri(name)] if iri in taxonomy.concepts]


def concept_called(archive: Archive, name: str) -> str:
    """The IRI of what an IRI or a label names. Of namesakes, the one that is mentioned most."""
    if named := concepts_named(archive.taxonomy(), name):
        return most_mentioned(archive, named)
    if not urls_mentioning(archive, name):  # an annotator may link to what the taxonomy lacks
        raise UnknownName(name)
    return name


def most_mentioned(archive: Archive, iris: list[str]) -> str:
    figures = count(archive, Grouping("entity", entities=iris))
    return max(iris, key=lambda iri: figures.get((None, iri), Figure()).pages)


def roll_up(archive: Archive, groups: Groups, wanted: Iterable[str]) -> list[Rollup]:
    """Those of the `wanted` groups that any page counts under, the one with the most pages first."""
    groups_of = partial(groups.among, set(wanted))
    with archive.database.snapshot():
        naming = count(archive, Grouping("entity", groups_of, list(filter(groups_of, mentioned(archive)))))
        about = count(archive, Grouping("subject", groups_of, list(filter(groups_of, subject_iris(archive)))))
        is_ranked = has_subjects(archive)
    rows = []
    for _, group in naming.keys() | about.keys():
        (pages, mentions), (pages_about, _) = naming.get((None, group), Figure()), about.get((None, group), Figure())
        rows.append(Rollup(group, groups.label(group), pages, pages_about if is_ranked else None, mentions))
    return sorted(rows, key=lambda row: (-row.pages, -row.mentions, row.label, row.iri))


def count_by(archive: Archive, level: Level) -> list[Rollup]:
    groups = Groups(archive.taxonomy())
    if level == "collection" and not groups.at(level):
        raise WebglossError("the taxonomy has no SKOS collections: count by top concept instead")
    return roll_up(archive, groups, groups.at(level))


def count_under(archive: Archive, name: str) -> list[Rollup]:
    """The group that `name` stands for, and then those directly under it. Of namesakes, the one with most pages."""
    groups = Groups(archive.taxonomy())
    named = groups.called(name)
    nothing = Rollup(named[0], groups.label(named[0]), 0, 0 if has_subjects(archive) else None, 0)
    whole = next(iter(roll_up(archive, groups, named)), nothing)
    return [whole, *roll_up(archive, groups, groups.under(whole.iri))]
