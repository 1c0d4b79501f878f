"""Reviews that a page shows of other things than its own item, such as related products."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import urlsplit

from turbohtml import Element, Node

from ..fields.card import Box, Span, brief_text, child_elements, clean, word_set
from ..fields.fields import CardFields
from ..vocabulary import lowered, pattern, says
from .hotspots import headings_over, is_section_heading

_LONGEST_NAME = 100
_NAME_HINTS = word_set("name title link")
_ITEM_PATH = re.compile(r"/(?:products?|produkte?|produits?|product(?:en|os?))/[^/]+/?$")


class OtherItem(NamedTuple):
    """The item that a review is of, where that is not the page's. Its name may be unknown."""

    name: str | None = None


def is_same_item(name: str, other: str) -> bool:
    """Whether most words of the shorter name are in the longer: "Oak Desk, large" is an Oak Desk, "Oak Chair" not."""
    ours, theirs = (set(re.findall(r"\w+", lowered(text))) for text in (name, other))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def other_item(reading: CardFields, names: list[str], url: str) -> OtherItem | None:
    """The item that the review or a heading over it names, unless that is the page's own, which goes by `names`."""
    card, taken = reading.card, [reading.body_span, *([reading.byline.name] if reading.byline else [])]
    free = (box for box in card.boxes[1:] if not any(map(Span(box.start, box.end).overlaps, taken)))
    named = [clean(card.text_of(box)).lstrip("-–: ") for box in free if _names_item(box, url)]
    named = [] if says("other_items", reading.surroundings) else named
    named += [_named(line.text) for line in card.lines if not any(span.overlaps(line) for span in taken)]
    for heading in _sections_of(card.nodes[0]):
        if says("other_items", text := brief_text(heading)):
            return OtherItem(next(filter(_may_be_name, named), None))
        named.append(_named(text))
        if heading.tag == "h1" or is_section_heading(heading):
            break
    name = next(filter(_may_be_name, named), None)
    return OtherItem(name) if name and names and not any(is_same_item(name, own) for own in names) else None


def _sections_of(node: Node) -> Iterator[Element]:
    """The headings of the sections that `node` stands in, innermost first."""
    around, rank = set(node.ancestors), "h7"
    for heading in headings_over(node):
        wrapper = heading.parent
        is_beside = wrapper in around or (wrapper and wrapper.parent in around and len(child_elements(wrapper, 2)) == 1)
        if is_beside and heading.tag < rank:
            rank = heading.tag
            yield heading


def _named(text: str) -> str:
    """The name in "Reviews of the Oak Desk (2)" or "Product: Oak Desk"."""
    naming = pattern(r"(?:<review_of>\s(?:the\s)?|<item_label>\s?:\s?)(.+?)(?:\s?\([0-9]+\))?")
    return clean(found[1]) if len(text) <= _LONGEST_NAME and (found := naming.fullmatch(text)) else ""


def _names_item(box: Box, url: str) -> bool:
    """Whether this is a link to another product, or an element that is called a product's name."""
    if box.tag == "a":
        path, own = re.split("[?#]", box.element.attr("href") or "")[0], urlsplit(url).path.rstrip("/")
        if not path or (own and path.rstrip("/").endswith(own)):
            return False
        if _ITEM_PATH.search(path):
            return True
    return "product" in box.hints and bool(box.hints & _NAME_HINTS) and not box.hints & {"review", "reviews", "author"}


def _may_be_name(text: str) -> bool:
    """Whether this may name an item, unlike "this product", "See all reviews" or "Verified purchase"."""
    if not 2 < len(text) <= _LONGEST_NAME or text[0].islower() or not any(map(str.isalpha, text)):
        return False
    return not any(says(key, text) for key in ("this_item", "review", "furniture", "shop"))
