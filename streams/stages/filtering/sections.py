"""Which of an outline's elements and passages lie within which."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from turbohtml import Document, Element

from ....document.outline import Outline, Passage
from ....document.visibility import is_frame

_DOCBOOK_BARS = ".navheader, .navfooter"
_LONGEST_BAR = 400
_SHORTEST_TWIN = 20


def unframed(outline: Outline) -> list[Passage]:
    """The main heading, and what stands outside navigation, header, footer and asides."""
    framed = within(outline, {number for number, element in enumerate(outline.elements) if is_frame(element)} - {0})
    return [
        passage
        for passage in outline.passages
        if not framed[passage.owner] or (outline.elements[passage.owner].tag == "h1" and not passage.linked)
    ]


def without_pagers(tree: Document, outline: Outline, kept: list[Passage]) -> list[Passage]:
    """Less the bars that lead to the previous and the next page, where a manual has its running head."""
    found = tree.select(f".previous ~ .next, .prev ~ .next, {_DOCBOOK_BARS}")
    bars = {each if each.matches(_DOCBOOK_BARS) else each.parent for each in found}
    bars = {
        bar for bar in bars if isinstance(bar, Element) and len(bar.text) < _LONGEST_BAR and not bar.select("h1, p")
    }
    if not bars:
        return kept
    in_bar = within(outline, {number for number, element in enumerate(outline.elements) if element in bars})
    return [passage for passage in kept if not in_bar[passage.owner]] or kept


def without_twins(outline: Outline, kept: list[Passage]) -> list[Passage]:
    """Less a line that repeats the one before it in other markup, as for another width of screen."""

    def markup(passage: Passage) -> list[str]:
        return [name_of(outline.elements[number]) for number in lineage(outline, passage.holder)]

    def is_twin(one: Passage, other: Passage) -> bool:
        if one.text != other.text or len(one.text) <= _SHORTEST_TWIN:
            return False
        return outline.elements[other.owner].closest("td, th") is None and markup(one) != markup(other)

    return kept[:1] + [passage for before, passage in pairwise(kept) if not is_twin(before, passage)]


def within(outline: Outline, roots: Collection[int]) -> list[bool]:
    """For each element, whether it is one of `roots` or inside one."""
    inside = [0 in roots]
    for number, parent in enumerate(outline.parents[1:], start=1):
        inside.append(inside[parent] or number in roots)
    return inside


def lineage(outline: Outline, number: int) -> Iterator[int]:
    yield number
    while number:
        number = outline.parents[number]
        yield number


def name_of(element: Element) -> str:
    return f"{element.attr('id') or ''} {element.attr('class') or ''}"
