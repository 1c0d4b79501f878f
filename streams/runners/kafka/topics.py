"""A workspace's topics on Kafka."""

import threading
from collections.abc import Generator, Iterable
from contextlib import nullcontext
from functools import cached_property

import msgspec

from ....schemas import topics
from ....schemas.errors import WebglossError
from ....schemas.models import Model
from ...models.registry import Registry
from ...storage.log import Message, Start, Version
from ...storage.storage import Storage
from ..jobs import INPUT_TOPIC, Pool, job_for
from .cluster import Cluster
from .copying import TopicCopier
from .settings import KafkaSettings

_CLUSTER_SETTING = "kafka-cluster"
_REQUEUE_BATCH = 32


class KafkaTopics:
    """A cluster, with the workspace whose log holds a copy of its models. It connects on first use."""

    def __init__(self, storage: Storage, settings: KafkaSettings) -> None:
        self.storage = storage
        self.settings = settings
        self.broker: str | None = settings.broker
        self._copying = threading.Lock()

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
        self.cluster.publish(messages)
        if keep:
            self.storage.log.publish(messages)

    def read(self, topic: str, *, start: Start, follow: bool, group: str | None) -> Generator[bytes, None, None]:
        return self.cluster.read(topic, start=start, follow=follow, group=group)

    def count(self, topic: str) -> int:
        return self.cluster.count(topic)

    def lag(self) -> dict[str, int]:
        return self.cluster.lag()

    def registry(self) -> Registry:
        with self._copying:
            for _ in self._models.catch_up():
                pass
        return Registry.read(self.storage.log)

    def stages(self, pool: Pool) -> "nullcontext[Requeuer]":
        return nullcontext(Requeuer(self))

    @cached_property
    def _models(self) -> TopicCopier:
        return TopicCopier(self.cluster, self.storage.log, (topics.MODELS,))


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
            self._kafka.publish(requeued(INPUT_TOPIC[job.stages[0]], job.value, model.id) for job in jobs.values())
            sent += jobs
        return sent

    def remaining(self) -> int:
        return 0


def requeued(topic: str, value: bytes, model: str) -> Message:
    """A page or a text that names the one model under which it is to run."""
    record = msgspec.structs.replace(msgspec.json.decode(value, type=topics.RECORD_TYPES[topic]), model=model)
    return Message.of(topics.REQUEUED if topic == topics.PAGES else topic, record)
