"""A review's overall rating, among its marks for single aspects, scores in its prose and its author's statistics."""

from enum import IntEnum, auto

from ..fields.card import Card, Span, word_set
from ..fields.prose import is_title
from ..limits import LONGEST_NUMBER
from ..vocabulary import pattern, says
from .bare_numbers import called_overall, made_exact, standing_alone
from .marks import MOST_LABEL_WORDS, Mark, calls_overall, holders_of, is_same_rating, labels_of, marks_of, names_aspect
from .ratings import EMPTY_STARS, FIVE_STARS, FULL_STARS, RATING_HINTS, TEN_POINTS, Rating, Trust
from .scores import Score, is_aggregate, own_score

_LEVELS_OF_NAMES = 4
_OVERALL_HINTS = word_set("overall total final gesamt totaal eindcijfer globale")
_SUB_RATING_HINTS = word_set("subrating subratings subscore subscores aspects criteria criterion breakdown histogram")
_ASPECT_HINTS = _SUB_RATING_HINTS | word_set(
    "sub secondary aspect distribution food service quality cleanliness ambience"
)
_USER_HINTS = word_set("user member author reviewer")
_STANDING_HINTS = word_set("level rank reputation karma")
_AUTHOR_HINTS = word_set("rank ranks reputation karma stats statistics level avatar helpful profile")
_MEAN_HINTS = word_set("avg average")
_STYLE_HINTS = word_set("value size style")
_VERBS = ("says", "gave", "written")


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


def overall_score(card: Card, scores: list[Score], body: list[Span]) -> Score | None:
    """The review's overall rating, or None if it has only marks for aspects or its author's statistics."""
    marks = marks_of(card, scores)
    sets = _in_sets(card, marks, body)
    kinds = [_kind(card, mark, body, mark in sets) for mark in marks]
    aspects = [score for score, kind in zip(scores, kinds, strict=True) if kind == Kind.ASPECT]
    kinds = [
        Kind.MAYBE_STATISTIC if kind == Kind.PLAIN and _is_stray(mark, aspects, body) else kind
        for mark, kind in zip(marks, kinds, strict=True)
    ]
    best = min(kinds, default=Kind.STATISTIC)
    chosen = [mark for mark, kind in zip(marks, kinds, strict=True) if kind == best]
    sure = [mark for mark in chosen if best == Kind.CALLED_OVERALL or not _is_doubtful(card, mark, chosen)]
    if (best > Kind.PLAIN or not sure) and (bare := called_overall(card, scores, body, aspects)):
        return bare
    if best > Kind.PLAIN and (bare := standing_alone(card, scores, body, aspects)):
        return bare
    if best == Kind.ASPECT and not _may_be_overall(card, chosen):
        chosen = [mark for mark in chosen if _is_declared(card, mark)]
        chosen = chosen if len({mark.label for mark in chosen}) == 1 else []
    elif sure:
        chosen = sure
    score = None if best == Kind.STATISTIC else own_score(card, [mark.score for mark in chosen])
    return made_exact(card, score, body) if score and _is_starred(score) else score


def _is_doubtful(card: Card, mark: Mark, peers: list[Mark]) -> bool:
    """Whether another rating of its kind would come first, even one that stands later."""
    notations = [other for other in peers if is_same_rating(card, mark.score, other.score)]
    if any(_is_labelled_otherwise(card, each) or is_aggregate(card, each.score) for each in notations):
        return True
    names = [box.hints for box in holders_of(card, mark.score)[:_LEVELS_OF_NAMES]]
    own = names[0] - _STYLE_HINTS if names else frozenset[str]()
    if any(map(names_aspect, own)) or (own & _MEAN_HINTS and len(peers) == len(notations) + 1):
        return True
    if all(each.score.box is None for each in notations) and is_title(card, mark.score.span):
        return any(other.score.box for other in peers)
    # A bare "1/5" may count photos, or be a day.
    stars = [other for other in peers if _is_starred(other.score)]
    if len(stars) != 1 or stars[0] in notations or not _shows_its_scale(card, stars[0].score):
        return False
    return not (any(hints & RATING_HINTS for hints in names) or says("rating", labels_of(card, mark)[0]))


def _is_labelled_otherwise(card: Card, mark: Mark) -> bool:
    """Whether a label makes this something else than a rating: "Tech level: 5/5", but not "Ann wrote: 5/5"."""
    label, *described = labels_of(card, mark)
    is_lead = label.endswith(":") and not mark.label_follows and not any(says(key, label) for key in _VERBS)
    return (is_lead and _may_name_aspect(label)) or any(says("average", each) for each in described)


def _is_starred(score: Score) -> bool:
    return score.trust > Trust.SHAPE and (score.box is not None or score.trust == Trust.GLYPHS)


def _shows_its_scale(card: Card, score: Score) -> bool:
    """Whether all five places are drawn, unlike in a hotel's three stars."""
    glyphs = sum(each in FULL_STARS + EMPTY_STARS for each in card.text_of(score.span))
    return score.box is not None or glyphs >= FIVE_STARS


def _may_be_overall(card: Card, marks: list[Mark]) -> bool:
    """Whether these are one rating, which a title after it ("Service") or a class ("text-secondary") made an aspect."""
    first = marks[0]
    others = [mark for mark in marks if not is_same_rating(card, first.score, mark.score)]
    # A page may show its rating once for small screens and once for large.
    if any((mark.score.rating, mark.label) != (first.score.rating, first.label) for mark in others):
        return False
    if _is_starred(first.score) and pattern("<quality>:?", exact=True).fullmatch(first.label):
        return True  # a shop that asks for one mark often calls it so
    leads = (label for mark in marks for label in labels_of(card, mark)[mark.label_follows :])
    names = (box.hints for box in holders_of(card, first.score)[:_LEVELS_OF_NAMES])
    return not any(map(names_aspect, leads)) and not any(hints & _SUB_RATING_HINTS for hints in names)


def _is_declared(card: Card, mark: Mark) -> bool:
    """Whether the site itself takes this mark for the review's rating, in hReview's class names."""
    inner, *outer = holders_of(card, mark.score) or [card.boxes[0]]
    return inner.element.has_class("value") and any(box.element.has_class("rating") for box in outer[:1])


def _is_stray(mark: Mark, aspects: list[Score], body: list[Span]) -> bool:
    """Whether these are stars under the text, with the marks over it on another scale: the author's rank."""
    score = mark.score
    is_apart = all(other.span.start < body[0].start and other.rating.best != score.rating.best for other in aspects)
    return len(aspects) > 1 and is_apart and score.span.start >= body[-1].end and not says("rating", mark.label)


def _in_sets(card: Card, marks: list[Mark], body: list[Span]) -> list[Mark]:
    """The marks that form a set, whatever their labels: like rows or labels with colons, on one side of the body."""
    labelled = [mark for mark in marks if mark.label and _may_name_aspect(labels_of(card, mark)[0]) and _set_of(mark)]
    sets = {mark: (_set_of(mark), mark.score.span.start < body[0].start) for mark in labelled}
    return [mark for mark in sets if any(sets[other] == sets[mark] and other.label != mark.label for other in sets)]


def _set_of(mark: Mark) -> tuple[object, ...]:
    if mark.row and mark.row.parent:
        return mark.row.tag, mark.row.parent.tag, (mark.row.element.attr("class") or "").partition(" ")[0]
    return (":",) if mark.label.endswith(":") else ()


def _may_name_aspect(label: str) -> bool:
    is_general = pattern(r"(?:(?:\w+\s)?<rating>|<average>):?", exact=True).fullmatch(label) and not says(
        "aspects", label
    )
    return 0 < len(label.split()) <= MOST_LABEL_WORDS and not is_general


def _kind(card: Card, mark: Mark, body: list[Span], is_in_set: bool) -> Kind:
    """What the mark stands for. Words outrank class names, and those the layout."""
    score, labels = mark.score, labels_of(card, mark)
    # An element around the body is named for the whole review.
    holders = [box for box in holders_of(card, score) if not box.start <= body[0].start < box.end]
    names = [box.hints for box in holders[:_LEVELS_OF_NAMES]]
    nearest = next((hints for hints in names if hints & (_OVERALL_HINTS | _ASPECT_HINTS)), frozenset())
    is_called_overall, is_typed = any(map(calls_overall, labels)), _is_in_prose(card, score, body)
    is_mean = says("average", labels[0]) or (score.rating.is_between_half_stars and is_aggregate(card, score))
    tests = (
        (Kind.STATISTIC, says("author_statistics", labels[0])),
        (Kind.STATISTIC, any(hints & _USER_HINTS and hints & _STANDING_HINTS for hints in names[:2])),
        (Kind.OVERALL_IN_PROSE, is_called_overall and is_typed),
        (Kind.CALLED_OVERALL, is_called_overall),
        (Kind.ASPECT, any(map(names_aspect, labels))),
        (Kind.IN_PROSE, is_typed and not is_in_set),
        (Kind.MAYBE_STATISTIC, any(hints & _AUTHOR_HINTS for hints in names)),
        (Kind.CALLED_OVERALL, nearest & _OVERALL_HINTS),
        (Kind.ASPECT, nearest or is_in_set),
        (Kind.MAYBE_VOTES, is_mean or (score.trust == Trust.SHAPE and not score.box)),
    )
    return next((kind for kind, applies in tests if applies), Kind.PLAIN)


def _is_in_prose(card: Card, score: Score, body: list[Span]) -> bool:
    """Whether the author typed the score, in the body or in the title, rather than chose it on the site's scale."""
    if score.box or score.trust == Trust.GLYPHS:
        return False
    line = card.line_at(score.span.start)
    piece = card.piece_at(score.span.start)
    if any(Span(piece.start, piece.end).overlaps(part) for part in body):
        return True
    paragraph = card.line_at(body[0].start).block
    if line.block.parent and line.block is paragraph is piece.box:
        return True
    # A list that the author typed has plain paragraphs like the body's, in the same wrapper.
    is_like = line.block.tag == paragraph.tag == "p" and not line.block.hints and not paragraph.hints
    if is_like and paragraph.parent and paragraph.parent.parent and line.block.parent is paragraph.parent:
        return True
    return is_title(card, score.span) and piece.end - piece.start > score.span.end - score.span.start + LONGEST_NUMBER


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
