"""Which versions still lack a result under a model."""

from collections.abc import Iterator
from typing import Literal

from ...schemas.models import Model
from .log import Log, Version
from .outcomes import OUTCOMES

EXPIRED = "expired-before"
"""A setting: the time at which Kafka was last found to have dropped results before they were copied."""

_NO_OUTCOME = f"NOT EXISTS (SELECT 1 FROM records WHERE {OUTCOMES} AND url = page.url AND fetched_at = page.fetched_at)"


def unprocessed(log: Log, after: int, until: int) -> list[tuple[int, str]]:
    """The positions and URLs of pages that have no outcome under any model."""
    sql = f"""SELECT position, url FROM records page WHERE topic = 'pages' AND position > ? AND position <= ?
              AND {_NO_OUTCOME} ORDER BY position"""
    return log.database.execute(sql, after, until).fetchall()


def expired(log: Log, until: int) -> Iterator[Version]:
    """The versions fetched up to then that have no outcome, which is what Kafka's retention leaves of a page."""
    sql = f"SELECT url, fetched_at FROM records page WHERE topic = 'pages' AND fetched_at <= ? AND {_NO_OUTCOME}"
    return map(Version._make, log.database.execute(sql, until))


def without_text(log: Log, model: Model, until: int) -> Iterator[Version]:
    """The versions fetched up to then that have their page and their annotation under `model`, but no text."""
    sql = """SELECT url, fetched_at FROM records record WHERE topic = 'annotations' AND model = ? AND fetched_at <= ?
             AND EXISTS (SELECT 1 FROM records
                         WHERE topic = 'pages' AND url = record.url AND fetched_at = record.fetched_at)
             AND NOT EXISTS (SELECT 1 FROM records WHERE topic IN ('texts', 'dead-letters') AND url = record.url
                             AND fetched_at = record.fetched_at AND model IN (?, record.model))"""
    return map(Version._make, log.database.execute(sql, model.id, until, model.filter_id))


def stragglers(log: Log, model: str, versions: Literal["current", "all"] = "current") -> list[Version]:
    return list(each_straggler(log, model, versions))


def each_straggler(log: Log, model: str, versions: Literal["current", "all"]) -> Iterator[Version]:
    """Versions that are settled under some model but not under this one. Pages still on their way do not count."""
    grouping = "url" if versions == "current" else "url, fetched_at"
    rows = log.database.execute(
        f"""SELECT url, moment
            FROM (SELECT url, max(fetched_at) AS moment FROM records WHERE {OUTCOMES} AND model != ''
                  GROUP BY {grouping}) settled
            WHERE NOT EXISTS (SELECT 1 FROM records
                              WHERE {OUTCOMES} AND url = settled.url AND fetched_at = moment AND model = ?)""",
        model,
    )
    return map(Version._make, rows)


def last_settled(log: Log, url: str) -> Version | None:
    """The URL's newest version that is settled under some model."""
    time = log.database.value(f"SELECT max(fetched_at) FROM records WHERE {OUTCOMES} AND url = ? AND model != ''", url)
    return None if time is None else Version(url, time)


def dead_letters(log: Log, model: str | None) -> list[tuple[Version, int]]:
    """Dead letters that no annotation has made good, under `model` or under none, each with its position."""
    rows = log.database.execute(
        """SELECT url, fetched_at, position FROM records letter WHERE topic = 'dead-letters' AND model IN (?, '')
           AND NOT EXISTS (SELECT 1 FROM records WHERE topic = 'annotations' AND url = letter.url
                           AND fetched_at = letter.fetched_at AND model = letter.model)""",
        model,
    )
    return [(Version(url, fetched_at), position) for url, fetched_at, position in rows]


def unannotated(log: Log, until: int) -> list[int]:
    """The positions of pages, fetched up to then, that have no annotation under any model."""
    return log.database.column(
        """SELECT position FROM records page WHERE topic = 'pages' AND fetched_at <= ?
           AND NOT EXISTS (SELECT 1 FROM records
                           WHERE topic = 'annotations' AND url = page.url AND fetched_at = page.fetched_at)""",
        until,
    )
