"""Where a review and its attributes stand in the source, so that markup can go in place."""

import html

from turbohtml import Element, Node, Text

from .....schemas.reviews import Extent, Place
from .card import Box, Card, Span
from .fields import CardFields


def place_of(reading: CardFields, source: str) -> Place:
    card, score, date = reading.card, reading.overall, reading.date
    spans = {
        "body": reading.body_span,
        "summary": reading.summary,
        "author": reading.byline.name if reading.byline else None,
        "date": Span(date.start, date.end) if date else None,
        "rating": score.span if score and not score.box else None,
    }
    parts = {name: _extent(card, span, source) for name, span in spans.items() if span and span.start < span.end}
    if score and score.box:
        parts["rating"] = start_tag(score.box.element)
    roots = [start_tag(node) for node in card.nodes if isinstance(node, Element)]
    if not card.boxes[0].tag and len(roots) == 1:
        roots = []  # one element among loose text is not the review's own
    return Place(tuple(filter(None, roots)), {name: extent for name, extent in parts.items() if extent})


def start_tag(element: Element) -> Extent | None:
    """Where the element's start tag stands, or None for an element that the parser implied."""
    location = element.source_location
    tag = location.start_tag if location else None
    return Extent(tag.start_offset, tag.end_offset, tag.start_offset) if tag else None


def text_extent(node: Text, text: str, source: str) -> Extent | None:
    """Where `text` first stands in the source of `node`, if it is written there letter for letter."""
    start = _start_of(node)
    holder = start_tag(node.parent) if isinstance(node.parent, Element) else None
    if start is None or holder is None:
        return None
    end = source.find("<", start)
    written = source[start : end if end >= 0 else len(source)]
    before, found, after = written.partition(text)
    if not found or html.unescape(before) + text + html.unescape(after) != node.data:
        return None
    return Extent(start + len(before), start + len(before) + len(text), holder.start)


def _start_of(node: Node) -> int | None:
    previous = node.previous_sibling
    neighbour = node.parent if previous is None else previous
    location = neighbour.source_location if isinstance(neighbour, Element) else None
    if location is None:
        return None
    if previous is not None and location.end_tag:
        return location.end_tag.end_offset
    return location.start_tag.end_offset if previous is None or not len(previous) else None


def _extent(card: Card, span: Span, source: str) -> Extent | None:
    piece = card.piece_at(span.start)
    exact: Box | None = next(
        (box for box in piece.box.lineage() if box.parent and Span(box.start, box.end) == span), None
    )
    if exact:
        return start_tag(exact.element)
    return text_extent(piece.node, card.text_of(span), source) if span.end <= piece.end else None
