"""The `layout` style: a coloured view of what was found. Its labels are drawn by CSS, so the text is unchanged."""

from collections.abc import Iterator

from turbohtml import Element, Text

from ...schemas.reviews import Extent, Name, Review
from ...streams.stages.reviews.fields.places import text_extent
from .edits import Attributes, Edges, Edit, Range, add_attributes, wrap
from .inline import mention_attributes
from .sheet import Sheet

_NO_MARKUP = "script, style, textarea, select, svg, math, noscript, iframe, title, xmp, plaintext"
_STYLE = """<style>
[data-webgloss=review], [itemtype$="/Review"], [typeof$=Review], .hreview, .h-review {
  background: #fff6b0 !important; outline: 2px solid #e0c200 !important; color: #111 !important }
[data-webgloss-part] { background: #c4f0c0 !important; color: #111 !important }
[data-webgloss-part]::before, [data-webgloss-item]::after {
  font: 600 11px/1.4 system-ui, sans-serif; color: #14591d; background: #c4f0c0; padding: 0 .3em }
[data-webgloss-part]::before { content: attr(data-webgloss-part) }
[data-webgloss-item]::after { content: attr(data-webgloss-item); display: table; margin-top: .3em }
[data-webgloss=Person] { background: #dcbdf7 !important; color: #111 !important }
[data-webgloss=Organization] { background: #b3d7ff !important; color: #111 !important }
[data-webgloss=mention] { background: #ffd9b0; color: #111; border-bottom: 2px solid #e07800 }
</style>"""


def layout_edits(sheet: Sheet) -> list[Edit]:
    edits, parts, inner = [], [], []
    for index, place in sheet.new_reviews():
        review = sheet.annotation.reviews[index]
        roots = [root for root in map(sheet.element, place.roots) if root is not None]
        for root in roots:
            item = {"data-webgloss-item": f"item: {review.item}"} if review.item and root == roots[-1] else {}
            edits.append(add_attributes(root, {"data-webgloss": "review", **item}))
        for part, extent in place.parts.items():
            label = {"data-webgloss-part": _label(part, review)}
            if (element := sheet.element(extent)) is not None:
                edits.append(add_attributes(element, label))
            elif not extent.is_tag:
                parts.append(((extent.start, extent.end), label))
        inner += [
            ((found.start, found.end), {"data-webgloss": name.type})
            for name, found in _named(sheet, roots, sheet.names[index])
        ]

    parts = _disjoint(parts)
    edges = Edges(span for span, _ in parts)
    for mention, ranges in sheet.mentions:
        inner += [(span, {**mention_attributes(sheet, mention), "data-webgloss": "mention"}) for span in ranges]
    inner = _disjoint([(span, attributes) for span, attributes in inner if not edges.cut(span)])
    edits += [edit for span, attributes in parts for edit in wrap(*span, attributes)]
    edits += [edit for span, attributes in inner for edit in wrap(*span, attributes, inner=True)]
    return [*edits, Edit(sheet.head_end, _STYLE)] if edits or sheet.annotation.reviews else []


def _label(part: str, review: Review) -> str:
    """The attribute's name, and its value where that is not simply the text."""
    values = {"rating": f"rating {review.rating}/{review.best}", "date": f"date {review.date}"}
    return values.get(part, part)


def _named(sheet: Sheet, roots: list[Element], names: list[Name]) -> Iterator[tuple[Name, Extent]]:
    """Where each name first stands in the review."""
    shown = (node for root in roots for node in root.descendants if isinstance(node, Text))
    nodes = [node for node in shown if isinstance(node.parent, Element) and not node.parent.closest(_NO_MARKUP)]
    for name in names:
        extents = (text_extent(node, name.name, sheet.source) for node in nodes if name.name in node.data)
        if extent := next(filter(None, extents), None):
            yield name, extent


def _disjoint(marks: list[tuple[Range, Attributes]]) -> list[tuple[Range, Attributes]]:
    """Of marks on one range keep the attributes of all, and of marks that overlap otherwise the first."""
    kept: list[tuple[Range, Attributes]] = []
    for span, attributes in sorted(marks, key=lambda mark: mark[0]):
        if kept and span == kept[-1][0]:
            kept[-1] = span, {**attributes, **kept[-1][1]}
        elif not kept or span[0] >= kept[-1][0][1]:
            kept.append((span, attributes))
    return kept
