"""What differs between two records of a URL: the one answer behind `changes`, its topic, `history` and `diff`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import UNSET, Struct, structs

from ...document.gist import gist
from ...document.quoting import context
from ...schemas.changes import Cause, EntityCount, PageChange
from ...schemas.linking import Mention
from ...schemas.models import digest
from ...schemas.records import Annotation, Record
from ..models.annotators import spans_of
from .news import gist_for, mentions_among, news_between, selector_of
from .passages import Passage
from .tagging.spotting.headlines import body_of

_LINE = re.compile(r"[^\n]+")
_FIELDS = ("title", "published", "text", "lang", "reviews", "aggregate_rating", "annotators")


class Summary(NamedTuple):
    """As much of a record as a `PageChange` needs, so that the view need not keep whole records.

    `content` is a digest of the record less its time, model, `rest` and `structure`, or None if there is no page.
    """

    content: str | None = None
    title: str | None = None
    entities: tuple[EntityCount, ...] = ()

    @classmethod
    def of(cls, outcome: Record | None) -> "Summary":
        """A dead letter and a retirement both leave the URL with no page."""
        if not isinstance(outcome, Annotation) or outcome.gone:
            return cls()
        essence = structs.replace(outcome, fetched_at=None, model=None, rest=UNSET, structure=UNSET)
        return cls(digest(msgspec.json.encode(essence))[:32], outcome.title, entity_counts(outcome.mentions))


def page_change(url: str, before: Summary, after: Summary, cause: Cause, at: datetime) -> PageChange | None:
    """Whether the page is new, changed or gone, and the mentions that came and went. None if it is as it was."""
    if before.content == after.content:
        return None
    return PageChange(
        url=url,
        at=at,
        title=after.title if after.content else before.title,
        change="gone" if after.content is None else "new" if before.content is None else "changed",
        cause=cause,
        added=_surplus(after.entities, before.entities),
        removed=_surplus(before.entities, after.entities),
    )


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


class Comparison:
    """Two records of a URL, in full. `earlier` has the versions before `old`, the latest first."""

    def __init__(self, old: Annotation, new: Annotation, earlier: Iterable[Annotation] = ()) -> None:
        self.old, self.new, self._earlier = old, new, earlier

    @cached_property
    def passages(self) -> list[Passage]:
        return news_between(self.old, self.new, self._earlier)

    @cached_property
    def fields(self) -> list[str]:
        """The fields in which two versions differ. Empty if nothing of that is news."""
        old, new = self.old, self.new
        if selector_of(old) or selector_of(new):
            return ["text"] if self.passages else []
        gist_of = gist_for(old, new)
        is_news = {"title": gist_of(old.title or "") != gist_of(new.title or ""), "text": bool(self.passages)}
        if old.model == new.model and bool(old.rest) == bool(new.rest):
            is_news["reviews"] = _opinions(old) != _opinions(new)
            is_news["aggregate_rating"] = _mean_rating(old) != _mean_rating(new)
            # With another text, an annotator may only have seen what is no news.
            names = {*old.annotators, *new.annotators} - {*old.annotator_failures, *new.annotator_failures}
            differ = any(old.annotators.get(name) != new.annotators.get(name) for name in names)
            is_news["annotators"] = differ and (old.text == new.text or is_news["text"])
        if not any(is_news.values()):
            return []
        is_news |= {"published": old.published != new.published, "lang": old.lang != new.lang}
        return [name for name in _FIELDS if is_news.get(name)]

    def change(self) -> PageChange | None:
        """The step from one version to the next, with only the mentions among the changed words."""
        if not self.fields:
            return None
        were = mentions_among(self.old, (each.before for each in self.passages))
        are = mentions_among(self.new, (each.after for each in self.passages))
        if "title" in self.fields:
            were, are = were + _in_headline(self.old, self.new), are + _in_headline(self.new, self.old)
        before, after = entity_counts(were), entity_counts(are)
        return PageChange(
            url=self.new.url,
            at=self.new.fetched_at,
            title=self.new.title,
            change="changed",
            cause="page",
            added=_surplus(after, before),
            removed=_surplus(before, after),
        )

    def marks(self) -> Iterator[Change]:
        """Each mention, and each result of an annotator, that came, went or was relinked."""
        old, new = self.old, self.new
        were, are = _placed(old), _placed(new)
        for place, mention in were.items():
            if place not in are:
                yield _mention_change(old, mention, "removed")
        for place, mention in are.items():
            if place not in were:
                yield _mention_change(new, mention, "added")
            elif (was := were[place]).iri != mention.iri:
                yield structs.replace(_mention_change(new, mention, "relinked"), old_iri=was.iri, old_label=was.label)
        if old.annotators != new.annotators:
            gave, give = _results(old, "removed"), _results(new, "added")
            yield from (change for key, change in gave.items() if key not in give)
            yield from (change for key, change in give.items() if key not in gave)


def entity_counts(mentions: Iterable[Mention]) -> tuple[EntityCount, ...]:
    """The mentions of each entity, the most mentioned first."""
    counts = Counter((mention.iri, mention.label) for mention in mentions)
    return tuple(EntityCount(iri, label, count) for (iri, label), count in counts.most_common())


def _surplus(these: Iterable[EntityCount], those: Iterable[EntityCount]) -> tuple[EntityCount, ...]:
    """The mentions that `these` have more of, the most first."""
    had = {entity.iri: entity.count for entity in those}
    more = (EntityCount(entity.iri, entity.label, entity.count - had.get(entity.iri, 0)) for entity in these)
    return tuple(sorted((entity for entity in more if entity.count > 0), key=lambda entity: -entity.count))


def _in_headline(page: Annotation, other: Annotation) -> tuple[Mention, ...]:
    """The mentions in the title that ends the text, of the entities that the other version lacks."""
    start, known = len(body_of(page)), {mention.iri for mention in other.mentions}
    return tuple(mention for mention in page.mentions if mention.start >= start and mention.iri not in known)


def _opinions(page: Annotation) -> set[tuple[bytes, float | None]]:
    """The reviews, less their order, and their dates, which may have been reckoned from an age."""
    return {(gist(review.body), review.rating) for review in page.reviews}


def _mean_rating(page: Annotation) -> float | None:
    return page.aggregate_rating and page.aggregate_rating.rating


def _mention_change(page: Annotation, mention: Mention, change: Literal["added", "removed", "relinked"]) -> Change:
    before, after = context(page.text, mention.start, mention.end)
    text = page.text[mention.start : mention.end]
    return Change(
        url=page.url, change=change, text=text, iri=mention.iri, label=mention.label, before=before, after=after
    )


def _placed(page: Annotation) -> dict[tuple[str, int, int, int], Mention]:
    """Mentions by their place within their block, which holds when another filter keeps other blocks."""
    placed, repeats = {}, Counter[str]()
    lines = _LINE.finditer(page.text)
    line, line_start, line_end = "", 0, 0
    for mention in page.mentions:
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
