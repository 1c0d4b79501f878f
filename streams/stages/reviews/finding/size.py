"""What is too large, or too much like a shop's shelf, to be read as one review. Each test takes bounded time."""

import re
from collections.abc import Sequence
from itertools import islice

from turbohtml import Element, Node

from ..fields.card import hints_of
from ..limits import LONGEST_FIGURE
from .hotspots import REVIEW_HINTS

LONGEST_REVIEW = 30_000
_MOST_ELEMENTS = 700
_MOST_TEXTS = 130
_MOST_IN_RUN = 120
_PRICE_TAG = re.compile(r"[$€£¥₹]\s?[0-9][0-9.,]*|[0-9][0-9.,]*\s?[€£]")


def card_size(element: Element) -> int | None:
    """The length of the element's text, or None if the element cannot be a review."""
    if next(islice(element.iter_elements(), _MOST_ELEMENTS, None), None) is not None:
        return None
    texts = list(islice(element.stripped_strings, _MOST_TEXTS + 1))
    size = sum(map(len, texts))
    if len(texts) > _MOST_TEXTS or size > LONGEST_REVIEW:
        return None
    is_priced = any(len(text) < LONGEST_FIGURE for text in filter(_PRICE_TAG.fullmatch, texts))
    return None if is_priced and not hints_of(element) & REVIEW_HINTS else size


def fits_a_card(nodes: Sequence[Node], most_elements: int = _MOST_IN_RUN) -> bool:
    inside = (inner for node in nodes if isinstance(node, Element) for inner in node.iter_elements(include_self=True))
    if next(islice(inside, most_elements, None), None) is not None:
        return False
    return sum(len(node.text) for node in nodes) <= LONGEST_REVIEW
