"""What `sync` needs of a sink that is outside the workspace."""

from collections.abc import Collection, Mapping
from typing import Protocol

from ...schemas.errors import WebglossError
from ..sink import Sink

FILLING = "filling"
"""The note without which a target counts as empty."""
ALTERED = "altered"
"""A note that a target has if it finds that someone else has deleted, added or restored pages."""

Notes = Mapping[str, str]
NO_NOTES: Notes = {}


class TargetDown(WebglossError):
    """The target fails for a cause that may pass."""


class Overtaken(Exception):
    """Someone has changed the notes on which a commit depended. If it `has_written`, it may have undone their work."""

    def __init__(self, *, has_written: bool) -> None:
        self.has_written = has_written


class Target(Sink, Protocol):
    """A sink that others may empty or restore at any time, and that several copies of `sync` write at once.

    So what is known about its contents is noted in the target itself.
    """

    needs_taxonomy: bool
    """Whether it writes pages with the taxonomy's help. If so, each copy is given that, whatever the target holds."""

    def notes(self, names: Collection[str]) -> Notes:
        """The notes' values, empty where there is none. A target that has been emptied has none."""
        ...

    def commit(self, notes: Notes = NO_NOTES, held: Notes = NO_NOTES) -> None:
        """Save all changes and then the `notes`, for as long as the target has the notes `held`."""

    def clear(self) -> None:
        """Remove the filling and its pages, and make what a new target lacks."""

    def tidy(self, *, leaving: bool) -> None:
        """Do what can wait until there is nothing to write. Once `leaving`, nothing that was removed is left."""


def check_notes(target: Target, held: Notes, *, has_written: bool) -> None:
    if held and target.notes(held) != held:
        raise Overtaken(has_written=has_written)
