"""Keeping what a miner found, for search and the bureau."""

from collections.abc import Iterable, Sequence

import msgspec

from ..schemas.timestamps import now, to_micros
from ..streams.storage.database import Database


def store(
    database: Database,
    miner: str,
    model: str,
    rows: Sequence[msgspec.Struct],
    table: str | None = None,
    table_rows: Iterable[Sequence[object]] = (),
) -> None:
    """Replace the miner's last result, and its own `table` if it has one, in one short transaction."""
    encoded, values = msgspec.json.encode(rows).decode(), list(table_rows)
    with database.transaction() as connection:
        database.execute("INSERT OR REPLACE INTO mined VALUES (?, ?, ?, ?)", miner, to_micros(now()), model, encoded)
        if table:
            database.execute(f"DELETE FROM {table}")
            if values:
                connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(values[0]))})", values)
