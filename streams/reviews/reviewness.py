"""Tells reviews from what is built like them: comments, forum posts, product grids and forms."""

import re
from itertools import islice

from turbohtml import Element

from .bounds import Candidate
from .card import HEADINGS, hints_of
from .hotspots import REVIEW_HINTS, is_section_heading
from .icons import Trust
from .reading import Reading
from .scores import is_aggregate
from .vocabulary import pattern, says

THRESHOLD = 4.5
_PRICE = re.compile(r"[$€£¥₹]\s?[0-9]|[0-9]\s?(?:[€£]|zł|kr\b|USD|EUR)")
_QUOTES = "\"“«„‘'"
_MAX_TAG_RATIO = 0.7


def is_cued(candidate: Candidate) -> bool:
    """Whether a class name around the candidate, or the heading over it, speaks of reviews."""
    root = candidate.reading.card.boxes[0].element
    around = [element for element in (root, *islice(root.ancestors, 5)) if isinstance(element, Element)]
    if any(hints_of(element) & REVIEW_HINTS for element in around if element.tag not in ("body", "html")):
        return True
    return _is_headed(candidate)


def _is_headed(candidate: Candidate) -> bool:
    start = candidate.member or candidate.reading.card.nodes[0]
    for node in islice((start, *islice(start.ancestors, 8)), 8):
        for sibling in islice(node.previous_siblings, 12):
            if not isinstance(sibling, Element):
                continue
            headings = [
                inner for inner in islice(sibling.iter_elements(include_self=True), 60) if inner.tag in HEADINGS
            ]
            if any(map(is_section_heading, headings)):
                return True
            if headings and node is not start and headings[0].tag <= "h2":
                return False
    return any(is_section_heading(box.element) for box in candidate.reading.card.boxes[:6] if box.tag in HEADINGS)


def is_comment(reading: Reading) -> bool:
    hints = frozenset().union(*(box.hints for box in reading.card.boxes[:4]))
    if "comment" in hints and not any(box.hints & REVIEW_HINTS for box in reading.card.boxes):
        return True
    return any(piece.is_control and says("reply", reading.card.text_of(piece)) for piece in reading.card.pieces)


def reviewness(reading: Reading, *, cued: bool, listed: bool) -> float:
    """Points for each attribute of a review, less points for each sign of something else."""
    return sum(reasons(reading, cued=cued, listed=listed).values())


def reasons(reading: Reading, *, cued: bool, listed: bool) -> dict[str, float]:
    card, score, byline, around = reading.card, reading.score, reading.byline, reading.surroundings
    is_signed = reading.is_signed
    body_box = card.piece_at(reading.body_span.start).box
    is_quoted = reading.body[0] in _QUOTES or any(box.tag in ("blockquote", "q") for box in body_box.lineage())
    is_rated = bool(score and score.trust > Trust.SHAPE)
    has_opinion = says("opinion", reading.body[:300])
    signs = {
        "rating": (2.5, is_rated),
        "icons": (1.5, bool(score) and not is_rated),
        "byline": (1.5, is_signed),
        "name": (1, bool(byline) and not is_signed),
        "date": (1, bool(reading.date)),
        "cue": (1.5, cued),
        "list": (0.5, listed),
        "quotation": (1.5 if cued else 1, is_quoted),
        "prose": (0.5, reading.is_sentence or reading.body[-1] in ".!。！"),
        "opinion": (1, cued and not score and has_opinion),
        "no opinion": (-1, not has_opinion and not reading.date and not (cued or is_signed and reading.is_sentence)),
        "article": (
            -2,
            not score
            and not listed
            and not is_quoted
            and (len(reading.body) > 1500 or any(box.tag == "h1" for box in card.boxes)),
        ),
        "title alone": (-2, reading.is_title),
        "anonymous": (-1, not byline and not reading.date and not cued),
        "about ratings": (-3, not is_signed and not reading.date and not is_quoted and _is_about_ratings(reading)),
        "few words": (
            -1.5,
            len(reading.body) < 40 and not re.search(r"[.!?。！]", reading.body) and not (is_signed and score),
        ),
        "comment": (-4, not (score and (is_rated or score.box)) and is_comment(reading)),
        "aggregate": (-4, bool(score and is_aggregate(card, score) and not (is_signed and reading.date and listed))),
        "average": (-1.5, bool(score and score.rating.best == 5 and score.rating.value * 2 % 1)),
        "price": (-2.5, bool(_PRICE.search(around)) or says("shop", around)),
        "forum": (-4, says("forum", around) and not cued),
        "form": (-2, says("invitation", around) and not listed),
        "teaser": (-2, _is_teaser(reading)),
    }
    return {name: points for name, (points, applies) in signs.items() if applies}


def _is_about_ratings(reading: Reading) -> bool:
    """A site's own words on its ratings, such as the rows of a histogram."""
    mentions = len(
        pattern(r"\b(?:<review>|<rating>|<votes>|<stars>)\b", exact=True).findall(reading.body[:300].lower())
    )
    return mentions > (1 if reading.byline else 0) or says("invitation", reading.body[:300])


def _is_teaser(reading: Reading) -> bool:
    """A title that links to another page, as in a list of products or articles."""
    for piece in reading.card.pieces:
        lineage = piece.box.lineage()
        link = next((box.element.attr("href") for box in lineage if box.tag == "a"), None)
        is_author = (
            reading.byline is not None
            and reading.byline.certain
            and piece.start <= reading.byline.name.start < piece.end
        )
        if link and "#" not in link and not is_author and any(box.tag in HEADINGS for box in lineage):
            return True
    return False
