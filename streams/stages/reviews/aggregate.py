"""The page's overall rating: one that is called an average, or that comes with a count of votes."""

import re
from itertools import islice

from turbohtml import Element, Node

from ....schemas.reviews import AggregateRating
from .card import Card
from .hotspots import Hotspot, pictured_ratings
from .likeness import are_alike
from .ratings import Rating, Shown, Trust, number, on_scale, ratings_in
from .scores import Score, is_aggregate, own_score, scores_in
from .vocabulary import pattern, says

_COUNT = (
    r"(?<![0-9.,/])(?P<count>[0-9]{1,3}(?:[., ][0-9]{3}){1,2}|[0-9]{1,9})\s?\)?\s?(?:[^\W\d]++\s)?(?:<votes>|<review>)"
    r"|\(\s?(?P<bare>[0-9][0-9,]{0,8})\s?\)"
)
_LONGEST = 160
_MOST_TRIED = 6


def aggregate_rating(hotspots: list[Hotspot], reviews: set[Node]) -> AggregateRating | None:
    """The first overall rating outside the `reviews`, and outside any list of other items."""
    pictured = pictured_ratings(hotspots)
    ratings = (hotspot.element for hotspot in hotspots if hotspot.is_rating)
    for element in islice(
        (element for element in ratings if reviews.isdisjoint((element, *element.ancestors))), _MOST_TRIED
    ):
        if not _is_listed(element) and (found := _around(element, pictured)):
            return found
    return None


def _around(start: Element, pictured: dict[Element, Shown]) -> AggregateRating | None:
    for element in (start, *islice(start.ancestors, 3)):
        if not isinstance(element, Element) or len(list(islice(element.iter_elements(), 80))) == 80:
            return None
        card = Card([element])
        if len(card.text) > _LONGEST:
            return None
        if card.lines and (found := _in_card(card, pictured)):
            return found if found.count != 0 else None
    return None


def _in_card(card: Card, pictured: dict[Element, Shown]) -> AggregateRating | None:
    score = own_score(card, scores_in(card, pictured))
    written = next((written for written in ratings_in(card.text) if not written.glyphs), None)
    rest = f"{card.text[: written.start]}\n{card.text[written.end :]}" if written else card.text
    counted = pattern(_COUNT).search(rest)
    if not (counted or says("average", card.text) or (score and is_aggregate(card, score))):
        return None
    rating = written.rating if written else _pictured_rating(card, score) if score else None
    if rating is None or not rating.value:
        return None
    count = int(re.sub(r"\D", "", counted["count"] or counted["bare"])) if counted else None
    return AggregateRating(rating.value, rating.best, count)


def _pictured_rating(card: Card, score: Score) -> Rating | None:
    """A decimal beside the stars is more exact. Stars that all look alike tell nothing: a style sheet clips them."""
    if decimal := re.search(r"(?<![0-9])[0-9][.,][0-9]{1,2}(?![0-9])", card.text):
        return on_scale(number(decimal[0]) or 0, score.rating.best)
    return score.rating if score.trust > Trust.ROW else None


def _is_listed(element: Element) -> bool:
    for outer in islice(element.ancestors, 6):
        near = (*islice(outer.next_siblings, 2), *islice(outer.previous_siblings, 2))
        if isinstance(outer, Element) and any(isinstance(other, Element) and are_alike(outer, other) for other in near):
            return True
    return False
