"""What there is to say about a page in schema.org terms, shaped like JSON-LD, for every style to write."""

from ...document.json_ld import Thing
from ...schemas.reviews import Name, Review
from .sheet import Sheet

SCHEMA = "http://schema.org/"


def review_things(sheet: Sheet, item_id: str) -> dict[int, Thing]:
    """The reviews that the page does not mark up itself, by their number."""
    reviews = sheet.annotation.reviews
    return {index: _review(reviews[index], sheet.names[index], item_id) for index, _ in sheet.new_reviews()}


def aggregate_things(sheet: Sheet, item_id: str) -> list[Thing]:
    """The overall rating, if the page has one to go with its new reviews and does not mark it up itself."""
    aggregate = sheet.annotation.aggregate_rating
    first = next(sheet.new_reviews(), None)
    if aggregate is None or aggregate.from_markup or first is None:
        return []
    item = _item(sheet.annotation.reviews[first[0]], item_id)
    values = _scale(aggregate.rating, aggregate.best) | {"ratingCount": aggregate.count}
    return [_thing("AggregateRating", {"itemReviewed": item, **values})]


def page_things(sheet: Sheet, iris: list[str]) -> list[Thing]:
    """The page, with its subjects and with the entities `iris` as its mentions."""
    about = [{"@id": subject.iri} for subject in sheet.subjects]
    mentions = [{"@id": iri} for iri in dict.fromkeys(iris)]
    return (
        [_thing("WebPage", {"@id": sheet.address, "about": about, "mentions": mentions})] if about or mentions else []
    )


def _thing(kind: str, properties: Thing) -> Thing:
    return {"@type": kind} | {name: value for name, value in properties.items() if value not in (None, [])}


def _item(review: Review, item_id: str) -> Thing | None:
    if review.item is None and review.item_type is None:
        return None
    return _thing(review.item_type or "Thing", {"@id": item_id, "name": review.item})


def _scale(rating: float | None, best: float | None) -> Thing:
    # Unless it is told otherwise, Google takes 1 for the worst, and refuses a lower rating as out of range.
    return {"ratingValue": rating, "bestRating": best, "worstRating": 0 if (rating or 0) < 1 else None}


def _review(review: Review, names: list[Name], item_id: str) -> Thing:
    scale = _scale(review.rating, review.best)
    properties = {
        "itemReviewed": _item(review, item_id),
        "name": review.summary,
        "author": _thing("Person", {"name": review.author}) if review.author else None,
        "datePublished": review.date,
        "reviewRating": _thing("Rating", scale) if review.rating is not None else None,
        "reviewBody": review.body,
        "mentions": [_thing(name.type, {"name": name.name}) for name in names if name.name != review.author],
    }
    return _thing("Review", properties)
