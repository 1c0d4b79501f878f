"""Reading the log's outcomes by the time of their fetch."""

from collections.abc import Iterator

from ...schemas.records import Annotation
from ...schemas.topics import ANNOTATIONS
from .log import Log, Version
from .outcomes import OUTCOMES, Outcome


def settled_between(log: Log, first: int, last: int, *, newest_first: bool) -> Iterator[Version]:
    """The versions fetched from `first` to `last` that have an outcome."""
    order = "DESC" if newest_first else "ASC"
    sql = f"""SELECT DISTINCT url, fetched_at FROM records INDEXED BY records_by_time
              WHERE {OUTCOMES} AND fetched_at BETWEEN ? AND ? ORDER BY fetched_at {order}, url {order}"""
    return map(Version._make, log.database.execute(sql, first, last))


def outcomes_of(log: Log, version: Version) -> list[Outcome]:
    """The version's outcomes under any model, in the order of their arrival."""
    sql = f"""SELECT url, fetched_at, model, topic, gone, position, content FROM records
              WHERE {OUTCOMES} AND url = ? AND fetched_at = ? AND model != ''"""
    return sorted(map(Outcome._make, log.database.execute(sql, *version)), key=lambda outcome: outcome.position)


def annotated_before(log: Log, version: Version) -> Version | None:
    """The URL's last version before this one that has an annotation under some model."""
    sql = "SELECT max(fetched_at) FROM records WHERE topic = 'annotations' AND url = ? AND fetched_at < ?"
    time = log.database.value(sql, *version)
    return None if time is None else Version(version.url, time)


def records_until(log: Log, version: Version, model: str | None) -> Iterator[Annotation]:
    """The annotations of this version and of the ones before it, the latest first, under `model` where they can be."""
    earlier: Version | None = version
    while earlier and (outcomes := [each for each in outcomes_of(log, earlier) if each.has_page]):
        yield log.record_at(ANNOTATIONS, max(reversed(outcomes), key=lambda each: each.model == model).position)
        earlier = annotated_before(log, earlier)


def later_positions(log: Log, version: Version) -> list[int]:
    """The positions of the pages and annotations of the URL's later versions."""
    sql = "SELECT position FROM records WHERE topic IN ('pages', 'annotations') AND url = ? AND fetched_at > ?"
    return log.database.column(sql, *version)


def awaiting_annotation(log: Log, after: int, earlier: list[int]) -> list[int]:
    """The positions of the pages with no annotation, among those after a position and the `earlier` ones."""
    unannotated = """NOT EXISTS (SELECT 1 FROM records
                     WHERE topic = 'annotations' AND url = page.url AND fetched_at = page.fetched_at)"""
    sql = f"""SELECT position FROM records page WHERE position IN (SELECT value FROM json_each(?)) AND {unannotated}
              UNION ALL SELECT position FROM records page WHERE topic = 'pages' AND position > ? AND {unannotated}"""
    return log.database.column(sql, str(earlier), after)
