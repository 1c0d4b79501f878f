"""The rating attribute: which of the ratings in a card is the review's own."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from turbohtml import Element

from ..fields.card import Box, Card, Span, ends_of, word_set
from ..limits import CACHED_LINES, CLOSE_LEVELS, LONGEST_FIGURE, LONGEST_NUMBER
from ..vocabulary import pattern, says
from .ratings import (
    EMPTY_STARS,
    FULL_STARS,
    RATING_HINTS,
    STAR_HINTS,
    TEN_POINTS,
    Rating,
    Shown,
    Trust,
    Written,
    number,
    on_scale,
    ratings_in,
)

_NEARBY = 40  # characters
_MOST_LEAD_WORDS = 3
_HAS_RATING = re.compile(rf"[0-9{FULL_STARS}{EMPTY_STARS}]|t(?:[ae]r|oile|rella)")
_DECIMAL_IN_OWN_ELEMENT = re.compile(r"[0-9][.,][0-9]{1,2}\x1f")  # <b>4.21</b>/5
_BREAK_BEFORE = re.compile(r"(?:^|[.!?\"”»)\]|·•:,(\[–—-])\s?$")
_BREAK_AFTER = (
    r"\s?(?:$|[.|·•:,()\[\]–—\"“«-]|(?-i:[A-ZÀ-Þ0-9])|<by>\s|<after_name>\s[0-9]|<overall>|<rating>\b|<review>\b"
    r"|<average>|<count_lead>\s[0-9][0-9., ]*\+?\s(?:\w+\s)?(?:<votes>|<review>))"
)
_COUNT_AFTER = (
    r"\W{0,3}(?:[0-9.,]{1,4}\s?(?:/\s?5)?\s?)?"
    r"(?:\(\s?[0-9][0-9.,]*k?\s?\)|\W{0,3}(?:\w{1,6}\s){0,2}[0-9][0-9.,]*k?\+?\s?(?:\w+\s)?(?:<votes>|<review>))"
)
_NUMBER_HINTS = RATING_HINTS | word_set("grade cijfer metascore userscore reviewscore")
_SCALE_HINTS = word_set("best worst max range")
_COUNT_HINTS = word_set("count votes total")
_OF_THE_AUTHOR = frozenset({"rank", "ranks", "reputation", "level"})
_NOT_THE_REVIEW = frozenset({"secondary", "histogram", "distribution", "breakdown", "subratings", "helpful", "profile"})


class Score(NamedTuple):
    """A rating in a card. `box` is the element that shows it, unless it is text."""

    rating: Rating
    trust: Trust
    span: Span
    box: Box | None = None


def scores_in(card: Card, pictured: Mapping[Element, Shown]) -> list[Score]:
    """Every rating that stands apart from the prose, in order."""
    return sorted([*_shown(card, pictured), *_written(card), *_bare(card)], key=lambda score: score.span.start)


def own_score(card: Card, scores: list[Score]) -> Score | None:
    """The first rating; and of the notations that stand there, the most reliable."""
    scores = [score for score in scores if not _is_named(card, score, _OF_THE_AUTHOR)]
    scores = [score for score in scores if not _is_named(card, score, _NOT_THE_REVIEW)] or scores
    scores = [score for score in scores if score.trust > Trust.SHAPE] or scores
    together = (score for score in scores if stand_together(card, scores[0].span, score.span))
    return max(together, key=lambda score: score.trust, default=None)


def is_aggregate(card: Card, score: Score) -> bool:
    """Whether a count of votes follows the rating, or it is called an average."""
    after = card.text[score.span.end : score.span.end + 2 * _NEARBY]
    if pattern(_COUNT_AFTER).match(after):
        return True
    line = card.line_at(score.span.start)
    return score.box is None and line.end - line.start < 2 * _NEARBY and says("average", line.text)


def stands_apart(text: str, written: Written) -> bool:
    """Whether a rating in a line is a label, unlike "add 1/5 of the flour" or "a 5 star hotel"."""
    before, after = text[max(written.start - _NEARBY, 0) : written.start], text[written.end : written.end + _NEARBY]
    if written.glyphs and written.explicit:
        return True
    if not pattern(_BREAK_AFTER).match(after) and not after.startswith("\x1f"):
        return False
    if _BREAK_BEFORE.search(before) or before.endswith("\x1f"):
        return written.explicit or not written.glyphs
    is_led = written.labelled or len(before.split()) <= _MOST_LEAD_WORDS
    return written.start < _NEARBY and is_led and not written.glyphs


def stand_together(card: Card, first: Span, second: Span) -> bool:
    """Whether no word parts the two."""
    return second.start - first.end <= _NEARBY and not any(map(str.isalpha, card.text[first.end : second.start]))


def _is_named(card: Card, score: Score, hints: frozenset[str]) -> bool:
    box = score.box or card.piece_at(score.span.start).box
    return any(outer.hints & hints for outer in box.lineage(CLOSE_LEVELS) if outer.parent)


def _shown(card: Card, pictured: Mapping[Element, Shown]) -> list[Score]:
    scores, rows = [], set()
    for box in card.boxes if pictured else ():
        if box.parent in rows:
            rows.add(box)  # each icon in a row may carry its own number
        elif box.tag and (shown := pictured.get(box.element)):
            span = Span(box.start, box.end if box.end - box.start <= _NEARBY else box.start)
            scores.append(Score(shown.rating, shown.trust, span, box))
            if shown.is_row:
                rows.add(box)
    return scores


def _written(card: Card) -> list[Score]:
    return [
        Score(rating, trust, Span(line.start + span.start, line.start + span.end))
        for line in card.lines
        for rating, trust, span, _ in _in_line(line.text)
    ]


@lru_cache(maxsize=CACHED_LINES)
def _in_line(line: str) -> tuple[Score, ...]:
    scores = []
    for part in ends_of(line, 2 * _NEARBY):
        for found in ratings_in(line[part.start : part.end]) if _HAS_RATING.search(line, part.start, part.end) else ():
            written = found._replace(start=found.start + part.start, end=found.end + part.start)
            if _is_label(line, written):
                span = Span(written.start, written.end)
                scores.append(Score(written.rating, _trust(line[span.start : span.end], written), span))
    return tuple(scores)


def _trust(text: str, written: Written) -> Trust:
    if written.glyphs:
        return Trust.GLYPHS
    return Trust.SHAPE if re.fullmatch(r"(?i)score\W+[0-9]+", text) else Trust.WORDS  # it may be a post's votes


def _is_label(line: str, written: Written) -> bool:
    if not written.rating.value and not written.labelled:
        return False  # an empty row of stars is a form's, or says that nobody has rated yet
    if written.start == 0 and _DECIMAL_IN_OWN_ELEMENT.match(line):
        return True
    is_last = len(line) < 2 * _NEARBY and not line[written.end :].strip(".")
    if is_last and says("rating", line[: written.start]):
        return True
    return stands_apart(line, written)


def _bare(card: Card) -> list[Score]:
    """A number alone in an element that is named a rating."""
    scores = []
    for piece in card.pieces:
        if piece.end - piece.start > LONGEST_NUMBER or not (value := number(text := card.text_of(piece))):
            continue
        named = [box for box in piece.box.lineage(2) if box.hints & _NUMBER_HINTS]
        if not named or piece.box.hints & _SCALE_HINTS or (text.isdigit() and piece.box.hints & _COUNT_HINTS):
            continue
        if named[0].end - named[0].start <= LONGEST_FIGURE and value <= TEN_POINTS and (rating := on_scale(value)):
            trust = Trust.NAME if named[0].hints & STAR_HINTS else Trust.SHAPE  # a "score" may be a post's votes
            scores.append(Score(rating, trust, Span(piece.start, piece.end)))
    return scores
