"""The page's overall rating: one that is called an average, or that comes with a count of votes."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from turbohtml import Element, Node, Text

from ....schemas.reviews import AggregateRating
from .card import Card
from .hotspots import Hotspot, pictured_ratings
from .likeness import are_alike
from .ratings import Rating, Shown, Trust, Written, number, on_scale, ratings_in
from .scores import Score, is_aggregate, own_score, scores_in
from .vocabulary import pattern, says

_COUNT = (
    r"(?<![0-9.,/])(?P<count>[0-9]{1,3}(?:[.,\s][0-9]{3}){1,2}|[0-9]{1,9})\+?\s?\)?\s?(?:[^\W\d]++\s){0,2}?"
    r"(?:<votes>|<review>)(?![^\W\d])|\(\s?(?P<bare>[0-9][0-9,]{0,8})\s?\)|(?:<votes>|<review>):\s?(?P<last>[0-9]{1,9})(?![.,/]?[0-9]|\s?/)$"
)
_DECIMAL = r"(?<![\w.,/$€£])(?P<value>[0-9][.,][0-9]{1,2})(?![\w%]|[.,][0-9]|\s?[€£$])"
_UNIT = r" (?!<count_lead>\b|<average>)(?-i:[a-z])"
# A decimal with no scale is a rating only beside a word for one, or beside a count.
_CALLED_DECIMAL = (
    rf"(?:<average>|<rating>(?:\s<overall>)?)(?:\s\w{{1,3}}){{0,2}}\W{{1,3}}{_DECIMAL}(?!{_UNIT})",
    rf"{_DECIMAL}\W{{1,4}}(?:<average>|(?:<count_lead>\s)?[0-9][0-9.,]*\+?\s(?:\w+\s)?(?:<votes>|<review>))",
)
_NUMBER = rf"{_DECIMAL}|[0-9]\s?(?:/|<out_of>)\s?(?:5|10)\b|[0-9]\s<stars>"
_DIGIT = re.compile("[0-9]")
_LONGEST = 160
_MOST_TRIED = 6
_MOST_TEXTS_TRIED = 30
_MOST_ELEMENTS = 80
_LEVELS_AROUND = 3
_LEVELS_TO_LIST = 6


def aggregate_rating(body: Element, hotspots: list[Hotspot], reviews: set[Node]) -> AggregateRating | None:
    """The first overall rating outside the `reviews` and any list of other items; one with a count before others."""
    pictured = pictured_ratings(hotspots)
    ratings = (hotspot.element for hotspot in hotspots if hotspot.is_rating)
    starts = list(islice(_outside(ratings, reviews), _MOST_TRIED))
    if reviews:  # such a page is worth a closer look, and its "overall" is not an editor's verdict
        starts += islice(_outside(_with_numbers(body), reviews), _MOST_TEXTS_TRIED)
    first = None
    for start in dict.fromkeys(starts):
        found = None if _is_listed(start) else _around(start, pictured, reviews)
        if found and found.count and (first is None or first.rating == found.rating):
            return found
        first = first or found
    return first


def _outside(elements: Iterable[Element], reviews: set[Node]) -> Iterator[Element]:
    return (element for element in elements if reviews.isdisjoint((element, *element.ancestors)))


def _with_numbers(body: Element) -> Iterator[Element]:
    for node in body.descendants:
        if type(node) is Text and len(text := node.data.strip()) <= _LONGEST and _has_number(text):
            parent = node.parent
            if isinstance(parent, Element) and parent.tag not in ("script", "style", "option"):
                yield parent


def _has_number(text: str) -> bool:
    return _DIGIT.search(text) is not None and pattern(_NUMBER).search(text) is not None


def _around(start: Element, pictured: dict[Element, Shown], reviews: set[Node]) -> AggregateRating | None:
    """The rating in the smallest element that shows one; its count may stand a little further out."""
    first = None
    for element in (start, *islice(start.ancestors, _LEVELS_AROUND)):
        inside = list(islice(element.iter_elements(), _MOST_ELEMENTS))
        if not isinstance(element, Element) or len(inside) == _MOST_ELEMENTS or not reviews.isdisjoint(inside):
            break
        card = Card([element])
        if len(card.text) > _LONGEST:
            break
        found = _in_card(card, pictured, bool(reviews)) if card.lines else None
        if found and found.count is not None and (first is None or first.rating == found.rating):
            return found if found.count else None
        first = first or found
    return first


def _in_card(card: Card, pictured: dict[Element, Shown], has_reviews: bool) -> AggregateRating | None:
    score = own_score(card, scores_in(card, pictured))
    written = next((written for written in ratings_in(card.text) if not written.glyphs), None)
    written = written or (_called_decimal(card.text) if has_reviews and not score else None)
    rest = f"{card.text[: written.start]}\n;{card.text[written.end :]}" if written else card.text
    counted = pattern(_COUNT).search(rest)
    is_called = says("average", card.text) or (has_reviews and says("overall", card.text))
    if not (counted or is_called or (score and is_aggregate(card, score))):
        return None
    rating = written.rating if written else _pictured_rating(card, score) if score else None
    if rating is None or not rating.value:
        return None
    count = int(re.sub(r"\D", "", counted["count"] or counted["bare"] or counted["last"])) if counted else None
    return AggregateRating(rating.value, rating.best, count)


def _called_decimal(text: str) -> Written | None:
    found = next(filter(None, (pattern(notation).search(text) for notation in _CALLED_DECIMAL)), None)
    rating = on_scale(number(found["value"]) or 0) if found else None
    return Written(rating, *found.span("value"), explicit=True) if found and rating else None


def _pictured_rating(card: Card, score: Score) -> Rating | None:
    """A decimal beside the stars is more exact. Stars that all look alike tell nothing: a style sheet clips them."""
    if decimal := re.search(r"(?<![0-9])[0-9][.,][0-9]{1,2}(?![0-9])", card.text):
        return on_scale(number(decimal[0]) or 0, score.rating.best)
    return score.rating if score.trust > Trust.ROW else None


def _is_listed(element: Element) -> bool:
    for outer in islice(element.ancestors, _LEVELS_TO_LIST):
        near = (*islice(outer.next_siblings, 2), *islice(outer.previous_siblings, 2))
        if isinstance(outer, Element) and any(isinstance(other, Element) and are_alike(outer, other) for other in near):
            return True
    return False
