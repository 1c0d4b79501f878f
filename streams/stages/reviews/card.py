"""A hotspot flattened into lines of text, with the way back to its elements."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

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
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


class Span(NamedTuple):
    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(slots=True, eq=False)
class Box:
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

    def lineage(self) -> list["Box"]:
        """This box and those around it, innermost first."""
        boxes, box = [], self
        while box:
            boxes.append(box)
            box = box.parent
        return boxes


@dataclass(slots=True, eq=False)
class Piece:
    """A text node. `is_control` says that it is in a link or a button."""

    start: int
    end: int
    node: Text
    box: Box
    is_control: bool


@dataclass(slots=True, eq=False)
class Line:
    """The text between two block edges or line breaks."""

    start: int
    end: int
    block: Box
    pieces: list[Piece] = field(default_factory=list)


def clean(text: str) -> str:
    """The text as a reader sees it."""
    return "\n".join(" ".join(line.split()) for line in text.replace(SEAM, "").strip().split("\n"))


def ends_of(line: str, reach: int) -> list[Span]:
    """A short line whole, or else its two ends: labels do not stand in the middle of a paragraph."""
    if len(line) <= 2 * reach:
        return [Span(0, len(line))]
    tail_start = line.find(" ", len(line) - reach) + 1 or len(line)
    return [Span(0, max(line.rfind(" ", 0, reach), 0)), Span(tail_start, len(line))]


@lru_cache(maxsize=8192)
def split_hints(names: str) -> frozenset[str]:
    """`reviewCard__author-name` gives review, card, author and name."""
    return frozenset(" ".join(_WORD.findall(names)).lower().split())


def hints_of(element: Element) -> frozenset[str]:
    attr = element.attr
    role = attr("data-testid") or attr("data-hook")
    return split_hints(f"{attr('class') or ''} {attr('id') or ''} {role or ''}"[:300])


def child_elements(node: Node, limit: int | None = None) -> list[Element]:
    children: list[Element] = []
    for child in node:
        if type(child) is Element:
            children.append(child)
            if len(children) == limit:
                break
    return children


def is_only_child(node: Node) -> bool:
    """Unlike `len(node.parent)`, this does not walk a million siblings."""
    return node.previous_sibling is None and node.next_sibling is None


def brief_text(element: Element) -> str:
    """The start of the element's text, for telling a short label from prose without copying a whole page."""
    return " ".join(text[:40] for text in islice(element.stripped_strings, 20))


def _opening(element: Element) -> list[tuple[str, str]]:
    return [(inner.tag, (inner.attr("class") or "").partition(" ")[0]) for inner in islice(element.iter_elements(), 3)]


class Card:
    """One element or a run of siblings, less its scripts, forms and threaded replies."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.boxes: list[Box] = []
        self.lines: list[Line] = []
        self._chunks: list[str] = []
        self._length = 0
        self._gap = "\n"
        self._opening: list[tuple[str, str]] | None = None
        self._walk()
        self.text = "".join(self._chunks)
        self.pieces = [piece for line in self.lines for piece in line.pieces]
        for box in self.boxes:
            # A box opens before it is known which gap parts it from the text before it.
            if box.start < box.end and self.text[box.start].isspace():
                box.start += 1

    def line_at(self, offset: int) -> Line:
        return self.lines[max(bisect_right(self.lines, offset, key=lambda line: line.start) - 1, 0)]

    def piece_at(self, offset: int) -> Piece:
        return self.pieces[max(bisect_right(self.pieces, offset, key=lambda piece: piece.start) - 1, 0)]

    def text_of(self, part: Span | Box | Line | Piece) -> str:
        return self.text[part.start : part.end]

    def _walk(self) -> None:
        first = self.nodes[0]
        if len(self.nodes) == 1 and isinstance(first, Element):
            root, children = Box(first, first.tag, None, 0), iter(first)
        else:
            assert isinstance(first.parent, Element)
            root, children = Box(first.parent, "", None, 0), iter(self.nodes)
        self.boxes.append(root)
        stack = [(root, children, root, False)]
        while stack:
            box, children, block, is_control = stack[-1]
            for node in children:
                if type(node) is Text:
                    self._add_text(node, box, block, is_control)
                elif type(node) is Element:
                    tag = node.tag
                    if (tag == root.tag or tag == "form") and self._is_foreign(node, root):
                        continue
                    inner = Box(node, tag, box, self._length, self._length)
                    self.boxes.append(inner)
                    if tag in _UNREAD:
                        continue
                    if tag in BLOCKS:
                        self._gap = "\n"
                        # A link around whole blocks makes a card clickable; it does not make its text a label.
                        stack.append((inner, iter(node), inner, is_control and block.tag == "button"))
                    else:
                        stack.append((inner, iter(node), block, is_control or tag in _CONTROLS))
                    break
            else:
                stack.pop()
                box.end = self._length
                if box.tag in BLOCKS:
                    self._gap = "\n"

    def _is_foreign(self, element: Element, root: Box) -> bool:
        """A form to fill in, or a reply, which is built like the card that it answers."""
        if element.tag == "form":
            return element.select_one("textarea") is not None
        if not self.lines:
            return False
        if self._opening is None:
            opening = _opening(root.element)
            self._opening = opening if len(opening) == 3 and any(names for _, names in opening) else []
        return bool(self._opening) and _opening(element) == self._opening

    def _add_text(self, node: Text, box: Box, block: Box, is_control: bool) -> None:
        data = node.data
        text = " ".join(data.split())
        if self._gap != "\n" and data[:1].isspace():
            self._gap = " "
        if not text:
            return
        if self.lines:
            self._chunks.append(self._gap)
            self._length += 1
        start, self._length = self._length, self._length + len(text)
        self._chunks.append(text)
        if self._gap == "\n":
            self.lines.append(Line(start, start, block))
        self.lines[-1].pieces.append(Piece(start, self._length, node, box, is_control))
        self.lines[-1].end = self._length
        self._gap = " " if data[-1].isspace() else SEAM
