"""What differs between two annotations, two versions or two models."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import msgspec
from msgspec import Struct

from ...schemas.changes import EntityCount
from ...schemas.linking import Mention
from ...schemas.models import digest
from ...schemas.records import Annotation, DroppedPage
from ...schemas.topics import ANNOTATIONS
from ...streams.models.annotators import spans_of
from ...streams.storage.log import Version
from ...streams.storage.outcomes import annotated_without, differing
from ..context import context
from .archive import Archive
from .changes import Comparison

_LINE = re.compile(r"[^\n]+")


class Change(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A mention, or a result of the user's `annotator`, that came, went or now names another entity."""

    url: str
    change: Literal["added", "removed", "relinked"]
    text: str
    iri: str | None
    label: str | None = None
    old_iri: str | None = None
    old_label: str | None = None
    annotator: str | None = None
    value: Any = None
    before: str = ""
    after: str = ""


def changes_between(old: Annotation, new: Annotation) -> Iterator[Change]:
    were, are = _placed(old, old.mentions), _placed(new, new.mentions)
    for place, mention in were.items():
        if place not in are:
            yield _mention_change(old, mention, "removed")
    for place, mention in are.items():
        if place not in were:
            yield _mention_change(new, mention, "added")
        elif (was := were[place]).iri != mention.iri:
            change = _mention_change(new, mention, "relinked")
            yield msgspec.structs.replace(change, old_iri=was.iri, old_label=was.label)
    if old.annotators != new.annotators:
        gave, give = _results(old, "removed"), _results(new, "added")
        yield from (change for key, change in gave.items() if key not in give)
        yield from (change for key, change in give.items() if key not in gave)


def _mention_change(page: Annotation, mention: Mention, change: Literal["added", "removed", "relinked"]) -> Change:
    before, after = context(page.text, mention.start, mention.end)
    text = page.text[mention.start : mention.end]
    return Change(
        url=page.url, change=change, text=text, iri=mention.iri, label=mention.label, before=before, after=after
    )


def _placed(page: Annotation, mentions: Iterable[Mention]) -> dict[tuple[str, int, int, int], Mention]:
    """Mentions by their place within their block, which holds when another filter keeps other blocks."""
    placed, repeats = {}, Counter[str]()
    lines = _LINE.finditer(page.text)
    line, line_start, line_end = "", 0, 0
    for mention in mentions:
        while mention.start >= line_end and (match := next(lines, None)):
            line, (line_start, line_end) = digest(match[0].encode()), match.span()
            repeats[line] += 1
        placed[line, repeats[line], mention.start - line_start, mention.end - line_start] = mention
    return placed


def _results(page: Annotation, change: Literal["added", "removed"]) -> dict[tuple[str, bytes, int], Change]:
    results, repeats = {}, Counter[tuple[str, bytes]]()
    for name, result in page.annotators.items():
        for item in result if isinstance(result, list) else [] if result is None else [result]:
            if spans_of(item) == [item]:
                text, (before, after) = item["text"], context(page.text, item["start"], item["end"])
                value = {key: v for key, v in item.items() if key not in ("start", "end", "text")} or None
            else:
                text, before, after, value = msgspec.json.encode(item).decode(), "", "", None
            key = name, msgspec.json.encode([text, value])
            repeats[key] += 1
            results[*key, repeats[key]] = Change(
                url=page.url,
                change=change,
                text=text,
                iri=None,
                annotator=name,
                value=value,
                before=before,
                after=after,
            )
    return results


def model_changes(archive: Archive, old: str, new: str) -> Iterator[Change]:
    """The changes in every current version that has a record under both models."""
    with archive.database.snapshot():
        for version, *positions in differing(archive.log, old, new):
            if archive.shows(version):
                yield from changes_between(*(archive.log.record_at(ANNOTATIONS, each) for each in positions))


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


class HistoryLine(Struct, frozen=True):
    """A version, with the mentions that it has more of, and fewer of, than the one before."""

    url: str
    fetched_at: datetime
    model: str | None
    gone: bool
    title: str | None
    mentions: int
    added: list[EntityCount]
    removed: list[EntityCount]
    failure: str | None = None
    """Why the version is a dead letter, if it is one."""


def history(archive: Archive, url: str, *, dead_letters: bool = False) -> list[HistoryLine]:
    lines = []
    for version in archive.outcomes(url) if dead_letters else archive.versions(url):
        if isinstance(version, DroppedPage):
            lines.append(HistoryLine(url, version.fetched_at, version.model, False, None, 0, [], [], version.reason))
            continue
        added, removed = map(list, Comparison(archive.log, Version.of(url, version.fetched_at)).entities())
        about = version.fetched_at, version.model, version.gone, version.title, len(version.mentions)
        lines.append(HistoryLine(url, *about, added, removed))
    return lines
