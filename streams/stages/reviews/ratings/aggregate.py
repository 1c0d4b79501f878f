"""The page's overall rating: one that is called an average, or that comes with a count of votes."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from turbohtml import Element, Node, Text

from .....schemas.reviews import AggregateRating
from ..fields.card import Card
from ..finding.hotspots import Hotspot, pictured_ratings
from ..finding.likeness import are_alike
from ..vocabulary import pattern, says
from .pictures import descriptions_of
from .ratings import Rating, Shown, Trust, Written, number, on_scale, ratings_in
from .scores import Score, is_aggregate, own_score, scores_in

_FIGURE = r"[0-9]{1,3}(?:[.,\s][0-9]{3}){1,2}|[0-9]{1,3}(?:[.,][0-9]{1,2})?\s?k\b|[0-9]{1,9}"
_WORDS = r"(?:[^\W\d]++\s){0,2}?"
_COUNT = "|".join(
    (
        rf"(?<![0-9.,/])({_FIGURE})\+?\s?\)?\s?{_WORDS}(?:<votes>|<review>)(?![^\W\d])",  # "128 verified reviews"
        rf"\b<count_lead>\s({_FIGURE})\+?\s{_WORDS}<raters>\b",  # "by 128 guests"
        r"\(\s?([0-9][0-9,]{0,8}|[0-9][0-9.,]{0,3}\s?k)\s?\)",  # "(128)"
        r"(?:<votes>|<review>)(?:\scount)?:\s?([0-9]{1,9})(?![.,/]?[0-9]|\s?/)$",  # "Votes: 128"
    )
)
_THOUSAND = 1000
_DECIMAL = r"(?<![\w.,/$€£])(?P<value>[0-9][.,][0-9]{1,2})(?![\w%]|[.,][0-9]|\s?[€£$])"
_UNIT = r" (?!<count_lead>\b|<average>)(?-i:[a-z])"
_COUNTED = r"[0-9][0-9.,]*(?:\s?k)?\+?\s(?:\w+\s)?(?:<votes>|<review>)"
# A decimal with no scale is a rating only beside a word for one, or beside a count.
_CALLED_DECIMAL = (
    rf"(?:<average>|<rating>(?:\s<overall>)?)(?:\s\w{{1,3}}){{0,2}}\W{{1,3}}{_DECIMAL}(?!{_UNIT})",
    rf"{_DECIMAL}\W{{1,4}}(?:<average>|(?:<count_lead>\s)?{_COUNTED})",
    rf"{_DECIMAL}\W{{1,4}}<grades>\W{{1,4}}{_COUNTED}",
    r"^(?P<value>[1-5])\s<count_lead>\s[0-9][0-9.,]*\s<votes>$",
)
_NUMBER = rf"{_DECIMAL}|[0-9]\s?(?:/|<out_of>)\s?(?:5|10)\b|[0-9]\s<stars>|[0-9]\s?%\s?\(|^[1-5]\s<count_lead>\s[0-9]"
_HISTOGRAM_ROW = r"[1-5]\s?<stars>\s?(?::\s?[0-9]|\([0-9]+\))"  # "5 stars: 90 reviews", "5 stars (90)"
_DIGIT = re.compile("[0-9]")
_LONGEST = 160
_LABEL_REACH = 14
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
        found = _in_description(element, pictured) or (_in_card(card, pictured, bool(reviews)) if card.lines else None)
        if found and found.count is not None and (first is None or first.rating == found.rating):
            return found if found.count else None
        first = first or found
    return first


def _in_description(element: Element, pictured: dict[Element, Shown]) -> AggregateRating | None:
    """A rating and count in a label, as in "Rated 4.6 out of 5 from 128 reviews". A link's are another page's."""
    if element not in pictured or element.closest("a[href]:not([href^='#'])"):
        return None
    for label in descriptions_of(element):
        written = next(iter(ratings_in(label[:_LONGEST])), None)
        if written and (count := _count_in(label[written.end : _LONGEST])):
            return AggregateRating(written.rating.value, written.rating.best, count)
    return None


def _in_card(card: Card, pictured: dict[Element, Shown], has_reviews: bool) -> AggregateRating | None:
    score = own_score(card, scores_in(card, pictured))
    numbers = [written for written in ratings_in(card.text) if not written.glyphs]
    # "Cleanliness 4.9/5" is the mean mark for an aspect.
    written = next((each for each in numbers if not says("aspects", card.text[: each.start][-_LABEL_REACH:])), None)
    if (numbers and not written) or pattern(_HISTOGRAM_ROW).match(card.text):
        return None
    written = written or (_called_decimal(card.text) if has_reviews and not score else None)
    rest = f"{card.text[: written.start]}\n;{card.text[written.end :]}" if written else card.text
    count = _count_in(rest)
    is_called = says("average", card.text) or (has_reviews and says("overall", card.text))
    if not (count is not None or is_called or (score and is_aggregate(card, score))):
        return None
    rating = written.rating if written else _pictured_rating(card, score) if score else None
    if rating is None or not rating.value:
        return None
    return AggregateRating(rating.value, rating.best, count)


def _count_in(text: str) -> int | None:
    found = pattern(_COUNT).search(text)
    if found is None:
        return None
    figure = "".join(filter(None, found.groups())).lower()
    if figure.endswith("k"):
        return round((number(figure[:-1]) or 0) * _THOUSAND)
    return int(re.sub(r"\D", "", figure))


def _called_decimal(text: str) -> Written | None:
    found = next(filter(None, (pattern(notation).search(text) for notation in _CALLED_DECIMAL)), None)
    rating = on_scale(number(found["value"]) or 0) if found else None
    return Written(rating, *found.span("value"), explicit=True) if found and rating else None


def _pictured_rating(card: Card, score: Score) -> Rating | None:
    """The decimal beside the stars, or else the stars, unless all look alike: a style sheet may clip those."""
    if decimal := re.search(r"(?<![0-9])[0-9][.,][0-9]{1,2}(?![0-9])", card.text):
        return on_scale(number(decimal[0]) or 0, score.rating.best)
    return score.rating if score.trust > Trust.ROW else None


def _is_listed(element: Element) -> bool:
    for outer in islice(element.ancestors, _LEVELS_TO_LIST):
        near = (*islice(outer.next_siblings, 2), *islice(outer.previous_siblings, 2))
        if isinstance(outer, Element) and any(isinstance(other, Element) and are_alike(outer, other) for other in near):
            return True
    return False
