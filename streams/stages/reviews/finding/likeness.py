"""Whether elements come from one template."""

from itertools import islice

from turbohtml import Element

from ..fields.card import build_of, child_elements

_NEIGHBOURS = 6
_SHAPE_ELEMENTS = 25
_SAMPLED_CHILDREN = 4
_LONGEST_NON_PROSE = 40
_TEXTS_TO_PROSE = 40
_ITEM_TAGS = frozenset({"li", "blockquote", "article"})


def _shape(element: Element) -> set[tuple[str, str]]:
    return set(map(build_of, islice(element.iter_elements(), _SHAPE_ELEMENTS)))


def are_alike(one: Element, other: Element) -> bool:
    if one.tag != other.tag:
        return False
    names, other_names = one.attr("class") or "", other.attr("class") or ""
    if names != other_names and one.tag != "li" and set(names.split()).isdisjoint(other_names.split()):
        return False
    ours, theirs = _shape(one), _shape(other)
    if ours == theirs and (names or min(len(child_elements(element, 2)) for element in (one, other)) == 2):
        return bool(ours)
    shared = len(ours & theirs)
    return shared >= (1 if one.tag in _ITEM_TAGS else 2) and 2 * shared >= max(len(ours), len(theirs))


def neighbours(element: Element) -> list[Element]:
    """The siblings of the same tag close by. Cells are columns, and so never twins."""
    near = (*islice(element.next_siblings, _NEIGHBOURS), *islice(element.previous_siblings, _NEIGHBOURS))
    tag = element.tag
    return [other for other in near if isinstance(other, Element) and other.tag == tag != "td"]


def repeated_children(element: Element) -> list[Element]:
    """The children of `element` that are built alike, if they hold prose."""
    children = child_elements(element, _SAMPLED_CHILDREN)
    if len(children) < 2 or element.tag in ("p", "select", "svg", "nav"):
        return []
    for child in children:
        has_prose = any(len(text) > _LONGEST_NON_PROSE for text in islice(child.stripped_strings, _TEXTS_TO_PROSE))
        if has_prose and any(are_alike(child, other) for other in neighbours(child)):
            return [other for other in child_elements(element) if are_alike(child, other)]
    return []
