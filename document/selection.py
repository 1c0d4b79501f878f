"""The part of a page that the user's selector names."""

import turbohtml

from ..schemas.errors import WebglossError
from .outline import Outline, Passage


def check_selector(selector: str) -> str:
    try:
        turbohtml.parse("").select_one(selector)
    except ValueError as error:
        raise WebglossError(f"{error}. Write one such as #plans or table.prices") from None
    return selector


def selected(tree: turbohtml.Document, outline: Outline, selector: str) -> list[Passage]:
    """The visible blocks within the elements that match. An element inside a line brings the whole line."""
    matches = set(tree.select(selector))
    is_inside: list[bool] = []
    for element, parent in zip(outline.elements, outline.parents, strict=True):
        is_inside.append(element in matches or (parent < len(is_inside) and is_inside[parent]))
    return [passage for passage in outline.passages if is_inside[passage.holder]]
