"""Storing once what a URL's records have in common: its text, and all that a new model leaves as it was.

The chunks of models share their bytes in the same way, under the empty URL.
"""

import hashlib
import threading
from functools import lru_cache
from typing import NamedTuple

import msgspec
import zstandard
from msgspec import Raw

from ...schemas import topics
from .database import Database

SHARING_TOPICS = (topics.TEXTS, topics.SPOTS, topics.ANNOTATIONS, topics.CURRENT)
# To be selected from a table of the log that is called `row`.
COLUMNS = "row.value, row.model, body.value, text.value"
JOINS = "LEFT JOIN contents body ON body.id = row.content LEFT JOIN contents text ON text.id = body.text"

_NULL = Raw(b"null")
_fields = msgspec.json.Decoder(dict[str, Raw]).decode


class _Contexts(threading.local):
    """A compressor and a decompressor for each thread. To make one takes longer than to pack a small record."""

    def __init__(self) -> None:
        self.compress, self.decompress = zstandard.ZstdCompressor(1).compress, zstandard.ZstdDecompressor().decompress


zstd = _Contexts()


class Part(NamedTuple):
    """A row of `contents`: some JSON, compressed, and the digest by which a repeat of it is found."""

    digest: bytes
    packed: bytes

    @classmethod
    def of(cls, value: bytes, text: "Part | None" = None) -> "Part":
        return cls(part_digest(value, text.digest if text else None), zstd.compress(value))


_text_part = lru_cache(1)(Part.of)  # a page's records follow each other, with one text


class Content(NamedTuple):
    """A record's JSON, split into its text and the rest."""

    body: Part
    text: Part | None

    @classmethod
    def of(cls, topic: str, value: bytes) -> "Content":
        """Split a record, keeping its fields' order and spelling.

        Its model is left to the log's row, except in a text.
        """
        fields = _fields(value)
        text = _text_part(bytes(fields[_bulk(topic)])) if _bulk(topic) in fields else None
        blanks = (_bulk(topic),) if topic == topics.TEXTS else (_bulk(topic), "model")
        return cls(
            Part.of(msgspec.json.encode(fields | {name: _NULL for name in blanks if name in fields}), text), text
        )

    def store(self, database: Database, url: str) -> int:
        """Store the parts that are new, and return the body's id, which is equal for records that differ only in their
        model.
        """
        return _store(database, url, self.body, _store(database, url, self.text, None) if self.text else None)


def part_digest(value: bytes, text_digest: bytes | None) -> bytes:
    """The digest of a text, or of a record's body together with its text."""
    return hashlib.sha256(b"%b:%b" % (text_digest or b"0", value)).digest()[:16]


def joined(topic: str, value: bytes, model: str | None, body: bytes | None, text: bytes | None) -> bytes:
    """The record's JSON, from its `COLUMNS`."""
    if body is None:
        return zstd.decompress(value)
    fields = _fields(zstd.decompress(body))
    if text:
        fields[_bulk(topic)] = Raw(zstd.decompress(text))
    if topic != topics.TEXTS and model:
        fields["model"] = Raw(msgspec.json.encode(model))
    return msgspec.json.encode(fields)


def remove_unused(database: Database, url: str) -> None:
    database.execute(
        """WITH used AS (
               SELECT content FROM records WHERE topic IN ('texts', 'spots', 'annotations') AND url = ?1
               UNION SELECT content FROM events WHERE topic = 'current' AND key = ?1
               UNION SELECT content FROM events WHERE topic = 'models' AND ?1 = '')
           DELETE FROM contents WHERE url = ?1 AND id NOT IN (
               SELECT id FROM contents WHERE id IN used
               UNION SELECT coalesce(text, 0) FROM contents WHERE id IN used)""",
        url,
    )


def _bulk(topic: str) -> str:
    """The field that counts as the text."""
    return "content" if topic == topics.MODELS else "text"


def _store(database: Database, url: str, part: Part, text: int | None) -> int:
    if known := database.value("SELECT id FROM contents WHERE url = ? AND digest = ?", url, part.digest):
        return known
    sql = "INSERT INTO contents (url, digest, text, value) VALUES (?, ?, ?, ?)"
    return database.execute(sql, url, part.digest, text, part.packed).lastrowid or 0
