"""What the embedded and the Kafka runner have in common."""

from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, closing
from itertools import chain
from typing import Protocol

import msgspec

from ...schemas.changes import Tombstone
from ...schemas.models import Model
from ...schemas.topics import CURRENT
from ..models.registry import Registry
from ..storage.erasures import Erased
from ..storage.log import BATCH, Message, Start, Version
from .jobs import Pool

_READ_AHEAD = 32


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

    def batches(
        self, topic: str, *, start: Start = "beginning", follow: bool, group: str | None, size: int = BATCH
    ) -> Generator[list[Message], None, None]:
        """A topic's messages, up to `size` at a time. A follower gets empty batches while there are none.

        A group's position passes a batch only once the reader has come back for the next. On Kafka the followers of
        one group share the partitions.
        """
        ...

    def erased(self) -> Erased:
        """What may not come back, as of the last call of `registry`."""
        ...

    def copy(self, *names: str) -> None:
        """Bring some small topics up to date in the workspace's own log."""

    def count(self, topic: str) -> int: ...

    def lag(self) -> dict[str, int]:
        """How many records wait for each role."""
        ...

    def remaining(self, registry: Registry) -> int | None:
        """How many versions the requested replay has still to do. None while that is unknown."""

    def workers(self) -> dict[str, int] | None:
        """How many live workers each role has. None on the embedded runner, which needs none."""

    def registry(self) -> Registry:
        """The models as the topic has them now. `Registry.read(log)` gives what the workspace last heard."""
        ...

    def stages(self, pool: Pool) -> AbstractContextManager[StageRunner]: ...


def read(
    batches: Callable[..., Generator[list[Message], None, None]],
    topic: str,
    *,
    start: Start = "beginning",
    follow: bool = False,
    group: str | None = None,
) -> Generator[bytes, None, None]:
    """Each record's JSON from a runner's `batches`."""
    with closing(batches(topic, start=start, follow=follow, group=group, size=1 if group else _READ_AHEAD)) as found:
        for message in chain.from_iterable(found):
            is_tombstone = topic == CURRENT and not message.value
            yield msgspec.json.encode(Tombstone(message.key or "")) if is_tombstone else message.value
