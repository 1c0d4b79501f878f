"""Copying partitions into a log, where every reader finds them as on the embedded runner."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from kafka.structs import TopicPartition

from ....schemas import topics
from ....schemas.timestamps import now, to_micros
from ...storage.backlog import EXPIRED
from ...storage.log import BATCH, Message
from ...storage.storage import Storage
from .cluster import EARLIEST, Cluster, poll_batch

Convert = Callable[[Any], list[Message]]
"""What the log gets for one of Kafka's records. It is called inside the transaction."""

logger = logging.getLogger(__name__)


def copied_until(storage: Storage, partition: TopicPartition) -> int:
    return storage.log.cursor(f"kafka:{partition.partition}", partition.topic) or 0


def note_copied(storage: Storage, partition: TopicPartition, offset: int) -> None:
    storage.log.advance(f"kafka:{partition.partition}", partition.topic, offset)


class TopicCopier:
    """A consumer that copies records into logs.

    The offsets are stored with the records, in one transaction, so a new log starts at the beginning.
    """

    def __init__(self, cluster: Cluster, convert: Convert) -> None:
        self._cluster, self._convert = cluster, convert
        self._consumer = cluster.consumer(fetch_max_wait_ms=20)

    def catch_up(self, logs: Mapping[TopicPartition, Storage]) -> Iterator[int]:
        """Copy all that the partitions hold now, and say after each batch how many records it had."""
        end = self._cluster.offsets(list(logs)) if logs else {}
        behind = {p: at for p, storage in logs.items() if (at := copied_until(storage, p)) < end[p]}
        if behind:
            self._consumer.assign(list(behind))
            self._consumer.resume(*behind)
        for partition, at in behind.items():
            self._consumer.seek(partition, at)
        while behind:
            polled = poll_batch(self._consumer, BATCH)
            for partition in list(behind):
                position = self._consumer.position(partition)
                if position is not None and position != behind[partition]:
                    self.store(logs[partition], partition, polled.get(partition, ()), position)
                    behind[partition] = position
                if behind[partition] >= end[partition]:
                    self._consumer.pause(partition)
                    del behind[partition]
            yield sum(map(len, polled.values()))

    def store(self, storage: Storage, partition: TopicPartition, records: Sequence[Any], position: int) -> None:
        """Add `records` to the log: all that the partition has between what was copied and `position`."""
        with storage.database.transaction():
            # Another process of this workspace may have copied them meanwhile.
            reached = copied_until(storage, partition)
            if (records[0].offset if records else position) > reached:
                self._note_gap(storage, partition, reached)
            storage.log.publish(each for r in records if r.offset >= reached for each in self._convert(r))
            note_copied(storage, partition, max(reached, position))

    def _note_gap(self, storage: Storage, partition: TopicPartition, reached: int) -> None:
        if self._cluster.topic_of(partition.topic) not in (topics.TEXTS, topics.ANNOTATIONS):
            return
        if (first := self._cluster.offsets([partition], EARLIEST)[partition]) > reached:
            logger.warning(
                "%s records of %s, partition %s, expired before they were read: their pages will be annotated again",
                f"{first - reached:,}",
                *partition,
            )
            storage.settings.set(EXPIRED, to_micros(now()))
