"""What it takes to resolve WARC revisit records, in whatever order the archives arrive."""

from collections.abc import Iterable, Iterator

from ...schemas.records import Page
from ...schemas.timestamps import to_micros
from ...schemas.topics import PAGES
from ...streams.storage.log import Log, Version
from ...streams.storage.pages import fetched_before
from .captures import RevisitRecord


class Revisits:
    """The revisit records that wait for their original, and the names by which they can refer to a stored page."""

    def __init__(self, log: Log) -> None:
        self._log, self._database = log, log.database

    def add_payloads(self, named: Iterable[tuple[str, Version]]) -> None:
        with self._database.transaction() as connection:
            rows = [(name, *version) for name, version in named]
            connection.executemany("INSERT OR IGNORE INTO payloads VALUES (?, ?, ?)", rows)

    def add(self, record: RevisitRecord) -> None:
        original = record.original_url, record.original_at and to_micros(record.original_at)
        row = record.url, to_micros(record.fetched_at), record.digest, record.refers_to, *original
        with self._database.transaction():
            self._database.execute("INSERT OR IGNORE INTO revisits VALUES (?, ?, ?, ?, ?, ?)", *row)

    def waiting(self) -> Iterator[tuple[Version, Page | None]]:
        """The unresolved revisits, oldest first, each with its original if that has come."""
        for url, time, *reference in self._database.execute("SELECT * FROM revisits ORDER BY fetched_at").fetchall():
            yield Version(url, time), self._original(time, *reference)

    def drop_resolved(self) -> None:
        versions = map(Version._make, self._database.execute("SELECT url, fetched_at FROM revisits").fetchall())
        with self._database.transaction() as connection:
            resolved = [version for version in versions if self._log.position(PAGES, version)]
            connection.executemany("DELETE FROM revisits WHERE url = ? AND fetched_at = ?", resolved)

    def forget(self, erased: Iterable[str], pruned: set[str]) -> None:
        """Drop the revisits of the `erased` URLs, and the names of the pages that the `pruned` ones have lost."""
        with self._database.transaction() as connection:
            connection.executemany("DELETE FROM revisits WHERE url = ?", [(url,) for url in erased])
            rows = (row for row in connection.execute("SELECT name, url, fetched_at FROM payloads") if row[1] in pruned)
            lost = [(name,) for name, url, time in rows if not self._log.position(PAGES, Version(url, time))]
            connection.executemany("DELETE FROM payloads WHERE name = ?", lost)

    def _original(self, time: int, digest: str | None, refers_to: str | None, url: str, at: int | None) -> Page | None:
        sql = "SELECT url, fetched_at FROM payloads WHERE name IN (?, ?)"
        named = self._database.execute(sql, digest, refers_to).fetchall()
        if not (digest or refers_to or at):
            at = fetched_before(self._log, Version(url, time))  # a "not modified" record need not say since when
        candidates = [*named, (url, at)] if at else named
        return next((page for version in candidates if (page := self._log.record(PAGES, Version(*version)))), None)
