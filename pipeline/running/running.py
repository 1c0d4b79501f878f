"""What the commands need of a pipeline, whether it runs in their own process or on Kafka's workers."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from ...schemas.models import Model
from ...streams.storage.log import Version

Report = Callable[[int, int], None]
"""Told how many pages are done, and how many remain."""

Progress = Callable[[str], AbstractContextManager[Report]]
"""Shows that work of that name is under way."""

Tick = Callable[[int], None]
"""Lets the pipeline move on. It is told how many pages have been published so far."""


class Pipeline(Protocol):
    """The stages, the view and the sinks of one workspace."""

    def taking_pages(self, choose_model: Callable[[], None]) -> AbstractContextManager[Tick]:
        """A block in which to publish pages. The function that it gives must be called now and then."""
        ...

    def upgrade(self) -> None:
        """If the model in use is of older stage code, replay under ours, where that needs no word from the user."""

    def complete(self) -> None:
        """Return when no replay is outstanding, and readers see the result."""

    def drain(self) -> None:
        """Return when readers see all that has been published or asked for. It starts any worker that is missing."""

    def retry(self, versions: list[Version], model: Model) -> int:
        """Send versions through the stages again. Returns how many had a page to send."""
        ...
