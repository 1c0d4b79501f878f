"""The frontier on disk: every URL that the crawler knows, and every site."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from ...schemas.crawling import Host, Target
from ...schemas.urls import site_of
from ...streams.storage.database import Database

TABLES = Path(__file__).parent / "data" / "tables.sql"

_decode_target = msgspec.json.Decoder(Target).decode
_decode_host = msgspec.json.Decoder(Host).decode


def last_visit(database: Database, url: str) -> float:
    """When the crawler last visited the URL, in seconds since 1970, or 0 if it never has."""
    return database.value("SELECT json_extract(entry, '$.visited_at') FROM targets WHERE url = ?", url) or 0


class Frontier:
    """The crawler's URLs and sites. Each site has one Host object, which its users change in place and then save."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.hosts = {host.site: host for host in map(_decode_host, database.column("SELECT entry FROM hosts"))}

    def save(self, entries: Iterable[Target | Host]) -> None:
        with self.database.transaction() as connection:
            targets = []
            for entry in entries:
                encoded = msgspec.json.encode(entry).decode()
                if isinstance(entry, Host):
                    self.hosts[entry.site] = entry
                    row = entry.site, entry.scope.crawl, entry.spent + entry.shells, encoded
                    connection.execute("INSERT OR REPLACE INTO hosts VALUES (?, ?, ?, ?)", row)
                else:
                    link = entry.link
                    searched = site_of(link.url), entry.state, link.depth, entry.due, entry.fingerprint, entry.skeleton
                    targets.append((link.url, *searched, encoded))
            connection.executemany("INSERT OR REPLACE INTO targets VALUES (?, ?, ?, ?, ?, ?, ?, ?)", targets)

    def target(self, url: str) -> Target | None:
        entry = self.database.value("SELECT entry FROM targets WHERE url = ?", url)
        return _decode_target(entry) if entry else None

    def depths(self, urls: Sequence[str]) -> dict[str, int]:
        """The depth of each of `urls` that the frontier knows."""
        sql = "SELECT url, depth FROM targets WHERE url IN (SELECT value FROM json_each(?))"
        return dict(self.database.execute(sql, msgspec.json.encode(urls).decode()))

    def targets(self, site: str) -> Iterator[Target]:
        return map(_decode_target, self.database.column("SELECT entry FROM targets WHERE site = ?", site))

    def urls(self, site: str) -> list[str]:
        return self.database.column("SELECT url FROM targets WHERE site = ?", site)

    def next_new(self, site: str, now: float) -> Target | None:
        """The site's next queued URL that is due, breadth first."""
        return self._first(
            "INDEXED BY targets_queued WHERE site = ? AND state = 'queued' AND due <= ? ORDER BY depth, rowid",
            site,
            now,
        )

    def next_listed(self, host: Host, now: float) -> Target | None:
        """The site's next queued URL that is due, of those which the feeds of other crawls list."""
        listed = "state = 'queued' AND json_extract(entry, '$.link.listed_for') != ?"
        return self._first(
            f"INDEXED BY targets_listed WHERE site = ? AND {listed} AND due <= ?", host.site, host.scope.crawl, now
        )

    def next_due(self, site: str, until: float) -> Target | None:
        return self._first("WHERE site = ? AND state = 'visited' AND due <= ? ORDER BY due", site, until)

    def naming(self, canonical: str, limit: int) -> list[Target]:
        """The stored pages that name this canonical URL, the last visited first."""
        sql = """SELECT entry FROM targets WHERE json_extract(entry, '$.canonical') = ? AND fingerprint IS NOT NULL
                 ORDER BY rowid DESC LIMIT ?"""
        return list(map(_decode_target, self.database.column(sql, canonical, limit)))

    def queued(self, site: str) -> int:
        return self.database.value("SELECT count(*) FROM targets WHERE site = ? AND state = 'queued'", site)

    def all_queued(self) -> int:
        return self.database.value("SELECT count(*) FROM targets WHERE state = 'queued'")

    def spent(self, crawl: str) -> int:
        return self.database.value("SELECT sum(spent) FROM hosts WHERE crawl = ?", crawl) or 0

    def has_budget(self, host: Host, in_hand: int = 0) -> bool:
        """Whether the crawl may fetch one more page of the site, beside the pages that are `in_hand`."""
        scope = host.scope
        if scope.max_pages_per_host is not None and host.spent + host.shells >= scope.max_pages_per_host:
            return False
        return scope.max_pages is None or self.spent(scope.crawl) + in_hand < scope.max_pages

    def has_more_than(self, limit: int, site: str, column: str, value: str | None) -> bool:
        sql = f"SELECT 1 FROM targets WHERE site = ? AND {column} = ? LIMIT 1 OFFSET ?"
        return bool(value and self.database.value(sql, site, value, limit))

    def remove(self, urls: Iterable[str]) -> None:
        with self.database.transaction() as connection:
            connection.executemany("DELETE FROM targets WHERE url = ?", ((url,) for url in urls))

    def forget(self, urls: Iterable[str], sites: Iterable[str]) -> None:
        with self.database.transaction():
            for url in urls:
                if (target := self.target(url)) and (host := self.hosts.get(site_of(url))):
                    host.pages -= target.counted
                    host.walled -= target.walled
                    self.save([host])
                self.remove([url])
            for site in list(sites):
                self.hosts.pop(site, None)
                self.database.execute("DELETE FROM targets WHERE site = ?", site)
                self.database.execute("DELETE FROM hosts WHERE site = ?", site)

    def _first(self, condition: str, *parameters: object) -> Target | None:
        entry = self.database.value(f"SELECT entry FROM targets {condition} LIMIT 1", *parameters)
        return _decode_target(entry) if entry else None
