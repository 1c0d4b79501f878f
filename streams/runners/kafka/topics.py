"""A workspace's topics on Kafka."""

import threading
from collections.abc import Generator, Iterable
from contextlib import nullcontext
from functools import cached_property
from typing import Any

import msgspec
from kafka.structs import TopicPartition

from ....schemas import topics
from ....schemas.changes import Erasure
from ....schemas.errors import WebglossError
from ....schemas.linking import Judgment
from ....schemas.models import Model, ModelEvent
from ....schemas.records import read_record
from ...models.registry import Registry
from ...storage.erasures import Erased
from ...storage.log import BATCH, Message, Start, Version
from ...storage.storage import Storage
from ..jobs import INPUT_TOPIC, Pool, job_for
from . import groups
from .cluster import Cluster
from .copying import TopicCopier
from .poison import UNREADABLE, poison_letter
from .progress import read_progress, remaining
from .reading import read_batches
from .settings import KafkaSettings

SINKS_ID = "sinks-id"

_CLUSTER_SETTING = "kafka-cluster"
_REQUEUE_BATCH = 32


class KafkaTopics:
    """A cluster, with the workspace whose log holds a copy of its models and erasures. It connects on first use."""

    def __init__(self, storage: Storage, settings: KafkaSettings) -> None:
        self.storage = storage
        self.settings = settings
        self.broker: str | None = settings.broker
        self._copying = threading.Lock()
        self._erased = 0, Erased(())

    @cached_property
    def cluster(self) -> Cluster:
        cluster = Cluster(self.settings)
        known = self.storage.settings.get(_CLUSTER_SETTING, str)
        if known is None:
            self.storage.settings.set(_CLUSTER_SETTING, cluster.id)
        elif known != cluster.id:
            raise WebglossError(
                f"the workspace in {self.storage.path} follows another Kafka cluster than the one at {self.broker}:"
                " use another --workspace"
            )
        return cluster

    def publish(self, messages: Iterable[Message], *, keep: bool = False) -> None:
        messages = list(messages)
        if self.settings.pages_from is not None and any(message.topic == topics.PAGES for message in messages):
            raise WebglossError(
                f"this workspace reads another team's pages ({self.settings.name(topics.PAGES)}), and adds none:"
                " crawl or ingest with that team's --topic-prefix, in another --workspace"
            )
        self.cluster.publish(messages)
        if keep:
            self.storage.log.publish(messages)

    def batches(
        self, topic: str, *, start: Start = "beginning", follow: bool, group: str | None, size: int = BATCH
    ) -> Generator[list[Message], None, None]:
        return read_batches(self.cluster, topic, start=start, follow=follow, group=group, size=size)

    def count(self, topic: str) -> int:
        return self.cluster.count(topic)

    def lag(self) -> dict[str, int]:
        return {role: groups.lag(self.cluster, role, self.sinks_id) for role in groups.INPUTS}

    def remaining(self, registry: Registry) -> int | None:
        return remaining(read_progress(self.cluster), registry)

    def workers(self) -> dict[str, int]:
        return {role: groups.members(self.cluster, role, self.sinks_id) for role in groups.INPUTS}

    def registry(self) -> Registry:
        """This also copies the erasures, so that `erased` is as fresh."""
        self.copy(topics.MODELS, topics.ERASURES, topics.SOURCE_ERASURES)
        return Registry.read(self.storage.log)

    def stages(self, pool: Pool) -> "nullcontext[Requeuer]":
        return nullcontext(Requeuer(self))

    @property
    def sinks_id(self) -> str | None:
        """What sets this workspace's sinks apart from another's. None if no sinks worker has run in it."""
        return self.storage.settings.get(SINKS_ID, str)

    def is_switching(self, registry: Registry) -> bool:
        """Whether live view workers are still bringing `current` under the active model."""
        is_behind = any(report.model != registry.active for report in read_progress(self.cluster))
        return is_behind and groups.members(self.cluster, "view") > 0

    def annotations_end(self) -> dict[TopicPartition, int]:
        return self.cluster.offsets(self.cluster.partitions_of(topics.ANNOTATIONS))

    def sinks_have_reached(self, end: dict[TopicPartition, int]) -> bool:
        """Whether this workspace's readers see the records up to those offsets."""
        done = groups.committed(self.cluster, groups.sinks_group(self.cluster, self.sinks_id or ""))
        return all(offset <= (done[partition].offset if partition in done else 0) for partition, offset in end.items())

    def erased(self) -> Erased:
        if (end := self.storage.log.end(topics.ERASURES)) != self._erased[0]:
            self._erased = end, Erased.read(self.storage.log)
        return self._erased[1]

    def copy(self, *names: str) -> None:
        if self.storage.is_read_only:
            return
        partitions = self.cluster.partitions_of(*(name for name in names if name in self.cluster.partitions))
        with self._copying:
            for _ in self._copier.catch_up(dict.fromkeys(partitions, self.storage)):
                pass

    @cached_property
    def _copier(self) -> TopicCopier:
        return TopicCopier(self.cluster, self._event)

    def _event(self, record: Any) -> list[Message]:
        topic, value = self.cluster.topic_of(record.topic), record.value or b""
        topic = topics.ERASURES if topic == topics.SOURCE_ERASURES else topic
        try:
            if topic != topics.JUDGMENTS:
                read_record(value, ModelEvent if topic == topics.MODELS else Erasure)
            elif value:
                msgspec.json.decode(value, type=Judgment)
        except UNREADABLE as error:
            return [poison_letter("sinks", record, error)]
        return [Message(topic, value, (record.key or b"").decode(errors="replace"))]


class Requeuer:
    """The stages as seen from outside their workers: it sends them versions, and has nothing left to do."""

    done = 0

    def __init__(self, kafka: KafkaTopics) -> None:
        self._kafka = kafka

    def requeue(self, versions: list[Version], model: Model) -> list[Version]:
        """Each goes to the first stage that `model` needs, if its page or text is in the workspace."""
        log, sent = self._kafka.storage.log, []
        for start in range(0, len(versions), _REQUEUE_BATCH):
            jobs = {v: job for v in versions[start : start + _REQUEUE_BATCH] if (job := job_for(log, v, model))}
            self._kafka.publish(requeued(INPUT_TOPIC[job.stages[0]], job.json, model.id) for job in jobs.values())
            sent += jobs
        return sent

    def remaining(self) -> int:
        return 0


def requeued(topic: str, value: bytes, model: str) -> Message:
    """A page or a text that names the one model under which it is to run."""
    record = msgspec.structs.replace(msgspec.json.decode(value, type=topics.RECORD_TYPES[topic]), model=model)
    return Message.of(topics.REQUEUED if topic == topics.PAGES else topic, record)
