"""The workspace's log: the topics themselves on the embedded runner, and the sinks' copy of them on Kafka."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from datetime import datetime
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec

from ...schemas import topics
from ...schemas.models import Chunk, ModelEvent
from ...schemas.records import Page, Record
from ...schemas.timestamps import to_micros
from .contents import COLUMNS, JOINS, SHARING_TOPICS, Content, joined, remove_unused, zstd
from .database import Database

_POLL_SECONDS = 0.2
_ROWS_PER_READ = 64
_RECORD_COLUMNS = "topic, url, fetched_at, model, gone, reason, value, content"

BATCH = 500
BATCH_BYTES = 4 * 1024 * 1024
VIEW_READER = "current"
"""The cursor up to which the view stage has read the outcomes."""
STORES_READER = "stores"
"""The cursor up to which the workspace's stores have read `current`."""
INCOMPLETE = "annotator-failed"
"""The `reason` of an annotation that lacks the result of an annotator."""

Start = Literal["beginning", "end"] | int
"""Where a reader with no saved position starts; a number means that many records before the end."""

T = TypeVar("T")


def in_batches(items: Iterable[T], size_of: Callable[[T], int], most: int = BATCH) -> Iterator[list[T]]:
    """Batches that end at `most` items, or with the item that brings them to `BATCH_BYTES`."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) >= BATCH_BYTES or len(batch) == most:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def first_rows(database: Database, sql: str, *parameters: Any) -> list[Any]:
    """The first batch of a query's rows. No transaction stays open."""
    with closing(database.execute(sql, *parameters)) as rows:
        return next(in_batches(rows, lambda row: sum(len(cell) for cell in row if type(cell) is bytes)), [])


class Header(Record, frozen=True, kw_only=True):
    """The fields that identify a record, read without building the rest."""

    filter_id: str = ""
    gone: bool = False
    reason: str | None = None
    annotator_failures: dict[str, str] | msgspec.UnsetType = msgspec.UNSET


class Message(NamedTuple):
    """A record's JSON on its way to a topic. One about a version needs no `key`: its URL is that.

    An empty value is a tombstone. Only Kafka has partitions and headers.
    """

    topic: str
    value: bytes
    key: str | None = None
    partition: int | None = None
    headers: Mapping[str, str] = {}
    about: Header | None = None
    """Known of a page, whose JSON takes long to read through."""
    position: int = 0
    """Of a message that was read: where a reader stands who has passed it."""

    @classmethod
    def of(cls, topic: str, record: msgspec.Struct, key: str | None = None) -> "Message":
        about = msgspec.convert(record, Header, from_attributes=True) if isinstance(record, Page) else None
        return cls(topic, msgspec.json.encode(record), key, about=about)


class Version(NamedTuple):
    """A URL at a fetch time, in microseconds since 1970."""

    url: str
    fetched_at: int

    @classmethod
    def of(cls, url: str, fetched_at: datetime) -> "Version":
        return cls(url, to_micros(fetched_at))


class Packed(NamedTuple):
    """A message as the log stores it: compressed, in `value` or in `content`. One about a version has a `header`.

    Packing needs no log, so a worker process can do it.
    """

    topic: str
    key: str
    header: Header | None
    value: bytes
    content: Content | None

    @classmethod
    def of(cls, message: Message) -> "Packed":
        topic, value, key = message.topic, message.value, message.key or ""
        is_shared = topic in SHARING_TOPICS and bool(value)
        has_header = is_shared or topic in topics.VERSION_TOPICS
        header = message.about or (msgspec.json.decode(value, type=Header) if has_header else None)
        if topic == topics.MODELS:
            event = msgspec.json.decode(value, type=ModelEvent)
            key, is_shared = event.key, isinstance(event, Chunk)
        if is_shared:
            return cls(topic, key, header, b"", Content.of(topic, value))
        return cls(topic, key, header, zstd.compress(value), None)


def _table(topic: str) -> str:
    return "records" if topic in topics.VERSION_TOPICS else "events"


class Log:
    """The topics of a workspace, in two append-only tables.

    A **record** is about a version of a page. Its identity is (topic, url, fetched_at, model), and a repeat is not
    added, though it may mend an annotation. In the `model` column a text has its `filter_id`, and a page has nothing.
    An **event** is anything else, and is filed under a key. What they have in common is stored once, in `contents`.
    """

    def __init__(self, database: Database) -> None:
        self.database = database

    def publish(self, messages: Iterable[Message]) -> None:
        self.add(list(map(Packed.of, messages)))

    def add(self, rows: Iterable[Packed]) -> None:
        with self.database.transaction():
            for row in rows:
                if row.header and row.topic in topics.VERSION_TOPICS:
                    self._add_record(row, row.header)
                else:
                    content = row.content and row.content.store(self.database, row.key if row.header else "")
                    sql = "INSERT INTO events (topic, key, model, content, value) VALUES (?, ?, ?, ?, ?)"
                    self.database.execute(sql, row.topic, row.key, row.header and row.header.model, content, row.value)

    def _add_record(self, row: Packed, header: Header) -> None:
        version = Version.of(header.url, header.fetched_at)
        model = header.filter_id if row.topic == topics.TEXTS else header.model or ""
        reason = INCOMPLETE if header.annotator_failures else header.reason
        if position := self.position(row.topic, version, model):
            if row.topic == topics.ANNOTATIONS and row.content:
                self._mend(position, row.content, header, reason)
        else:
            content = row.content and row.content.store(self.database, header.url)
            self.database.execute(
                f"INSERT INTO records ({_RECORD_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                *(row.topic, *version, model, header.gone, reason, row.value, content),
            )

    def _mend(self, position: int, content: Content, header: Header, reason: str | None) -> None:
        """Put a repeat in the place of the annotation at `position`, if fewer of its annotators failed.

        The row moves to the end of the log, so that each reader comes by it again.
        """
        database = self.database
        if database.value("SELECT reason FROM records WHERE position = ?", position) != INCOMPLETE:
            return
        if len(header.annotator_failures or ()) < len(self.record_at(topics.ANNOTATIONS, position).annotator_failures):
            end = database.value("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'records' RETURNING seq")
            sql = "UPDATE records SET position = ?, reason = ?, content = ? WHERE position = ?"
            database.execute(sql, end, reason, content.store(database, header.url), position)
            remove_unused(database, header.url)

    def carry_over(self, versions: Iterable[Version], old: str, new: str) -> None:
        """Give the versions the same spots and annotations under the `new` model as they have under the `old` one."""
        with self.database.transaction() as connection:
            connection.executemany(
                f"""INSERT OR IGNORE INTO records ({_RECORD_COLUMNS})
                    SELECT topic, url, fetched_at, ?1, gone, reason, value, content FROM records
                    WHERE topic IN ('spots', 'annotations') AND (url, fetched_at, model) = (?3, ?4, ?2)""",
                ((new, old, *version) for version in versions),
            )

    def events(self, topic: str, key_prefix: str) -> list[bytes]:
        """The values whose keys start so, in the order of their arrival."""
        sql = f"""SELECT {COLUMNS} FROM events row INDEXED BY events_by_key {JOINS}
                 WHERE topic = ?1 AND key >= ?2 AND key < ?2 || char(0x10FFFF) ORDER BY position"""
        return [joined(topic, *columns) for columns in self.database.execute(sql, topic, key_prefix)]

    def position(self, topic: str, version: Version, model: str = "") -> int | None:
        return self.database.value(
            "SELECT position FROM records WHERE topic = ? AND url = ? AND fetched_at = ? AND model = ?",
            topic,
            *version,
            model,
        )

    def value_at(self, position: int) -> bytes:
        sql = f"SELECT topic, {COLUMNS} FROM records row {JOINS} WHERE position = ?"
        return joined(*self.database.execute(sql, position).fetchone())

    def packed_page_at(self, position: int) -> bytes:
        """A page's JSON as it is stored, compressed with zstd."""
        return self.database.value("SELECT value FROM records WHERE position = ?", position)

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
        """The position of the newest record on any topic."""
        return self.database.value("SELECT max(position) FROM records") or 0

    def count(self, topic: str, after: int = 0) -> int:
        if topic in topics.VERSION_TOPICS and not after:
            return self.total(topic)
        sql = f"SELECT count(*) FROM {_table(topic)} WHERE topic = ? AND position > ?"
        return self.database.value(sql, topic, after)

    def total(self, name: str) -> int:
        return self.database.value("SELECT count FROM totals WHERE name = ?", name) or 0

    def cursor(self, reader: str, topic: str) -> int | None:
        return self.database.value("SELECT position FROM cursors WHERE reader = ? AND topic = ?", reader, topic)

    def advance(self, reader: str, topic: str, position: int) -> None:
        with self.database.transaction():
            self.database.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", reader, topic, position)

    def unread(self, reader: str, topic: str) -> int:
        return self.count(topic, self.cursor(reader, topic) or 0)

    def between(self, topic: str, after: int, until: int, *, compacted: bool = False) -> Iterator[Message]:
        """The messages between two positions, read in short steps so that a slow reader holds no transaction open.

        `compacted` leaves out each event that a later one with its key has replaced.
        """
        key = "url" if topic in topics.VERSION_TOPICS else "key"
        is_last = """AND position = (SELECT max(position) FROM events INDEXED BY events_by_key
                                     WHERE topic = row.topic AND key = row.key)"""
        while rows := first_rows(
            self.database,
            f"""SELECT position, row.{key}, {COLUMNS} FROM {_table(topic)} row {JOINS}
                WHERE topic = ? AND position > ? AND position <= ? {is_last if compacted else ""}
                ORDER BY position LIMIT ?""",
            topic,
            after,
            until,
            _ROWS_PER_READ,
        ):
            for after, name, *columns in rows:
                yield Message(topic, joined(topic, *columns), name, position=after)

    def batches(
        self, topic: str, *, start: Start = "beginning", follow: bool, group: str | None, size: int = BATCH
    ) -> Generator[list[Message], None, None]:
        """As `Topics.batches`."""
        reader = f"group:{group}"
        position = self.cursor(reader, topic) if group else None
        if position is None:
            position = self._start_position(topic, start)
        while True:
            for batch in in_batches(self.between(topic, position, self.end(topic)), lambda each: len(each.value), size):
                yield batch
                position = batch[-1].position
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
