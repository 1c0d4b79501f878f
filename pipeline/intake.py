"""Bringing pages in: what `crawl`, `recrawl` and `ingest` do."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import msgspec

from ..crawler.admission import SizeLimits
from ..crawler.frontier.frontier import Frontier
from ..schemas.crawling import CrawlRequest, Revisit
from ..schemas.errors import WebglossError
from ..schemas.timestamps import now
from ..schemas.topics import HOSTS
from ..streams.models.recipes import ModelOverrides
from ..streams.runners.jobs import Pool
from .models import prepare_model
from .prune import catch_up_with_erasures
from .running.opening import open_pipeline
from .running.running import Progress
from .status import skip_reasons
from .workspace import Workspace

logger = logging.getLogger(__name__)


@dataclass
class Summary:
    """How a run went. `tally` counts pages by what became of them, and `flaws` names each damaged archive.

    `position` is where the log stood before it.
    """

    tally: Counter[str] = field(default_factory=Counter)
    skips: Counter[str] = field(default_factory=Counter)
    flaws: list[str] = field(default_factory=list)
    seconds: float = 0
    position: int = 0
    started_at: datetime = field(default_factory=now)


@dataclass(frozen=True)
class Intake:
    """A way into a workspace. `model_chosen` is called once there is an active model, before the first page."""

    workspace: Workspace
    overrides: ModelOverrides
    pool: Pool
    progress: Progress
    model_chosen: Callable[[], None] = lambda: None

    def ingest(self, paths: Sequence[Path], base_url: str | None, limits: SizeLimits) -> Summary:
        from ..crawler.ingest.importing import Ingest

        with self._running() as (summary, tick):
            reader = Ingest(self.workspace.storage, self.workspace.topics, limits, summary.tally, tick)
            reader.run(paths, base_url, self.pool.workers)
            summary.flaws = reader.flaws
        return summary

    def crawl(self, requests: Sequence[CrawlRequest]) -> Summary:
        from ..crawler import local

        with self._running() as (summary, tick):
            local.crawl(self.workspace.storage, self.workspace.topics, requests, summary.tally, tick)
        return summary

    def recrawl(self, order: Revisit, *, watch: bool) -> Summary | None:
        """Revisit what was crawled from here, and tell any cluster's crawlers to. None if nothing was crawled here."""
        from ..crawler import local

        workspace = self.workspace
        crawled_here = bool(Frontier(workspace.storage.database).hosts)
        if workspace.topics.count(HOSTS):
            workspace.topics.order_crawlers(msgspec.json.encode(order))
            logger.warning("The crawler workers have been told to revisit their sites.")
        elif not crawled_here:
            raise WebglossError(f"nothing has been crawled into {workspace.path}: run `webgloss crawl URL` first")
        if not crawled_here:
            return None
        with self._running() as (summary, tick):
            local.recrawl(workspace.storage, workspace.topics, order, summary.tally, tick, watch=watch)
        return summary

    def watch(self, sources: Mapping[str, CrawlRequest], due: Collection[str]) -> Summary:
        """Fetch the sources that are `due`, under the model that is active."""
        from ..crawler import local

        with self._running(lambda: None) as (summary, tick):
            local.watch(self.workspace.storage, self.workspace.topics, sources, due, summary.tally, tick)
        return summary

    @contextmanager
    def _running(self, choose_model: Callable[[], None] | None = None) -> Iterator[tuple[Summary, Callable[[], None]]]:
        """A block in which to publish pages, count them in the summary, and call the function now and then."""
        workspace, summary = self.workspace, Summary()
        if workspace.topics.broker:
            workspace.registry()
            catch_up_with_erasures(workspace)
        started, position = time.monotonic(), workspace.log.last_position()
        pipeline = open_pipeline(workspace, self.pool, self.progress)
        with pipeline.taking_pages(choose_model or self._choose_model) as tick:
            yield summary, lambda: tick(summary.tally["new"] + summary.tally["changed"])
        summary.skips = skip_reasons(workspace.log, workspace.archive.model, position)
        summary.seconds, summary.position = time.monotonic() - started, position

    def _choose_model(self) -> None:
        prepare_model(self.workspace, self.overrides)
        self.model_chosen()


def seed(workspace: Workspace, requests: Sequence[CrawlRequest]) -> None:
    """Queue requests for the cluster's crawlers."""
    from ..crawler.cluster import request_message

    workspace.kafka.publish(map(request_message, requests))
