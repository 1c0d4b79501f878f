"""Chooses a page's reviews among the candidates: like reviews, disjoint, and each once."""

from collections import defaultdict

from turbohtml import Element, Node

from .candidates import Candidate, CandidateFinder
from .card import child_elements
from .dates import Calendar
from .fields import CardFields
from .hotspots import Hotspot
from .likeness import are_alike
from .reviewness import THRESHOLD, is_comment, is_cued, reviewness
from .survey import Survey

_LIST_ALLOWANCE = 1.5


def select_reviews(hotspots: list[Hotspot], calendar: Calendar) -> list[CardFields]:
    """The readings that are reviews, in document order."""
    survey = Survey(hotspots, calendar)
    lists: dict[object, dict[Node, Candidate]] = defaultdict(dict)
    for candidate in CandidateFinder(survey, _is_promising).candidates(hotspots):
        root = candidate.reading.card.nodes[0]
        key = (root,) if candidate.parent is None else (candidate.parent, candidate.member and candidate.member.tag)
        lists[key].setdefault(root, candidate)
    chosen = [reading for members in lists.values() for reading in _judge(list(members.values()), survey)]
    return _distinct(sorted(_innermost(chosen), key=_position))


def _is_promising(candidate: Candidate) -> bool:
    return reviewness(candidate.reading, cued=True, listed=candidate.parent is not None) >= THRESHOLD


def _judge(members: list[Candidate], survey: Survey) -> list[CardFields]:
    """A list stands or falls as a whole, so that one terse review is kept and one wordy product is not."""
    first = min(members, key=lambda member: _position(member.reading))
    if not any(map(_is_promising, members)):
        return []
    cued, listed = is_cued(first), first.parent is not None
    readings = _without_template([member.reading for member in members], survey)
    rated = [reading for reading in readings if reading.score]
    judged = rated or readings
    points = [reviewness(reading, cued=cued, listed=listed) for reading in judged]
    if sorted(points)[len(points) // 2] < THRESHOLD:
        return []
    kept = [reading for reading, own in zip(judged, points, strict=True) if own >= THRESHOLD - _LIST_ALLOWANCE]
    if rated and first.member is not None and not is_comment(rated[0]):
        unrated = [reading for reading in _unrated_siblings(first.member, survey) if reading.is_whole]
        kept += unrated if cued or len(unrated) <= len(kept) else []
    return kept


def _unrated_siblings(member: Element, survey: Survey) -> list[CardFields]:
    unrated = (sibling for sibling in child_elements(member.parent or member) if sibling not in survey.rated)
    return [reading for sibling in unrated if are_alike(member, sibling) and (reading := survey.read([sibling]))]


def _without_template(readings: list[CardFields], survey: Survey) -> list[CardFields]:
    """A body that several authors share is the site's own text, so look for another."""
    authors: dict[str, set[str | None]] = defaultdict(set)
    for reading in readings:
        authors[reading.body].add(reading.author)
    template = frozenset(line for body, names in authors.items() if len(names) > 1 for line in body.split("\n"))
    others = (
        survey.read_without(reading, template) if len(authors[reading.body]) > 1 else None for reading in readings
    )
    return [other if other and other.is_whole else reading for reading, other in zip(readings, others, strict=True)]


def _position(reading: CardFields) -> tuple[int, int]:
    return next((box.element.position for box in reading.card.boxes if box.tag and box.element.position), (0, 0))


def _innermost(readings: list[CardFields]) -> list[CardFields]:
    """Of two readings of one body keep the fuller, and likewise of a reading and those within it."""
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
    """Sliders clone their slides, and shops repeat the start of a review as "most helpful"."""
    kept: list[CardFields] = []
    whole: set[tuple[str | None, str]] = set()
    by_opening: dict[tuple[str | None, str], int] = {}
    for reading in readings:
        author, body = reading.author, reading.body
        if (author, body) in whole:
            continue
        whole.add((author, body))
        index = by_opening.setdefault((author, body[:40]), len(kept))
        if index < len(kept):
            shorter, longer = sorted((kept[index], reading), key=lambda other: len(other.body))
            if shorter.body.endswith(("…", "...")) and longer.body.startswith(shorter.body[:-10]):
                kept[index] = longer
                continue
        kept.append(reading)
    return kept
