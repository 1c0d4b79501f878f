"""What the user watches of a page: the part that a selector names, less what patterns ignore."""

import re
from collections.abc import Iterable

import turbohtml

from ..schemas.errors import WebglossError
from .outline import Passage, outline_of


def check_selector(selector: str) -> str:
    try:
        turbohtml.parse("").select_one(selector)
    except ValueError as error:
        raise WebglossError(f"{error}. Write one such as #plans or table.prices") from None
    return selector


def selected(tree: turbohtml.Document | None, selector: str | None) -> list[Passage]:
    """The visible text within the elements that match."""
    if tree is None or not selector:
        return []
    return outline_of(tree, {node for element in tree.select(selector) for node in element.descendants}).passages


def unignored(line: str, patterns: Iterable[str]) -> str:
    for pattern in patterns:
        line = re.sub(pattern, "", line).strip()
    return line
