"""One partition of the view, as the worker that owns it holds it."""

import logging
import time
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
from kafka.structs import TopicPartition

from ....schemas import topics
from ....schemas.records import Annotation, read_record
from ...models.registry import Registry
from ...stages.view import Shown
from ...storage.backlog import EXPIRED
from ...storage.erasures import ERASURES_DONE, Erased
from ...storage.log import Header, Message
from ...storage.storage import Storage
from .. import view
from ..replaying import Replayer
from . import metrics
from .copying import copied_until, note_copied
from .erasing import ROLL_KEY, is_erased, published_at
from .poison import UNREADABLE
from .progress import Progress, plan_of
from .requeuing import Fetcher, PartitionRequeuer, Pointer
from .settings import VIEW_TOPICS
from .topics import KafkaTopics

logger = logging.getLogger(__name__)


class ViewPartition:
    """A partition's state on disk, with the view and the replay that work on it.

    Its log holds the partition's outcomes, and pointers to its pages and texts. All of that is a copy of the topics,
    and what the view has said is read back from `current`, so any worker can take a partition over.
    """

    def __init__(self, folder: Path, number: int, kafka: KafkaTopics, fetcher: Fetcher) -> None:
        self.number, self._cluster = number, kafka.cluster
        self.storage = Storage(folder, [view.TABLES], create=True)
        self.storage.database.overwrite_deleted()
        self.inputs = {topic: kafka.cluster.partitions_of(topic)[number] for topic in VIEW_TOPICS}
        self._registry, self._erased = Registry(), Erased()
        self._has_condemned = True
        self._view = view.View(self.storage, self._send)
        requeuer = PartitionRequeuer(kafka.cluster, self.storage.log, fetcher, number)
        self._replayer = Replayer(self.storage, requeuer, kafka.storage.log, takes_requests=True)
        self._is_restored = False
        self._needs_recheck = True
        self._caught_up_for: tuple[str, int | None] | None = None
        self._counted_plan: str | None = None
        self._target: dict[TopicPartition, int] | None = None
        self._reached = 0

    @property
    def must_catch_up(self) -> bool:
        """Whether it needs all that the topics hold before it can go on: to be restored, or to count its backlog."""
        return not self._is_restored or self._caught_up_for != self._task

    @property
    def report(self) -> tuple[int, Progress]:
        is_counted = not self.must_catch_up and self._counted_plan == plan_of(self._registry)
        model = view.shown_model(self.storage) if self._is_restored else None
        return self._reached, Progress(model, self._counted_plan if is_counted else None, self._replayer.remaining)

    def hear(self, registry: Registry, erased: Erased) -> None:
        """Take in the models and erasures. Call it before copying, so that a request counts all that came before it."""
        if plan_of(registry) != plan_of(self._registry):
            self._target = None
        self._registry, self._erased = registry, erased
        self._condemn()
        if self.must_catch_up and self._target is None:
            self._target = self._cluster.offsets(list(self.inputs.values()))

    def convert(self, record: Any) -> list[Message]:
        """What the log keeps of one of Kafka's records."""
        topic, value = self._cluster.topic_of(record.topic), record.value or b""
        try:
            if topic == topics.CURRENT:
                self._restore(record)
                return []
            found = read_record(value, topics.RECORD_TYPES[topic])
        except (*UNREADABLE, ValueError) as error:
            logger.debug("passing over %s/%s/%s: %s", record.topic, record.partition, record.offset, error)
            return []  # the stage or the sinks that read this topic file the dead letter
        if self._erased.covers(found.url, found.fetched_at, published_at(record)):
            return []
        if topic in (topics.PAGES, topics.TEXTS):
            fields = {name: getattr(found, name) for name in Header.__struct_fields__ if hasattr(found, name)}
            return [Message.of(topic, Pointer(**fields, offset=record.offset))]
        return [Message(topic, value)]

    def follow(self, seconds: float) -> bool:
        """Let the view work for about that long. True if it has more to do."""
        has_arrived = self._target and all(copied_until(self.storage, p) >= end for p, end in self._target.items())
        if has_arrived and not self._is_restored:
            self._is_restored = self._needs_recheck = True
            logger.debug("partition %s is restored", self.number)
        if not self._is_restored:
            return True
        if self._has_condemned:
            self._view.erase(self._erased)
            self.storage.database.empty_journal()
            self._has_condemned = False
        if has_arrived:
            self._caught_up_for, self._target = self._task, None
        deadline, active = time.monotonic() + seconds, self._registry.activation
        while active and (self._view.switch(active) | self._view.follow(active)):
            if time.monotonic() > deadline:
                return True
        if active:
            self._reached = copied_until(self.storage, self.inputs[topics.ANNOTATIONS])
        return False

    def replay(self, least: int) -> bool:
        """Take a step of the replay, once the pointers are as new as the outcomes. True on progress."""
        if self.must_catch_up:
            return False
        self._counted_plan = plan_of(self._registry)
        return self._replayer.step(self._registry, least)

    @property
    def _task(self) -> tuple[str, int | None]:
        return plan_of(self._registry), self.storage.settings.get(EXPIRED, int)

    def _restore(self, record: Any) -> None:
        """Note a record on `current`. It is another owner's, since our own are never read back."""
        if record.key == ROLL_KEY.encode():
            return
        if self._is_restored:
            self._is_restored, self._target = False, None
        if self._needs_recheck:
            self._view.recheck()
            self._needs_recheck = False
        headers = {name: value.decode() for name, value in record.headers if value}
        if record.value:
            shown = Shown.of(read_record(record.value, Annotation))
        elif stamp := headers.get(view.FETCHED_AT_HEADER):
            shown = Shown(msgspec.convert(stamp, datetime), headers.get("model"))
        else:
            shown = None
        self._has_condemned |= (is_due := is_erased(self._erased, record))
        self._view.restore((record.key or b"").decode(), shown, is_erased=is_due)

    def _condemn(self) -> None:
        """Remove what new erasures cover, before anything is copied that may have come after their lifting."""
        done, total = self.storage.settings.get(ERASURES_DONE, int) or 0, len(self._erased.erasures)
        if done < total:
            with self.storage.database.transaction():
                self._view.condemn(erased := self._erased.after(done))
                erased.stored(self.storage.log).carry_out(self.storage.log)
                self._replayer.restart()
                self._counted_plan, self._has_condemned = None, True
                self.storage.settings.set(ERASURES_DONE, total)

    def _send(self, messages: list[Message]) -> None:
        for topic, run in groupby(messages, lambda message: message.topic):
            sent = self._cluster.publish(message._replace(partition=self.number) for message in run)
            metrics.RECORDS_OUT.labels("view", topic).inc(len(sent))
            if topic == topics.CURRENT:
                start = copied_until(self.storage, self.inputs[topic])
                if sent[-1].offset == start + len(sent) - 1:  # or else someone has written in between
                    note_copied(self.storage, self.inputs[topic], start + len(sent))
