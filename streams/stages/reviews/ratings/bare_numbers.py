"""Numbers that are no rating by their looks, but may be a review's by their label or their place."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from ..fields.card import Card, Piece, Span, clean, word_set
from ..vocabulary import pattern, says
from .marks import LEEWAY, Mark, mark_of, names_aspect, share
from .ratings import TEN_POINTS, Rating, Trust, number, on_scale
from .scores import Score, stand_together

_MOST_NUMBERS = 40
_VALUE = r"(?P<value>[0-9]{1,2}(?:[.,][0-9]{1,2})?)(?![\w/%]|[.,][0-9])"
# "Overall: 4", and "Average: 4" after the marks that it is the average of
_CALLED = (
    rf"(?<!\w)<overall>(?:\s<rating>)?[\s:=]{{1,3}}{_VALUE}",
    rf"(?<!\w)<aspects>[\s:]{{1,3}}[0-9][0-9.,]*\s<average>[\s:=]{{1,3}}{_VALUE}",
)
_BADGE = r"(?:<grades>\W{1,3})?(?P<value>(?:10|[1-9])[.,][0-9])(?:\W{1,3}<grades>)?"
_HIGH_MARK = re.compile(r"[^\W\d]+[\s:]{1,3}(?:10|[6-9])(?:[.,][0-9])?")
_OTHER_NUMBER_HINTS = word_set("count votes like likes age helpful photos friends reviews best worst max price version")


def called_overall(card: Card, scores: list[Score], body: list[Span], aspects: list[Score]) -> Score | None:
    taken = [*body, *(score.span for score in scores)]
    matches = (found for notation in _CALLED for found in pattern(notation).finditer(card.text))
    for found in islice(matches, _MOST_NUMBERS):
        span = Span(*found.span("value"))
        is_line = found[0].endswith(card.line_at(span.start).text)  # which may have passed for a paragraph
        is_free = (is_line or not any(map(span.overlaps, taken))) and not _counts_something(card, span)
        if is_free and (rating := _on_scale_of(card, aspects, found["value"])):
            return Score(rating, Trust.NAME, span)
    return None


def standing_alone(card: Card, scores: list[Score], body: list[Span], aspects: list[Score]) -> Score | None:
    """A number that lies among the marks for aspects or, where those are not known, a badge such as "8.0 Good"."""
    if len(shares := [share(aspect.rating) for aspect in aspects]) > 1:
        numbers = ((piece, text) for piece in card.pieces if number(text := clean(card.text_of(piece))))
        marks = _free_marks(card, scores, body, aspects, numbers)
        low, high = min(shares) - LEEWAY, max(shares) + LEEWAY
        return next((mark.score for mark in marks if low <= share(mark.score.rating) <= high), None)
    badges = ((line, found["value"]) for line in card.lines if (found := pattern(_BADGE).fullmatch(line.text)))
    numbers = ((piece, text) for line, text in badges for piece in line.pieces if text in card.text_of(piece))
    marks = list(_free_marks(card, scores, body, aspects, numbers))
    # Several that differ are marks for aspects that we do not know, or a table.
    marks = [mark for mark in marks if mark.row is None] or marks
    return marks[0].score if len({mark.score.rating for mark in marks}) == 1 else None


def _free_marks(
    card: Card, scores: list[Score], body: list[Span], aspects: list[Score], numbers: Iterable[tuple[Piece, str]]
) -> Iterator[Mark]:
    """Those of the `numbers` that nothing calls something else."""
    taken = [*body, *(score.span for score in scores)]
    for piece, text in islice(numbers, _MOST_NUMBERS):
        span = Span(piece.start, piece.end)
        if any(map(span.overlaps, taken)) or piece.is_control or piece.box.hints & _OTHER_NUMBER_HINTS:
            continue
        if (rating := _on_scale_of(card, aspects, text)) and not _counts_something(card, span):
            score = Score(rating, Trust.NAME, span)
            mark = mark_of(card, score, [*scores, score])
            if not (names_aspect(mark.label) or says("other_numbers", mark.label)):
                yield mark


def made_exact(card: Card, stars: Score, body: list[Span]) -> Score:
    """The stars' score, with the value of a decimal beside them: stars are rounded, or clipped by a style sheet."""
    for piece in card.pieces if stars.trust <= Trust.COUNT else ():
        text, span = card.text_of(piece), Span(piece.start, piece.end)
        value = None if text.isdigit() or any(map(span.overlaps, body)) else number(text)
        rating = on_scale(value, stars.rating.best) if value else None
        if rating and stand_together(card, *sorted((span, stars.span))):
            is_full = stars.rating.value == stars.rating.best
            if is_full or abs(share(stars.rating) - share(rating)) <= LEEWAY:
                return stars._replace(rating=rating)
    return stars


def _on_scale_of(card: Card, aspects: list[Score], text: str) -> Rating | None:
    """The number as a rating on the scale of the marks for aspects, which may be bare numbers too."""
    if not (value := number(text)):
        return None
    marks = [line.text for line in card.lines if _HIGH_MARK.fullmatch(line.text)]
    has_high_mark = len(marks) > 1 or any(says("aspects", mark) for mark in marks)
    scale = max((aspect.rating.best for aspect in aspects), default=TEN_POINTS if has_high_mark else None)
    return on_scale(value, scale) or (on_scale(value) if value <= TEN_POINTS else None)


def _counts_something(card: Card, span: Span) -> bool:
    after = card.text[span.end : card.line_at(span.start).end]
    return pattern(r"\s(?:<review>|<votes>|<units>|<people>)\b").match(after) is not None
