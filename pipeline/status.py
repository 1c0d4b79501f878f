"""How the pipeline stands."""

import logging
from collections import Counter
from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from ..crawler.frontier.frontier import last_visit
from ..schemas import topics
from ..schemas.records import DroppedPage
from ..sinks.stamps import StoreError, open_store
from ..sinks.view.counts import view_counts
from ..sinks.view.lookups import annotator_failures
from ..streams.models.registry import Registry
from ..streams.runners.jobs import STAGES
from ..streams.storage.backlog import dead_letters
from ..streams.storage.lock import is_being_written
from ..streams.storage.log import STORES_READER, VIEW_READER, Log
from ..streams.storage.pages import Skip, count_urls, last_skips
from .workspace import Workspace

_COUNTED = (topics.PAGES, topics.TEXTS, topics.SPOTS, topics.ANNOTATIONS)
_SAME_VISIT_SECONDS = 0.01

logger = logging.getLogger(__name__)


class Replay(Struct, frozen=True):
    """An unfinished replay, with the versions that it has still to do, once they have been counted.

    It `is_stopped` if no process is working on it.
    """

    model: str
    remaining: int | None
    is_stopped: bool = False


class Status(Struct, frozen=True, kw_only=True):
    """What `status` shows. `urls` and `versions` count all that is stored, the next three the current view.

    On Kafka those are None, for unknown, in a workspace that no sinks worker has written.
    """

    broker: str | None
    model: str | None
    replay: Replay | None
    urls: int | None
    versions: int | None
    current: int | None
    mentions: int | None
    reviews: int | None
    dead_letters: int | None
    topics: dict[str, int]
    lag: dict[str, int]
    skips: dict[str, int]
    """By reason, dead letters included."""
    annotator_failures: dict[str, int]
    workers: dict[str, int] | None
    """The live ones of each role, on Kafka."""
    problems: list[str]
    """What keeps search or SPARQL from giving the whole answer, with the cure."""


def read_status(workspace: Workspace) -> Status:
    registry, archive, log, runner = workspace.registry(), workspace.archive, workspace.log, workspace.topics
    counts, lag = {topic: runner.count(topic) for topic in _COUNTED}, runner.lag()
    replay, workers, problems = unfinished_replay(workspace, registry), runner.workers(), store_problems(workspace)
    any_letters = runner.count(topics.DEAD_LETTERS)
    with archive.database.snapshot():
        model, view = archive.model or registry.active, view_counts(archive)

        def if_known(count: int) -> int | None:
            return count if workspace.has_view() else None

        return Status(
            broker=runner.broker,
            model=model,
            replay=replay,
            urls=if_known(count_urls(log)),
            versions=if_known(log.count(topics.PAGES)),
            current=if_known(view.pages),
            mentions=if_known(view.mentions),
            reviews=if_known(view.reviews),
            dead_letters=if_known(len(dead_letters(log, model))) if workspace.has_view() or any_letters else 0,
            topics=counts,
            lag=lag,
            skips=dict(skip_reasons(log, model).most_common()),
            annotator_failures=dict(annotator_failures(archive).most_common()),
            workers=workers,
            problems=problems,
        )


def unfinished_replay(workspace: Workspace, registry: Registry) -> Replay | None:
    if not registry.requested:
        return None
    workers = workspace.topics.workers()
    is_running = is_being_written(workspace.storage.path) if workers is None else all(workers[name] for name in STAGES)
    return Replay(registry.requested.model, workspace.topics.remaining(registry), not is_running)


def check_view(workspace: Workspace) -> None:
    """For a reader: refuse a view that was never finished, and warn of one that a killed writer left behind."""
    storage, log = workspace.storage, workspace.log
    if not workspace.has_view():
        logger.warning("Warning: no `worker sinks` has written to %s yet, so it has no pages.", workspace.path)
    elif (
        log.unread(VIEW_READER, topics.ANNOTATIONS) or log.unread(STORES_READER, topics.CURRENT)
    ) and not is_being_written(storage.path):
        cure = "run the command that was stopped again, or `webgloss rebuild`"
        if workspace.archive.model is None:
            raise StoreError(f"the view in {workspace.path} was never finished: {cure}")
        logger.warning("Warning: the newest pages in %s have not reached all its stores: %s.", workspace.path, cure)


def store_problems(workspace: Workspace) -> list[str]:
    from ..sinks.rdf import store as rdf_store
    from ..sinks.search import index

    problems, storage = [], workspace.storage
    for name, check in (
        (rdf_store.FOLDER, rdf_store.check_store),
        (index.FOLDER, partial(index.open_index, read_only=storage.is_read_only)),
    ):
        try:
            open_store(storage, name, check)
        except StoreError as error:
            problems.append(str(error))
    return problems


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
    """The skips that no later visit has ended, be it one that had nothing to store, such as a 304."""
    for skip in last_skips(log, after):
        if last_visit(log.database, skip.url) <= skip.fetched_at / 1e6 + _SAME_VISIT_SECONDS:
            yield skip
