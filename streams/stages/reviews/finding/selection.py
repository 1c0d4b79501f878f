"""Chooses a page's reviews among the candidates: like reviews, disjoint, and each once."""

from collections import defaultdict
from statistics import median_high
from typing import NamedTuple

from turbohtml import Element, Node

from ..fields.card import Card, child_elements
from ..fields.dates import Calendar
from ..fields.fields import CardFields
from .candidates import Candidate, CandidateFinder
from .hotspots import Hotspot, sample_of
from .likeness import are_alike
from .reviewness import is_comment, is_cued, signals_of
from .signals import LIST_ALLOWANCE, THRESHOLD, points_of
from .survey import Survey

_SHORTEST_REPEAT = 30
_MOST_BY_ONE_AUTHOR = 50
_CUT_WORD = 10
_ELLIPSES = ("…", "...")
_NONE_IN_SAMPLE = "a sample of the cards that are built like it has no review"


class Verdict(NamedTuple):
    """Whether a reading is one of the page's reviews, and why."""

    reading: CardFields
    signals: list[str]
    kept: bool
    why: str


def select_reviews(hotspots: list[Hotspot], calendar: Calendar) -> list[CardFields]:
    """The readings that are reviews, in document order."""
    survey = Survey(hotspots, calendar)
    if not _is_worth_reading(hotspots, survey):
        return []
    promising = (members for members in _lists(hotspots, survey) if any(map(_is_promising, members)))
    return _each_once([verdict for members in promising for verdict in _judge(members, survey)])


def verdicts(hotspots: list[Hotspot], calendar: Calendar) -> list[Verdict]:
    """What `select_reviews` decides of every candidate, in document order."""
    survey = Survey(hotspots, calendar)
    judged = [verdict for members in _lists(hotspots, survey) for verdict in _judge(members, survey)]
    is_read = _is_worth_reading(hotspots, survey)
    chosen = {id(reading) for reading in _each_once(judged) if is_read}
    why = "it is in a dialog, or overlaps or repeats a review that was kept" if is_read else _NONE_IN_SAMPLE
    by_card: dict[Card, Verdict] = {}
    for verdict in sorted(judged, key=lambda verdict: not verdict.kept):
        if verdict.kept and id(verdict.reading) not in chosen:
            verdict = verdict._replace(kept=False, why=why)
        by_card.setdefault(verdict.reading.card, verdict)
    return sorted(by_card.values(), key=lambda verdict: position_of(verdict.reading))


def _is_worth_reading(hotspots: list[Hotspot], survey: Survey) -> bool:
    """Whether a sample of the page's cards has one that may be a review.

    Most hotspots are in product grids and forums. A list stands only if half of it are reviews, so a few tell.
    """
    for members in _lists(sample_of(hotspots), survey):
        if promising := list(filter(_is_promising, members)):
            cued, listed = is_cued(_first(members)), members[0].parent is not None
            if any(points_of(signals_of(each.reading, cued=cued, listed=listed)) >= THRESHOLD for each in promising):
                return True
    return False


def _first(members: list[Candidate]) -> Candidate:
    return min(members, key=lambda member: position_of(member.reading))


def _lists(hotspots: list[Hotspot], survey: Survey) -> list[list[Candidate]]:
    """The candidates, by the list that they are members of. One that stands alone is a list of its own."""
    lists: dict[object, dict[Node, Candidate]] = defaultdict(dict)
    for candidate in CandidateFinder(survey).candidates(hotspots):
        root = candidate.reading.card.nodes[0]
        key = (root,) if candidate.parent is None else (candidate.parent, candidate.member and candidate.member.tag)
        lists[key].setdefault(root, candidate)
    return [list(members.values()) for members in lists.values()]


def _each_once(judged: list[Verdict]) -> list[CardFields]:
    kept = _outside_dialogs(_innermost([verdict.reading for verdict in judged if verdict.kept]))
    return _distinct(sorted(kept, key=position_of))


def _outside_dialogs(readings: list[CardFields]) -> list[CardFields]:
    """Those in no dialog, where shops keep previews of other products, unless one dialog holds them all."""
    dialogs = [reading.card.boxes[0].element.closest("dialog:not([open]), [role=dialog]") for reading in readings]
    is_one = len(set(dialogs)) == 1
    return [each for each, dialog in zip(readings, dialogs, strict=True) if dialog is None or is_one]


def _is_promising(candidate: Candidate) -> bool:
    """Whether it could be a review if it had a cue: looking for one costs more than assuming it."""
    return points_of(signals_of(candidate.reading, cued=True, listed=candidate.parent is not None)) >= THRESHOLD


def _judge(members: list[Candidate], survey: Survey) -> list[Verdict]:
    """The verdicts on a list. It stands or falls whole, so one terse review is kept and one wordy product is not."""
    first = _first(members)
    cued, listed = is_cued(first), first.parent is not None
    readings, is_promising = [member.reading for member in members], any(map(_is_promising, members))
    readings = _without_template(readings, survey) if is_promising else readings
    rated = [reading for reading in readings if reading.score]
    weighed = [(reading, signals_of(reading, cued=cued, listed=listed)) for reading in rated or readings]
    middle = median_high(points_of(signals) for _, signals in weighed)
    stands = is_promising and middle >= THRESHOLD
    judged = [Verdict(reading, signals, *_fate(points_of(signals), middle, stands)) for reading, signals in weighed]
    unrated: list[CardFields] = []
    if stands and rated and first.member is not None and not is_comment(rated[0]):
        unrated = [reading for reading in _unrated_siblings(first.member, survey) if reading.is_whole]
        unrated = unrated if cued or len(unrated) <= sum(verdict.kept for verdict in judged) else []
    left_out = [reading for reading in readings if rated and not reading.score]
    for others, kept, why in (
        (unrated, True, "it has no rating, but is built like the rated reviews beside it"),
        (left_out, False, "it has no rating, unlike others in its list"),
    ):
        judged += [Verdict(other, signals_of(other, cued=cued, listed=listed), kept, why) for other in others]
    return judged


def _fate(points: float, middle: float, stands: bool) -> tuple[bool, str]:
    """Whether a member is kept, and why, given the points of its list's `middle` member."""
    if stands and points >= THRESHOLD:
        return True, f"it has the {THRESHOLD} points that a review needs"
    if stands and points >= THRESHOLD - LIST_ALLOWANCE:
        return True, f"it is short of {THRESHOLD} points, but stands in a list of reviews"
    if points >= THRESHOLD:
        return False, f"its list falls as a whole: the middle member has {middle:g} of the {THRESHOLD} points needed"
    return False, f"it is short of the {THRESHOLD} points that a review needs"


def _unrated_siblings(member: Element, survey: Survey) -> list[CardFields]:
    unrated = (sibling for sibling in child_elements(member.parent or member) if sibling not in survey.rated)
    return [reading for sibling in unrated if are_alike(member, sibling) and (reading := survey.read([sibling]))]


def _without_template(readings: list[CardFields], survey: Survey) -> list[CardFields]:
    """The readings, read again where several authors share a body, which is then the site's own text."""
    authors: dict[str, set[str | None]] = defaultdict(set)
    for reading in readings:
        authors[reading.body].add(reading.author)
    template = frozenset(line for body, names in authors.items() if len(names) > 1 for line in body.split("\n"))
    others = (
        survey.read_without(reading, template) if len(authors[reading.body]) > 1 else None for reading in readings
    )
    return [other if other and other.is_whole else reading for reading, other in zip(readings, others, strict=True)]


def position_of(reading: CardFields) -> tuple[int, int]:
    """The line and column of the reading's first element."""
    return next((box.element.position for box in reading.card.boxes if box.tag and box.element.position), (0, 0))


def _innermost(readings: list[CardFields]) -> list[CardFields]:
    """The readings without overlaps: of two with one body, or one within another, the fuller is kept."""
    by_body: dict[Node, CardFields] = {}
    for reading in readings:
        node = reading.card.piece_at(reading.body_span.start).node
        if node not in by_body or _fullness(reading) > _fullness(by_body[node]):
            by_body[node] = reading
    beaten: set[Node] = set()
    for node, outer in by_body.items():
        inner = [piece.node for piece in outer.card.pieces if piece.node in by_body and piece.node != node]
        if any(_fullness(by_body[other]) >= _fullness(outer) for other in inner):
            beaten.add(node)
        else:
            beaten.update(inner)
    return [reading for node, reading in by_body.items() if node not in beaten]


def _fullness(reading: CardFields) -> tuple[int, int]:
    return sum(reading.attributes) + bool(reading.score) - 2 * reading.is_title, -len(reading.card.text)


def _distinct(readings: list[CardFields]) -> list[CardFields]:
    """The readings without repeats: sliders clone slides, and shops repeat a review in part, or for search engines."""
    kept: list[CardFields] = []
    by_author = defaultdict[str | None, list[int]](list)
    for reading in readings:
        earlier = by_author[reading.author]
        same = next((at for at in earlier[-_MOST_BY_ONE_AUTHOR:] if _is_repeat(kept[at], reading)), None)
        if same is None:
            earlier.append(len(kept))
            kept.append(reading)
        elif kept[same].body.endswith(_ELLIPSES) and len(reading.body) > len(kept[same].body):
            kept[same] = reading
    return kept


def _is_repeat(one: CardFields, other: CardFields) -> bool:
    shorter, longer = sorted((one.body, other.body), key=len)
    part = shorter[:-_CUT_WORD] if shorter.endswith(_ELLIPSES) else shorter
    return shorter == longer or (len(part) > _SHORTEST_REPEAT and part in longer)
