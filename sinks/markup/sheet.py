"""A page that is about to be marked up: what was found on it, and the places where markup can go."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import turbohtml
from turbohtml import Element, SourceLocation

from ...schemas.linking import Mention, Subject
from ...schemas.records import Annotation
from ...schemas.reviews import Extent, Name, Place
from .edits import Range

_DOCTYPE = re.compile(r"(?:\s|<!--.*?-->|<\?[^>]*>)*+<!doctype[^>]*>", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Sheet:
    """All that a page's markup is made from.

    `places` go with the annotation's reviews, and `mentions` come with their ranges in `source`.
    """

    source: str
    tree: turbohtml.Document
    annotation: Annotation
    places: Sequence[Place]
    mentions: Sequence[tuple[Mention, list[Range]]]
    subjects: Sequence[Subject]

    @property
    def address(self) -> str:
        """The page's URL; or nothing, which also means "this page", where the URL would give away a local path."""
        url = self.annotation.url
        return url if url.lower().startswith(("http://", "https://")) else ""

    def new_reviews(self) -> Iterator[tuple[int, Place]]:
        """The number and place of each review of the page's item that the page does not mark up itself."""
        for index, review in enumerate(self.annotation.reviews):
            if not (review.from_markup or review.of_other_item):
                yield index, self.places[index] if index < len(self.places) else Place()

    @cached_property
    def names(self) -> dict[int, list[Name]]:
        """The people and organizations in each review, by its number."""
        names = defaultdict(list)
        for name in self.annotation.names:
            names[name.review].append(name)
        return names

    def element(self, extent: Extent | None) -> Element | None:
        return self.holder(extent) if extent and extent.is_tag else None

    def holder(self, extent: Extent) -> Element | None:
        """The element that `extent` is the start tag of, or the text in."""
        return self._elements.get(extent.holder)

    @cached_property
    def head_start(self) -> int:
        if location := self._location("head") or self._location("html"):
            return location.start_tag.end_offset
        doctype = _DOCTYPE.match(self.source)
        return doctype.end() if doctype else 0

    @cached_property
    def head_end(self) -> int:
        location = self._location("head")
        return location.end_tag.start_offset if location and location.end_tag else self._body_start

    @cached_property
    def body_end(self) -> int:
        """Never the end of the source, which may lie in a comment or a script that was left open."""
        location = self._location("body")
        return location.end_tag.start_offset if location and location.end_tag else self._body_start

    @cached_property
    def _body_start(self) -> int:
        body = self.tree.select_one("body")
        if body is not None and body.source_location:
            return body.source_location.start_tag.end_offset
        inside = (element.source_location for element in body.iter_elements()) if body is not None else ()
        return min((location.start_tag.start_offset for location in inside if location), default=self.head_start)

    @cached_property
    def _elements(self) -> dict[int, Element]:
        """The elements that the places name, by offset. Of those that the parser cloned, the first."""
        wanted = {extent.holder for place in self.places for extent in (*place.roots, *place.parts.values())}
        found: dict[int, Element] = {}
        for element in self.tree.iter_elements():
            if (location := element.source_location) and location.start_tag.start_offset in wanted:
                found.setdefault(location.start_tag.start_offset, element)
        return found

    def _location(self, tag: str) -> SourceLocation | None:
        element = next(self.tree.iter_elements(tag), None)
        return element.source_location if element is not None else None
