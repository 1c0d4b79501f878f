"""What the commands that take a search share."""

from collections import Counter
from typing import TYPE_CHECKING

from .output import say

if TYPE_CHECKING:
    from ..pipeline.workspace import Workspace
    from ..sinks.search.reading import Reading


def read_query(workspace: "Workspace", query: str | None) -> "Reading | None":
    """Says how it was read, where there is doubt."""
    if query is None:
        return None
    from ..sinks.search.entities import Mentioned
    from ..sinks.search.reading import Reading

    explain(reading := Reading(query, Mentioned(workspace.archive)))
    return reading


def explain(reading: "Reading") -> None:
    for note in reading.notes:
        say(str(note))
    for name, count in Counter(each.name for each in reading.named).items():
        if count > 1:
            say(f"{name} stands for {', '.join(f'{e.label} <{e.iri}>' for e in reading.named if e.name == name)}.")
