"""How the pipeline stands."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from ..schemas import topics
from ..schemas.records import DroppedPage
from ..sinks.view import updating as view
from ..sinks.view.archive import Archive
from ..streams.runners import embedded
from ..streams.storage.backlog import dead_letters, stragglers, unprocessed
from ..streams.storage.storage import Workspace

_COUNTED = (topics.PAGES, topics.TEXTS, topics.SPOTS, topics.ANNOTATIONS)
_SAME_VISIT_SECONDS = 0.01

# A URL's last skip, unless a later try brought the page in, or went well with nothing to store: a 304, a sitemap.
_STANDING_SKIPS = f"""
    FROM records skip WHERE topic = 'skips' AND position > ? AND NOT EXISTS (
        SELECT 1 FROM records later WHERE later.topic IN ('skips', 'pages') AND later.url = skip.url
        AND later.fetched_at >= skip.fetched_at AND later.position != skip.position AND NOT later.gone
    ) AND NOT EXISTS (
        SELECT 1 FROM targets WHERE url = skip.url
        AND json_extract(entry, '$.visited_at') > skip.fetched_at / 1e6 + {_SAME_VISIT_SECONDS})"""


class TopEntity(Struct, frozen=True):
    iri: str
    label: str
    pages: int
    mentions: int


class Replay(Struct, frozen=True):
    model: str
    remaining: int


class Status(Struct, frozen=True, kw_only=True):
    """`urls` and `versions` count all that is stored; `current`, `mentions` and `reviews` count the current view."""

    broker: str | None
    model: str | None
    replay: Replay | None
    urls: int
    versions: int
    current: int
    mentions: int
    reviews: int
    dead_letters: int
    topics: dict[str, int]
    lag: dict[str, int]
    skips: dict[str, int]
    """By reason, dead letters included."""
    annotator_failures: dict[str, int]


def read_status(workspace: Workspace) -> Status:
    registry, database, log = workspace.registry(), workspace.database, workspace.log
    counts = {topic: workspace.topics.count(topic) for topic in _COUNTED}
    lag = workspace.cluster.lag() if workspace.kafka else _embedded_lag(workspace)
    with database.snapshot():
        model = Archive(workspace).model or registry.active
        current, mentions, reviews = database.execute(
            "SELECT count(*), coalesce(sum(mentions), 0), coalesce(sum(reviews), 0) FROM view"
        ).fetchone()
        asked = registry.requested
        failures = Counter(database.column("SELECT annotator || ': ' || cause FROM view_failures"))
        return Status(
            broker=workspace.kafka.broker if workspace.kafka else None,
            model=model,
            replay=Replay(asked.model, len(stragglers(log, asked.model, asked.versions))) if asked else None,
            urls=database.value("SELECT count(DISTINCT url) FROM records WHERE topic = 'pages'"),
            versions=log.count(topics.PAGES),
            current=current,
            mentions=mentions,
            reviews=reviews,
            dead_letters=len(dead_letters(log, model)),
            topics=counts,
            lag=lag,
            skips=dict(skip_reasons(workspace, model).most_common()),
            annotator_failures=dict(failures.most_common()),
        )


def skip_reasons(workspace: Workspace, model: str | None, after: int = 0) -> Counter[str]:
    """Skips and dead letters by reason, from the log's position `after` on."""
    database = workspace.database
    letters = [position for _, position in dead_letters(workspace.log, model) if position > after]
    reasons = Counter(database.column("SELECT reason " + _STANDING_SKIPS, after))
    return reasons + Counter(database.value("SELECT reason FROM records WHERE position = ?", p) for p in letters)


def dropped_pages(workspace: Workspace) -> Iterator[DroppedPage]:
    """Every dead letter and skip that still stands, newest first within each."""
    letters = [position for _, position in dead_letters(workspace.log, Archive(workspace).model)]
    skips = workspace.database.column("SELECT position " + _STANDING_SKIPS, 0)
    for position in sorted(letters, reverse=True) + sorted(skips, reverse=True):
        yield workspace.log.record_at(topics.SKIPS, position)


def top_entities(workspace: Workspace, limit: int) -> list[TopEntity]:
    rows = workspace.database.execute(
        """SELECT iri, min(label), count(*) AS pages, sum(count) AS mentions FROM view_mentions
           WHERE url NOT IN (SELECT url FROM folded) GROUP BY iri ORDER BY pages DESC, mentions DESC, iri LIMIT ?""",
        limit,
    )
    return [TopEntity(*row) for row in rows]


def _embedded_lag(workspace: Workspace) -> dict[str, int]:
    """The stages are chained, so a page waits only before the first."""
    log = workspace.log
    waiting = unprocessed(log, log.cursor(embedded.READER, topics.PAGES) or 0, log.end(topics.PAGES))
    unseen = workspace.database.value(
        "SELECT count(*) FROM records WHERE topic = 'annotations' AND position > ?",
        log.cursor(view.READER, topics.ANNOTATIONS) or 0,
    )
    return {"filter": len(waiting), "spot": 0, "annotate": 0, "sinks": unseen}
