"""`webgloss.open_workspace`: reading a workspace from Python."""

import os
import sys
import warnings
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from .defaults import DEFAULT_WORKSPACE

if TYPE_CHECKING:
    import rdflib

    from ..sinks.search.searcher import Searcher
    from .workspace import Workspace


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
        for name in results.unknown:
            warnings.warn(f"The taxonomy has nothing called {name}.", stacklevel=2)
        return _plain(results.hits)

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


def _plain(value: Any) -> Any:
    """As JSON has it: lists for tuples, and strings for times."""
    return msgspec.json.decode(msgspec.json.encode(value))
