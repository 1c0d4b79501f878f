"""Copying topics into the workspace's log, where every reader finds them as on the embedded runner."""

from collections.abc import Iterator
from typing import Any

import msgspec
from kafka.structs import OffsetAndMetadata

from ....schemas import topics
from ....schemas.records import read_record
from ...storage.log import Log, Message
from .cluster import Cluster
from .poison import poison_letter

_POLL_MS = 200


class TopicCopier:
    """A consumer that copies topics into a log.

    The offsets are stored with the records, in one transaction, so a new workspace starts at the beginning.
    """

    def __init__(self, cluster: Cluster, log: Log, names: tuple[str, ...], **options: Any) -> None:
        self._cluster, self._log = cluster, log
        self._prefix = cluster.settings.prefix
        self._consumer = cluster.consumer(**options)
        self._partitions = cluster.partitions_of(*names)
        self._consumer.assign(self._partitions)
        for partition in self._partitions:
            offset = log.cursor(f"kafka:{partition.partition}", partition.topic)
            if offset is None:
                self._consumer.seek_to_beginning(partition)
            else:
                self._consumer.seek(partition, offset)

    def catch_up(self) -> Iterator[int]:
        """Copy all that the topics hold now, and say after each batch how many records it had."""
        end = self._cluster.offsets(self._partitions)
        while any((self._consumer.position(partition) or 0) < offset for partition, offset in end.items()):
            yield self.copy_batch()

    def copy_batch(self) -> int:
        batches = self._consumer.poll(_POLL_MS)
        if batches:
            with self._log.database.transaction():
                for partition, records in batches.items():
                    # Another process of this workspace may have copied them meanwhile.
                    reached = self._log.cursor(f"kafka:{partition.partition}", partition.topic) or 0
                    self._log.publish(each for r in records if r.offset >= reached for each in self._checked(r))
                    reached = max(reached, records[-1].offset + 1)
                    self._log.advance(f"kafka:{partition.partition}", partition.topic, reached)
        return sum(map(len, batches.values()))

    def report_progress(self) -> None:
        """The group's offsets serve only to show the lag."""
        positions = {partition: self._consumer.position(partition) for partition in self._partitions}
        self._consumer.commit_async({p: OffsetAndMetadata(at, "", -1) for p, at in positions.items() if at is not None})

    def _checked(self, record: Any) -> list[Message]:
        topic, value = record.topic.removeprefix(self._prefix), record.value or b""
        try:
            read_record(value, topics.RECORD_TYPES[topic])
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            if topic in (topics.PAGES, topics.TEXTS):
                return []  # the stage that reads this topic files the dead letter
            return [
                poison_letter("sinks", record.topic, record.partition, record.offset, record.timestamp / 1000, error)
            ]
        return [Message(topic, value)]
