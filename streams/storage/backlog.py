"""Which versions still lack a result under a model."""

from typing import Literal

from .log import Log, Version
from .outcomes import OUTCOMES


def unprocessed(log: Log, after: int, until: int) -> list[int]:
    """The positions of pages that have no outcome under any model."""
    return log.database.column(
        f"""SELECT position FROM records page WHERE topic = 'pages' AND position > ? AND position <= ?
            AND NOT EXISTS (SELECT 1 FROM records WHERE {OUTCOMES} AND url = page.url AND fetched_at = page.fetched_at)
            ORDER BY position""",
        after,
        until,
    )


def stragglers(log: Log, model: str, versions: Literal["current", "all"] = "current") -> list[Version]:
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
    return [Version(*row) for row in rows]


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
