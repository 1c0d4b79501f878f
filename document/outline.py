"""One walk over a tree, which cuts its visible text into passages: what a filter chooses among."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field

import turbohtml
from msgspec import Struct
from turbohtml import Element, Node, Text

from .note_marks import follows_as_mark, leads_as_mark
from .visibility import BREAKING_TAGS, UNSEEN_TAGS, hidden_elements


class Passage(Struct, gc=False):
    """The text between two line breaks. `node` and `hidden` are those of the `Block` that it becomes if kept."""

    text: str
    node: int
    hidden: tuple[int, ...]
    owner: int
    """The nearest element around it that breaks lines, as an index into the outline's elements."""
    tag: str
    """The owner's."""
    holder: int
    """The element directly around most of its words, or else the owner."""
    linked: int
    """How many of its characters stand in links."""


@dataclass
class Outline:
    """A page's passages and its visible elements, both in document order. The root is its own parent."""

    passages: list[Passage] = field(default_factory=list)
    elements: list[Element] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)

    def main_heading(self, title: str) -> int | None:
        """The place among the passages of the `h1` that has most of the title's words."""
        words = set(title.lower().split())
        places = [n for n, each in enumerate(self.passages) if each.tag == "h1"]
        return max(places, key=lambda n: len(words & set(self.passages[n].text.lower().split())), default=None)

    def lineage(self, numbers: Iterable[int]) -> set[int]:
        """These elements and all that stand around them."""
        found = set[int]()
        for number in numbers:
            while number not in found:
                found.add(number)
                number = self.parents[number]
        return found

    def within(self, is_box: Callable[[int], object]) -> Callable[[int], bool]:
        """The test of whether an element is a box or inside one. The root is none, and no element is tried twice."""
        known = {0: False}

        def is_within(number: int) -> bool:
            unknown = []
            while number not in known:
                unknown.append(number)
                number = self.parents[number]
            verdict = known[number]
            for inner in reversed(unknown):
                known[inner] = verdict = verdict or bool(is_box(inner))
            return verdict

        return is_within


def outline_of(tree: turbohtml.Document, only: Container[Node] | None = None) -> Outline:
    """The outline of all visible text, or of `only` some nodes of it.

    This loop runs for every node of every page, so its state is in local variables and it calls little.
    """
    outline = Outline()
    passages, elements, tags, parents = outline.passages, outline.elements, outline.tags, outline.parents
    hidden_by_attribute = hidden_elements(tree)

    parts: list[str] = []
    hidden: list[int] = []
    first_node = holder = longest = linked = 0

    def end_passage() -> None:
        raw = "".join(parts)
        text = raw.rstrip() if in_pre else " ".join(raw.split())
        if text.strip("\u200b\u200c\u200d\u2060\ufeff\xad "):
            around = holder if 3 * longest > 2 * len(text) else owner
            in_links = linked if linked < len(text) else len(text)
            passages.append(Passage(text, first_node, tuple(hidden), owner, tags[owner], around, in_links))
        parts.clear()
        hidden.clear()

    number = after_mark = -1
    children: Iterator[Node] = iter(tree)
    current = owner = 0
    in_link = in_pre = False
    stack: list[tuple[Iterator[Node], int, int, bool, bool]] = []
    while True:
        for node in children:
            number += 1
            if type(node) is Text:
                if only is not None and node not in only:
                    if parts:
                        end_passage()
                    continue
                data = node.data if number != after_mark else f" {node.data}"
                if not parts:
                    if data.isspace():
                        continue
                    data = data.lstrip()
                    first_node, holder, longest, linked = number, current, len(data), 0
                elif len(data) > longest and not data.isspace():
                    holder, longest = current, len(data)
                parts.append(data)
                if in_link:
                    linked += len(data.strip())
            elif type(node) is Element:
                tag = node.tag
                if tag in UNSEEN_TAGS or node in hidden_by_attribute:
                    if parts:
                        hidden.append(number)
                    number += len(list(node.descendants))
                    continue
                stack.append((children, current, owner, in_link, in_pre))
                parents.append(current)
                current = len(elements)
                elements.append(node)
                tags.append(tag)
                if tag in BREAKING_TAGS:
                    if parts:
                        end_passage()
                    owner = current
                    if tag == "pre":
                        in_pre = True
                elif tag == "a":
                    in_link = node.attr("href") is not None
                elif tag == "sup" and not in_pre:
                    raised, following = node.text, node.next_sibling
                    if parts and follows_as_mark("".join(parts[-3:]), raised):
                        parts.append(" ")
                    if type(following) is Text and leads_as_mark(raised, following.data):
                        after_mark = number + len(list(node.descendants)) + 1
                children = iter(node)
                break
        else:
            if parts and owner == current:
                end_passage()
            if not stack:
                return outline
            children, current, owner, in_link, in_pre = stack.pop()
