"""What the commands that take a search share."""

from collections import Counter
from typing import TYPE_CHECKING

from .output import say

if TYPE_CHECKING:
    from ..pipeline.workspace import Workspace
    from ..sinks.search.reading import NamedEntity, Reading
    from ..sinks.search.syntax import Note


def read_query(workspace: "Workspace", query: str | None, *, quietly: bool = False) -> "Reading | None":
    """Read a query and tell the user how it was read; `quietly`, only where there is doubt."""
    if query is None:
        return None
    from ..sinks.search.entities import Mentioned
    from ..sinks.search.reading import Reading

    reading = Reading(query, Mentioned(workspace.archive))
    explain(reading.notes, [] if quietly else reading.named)
    return reading


def explain(notes: "list[Note]", named: "list[NamedEntity]") -> None:
    for note in notes:
        say(str(note))
    for name, count in Counter(each.name for each in named).items():
        if count > 1:
            say(f"{name} stands for {', '.join(f'{each.label} <{each.iri}>' for each in named if each.name == name)}.")
