"""What the web changed: each version against the one before it in time, whenever and under whichever model it came."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cached_property
from typing import Literal

from msgspec import structs

from ...schemas.changes import EntityCount, PageChange
from ...schemas.linking import Mention
from ...schemas.records import Annotation
from ...schemas.timestamps import from_micros, to_micros
from ...schemas.topics import ANNOTATIONS, DEAD_LETTERS, PAGES
from ...streams.stages.view import entity_counts, surplus
from ...streams.storage.erasures import Erased
from ...streams.storage.log import Log, Version
from ...streams.storage.outcomes import END_OF_TIME, Outcome
from ...streams.storage.timeline import annotated_before, outcomes_of, settled_between
from .archive import Archive
from .passages import Excerpt, Passage, changed_passages

Kind = Literal["new", "changed", "gone"]

_OPENING_CHARACTERS = 200
# What a page says. All else in a record is a model's reading of it.
_PAGE_FIELDS = ("title", "published", "text")
_READ_FIELDS = ("lang", "reviews", "aggregate_rating", "annotators")


class WebChange(PageChange, frozen=True, kw_only=True):
    """A `changes` record, with what a person wants to read of it.

    `fields` names what differs in the record. `opening` is the start of a new or gone page's text. A version that is
    a dead letter has its reason in `failure`, and nothing else is known of it.
    """

    passages: tuple[Passage, ...] = ()
    fields: tuple[str, ...] = ()
    old_title: str | None = None
    opening: str | None = None
    moved_to: str | None = None
    failure: str | None = None

    @property
    def remark(self) -> str | None:
        """In words, what the passages do not show."""
        if self.failure:
            return f"This version could not be read ({self.failure})."
        if self.moved_to:
            return f"It has moved to {self.moved_to}"
        remarks = [f"The title was “{self.old_title}”."] if self.old_title else []
        others = [
            name.replace("_", " ") for name in self.fields if name != "text" and not (name == "title" and remarks)
        ]
        remarks += [f"Changed outside the text: {', '.join(others)}."] if others and not self.passages else []
        return " ".join(remarks) or None


class Comparison:
    """A version beside the last one before it that could be read.

    The two records are those of the first model that annotated both, so no later replay changes the result.
    """

    def __init__(self, log: Log, version: Version) -> None:
        self._log, self.version = log, version
        outcomes, earlier = outcomes_of(log, version), annotated_before(log, version)
        self._were = [each for each in outcomes_of(log, earlier) if each.has_page] if earlier and outcomes else []
        self._are = [each for each in outcomes if each.has_page]
        self._letter = outcomes[-1] if outcomes and all(each.topic == DEAD_LETTERS for each in outcomes) else None
        pairs = ((old, new) for new in self._are for old in self._were if old.model == new.model)
        self._pair = next(pairs, (self._were[-1] if self._were else None, self._are[0] if self._are else None))

    @cached_property
    def old(self) -> Annotation | None:
        return self._read(self._pair[0])

    @cached_property
    def new(self) -> Annotation | None:
        return self._read(self._pair[1])

    @property
    def kind(self) -> Kind | None:
        """None if nothing has changed."""
        old, new = self._pair
        if old is None:
            return "new" if new else None
        if new is None:
            return "changed" if self._letter else "gone"
        return "changed" if self._fields else None

    def records(self, model: str | None) -> Iterator[Annotation]:
        """The page as it is and as it was, under `model` where it has such a record."""
        for outcomes in filter(None, (self._are, self._were)):
            yield self._log.record_at(ANNOTATIONS, max(reversed(outcomes), key=lambda o: o.model == model).position)

    @cached_property
    def passages(self) -> list[Passage]:
        return changed_passages(self.old.text, self.new.text) if self.old and self.new and self._fields else []

    def entities(self) -> tuple[tuple[EntityCount, ...], tuple[EntityCount, ...]]:
        """Those that came, and those that went. Across two models, only mentions among the changed words count."""
        old, new = self.old, self.new
        were, are = old.mentions if old and not self._letter else (), new.mentions if new else ()
        if old and new and old.model != new.model:
            were = _among(were, (passage.before for passage in self.passages))
            are = _among(are, (passage.after for passage in self.passages))
        before, after = entity_counts(were), entity_counts(are)
        return surplus(after, before), surplus(before, after)

    def change(self) -> WebChange:
        """For a comparison that has a `kind`."""
        kind, old, page, (added, removed) = self.kind, self.old, self.new or self.old, self.entities()
        assert kind and page
        retirement = self._log.record(PAGES, self.version) if kind == "gone" else None
        start = page.text[: 2 * _OPENING_CHARACTERS].replace("\n", " · ")
        opening = Excerpt(start, 0, [(0, len(start))]).shortened(_OPENING_CHARACTERS).text
        return WebChange(
            url=page.url,
            at=from_micros(self.version.fetched_at),
            title=page.title,
            change=kind,
            cause="page",
            added=added,
            removed=removed,
            passages=tuple(self.passages),
            fields=tuple(self._fields),
            old_title=old.title if old and old.title != page.title else None,
            opening=None if kind == "changed" else opening,
            moved_to=retirement and retirement.moved_to,
            failure=self._letter and self._log.record_at(DEAD_LETTERS, self._letter.position).reason,
        )

    @cached_property
    def _fields(self) -> list[str]:
        old, new = self.old, self.new
        if not (old and new):
            return []
        differing = [name for name in _PAGE_FIELDS if getattr(old, name) != getattr(new, name)]
        if old.model == new.model:
            return differing + [name for name in _READ_FIELDS if getattr(old, name) != getattr(new, name)]
        # Two filters may keep other parts of the very same page.
        was, page = (self._log.record(PAGES, Version.of(each.url, each.fetched_at)) for each in (old, new))
        return [] if was and page and structs.replace(was, fetched_at=page.fetched_at) == page else differing

    def _read(self, outcome: Outcome | None) -> Annotation | None:
        return outcome and self._log.record_at(ANNOTATIONS, outcome.position)


def fetched_between(
    archive: Archive, since: datetime | None, until: datetime | None, *, newest_first: bool = False
) -> Iterator[Version]:
    first, last = to_micros(since) if since else -END_OF_TIME, to_micros(until) if until else END_OF_TIME
    return settled_between(archive.log, first, last, newest_first=newest_first)


def changes_among(
    archive: Archive, versions: Iterable[Version], matches: Callable[[Annotation], bool] | None = None
) -> Iterator[Comparison]:
    """Those that changed a page which `matches`, before or after. An erasure counts even before it is carried out."""
    erased, model = Erased.read(archive.log), archive.model
    for version in versions:
        if not erased.covers(version.url, from_micros(version.fetched_at)):
            comparison = Comparison(archive.log, version)
            if comparison.kind and (matches is None or any(map(matches, comparison.records(model)))):
                yield comparison


def _among(mentions: Iterable[Mention], blocks: Iterable[Excerpt | None]) -> list[Mention]:
    changed = {n for block in blocks if block for a, b in block.marks for n in range(block.start + a, block.start + b)}
    return [mention for mention in mentions if not changed.isdisjoint(range(mention.start, mention.end))]
