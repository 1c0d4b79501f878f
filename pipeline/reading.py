"""`webgloss.open_workspace`: reading a workspace from Python."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from ..schemas.limits import DEFAULT_WORKSPACE
from ..schemas.timestamps import now, parse_moment

if TYPE_CHECKING:
    import rdflib

    from ..sinks.search.searcher import Searcher
    from .workspace import Workspace

Moment = str | date | timedelta


class WorkspaceReader:
    """A workspace's current view. Each call reads it afresh, and none waits for a writer."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace

    def records(self) -> Iterator[dict[str, Any]]:
        """Each page's record, in the order of the URLs."""
        return map(_plain, self._workspace.archive.view())

    def search(self, query: str) -> list[dict[str, Any]]:
        """All the hits, best first, as `webgloss search --json` gives them."""
        results = self._searcher.search(query, limit=sys.maxsize - 1)
        _warn(results.notes)
        return _plain(results.hits)

    def changes(
        self, since: Moment | None = None, until: Moment | None = None, query: str | None = None
    ) -> list[dict[str, Any]]:
        """The pages that are new, changed or gone, oldest first, as `webgloss changes --json` gives them."""
        from ..sinks.search.entities import Mentioned
        from ..sinks.search.reading import Reading
        from .changes import ChangeFilter, changes

        search = None if query is None else Reading(query, Mentioned(self._workspace.archive))
        _warn(search.notes if search else [])
        wanted = ChangeFilter(_moment(since), _moment(until, end_of_day=True), search)
        return [_plain(comparison.change()) for comparison in changes(self._workspace, wanted)]

    def graph(self) -> "rdflib.Graph":
        """The statements of `webgloss export --format turtle`, in memory."""
        from io import BytesIO

        from rdflib import Graph

        from ..sinks.exports.rdf import write_turtle

        write_turtle(self._workspace.archive.view(), turtle := BytesIO())
        return Graph(bind_namespaces="core").parse(data=turtle.getvalue(), format="turtle")

    @cached_property
    def _searcher(self) -> "Searcher":
        from ..sinks.search.searcher import Searcher

        return Searcher(self._workspace.archive)

    def __repr__(self) -> str:
        return f"<webgloss workspace {self._workspace.path}>"


def open_workspace(path: str | os.PathLike[str] = DEFAULT_WORKSPACE) -> WorkspaceReader:
    """Open a workspace for reading."""
    from .status import check_view
    from .workspace import Workspace

    check_view(workspace := Workspace(Path(path)))
    return WorkspaceReader(workspace)


def _moment(value: Moment | None, *, end_of_day: bool = False) -> datetime | None:
    if isinstance(value, timedelta):
        return now() - value
    return None if value is None else parse_moment(str(value), end_of_day=end_of_day)


def _warn(notes: Iterable[object]) -> None:
    for note in notes:
        warnings.warn(str(note), stacklevel=3)


def _plain(value: Any) -> Any:
    """As JSON has it: lists for tuples, and strings for times."""
    return msgspec.json.decode(msgspec.json.encode(value))
