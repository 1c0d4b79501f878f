"""What the embedded and the Kafka runner have in common."""

from collections.abc import Callable, Collection, Generator, Iterable, Sequence
from contextlib import closing
from itertools import chain
from typing import NamedTuple, Protocol

import msgspec

from ...schemas.changes import Tombstone
from ...schemas.topics import CURRENT
from ..models.registry import Registry
from ..storage.erasures import Erased
from ..storage.log import BATCH, Message, Packed, Start

UNSENT_JUDGMENTS = "unsent-judgments"
"""A setting: the keys of the judgments that an upgrade has put in the log, and that Kafka may lack."""

_READ_AHEAD = 32


class Span(NamedTuple):
    """Where the target of a feed may stand in a partition: from what its group has `passed` to the `end`.

    A workspace can be copied, and each copy then has its own history. So it also knows which `stamps` are its own.
    """

    passed: int
    end: int
    stamps: Collection[str] | None = None

    def has_stamp(self, stamp: str) -> bool:
        return self.stamps is None or stamp in self.stamps


class Topics(Protocol):
    """Where a workspace's records are published and read. `broker` is None on the embedded runner."""

    broker: str | None

    @property
    def largest_record(self) -> int | None:
        """In bytes, where there is a limit."""

    def publish(self, messages: Iterable[Message]) -> None:
        """Return once the messages are safe."""

    def publish_and_keep(self, pages: Sequence[Packed]) -> None:
        """Publish pages and skips, and have them in the workspace's own log too."""

    def batches(
        self, topic: str, *, start: Start = "beginning", follow: bool, group: str | None, size: int = BATCH
    ) -> Generator[list[Message], None, None]:
        """A topic's messages, in batches that end at `size` messages or at about `BATCH_BYTES`.

        A follower gets empty batches while there are none. A group's position passes a batch only once the reader has
        come back for the next. On Kafka the followers of one group share the partitions.
        """
        ...

    def feed(self, group: str, target: str, *, follow: bool) -> Generator[list[Message], None, None]:
        """`current` in batches, for a group whose members all write one `target`: no two have one URL at a time."""
        ...

    def spans(self, group: str) -> dict[int, Span]:
        """For each partition of a feed, where its target may stand."""
        ...

    def new_stamp(self, group: str, held: Collection[str]) -> str:
        """A stamp for the next batch of a feed, whose target has the stamps `held`."""
        ...

    def identity(self) -> str:
        """An id that is the same for all workspaces on these topics, and for no other."""
        ...

    def erased(self, *, refresh: bool = False) -> Erased:
        """The erasures as they are now or, without `refresh`, as the workspace last heard them."""
        ...

    def copy(self, *names: str) -> None:
        """Bring some small topics up to date in the workspace's own log."""

    def count(self, topic: str) -> int: ...

    def order_crawlers(self, order: bytes) -> Callable[[], bool]:
        """Send an order to each crawler worker, if any were seeded. Returns a test of whether all have taken it."""
        ...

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
        for message in (each for each in chain.from_iterable(found) if each.key or each.value):
            is_tombstone = topic == CURRENT and not message.value
            yield msgspec.json.encode(Tombstone(message.key or "")) if is_tombstone else message.value
