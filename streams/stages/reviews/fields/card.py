"""A hotspot flattened into lines of text, with the way back to its elements."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from operator import attrgetter

from msgspec import Struct
from turbohtml import Element, Node, Text

from ..limits import CACHED_ATTRIBUTES, LONGEST_CLASS_NAMES

SEAM = "\x1f"
"""Stands between two text nodes that no space parts. Patterns see it as a space; `clean` drops it."""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | word_set(
    """address article aside blockquote body br caption center dd details div dl dt fieldset figcaption figure
    footer form header hr legend li main nav ol p pre section summary table tbody td tfoot th thead tr ul"""
)
_UNREAD = word_set("script style noscript template svg select textarea iframe video audio object title nav")
_CONTROLS = frozenset({"a", "button", "label"})
_BRIEF_TEXTS = 20
_BRIEF_LENGTH = 40  # of each
_OPENING_ELEMENTS = 3  # that a reply shares with the card that it answers
_START = attrgetter("start")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


# These are made for every node of every card. A Struct is the quickest class to make, and none is in a cycle.
class Span(Struct, frozen=True, order=True, gc=False):
    start: int
    end: int

    def overlaps(self, other: "Span | Box | Line | Piece") -> bool:
        return self.start < other.end and other.start < self.end


class Box(Struct, eq=False, gc=False):
    """An element, whose text is `card.text[start:end]`."""

    element: Element
    tag: str
    parent: "Box | None"
    start: int
    end: int = 0
    _hints: frozenset[str] | None = None

    @property
    def hints(self) -> frozenset[str]:
        """The words of the element's class and id. A run of siblings, whose box has no tag, has none."""
        if self._hints is None:
            self._hints = hints_of(self.element) if self.tag else frozenset()
        return self._hints

    def lineage(self, levels: int | None = None) -> list["Box"]:
        """This box and those around it, innermost first: all, or the first `levels`."""
        boxes: list[Box] = [self]
        box = self.parent
        while box is not None and len(boxes) != levels:
            boxes.append(box)
            box = box.parent
        return boxes


class Piece(Struct, eq=False, gc=False):
    """A text node. `is_control` says that it is in a link or a button."""

    start: int
    end: int
    node: Text
    box: Box
    is_control: bool


class Line(Struct, eq=False, gc=False):
    """The text between two block edges or line breaks."""

    start: int
    end: int
    block: Box
    pieces: list[Piece]
    text: str = ""


def clean(text: str) -> str:
    """The text as a reader sees it."""
    return "\n".join([" ".join(line.split()) for line in text.replace(SEAM, "").strip().split("\n")])


def ends_of(line: str, reach: int) -> list[Span]:
    """A short line whole, or else its two ends: labels do not stand in the middle of a paragraph."""
    if len(line) <= 2 * reach:
        return [Span(0, len(line))]
    tail_start = line.find(" ", len(line) - reach) + 1 or len(line)
    return [Span(0, max(line.rfind(" ", 0, reach), 0)), Span(tail_start, len(line))]


@lru_cache(maxsize=CACHED_ATTRIBUTES)
def split_hints(names: str) -> frozenset[str]:
    """The words in class names: `reviewCard__author-name` gives review, card, author and name."""
    return frozenset(" ".join(_WORD.findall(names)).lower().split())


def hints_of(element: Element) -> frozenset[str]:
    attr = element.attr
    role = attr("data-testid") or attr("data-hook")
    return split_hints(f"{attr('class') or ''} {attr('id') or ''} {role or ''}"[:LONGEST_CLASS_NAMES])


def child_elements(node: Node, limit: int | None = None) -> list[Element]:
    children: list[Element] = []
    for child in node:
        if type(child) is Element:
            children.append(child)
            if len(children) == limit:
                break
    return children


def is_only_child(node: Node) -> bool:
    """Whether the node has no sibling. Unlike `len(node.parent)`, this does not walk a million of them."""
    return node.previous_sibling is None and node.next_sibling is None


def brief_text(element: Element) -> str:
    """The start of the element's text, for telling a short label from prose without copying a whole page."""
    return " ".join(text[:_BRIEF_LENGTH] for text in islice(element.stripped_strings, _BRIEF_TEXTS))


def build_of(element: Element) -> tuple[str, str]:
    """The tag and the first class, which like elements of one template share."""
    return element.tag, (element.attr("class") or "").partition(" ")[0]


class Card:
    """One element or a run of siblings, less its scripts, forms and threaded replies."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.boxes: list[Box] = []
        self.lines: list[Line] = []
        self.pieces: list[Piece] = []
        self._opening: list[tuple[str, str]] | None = None
        self.text = self._walk()
        for line in self.lines:
            line.end = line.pieces[-1].end
            line.text = self.text[line.start : line.end]
        for box in self.boxes:
            # A box opens before it is known which gap parts it from the text before it.
            if box.start < box.end and self.text[box.start].isspace():
                box.start += 1

    def line_at(self, offset: int) -> Line:
        return self.lines[bisect_right(self.lines, offset, 1, key=_START) - 1]

    def piece_at(self, offset: int) -> Piece:
        return self.pieces[bisect_right(self.pieces, offset, 1, key=_START) - 1]

    def text_of(self, part: Span | Box | Piece) -> str:
        return self.text[part.start : part.end]

    def _root(self) -> tuple[Box, Iterator[Node]]:
        first = self.nodes[0]
        if len(self.nodes) == 1 and isinstance(first, Element):
            return Box(first, first.tag, None, 0), iter(first)
        assert isinstance(first.parent, Element)
        return Box(first.parent, "", None, 0), iter(self.nodes)

    def _walk(self) -> str:
        """Fill the boxes, lines and pieces, and give their text. This loop runs for every node, so it calls little."""
        boxes, lines, pieces = self.boxes, self.lines, self.pieces
        root, children = self._root()
        boxes.append(root)
        box, block, is_control = root, root, False
        stack: list[tuple[Box, Iterator[Node], Box, bool]] = []
        chunks: list[str] = []
        length, gap = 0, "\n"
        while True:
            for node in children:
                if type(node) is Text:
                    data = node.data
                    if gap == SEAM and data[:1].isspace():
                        gap = " "
                    if not data or data.isspace():
                        continue
                    text = " ".join(data.split())
                    start = length + 1 if pieces else 0
                    length = start + len(text)
                    chunks += gap, text
                    if gap == "\n":
                        lines.append(Line(start, start, block, []))
                    pieces.append(piece := Piece(start, length, node, box, is_control))
                    lines[-1].pieces.append(piece)
                    gap = " " if data[-1].isspace() else SEAM
                elif type(node) is Element:
                    tag = node.tag
                    if (tag == root.tag or tag == "form") and self._is_foreign(node, root):
                        continue
                    boxes.append(inner := Box(node, tag, box, length, length))
                    if tag in _UNREAD or node.attr("role") == "listbox":  # a <select> by other means
                        continue
                    stack.append((box, children, block, is_control))
                    box, children = inner, iter(node)
                    if tag in BLOCKS:
                        # A link around whole blocks makes a card clickable; it does not make its text a label.
                        block, is_control, gap = inner, is_control and block.tag == "button", "\n"
                    elif tag in _CONTROLS:
                        is_control = True
                    break
            else:
                box.end = length
                if box is block:
                    gap = "\n"
                if not stack:
                    return "".join(chunks[1:])
                box, children, block, is_control = stack.pop()

    def _is_foreign(self, element: Element, root: Box) -> bool:
        """Whether the element is a form to fill in, or a reply, which is built like the card that it answers."""
        if element.tag == "form":
            return element.select_one("textarea") is not None
        if not self.lines:
            return False
        if self._opening is None:
            opening = list(map(build_of, islice(root.element.iter_elements(), _OPENING_ELEMENTS)))
            self._opening = opening if len(opening) == _OPENING_ELEMENTS and any(names for _, names in opening) else []
        inside = element.iter_elements()
        for build in self._opening:
            if (inner := next(inside, None)) is None or build_of(inner) != build:
                return False
        return bool(self._opening)
