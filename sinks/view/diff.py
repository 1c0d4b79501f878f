"""What a change of model did: each current version's record under one model against that under another."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ...schemas.topics import ANNOTATIONS
from ...streams.stages.comparison import Change, Comparison
from ...streams.storage.outcomes import annotated_without, differing
from .archive import Archive


def model_changes(archive: Archive, old: str, new: str) -> Iterator[Change]:
    """The changes in every current version that has a record under both models."""
    with archive.database.snapshot():
        for version, *positions in differing(archive.log, old, new):
            if archive.shows(version):
                yield from Comparison(*(archive.log.record_at(ANNOTATIONS, each) for each in positions)).marks()


def not_compared(archive: Archive, old: str, new: str) -> int:
    """How many current versions lack a record under one of the models."""
    return sum(map(archive.shows, annotated_without(archive.log, {old, new})))


@dataclass
class Totals:
    """Changes, added up.

    `gained` and `lost` count by (iri, label), or (None, name) for an annotator, and each has one example.
    """

    kinds: Counter[str] = field(default_factory=Counter)
    pages: set[str] = field(default_factory=set)
    gained: Counter[tuple[str | None, str]] = field(default_factory=Counter)
    lost: Counter[tuple[str | None, str]] = field(default_factory=Counter)
    examples: dict[tuple[str, tuple[str | None, str]], Change] = field(default_factory=dict)

    @classmethod
    def of(cls, changes: Iterable[Change]) -> "Totals":
        totals = cls()
        for change in changes:
            totals.kinds[change.change] += 1
            totals.pages.add(change.url)
            entity = change.iri, change.label or change.annotator or ""
            totals._count("lost" if change.change == "removed" else "gained", entity, change)
            if change.old_iri:
                totals._count("lost", (change.old_iri, change.old_label or ""), change)
        return totals

    def _count(self, side: str, entity: tuple[str | None, str], change: Change) -> None:
        (self.lost if side == "lost" else self.gained)[entity] += 1
        self.examples.setdefault((side, entity), change)
