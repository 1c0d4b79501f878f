"""Counts that roll up the taxonomy's hierarchy and collections. A page counts once in a group, and so do mirrors."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from ...schemas.errors import WebglossError
from ...taxonomy.taxonomy import Taxonomy
from .archive import Archive
from .lookups import concepts_named, mentioned
from .subjects import has_subjects, subject_iris

Level = Literal["top", "collection", "concept"]


class Rollup(Struct, frozen=True):
    """A concept with all under it, or a collection with its members and all under them.

    `pages` mention any of those, and `about` have one as a subject; it is null until subjects have been ranked.
    """

    iri: str
    label: str
    pages: int
    about: int | None
    mentions: int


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
        """By IRI, by label, or by the id in the user's table. Concepts come before collections."""
        wanted = " ".join(name.split()).casefold()
        collections = self._taxonomy.collections.values()
        alike = [each.iri for each in collections if name == each.iri or wanted == each.label.casefold()]
        return [*concepts_named(self._taxonomy, name), *alike]

    def of(self, iri: str) -> frozenset[str]:
        """Where a concept counts: under itself, its ancestors, and the collections that hold any of those."""
        if iri not in self._lineages:
            lineage = [iri, *self._taxonomy.ancestors(iri)]
            self._lineages[iri] = frozenset(lineage).union(*(self._collections_of.get(each, ()) for each in lineage))
        return self._lineages[iri]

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


def roll_up(archive: Archive, groups: Groups, wanted: Iterable[str]) -> list[Rollup]:
    """Those of the `wanted` groups that any page counts under, the one with the most pages first."""
    wanted, database = set(wanted), archive.database

    def tally(table: str, mentions: str, iris: Iterable[str]) -> dict[str, tuple[int, int]]:
        members: dict[str, list[str]] = {}
        for iri in iris:
            for group in groups.of(iri) & wanted:
                members.setdefault(group, []).append(iri)
        sql = f"""SELECT heads.key, count(DISTINCT url), {mentions} FROM json_each(?) heads
                  CROSS JOIN json_each(heads.value) members CROSS JOIN {table} ON iri = members.value
                  WHERE url NOT IN (SELECT url FROM folded) GROUP BY heads.key"""
        rows = database.execute(sql, msgspec.json.encode(members).decode())
        return {group: (pages, count) for group, pages, count in rows}

    with database.snapshot():
        naming = tally("view_mentions", "sum(count)", mentioned(archive))
        about, is_ranked = tally("view_subjects", "0", subject_iris(archive)), has_subjects(archive)
    rows = []
    for group in naming.keys() | about.keys():
        (pages, mentions), (pages_about, _) = naming.get(group, (0, 0)), about.get(group, (0, 0))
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
    if not (named := groups.named(name)):
        raise WebglossError(f"the taxonomy has nothing called {name}: give an IRI or a label")
    nothing = Rollup(named[0], groups.label(named[0]), 0, 0 if has_subjects(archive) else None, 0)
    whole = next(iter(roll_up(archive, groups, named)), nothing)
    return [whole, *roll_up(archive, groups, groups.under(whole.iri))]
