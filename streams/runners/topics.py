"""What the embedded and the Kafka runner have in common."""

from collections.abc import Generator, Iterable
from contextlib import AbstractContextManager
from typing import Protocol

from ...schemas.models import Model
from ..models.registry import Registry
from ..storage.log import Message, Start, Version
from .jobs import Pool


class StageRunner(Protocol):
    """A way for stored versions through the stages. `done` counts those that this process has finished."""

    done: int

    def requeue(self, versions: list[Version], model: Model) -> list[Version]:
        """Returns those that it could send."""
        ...

    def remaining(self) -> int:
        """How many this process still has to finish."""
        ...


class Topics(Protocol):
    """Where a workspace's records are published and read. `broker` is None on the embedded runner."""

    broker: str | None

    def publish(self, messages: Iterable[Message], *, keep: bool = False) -> None:
        """Return once the messages are safe. With `keep` they are then in the workspace's own log too."""

    def read(self, topic: str, *, start: Start, follow: bool, group: str | None) -> Generator[bytes, None, None]:
        """A group's position passes a record only once the reader has come back for the next."""
        ...

    def count(self, topic: str) -> int: ...

    def lag(self) -> dict[str, int]:
        """How many records wait for each role."""
        ...

    def registry(self) -> Registry:
        """The models as the topic has them now. `Registry.read(log)` gives what the workspace last heard."""
        ...

    def stages(self, pool: Pool) -> AbstractContextManager[StageRunner]: ...
