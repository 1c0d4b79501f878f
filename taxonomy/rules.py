"""The user's rules for a concept: words that it requires or excludes, for one label or all, and its own sites."""

import re
from collections.abc import Iterable, Sequence

from .drafts import Cells
from .formats.cells import items

_SITE = re.compile(
    r"(?:https?://)?(?:www\.|\*\.)?((?:[\w-]+\.)+[^\W_]{2,}|localhost|[\d.]{7,})(?::\d+)?(/[^\s?#]*)?\S*"
)


def phrases_by_cell(cells: Sequence[str]) -> Cells:
    # Several cells are a list already, so the commas in each of them are text.
    return tuple(items([cell, ""][: len(cells)]) for cell in cells)


def bound_label(rule: str, labels: Iterable[str]) -> tuple[str, str]:
    """The label and the phrase of "Go: compiler". The label is "" for a rule that holds for all `labels`."""
    named = (label for label in labels if rule[: len(label) + 1].casefold() == f"{label}:".casefold())
    label = max(named, key=len, default="")
    return (label, rule[len(label) + 1 :].strip()) if label else ("", rule)


def bind(cells: Cells, labels: Sequence[str]) -> list[str]:
    """Each rule with its own label in front: in "Go: programming|compiler", the label holds to the end of the cell."""
    rules = []
    for cell in cells:
        bound = ""
        for rule in cell:
            label, phrase = bound_label(rule, labels)
            bound = label or bound
            if phrase:
                rules.append(f"{bound}: {phrase}" if bound else phrase)
    return rules


def site_of_rule(cell: str) -> str | None:
    """A host without "www.", and its path if it has one. None if the cell is no address."""
    address = _SITE.fullmatch(cell.strip().lower())
    return address[1] + (address[2] or "").rstrip("/") if address else None
