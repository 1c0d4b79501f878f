"""Finds the reviews on a page."""

import re
from functools import cache
from urllib.parse import urlsplit

from msgspec.structs import replace

from ....document.parsing import Document
from ....schemas.models import FilterOptions
from ....schemas.reviews import Findings, Review
from .aggregate import aggregate_rating
from .dates import Calendar, shown_order
from .fields import CardFields
from .hotspots import find_hotspots
from .item import declared_type, evident_type, item_name
from .item_types import spelled
from .names import find_names
from .own_markup import OwnMarkup, may_rate, read_own_markup
from .places import place_of
from .selection import select_reviews

_DAY_FIRST_ENGLISH = re.compile(r"[-_.](?:gb|uk|ie|au|nz|in|za)$", re.IGNORECASE)


def find_reviews(document: Document, options: FilterOptions) -> Findings:
    """The page's own Review markup if it has any, and otherwise the reviews that it shows."""
    tree = document.tree
    body = tree.select_one("body") if tree else None
    if tree is None or body is None:
        return Findings()
    hotspots = find_hotspots(body)
    calendar = Calendar(document.fetched_at.date(), lambda: document.lang, cache(lambda: _puts_month_first(document)))
    own = read_own_markup(tree, calendar) if hotspots or may_rate(tree) else OwnMarkup()
    readings = [] if own.reviews or not hotspots else select_reviews(hotspots, calendar)
    reviews = own.reviews or tuple(map(_review, readings))
    roots = {node for reading in readings for node in reading.card.nodes}
    aggregate = own.aggregate_rating or aggregate_rating(hotspots, roots)
    if not reviews:
        return Findings(aggregate_rating=aggregate)

    default_type = spelled(options.item_type) if options.item_type else None
    item = own.item or item_name(tree, document.url)
    item_type = own.item_type or declared_type(tree) or default_type or evident_type(tree)
    if not own.reviews:
        reviews = tuple(replace(review, item=item, item_type=item_type) for review in reviews)
    return Findings(
        reviews=reviews,
        aggregate_rating=aggregate,
        names=find_names(reviews, options.ner),
        places=tuple(place_of(reading, document.source) for reading in readings),
    )


def _puts_month_first(document: Document) -> bool:
    """Only American English does, unless one of the page's dates shows otherwise."""
    assert document.tree is not None and document.tree.root is not None
    if (shown := shown_order(document.tree.to_text())) is not None:
        return shown
    places = (document.tree.root.attr("lang") or "", urlsplit(document.url).hostname or "")
    return document.lang in ("en", None) and not any(map(_DAY_FIRST_ENGLISH.search, places))


def _review(reading: CardFields) -> Review:
    rating = reading.score.rating if reading.score else None
    return Review(
        body=reading.body,
        author=reading.author,
        rating=rating.value if rating else None,
        best=rating.best if rating else None,
        date=reading.date.iso if reading.date else None,
        summary=reading.title,
    )
