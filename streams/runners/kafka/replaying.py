"""One partition's share of a replay: which versions lack a result, and sending them to the stages."""

import logging
import time
from collections import deque
from collections.abc import Iterable
from pathlib import Path

import msgspec
from kafka.structs import TopicPartition

from ....schemas import topics
from ....schemas.models import Model
from ...models.registry import Registry
from ...storage.backlog import EXPIRED, each_straggler, expired, last_settled
from ...storage.log import Header, Message, Version
from ...storage.outcomes import Outcome, is_settled
from ...storage.removal import Removal
from ...storage.storage import Storage
from .cluster import POLL_MS, Cluster
from .topics import requeued

TABLES = Path(__file__).parent / "data" / "tables.sql"

# As much is on its way as came back in this time, so a live page waits about this long behind a replay.
_HORIZON_SECONDS = 5
_MOST_AT_ONCE = 64
_SEND_AGAIN_SECONDS = 600
_READ_ON_RECORDS = 100

logger = logging.getLogger(__name__)


class Pointer(Header, frozen=True, kw_only=True):
    """What a partition's log keeps of a page or a text: the offset at which Kafka has it."""

    offset: int


class Fetcher:
    """A consumer that reads single records. It is quick when their offsets rise."""

    def __init__(self, cluster: Cluster) -> None:
        self._consumer = cluster.consumer(fetch_max_wait_ms=20, max_poll_records=1)

    def value_at(self, partition: TopicPartition, offset: int) -> bytes | None:
        """None if the record has expired."""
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


class Backlog:
    """The versions of one partition that lack an outcome under a running model. It is kept on disk."""

    def __init__(self, storage: Storage, cluster: Cluster, fetcher: Fetcher, partition: int) -> None:
        self._storage, self._database, self._log = storage, storage.database, storage.log
        self._cluster, self._fetcher, self._partition = cluster, fetcher, partition
        self._settled_at: deque[float] = deque()
        self.size = 0

    def fill(self, registry: Registry) -> None:
        """Count afresh."""
        asked, expired_before = registry.requested, self._storage.settings.get(EXPIRED, int)
        with self._database.transaction():
            self._database.execute("DELETE FROM backlog")
            self.size = 0
            for model in registry.running:
                versions = asked.versions if asked and asked.model == model else "current"
                self._add(model, each_straggler(self._log, model, versions))
                self._add(model, expired(self._log, expired_before) if expired_before else ())
            if not self.size:
                self._storage.settings.remove(EXPIRED)

    def note(self, outcomes: list[Outcome], registry: Registry) -> None:
        """A page that was on its way when a model was asked for arrives under the old one alone."""
        with self._database.transaction():
            for model in registry.running:
                urls = {outcome.url for outcome in outcomes if outcome.model != model}
                newest = filter(None, (last_settled(self._log, url) for url in urls))
                self._add(model, (version for version in newest if not is_settled(self._log, version, model)))

    def send(self, registry: Registry, least: int) -> bool:
        """Cross off what has come back, and send as many more, or else the `least`. True if it sent any."""
        if not self.size:
            return False
        now, messages = time.time(), []
        with self._database.transaction():
            on_their_way = self._cross_off(now)
            room = max(0, min(_MOST_AT_ONCE, least + len(self._settled_at) - on_their_way))
            sql = "SELECT model, url, fetched_at FROM backlog WHERE sent_at IS NULL ORDER BY source LIMIT ?"
            for model, url, fetched_at in self._database.execute(sql, room).fetchall():
                version = Version(url, fetched_at)
                if not is_settled(self._log, version, model) and (job := self._job(version, registry.spec(model))):
                    messages.append(job)
                    self._mark(model, version, now)
                else:
                    self._drop(model, version)
            self._cluster.publish(messages)
        return bool(messages)

    def _cross_off(self, now: float) -> int:
        """Returns how many are still on their way."""
        sql, waiting = "SELECT model, url, fetched_at, sent_at FROM backlog WHERE sent_at IS NOT NULL", 0
        for model, url, fetched_at, sent_at in self._database.execute(sql).fetchall():
            if is_settled(self._log, version := Version(url, fetched_at), model):
                self._drop(model, version)
                self._settled_at.append(now)
            elif now - sent_at > _SEND_AGAIN_SECONDS:
                self._mark(model, version, None)
            else:
                waiting += 1
        while self._settled_at and self._settled_at[0] < now - _HORIZON_SECONDS:
            self._settled_at.popleft()
        return waiting

    def _job(self, version: Version, model: Model) -> Message | None:
        """The text, where the model's filter would give the same one and Kafka still has it, or else the page."""
        for topic, filter_id in ((topics.TEXTS, model.filter_id), (topics.PAGES, "")):
            if position := self._log.position(topic, version, filter_id):
                pointer = msgspec.json.decode(self._log.value_at(position), type=Pointer)
                partition = self._cluster.partitions_of(topic)[self._partition]
                if value := self._fetcher.value_at(partition, pointer.offset):
                    return requeued(topic, value, model.id)
                Removal({position}).carry_out(self._log)
        logger.warning("%s keeps its record: its page is not in partition %s", version.url, self._partition)
        return None

    def _add(self, model: str, versions: Iterable[Version]) -> None:
        rows = ((model, *version, self._log.position(topics.PAGES, version) or 0) for version in versions)
        sql = "INSERT OR IGNORE INTO backlog VALUES (?, ?, ?, ?, NULL)"
        self.size += max(0, self._database.connection.executemany(sql, rows).rowcount)

    def _mark(self, model: str, version: Version, sent_at: float | None) -> None:
        sql = "UPDATE backlog SET sent_at = ? WHERE (model, url, fetched_at) = (?, ?, ?)"
        self._database.execute(sql, sent_at, model, *version)

    def _drop(self, model: str, version: Version) -> None:
        self._database.execute("DELETE FROM backlog WHERE (model, url, fetched_at) = (?, ?, ?)", model, *version)
        self.size -= 1
