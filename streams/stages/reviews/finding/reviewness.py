"""The tests behind the signals, which tell reviews from comments, forum posts, product grids and forms."""

import re
from itertools import islice

from turbohtml import Element

from ..fields.card import HEADINGS, hints_of
from ..fields.fields import CardFields
from ..limits import CLOSE_LEVELS
from ..ratings.ratings import Trust
from ..ratings.scores import is_aggregate
from ..vocabulary import lowered, pattern, says
from .candidates import Candidate
from .hotspots import REVIEW_HINTS, headings_over, is_section_heading

_OPENING = 300
_FEW_WORDS = 40
_LONGEST_TESTIMONIAL = 1500
_LEVELS_TO_CUE = 5
_OUTER_BOXES = 4
_BOXES_TO_OWN_HEADING = 6
_PRICE = re.compile(r"[$€£¥₹]\s?[0-9]|[0-9]\s?(?:[€£]|zł|kr\b|USD|EUR)")
_QUOTES = "\"“«„‘'"


def signals_of(reading: CardFields, *, cued: bool, listed: bool) -> list[str]:
    """The names of the `SIGNALS` that hold. A card is `cued` if `is_cued`, and `listed` if it is one of several."""
    if (cued, listed) not in reading.signals:
        tests = (
            _signs_for(reading, cued, listed) | _signs_of_less(reading, cued) | _signs_of_other(reading, cued, listed)
        )
        reading.signals[cued, listed] = [name for name, holds in tests.items() if holds]
    return reading.signals[cued, listed]


def _signs_for(reading: CardFields, cued: bool, listed: bool) -> dict[str, object]:
    score, byline, is_rated, is_quoted = reading.score, reading.byline, _is_rated(reading), _is_quoted(reading)
    return {
        "rating": is_rated,
        "rating_by_shape": score and not is_rated,
        "byline": reading.is_signed,
        "name": byline and not reading.is_signed,
        "date": reading.date,
        "cue": cued,
        "called_review": not score and any(map(reading.card.boxes[0].element.has_class, ("review", "testimonial"))),
        "listed": listed,
        "quoted": is_quoted,
        "testimonial": is_quoted and cued,
        "sentence": reading.is_sentence or reading.body[-1] in ".!。！",
        "unrated_opinion": cued and not score and _has_opinion(reading),
        "rated_opinion": reading.date and (is_rated or (score and byline)) and _has_opinion(reading),
    }


def _signs_of_less(reading: CardFields, cued: bool) -> dict[str, object]:
    is_placed = cued or reading.date
    is_fragment = len(reading.body) < _FEW_WORDS and not re.search(r"[.!?。！]", reading.body)
    return {
        "anonymous": not is_placed and not reading.byline,
        "impersonal": not is_placed and not (reading.is_signed and reading.is_sentence) and not _has_opinion(reading),
        "fragment": is_fragment and not (reading.is_signed and reading.score),
        "only_title": reading.is_title,
    }


def _signs_of_other(reading: CardFields, cued: bool, listed: bool) -> dict[str, object]:
    card, score, around = reading.card, reading.score, reading.surroundings
    is_attributed = reading.byline and reading.date
    is_article = len(reading.body) > _LONGEST_TESTIMONIAL or any(box.tag == "h1" for box in card.boxes)
    return {
        "comment": not (score and (score.box or _is_rated(reading))) and is_comment(reading),
        "forum": not cued and says("forum", around),
        "votes": score and is_aggregate(card, score) and not (listed and reading.is_signed and reading.date),
        "average": score and score.rating.is_between_half_stars,
        "shop": _PRICE.search(around) or says("shop", around),
        "invitation": not listed and says("invitation", around),
        "teaser": not (cued and score and is_attributed) and _is_teaser(reading),
        "article": is_article and not (score or listed or _is_quoted(reading)),
        "about_ratings": not (reading.is_signed or reading.date or _is_quoted(reading)) and _is_about_ratings(reading),
    }


def is_cued(candidate: Candidate) -> bool:
    """Whether a class name in or around the candidate, or the heading over it, speaks of reviews."""
    boxes = candidate.reading.card.boxes
    root = boxes[0].element
    around = (element for element in (root, *islice(root.ancestors, _LEVELS_TO_CUE)) if isinstance(element, Element))
    hints = [hints_of(element) for element in around if element.tag not in ("body", "html")]
    hints += [box.hints for box in boxes[1:CLOSE_LEVELS] if box.end == boxes[0].end]
    return any(names & REVIEW_HINTS for names in hints) or _is_headed(candidate)


def is_comment(reading: CardFields) -> bool:
    boxes = reading.card.boxes
    if any("comment" in box.hints for box in boxes[:_OUTER_BOXES]) and not any(
        box.hints & REVIEW_HINTS for box in boxes
    ):
        return True
    return any(piece.is_control and says("reply", reading.card.text_of(piece)) for piece in reading.card.pieces)


def _is_headed(candidate: Candidate) -> bool:
    start = candidate.member or candidate.reading.card.nodes[0]
    for heading in headings_over(start):
        if is_section_heading(heading):
            return True
        if heading.tag <= "h2" and start.parent not in list(heading.ancestors):
            return False
    opening = candidate.reading.card.boxes[:_BOXES_TO_OWN_HEADING]
    return any(is_section_heading(box.element) for box in opening if box.tag in HEADINGS)


def _is_rated(reading: CardFields) -> bool:
    return reading.score is not None and reading.score.trust > Trust.SHAPE


def _is_quoted(reading: CardFields) -> bool:
    holders = reading.card.piece_at(reading.body_span.start).box.lineage()
    return reading.body[0] in _QUOTES or any(box.tag in ("blockquote", "q") for box in holders)


def _has_opinion(reading: CardFields) -> bool:
    return says("opinion", reading.body[:_OPENING])


def _is_about_ratings(reading: CardFields) -> bool:
    """Whether the body is the site's own words on its ratings, such as the rows of a histogram."""
    opening = lowered(reading.body[:_OPENING])
    mentions = pattern(r"\b(?:<review>|<rating>|<votes>|<stars>)\b", exact=True).findall(opening)
    return len(mentions) > bool(reading.byline) or says("invitation", opening)


def _is_teaser(reading: CardFields) -> bool:
    """Whether the card is a blog's excerpt, or has a title that links to another page, as in a product list."""
    if reading.body.endswith(("[…]", "[...]")) and not reading.score:
        return True
    author = reading.byline.name.start if reading.byline and reading.is_signed else -1
    if not any(box.tag in HEADINGS for box in reading.card.boxes):
        return False
    for piece in reading.card.pieces:
        lineage = piece.box.lineage()
        link = next((box.element.attr("href") for box in lineage if box.tag == "a"), None)
        is_title = any(box.tag in HEADINGS for box in lineage) and not piece.start <= author < piece.end
        if link and "#" not in link and is_title:
            return True
    return False
