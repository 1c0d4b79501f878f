"""Grows each hotspot into the smallest element, or run of siblings, that holds one whole review."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

from turbohtml import Element, Node

from .card import HEADINGS, Card, child_elements
from .dates import Calendar
from .hotspots import Hotspot, are_alike, is_section_heading, pictured_ratings
from .reading import Reading, read
from .scores import is_aggregate

LONGEST_REVIEW = 30_000
MOST_ELEMENTS = 600
_SHORTEST_CARD = 8
_MOST_LEVELS = 14
_MOST_LABEL_TEXT = 350
_SOLID_BODY = 100
_NEIGHBOURS = 6


@dataclass(frozen=True)
class Candidate:
    """A reading, and the list that it is a member of, if any."""

    reading: Reading
    member: Element | None = None
    is_listed: bool = False

    @property
    def root(self) -> Node:
        return self.reading.card.nodes[0]


class Bounds:
    """Remembers what it has measured and read, so that hotspots in one review share the work."""

    def __init__(self, hotspots: list[Hotspot], calendar: Calendar) -> None:
        self._calendar = calendar
        self._hotspots = hotspots
        self._pictured = pictured_ratings(hotspots)
        self._twins: dict[Element, bool] = {}
        self._tried_runs: set[tuple[Element, str]] = set()
        self._sizes: dict[Element, int | None] = {}
        self._readings: dict[Element, Reading | None] = {}
        self._settled: set[Element] = set()
        self._split: set[Element] = set()
        self._rated: set[Node] = set()
        for hotspot in hotspots:
            if hotspot.is_rating:
                self._rated.update(_new_lineage(hotspot.element, self._rated))

    def candidates(self) -> Iterator[Candidate]:
        for hotspot in self._hotspots:
            if hotspot.is_rating:
                yield from self._in_list(hotspot.element) or self._grow(hotspot.element)
        for hotspot in reversed(self._hotspots):
            if not hotspot.is_rating and hotspot.element not in self._rated:
                yield from self._grow(hotspot.element, levels=4)

    def unrated_siblings(self, member: Element) -> Iterator[Candidate]:
        """The members of a list of reviews that show no rating."""
        for sibling in child_elements(member.parent or member):
            is_new = sibling not in self._rated and self._size(sibling) and are_alike(member, sibling)
            if is_new and (reading := self._read(sibling)):
                yield Candidate(reading, sibling, is_listed=True)

    def _in_list(self, start: Element) -> list[Candidate] | None:
        """The member of a list of rated cards that holds `start`: the usual case, which takes one reading."""
        for element in _lineage(start, _MOST_LEVELS):
            if not self._has_rated_twin(element):
                continue
            size = self._size(element)
            if size is None:
                break
            reading = self._read(element) if size >= _SHORTEST_CARD else None
            if reading and reading.score and (reading.byline or reading.date):
                if not any(box.element == start for box in reading.card.boxes):
                    break  # it is in a reply
                if _is_whole(reading) and (size > _SOLID_BODY or len(reading.scores) < 3 or reading.date):
                    self._settled.add(element)
                    return [Candidate(reading, element, is_listed=True)]
            if size > _MOST_LABEL_TEXT:
                break
        return None

    def _has_rated_twin(self, element: Element) -> bool:
        if element not in self._twins:
            self._twins[element] = any(
                other in self._rated and are_alike(element, other) for other in _neighbours(element)
            )
        return self._twins[element]

    def _grow(self, start: Element, levels: int = _MOST_LEVELS) -> Iterator[Candidate]:
        best: Reading | None = None
        last_size, below = 0, None
        for element in _lineage(start, levels):
            if element in self._settled:
                if element in self._split or not _is_whole(best):
                    return
                break
            if below is not None and not _is_whole(best) and (runs := self._runs(element, below)):
                self._settled.add(element)
                self._split.add(element)
                yield from runs
                return
            size = self._size(element)
            if size is None:
                break
            below = element
            if size < _SHORTEST_CARD:
                continue
            if size > last_size or (best and not best.score):
                reading = self._read(element)
                if best and not _extends(best, reading):
                    break
                if reading and (best is None or _adds_to(best, reading)):
                    best = reading
                last_size = size
            if best:
                self._settled.add(element)
            if self._has_twin(element):
                if best and (_is_whole(best) or len(best.body.split()) > 3):
                    yield Candidate(best, element, is_listed=True)
                    if _is_whole(best):
                        return
                if size > _MOST_LABEL_TEXT:
                    return
        if best:
            yield Candidate(best, below)

    def _size(self, element: Element) -> int | None:
        """The length of the element's text, or None if it is too large for a review."""
        if element not in self._sizes:
            is_large = next(islice(element.iter_elements(), MOST_ELEMENTS, None), None) is not None
            size = 0
            for text in () if is_large else element.stripped_strings:
                size += len(text)
                if size > LONGEST_REVIEW:
                    break
            self._sizes[element] = None if is_large or size > LONGEST_REVIEW else size
        return self._sizes[element]

    def _read(self, element: Element) -> Reading | None:
        if element not in self._readings:
            self._readings[element] = read(Card([element]), self._pictured, self._calendar)
        return self._readings[element]

    def _has_twin(self, element: Element) -> bool:
        is_rated, names = element in self._rated, element.attr("class")
        return any(
            are_alike(element, other) or (is_rated and other in self._rated and other.attr("class") == names)
            for other in _neighbours(element)
        )

    def _runs(self, parent: Element, child: Element) -> list[Candidate]:
        """Reviews that follow each other in `parent` with no element around each."""
        if (parent, child.tag) in self._tried_runs or child not in self._rated:
            return []
        self._tried_runs.add((parent, child.tag))
        nodes = list(parent)
        rated = [at for at, node in enumerate(nodes) if node in self._rated and _kind(node) == _kind(child)]
        starts = _run_starts(nodes, rated) if len(rated) > 1 else []
        runs = [nodes[start:end] for start, end in pairwise(starts)]
        fitting = [
            run for run in runs if all(self._size(node) is not None for node in run if isinstance(node, Element))
        ]
        readings = [reading for run in fitting if (reading := read(Card(run), self._pictured, self._calendar))]
        if len(readings) < 2 or 2 * sum(map(_is_whole, readings)) < len(runs):
            return []
        return [Candidate(reading, parent, is_listed=True) for reading in readings]


def _lineage(start: Element, levels: int) -> list[Element]:
    lineage = (start, *islice(start.ancestors, levels - 1))
    return [element for element in lineage if isinstance(element, Element) and element.tag != "html"]


def _neighbours(element: Element) -> list[Element]:
    """The siblings of the same tag close by. Cells are columns, and so never twins."""
    near = (*islice(element.next_siblings, _NEIGHBOURS), *islice(element.previous_siblings, _NEIGHBOURS))
    return [other for other in near if isinstance(other, Element) and other.tag == element.tag != "td"]


def _new_lineage(element: Element, known: set[Node]) -> list[Node]:
    lineage, node = [], element
    while node is not None and node not in known:
        lineage.append(node)
        node = node.parent
    return lineage


def _kind(node: Node) -> str:
    return node.tag if isinstance(node, Element) else ""


def _run_starts(nodes: list[Node], rated: list[int]) -> list[int]:
    """Where each run begins, and the last one ends: at rules, at headings, or as far before each rating as the first."""
    first, second = rated[:2]
    between = {_kind(node) for node in nodes[first + 1 : second + 1]}
    heads = [at for at, node in enumerate(nodes) if isinstance(node, Element) and node.tag in HEADINGS]
    opening = max((at + 1 for at in heads if at < first and is_section_heading(nodes[at])), default=0)
    closing = next((at for at in range(rated[-1] + 1, len(nodes)) if _kind(nodes[at]) in _CLOSERS), len(nodes))
    if "hr" in between:
        rules = [at + 1 for at, node in enumerate(nodes) if _kind(node) == "hr" and opening <= at < rated[-1]]
        return [opening, *rules, closing]
    if titles := between & (HEADINGS | {"dt"}):
        return [at for at in range(opening, rated[-1] + 1) if _kind(nodes[at]) == min(titles)] + [closing]
    elements = [at for at, node in enumerate(nodes) if isinstance(node, Element) and at >= opening]
    order = {at: index for index, at in enumerate(elements)}
    lead = 0
    while (
        lead < order[first]
        and order[second] - lead - 1 > order[first]
        and _kind(nodes[elements[order[first] - lead - 1]]) == _kind(nodes[elements[order[second] - lead - 1]])
    ):
        lead += 1
    return [elements[max(order[at] - lead, 0)] for at in rated] + [closing]


_CLOSERS = HEADINGS | {"hr", "form", "nav"}


def _is_whole(reading: Reading | None) -> bool:
    return reading is not None and (reading.byline is not None or len(reading.body) >= _SOLID_BODY)


def _extends(inner: Reading, outer: Reading | None) -> bool:
    """Whether `outer` is still the same review, and not the page around it."""
    if outer is None:
        return False
    added = len(outer.card.text) - len(inner.card.text)
    if inner.body[:60] in outer.body:
        added -= len(outer.body) - len(inner.body)
    elif len(inner.body) >= _SOLID_BODY and inner.byline:
        return False
    else:
        added -= len(outer.body)  # what passed for the body was a title
    if inner.score and outer.score and inner.byline and is_aggregate(outer.card, outer.score):
        return False
    return added <= _MOST_LABEL_TEXT * (1 if inner.byline and inner.byline.certain else 2)


def _adds_to(inner: Reading, outer: Reading) -> bool:
    def attributes(reading: Reading) -> tuple[bool, ...]:
        certain = bool(reading.byline and reading.byline.certain)
        return bool(reading.score), bool(reading.date), bool(reading.byline), certain, bool(reading.summary)

    gains = any(theirs and not ours for ours, theirs in zip(attributes(inner), attributes(outer), strict=True))
    return gains or outer.body != inner.body or len(outer.scores) > len(inner.scores)
