"""How the pipeline stands."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from ..crawler.frontier import last_visit
from ..schemas import topics
from ..schemas.records import DroppedPage
from ..sinks.view.counts import annotator_failures, view_counts
from ..streams.storage.backlog import dead_letters, stragglers
from ..streams.storage.log import Log
from ..streams.storage.pages import Skip, count_urls, last_skips
from .workspace import Workspace

_COUNTED = (topics.PAGES, topics.TEXTS, topics.SPOTS, topics.ANNOTATIONS)
_SAME_VISIT_SECONDS = 0.01


class Replay(Struct, frozen=True):
    """A replay that is under way, with the versions that it has still to do."""

    model: str
    remaining: int


class Status(Struct, frozen=True, kw_only=True):
    """What `status` shows. `urls` and `versions` count all that is stored, the next three the current view."""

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
    registry, archive, log = workspace.registry(), workspace.archive, workspace.log
    counts, lag = {topic: workspace.topics.count(topic) for topic in _COUNTED}, workspace.topics.lag()
    with archive.database.snapshot():
        model, asked, view = archive.model or registry.active, registry.requested, view_counts(archive)
        return Status(
            broker=workspace.topics.broker,
            model=model,
            replay=Replay(asked.model, len(stragglers(log, asked.model, asked.versions))) if asked else None,
            urls=count_urls(log),
            versions=log.count(topics.PAGES),
            current=view.pages,
            mentions=view.mentions,
            reviews=view.reviews,
            dead_letters=len(dead_letters(log, model)),
            topics=counts,
            lag=lag,
            skips=dict(skip_reasons(log, model).most_common()),
            annotator_failures=dict(annotator_failures(archive).most_common()),
        )


def skip_reasons(log: Log, model: str | None, after: int = 0) -> Counter[str]:
    """Skips and dead letters by reason, from the log's position `after` on."""
    letters = (log.record_at(topics.DEAD_LETTERS, at) for _, at in dead_letters(log, model) if at > after)
    return Counter(dropped.reason for dropped in (*_standing_skips(log, after), *letters))


def dropped_pages(workspace: Workspace) -> Iterator[DroppedPage]:
    """Every dead letter and skip that still stands, newest first within each."""
    letters = [position for _, position in dead_letters(workspace.log, workspace.archive.model)]
    skips = [skip.position for skip in _standing_skips(workspace.log, 0)]
    for position in sorted(letters, reverse=True) + sorted(skips, reverse=True):
        yield workspace.log.record_at(topics.SKIPS, position)


def _standing_skips(log: Log, after: int) -> Iterator[Skip]:
    """A skip also ends with a later visit that went well and had nothing to store: a 304, a sitemap."""
    for skip in last_skips(log, after):
        if last_visit(log.database, skip.url) <= skip.fetched_at / 1e6 + _SAME_VISIT_SECONDS:
            yield skip
