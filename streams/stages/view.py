"""The view stage: what an outcome or an erasure does to a URL's place in the current view."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from ...schemas.changes import EntityCount, PageChange
from ...schemas.linking import Mention
from ...schemas.models import digest
from ...schemas.records import Annotation, Record

Cause = Literal["page", "model", "erasure"]


class Shown(Struct, frozen=True, array_like=True):
    """What the view last said of a URL. `content` is a digest of the record less its time and model, if it has one."""

    fetched_at: datetime
    model: str | None
    content: str | None = None
    title: str | None = None
    entities: tuple[EntityCount, ...] = ()

    @classmethod
    def of(cls, outcome: Record) -> "Shown":
        """A dead letter and a retirement both leave the URL with no record."""
        if not isinstance(outcome, Annotation) or outcome.gone:
            return cls(outcome.fetched_at, outcome.model)
        content = digest(msgspec.json.encode(msgspec.structs.replace(outcome, fetched_at=None, model=None)))[:32]
        return cls(outcome.fetched_at, outcome.model, content, outcome.title, entity_counts(outcome.mentions))


class Step(NamedTuple):
    """A URL's next state. If it `is_news`, `current` gets the outcome, or a tombstone where that has no page."""

    shown: Shown
    is_news: bool
    change: PageChange | None


def advance(before: Shown | None, outcome: Record, activated_at: datetime) -> Step | None:
    """Take in an outcome under the active model. None if the view has a later version already."""
    if before and outcome.fetched_at < before.fetched_at:
        return None
    after = Shown.of(outcome)
    is_same_version = before is not None and before.fetched_at == after.fetched_at
    if after.content == (before and before.content):
        return Step(after, after.content is not None and not is_same_version, None)
    if before and is_same_version and before.model != after.model:
        return Step(after, True, _change(outcome.url, before, after, "model", activated_at))
    return Step(after, True, _change(outcome.url, before, after, "page", outcome.fetched_at))


def erase(url: str, before: Shown, at: datetime) -> PageChange | None:
    """The change keeps none of the page's words, so it has no title."""
    if before.content is None:
        return None
    return PageChange(url=url, at=at, title=None, change="gone", cause="erasure", removed=before.entities)


def entity_counts(mentions: Iterable[Mention]) -> tuple[EntityCount, ...]:
    """The most mentioned first."""
    counts = Counter((mention.iri, mention.label) for mention in mentions)
    return tuple(EntityCount(iri, label, count) for (iri, label), count in counts.most_common())


def surplus(these: Iterable[EntityCount], those: Iterable[EntityCount]) -> tuple[EntityCount, ...]:
    """The mentions that `these` have more of, the most first."""
    had = {entity.iri: entity.count for entity in those}
    more = (EntityCount(entity.iri, entity.label, entity.count - had.get(entity.iri, 0)) for entity in these)
    return tuple(sorted((entity for entity in more if entity.count > 0), key=lambda entity: -entity.count))


def _change(url: str, before: Shown | None, after: Shown, cause: Cause, at: datetime) -> PageChange:
    before = before or Shown(at, None)
    return PageChange(
        url=url,
        at=at,
        title=after.title if after.content else before.title,
        change="gone" if after.content is None else "new" if before.content is None else "changed",
        cause=cause,
        added=surplus(after.entities, before.entities),
        removed=surplus(before.entities, after.entities),
    )
