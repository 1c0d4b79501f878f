"""What `sync` needs of a sink that is outside the workspace."""

from typing import Literal, Protocol

from ...schemas.errors import WebglossError
from ..sink import Sink

Note = Literal["filling", "taxonomy"]


class TargetDown(WebglossError):
    """The target fails for a cause that may pass."""


class Target(Sink, Protocol):
    """A sink that others may empty at any time, and that several copies of `sync` write at once.

    So what is known about its contents is noted in the target itself.
    """

    def note(self, name: Note) -> str | None:
        """A note's value. None if it was never set, or if the target has been emptied since."""
        ...

    def set_note(self, name: Note, value: str) -> None:
        """Store a note. It is saved no sooner than all that came before it, and at the latest by the next `commit`."""

    def clear(self) -> None:
        """Remove our notes and pages, and make what a new target lacks."""

    def tidy(self, *, leaving: bool) -> None:
        """Do what can wait until there is nothing to write."""
