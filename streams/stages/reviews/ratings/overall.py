"""A review's overall rating, among its marks for single aspects, scores in its prose and its author's statistics."""

import re

from ..fields.card import Box, Card, Span
from ..fields.prose import is_title
from ..vocabulary import lowered, pattern, says
from .pictures import descriptions_of
from .ratings import EMPTY_STARS, FULL_STARS, HALF_STAR, TEN_POINTS, Rating, Trust, number, on_scale
from .scores import Score, is_aggregate, own_score, stand_together

_LONGEST_LABEL = 40
_LEVELS_TO_ROW = 5
_NO_WORD = re.compile(f"[0-9][0-9.,/]*|[{FULL_STARS}{EMPTY_STARS}]")
_DECIMAL = re.compile(r"[ \x1f][1-5][.,][0-9]$", re.MULTILINE)
_BREAK = re.compile(r"[.!?,;|·•]\s|\n")
_ASPECT = r"(?:<rating>\s(?:\w{1,3}\s){0,2})?<aspects>(?:\W{1,3}<aspects>|\s<rating>|\s<out_of>\s\w+)?"


def overall_score(card: Card, scores: list[Score], body: Span) -> Score | None:
    """The rating that is called overall, or else the site's own for the review, or else one typed in the prose."""
    labels = _labels(card, scores)
    marks = [score for score in scores if any(map(_names_aspect, labels[score]))]
    if len(marks) == len(scores) == 1 and pattern("<quality>").fullmatch(labels[marks[0]][0]):
        marks = []  # a shop that asks for one mark often calls it so
    plain = [score for score in scores if score not in marks and not says("author_statistics", labels[score][0])]
    called = [score for score in plain if any(says("overall", label) for label in labels[score])]
    # Beside marks out of ten, stars are the author's rank.
    if not called and len(marks) > 1 and all(mark.rating.best == TEN_POINTS for mark in marks):
        plain = [score for score in plain if not score.box or score.rating.best == TEN_POINTS]
    plain = [score for score in plain if not (_is_typed(card, score, body) or is_aggregate(card, score))] or plain
    declared = [mark for mark in marks if _is_declared(card, mark)]
    score = own_score(card, [score for score in plain if score in called] or plain or declared)
    return score and _made_exact(card, score)


def _labels(card: Card, scores: list[Score]) -> dict[Score, list[str]]:
    """The words that say what each score is for: those beside it, and those that open it or its description."""
    beside = [_label_beside(card, score, scores) for score in scores]
    ends = [*(score.span.start for score in scores[1:]), len(card.text)]
    after = [
        _words(card.text[s.span.end : end].lstrip().partition("\n")[0]) for s, end in zip(scores, ends, strict=False)
    ]
    if sum(map(_names_aspect, after)) > max(sum(map(_names_aspect, beside)), 1):  # "8 Food 7 Service"
        beside = after
    labels = {}
    for score, label in zip(scores, beside, strict=True):
        texts = descriptions_of(score.box.element) if score.box else [card.text_of(score.span)]
        labels[score] = [label, *(_words(re.split("[0-9]", text)[0]) for text in texts)]
    return labels


def _label_beside(card: Card, score: Score, scores: list[Score]) -> str:
    """The words in the smallest element that holds the score and no other, or else those before it."""
    others = [other for other in scores if not _are_one(card, score, other)]
    for box in _holders(card, score)[:_LEVELS_TO_ROW]:
        words = f"{card.text[box.start : score.span.start]} {card.text[score.span.end : box.end]}"
        if len(words) > _LONGEST_LABEL or any(box in _holders(card, other) for other in others):
            break
        if label := _words(words):
            return label
    start = max((other.span.end for other in scores[: scores.index(score)] if other in others), default=0)
    before = _BREAK.split(card.text[start : score.span.start].rstrip()[-2 * _LONGEST_LABEL :])[-1]
    return "" if before[-1:].isdigit() and score.box else _words(before)  # "Food 5" has its number


def _are_one(card: Card, one: Score, other: Score) -> bool:
    """Whether two scores are notations of one rating, as stars and the number beside them are."""
    if one.box and other.box:
        return one.box in other.box.lineage() or other.box in one.box.lineage()
    first, second = sorted((one.span, other.span))
    return stand_together(card, first, second) and "\n" not in card.text[first.end : second.start]


def _holders(card: Card, score: Score) -> list[Box]:
    """The elements around the score, innermost first, less the review's own."""
    return (score.box or card.piece_at(score.span.start).box).lineage()[:-1]


def _words(text: str) -> str:
    return " ".join(_NO_WORD.sub("", lowered(text)).split()).strip(" :=|·•,;–—-()")


def _names_aspect(label: str) -> bool:
    return pattern(_ASPECT, exact=True).fullmatch(_words(label)) is not None


def _is_declared(card: Card, mark: Score) -> bool:
    """Whether the site itself takes this mark for the review's rating, in hReview's class names."""
    return [
        box.element.has_class(name) for box, name in zip(_holders(card, mark), ("value", "rating"), strict=False)
    ] == [True] * 2


def _made_exact(card: Card, stars: Score) -> Score:
    """The score with the value of a decimal beside its stars, which are rounded, or clipped by a style sheet."""
    decimal = _DECIMAL.match(card.text, stars.span.end) if Trust.ROW <= stars.trust <= Trust.COUNT else None
    rating = decimal and on_scale(number(decimal[0]) or 0, stars.rating.best)
    is_near = rating and (
        stars.rating.value == stars.rating.best or abs(rating.value - stars.rating.value) <= HALF_STAR
    )
    return stars._replace(rating=rating) if rating and is_near else stars


def _is_typed(card: Card, score: Score, body: Span) -> bool:
    """Whether the author wrote the score in the body or title, rather than chose it on the site's scale."""
    if score.box or score.trust == Trust.GLYPHS:
        return False
    return body.overlaps(card.piece_at(score.span.start)) or is_title(card, score.span)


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
