"""Which versions still lack a result under a model."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from ...schemas.models import Model
from ...schemas.timestamps import latest_credible, to_micros
from .log import INCOMPLETE, Log, Version
from .outcomes import OUTCOMES

EXPIRED = "expired-before"
"""A setting: the time at which Kafka was last found to have dropped results before they were copied."""

Versions = Literal["current", "all"]

_SAME_VERSION = "url = row.url AND fetched_at = row.fetched_at"
_NO_OUTCOME = f"NOT EXISTS (SELECT 1 FROM records WHERE {OUTCOMES} AND {_SAME_VERSION})"
# Its parameters are the model's id and filter id, whether past versions count, the time of the expiry,
# and the latest credible time.
_IS_LACKING = f"""topic IN ('pages', 'annotations', 'dead-letters') AND CASE
    WHEN topic = 'pages' THEN fetched_at <= ?4 AND {_NO_OUTCOME}
    WHEN model = ?1 THEN topic = 'annotations' AND fetched_at <= ?4
        AND EXISTS (SELECT 1 FROM records WHERE topic = 'pages' AND {_SAME_VERSION})
        AND NOT EXISTS (SELECT 1 FROM records
                        WHERE topic IN ('texts', 'dead-letters') AND {_SAME_VERSION} AND model IN (?1, ?2))
    ELSE model != ''
        AND NOT EXISTS (SELECT 1 FROM records WHERE {OUTCOMES} AND {_SAME_VERSION}
                        AND (model = ?1 OR (model = '' AND reason = 'bad-record')))
        AND (?3 OR NOT EXISTS (SELECT 1 FROM records
                               WHERE {OUTCOMES} AND url = row.url AND fetched_at > row.fetched_at AND fetched_at <= ?5
                               AND model != ''))
    END"""


class Backlog(NamedTuple):
    """The versions in a log that are settled under some model, but not under this one.

    Pages still on their way do not count, unless they were fetched by `expired_before`: then Kafka has dropped their
    outcome or their text. Each version is found by a record of its own, and known by that record's position.
    """

    log: Log
    model: Model
    versions: Versions = "current"
    expired_before: int | None = None

    def size(self) -> int:
        sql = f"SELECT count(*) FROM (SELECT DISTINCT url, fetched_at FROM records row WHERE {_IS_LACKING})"
        return self._rows(sql)[0][0]

    def between(self, after: int, until: int, limit: int = -1) -> dict[int, Version]:
        """The versions at positions in that range, by position. A version may stand at several."""
        sql = f"""SELECT position, url, fetched_at FROM records row NOT INDEXED
                  WHERE position > ?6 AND position <= ?7 AND {_IS_LACKING} ORDER BY position LIMIT ?8"""
        return {position: Version(url, time) for position, url, time in self._rows(sql, after, until, limit)}

    def among(self, positions: Iterable[int]) -> set[int]:
        """The positions whose versions are still in the backlog."""
        sql = f"""SELECT position FROM records row NOT INDEXED
                  WHERE position IN (SELECT value FROM json_each(?6)) AND {_IS_LACKING}"""
        return {row[0] for row in self._rows(sql, str(list(positions)))}

    def _rows(self, sql: str, *more: object) -> list[Any]:
        given = self.model.id, self.model.filter_id, self.versions == "all", self.expired_before
        return self.log.database.execute(sql, *given, to_micros(latest_credible()), *more).fetchall()


def unprocessed(log: Log, after: int, until: int) -> list[tuple[int, str]]:
    """The positions and URLs of pages that have no outcome under any model."""
    sql = f"""SELECT position, url FROM records row WHERE topic = 'pages' AND position > ? AND position <= ?
              AND {_NO_OUTCOME} ORDER BY position"""
    return log.database.execute(sql, after, until).fetchall()


def dead_letters(log: Log, model: str | None) -> list[tuple[Version, int]]:
    """Dead letters that no annotation has made good, under `model` or under none, each with its position."""
    rows = log.database.execute(
        """SELECT url, fetched_at, position FROM records letter WHERE topic = 'dead-letters' AND model IN (?, '')
           AND NOT EXISTS (SELECT 1 FROM records WHERE topic = 'annotations' AND url = letter.url
                           AND fetched_at = letter.fetched_at AND model = letter.model)""",
        model,
    )
    return [(Version(url, fetched_at), position) for url, fetched_at, position in rows]


def incomplete(log: Log, model: str) -> list[Version]:
    """The versions on which one of the model's annotators failed."""
    sql = "SELECT url, fetched_at FROM records WHERE topic = 'annotations' AND model = ? AND reason = ?"
    return list(map(Version._make, log.database.execute(sql, model, INCOMPLETE)))


def unannotated(log: Log, until: int) -> list[int]:
    """The positions of pages, fetched up to then, that have no annotation under any model."""
    return log.database.column(
        """SELECT position FROM records page WHERE topic = 'pages' AND fetched_at <= ?
           AND NOT EXISTS (SELECT 1 FROM records
                           WHERE topic = 'annotations' AND url = page.url AND fetched_at = page.fetched_at)""",
        until,
    )
