"""Reviews that a page shows of other things than its own item, such as related products."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from turbohtml import Element, Node

from ..fields.card import HEADINGS, Box, Span, brief_text, clean, hints_of, word_set
from ..fields.fields import CardFields
from ..vocabulary import lowered, pattern, says
from .hotspots import is_section_heading

_LONGEST_NAME = 100
_MOST_IN_HEADER = 8
_MOST_HEADINGS = 8
_NAMING_HEADING = r"(?:\w+\s)?<review_of>\s(?:the\s)?(?P<name>.+?)(?:\s?\([0-9]+\))?"
_ITEM_HINTS = word_set("product prod produkt produit producto")
_NAME_HINTS = word_set("name title link")
_OTHERS_HINTS = word_set("related similar upsell upsells crosssell recommendations")
_ITEM_PATH = re.compile(r"/(?:products?|produkte?|produits?|product(?:en|os?))/[^/]+/?$")


class OtherItem(NamedTuple):
    """The item that a review is of, where that is not the page's. Its name may be unknown."""

    name: str | None = None


def is_same_item(name: str, other: str) -> bool:
    """Whether most words of the shorter name are in the longer: "Oak Desk, large" is an Oak Desk, "Oak Chair" not."""
    ours, theirs = (set(re.findall(r"\w+", lowered(text))) for text in (name, other))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


class OtherItems:
    """Tells which of a page's reviews are not of the item that goes by the `names`."""

    def __init__(self, names: list[str], url: str) -> None:
        self._names = names
        self._path = urlsplit(url).path.rstrip("/")
        self._headings: dict[Node, Node | None] = {}
        self._wrappers: dict[Element, bool] = {}

    def of(self, reading: CardFields) -> OtherItem | None:
        if not self._names:
            return None
        if name := next(filter(_may_be_name, self._named_in(reading)), None):
            return None if self._is_own(name) else OtherItem(name)
        return self._named_over(reading.card.nodes[0])

    def _is_own(self, name: str) -> bool:
        return any(is_same_item(name, own) for own in self._names)

    def _named_in(self, reading: CardFields) -> Iterator[str]:
        """What the review's card calls its item: in an element named so, a link to a product, or after "Review of"."""
        card = reading.card
        taken = [reading.body_span, *([reading.byline.name] if reading.byline else [])]
        for box in card.boxes[1:]:
            is_free = 0 < box.end - box.start <= _LONGEST_NAME and not any(
                map(Span(box.start, box.end).overlaps, taken)
            )
            if is_free and self._names_item(box) and not says("other_items", reading.surroundings):
                yield pattern(r"^\W*(?:<review_of>\s|<item_label>\s?:\s?)?").sub("", clean(card.text_of(box)))
        for line in card.lines:
            is_free = line.end - line.start <= _LONGEST_NAME and not reading.body_span.overlaps(line)
            lead = pattern(r"(?:<review_of>\s|<item_label>\s?:\s?)").match(card.text, line.start, line.end)
            is_title = reading.summary is not None and reading.summary.overlaps(line)
            if is_free and lead and lead.end() < line.end and not is_title:
                yield clean(card.text[lead.end() : card.piece_at(lead.end()).end])

    def _names_item(self, box: Box) -> bool:
        if box.tag == "a":
            href = box.element.attr("href") or ""
            path = re.split("[?#]", href, maxsplit=1)[0]
            if not path or (self._path and path.rstrip("/").endswith(self._path)):
                return False
            if _ITEM_PATH.search(path):
                return True
        return bool(
            box.hints & _ITEM_HINTS and box.hints & _NAME_HINTS and not box.hints & {"review", "reviews", "author"}
        )

    def _named_over(self, root: Node) -> OtherItem | None:
        """What the headings over the review say, from the nearest up to the first that speaks of reviews."""
        for node in (root, *root.ancestors):
            if isinstance(node, Element) and hints_of(node) & _OTHERS_HINTS and not self._holds_main_heading(node):
                return OtherItem()
            for heading in self._headings_over(node):
                if heading.tag == "h1":
                    return None
                text = " ".join(heading.text[: 2 * _LONGEST_NAME].split())
                named = pattern(_NAMING_HEADING).fullmatch(text)
                if says("other_items", text):
                    return OtherItem()
                if named and _may_be_name(named["name"]):
                    return None if self._is_own(named["name"]) else OtherItem(named["name"])
                if is_section_heading(heading):
                    return None
        return None

    def _holds_main_heading(self, element: Element) -> bool:
        if element not in self._wrappers:
            self._wrappers[element] = element.tag == "body" or element.select_one("h1") is not None
        return self._wrappers[element]

    def _headings_over(self, node: Node) -> Iterator[Element]:
        """The headings among the earlier siblings in whose sections `node` stands, innermost first."""
        rank = "h7"
        for _ in range(_MOST_HEADINGS):
            if (before := self._heading_before(node)) is None:
                return
            node, heading = before, _as_heading(before)
            if heading is not None and heading.tag < rank:
                rank = heading.tag
                yield heading

    def _heading_before(self, node: Node) -> Node | None:
        """The nearest earlier sibling that is a heading. Each sibling is looked at once for all reviews."""
        passed, heading = [], None
        for sibling in node.previous_siblings:
            if sibling in self._headings:
                heading = self._headings[sibling]
                break
            passed.append(sibling)
            if _as_heading(sibling) is not None:
                heading = sibling
                break
        self._headings |= dict.fromkeys(passed, heading)
        return heading


def _as_heading(node: Node) -> Element | None:
    """A heading, or one in a wrapper that holds nothing else."""
    if not isinstance(node, Element):
        return None
    inside = list(islice(node.iter_elements(include_self=True), _MOST_IN_HEADER))
    heading = next((element for element in inside if element.tag in HEADINGS), None)
    return heading if heading is not None and brief_text(heading) == brief_text(node) else None


def _may_be_name(text: str) -> bool:
    """Whether this may name an item, unlike "this product", "See all reviews" or "Verified purchase"."""
    is_wording = any(says(key, text) for key in ("this_item", "review", "furniture", "shop"))
    return len(text) > 2 and not text[0].islower() and any(map(str.isalpha, text)) and not is_wording
