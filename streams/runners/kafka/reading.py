"""Reading a topic for a user: `tail`, `consume` and `sync`."""

import logging
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from itertools import chain
from typing import Any

from kafka import KafkaConsumer
from kafka.errors import KafkaError
from kafka.structs import OffsetAndMetadata, TopicPartition

from ....schemas.topics import CURRENT
from ...storage.erasures import Erased
from ...storage.log import Message, Start
from .cluster import EARLIEST, Cluster, has_reached, poll_batch, records_until
from .erasing import ROLL_KEY, ErasureReader, is_erased
from .groups import Checkpoints
from .settings import KEYED

_COMMIT_SECONDS = 1
_CHECKPOINT_SECONDS = 60
_ANSWER_MS = 8000
# A reader may take as long as it likes over a record. Heartbeats, in a thread, show that it is alive.
_MEMBERSHIP = {"max_poll_interval_ms": 86_400_000, "session_timeout_ms": 10_000, "heartbeat_interval_ms": 1000}

logger = logging.getLogger(__name__)


def read_batches(
    cluster: Cluster, topic: str, *, start: Start, follow: bool, group: str | None, size: int
) -> Generator[list[Message], None, None]:
    """As `Topics.batches`."""
    name, partitions = cluster.settings.name(group) if group else None, cluster.partitions_of(topic)
    orders = ErasureReader(cluster)
    checkpoints = Checkpoints(cluster, name) if name else None
    if checkpoints:
        checkpoints.restore()
    options = _MEMBERSHIP | {"auto_offset_reset": "latest" if start == "end" else "earliest"}
    if name and follow:
        consumer = cluster.member(name, topic, **options)
    else:
        consumer = cluster.consumer(group_id=name, **options)
        consumer.assign(partitions)
    with closing(consumer):
        end = None if follow else cluster.offsets(partitions)
        if isinstance(start, int) and end:
            for partition, first in cluster.offsets(partitions, EARLIEST).items():
                consumer.seek(partition, max(first, end[partition] - start))
            newest = sorted(records_until(consumer, end), key=lambda record: record.timestamp)
            yield _messages(topic, newest, orders.erased())[-start:] if start else []
            return
        progress = _Progress(consumer, checkpoints)
        try:
            while end is None or not has_reached(consumer, end):
                polled = poll_batch(consumer, size)
                if polled or follow:
                    yield _messages(topic, chain(*polled.values()), orders.erased()) if polled else []
                progress.passed({partition: records[-1].offset + 1 for partition, records in polled.items()})
        finally:
            progress.finish(is_member=follow)


def _messages(topic: str, records: Iterable[Any], erased: Erased) -> list[Message]:
    """What a reader gets. An erased record that Kafka still has is left out, or on `current` is a tombstone."""
    messages = []
    for record in records:
        key = record.key.decode(errors="replace") if record.key else None
        value = b"" if (topic == CURRENT or topic not in KEYED) and is_erased(erased, record) else record.value or b""
        if value or topic in KEYED:  # `sync` must see every position on `current`
            messages.append(
                Message(topic, value, None if key == ROLL_KEY else key, record.partition, position=record.offset + 1)
            )
    return messages


class _Progress:
    """What a reader has dealt with, which is committed every second. With no group it is only dropped."""

    def __init__(self, consumer: KafkaConsumer, checkpoints: Checkpoints | None) -> None:
        self._consumer, self._checkpoints = consumer, checkpoints
        self._done: dict[TopicPartition, int] = {}
        self._committed_at = self._saved_at = time.monotonic()

    def passed(self, offsets: dict[TopicPartition, int]) -> None:
        self._done |= offsets
        if self._checkpoints and time.monotonic() - self._committed_at >= _COMMIT_SECONDS:
            self._commit(may_fail=True)
            if time.monotonic() - self._saved_at >= _CHECKPOINT_SECONDS:
                self._checkpoints.save()
                self._saved_at = time.monotonic()

    def finish(self, *, is_member: bool) -> None:
        if self._checkpoints:
            self._commit(may_fail=is_member)
            self._checkpoints.save()

    def _commit(self, *, may_fail: bool) -> None:
        ours = self._consumer.assignment()
        self._done = {partition: offset for partition, offset in self._done.items() if partition in ours}
        try:
            if self._done:
                offsets = {partition: OffsetAndMetadata(at, "", -1) for partition, at in self._done.items()}
                self._consumer.commit(offsets, timeout_ms=_ANSWER_MS)
            self._done = {}
        except KafkaError as error:
            if not may_fail:
                raise
            logger.debug("could not commit (%s): the partitions are moving, or the broker is away", error)
        self._committed_at = time.monotonic()
