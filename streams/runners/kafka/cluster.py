"""Our topics on a Kafka cluster, through kafka-python."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import cached_property
from typing import Any, cast

import msgspec
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError, TopicAlreadyExistsError, for_code
from kafka.partitioner import murmur2
from kafka.structs import OffsetAndMetadata, TopicPartition

from ....schemas import topics
from ....schemas.errors import WebglossError
from ...storage.log import Header, Message, Start
from .settings import MAX_MESSAGE_BYTES, KafkaSettings

# An unreachable broker must be reported within 15 seconds of the command's start.
_BOOTSTRAP_MS = 8000
_POLL_MS = 200
_LATEST, _EARLIEST = -1, -2
# As long as the producer goes on trying.
WORKER_PATIENCE_SECONDS = 120.0

INPUTS = {
    "crawler": (topics.SEEDS,),
    "filter": (topics.PAGES, topics.REQUEUED),
    "spot": (topics.TEXTS,),
    "annotate": (topics.SPOTS,),
    "sinks": (topics.PAGES, topics.TEXTS, topics.ANNOTATIONS, topics.DEAD_LETTERS, topics.SKIPS),
}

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
            self.partitions = self._ensure_topics()
        except (KafkaError, OSError, ValueError) as error:
            raise WebglossError(
                f"cannot reach Kafka at {settings.broker} ({error}): is it running? Check --broker and --kafka-config"
            ) from None

    def _ensure_topics(self) -> dict[str, int]:
        specs, present = self.settings.topic_specs(), set(self._admin.list_topics())
        if missing := [spec for spec in specs if spec.name not in present]:
            wanted = {
                spec.name: {
                    "num_partitions": spec.partitions,
                    "replication_factor": spec.replication,
                    "configs": spec.configs,
                }
                for spec in missing
            }
            for topic in self._admin.create_topics(wanted, raise_errors=False)["topics"]:
                # Another of our commands may have been first.
                if topic["error_code"] and (error := for_code(topic["error_code"])) is not TopicAlreadyExistsError:
                    raise WebglossError(
                        f"cannot create the topic {topic['name']} ({topic.get('error_message') or error.__name__}):"
                        " have it created as `webgloss topics` prints, or check --replication"
                    )
            self._admin.wait_for_topics(list(wanted), timeout_ms=60_000)
        described = self._admin.describe_topics([spec.name for spec in specs])
        counts = {topic["name"].removeprefix(self.settings.prefix): len(topic["partitions"]) for topic in described}
        if counts[topics.MODELS] != 1 or counts[topics.SEEDS] != counts[topics.FRONTIER]:
            raise WebglossError(
                "the topic `models` must have one partition, and `seeds` as many as `frontier`:"
                " create them as `webgloss topics` prints"
            )
        return counts

    def partitions_of(self, *names: str) -> list[TopicPartition]:
        return [TopicPartition(self.settings.name(name), n) for name in names for n in range(self.partitions[name])]

    def partition_of_site(self, site: str) -> int:
        """Where any client's default partitioner puts this key on `seeds`."""
        return (murmur2(site.encode()) & 0x7FFFFFFF) % self.partitions[topics.SEEDS]

    def consumer(self, **options: Any) -> KafkaConsumer:
        defaults = {"enable_auto_commit": False, "auto_offset_reset": "earliest", "fetch_max_wait_ms": _POLL_MS}
        limits = {"fetch_max_bytes": 4 * 1024 * 1024, "max_poll_records": 64, "metrics_enabled": False}
        return KafkaConsumer(**self.client_options | defaults | limits | options, allow_auto_create_topics=False)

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
        """Asked through the admin client: a consumer leaves out the partitions whose leader it does not know yet."""
        found = self._ask(self._admin.list_partition_offsets, dict.fromkeys(partitions, which))
        return {partition: at.offset for partition, at in found.items()}

    def _ask(self, question: Callable[[Any], Any], about: Any) -> Any:
        """A broker that is restarting, or so new that it has no group coordinator yet, answers a moment later."""
        deadline = time.monotonic() + self.patience
        while True:
            try:
                with self._lock:
                    return question(about)
            except KafkaError as error:
                if time.monotonic() > deadline:
                    raise
                logger.debug("Kafka gave no answer (%s): asking again", error)
                time.sleep(0.3)

    def publish(self, messages: Iterable[Message]) -> None:
        """Return once Kafka has acknowledged them all. That wait is the back-pressure: the producer has none."""
        with self._lock:
            producer = self._producer
        try:
            sent = [
                producer.send(
                    self.settings.name(message.topic), message.value, _key(message), partition=message.partition
                )
                for message in messages
            ]
            for future in sent:
                future.get()
        except KafkaError as error:
            raise WebglossError(
                f"Kafka at {self.settings.broker} did not take a record ({error}): check the broker,"
                " and the topics against `webgloss topics`, then run the command again"
            ) from None

    def answers(self) -> bool:
        try:
            with self._lock:
                return bool(self._admin.describe_cluster())
        except KafkaError:
            return False

    def count(self, topic: str) -> int:
        return sum(self.offsets(self.partitions_of(topic)).values())

    def lag(self) -> dict[str, int]:
        """How many records wait for each role."""
        partitions = self.partitions_of(*{topic for inputs in INPUTS.values() for topic in inputs})
        committed = self._ask(self._admin.list_group_offsets, [self.settings.group(role) for role in INPUTS])
        first, end = self.offsets(partitions, _EARLIEST), self.offsets(partitions)
        lag = {}
        for role, inputs in INPUTS.items():
            done = {partition: at.offset for partition, at in committed.get(self.settings.group(role), {}).items()}
            lag[role] = sum(max(0, end[p] - max(first[p], done.get(p, 0))) for p in self.partitions_of(*inputs))
        return lag

    def read(self, topic: str, *, start: Start, follow: bool, group: str | None) -> Generator[bytes, None, None]:
        """As `Log.read`. Followers in one group share the partitions."""
        reset = "latest" if start == "end" else "earliest"
        name = self.settings.name(group) if group else None
        with closing(self.consumer(group_id=name, auto_offset_reset=reset)) as consumer:
            partitions = self.partitions_of(topic)
            if group and follow:
                consumer.subscribe([self.settings.name(topic)])
            else:
                consumer.assign(partitions)
            end = None if follow else self.offsets(partitions)
            if isinstance(start, int) and end:
                for partition, first in self.offsets(partitions, _EARLIEST).items():
                    consumer.seek(partition, max(first, end[partition] - start))
                newest = sorted(records_until(consumer, end), key=lambda record: record.timestamp)
                yield from (record.value for record in deque(newest, start))
            else:
                yield from _values(consumer, end, commit=bool(group))


def log_partitions(change: str, partitions: Iterable[Any]) -> None:
    if numbers := sorted({partition.partition for partition in partitions}):
        logger.info("%s partitions %s", change, ", ".join(map(str, numbers)))


def _polls(consumer: KafkaConsumer, end: dict[TopicPartition, int] | None) -> Iterator[dict[TopicPartition, Any]]:
    while end is None or any((consumer.position(partition) or 0) < offset for partition, offset in end.items()):
        yield consumer.poll(_POLL_MS)


def records_until(consumer: KafkaConsumer, end: dict[TopicPartition, int] | None) -> Iterator[Any]:
    for polled in _polls(consumer, end):
        for records in polled.values():
            yield from records


def _values(consumer: KafkaConsumer, end: dict[TopicPartition, int] | None, *, commit: bool) -> Iterator[bytes]:
    done: dict[TopicPartition, OffsetAndMetadata] = {}
    try:
        for polled in _polls(consumer, end):
            for partition, records in polled.items():
                for record in records:
                    yield record.value or b""
                    done[partition] = OffsetAndMetadata(record.offset + 1, "", -1)
            if commit and done and end is None:
                consumer.commit_async(done)
                done = {}
    finally:
        if commit and done:
            consumer.commit(done, timeout_ms=_BOOTSTRAP_MS)


def _key(message: Message) -> bytes | None:
    if message.key is None and message.topic in (*topics.VERSION_TOPICS, topics.REQUEUED):
        return msgspec.json.decode(message.value, type=Header).url.encode()
    return message.key.encode() if message.key else None
