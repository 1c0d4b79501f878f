"""What is known of a page's elements. Each is measured and read once, however many hotspots lie in it."""

from collections.abc import Sequence
from functools import cache

from turbohtml import Element, Node

from ..fields.card import Card
from ..fields.dates import Calendar
from ..fields.fields import CardFields, read
from ..ratings.scores import is_aggregate, own_score, scores_in
from .hotspots import Hotspot, pictured_ratings
from .likeness import are_alike, neighbours
from .runs import is_landmark
from .size import card_size, fits_a_card


class Survey:
    """What is known of a page's elements. `rated` holds each node that shows a rating, or has one within it."""

    def __init__(self, hotspots: list[Hotspot], calendar: Calendar) -> None:
        self.rated: set[Node] = set()
        for hotspot in hotspots:
            node: Node | None = (hotspot.text or hotspot.element) if hotspot.is_rating else None
            while node is not None and node not in self.rated:
                self.rated.add(node)
                node = node.parent
        self._calendar = calendar
        self._pictured = pictured_ratings(hotspots)
        self.size, self.is_landmark = cache(card_size), cache(is_landmark)
        self._readings: dict[tuple[Node, Node], CardFields | None] = {}
        self._rated_twins: dict[Element, bool] = {}
        self._aggregates: dict[Element, bool] = {}

    def read(self, run: Sequence[Node]) -> CardFields | None:
        """The reading of one element or a run of siblings; None if it has no body or cannot be a review."""
        worded = [node for node in run if isinstance(node, Element) or node.text.strip()]
        if not worded:
            return None
        ends = first, last = worded[0], worded[-1]
        if ends not in self._readings:
            is_element = first == last and isinstance(first, Element)
            fits = self.size(first) if first == last and isinstance(first, Element) else fits_a_card(worded)
            card = Card(worded if is_element else run) if fits else None
            self._readings[ends] = read(card, self._pictured, self._calendar) if card else None
        return self._readings[ends]

    def read_without(self, reading: CardFields, template: frozenset[str]) -> CardFields | None:
        return read(reading.card, self._pictured, self._calendar, template)

    def has_rated_twin(self, element: Element) -> bool:
        if element not in self._rated_twins:
            rated = (other for other in neighbours(element) if other in self.rated)
            self._rated_twins[element] = any(are_alike(element, other) for other in rated)
        return self._rated_twins[element]

    def has_twin(self, element: Element) -> bool:
        is_rated, names = element in self.rated, element.attr("class")
        return any(
            (is_rated and other in self.rated and other.attr("class") == names) or are_alike(element, other)
            for other in neighbours(element)
        )

    def shows_aggregate(self, element: Element) -> bool:
        if element in self.rated and element not in self._aggregates:
            card = Card([element])
            score = own_score(card, scores_in(card, self._pictured)) if card.lines else None
            self._aggregates[element] = score is not None and is_aggregate(card, score)
        return self._aggregates.get(element, False)
