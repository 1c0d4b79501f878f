"""What the miners found when they last ran, which search and the bureau read."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

import msgspec

from ...schemas.timestamps import now, to_micros
from ...streams.storage.database import Database
from .archive import Archive

# The miners whose results are also looked up by URL.
_TABLE_OF = {"mirrors": "mirrors", "rank": "ranks"}

T = TypeVar("T")


class Links(NamedTuple):
    inbound: int
    anchors: list[str]
    times_average: float


def store(
    database: Database, miner: str, model: str, rows: Sequence[msgspec.Struct], by_url: Iterable[Sequence[object]] = ()
) -> None:
    """Replace the miner's last result, and its own table if it has one, in one short transaction."""
    encoded, values = msgspec.json.encode(rows).decode(), list(by_url)
    with database.transaction() as connection:
        database.execute("INSERT OR REPLACE INTO mined VALUES (?, ?, ?, ?)", miner, to_micros(now()), model, encoded)
        if table := _TABLE_OF.get(miner):
            database.execute(f"DELETE FROM {table}")
            connection.executemany(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", values)


def stored(archive: Archive, miner: str, shape: type[T]) -> T | None:
    rows = archive.database.value("SELECT rows FROM mined WHERE miner = ?", miner)
    return None if rows is None else msgspec.json.decode(rows, type=shape)


def forget_mined(database: Database) -> None:
    with database.transaction():
        for table in ("mined", *_TABLE_OF.values()):
            database.execute(f"DELETE FROM {table}")


def related(archive: Archive, iri: str, limit: int) -> list[tuple[str, str, float]]:
    """The IRI, label and lift of the entities that `mine related` paired with this one, strongest first."""
    return archive.database.execute(
        """SELECT json_extract(value, iif(is_first, '$.other_iri', '$.iri')),
                  json_extract(value, iif(is_first, '$.other_label', '$.label')), json_extract(value, '$.lift')
           FROM (SELECT value, json_extract(value, '$.iri') = ?1 AS is_first FROM mined, json_each(mined.rows)
                 WHERE miner = 'related')
           WHERE is_first OR json_extract(value, '$.other_iri') = ?1 LIMIT ?2""",
        iri,
        limit,
    ).fetchall()


def mirrors(archive: Archive, url: str) -> tuple[str | None, list[str]]:
    """The page's master, if it is a copy, and its own copies."""
    master = archive.database.value("SELECT master FROM folded WHERE url = ?", url)
    return master, archive.database.column("SELECT url FROM folded WHERE master = ? ORDER BY url", url)


def links_to(archive: Archive, url: str) -> Links | None:
    sql = "SELECT inbound, anchors, rank * (SELECT count(*) FROM ranks) FROM ranks WHERE url = ?"
    row = archive.database.execute(sql, url).fetchone()
    return Links(row[0], msgspec.json.decode(row[1]), row[2]) if row else None
