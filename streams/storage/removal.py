"""Choosing records to remove from the log, and removing them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from ...schemas.timestamps import latest_credible, to_micros
from ...schemas.topics import MODELS, VERSION_TOPICS
from .contents import JOINS, remove_unused
from .log import Log, Version
from .outcomes import OUTCOMES


@dataclass
class Removal:
    """The positions of records, and the (topic, key) of events, that are to go. `urls` are erased by that."""

    positions: set[int] = field(default_factory=set)
    keys: set[tuple[str, str]] = field(default_factory=set)
    urls: set[str] = field(default_factory=set)

    def add(self, other: "Removal") -> None:
        self.positions |= other.positions
        self.keys |= other.keys
        self.urls |= other.urls

    def totals(self, log: Log) -> tuple[Counter[str], int]:
        """How many records are to go on each topic, and about how many bytes they take."""
        execute = log.database.execute
        columns = "topic, length(row.value), body.id, length(body.value), text.id, length(text.value)"
        of_record = f"SELECT {columns} FROM records row {JOINS} WHERE position = ?"
        of_events = f"SELECT {columns} FROM events row {JOINS} WHERE topic = ? AND key = ?"
        rows = [row for position in self.positions for row in execute(of_record, position)]
        rows += [row for key in self.keys for row in execute(of_events, *key)]
        shared = {part: size for row in rows for part, size in (row[2:4], row[4:6]) if part}
        return Counter(row[0] for row in rows), sum(row[1] for row in rows) + sum(shared.values())

    def carry_out(self, log: Log) -> set[str]:
        """Delete the records, and return the URLs that have lost some."""
        with log.database.transaction() as connection:
            urls = {log.database.value("SELECT url FROM records WHERE position = ?", each) for each in self.positions}
            connection.executemany("DELETE FROM records WHERE position = ?", [(each,) for each in self.positions])
            connection.executemany("DELETE FROM events WHERE topic = ? AND key = ?", self.keys)
            for url in urls | {"" if topic == MODELS else key for topic, key in self.keys}:
                remove_unused(log.database, url)
        return urls


def of_old_versions(log: Log, before: int | None, keep: int) -> list[int]:
    """Versions beyond each URL's newest `keep` that were replaced before `before`: the view from then on is whole."""
    return log.database.column(
        """SELECT position FROM records JOIN (
               SELECT url, fetched_at, row_number() OVER newest_first AS age,
                      lag(fetched_at) OVER newest_first AS replaced_at
               FROM records WHERE topic = 'pages'
               WINDOW newest_first AS (PARTITION BY url ORDER BY fetched_at > ?3, fetched_at DESC)
           ) USING (url, fetched_at)
           WHERE age > ?1 AND (?2 IS NULL OR replaced_at <= ?2)""",
        keep,
        before,
        to_micros(latest_credible()),
    )


def of_urls(log: Log, urls: Iterable[str] | None, is_chosen: Callable[[str], bool]) -> dict[int, Version]:
    """The position and version of each record whose URL is chosen, among `urls` or among all."""
    sql, execute = "SELECT position, url, fetched_at FROM records", log.database.execute
    if urls is None:
        rows = execute(sql)
    else:
        of_url = f"{sql} WHERE topic = ? AND url = ?"
        rows = (row for url in urls for topic in VERSION_TOPICS for row in execute(of_url, topic, url))
    return {position: Version(url, fetched_at) for position, url, fetched_at in rows if is_chosen(url)}


def compact_topic(log: Log, topic: str) -> None:
    """Keep only the last event of each key, as Kafka does on a compacted topic."""
    outdated = """FROM events WHERE topic = ?1
                  AND position NOT IN (SELECT max(position) FROM events WHERE topic = ?1 GROUP BY key)"""
    keys = log.database.column(f"SELECT DISTINCT key {outdated}", topic)
    log.database.execute(f"DELETE {outdated}", topic)
    for key in keys:
        remove_unused(log.database, key)


def of_model(log: Log, model: str, leaving: Sequence[str], going: set[int]) -> tuple[list[int], set[Version]]:
    """The model's records for the versions that a model beyond `leaving` covers too, and the other versions.

    A version whose records are `going` anyway is not among those.
    """
    rows = log.database.execute(
        f"""SELECT position, url, fetched_at, EXISTS (
                SELECT 1 FROM records other WHERE {OUTCOMES} AND url = record.url AND fetched_at = record.fetched_at
                AND model NOT IN ({", ".join("?" * len(leaving))}))
            FROM records record WHERE topic IN ('spots', 'annotations', 'dead-letters') AND model = ?""",
        *leaving,
        model,
    ).fetchall()
    return [row[0] for row in rows if row[3]], {Version(*row[1:3]) for row in rows if not (row[3] or row[0] in going)}


def of_texts(log: Log, filter_ids: Iterable[str]) -> list[int]:
    sql = "SELECT position FROM records WHERE topic = 'texts' AND model = ?"
    return [position for filter_id in filter_ids for position in log.database.column(sql, filter_id)]
