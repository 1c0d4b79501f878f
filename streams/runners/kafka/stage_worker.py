"""The roles `filter`, `spot` and `annotate`."""

import threading
import time
from collections.abc import Collection, Sequence
from contextlib import closing
from functools import partial

from ....schemas.errors import WebglossError
from ....schemas.records import DroppedPage, read_record
from ...models.bundles import read_bundle
from ...models.registry import Registry
from ...storage.log import Header, Message
from ..jobs import Job
from ..worker import Worker, dead_letter
from .agent import Received, run_faust
from .erasing import published_at
from .poison import UNREADABLE, poison_letter, too_large_letter
from .topics import KafkaTopics

_BATCH = 16


class StageAgent:
    """What a stage makes of Kafka's messages, under the models that are running."""

    def __init__(self, kafka: KafkaTopics, stage: str, worker: Worker) -> None:
        self._kafka = kafka
        self._stage = stage
        self._worker = worker
        self._registry = Registry()
        self._models_read_at = 0.0
        self._refresh_models()
        for model in self._registry.running:
            bundle = read_bundle(kafka.storage, model)
            bundle.check_code()
            if stage == "annotate":
                bundle.check_annotators()

    def own(self, numbers: Collection[int]) -> None:
        """Nothing to do: a stage keeps no state for a partition."""

    def work(self) -> bool:
        return False

    def take(self, batch: Sequence[Received]) -> list[Message]:
        work = [each for message in batch for each in self._work_for(message)]
        results = [letter for letter in work if isinstance(letter, Message)]
        results += self._worker.run(job for job in work if isinstance(job, Job))
        limit = self._kafka.largest_record
        return [each if len(each.value) <= limit else too_large_letter(self._stage, each) for each in results]

    def _work_for(self, message: Received) -> Sequence[Job | Message]:
        """A message's jobs, or its dead letter."""
        if (value := message.value) is None:
            return []  # the tombstone of an erased record
        try:
            header = read_record(value, Header)
        except UNREADABLE as error:
            return [poison_letter(self._stage, message, error)]
        if time.time() - self._models_read_at > 1:
            self._refresh_models()
        about = header.url, header.fetched_at, published_at(message)
        if self._kafka.erased().covers(*about):
            if message.timestamp / 1000 >= self._models_read_at:  # the order may have been lifted since
                self._refresh_models()
            if self._kafka.erased().covers(*about):
                return []
        if header.model and header.model not in self._registry.models:
            self._refresh_models()
        if header.model and header.model not in self._registry.models:
            cause = {"stage": self._stage, "reason": "unknown-model", "detail": header.model}
            return [dead_letter(DroppedPage(url=header.url, fetched_at=header.fetched_at, **cause))]
        models = [header.model] if header.model else self._models_for_new_page(message.timestamp / 1000)
        return [Job(value, model, (self._stage,)) for model in models]

    def _models_for_new_page(self, published_at: float) -> list[str]:
        # Clocks may differ and so make us miss an activation; the view then requeues the page.
        if published_at >= self._models_read_at or not self._registry.active:
            self._refresh_models()
        if not self._registry.running:
            raise WebglossError("pages have arrived, but no model is active: run `webgloss replay --taxonomy FILE`")
        return self._registry.running

    def _refresh_models(self) -> None:
        self._models_read_at = time.time()
        self._registry = self._kafka.registry()


def run_stage(
    kafka: KafkaTopics, stage: str, stopping: threading.Event, step_seconds: float, session_seconds: float
) -> None:
    with closing(Worker(partial(read_bundle, kafka.storage), step_seconds)) as worker:
        run_faust(kafka, stage, StageAgent(kafka, stage, worker), stopping, _BATCH, step_seconds, session_seconds)
