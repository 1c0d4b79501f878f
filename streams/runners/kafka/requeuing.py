"""Sending stored versions to the stages' workers, and carrying records over to a new model."""

import msgspec
from kafka.structs import TopicPartition
from msgspec import structs

from ....schemas import topics
from ....schemas.models import Model
from ...storage.log import Header, Log, Message, Version, in_batches
from ...storage.removal import Removal
from ..jobs import resumed, sources
from .cluster import POLL_MS, Cluster

_READ_ON_RECORDS = 100


class KafkaRequeuer:
    """A `Requeuer` that sends to Kafka's workers, from a log that holds its pages and texts."""

    def __init__(self, cluster: Cluster, log: Log) -> None:
        self._cluster, self._log = cluster, log

    def requeue(self, versions: list[Version], model: Model) -> list[Version]:
        sent: list[Version] = []
        found = ((version, message) for version in versions if (message := self._message(version, model)))
        for batch in in_batches(found, lambda each: len(each[1].value)):
            self._cluster.publish(message for _, message in batch)
            sent += (version for version, _ in batch)
        return sent

    def carry_over(self, versions: list[Version], old: Model, new: Model) -> None:
        """Repeat the records on `annotations`. `spots` gets none, since the annotate workers would take it for work."""
        records = (self._log.record(topics.ANNOTATIONS, version, old.id) for version in versions)
        messages = (Message.of(topics.ANNOTATIONS, structs.replace(each, model=new.id)) for each in records)
        for batch in in_batches(messages, lambda message: len(message.value)):
            self._cluster.publish(batch)

    def _message(self, version: Version, model: Model) -> Message | None:
        """A page or a text that names the one model under which it is to run."""
        for topic, position in sources(self._log, version, model):
            if value := self._value(topic, position):
                record = structs.replace(self._log.decode(topic, value), model=model.id)
                if topic == topics.PAGES:
                    return Message.of(topics.REQUEUED, record)
                return Message.of(topic, resumed(self._log, version, model, record))
        return None

    def _value(self, topic: str, position: int) -> bytes | None:
        return self._log.value_at(position)


class Pointer(Header, frozen=True, kw_only=True):
    """What a partition's log keeps of a page or a text: the offset at which Kafka has it."""

    offset: int


class Fetcher:
    """A consumer that reads single records. It is quick when their offsets rise."""

    def __init__(self, cluster: Cluster) -> None:
        self._consumer = cluster.consumer(fetch_max_wait_ms=20, max_poll_records=1)

    def value_at(self, partition: TopicPartition, offset: int) -> bytes | None:
        """The value of the record at an offset. None if it has expired."""
        consumer = self._consumer
        if consumer.assignment() != {partition}:
            consumer.assign([partition])
            consumer.seek(partition, offset)
        elif not 0 <= offset - (consumer.position(partition) or 0) < _READ_ON_RECORDS:
            consumer.seek(partition, offset)
        while (consumer.position(partition) or 0) <= offset:
            for record in consumer.poll(POLL_MS).get(partition, ()):
                if record.offset == offset:
                    return record.value
        return None


class PartitionRequeuer(KafkaRequeuer):
    """A `Requeuer` for a partition's log, which holds only pointers to pages and texts."""

    def __init__(self, cluster: Cluster, log: Log, fetcher: Fetcher, partition: int) -> None:
        super().__init__(cluster, log)
        self._fetcher, self._partition = fetcher, partition

    def _value(self, topic: str, position: int) -> bytes | None:
        pointer = msgspec.json.decode(self._log.value_at(position), type=Pointer)
        value = self._fetcher.value_at(self._cluster.partitions_of(topic)[self._partition], pointer.offset)
        if value is None:
            Removal({position}).carry_out(self._log)  # to make room for the text that is made anew
        return value
