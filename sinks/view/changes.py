"""What the web changed: each version against the one before it in time, whenever and under whichever model it came."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from functools import cached_property
from itertools import islice

from msgspec import Struct, structs

from ...schemas.changes import EntityCount, PageChange
from ...schemas.records import Annotation, DroppedPage
from ...schemas.timestamps import from_micros, to_micros
from ...schemas.topics import ANNOTATIONS, DEAD_LETTERS, PAGES
from ...streams.stages.comparison import Comparison, Summary, page_change
from ...streams.stages.passages import Excerpt, Passage
from ...streams.storage.erasures import Erased
from ...streams.storage.log import Log, Version
from ...streams.storage.outcomes import END_OF_TIME
from ...streams.storage.timeline import annotated_before, outcomes_of, records_until, settled_between
from .archive import Archive

_OPENING_CHARACTERS = 200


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
        """A sentence on what changed that the passages do not show."""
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


class VersionPair:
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
        old, new = next(pairs, (self._were[-1] if self._were else None, self._are[0] if self._are else None))
        self.old: Annotation | None = old and log.record_at(ANNOTATIONS, old.position)
        self.new: Annotation | None = new and log.record_at(ANNOTATIONS, new.position)
        past = islice(records_until(log, earlier, old.model), 1, None) if earlier and old else ()
        self._comparison = Comparison(self.old, self.new, past) if self.old and self.new else None

    def records(self, model: str | None) -> Iterator[Annotation]:
        """The page as it is and as it was, under `model` where it has such a record."""
        for outcomes in filter(None, (self._are, self._were)):
            yield self._log.record_at(ANNOTATIONS, max(reversed(outcomes), key=lambda o: o.model == model).position)

    @cached_property
    def brief(self) -> PageChange | None:
        """The change as the topic gives it, or None if nothing has changed."""
        url, at, old, new = self.version.url, from_micros(self.version.fetched_at), self.old, self.new
        if old and self._letter:
            return PageChange(url=url, at=at, title=old.title, change="changed", cause="page")
        if self._comparison:
            return self._comparison.change()
        return page_change(url, Summary.of(old), Summary.of(new), "page", at)

    def change(self) -> WebChange:
        """`brief` with its details, for a pair that has one."""
        brief, old, page, comparison = self.brief, self.old, self.new or self.old, self._comparison
        assert brief and page
        retirement = self._log.record(PAGES, self.version) if brief.change == "gone" else None
        start = page.text[: 2 * _OPENING_CHARACTERS].replace("\n", " · ")
        opening = Excerpt(start, 0, [(0, len(start))]).shortened(_OPENING_CHARACTERS).text
        return WebChange(
            **structs.asdict(brief),
            passages=tuple(comparison.passages if comparison else ()),
            fields=tuple(comparison.fields if comparison else ()),
            old_title=old.title if old and comparison and "title" in comparison.fields else None,
            opening=None if brief.change == "changed" else opening,
            moved_to=retirement and retirement.moved_to,
            failure=self._letter and self._log.record_at(DEAD_LETTERS, self._letter.position).reason,
        )


def fetched_between(
    archive: Archive, since: datetime | None, until: datetime | None, *, newest_first: bool = False
) -> Iterator[Version]:
    first, last = to_micros(since) if since else -END_OF_TIME, to_micros(until) if until else END_OF_TIME
    return settled_between(archive.log, first, last, newest_first=newest_first)


def changes_among(
    archive: Archive, versions: Iterable[Version], matches: Callable[[Annotation], bool] | None = None
) -> Iterator[VersionPair]:
    """The versions that changed a page which `matches`, before or after. Pending erasures are left out."""
    erased, model = Erased.read(archive.log), archive.model
    for version in versions:
        if not erased.covers(version.url, from_micros(version.fetched_at)):
            pair = VersionPair(archive.log, version)
            if pair.brief and (matches is None or any(map(matches, pair.records(model)))):
                yield pair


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


def history(archive: Archive, url: str) -> list[HistoryLine]:
    lines = []
    for version in archive.outcomes(url):
        if isinstance(version, DroppedPage):
            lines.append(HistoryLine(url, version.fetched_at, version.model, False, None, 0, [], [], version.reason))
            continue
        change = VersionPair(archive.log, Version.of(url, version.fetched_at)).brief
        added, removed = (list(change.added), list(change.removed)) if change else ([], [])
        about = version.fetched_at, version.model, version.gone, version.title, len(version.mentions)
        lines.append(HistoryLine(url, *about, added, removed))
    return lines
