"""A review's overall rating, among its marks for single aspects, scores in its prose and its author's statistics."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from .card import Box, Card, Span, clean, word_set
from .limits import LONGEST_NUMBER
from .prose import is_title
from .ratings import EMPTY_STARS, FULL_STARS, TEN_POINTS, Rating, Trust, number, on_scale
from .scores import Score, is_aggregate, own_score, stand_together
from .vocabulary import lowered, pattern, says

_LONGEST_LABEL = 40
_MOST_LABEL_WORDS = 4
_LEVELS_TO_ROW = 5
_LEVELS_OF_NAMES = 4
_LEEWAY = 0.1  # of the scale: sites round an overall rating, or weigh the marks
_OVERALL_HINTS = word_set("overall total final gesamt totaal eindcijfer globale")
_ASPECT_HINTS = word_set(
    """sub subrating subratings subscore subscores secondary aspect aspects criteria criterion breakdown histogram
    distribution food service quality cleanliness ambience"""
)
_AUTHOR_HINTS = word_set("rank ranks reputation karma stats statistics level avatar helpful profile")
_COUNT_HINTS = word_set("count votes like likes age helpful photos friends reviews")
# "Food", "Rating for food", "Food & drinks", "Quality of the fabric:"
_ASPECT_LABEL = (
    r"(?:<overall>\s)?(?:<rating>\s(?:\w{1,3}\s){0,2})?<aspects>"
    r"(?:\W{1,3}(?:\w{1,5}\s){0,2}\w+(?=:)|\W{1,3}<aspects>|\s<rating>)?:?"
)
_AROUND_LABEL = " :=|·•,;–—-()"


class Kind(IntEnum):
    """What a score in a review stands for, the likeliest to be its overall rating first."""

    CALLED_OVERALL = auto()
    PLAIN = auto()
    OVERALL_IN_PROSE = auto()
    IN_PROSE = auto()
    MAYBE_VOTES = auto()
    ASPECT = auto()
    MAYBE_STATISTIC = auto()
    STATISTIC = auto()


class _Mark(NamedTuple):
    """A score with the words that introduce it, and the element that holds just the two, if there is one."""

    score: Score
    label: str
    row: Box | None


def overall_score(card: Card, scores: list[Score], body: list[Span]) -> Score | None:
    """Of a review that has only marks for aspects, the first: sites lead with the one that counts most."""
    if not scores:
        return None
    marks = [_mark(card, score, scores) for score in scores]
    kinds = [_kind(card, mark, body, _is_one_of_a_set(mark, marks)) for mark in marks]
    aspects = [score for score, kind in zip(scores, kinds, strict=True) if kind == Kind.ASPECT]
    kinds = [
        Kind.MAYBE_STATISTIC if kind == Kind.PLAIN and _is_stray(mark, aspects, body) else kind
        for mark, kind in zip(marks, kinds, strict=True)
    ]
    best = min(kinds)
    chosen = [score for score, kind in zip(scores, kinds, strict=True) if kind == best]
    if best > Kind.PLAIN and (bare := next(_bare_numbers(card, scores, body, aspects), None)):
        return bare
    return None if best == Kind.STATISTIC else own_score(card, chosen)


def _is_stray(mark: _Mark, aspects: list[Score], body: list[Span]) -> bool:
    """Stars under the text, where the marks stand over it on another scale, are the author's rank."""
    score = mark.score
    is_apart = all(other.span.start < body[0].start and other.rating.best != score.rating.best for other in aspects)
    return len(aspects) > 1 and is_apart and score.span.start >= body[-1].end and not says("rating", mark.label)


def _mark(card: Card, score: Score, scores: list[Score]) -> _Mark:
    span = score.span
    notations = [other for other in scores if _is_same_rating(card, score, other)]
    start, end = min(other.span.start for other in notations), max(other.span.end for other in notations)
    others = [other for other in scores if other not in notations]
    for box in _holders(card, score)[:_LEVELS_TO_ROW]:
        words = f"{card.text[box.start : max(start, box.start)]} {card.text[end : box.end]}"
        if len(words) > _LONGEST_LABEL or any(box in _holders(card, other) for other in others):
            break
        if label := _label(words):
            return _Mark(score, label, box)
    after_previous = max((other.span.end for other in others if other.span.end <= span.start), default=0)
    before = card.text[after_previous:start].rstrip().rpartition("\n")[2]
    return _Mark(score, _label(re.split(r"[.!?,;|·•]\s", before[-2 * _LONGEST_LABEL :])[-1]), None)


def _is_same_rating(card: Card, one: Score, other: Score) -> bool:
    """Stars and the number beside them are two notations of one rating; two rows of stars are not."""
    if one is other:
        return True
    first, second = sorted((one.span, other.span))
    if not stand_together(card, first, second):
        return False
    if one.box and other.box:
        return one.box in other.box.lineage() or other.box in one.box.lineage() or one.box.parent is other.box.parent
    return abs(_share(one.rating) - _share(other.rating)) <= _LEEWAY or Trust.ROW in (one.trust, other.trust)


def _share(rating: Rating) -> float:
    return rating.value / rating.best


def _holders(card: Card, score: Score) -> list[Box]:
    """The elements around the score, innermost first, less the review's own."""
    return (score.box or card.piece_at(score.span.start).box).lineage()[:-1]


def _label(words: str) -> str:
    """Lower-case words, with a colon at the end if they had one."""
    text = " ".join(lowered(words).split())
    bare = re.sub(f"[0-9][0-9.,/]*|[{FULL_STARS}{EMPTY_STARS}]", "", text).strip(_AROUND_LABEL)
    return bare + ":" * (bool(bare) and ":" in text)


def _is_one_of_a_set(mark: _Mark, marks: list[_Mark]) -> bool:
    """Marks for aspects come in sets, whatever they are called: like rows, or labels with colons."""
    labelled = [other for other in marks if _may_name_aspect(other.label)]
    return mark in labelled and len({other.label for other in labelled if _set_of(other) == _set_of(mark) != ()}) > 1


def _set_of(mark: _Mark) -> tuple[object, ...]:
    if mark.row and mark.row.parent:
        return mark.row.tag, mark.row.parent.tag, (mark.row.element.attr("class") or "").partition(" ")[0]
    return (":",) if mark.label.endswith(":") else ()


def _may_name_aspect(label: str) -> bool:
    is_general = pattern(r"(?:\w+\s)?<rating>:?", exact=True).fullmatch(label) and not says("aspects", label)
    return 0 < len(label.split()) <= _MOST_LABEL_WORDS and not is_general


def _names_aspect(label: str) -> bool:
    return pattern(_ASPECT_LABEL, exact=True).fullmatch(label) is not None


def _calls_overall(label: str) -> bool:
    return len(label.split()) <= _MOST_LABEL_WORDS and says("overall", label) and not says("aspects", label)


def _kind(card: Card, mark: _Mark, body: list[Span], is_in_set: bool) -> Kind:
    """The first that applies: words outrank class names, and those the layout."""
    score, labels = mark.score, _labels(card, mark)
    # An element around the body is named for the whole review.
    holders = [box for box in _holders(card, score) if not box.start <= body[0].start < box.end]
    names = [box.hints for box in holders[:_LEVELS_OF_NAMES]]
    nearest = next((hints for hints in names if hints & (_OVERALL_HINTS | _ASPECT_HINTS)), frozenset())
    is_called_overall, is_typed = any(map(_calls_overall, labels)), _is_in_prose(card, score, body)
    is_mean = says("average", labels[0]) or (score.rating.is_between_half_stars and is_aggregate(card, score))
    tests = (
        (Kind.STATISTIC, says("author_statistics", labels[0])),
        (Kind.OVERALL_IN_PROSE, is_called_overall and is_typed),
        (Kind.CALLED_OVERALL, is_called_overall),
        (Kind.ASPECT, any(map(_names_aspect, labels))),
        (Kind.IN_PROSE, is_typed and not is_in_set),
        (Kind.MAYBE_STATISTIC, any(hints & _AUTHOR_HINTS for hints in names)),
        (Kind.CALLED_OVERALL, nearest & _OVERALL_HINTS),
        (Kind.ASPECT, nearest or is_in_set),
        (Kind.MAYBE_VOTES, is_mean or (score.trust == Trust.SHAPE and not score.box)),
    )
    return next((kind for kind, applies in tests if applies), Kind.PLAIN)


def _labels(card: Card, mark: _Mark) -> list[str]:
    """The words before the number: first in the text, then in a picture's description."""

    def lead(text: str) -> str:
        return re.split("[0-9]", text, maxsplit=1)[0]

    if mark.score.box is None:
        return [_label(f"{mark.label} {lead(card.text_of(mark.score.span))}")]
    described = map(mark.score.box.element.attr, ("aria-label", "title", "alt"))
    return [mark.label, *(_label(lead(text)) for text in described if text)]


def _is_in_prose(card: Card, score: Score, body: list[Span]) -> bool:
    """Whether the author typed the score, in the body or in the title, rather than chose it on the site's scale."""
    if score.box or score.trust == Trust.GLYPHS:
        return False
    line = card.line_at(score.span.start)
    piece = card.piece_at(score.span.start)
    if any(Span(piece.start, piece.end).overlaps(part) for part in body):
        return True
    if line.block.parent and line.block is card.line_at(body[0].start).block is piece.box:
        return True
    return is_title(card, score.span) and piece.end - piece.start > score.span.end - score.span.start + LONGEST_NUMBER


def _bare_numbers(card: Card, scores: list[Score], body: list[Span], aspects: list[Score]) -> Iterator[Score]:
    """Numbers that are no rating by their looks: one called overall, or one that stands alone and sums up the marks."""
    taken = [*body, *(score.span for score in scores)]
    scale = max((aspect.rating.best for aspect in aspects), default=None)
    called = pattern(
        r"(?<!\w)<overall>(?:\s<rating>)?[\s:=]{1,3}(?P<value>[0-9]{1,2}(?:[.,][0-9]{1,2})?)(?![\w/%]|[.,][0-9])"
    )
    for found in called.finditer(card.text):
        span, value = Span(*found.span("value")), number(found["value"]) or 0
        is_line = found[0] == card.line_at(span.start).text  # which may have passed for a paragraph
        is_free = (is_line or not any(map(span.overlaps, taken))) and not _counts_something(card, span)
        if is_free and 0 < value <= TEN_POINTS and (rating := on_scale(value, scale) or on_scale(value)):
            yield Score(rating, Trust.NAME, span)
    shares = [_share(aspect.rating) for aspect in aspects]
    values = [(piece, number(clean(card.text_of(piece)))) for piece in card.pieces if len(shares) > 1]
    for piece, value in values:
        span = Span(piece.start, piece.end)
        if not value or any(map(span.overlaps, taken)) or piece.is_control or piece.box.hints & _COUNT_HINTS:
            continue
        rating = on_scale(value, scale) or on_scale(value)
        sums_up = rating is not None and min(shares) - _LEEWAY <= _share(rating) <= max(shares) + _LEEWAY
        if rating and sums_up and not _counts_something(card, span):
            score = Score(rating, Trust.NAME, span)
            if not _names_aspect(_mark(card, score, [*scores, score]).label):
                yield score


def _counts_something(card: Card, span: Span) -> bool:
    after = card.text[span.end : card.line_at(span.start).end]
    return pattern(r"\s(?:<review>|<votes>|<units>|<people>)\b").match(after) is not None


def on_one_scale(scores: list[tuple[Card, Score]]) -> list[Rating]:
    """The ratings of a page's reviews. Among marks such as 8 and 9, a bare 4 is out of ten as well."""
    widest = max((score.rating.best for card, score in scores if not _states_scale(score, card)), default=0)
    return [
        score.rating if widest != TEN_POINTS or _states_scale(score, card) else score.rating._replace(best=widest)
        for card, score in scores
    ]


def _states_scale(score: Score, card: Card) -> bool:
    if score.box:
        return score.trust != Trust.NUMBER or score.box.element.attr("max") is not None
    is_bare = pattern(r"(?:(?!<stars>)[^0-9])*[0-9]+(?:[.,][0-9]+)?").fullmatch(card.text_of(score.span))
    return is_bare is None
