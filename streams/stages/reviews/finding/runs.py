"""Runs of siblings: the bounds of reviews that have no element of their own."""

from collections.abc import Callable, Container, Sequence
from itertools import islice, pairwise, takewhile

from turbohtml import Element, Node

from ..fields.card import HEADINGS
from .hotspots import is_section_heading

_MOST_SIBLINGS = 40
_ELEMENTS_TO_HEADING = 30
_BLANK_LINE_NODES = 4  # two line breaks, with white space beside each
_TITLES = HEADINGS | {"dt"}


def is_landmark(node: Node) -> bool:
    """Whether `node` belongs to the page or the section, and so can be no part of a review beside it."""
    if not isinstance(node, Element):
        return False
    if (
        node.tag in ("nav", "main")
        or (node.tag == "aside" and tag_of(node.parent) != "article")
        or (node.tag == "footer" and tag_of(node.parent) == "body")
    ):
        return True
    inside = islice(node.iter_elements(include_self=True), _ELEMENTS_TO_HEADING)
    return any(inner.tag == "h1" or (inner.tag in HEADINGS and is_section_heading(inner)) for inner in inside)


def run_around(child: Node, is_barrier: Callable[[Node], bool]) -> list[Node] | None:
    """`child` and its siblings up to the nearest barriers, or None if there are none."""
    sides, is_cut = [], False
    for siblings in (child.previous_siblings, child.next_siblings):
        near = list(islice(siblings, _MOST_SIBLINGS))
        sides.append(list(takewhile(lambda node: not is_barrier(node), near)))
        is_cut |= len(sides[-1]) < len(near)
    return [*reversed(sides[0]), child, *sides[1]] if is_cut else None


def split_into_runs(parent: Element, like: Node, rated: Container[Node]) -> list[list[Node]]:
    """The children of `parent`, cut so that each run has one rated node of the tag of `like`."""
    nodes = list(parent)
    marks = [at for at, node in enumerate(nodes) if tag_of(node) == tag_of(like) and node in rated]
    if len(marks) < 2:
        return []
    # An overall rating may come first, so the last two show the pattern.
    between = {tag_of(node) for node in nodes[marks[-2] + 1 : marks[-1] + 1]}
    opening = next((at + 1 for at in reversed(range(marks[0])) if is_landmark(nodes[at])), 0)
    after = range(marks[-1] + 1, len(nodes))
    closing = next((at for at in after if tag_of(nodes[at]) in _TITLES | {"hr"} or is_landmark(nodes[at])), len(nodes))
    if "hr" in between:
        starts = [opening, *(at + 1 for at in range(opening, marks[-1]) if tag_of(nodes[at]) == "hr")]
    elif not tag_of(like):
        starts = [opening, *(at for at in range(opening + 2, marks[-1] + 1) if _follows_blank_line(nodes[at]))]
    elif titles := between & _TITLES:
        starts = [at for at in range(opening, marks[-1] + 1) if tag_of(nodes[at]) == min(titles)]
    else:
        starts = _by_period(nodes, marks, opening, closing)
    return [nodes[start:end] for start, end in pairwise([*starts, closing])]


def _follows_blank_line(node: Node) -> bool:
    near = islice(node.previous_siblings, _BLANK_LINE_NODES)
    before = (other for other in near if tag_of(other) or other.text.strip())
    return tag_of(node.previous_sibling) == "br" and [tag_of(other) for other in islice(before, 2)] == ["br", "br"]


def _by_period(nodes: Sequence[Node], marks: list[int], opening: int, closing: int) -> list[int]:
    """Where each run starts, by the number of elements from one rating to the next and after the last."""
    elements = [at for at in range(opening, closing) if isinstance(nodes[at], Element)]
    order = {at: index for index, at in enumerate(elements)}
    period, following = order[marks[-1]] - order[marks[-2]], len(elements) - order[marks[-1]]
    lead = min(max(period - following, 0), order[marks[0]])
    return sorted({elements[order[at] - lead] for at in marks})


def tag_of(node: Node | None) -> str:
    return node.tag if isinstance(node, Element) else ""
