"""Asking what the web has changed: in a span of time, or since a group last looked."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from ..schemas.errors import WebglossError
from ..schemas.timestamps import to_micros
from ..sinks.view.bookmarks import Bookmark
from ..sinks.view.changes import VersionPair, changes_among, fetched_between
from .workspace import Workspace

if TYPE_CHECKING:
    from ..sinks.search.reading import Reading


@dataclass(frozen=True)
class ChangeFilter:
    """Which changes are wanted: by the time of their fetch, and by a search that the page matches before or after."""

    since: datetime | None = None
    until: datetime | None = None
    search: "Reading | None" = None

    def __post_init__(self) -> None:
        if self.since and self.until and self.since > self.until:
            raise WebglossError("the span of time ends before it begins: swap since and until")


def changes(
    workspace: Workspace, wanted: ChangeFilter, *, newest_first: bool = False
) -> Generator[VersionPair, None, None]:
    """The wanted changes, from one state of the workspace, which is held until the iterator ends or is closed."""
    archive = workspace.archive
    with archive.database.snapshot():
        versions = fetched_between(archive, wanted.since, wanted.until, newest_first=newest_first)
        yield from changes_among(archive, versions, wanted.search and wanted.search.matches)


def changes_after(workspace: Workspace, position: int) -> Iterator[VersionPair]:
    """The changes of the pages that were stored after the log stood at `position`."""
    with workspace.archive.database.snapshot():
        yield from changes_among(workspace.archive, Bookmark(position).unseen(workspace.log))


@contextmanager
def unseen_changes(workspace: Workspace, wanted: ChangeFilter, group: str) -> Iterator[Iterator[VersionPair]]:
    """The changes that the group has not been given. Its place moves on only if the block ends without an error."""
    if wanted.until:
        raise WebglossError("a group would never see what is after --until: leave out one of the two")
    if workspace.storage.is_read_only:
        raise WebglossError(f"a group's place is kept in {workspace.path}, which is read-only: use --since instead")
    archive, log, settings, name = workspace.archive, workspace.log, workspace.storage.settings, f"changes:{group}"
    with archive.database.snapshot():
        bookmark = settings.get(name, Bookmark) or Bookmark()
        versions = (v for v in bookmark.unseen(log) if not wanted.since or v.fetched_at >= to_micros(wanted.since))
        yield changes_among(archive, versions, wanted.search and wanted.search.matches)
        bookmark = bookmark.moved_to_end(log)
    settings.set(name, bookmark)
