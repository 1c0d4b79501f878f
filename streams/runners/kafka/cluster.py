"""Our topics on a Kafka cluster, through kafka-python."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import cached_property
from itertools import zip_longest
from typing import Any, cast

import msgspec
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError, MessageSizeTooLargeError, NoError, UnknownMemberIdError
from kafka.partitioner import murmur2
from kafka.structs import OffsetAndMetadata, TopicPartition

from ....schemas import topics
from ....schemas.errors import WebglossError
from ...storage.log import BATCH, BATCH_BYTES, Header, Message
from .poison import too_large_letter
from .settings import COMPACTION, KEYED, MAX_MESSAGE_BYTES, SINGLE_PARTITION, KafkaSettings
from .setup import checked_configs, ensure_topics, partition_counts

# An unreachable broker must be reported within 15 seconds of the command's start.
_BOOTSTRAP_MS = 8000
POLL_MS = 200
_RECORDS_PER_POLL = 4
_JOIN_MS = 2000
_LATEST, EARLIEST = -1, -2
# As long as the producer goes on trying.
WORKER_PATIENCE_SECONDS = 120.0

_ENVELOPE_BYTES = 64 * 1024
_ABOUT_VERSIONS = (*topics.VERSION_TOPICS, topics.REQUEUED)
_LAYOUT_KEY = "partitions"

logging.getLogger("kafka").addHandler(logging.NullHandler())
logger = logging.getLogger(__name__)


class Cluster:
    """A connection to Kafka. Connecting creates whichever of our topics are missing."""

    def __init__(self, settings: KafkaSettings) -> None:
        self.settings = settings
        self.client_options = settings.client_options()
        self._lock = threading.RLock()
        self.patience = 10.0
        """How many seconds of a broker's absence to sit out. Workers raise it."""
        try:
            # The type stubs that pyright has are those of kafka-python 2.
            self._admin = cast(Any, KafkaAdminClient)(**self.client_options, bootstrap_timeout_ms=_BOOTSTRAP_MS)
            self.id: str = self._admin.describe_cluster()["cluster_id"]
            self.partitions = ensure_topics(self._admin, settings)
            self._configs = checked_configs(self._admin, settings)
        except (KafkaError, OSError, ValueError) as error:
            raise WebglossError(
                f"cannot reach Kafka at {settings.broker} ({error}): is it running? Check --broker and --kafka-config"
            ) from None
        self._topics = {settings.name(topic): topic for topic in self.partitions}

    @property
    def largest_record(self) -> int:
        """In bytes, with room for its key and headers."""
        carrying = (topics.PAGES, topics.REQUEUED, topics.TEXTS, topics.SPOTS, topics.ANNOTATIONS, topics.CURRENT)
        limits = (self._configs.get(topic, {}).get("max.message.bytes") for topic in carrying)
        return min([MAX_MESSAGE_BYTES, *map(int, filter(None, limits))]) - _ENVELOPE_BYTES

    def is_compacted(self, topic: str) -> bool:
        """One whose settings we may not read is taken to be as `topics` prints it, here and in `seconds`."""
        return "compact" in self._configs.get(topic, {}).get("cleanup.policy", "compact")

    def seconds(self, topic: str, setting: str) -> float:
        return int(self._configs.get(topic, {}).get(setting, COMPACTION[setting])) / 1000

    def topic_of(self, name: str) -> str:
        """A topic's name less its prefix."""
        return self._topics[name]

    def partitions_of(self, *names: str) -> list[TopicPartition]:
        return [TopicPartition(self.settings.name(name), n) for name in names for n in range(self.partitions[name])]

    @cached_property
    def layout(self) -> dict[str, int]:
        """The number of partitions that each topic had when we first met it.

        We go on writing to just those, so that no URL and no site ever changes its partition.
        """
        first = next((value for key, value in self.checkpoints() if key == _LAYOUT_KEY), None)
        if first is None:
            self.publish([Message(topics.CHECKPOINTS, msgspec.json.encode(self.partitions), _LAYOUT_KEY, 0)])
        return self.partitions | (msgspec.json.decode(first, type=dict[str, int]) if first else {})

    def checkpoints(self) -> Iterator[tuple[str, bytes]]:
        for record in self.records(self.partitions_of(topics.CHECKPOINTS)[:1]):
            if record.key and record.value:
                yield record.key.decode(errors="replace"), record.value

    def records(self, partitions: list[TopicPartition]) -> Iterator[Any]:
        """All that the partitions hold now."""
        with closing(self.consumer(fetch_max_wait_ms=20)) as consumer:
            consumer.assign(partitions)
            yield from records_until(consumer, self.offsets(partitions))

    def partition_of(self, topic: str, key: str) -> int:
        """Where the Java client's partitioner puts the key."""
        return 0 if topic in SINGLE_PARTITION else (murmur2(key.encode()) & 0x7FFFFFFF) % self.layout[topic]

    def addressed(self, message: Message) -> Message:
        """The message with its key, its partition and, if its record has a model, that header.

        On most topics a record's key ends in a word of its own, so that compaction drops it only for its tombstone.
        """
        key, headers = message.key, message.headers
        if message.value and message.topic in _ABOUT_VERSIONS:
            header = message.about or msgspec.json.decode(message.value, type=Header)
            key, headers = header.url, {"model": header.model} if header.model else {}
        partition = self.partition_of(message.topic, key or "") if message.partition is None else message.partition
        if message.value and message.topic not in KEYED:
            key = f"{key or ''} {uuid.uuid4().hex[:16]}"
        return Message(message.topic, message.value, key, partition, headers)

    def consumer(self, **options: Any) -> KafkaConsumer:
        defaults = {"enable_auto_commit": False, "auto_offset_reset": "earliest", "fetch_max_wait_ms": POLL_MS}
        limits = {"fetch_max_bytes": 4 * 1024 * 1024, "max_poll_records": 64, "metrics_enabled": False}
        return KafkaConsumer(**self.client_options | defaults | limits | options, allow_auto_create_topics=False)

    def member(self, group: str, topic: str, listener: object = None, **options: Any) -> KafkaConsumer:
        """A consumer that shares the topic's partitions with the others of its group."""
        consumer: Any = self.consumer(group_id=group, **options)
        coordinator = consumer._coordinator
        join = coordinator.ensure_active_group

        # kafka-python 3.0 drops a join that ends between two polls. If only new metadata asked for that join, it never
        # tries again, and the member is left out of its group for good.
        def join_to_the_end(timeout_ms: float) -> bool:
            coordinator.request_rejoin()
            return join(max(timeout_ms, _JOIN_MS))

        coordinator.ensure_active_group = join_to_the_end
        consumer.subscribe([self.settings.name(topic)], listener=listener)
        return consumer

    @cached_property
    def _producer(self) -> KafkaProducer:
        return KafkaProducer(
            **self.client_options,
            compression_type="zstd",
            max_request_size=MAX_MESSAGE_BYTES,
            allow_auto_create_topics=False,
            metrics_enabled=False,
        )

    def offsets(self, partitions: list[TopicPartition], which: int = _LATEST) -> dict[TopicPartition, int]:
        """Each partition's end, or its start.

        The admin client is asked, since a consumer leaves out the partitions whose leader it does not know yet.
        """
        found = self.ask(lambda admin: admin.list_partition_offsets(dict.fromkeys(partitions, which)))
        return {partition: at.offset for partition, at in found.items()}

    def ask(self, question: Callable[[Any], Any]) -> Any:
        """Put a question to the admin client. A broker that is restarting, or is very new, answers a moment later."""
        deadline = time.monotonic() + self.patience
        while True:
            try:
                with self._lock:
                    return question(self._admin)
            except KafkaError as error:
                if time.monotonic() > deadline or isinstance(error, UnknownMemberIdError):
                    raise
                logger.debug("Kafka gave no answer (%s): asking again", error)
                time.sleep(0.3)

    def commit(self, group: str, offsets: dict[TopicPartition, OffsetAndMetadata]) -> None:
        """Set the offsets of a group that has no members."""

        def alter(admin: Any) -> None:
            for error in admin.alter_group_offsets(group, offsets).values():
                if error is not NoError:
                    raise error()

        self.ask(alter)

    def publish(self, messages: Iterable[Message]) -> list[Any]:
        """Send messages, and wait until Kafka has acknowledged them. The producer has no other back-pressure."""
        messages, sent = list(messages), []
        try:
            with suppress(MessageSizeTooLargeError):
                sent.extend(map(self._send, messages))
                return [future.get() for future in sent]
            self._close_producer()
            return [
                future.get() if future and future.succeeded() else self._send_alone(message)
                for message, future in zip_longest(messages, sent)
            ]
        except KafkaError as error:
            raise WebglossError(
                f"Kafka at {self.settings.broker} did not take a record ({error}): check the broker,"
                " and the topics against `webgloss topics`, then run the command again"
            ) from None

    def _send(self, message: Message) -> Any:
        with self._lock:
            producer, m = self._producer, self.addressed(message)
        return producer.send(self.settings.name(m.topic), m.value or None, key_of(m), headers_of(m), m.partition)

    def _send_alone(self, message: Message) -> Any:
        """Send a record that may be too large. One about a page is then replaced by a dead letter."""
        with self._lock:
            try:
                return self._send(message).get()
            except MessageSizeTooLargeError:
                self._close_producer()
                if message.topic not in _ABOUT_VERSIONS:
                    raise
            logger.warning("Kafka takes no record of %s bytes: its page is a dead letter.", f"{len(message.value):,}")
            return self._send(too_large_letter("filter", message)).get()

    def _close_producer(self) -> None:
        """A producer fails all further records once the broker has refused one for its size."""
        with self._lock:
            self._producer.close(timeout=1)
            del self._producer

    def partitions_now(self) -> dict[str, int] | None:
        """How many partitions each topic has now. None if the broker does not answer."""
        try:
            with self._lock:
                return partition_counts(self._admin, self.settings, list(self.partitions))
        except KafkaError:
            return None

    def count(self, topic: str) -> int:
        return sum(self.offsets(self.partitions_of(topic)).values())


def key_of(message: Message) -> bytes | None:
    return None if message.key is None else message.key.encode()


def headers_of(message: Message) -> list[tuple[str, bytes]]:
    return [(name, value.encode()) for name, value in message.headers.items()]


def log_partitions(change: str, partitions: Iterable[Any]) -> None:
    if numbers := sorted({partition.partition for partition in partitions}):
        logger.info("%s partitions %s", change, ", ".join(map(str, numbers)))


def has_reached(consumer: KafkaConsumer, end: dict[TopicPartition, int]) -> bool:
    return all((consumer.position(partition) or 0) >= offset for partition, offset in end.items())


def poll_batch(consumer: KafkaConsumer, most: int) -> dict[TopicPartition, list[Any]]:
    """Up to `most` records, or about `BATCH_BYTES`. The consumer's own limit counts them before they are unpacked."""
    batch: dict[TopicPartition, list[Any]] = {}
    size = 0
    while (
        most and size < BATCH_BYTES and (more := consumer.poll(0 if batch else POLL_MS, min(most, _RECORDS_PER_POLL)))
    ):
        for partition, records in more.items():
            batch.setdefault(partition, []).extend(records)
            most, size = most - len(records), size + sum(len(record.value or b"") for record in records)
    return batch


def records_until(consumer: KafkaConsumer, end: dict[TopicPartition, int]) -> Iterator[Any]:
    while not has_reached(consumer, end):
        for records in poll_batch(consumer, BATCH).values():
            yield from records
