"""Reads the Review markup that a page already has: JSON-LD, microdata, RDFa and hReview."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import turbohtml
from turbohtml import Element
from turbohtml.extract import MicrodataItem, RdfaItem

from ....document.json_ld import Thing
from ....document.parsing import Document
from ....schemas.reviews import AggregateRating, Review
from .fields.dates import Calendar, dates_in
from .fields.item_types import is_topic
from .limits import LONGEST_ATTRIBUTE_LABEL, LONGEST_FIGURE
from .ratings.ratings import Rating, number, on_scale, rating_in_label, rating_in_name, whole

_REVIEW_TYPES = frozenset({"review", "userreview", "criticreview", "employerreview"})
_MARKED = "script[type*='ld+json' i], [itemtype], [typeof], .hreview, .h-review"
_MICROFORMAT = {
    "reviewBody": ".description, .e-content, .p-description",
    "name": ".summary, .p-name",
    "author": ".reviewer .fn, .reviewer, .p-author",
    "reviewRating": ".rating .value-title, .rating .value, .rating, .p-rating",
    "bestRating": ".best, .p-best",
    "datePublished": ".dtreviewed .value-title, .dtreviewed, .dt-published",
    "itemReviewed": ".item .fn, .p-item",
}


@dataclass(frozen=True)
class OwnMarkup:
    """The page's reviews, its overall rating and the type that this rates, and the item that it describes."""

    reviews: tuple[Review, ...] = ()
    aggregate_rating: AggregateRating | None = None
    rated_type: str | None = None
    item: str | None = None
    item_type: str | None = None


def short_name(term: str) -> str:
    """A term less its vocabulary: `https://schema.org/Review` and `v:Review` give `Review`."""
    return re.split("[/#:]", term.strip().rstrip("/"))[-1]


def things_in(data: Any) -> Iterator[tuple[Thing, Thing | None, str]]:
    """Every object in document order, with the object and the property that hold it."""
    stack: list[tuple[Any, Thing | None, str]] = [(data, None, "")]
    while stack:
        value, holder, key = stack.pop()
        if isinstance(value, MicrodataItem | RdfaItem):
            value = _as_thing(value)
        if isinstance(value, list):
            stack.extend((member, holder, key) for member in reversed(value) if not isinstance(member, str))
        elif isinstance(value, dict):
            yield value, holder, key
            stack.extend((inner, value, name) for name, inner in reversed(value.items()) if not isinstance(inner, str))


def types_of(thing: Thing) -> list[str]:
    types = thing.get("@type")
    return [short_name(name) for name in (types if isinstance(types, list) else [types]) if isinstance(name, str)]


def may_rate(tree: turbohtml.Document) -> bool:
    """A quick test that every page with markup for a review or a rating passes."""
    marked = tree.select(_MARKED)
    texts = (
        element.text if element.tag == "script" else " ".join(map(str, element.attrs.values())) for element in marked
    )
    return any("eview" in text or "Rating" in text for text in texts)


def read_own_markup(document: Document, calendar: Calendar) -> OwnMarkup:
    things = list(things_in(_sources(document)))
    by_id = {thing["@id"]: thing for thing, _, _ in things if isinstance(thing.get("@id"), str) and len(thing) > 1}
    reviews, aggregate, rated_type, item = {}, None, None, None
    for thing, holder, key in things:
        types = {name.lower() for name in types_of(thing)}
        if types & _REVIEW_TYPES or (not types and key.lower() in ("review", "reviews")):
            if review := _review(thing, holder if key != "@graph" else None, by_id, calendar):
                reviews.setdefault((" ".join(review.body.split()), review.author), review)
        elif "aggregaterating" in types or "review-aggregate" in types or key == "aggregateRating":
            if aggregate is None and (aggregate := _aggregate(thing)):
                rated_type = _type_of(_linked(thing, by_id, "itemReviewed") or holder)
        elif item is None and (kind := main_type(thing, key)):
            item = _text(_get(thing, "name")), kind
    return OwnMarkup(tuple(reviews.values()), aggregate, rated_type, *(item or ()))


def main_type(thing: Thing, key: str) -> str | None:
    """The type of a thing held under `key`, if it can be the item that the page is about."""
    if key not in ("", "@graph", "mainEntity", "itemReviewed"):
        return None
    return next((name for name in types_of(thing) if is_topic(name)), None)


def _sources(document: Document) -> list[Any]:
    if (tree := document.tree) is None:
        return []
    sources: list[Any] = []
    has_microdata = has_rdfa = False
    for element in tree.select(_MARKED):
        if element.tag == "script":
            sources.append(document.json_ld.get(element))
        elif element.has_class("hreview") or element.has_class("h-review"):
            sources.append(_microformat(element))
        has_microdata |= element.attr("itemtype") is not None
        has_rdfa |= element.attr("typeof") is not None
    return [*sources, tree.microdata() if has_microdata else None, tree.rdfa() if has_rdfa else None]


def _microformat(element: Element) -> Thing:
    thing: Thing = {"@type": "Review"}
    for name, selectors in _MICROFORMAT.items():
        if part := next(filter(None, map(element.select_one, selectors.split(", "))), None):
            titled = part.attr("title") if part.tag == "abbr" or part.has_class("value-title") else None
            thing[name] = titled or part.attr("datetime") or part.attr("value") or part.attr("alt") or part.text
    return thing


def _as_thing(item: MicrodataItem | RdfaItem) -> Thing:
    types = item.type if isinstance(item.type, list) else (item.type or "").split()
    identity = item.id if isinstance(item, MicrodataItem) else item.resource
    return {"@type": types, "@id": identity} | {short_name(name): values for name, values in item.properties.items()}


def _get(thing: Any, *names: str) -> Any:
    """The first value under one of `names`, whatever its case or prefix."""
    if not isinstance(thing, dict):
        return None
    values = {short_name(name).lower(): value for name, value in thing.items()}
    for name in names:
        value = values.get(name.lower())
        value = value[0] if isinstance(value, list) and value else value
        if isinstance(value, MicrodataItem | RdfaItem):
            return _as_thing(value)
        if value not in (None, "", []):
            return value
    return None


def _text(value: Any) -> str | None:
    if isinstance(value, dict):
        value = _get(value, "name", "@value")
    if not isinstance(value, str):
        return None
    # JSON can spell half a surrogate pair, which no record can hold.
    return " ".join(html.unescape(value).encode(errors="replace").decode().split()) or None


def _number(value: Any) -> float | None:
    return number(str(value)) if isinstance(value, int | float | str) else None


def _rating(thing: Thing) -> Rating | None:
    value = _get(thing, "ratingValue", "value", "average", "reviewRating", "rating")
    best = _number(_get(thing, "bestRating", "best"))
    if (plain := _number(value)) is not None:
        return on_scale(plain, best)
    written = (_text(value) or "")[:LONGEST_ATTRIBUTE_LABEL]
    return rating_in_label(written) or rating_in_name(written)


def _linked(thing: Thing, by_id: dict[str, Thing], *names: str) -> Any:
    """As `_get`, but a reference gives the thing that it refers to."""
    value = _get(thing, *names)
    identity = value.get("@id") if isinstance(value, dict) and not _get(value, "name") else value
    return by_id.get(identity, value) if isinstance(identity, str) else value


def _type_of(item: Any) -> str | None:
    return next((name for name in types_of(item) if name.isalnum()), None) if isinstance(item, dict) else None


def _review(thing: Thing, holder: Thing | None, by_id: dict[str, Thing], calendar: Calendar) -> Review | None:
    linked = partial(_linked, thing, by_id)
    scale = linked("reviewRating", "rating")
    scale = scale if isinstance(scale, dict) else thing
    rating, worst = _rating(scale), _number(_get(scale, "worstRating", "worst"))
    body = _text(_get(thing, "reviewBody", "description", "text"))
    if body is None and rating is None:
        return None
    item = linked("itemReviewed") or holder
    published = _text(_get(thing, "datePublished", "dateCreated", "dtreviewed")) or ""
    dates = dates_in(published[:LONGEST_ATTRIBUTE_LABEL], calendar)
    return Review(
        body=body or "",
        author=_text(linked("author", "reviewer", "creator")),
        rating=rating.value if rating else None,
        best=rating.best if rating else None,
        worst=whole(worst) if rating and worst is not None else None,
        date=dates[0].iso if dates else None,
        summary=_text(_get(thing, "name", "headline", "summary")),
        item=_text(item),
        item_type=_type_of(item),
        from_markup=True,
    )


def _aggregate(thing: Thing) -> AggregateRating | None:
    inner = _get(thing, "rating")
    rating = _rating(inner if isinstance(inner, dict) else thing)
    written = str(_get(thing, "ratingCount", "reviewCount", "count", "votes") or "")
    count = re.sub("[^0-9]", "", written[:LONGEST_FIGURE])
    if rating is None or not rating.value:
        return None
    return AggregateRating(rating.value, rating.best, int(count) if count else None, from_markup=True)
