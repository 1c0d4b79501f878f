"""What a page shows besides its main text, as far as a later comparison needs it."""

import re
from itertools import accumulate, takewhile

from turbohtml import Element

from ....document.gist import gist
from ....document.outline import Outline, Passage
from ....document.visibility import is_site_frame
from ....schemas.records import Rest
from .sections import name_of

_CONTROLS = frozenset({"form", "button", "select", "textarea", "dialog"})
_BESIDE = re.compile(r"comment|share|social|newsletter|subscribe|cookie|consent|related|recommend|author-?(?:bio|box)")
# In passages.
_LEAD_IN = 2  # more above a heading are a menu
_FARTHEST_HEADING = 60

_MOST_CHARACTERS = 3000


def rest_of(outline: Outline, kept: set[int], notes: list[Passage], unshown: list[str]) -> Rest:
    totals = accumulate(len(passage.text) for passage in notes)
    notes = [passage for passage, total in zip(notes, totals, strict=True) if total <= _MOST_CHARACTERS]
    nodes = kept | {passage.node for passage in notes}
    lines = (line for each in outline.passages if each.node not in nodes for line in each.text.split("\n"))
    return Rest(
        notes=(*(line for passage in notes for line in passage.text.split("\n")), *unshown),
        gists=b"".join(sorted(map(gist, lines))),
    )


def notes_of(outline: Outline, title: str, kept: set[int]) -> list[Passage]:
    """The dropped passages from just above the heading to the end of the text, less frames, controls and links."""
    passages, elements = outline.passages, outline.elements
    places = [number for number, passage in enumerate(passages) if passage.node in kept]
    if not places:
        return []
    first, middle = places[0], places[len(places) // 2]
    if (heading := outline.main_heading(title)) is not None and first - _FARTHEST_HEADING <= heading <= middle:
        first = heading
    # What holds the middle of the text is its container, whatever it is called.
    containers = outline.lineage([passages[middle].owner])
    stands_beside = outline.within(lambda number: number not in containers and _is_beside(elements[number]))

    def belongs(passage: Passage) -> bool:
        holder = elements[passage.holder]
        if 2 * passage.linked > len(passage.text) and not (holder.attr("href") or "").startswith("#"):
            return False
        is_bare_number = not any(map(str.isalpha, passage.text)) and passage.tag != "td"
        return not is_bare_number and not stands_beside(passage.holder)

    lead_in = list(takewhile(belongs, reversed(passages[max(0, first - _LEAD_IN - 1) : first])))
    span = [*(reversed(lead_in) if len(lead_in) <= _LEAD_IN else ()), *passages[first : places[-1]]]
    return [passage for passage in span if passage.node not in kept and belongs(passage)]


def _is_beside(element: Element) -> bool:
    return element.tag in _CONTROLS or is_site_frame(element) or bool(_BESIDE.search(name_of(element).lower()))
