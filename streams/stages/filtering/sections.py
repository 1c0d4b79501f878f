"""Parts of a page that are no text of its own: its frame, its pagers, and lines that it has twice."""

from itertools import pairwise

from turbohtml import Document, Element

from ....document.outline import Outline, Passage
from ....document.visibility import is_frame

_DOCBOOK_BARS = ".navheader, .navfooter"
_LONGEST_BAR = 400
_SHORTEST_TWIN = 20


def unframed(outline: Outline) -> list[Passage]:
    """The main heading, and what stands outside navigation, header, footer and asides."""
    is_framed = outline.within(lambda number: is_frame(outline.elements[number]))
    return [
        passage
        for passage in outline.passages
        if not is_framed(passage.owner) or (passage.tag == "h1" and not passage.linked)
    ]


def without_pagers(tree: Document, outline: Outline, kept: list[Passage]) -> list[Passage]:
    """Less the bars that lead to the previous and the next page, where a manual has its running head."""
    found = tree.select(f".previous ~ .next, .prev ~ .next, {_DOCBOOK_BARS}")
    bars = {each if each.matches(_DOCBOOK_BARS) else each.parent for each in found}
    bars = {
        bar for bar in bars if isinstance(bar, Element) and len(bar.text) < _LONGEST_BAR and not bar.select("h1, p")
    }
    in_bar = outline.within(lambda number: outline.elements[number] in bars)
    return ([passage for passage in kept if not in_bar(passage.owner)] or kept) if bars else kept


def without_twins(outline: Outline, kept: list[Passage]) -> list[Passage]:
    """Less a line that repeats the one before it in other markup, as for another width of screen."""

    def markup(passage: Passage) -> list[str]:
        return [name_of(outline.elements[number]) for number in sorted(outline.lineage([passage.holder]))]

    def is_twin(one: Passage, other: Passage) -> bool:
        if one.text != other.text or len(one.text) <= _SHORTEST_TWIN:
            return False
        return outline.elements[other.owner].closest("td, th") is None and markup(one) != markup(other)

    return kept[:1] + [passage for before, passage in pairwise(kept) if not is_twin(before, passage)]


def name_of(element: Element) -> str:
    return f"{element.attr('id') or ''} {element.attr('class') or ''}"
