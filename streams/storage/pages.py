"""Reading what the log says of pages on their way in: those that were stored, and those that were skipped."""

from collections.abc import Sequence
from typing import NamedTuple

from ...schemas.records import DroppedPage
from ...schemas.topics import SKIPS
from .log import Log, Version

_SKIPS = "SELECT url, fetched_at, reason, position FROM records skip WHERE topic = 'skips'"


class Skip(NamedTuple):
    """Where in the log a record of the `skips` topic stands."""

    url: str
    fetched_at: int
    reason: str
    position: int


def has_heard_of(log: Log, url: str) -> bool:
    return bool(log.database.value("SELECT 1 FROM records WHERE topic IN ('pages', 'skips') AND url = ? LIMIT 1", url))


def count_urls(log: Log) -> int:
    return log.total("urls")


def fetched_before(log: Log, version: Version) -> int | None:
    """The time of the URL's last page before `version`, retirements aside."""
    sql = "SELECT max(fetched_at) FROM records WHERE topic = 'pages' AND url = ? AND fetched_at < ? AND NOT gone"
    return log.database.value(sql, *version)


def last_skips(log: Log, after: int) -> list[Skip]:
    """Each URL's last skip from the position `after` on, unless a later try brought the page in."""
    sql = f"""{_SKIPS} AND position > ? AND NOT EXISTS (
        SELECT 1 FROM records later WHERE later.topic IN ('skips', 'pages') AND later.url = skip.url
        AND later.fetched_at >= skip.fetched_at AND later.position != skip.position AND NOT later.gone)"""
    return [Skip(*row) for row in log.database.execute(sql, after)]


def skips_between(log: Log, time: int, version: Version) -> list[DroppedPage]:
    """The URL's skips after `time` and before `version`."""
    rows = log.database.execute(f"{_SKIPS} AND url = ? AND fetched_at < ? AND fetched_at > ?", *version, time)
    return [log.record_at(SKIPS, Skip(*row).position) for row in rows]


def skips_after_a_page(log: Log, reasons: Sequence[str]) -> list[Skip]:
    """The skips for those reasons whose URL had a page before them, and has none at their own time."""
    sql = f"""{_SKIPS} AND reason IN ({", ".join("?" * len(reasons))})
        AND EXISTS (SELECT 1 FROM records
                    WHERE topic = 'pages' AND url = skip.url AND fetched_at < skip.fetched_at AND NOT gone)
        AND NOT EXISTS (SELECT 1 FROM records
                        WHERE topic = 'pages' AND url = skip.url AND fetched_at = skip.fetched_at)"""
    return [Skip(*row) for row in log.database.execute(sql, *reasons)]
