"""Reading the log's outcomes: the annotation or the dead letter that each version has under each model."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ...schemas.topics import ANNOTATIONS, DEAD_LETTERS
from .log import Log, Version

OUTCOMES = "topic IN ('annotations', 'dead-letters')"
END_OF_TIME = 2**63 - 1

_COLUMNS = "url, fetched_at, model, topic, gone, position, content"


class Outcome(NamedTuple):
    """Where in the log a version's result stands."""

    url: str
    fetched_at: int
    model: str
    topic: str
    gone: bool
    position: int
    content: int | None
    """Equal for annotations that differ only in their model."""

    @property
    def has_page(self) -> bool:
        return self.topic == ANNOTATIONS and not self.gone


def outcome_of_each_version(log: Log, model: str | None, until: int, url: str | None = None) -> Iterator[Outcome]:
    """By URL and time: each version's outcome under `model`, or else its latest one."""
    rows = log.database.execute(
        f"""SELECT {_COLUMNS} FROM records
            WHERE {OUTCOMES} AND fetched_at <= ?1 AND model != '' {"" if url is None else "AND url = ?3"}
            ORDER BY url, fetched_at, model = ?2 DESC, topic, position DESC""",
        until,
        model,
        *([] if url is None else [url]),
    )
    return (Outcome(*next(outcomes)) for _, outcomes in groupby(rows, lambda row: row[:2]))


def outcomes_after(log: Log, position: int, limit: int) -> list[Outcome]:
    """The outcomes after a position, in the order of their arrival."""
    sql = f"SELECT {_COLUMNS} FROM records NOT INDEXED WHERE position > ? AND {OUTCOMES} ORDER BY position LIMIT ?"
    return [Outcome(*row) for row in log.database.execute(sql, position, limit)]


def outcomes_since(log: Log, url: str, model: str, fetched_at: int | None) -> list[Outcome]:
    """The URL's outcomes under `model` from that time on, in the order of arrival. A retry's hides its letter."""
    rows = log.database.execute(
        f"""SELECT {_COLUMNS} FROM records WHERE {OUTCOMES} AND url = ? AND fetched_at >= ? AND model = ?
            ORDER BY fetched_at, topic""",
        url,
        -END_OF_TIME if fetched_at is None else fetched_at,
        model,
    )
    return sorted((Outcome(*next(both)) for _, both in groupby(rows, lambda row: row[1])), key=lambda o: o.position)


def urls_after(log: Log, url: str, limit: int) -> list[str]:
    """The next URLs in their order that have an outcome."""
    sql = "SELECT DISTINCT url FROM records WHERE topic = ? AND url > ? ORDER BY url LIMIT ?"
    found = (each for topic in (ANNOTATIONS, DEAD_LETTERS) for each in log.database.column(sql, topic, url, limit))
    return sorted(set(found))[:limit]


def differing(log: Log, old: str, new: str) -> list[tuple[Version, int, int]]:
    """The versions whose annotations under two models may differ, by URL, each with those two positions."""
    rows = log.database.execute(
        """SELECT old.url, old.fetched_at, old.position, new.position FROM records old CROSS JOIN records new
           ON (new.topic, new.url, new.fetched_at, new.model) = (old.topic, old.url, old.fetched_at, ?2)
           WHERE old.topic = 'annotations' AND old.model = ?1 AND (old.content = new.content) IS NOT 1""",
        old,
        new,
    )
    return sorted((Version(url, fetched_at), was, now) for url, fetched_at, was, now in rows)


def annotated_without(log: Log, models: set[str]) -> list[Version]:
    """The versions that have some annotation, but not one under each of those models."""
    sql = f"""SELECT url, fetched_at FROM records WHERE topic = 'annotations' GROUP BY url, fetched_at
              HAVING sum(model IN ({", ".join("?" * len(models))})) < {len(models)}"""
    return list(map(Version._make, log.database.execute(sql, *models)))


def first_annotated(log: Log) -> dict[str, int]:
    """The fetch time of each URL's oldest version that has an annotation."""
    sql = "SELECT url, min(fetched_at) FROM records WHERE topic = 'annotations' GROUP BY url"
    return dict(log.database.execute(sql))


def annotations_by_model(log: Log) -> dict[str, int]:
    return dict(log.database.execute("SELECT model, count(*) FROM records WHERE topic = 'annotations' GROUP BY model"))
