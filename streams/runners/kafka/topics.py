"""A workspace's topics on Kafka."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any
from uuid import uuid4

import msgspec
import zstandard
from kafka.errors import KafkaError
from kafka.structs import TopicPartition

from ....schemas import topics
from ....schemas.changes import Erasure
from ....schemas.errors import WebglossError
from ....schemas.linking import Judgment
from ....schemas.models import ModelEvent, digest, part_key
from ....schemas.records import Annotation, read_record
from ...models.registry import Registry
from ...storage.erasures import Erased
from ...storage.log import BATCH, Message, Packed, Start
from ...storage.removal import Removal, compact_topic
from ...storage.storage import Storage
from ..topics import UNSENT_JUDGMENTS, Span
from . import groups
from .cluster import Cluster
from .copying import TopicCopier
from .erasing import is_erased
from .poison import UNREADABLE, poison_letter
from .progress import read_progress, remaining
from .reading import read_batches
from .settings import KafkaSettings

SINKS_ID = "sinks-id"

_CLUSTER_SETTING = "kafka-cluster"
_QUOTATIONS_DONE = "quotations-erased"
_YEAR_SECONDS = 365 * 86400
_FOLLOWERS_POLL_SECONDS = 0.5

logger = logging.getLogger(__name__)


class KafkaTopics:
    """A cluster, with the workspace whose log holds a copy of its models and erasures. It connects on first use."""

    def __init__(self, storage: Storage, settings: KafkaSettings) -> None:
        self.storage = storage
        self.settings = settings
        self.broker: str | None = settings.broker
        self._copying = threading.Lock()
        self._erased = 0, Erased()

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

    @property
    def largest_record(self) -> int:
        return self.cluster.largest_record

    def publish(self, messages: Iterable[Message]) -> None:
        messages = list(messages)
        if self.settings.pages_from is not None and any(message.topic == topics.PAGES for message in messages):
            raise WebglossError(
                f"this workspace reads another team's pages ({self.settings.name(topics.PAGES)}), and adds none:"
                " crawl or ingest with that team's --topic-prefix, in another --workspace"
            )
        self.cluster.publish(messages)

    def publish_and_keep(self, pages: Sequence[Packed]) -> None:
        self.publish(Message(page.topic, zstandard.decompress(page.value), about=page.header) for page in pages)
        self.storage.log.add(pages)

    def batches(
        self, topic: str, *, start: Start = "beginning", follow: bool, group: str | None, size: int = BATCH
    ) -> Generator[list[Message], None, None]:
        return read_batches(self.cluster, topic, start=start, follow=follow, group=group, size=size)

    def feed(self, group: str, target: str, *, follow: bool) -> Generator[list[Message], None, None]:
        """`current` in batches.

        Followers share the partitions, and a reader that does not follow waits until they have caught up or are gone.
        """
        end = self._end(topics.CURRENT)
        while not follow and groups.members(self.cluster, group):
            if groups.has_committed(self.cluster, self.settings.group(group), end):
                logger.warning("Copies with --follow have kept %s in step.", target)
                return
            time.sleep(_FOLLOWERS_POLL_SECONDS)
        yield from self.batches(topics.CURRENT, group=f"webgloss-{group}", follow=follow)

    def spans(self, group: str) -> dict[int, Span]:
        passed = {p: at.offset for p, at in groups.committed(self.cluster, self.settings.group(group)).items()}
        return {p.partition: Span(passed.get(p, 0), end) for p, end in self._end(topics.CURRENT).items()}

    def new_stamp(self, group: str, held: Collection[str]) -> str:
        return uuid4().hex[:16]

    def identity(self) -> str:
        return digest(f"{self.cluster.id} {self.settings.prefix}".encode())[:16]

    def order_crawlers(self, order: bytes) -> Callable[[], bool]:
        if not self.count(topics.SEEDS):
            return lambda: True
        self.publish(Message(topics.SEEDS, order, None, p.partition) for p in self.cluster.partitions_of(topics.SEEDS))
        return partial(groups.has_committed, self.cluster, self.settings.group("crawler"), self._end(topics.SEEDS))

    def count(self, topic: str) -> int:
        """The topic's offsets, less the erased records and the tombstones that the view's workers have counted."""
        reports = read_progress(self.cluster) if topic in topics.VERSION_TOPICS and self.erased().erasures else ()
        return self.cluster.count(topic) - sum(report.erased.get(topic, 0) for report in reports)

    def lag(self) -> dict[str, int]:
        return {role: groups.lag(self.cluster, role, self.sinks_id) for role in groups.INPUTS}

    def remaining(self, registry: Registry) -> int | None:
        return remaining(read_progress(self.cluster), registry)

    def workers(self) -> dict[str, int]:
        return {role: groups.members(self.cluster, role, self.sinks_id) for role in groups.INPUTS}

    def registry(self) -> Registry:
        """The models as the topic has them now. It also copies the erasures, so that `erased` is as fresh."""
        self.copy(topics.MODELS, topics.ERASURES, topics.SOURCE_ERASURES)
        self._forget_quotations()
        return Registry.read(self.storage.log)

    @property
    def sinks_id(self) -> str | None:
        """What sets this workspace's sinks apart from another's. None if no sinks worker has run in it."""
        return self.storage.settings.get(SINKS_ID, str)

    def is_switching(self, registry: Registry) -> bool:
        """Whether live view workers are still bringing `current` under the active model."""
        is_behind = any(report.model != registry.active for report in read_progress(self.cluster))
        return is_behind and groups.members(self.cluster, "view") > 0

    def time_to_erase(self) -> tuple[float, list[str]]:
        """In how many hours a record follows its tombstone, and the topics whose settings keep it instead."""
        cluster, holding = self.cluster, (*topics.VERSION_TOPICS, topics.REQUEUED, topics.CHANGES, topics.CURRENT)
        ours = [topic for topic in holding if topic in self.settings.topic_specs()]
        seconds = {t: cluster.seconds(t, "segment.ms") + cluster.seconds(t, "max.compaction.lag.ms") for t in ours}
        keeping = [topic for topic in ours if not cluster.is_compacted(topic) or seconds[topic] > _YEAR_SECONDS]
        return max(seconds.values()) / 3600, list(map(self.settings.name, keeping))

    def texts_with_erased(self) -> Iterator[tuple[str, str, bool]]:
        """The URL and text of each annotation that the broker still has, and whether it is erased."""
        erased = self.erased()
        for record in self.cluster.records(self.cluster.partitions_of(topics.ANNOTATIONS)):
            with suppress(*UNREADABLE):
                page = read_record(record.value or b"", Annotation)
                yield page.url, page.text, is_erased(erased, record)

    def sinks_test(self) -> Callable[[], bool]:
        """A test of whether this workspace's readers see all the annotations that there are now."""
        group = groups.sinks_group(self.cluster, self.sinks_id or "")
        return partial(groups.has_committed, self.cluster, group, self._end(topics.ANNOTATIONS))

    def erased(self, *, refresh: bool = False) -> Erased:
        if refresh:
            with suppress(KafkaError):  # a crawl outlasts the broker's absence, and readers drop what slips in
                self.registry()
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
        if topics.JUDGMENTS in names:
            self._send_upgraded_judgments()

    def _forget_quotations(self) -> None:
        """Take what quotes erased pages out of the copies of `models` and `judgments`, which every workspace has."""
        log, erased = self.storage.log, self.erased()
        due = erased.after(self.storage.settings.get(_QUOTATIONS_DONE, int) or 0)
        if not self.storage.is_read_only and any(each.quotations or each.parts for each in due.erasures):
            self.copy(topics.JUDGMENTS)
            log.database.overwrite_deleted()
            with log.database.transaction():
                Removal(keys={(topics.MODELS, part_key(part)) for part in due.parts}).carry_out(log)
                compact_topic(log, topics.JUDGMENTS)
                self.storage.settings.set(_QUOTATIONS_DONE, len(erased.erasures))

    def _send_upgraded_judgments(self) -> None:
        """Publish the judgments that an upgrade put in the log, unless the topic has a later answer."""
        if keys := self.storage.settings.get(UNSENT_JUDGMENTS, list[str]):
            words = {key: self.storage.log.events(topics.JUDGMENTS, key) for key in keys}
            self.publish(Message(topics.JUDGMENTS, said[0], key) for key, said in words.items() if len(said) == 1)
            self.storage.settings.remove(UNSENT_JUDGMENTS)

    def _end(self, topic: str) -> dict[TopicPartition, int]:
        return self.cluster.offsets(self.cluster.partitions_of(topic))

    @cached_property
    def _copier(self) -> TopicCopier:
        return TopicCopier(self.cluster, self._event)

    def _event(self, record: Any) -> list[Message]:
        topic, value = self.cluster.topic_of(record.topic), record.value or b""
        topic = topics.ERASURES if topic == topics.SOURCE_ERASURES else topic
        if record.value is None and topic != topics.JUDGMENTS:
            return []  # the tombstone of an erased record
        try:
            if topic != topics.JUDGMENTS:
                read_record(value, ModelEvent if topic == topics.MODELS else Erasure)
            elif value:
                msgspec.json.decode(value, type=Judgment)
        except UNREADABLE as error:
            return [poison_letter("sinks", record, error)]
        return [Message(topic, value, (record.key or b"").decode(errors="replace"))]
