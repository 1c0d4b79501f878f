"""Chooses a page's reviews among the candidates: like reviews, disjoint, and each once."""

from collections import defaultdict

from turbohtml import Node

from .bounds import Bounds, Candidate
from .dates import Calendar
from .hotspots import Hotspot
from .reading import Reading
from .reviewness import THRESHOLD, is_comment, is_cued, reviewness

_LIST_ALLOWANCE = 1.5


def select_reviews(hotspots: list[Hotspot], calendar: Calendar) -> list[Reading]:
    """The readings that are reviews, in document order."""
    bounds = Bounds(hotspots, calendar)
    lists: dict[Node | None, dict[Node, Candidate]] = defaultdict(dict)
    for candidate in bounds.candidates():
        lists[_list_of(candidate)].setdefault(candidate.root, candidate)
    chosen = [reading for members in lists.values() for reading in _judge(list(members.values()), bounds)]
    return _distinct(sorted(_innermost(chosen), key=_position))


def _list_of(candidate: Candidate) -> Node | None:
    if not candidate.is_listed or candidate.member is None:
        return candidate.root
    return candidate.member.parent if candidate.reading.card.boxes[0].tag else candidate.member


def _judge(members: list[Candidate], bounds: Bounds) -> list[Reading]:
    """A list stands or falls as a whole, so that one terse review is kept and one wordy product is not."""
    first = members[0]
    cued = is_cued(min(members, key=lambda member: _position(member.reading)))
    points = [reviewness(member.reading, cued=cued, listed=first.is_listed) for member in members]
    if sorted(points)[len(points) // 2] < THRESHOLD:
        return []
    kept = [member.reading for member, own in zip(members, points, strict=True) if own >= THRESHOLD - _LIST_ALLOWANCE]
    if (
        first.is_listed
        and first.member
        and first.reading.score
        and first.reading.card.boxes[0].tag
        and not is_comment(first.reading)
    ):
        unrated = [sibling.reading for sibling in bounds.unrated_siblings(first.member)]
        if cued or len(unrated) <= len(kept):
            kept += [reading for reading in unrated if reading.byline or reading.date]
    return kept


def _position(reading: Reading) -> tuple[int, int]:
    return next((box.element.position for box in reading.card.boxes if box.tag and box.element.position), (0, 0))


def _innermost(readings: list[Reading]) -> list[Reading]:
    """Of two readings of one body keep the fuller, and likewise of a reading and those within it."""
    by_body: dict[Node, Reading] = {}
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


def _fullness(reading: Reading) -> tuple[int, int]:
    is_signed = reading.byline and reading.byline.certain
    return sum(map(bool, (reading.score, reading.score, reading.byline, is_signed, reading.date))), -len(
        reading.card.text
    )


def _distinct(readings: list[Reading]) -> list[Reading]:
    """Sliders clone their slides, and shops repeat the start of a review as "most helpful"."""
    kept: list[Reading] = []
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
