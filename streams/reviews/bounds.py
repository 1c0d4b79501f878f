"""Grows each hotspot into the smallest element, or run of siblings, that holds one whole review."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from math import inf

from turbohtml import Element, Node

from .card import Card, child_elements
from .dates import Calendar
from .hotspots import Hotspot, is_section_heading, pictured_ratings
from .likeness import are_alike, neighbours
from .reading import Reading, read
from .runs import is_landmark, run_around, split_into_runs
from .scores import is_aggregate, own_score, scores_in

LONGEST_REVIEW = 30_000
MOST_ELEMENTS = 600
_SHORTEST_CARD = 8
_MOST_LEVELS = 14
_LEVELS_ABOVE_CUE = 4
_MOST_LABEL_TEXT = 350
_LONGEST_AGGREGATE = 60
_TRIES = 3


@dataclass(frozen=True)
class Candidate:
    """A reading, and if it is one of several, their `parent` and its own `member` element."""

    reading: Reading
    parent: Node | None = None
    member: Element | None = None


class Bounds:
    """Remembers what it has measured and read, so that the hotspots in one review share the work."""

    def __init__(self, hotspots: list[Hotspot], calendar: Calendar, is_promising: Callable[[Candidate], bool]) -> None:
        self._is_promising = is_promising
        self._failures: dict[Hashable, float] = defaultdict(int)
        self._hotspots = hotspots
        self._calendar = calendar
        self._pictured = pictured_ratings(hotspots)
        self._rated = _with_ancestors([hotspot.element for hotspot in hotspots if hotspot.is_rating])
        self._sizes: dict[Element, int | None] = {}
        self._readings: dict[Element | tuple[Node, Node], Reading | None] = {}
        self._taken: set[Node] = set()
        self._climbed: set[Element] = set()
        self._split: set[tuple[Element, str]] = set()
        self._has_rated_twin = cache(self._finds_rated_twin)
        self._is_barrier = cache(self._bars)
        self._is_aggregate = cache(self._shows_aggregate)

    def candidates(self) -> Iterator[Candidate]:
        """Lists of rated cards come first: they are the usual case, and take one reading each."""
        ratings = [hotspot.element for hotspot in self._hotspots if hotspot.is_rating]
        cues = [hotspot.element for hotspot in self._hotspots if hotspot.element not in self._rated]
        rest, misses = [], defaultdict(float)
        for start in ratings:
            if start not in self._taken and self._failures[kind := _kind_of(start)] < _TRIES:
                if member := self._list_member(start) if misses[kind] < _TRIES else None:
                    misses[kind] = -inf
                    yield from self._tally(kind, [member])
                else:
                    misses[kind] += 1
                    rest.append(start)
        for starts, levels in ((rest, _MOST_LEVELS), (reversed(cues), _LEVELS_ABOVE_CUE)):
            for start in starts:
                if start not in self._taken and self._failures[kind := _kind_of(start)] < _TRIES:
                    yield from self._tally(kind, self._grow(start, levels))

    def unrated_siblings(self, member: Element) -> Iterator[Reading]:
        """The members of a list of reviews that show no rating."""
        for sibling in child_elements(member.parent or member):
            is_new = sibling not in self._rated and self._size(sibling) and are_alike(member, sibling)
            if is_new and (reading := self._read(sibling)):
                yield reading

    def read_without(self, reading: Reading, template: frozenset[str]) -> Reading | None:
        return read(reading.card, self._pictured, self._calendar, template)

    def _tally(self, kind: Hashable, found: list[Candidate]) -> list[Candidate]:
        """Give up on a kind of hotspot whose first few lead nowhere: a grid may have hundreds."""
        if self._failures[kind] < 0 or any(map(self._is_promising, found)):
            self._failures[kind] = -inf
        else:
            self._failures[kind] += 1
        for reading in (candidate.reading for candidate in found if candidate.reading.is_whole):
            self._taken.update(box.element for box in reading.card.boxes if box.tag)
        return found

    def _list_member(self, start: Element) -> Candidate | None:
        for element in filter(self._has_rated_twin, _lineage(start, _MOST_LEVELS)):
            size = self._size(element)
            if size is None:
                break
            reading = self._read(element) if size >= _SHORTEST_CARD else None
            if reading is None or not reading.score or reading.is_title or not (reading.byline or reading.date):
                continue
            if not any(box.element == start for box in reading.card.boxes):
                break  # it is in a reply
            if _holds_several(reading):
                break
            if reading.is_whole:
                return Candidate(reading, element.parent, element)
        return None

    def _grow(self, start: Element, levels: int) -> list[Candidate]:
        best: Reading | None = None
        last_size, below = 0, None
        for element in _lineage(start, levels):
            if below is not None and not (best and best.is_whole) and (runs := self._runs(element, below)):
                return runs
            if below is not None and (run := run_around(below, self._is_barrier)):
                best = self._last_step(best, run, element)
                break
            size, below = self._size(element), element
            if size is None or element in self._climbed:
                break
            if size < _SHORTEST_CARD:
                continue
            if size < _LONGEST_AGGREGATE and self._is_aggregate(element):
                return []
            self._climbed.add(element)
            if size > last_size or (best and not best.score):
                reading, last_size = self._read(element), size
                if best and not _extends(best, reading):
                    break
                best = reading if best is None or (reading and _adds_to(best, reading)) else best
            if best and not best.is_title and (best.is_whole or best.is_sentence) and self._has_twin(element):
                return [Candidate(best, element.parent, element)]
        return [Candidate(best)] if best else []

    def _last_step(self, best: Reading | None, run: list[Node], parent: Element) -> Reading | None:
        """The run between the barriers; or all of `parent`, if only that has the byline, as under a page's heading."""
        outer = self._read_run(run)
        if outer and (best is None or (_extends(best, outer) and _adds_to(best, outer))):
            best = outer
        if best and not best.byline and self._size(parent) and (whole := self._read(parent)):
            return whole if whole.is_signed and whole.body == best.body and len(whole.scores) < 3 else best
        return best

    def _runs(self, parent: Element, child: Element) -> list[Candidate]:
        """Reviews that follow each other in `parent` with no element around each."""
        if (parent, child.tag) in self._split or child not in self._rated:
            return []
        self._split.add((parent, child.tag))
        runs = split_into_runs(parent, child, self._rated)
        if not any(reading and reading.is_whole for reading in map(self._read_run, runs[-3:])):
            return []
        readings = [reading for reading in map(self._read_run, runs) if reading]
        if len(readings) < 2 or 2 * sum(reading.is_whole for reading in readings) < len(runs):
            return []
        return [Candidate(reading, parent) for reading in readings]

    def _bars(self, node: Node) -> bool:
        if not isinstance(node, Element):
            return False
        size = self._size(node)
        if size is None or node in self._taken or is_landmark(node):
            return True
        return 0 < size < _MOST_LABEL_TEXT and self._is_aggregate(node)

    def _shows_aggregate(self, element: Element) -> bool:
        card = Card([element]) if element in self._rated else None
        score = own_score(card, scores_in(card, self._pictured)) if card and card.lines else None
        return card is not None and score is not None and is_aggregate(card, score)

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

    def _read_run(self, run: Sequence[Node]) -> Reading | None:
        worded = [node for node in run if isinstance(node, Element) or node.text.strip()]
        sizes = [self._size(node) if isinstance(node, Element) else len(node.text) for node in worded[:MOST_ELEMENTS]]
        if not worded or len(worded) > MOST_ELEMENTS or None in sizes or sum(filter(None, sizes)) > LONGEST_REVIEW:
            return None
        if len(worded) == 1 and isinstance(worded[0], Element):
            return self._read(worded[0])
        if (ends := (run[0], run[-1])) not in self._readings:
            self._readings[ends] = read(Card(run), self._pictured, self._calendar)
        return self._readings[ends]

    def _finds_rated_twin(self, element: Element) -> bool:
        return any(other in self._rated and are_alike(element, other) for other in neighbours(element))

    def _has_twin(self, element: Element) -> bool:
        is_rated, names = element in self._rated, element.attr("class")
        return any(
            are_alike(element, other) or (is_rated and other in self._rated and other.attr("class") == names)
            for other in neighbours(element)
        )


def _lineage(start: Element, levels: int) -> list[Element]:
    lineage = (start, *islice(start.ancestors, levels - 1))
    return [element for element in lineage if isinstance(element, Element) and element.tag != "html"]


def _kind_of(start: Element) -> Hashable:
    return tuple((element.tag, (element.attr("class") or "").partition(" ")[0]) for element in _lineage(start, 7)[1:])


def _with_ancestors(elements: list[Element]) -> set[Node]:
    nodes: set[Node] = set()
    for element in elements:
        node: Node | None = element
        while node is not None and node not in nodes:
            nodes.add(node)
            node = node.parent
    return nodes


def _holds_several(reading: Reading) -> bool:
    """Whether this is a section or a thread, although it has a twin."""
    card, score, body = reading.card, reading.score, reading.body_span
    if any(box.tag in ("h1", "h2") and is_section_heading(box.element) for box in card.boxes):
        return True
    between = sorted((score.span.start if score else 0, body.start))
    return sum(between[0] < dated.start < between[1] and dated.start < dated.end for dated in reading.dates) > 2


def _extends(inner: Reading, outer: Reading | None) -> bool:
    """Whether `outer` is still the same review, and not the page around it."""
    if outer is None or (inner.byline and outer.score and is_aggregate(outer.card, outer.score)):
        return False
    is_settled = inner.is_whole and (inner.is_sentence or all(inner.attributes) and bool(inner.title))
    if inner.body[:60] not in outer.body and is_settled:
        return False
    if is_settled and inner.score and inner.is_signed and not outer.body.startswith(inner.body[:60]):
        return False
    added = len(outer.card.text) - len(outer.body) - (len(inner.card.text) - len(inner.body))
    return added <= _MOST_LABEL_TEXT * (1 if inner.is_whole else 2)


def _adds_to(inner: Reading, outer: Reading) -> bool:
    """Whether `outer` has more of the review. Any bold text could pass for a title, so that must be all it adds."""
    if outer.body != inner.body or any(map(bool.__gt__, outer.attributes, inner.attributes)):
        return True
    adds_title = outer.title and not inner.title and len(outer.card.text) - len(inner.card.text) < len(outer.title) + 3
    return bool(adds_title and not inner.score)
