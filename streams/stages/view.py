"""The view stage: what an outcome or an erasure does to a URL's place in the current view."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple
from zlib import crc32

from msgspec import UNSET, Struct, json

from ...schemas.changes import EntityCount, PageChange
from ...schemas.records import Annotation, Record
from .comparison import Comparison, Summary, page_change


class Shown(Struct, frozen=True, array_like=True):
    """What the view last said of a URL. After the version and the model come the fields of its `Summary`."""

    fetched_at: datetime
    model: str | None
    content: str | None = None
    title: str | None = None
    entities: tuple[EntityCount, ...] = ()
    extras: int = 0
    """A checksum of `rest` and `structure`, which `current` must carry although they are no change to the page."""

    @classmethod
    def of(cls, outcome: Record) -> "Shown":
        extras = (outcome.rest, outcome.structure) if isinstance(outcome, Annotation) else ()
        given = [each for each in extras if each is not UNSET]
        return cls(outcome.fetched_at, outcome.model, *Summary.of(outcome), crc32(json.encode(given)) if given else 0)

    @property
    def summary(self) -> Summary:
        return Summary(self.content, self.title, self.entities)


class Step(NamedTuple):
    """A URL's next state. If it `is_news`, `current` gets the outcome, or a tombstone where that has no page."""

    shown: Shown
    is_news: bool
    change: PageChange | None


def advance(before: Shown | None, outcome: Record, activated_at: datetime, past: Iterator[Annotation]) -> Step | None:
    """Take in an outcome under the active model. None if the view has a later version already.

    `past` has the record that is shown, and then the versions before it.
    """
    if before and outcome.fetched_at < before.fetched_at:
        return None
    after = Shown.of(outcome)
    is_same_version = before is not None and before.fetched_at == after.fetched_at
    is_replay = before is not None and is_same_version and (before.model != after.model or bool(before.content))
    cause, at = ("model", activated_at) if is_replay else ("page", outcome.fetched_at)
    change = page_change(outcome.url, before.summary if before else Summary(), after.summary, cause, at)
    is_news = change is not None or (after.content is not None and not is_same_version)
    is_news |= before is not None and before.extras != after.extras
    is_edit = before and before.content and after.content and not is_same_version
    if is_edit and isinstance(outcome, Annotation) and (old := next(past, None)):
        change = Comparison(old, outcome, past).change()
    return Step(after, is_news, change)


def erase(url: str, before: Shown, at: datetime) -> PageChange | None:
    """The change keeps none of the page's words, so it has no title."""
    return page_change(url, before.summary._replace(title=None), Summary(), "erasure", at)
