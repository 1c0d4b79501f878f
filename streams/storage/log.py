"""The workspace's log: the topics themselves on the embedded runner, and the sinks' copy of them on Kafka."""

import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from datetime import datetime
from itertools import islice
from typing import Any, Literal, NamedTuple

import msgspec
import zstandard

from ...schemas import topics
from ...schemas.models import ModelEvent
from ...schemas.records import Record
from ...schemas.timestamps import to_micros
from .database import Database

_POLL_SECONDS = 0.2
_ROWS_PER_READ = 64

BATCH = 500
SINKS_READER = "view"
"""The cursor up to which the workspace's current view has read the outcomes."""

Start = Literal["beginning", "end"] | int
"""Where a reader with no saved position starts; a number means that many records before the end."""


class Message(NamedTuple):
    """A record's JSON on its way to a topic. One about a version needs no `key`: its URL is that.

    An empty value is a tombstone. Only Kafka has partitions and headers.
    """

    topic: str
    value: bytes
    key: str | None = None
    partition: int | None = None
    headers: Mapping[str, str] = {}

    @classmethod
    def of(cls, topic: str, record: msgspec.Struct, key: str | None = None) -> "Message":
        return cls(topic, msgspec.json.encode(record), key)


class Version(NamedTuple):
    """A URL at a fetch time, in microseconds since 1970."""

    url: str
    fetched_at: int

    @classmethod
    def of(cls, url: str, fetched_at: datetime) -> "Version":
        return cls(url, to_micros(fetched_at))


class Header(Record, frozen=True, kw_only=True):
    """The fields that identify a record, read without building the rest."""

    filter_id: str = ""
    gone: bool = False
    reason: str | None = None


def _record_row(message: Message) -> tuple[str, str, int, str, bool, str | None, bytes]:
    header, packed = msgspec.json.decode(message.value, type=Header), zstandard.compress(message.value, 1)
    model = header.filter_id if message.topic == topics.TEXTS else header.model or ""
    return message.topic, header.url, to_micros(header.fetched_at), model, header.gone, header.reason, packed


def _event_row(message: Message) -> tuple[str, str, bytes]:
    key = msgspec.json.decode(message.value, type=ModelEvent).key if message.topic == topics.MODELS else message.key
    return message.topic, key or "", zstandard.compress(message.value, 1)


def _table(topic: str) -> str:
    return "records" if topic in topics.VERSION_TOPICS else "events"


class Log:
    """The topics of a workspace, in two append-only tables.

    A **record** is about a version of a page. Its identity is (topic, url, fetched_at, model), and a repeat is not
    added. In the `model` column a text has its `filter_id`, and a page has nothing. An **event** is anything else,
    and is filed under a key.
    """

    def __init__(self, database: Database) -> None:
        self.database = database

    def publish(self, messages: Iterable[Message]) -> None:
        messages = list(messages)
        records = [_record_row(message) for message in messages if message.topic in topics.VERSION_TOPICS]
        events = [_event_row(message) for message in messages if message.topic not in topics.VERSION_TOPICS]
        with self.database.transaction() as connection:
            connection.executemany(
                "INSERT OR IGNORE INTO records (topic, url, fetched_at, model, gone, reason, value)"
                " VALUES (?, ?, ?, ?, ?, ?, ?)",
                records,
            )
            connection.executemany("INSERT INTO events (topic, key, value) VALUES (?, ?, ?)", events)

    def events(self, topic: str, key_prefix: str) -> list[bytes]:
        """The values whose keys start so, in the order of their arrival."""
        sql = """SELECT value FROM events INDEXED BY events_by_key
                 WHERE topic = ?1 AND key >= ?2 AND key < ?2 || char(0x10FFFF) ORDER BY position"""
        return [zstandard.decompress(packed) for packed in self.database.column(sql, topic, key_prefix)]

    def position(self, topic: str, version: Version, model: str = "") -> int | None:
        return self.database.value(
            "SELECT position FROM records WHERE topic = ? AND url = ? AND fetched_at = ? AND model = ?",
            topic,
            *version,
            model,
        )

    def value_at(self, position: int) -> bytes:
        return zstandard.decompress(self.database.value("SELECT value FROM records WHERE position = ?", position))

    def record_at(self, topic: str, position: int) -> Any:
        return self.decode(topic, self.value_at(position))

    @staticmethod
    def decode(topic: str, value: bytes) -> Any:
        return msgspec.json.decode(value, type=topics.RECORD_TYPES[topic])

    def record(self, topic: str, version: Version, model: str = "") -> Any:
        position = self.position(topic, version, model)
        return None if position is None else self.record_at(topic, position)

    def end(self, topic: str) -> int:
        return self.database.value(f"SELECT max(position) FROM {_table(topic)} WHERE topic = ?", topic) or 0

    def last_position(self) -> int:
        """Of the newest record on any topic."""
        return self.database.value("SELECT max(position) FROM records") or 0

    def count(self, topic: str, after: int = 0) -> int:
        sql = f"SELECT count(*) FROM {_table(topic)} WHERE topic = ? AND position > ?"
        return self.database.value(sql, topic, after)

    def cursor(self, reader: str, topic: str) -> int | None:
        return self.database.value("SELECT position FROM cursors WHERE reader = ? AND topic = ?", reader, topic)

    def advance(self, reader: str, topic: str, position: int) -> None:
        with self.database.transaction():
            self.database.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", reader, topic, position)

    def forget_cursor(self, reader: str) -> None:
        with self.database.transaction():
            self.database.execute("DELETE FROM cursors WHERE reader = ?", reader)

    def between(self, topic: str, after: int, until: int) -> Iterator[tuple[int, Message]]:
        """Positions and messages, read in short steps so that a slow reader holds no transaction open."""
        key = "url" if topic in topics.VERSION_TOPICS else "key"
        while rows := self.database.execute(
            f"""SELECT position, {key}, value FROM {_table(topic)} WHERE topic = ? AND position > ? AND position <= ?
                ORDER BY position LIMIT ?""",
            topic,
            after,
            until,
            _ROWS_PER_READ,
        ).fetchall():
            for after, name, packed in rows:
                yield after, Message(topic, zstandard.decompress(packed), name)

    def batches(
        self, topic: str, *, start: Start = "beginning", follow: bool, group: str | None, size: int = BATCH
    ) -> Generator[list[Message], None, None]:
        """As `Topics.batches`."""
        reader = f"group:{group}"
        position = self.cursor(reader, topic) if group else None
        if position is None:
            position = self._start_position(topic, start)
        while True:
            waiting = self.between(topic, position, self.end(topic))
            while batch := list(islice(waiting, size)):
                yield [message for _, message in batch]
                position = batch[-1][0]
                if group:
                    self.advance(reader, topic, position)
            if not follow:
                return
            yield []
            time.sleep(_POLL_SECONDS)

    def _start_position(self, topic: str, start: Start) -> int:
        if start == "beginning":
            return 0
        sql = f"SELECT position FROM {_table(topic)} WHERE topic = ? ORDER BY position DESC LIMIT 1 OFFSET ?"
        return self.database.value(sql, topic, 0 if start == "end" else start) or 0
