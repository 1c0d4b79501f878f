"""Finds the reviews on a page."""

import re
from functools import cache
from urllib.parse import urlsplit

from msgspec.structs import replace
from turbohtml import Element

from ....document.parsing import Document
from ....schemas.models import FilterOptions
from ....schemas.reviews import Findings, Review, ReviewCandidate
from .fields.dates import Calendar, shown_order
from .fields.fields import CardFields
from .fields.item import declared_type, evident_type, item_name, main_headings
from .fields.item_types import spelled
from .fields.names import find_names
from .fields.places import place_of
from .fields.truncation import whole_body
from .finding.hotspots import find_hotspots
from .finding.other_items import OtherItem, is_same_item, other_item
from .finding.selection import position_of, select_reviews, verdicts
from .finding.signals import points_of, reasons_for
from .own_markup import OwnMarkup, may_rate, read_own_markup
from .ratings.aggregate import aggregate_rating
from .ratings.overall import on_one_scale
from .ratings.ratings import Rating

_DAY_FIRST_ENGLISH = re.compile(r"[-_.](?:gb|uk|ie|au|nz|in|za)$", re.IGNORECASE)
_OPENING = 120


def find_reviews(document: Document, options: FilterOptions) -> Findings:
    """The page's own Review markup if it has any, and otherwise the reviews that it shows."""
    tree, body = document.tree, _body(document)
    if tree is None or body is None:
        return Findings()
    hotspots, calendar = find_hotspots(body), _calendar(document)
    own = read_own_markup(document, calendar) if may_rate(tree) else OwnMarkup()
    readings = [] if own.reviews or not hotspots else select_reviews(hotspots, calendar)
    roots = {node for reading in readings for node in reading.card.nodes}
    aggregate = own.aggregate_rating or aggregate_rating(body, hotspots, roots)
    if not (own.reviews or readings):
        return Findings(aggregate_rating=aggregate, rated_type=own.rated_type)

    own = own if own.reviews else read_own_markup(document, calendar)  # for the item, if it rates nothing
    item = own.item or item_name(tree, document.url)
    if own.reviews:
        reviews = _told_apart(own.reviews, item)
    else:
        default_type = spelled(options.item_type) if options.item_type else None
        item_type = own.item_type or declared_type(tree) or default_type or evident_type(tree)
        names = [item, *main_headings(tree)] if item else []
        reviews = tuple(
            _review(reading, rating, other_item(reading, names, document.url), item, item_type)
            for reading, rating in zip(readings, _ratings(readings), strict=True)
        )
    return Findings(
        reviews=reviews,
        aggregate_rating=aggregate,
        names=find_names(reviews, options.ner),
        places=tuple(place_of(reading, document.source) for reading in readings),
        rated_type=own.rated_type,
    )


def explain_reviews(document: Document) -> tuple[ReviewCandidate, ...]:
    """Each part of the page that was weighed as a review. A page with Review markup of its own has none."""
    tree, body, calendar = document.tree, _body(document), _calendar(document)
    if tree is None or body is None or read_own_markup(document, calendar).reviews:
        return ()
    return tuple(
        ReviewCandidate(
            line=position_of(reading)[0] or None,
            text=reading.body[:_OPENING] + "…" * (len(reading.body) > _OPENING),
            kept=kept,
            why=why,
            points=points_of(signals),
            reasons=reasons_for(signals),
        )
        for reading, signals, kept, why in verdicts(find_hotspots(body), calendar)
    )


def stated_item(document: Document) -> tuple[str | None, str | None]:
    """The name and type that the page's own markup gives its item. New reviews refer to that, so the two stand."""
    own = read_own_markup(document, _calendar(document))
    return own.item, own.item_type


def _body(document: Document) -> Element | None:
    """The page's body, or None where there can be no reviews: in plain text, a PDF or a Word document."""
    return None if document.tree is None or document.is_converted else next(document.tree.iter_elements("body"), None)


def _calendar(document: Document) -> Calendar:
    return Calendar(document.fetched_at.date(), lambda: document.lang, cache(lambda: _puts_month_first(document)))


def _puts_month_first(document: Document) -> bool:
    """Whether 01/02/2025 is in January: as the page's other dates show, or else if it is American English."""
    assert document.tree is not None and document.tree.root is not None
    if (shown := shown_order(document.tree.to_text())) is not None:
        return shown
    places = (document.tree.root.attr("lang") or "", urlsplit(document.url).hostname or "")
    return document.lang in ("en", None) and not any(map(_DAY_FIRST_ENGLISH.search, places))


def _review(
    reading: CardFields, rating: Rating | None, other: OtherItem | None, item: str | None, item_type: str | None
) -> Review:
    return Review(
        body=whole_body(reading),
        author=reading.author,
        rating=rating.value if rating else None,
        best=rating.best if rating else None,
        date=reading.date.iso if reading.date else None,
        summary=reading.title,
        item=other.name if other else item,
        item_type=None if other else item_type,
        of_other_item=other is not None,
    )


def _told_apart(reviews: tuple[Review, ...], item: str | None) -> tuple[Review, ...]:
    """The reviews, with those of other items than the page's marked so, if its markup reviews several."""
    if item is None or len({review.item for review in reviews} - {None}) < 2:
        return reviews
    return tuple(replace(review, of_other_item=not is_same_item(review.item or item, item)) for review in reviews)


def _ratings(readings: list[CardFields]) -> list[Rating | None]:
    ratings = iter(on_one_scale([(reading.card, reading.overall) for reading in readings if reading.overall]))
    return [next(ratings) if reading.overall else None for reading in readings]
