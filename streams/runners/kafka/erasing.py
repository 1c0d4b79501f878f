"""Erased records on the topics: knowing one, and having the broker drop it."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

import msgspec
from kafka.structs import TopicPartition
from msgspec import Struct

from ....schemas import topics
from ....schemas.changes import Erasure
from ....schemas.records import read_record
from ....schemas.timestamps import from_micros
from ...storage.erasures import Erased
from ...storage.log import Message
from ...storage.storage import Storage
from .cluster import POLL_MS, Cluster
from .poison import UNREADABLE
from .settings import KEYED, SINGLE_PARTITION

ROLL_KEY = "webgloss:roll"
"""The key of a tombstone that deletes nothing. Kafka compacts a segment only once a later record has closed it."""

_SWEPT = (*topics.VERSION_TOPICS, topics.REQUEUED, topics.CHANGES, topics.SEEDS, topics.MODELS)
_SETTING = "sweep"
_FRESH_SECONDS = 0.2
_FETCH_SECONDS = 10


class _About(Struct):
    """What a record on any topic is about."""

    url: str = ""
    fetched_at: datetime | None = None
    at: datetime | None = None
    cause: str = ""
    part: str = ""
    link: "_About | None" = None


def published_at(record: Any) -> datetime:
    return from_micros(max(0, record.timestamp) * 1000)


def is_erased(erased: Erased, record: Any) -> bool:
    if not (erased.erasures and record.value):
        return False
    try:
        about, moment = msgspec.json.decode(record.value, type=_About), published_at(record)
        url, fetched_at = (about.link or about).url, about.fetched_at or about.at or moment
        return about.part in erased.parts or (about.cause != "erasure" and erased.covers(url, fetched_at, moment))
    except (*UNREADABLE, TypeError):  # not ours, or with a time that has no zone
        return False


class ErasureReader:
    """The erasures on a cluster, for a reader that may have no workspace."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._erased, self._read_at = cluster, Erased(), 0.0
        names = (name for name in (topics.ERASURES, topics.SOURCE_ERASURES) if name in cluster.partitions)
        self._end = dict.fromkeys(cluster.partitions_of(*names), 0)

    def erased(self) -> Erased:
        if time.monotonic() - self._read_at > _FRESH_SECONDS:
            self._read_at = time.monotonic()
            if (end := self._cluster.offsets(list(self._end))) != self._end:
                self._erased, self._end = Erased(list(self._read())), end
        return self._erased

    def _read(self) -> Iterator[Erasure]:
        for record in self._cluster.records(list(self._end)):
            with suppress(*UNREADABLE):
                yield read_record(record.value or b"", Erasure)


class _Sweep(Struct):
    """How far each topic has been searched for so many `erasures`, and when its last tombstone's segment is over."""

    erasures: int = 0
    offsets: dict[str, int] = {}
    roll_at: dict[str, float] = {}
    kept: dict[str, int] = {}
    """How many records before each offset are not erased."""


def swept_offsets(storage: Storage) -> dict[str, int]:
    """For each topic, how many of a partition's offsets were found to have no record that stays."""
    state = storage.settings.get(_SETTING, _Sweep) or _Sweep()
    return {topic: offset - state.kept.get(topic, 0) for topic, offset in state.offsets.items()}


class Sweeper:
    """Follows the view's partitions of every topic, and sends a tombstone for each erased record.

    Each new erasure starts it from the beginning. It then goes on, since a slow worker may publish long afterwards.
    """

    def __init__(self, cluster: Cluster) -> None:
        self._cluster, self._consumer = cluster, cluster.consumer(fetch_max_wait_ms=20, max_poll_records=256)
        # The writers of the keyed topics send their own tombstones.
        ours = cluster.settings.topic_specs()
        self._topics = [topic for topic in (*_SWEPT, *KEYED) if topic in ours and cluster.is_compacted(topic)]

    def partitions(self, number: int) -> list[TopicPartition]:
        names = (topic for topic in self._topics if topic not in SINGLE_PARTITION or number == 0)
        return [each for each in self._cluster.partitions_of(*names) if each.partition == number]

    def sweep(self, storage: Storage, end: dict[TopicPartition, int], erased: Erased, seconds: float) -> bool:
        """Work for about that long. True if more is waiting.

        `erased` must have been read after `end`, or a page that came after a lifting could be taken for erased.
        """
        before, deadline = storage.settings.get(_SETTING, _Sweep) or _Sweep(), time.monotonic() + seconds
        done = _Sweep() if erased.after(before.erasures).erasures else before
        state = _Sweep(len(erased.erasures), dict(done.offsets), dict(before.roll_at), dict(done.kept))
        for partition, until in end.items():
            topic = self._cluster.topic_of(partition.topic)
            if state.offsets.get(topic, 0) < until and time.monotonic() < deadline:
                self._read(partition, until, state, erased, deadline)
            elif state.offsets.get(topic, 0) >= until and state.roll_at.get(topic, float("inf")) < time.time():
                self._cluster.publish([Message(topic, b"", ROLL_KEY, partition.partition)])
                del state.roll_at[topic]
        if state != before:
            storage.settings.set(_SETTING, state)
        return time.monotonic() >= deadline

    def _read(self, partition: TopicPartition, until: int, state: _Sweep, erased: Erased, deadline: float) -> None:
        topic, consumer = self._cluster.topic_of(partition.topic), self._consumer
        consumer.assign([partition])
        consumer.seek(partition, at := state.offsets.get(topic, 0))
        while at < until:
            records = [each for each in consumer.poll(POLL_MS).get(partition, ()) if each.offset < until]
            swept = (each for each in records if each.key and topic in _SWEPT and is_erased(erased, each))
            keys = [each.key.decode(errors="replace") for each in swept]
            state.kept[topic] = state.kept.get(topic, 0) + sum(each.value is not None for each in records) - len(keys)
            self._cluster.publish(Message(topic, b"", key, partition.partition) for key in keys)
            if any(each.value is None and each.key != ROLL_KEY.encode() for each in records):
                state.roll_at[topic] = time.time() + self._cluster.seconds(topic, "segment.ms") + 1
            start, at = state.offsets.get(topic, 0), min(until, consumer.position(partition) or at)
            state.offsets[topic] = at
            if time.monotonic() > deadline + (0 if at > start else _FETCH_SECONDS):
                return
