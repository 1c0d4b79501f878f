"""Marks: the scores in a review, each with the words that say what it is for."""

import re
from typing import NamedTuple

from ..fields.card import Box, Card
from ..vocabulary import lowered, pattern, says
from .pictures import descriptions_of
from .ratings import EMPTY_STARS, FULL_STARS, Rating, Trust
from .scores import Score, stand_together

MOST_LABEL_WORDS = 4
LEEWAY = 0.1
"""A share of the scale: sites round an overall rating, or weigh the marks."""

_LONGEST_LABEL = 40
_LEVELS_TO_ROW = 5
# "Food", "Rating for food", "Food & drinks", "Value of product", "Quality of the fabric:"
_ASPECT_LABEL = (
    r"(?:<overall>\s)?(?:<rating>\s(?:\w{1,3}\s){0,2})?<aspects>"
    r"(?:\W{1,3}(?:\w{1,5}\s){0,2}\w+(?=:)|\W{1,3}<aspects>|\s<rating>|\s<out_of>\s\w+)?:?"
)
_AROUND_LABEL = " :=|·•,;–—-()"
_BREAK = re.compile(r"[.!?,;|·•]\s")


class Mark(NamedTuple):
    """A score with its label, and the element that holds just the two, if there is one."""

    score: Score
    label: str
    row: Box | None = None
    label_follows: bool = False


def marks_of(card: Card, scores: list[Score]) -> list[Mark]:
    """Each score with its label, which stands before it unless several have one after: "5/5 Food 3/5 Service"."""
    marks = [mark_of(card, score, scores) for score in scores]
    loose = [mark.score for mark in marks if mark.row is None]
    after = {score: _label_after(card, score, scores) for score in loose}
    if len(set(after.values())) < 2 or not all(map(_says_what_for, after.values())):
        return marks
    return [Mark(mark.score, after[mark.score], None, True) if mark.score in after else mark for mark in marks]


def mark_of(card: Card, score: Score, scores: list[Score]) -> Mark:
    notations = [other for other in scores if is_same_rating(card, score, other)]
    start, end = min(other.span.start for other in notations), max(other.span.end for other in notations)
    others = [other for other in scores if other not in notations]
    for box in holders_of(card, score)[:_LEVELS_TO_ROW]:
        lead = card.text[box.start : max(start, box.start)]
        words = f"{lead} {card.text[end : box.end]}"
        if len(words) > _LONGEST_LABEL or any(box in holders_of(card, other) for other in others):
            break
        if label := label_of(words):
            return Mark(score, label, box, label_follows=not label_of(lead))
        if box.tag == "td" and (label := _column_heading(card, box)):
            return Mark(score, label, box)
    earlier = (other for other in scores[: scores.index(score)] if other in others)  # pictures may share an offset
    after_previous = max((other.span.end for other in earlier if other.span.end <= score.span.start), default=0)
    return Mark(score, last_label(card.text[after_previous:start]))


def last_label(text: str) -> str:
    """The words at the end of `text`, since its last break."""
    return label_of(_BREAK.split(text.rstrip().rpartition("\n")[2][-2 * _LONGEST_LABEL :])[-1])


def _label_after(card: Card, score: Score, scores: list[Score]) -> str:
    end = max(other.span.end for other in scores if is_same_rating(card, score, other))
    following = min((other.span.start for other in scores if other.span.start > end), default=len(card.text))
    return label_of(card.text[end:following].lstrip().partition("\n")[0][: 2 * _LONGEST_LABEL])


def _column_heading(card: Card, cell: Box) -> str:
    """The label of a cell in a table whose first row names aspects."""
    rows = [box for box in card.boxes if box.tag == "tr" and _table_of(box) is _table_of(cell)]
    if cell.parent not in rows[1:]:
        return ""
    headings, cells = ([box for box in card.boxes if box.parent is row] for row in (rows[0], cell.parent))
    labels = [label_of(card.text_of(heading)[:_LONGEST_LABEL]) for heading in headings]
    is_header = len(labels) == len(cells) and sum(map(_says_what_for, labels)) > 1
    return labels[cells.index(cell)] if is_header else ""


def _table_of(box: Box) -> Box | None:
    return next((outer for outer in box.lineage() if outer.tag == "table"), None)


def is_same_rating(card: Card, one: Score, other: Score) -> bool:
    """Whether two scores are notations of one rating, as stars and the number beside them are."""
    if one is other:
        return True
    first, second = sorted((one.span, other.span))
    if not stand_together(card, first, second):
        return False
    if one.box and other.box:
        is_nested = one.box in other.box.lineage() or other.box in one.box.lineage()
        return is_nested or (one.box.parent is other.box.parent and not _are_described_apart(one.box, other.box))
    if not (one.box or other.box or Trust.GLYPHS in (one.trust, other.trust)):
        return share(one.rating) == share(other.rating)
    return abs(share(one.rating) - share(other.rating)) <= LEEWAY or Trust.ROW in (one.trust, other.trust)


def _are_described_apart(one: Box, other: Box) -> bool:
    first, second = ([label for label in _described(box) if _says_what_for(label)] for box in (one, other))
    return bool(first and second) and first != second


def share(rating: Rating) -> float:
    return rating.value / rating.best


def holders_of(card: Card, score: Score) -> list[Box]:
    """The elements around the score, innermost first, less the review's own."""
    return (score.box or card.piece_at(score.span.start).box).lineage()[:-1]


def label_of(words: str) -> str:
    """Lower-case words, with a colon at the end if they had one."""
    text = " ".join(lowered(words).split())
    bare = re.sub(f"[0-9][0-9.,/]*|[{FULL_STARS}{EMPTY_STARS}]", "", text).strip(_AROUND_LABEL)
    return bare + ":" * (bool(bare) and ":" in text)


def labels_of(card: Card, mark: Mark) -> list[str]:
    """The words that go with the number: first in the text, then in the description of its element or of an icon."""
    score = mark.score
    if score.box:
        return [mark.label, *_described(score.box)]
    holder = card.piece_at(score.span.start).box
    icons = (box for box in card.boxes if box.parent is holder and box.start == box.end)
    is_alone = holder.parent and holder.end - holder.start <= score.span.end - score.span.start + 1
    described = [label for box in (holder, *icons) for label in _described(box)] if is_alone else []
    return [label_of(f"{mark.label} {_lead(card.text_of(score.span))}"), *described]


def _described(box: Box) -> list[str]:
    return [label_of(_lead(text)) for text in descriptions_of(box.element)]


def _lead(text: str) -> str:
    return re.split("[0-9]", text, maxsplit=1)[0]


def _says_what_for(label: str) -> bool:
    return names_aspect(label) or calls_overall(label)


def names_aspect(label: str) -> bool:
    return pattern(_ASPECT_LABEL, exact=True).fullmatch(label) is not None


def calls_overall(label: str) -> bool:
    is_called = says("overall", label) or pattern("<conclusion>:?", exact=True).fullmatch(label) is not None
    return len(label.split()) <= MOST_LABEL_WORDS and is_called and not says("aspects", label)
