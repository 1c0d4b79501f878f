"""Hotspot finders. Each is quick and eager: it points at elements that may be, or be in, a review."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from turbohtml import Element, Text

from .card import HEADINGS, child_elements, hints_of
from .icons import RATING_HINTS, Shown, shown_rating
from .prose import names_a_section
from .ratings import EMPTY_STARS, FULL_STARS, rating_in_label, ratings_in
from .scores import stands_apart
from .vocabulary import pattern

REVIEW_HINTS = frozenset(
    [
        "review",
        "reviews",
        "testimonial",
        "testimonials",
        "testimony",
        "recensie",
        "recensies",
        "beoordeling",
        "bewertung",
        "rezension",
        "avis",
        "temoignage",
        "opinion",
        "opinions",
        "resena",
        "testimonio",
    ]
)
_NAMED = "[class*=star i], [class*=rat i], [class*=score i], [class*=review i], [class*=testimon i], [id*=review i]"
_VALUED = "[data-rating], [data-score], [data-stars], [data-star], [data-rate], meter, [style*='--rating'], img[src*=star], img[src*=rating]"
_BARE_NUMBER = re.compile(r"\s*+[0-9][0-9.,]{0,3}\s*")
_FIFTH_OF_FIVE = ":first-child + * + * + * + :last-child"
_GLYPH = re.compile(f"[{FULL_STARS}{EMPTY_STARS}]")
_DIGIT = re.compile("[0-9]")
_SCALE = re.compile(r"(?:/|[a-zз] ) ?(?:5|10|20|100)\b")
_SECTION_REACH = 400
_LARGEST_FORM = 250
_UNSEEN = frozenset({"script", "style", "option", "title", "textarea", "noscript"})


class Hotspot(NamedTuple):
    """`element` shows a rating, or else something calls it a review."""

    element: Element
    is_rating: bool
    shown: Shown | None = None


Finder = Callable[[Element], Iterator[Hotspot]]


def _pictures(elements: Iterable[Element]) -> Iterator[Hotspot]:
    return (Hotspot(element, True, shown) for element in elements if (shown := shown_rating(element)))


def named_elements(body: Element) -> Iterator[Hotspot]:
    """Elements whose names speak of ratings or reviews. One named for a rating may be a bar, or an icon in a row."""
    rated: dict[Element, None] = {}
    for element in body.select(_NAMED):
        hints = hints_of(element)
        if hints & RATING_HINTS:
            parent, children = element.parent, child_elements(element, 4)
            rated |= dict.fromkeys([parent] if isinstance(parent, Element) else [])
            rated |= dict.fromkeys([element, *(children if len(children) < 4 else ())])
            if len(children) < 2 and not any(map(child_elements, children)) and _BARE_NUMBER.fullmatch(element.text):
                yield Hotspot(element, is_rating=True)
        elif hints & REVIEW_HINTS:
            yield Hotspot(element, is_rating=False)
    yield from _pictures(rated)


def valued_elements(body: Element) -> Iterator[Hotspot]:
    """Elements whose data attributes or file names hold a rating."""
    for element in body.select(_VALUED):
        parent = element.parent
        is_first_icon = (
            element.tag in ("img", "use") and isinstance(parent, Element) and child_elements(parent, 1) == [element]
        )
        yield from _pictures([element, parent] if is_first_icon and isinstance(parent, Element) else [element])


def labelled_ratings(body: Element) -> Iterator[Hotspot]:
    for element in body.select("[aria-label], [title], img[alt]"):
        for name in ("aria-label", "title", "alt"):
            label = element.attr(name)
            if label and len(label) < 80 and _may_rate(label) and rating_in_label(label):
                yield from _pictures([element])


def _may_rate(text: str) -> bool:
    lower = text.lower()
    if any(sign in lower for sign in ("star", "ster", "toile", "estrel", "stell")) or _GLYPH.search(text):
        return True
    return bool(_DIGIT.search(text) and (_SCALE.search(lower) or pattern("<rating>|<stars>").search(lower)))


def unnamed_pictures(body: Element) -> Iterator[Hotspot]:
    """Rows of five icons and part-filled bars, whatever their class names."""
    rows = (last.parent for last in body.select(_FIFTH_OF_FIVE) if _is_wordless(last))
    yield from _pictures(row for row in rows if isinstance(row, Element))
    yield from _pictures(body.select("[style*='0%']:empty, span[style*='0%']"))


def _is_wordless(element: Element) -> bool:
    text = next(element.stripped_strings, "")
    return len(text) < 2 or (len(text) < 20 and "star" in text.lower())


def written_ratings(body: Element) -> Iterator[Hotspot]:
    for node in body.descendants:
        if type(node) is not Text or not (text := node.data.strip()):
            continue
        parent = node.parent
        ends = text if len(text) < 130 else f"{text[:50]}\n{text[-80:]}"
        if not isinstance(parent, Element) or parent.tag in _UNSEEN or not (_may_rate(ends) or len(text) < 8):
            continue
        if len(text) < 12:  # the rest of the rating may stand in the nodes beside it
            if not _DIGIT.search(text) and not _GLYPH.search(text):
                continue
            before = (parent if len(parent) == 1 else node).previous_sibling
            after = (parent if len(parent) == 1 else node).next_sibling
            text = " ".join(near.text for near in (before, node, after) if near is not None and _is_small(near))
            if not _may_rate(text):
                continue
        text = " ".join(text.split()) if len(text) < 2000 else " ".join(ends.split())
        if any(stands_apart(text, written) or text in FULL_STARS for written in ratings_in(text)):
            yield Hotspot(parent, is_rating=True)
            if text[0] == "★" and isinstance(parent.parent, Element):
                yield from _pictures([parent.parent])


def _is_small(node: object) -> bool:
    if isinstance(node, Element):
        return len(node) == 1 and _is_small(node[0]) if not child_elements(node, 1) else False
    return isinstance(node, Text) and len(node.data) < 200


def headed_sections(body: Element) -> Iterator[Hotspot]:
    """Repeated siblings, or a quotation, under a heading such as "Reviews"."""
    for heading in body.iter_elements(HEADINGS):
        if not is_section_heading(heading):
            continue
        for element in _under(heading):
            if members := repeated_children(element):
                yield from (Hotspot(member, is_rating=False) for member in members)
                break
            if element.tag in ("blockquote", "figure", "article") or element.parent == heading.parent:
                yield Hotspot(element, is_rating=False)


def is_section_heading(heading: Element) -> bool:
    return len(list(islice(heading.iter_elements(), 9))) < 9 and names_a_section(" ".join(heading.text[:400].split()))


def _under(heading: Element) -> Iterator[Element]:
    """The elements that follow a heading, up to the next heading of its rank outside any review."""
    for node in islice(heading.following, _SECTION_REACH):
        if isinstance(node, Element):
            if node.tag == "footer" and node.closest("blockquote, article, figure") is None:
                return
            if node.tag in HEADINGS and node.tag <= heading.tag and node.closest("article, li") is None:
                return
            yield node


def repeated_children(element: Element) -> list[Element]:
    """The children of `element` that are built alike, if they hold prose."""
    if element.tag in ("p", "select", "svg", "nav"):
        return []
    for child in child_elements(element, 4):
        twin = next(
            (
                sibling
                for sibling in islice(child.next_siblings, 6)
                if isinstance(sibling, Element) and are_alike(child, sibling)
            ),
            None,
        )
        if twin is not None and any(len(text) > 40 for text in islice(child.stripped_strings, 40)):
            return [other for other in child_elements(element) if are_alike(child, other)]
    return []


def shape(element: Element) -> set[tuple[str, str]]:
    return {(inner.tag, (inner.attr("class") or "").partition(" ")[0]) for inner in islice(element.iter_elements(), 25)}


def are_alike(one: Element, other: Element) -> bool:
    """Whether two elements come from one template."""
    if one.tag != other.tag:
        return False
    classes = [set((element.attr("class") or "").split()) for element in (one, other)]
    if any(classes) and not classes[0] & classes[1] and one.tag != "li":
        return False
    ours, theirs = shape(one), shape(other)
    shared = len(ours & theirs)
    if ours == theirs and len(child_elements(one, 4)) > 2 and len(child_elements(other, 4)) > 1:
        return True
    return shared >= (1 if one.tag in ("li", "blockquote", "article") else 2) and 2 * shared >= max(
        len(ours), len(theirs)
    )


FINDERS: tuple[Finder, ...] = (
    named_elements,
    valued_elements,
    labelled_ratings,
    unnamed_pictures,
    written_ratings,
    headed_sections,
)


def pictured_ratings(hotspots: list[Hotspot]) -> dict[Element, Shown]:
    return {hotspot.element: hotspot.shown for hotspot in hotspots if hotspot.shown}


def find_hotspots(body: Element) -> list[Hotspot]:
    """What all the finders point at, outside any form for writing a review."""
    found = dict.fromkeys(hotspot for finder in FINDERS for hotspot in finder(body))
    forms = dict.fromkeys(field.closest("form") for field in body.iter_elements("textarea")) if found else ()
    contents = [list(islice(form.iter_elements(), _LARGEST_FORM)) for form in forms if form is not None]
    # Some sites wrap the whole page in a form.
    unseen = {element for inside in contents if len(inside) < _LARGEST_FORM for element in inside}
    return [hotspot for hotspot in found if hotspot.element not in unseen]
