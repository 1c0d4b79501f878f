"""Grows each hotspot into the smallest element, or run of siblings, that holds one whole review."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from turbohtml import Element, Node

from ..fields.card import is_only_child
from ..fields.fields import CardFields
from ..ratings.scores import is_aggregate
from .hotspots import Hotspot
from .runs import run_around, split_into_runs, tag_of
from .size import fits_a_card
from .survey import Survey

_SHORTEST_CARD = 8
_LONGEST_AGGREGATE = 60
_MOST_LABEL_TEXT = 350
_MOST_LEVELS = 14
_LEVELS_ABOVE_CUE = 4
_MOST_IN_RATING_LINE = 16
_SAME_OPENING = 60
_SAMPLED_RUNS = 3


@dataclass(frozen=True)
class Candidate:
    """A reading, and if it is one of several, their `parent` and its own `member` element."""

    reading: CardFields
    parent: Node | None = None
    member: Element | None = None


class CandidateFinder:
    """The search for one page's candidates."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._taken: set[Node] = set()
        self._climbed: set[Element] = set()
        self._split: set[tuple[Element, str]] = set()

    def candidates(self, hotspots: list[Hotspot]) -> Iterator[Candidate]:
        """The page's candidates. Lists of rated cards come first: they are usual, and take one reading each."""
        ratings = [hotspot for hotspot in hotspots if hotspot.is_rating]
        cues = [hotspot for hotspot in reversed(hotspots) if hotspot.element not in self._survey.rated]
        for starts, bound in ((ratings, self._list_member), ([*ratings, *cues], self._grow)):
            for hotspot in filter(self._is_free, starts):
                yield from self._take(bound(hotspot))

    def _is_free(self, hotspot: Hotspot) -> bool:
        return hotspot.element not in self._taken and hotspot.text not in self._taken

    def _take(self, found: list[Candidate]) -> list[Candidate]:
        for card in (candidate.reading.card for candidate in found if candidate.reading.is_whole):
            self._taken.update(card.nodes, [box.element for box in card.boxes if box.tag])
        return found

    def _list_member(self, hotspot: Hotspot) -> list[Candidate]:
        start = hotspot.element
        for element in filter(self._survey.has_rated_twin, _lineage(start, _MOST_LEVELS)):
            size = self._survey.size(element)
            if size is None:
                break
            reading = self._survey.read([element]) if size >= _SHORTEST_CARD else None
            if reading is None or not reading.score or reading.is_title or not (reading.byline or reading.date):
                continue
            if not any(box.element == start for box in reading.card.boxes):  # it is in a reply
                break
            if reading.is_whole:
                return [Candidate(reading, element.parent, element)]
        return []

    def _grow(self, hotspot: Hotspot) -> list[Candidate]:
        survey = self._survey
        best: CardFields | None = None
        last_size = 0
        below: Node | None = hotspot.text if hotspot.text and not is_only_child(hotspot.text) else None
        for element in _lineage(hotspot.element, _MOST_LEVELS if hotspot.is_rating else _LEVELS_ABOVE_CUE):
            if below is not None and not (best and best.is_whole) and (runs := self._runs(element, below)):
                return runs
            if below is not None and (run := run_around(below, self._is_barrier)):
                best = self._last_step(best, run, element)
                break
            size, below = survey.size(element), element
            if size is None or element in self._climbed:
                break
            if size < _SHORTEST_CARD:
                continue
            if size < _LONGEST_AGGREGATE and survey.shows_aggregate(element):
                return []
            self._climbed.add(element)
            if size > last_size or (best and not best.score):
                reading, last_size = survey.read([element]), size
                if best and not _extends(best, reading):
                    break
                best = reading if best is None or (reading and _adds_to(best, reading)) else best
            if best and not best.is_title and (best.is_whole or best.is_sentence) and survey.has_twin(element):
                parent = element.parent
                runs = self._runs(parent, element) if isinstance(parent, Element) and not best.byline else []
                is_part = any(run.reading.byline for run in runs)
                return runs if is_part else [Candidate(best, parent, element)]
        return [Candidate(best)] if best else []

    def _last_step(self, best: CardFields | None, run: list[Node], parent: Element) -> CardFields | None:
        """The run between the barriers; or all of `parent`, if only that has the byline, as under a page's heading."""
        outer = self._survey.read(run)
        if outer and (best is None or (_extends(best, outer) and _adds_to(best, outer))):
            best = outer
        if best and not best.byline and (whole := self._survey.read([parent])):
            return whole if whole.is_signed and whole.body == best.body and len(whole.scores) <= 2 else best
        return best

    def _runs(self, parent: Element, child: Node) -> list[Candidate]:
        """Reviews that follow each other in `parent` with no element around each."""
        survey = self._survey
        if (parent, tag_of(child)) in self._split or child not in survey.rated:
            return []
        self._split.add((parent, tag_of(child)))
        runs = split_into_runs(parent, child, survey.rated) if fits_a_card([child], _MOST_IN_RATING_LINE) else []
        if not any(reading and _stands_alone(reading) for reading in map(survey.read, runs[-_SAMPLED_RUNS:])):
            return []
        readings = [reading for reading in map(survey.read, runs) if reading]
        if len(readings) < 2 or 2 * sum(map(_stands_alone, readings)) < len(runs):
            return []
        return [Candidate(reading, parent) for reading in readings]

    def _is_barrier(self, node: Node) -> bool:
        if not isinstance(node, Element):
            return False
        size = self._survey.size(node)
        if (
            size is None
            or (node.tag == "hr" and tag_of(node.parent) in ("body", "main"))
            or node in self._taken
            or (size > 0 and self._survey.is_landmark(node))
        ):
            return True
        return 0 < size < _MOST_LABEL_TEXT and self._survey.shows_aggregate(node)


def _lineage(start: Element, levels: int) -> list[Element]:
    lineage = (start, *islice(start.ancestors, levels - 1))
    return [element for element in lineage if isinstance(element, Element) and element.tag != "html"]


def _stands_alone(reading: CardFields) -> bool:
    return reading.is_whole or (reading.date is not None and reading.is_sentence)


def _extends(inner: CardFields, outer: CardFields | None) -> bool:
    """Whether `outer` is still the same review, and not the page around it."""
    if outer is None or (inner.byline and outer.score and is_aggregate(outer.card, outer.score)):
        return False
    opening = inner.body[:_SAME_OPENING]
    if inner.is_whole and (inner.is_sentence or (all(inner.attributes) and inner.title)):
        if inner.is_signed and len(inner.card.lines) == 1 and outer.body != inner.body:
            return False
        is_complete = inner.score and inner.is_signed
        if not (outer.body.startswith(opening) if is_complete else opening in outer.body):
            return False
    added = len(outer.card.text) - len(outer.body) - (len(inner.card.text) - len(inner.body))
    return added <= _MOST_LABEL_TEXT * (1 if inner.is_whole else 2)


def _adds_to(inner: CardFields, outer: CardFields) -> bool:
    """Whether `outer` has more of the review."""
    has_more = any(new > old for new, old in zip(outer.attributes, inner.attributes, strict=True))
    return has_more or outer.body != inner.body
