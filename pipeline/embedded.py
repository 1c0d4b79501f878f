"""The whole embedded pipeline in one process: the runner, with the view and the sinks behind it."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from ..schemas.models import Activated, Requested
from ..schemas.timestamps import now
from ..schemas.topics import MODELS, PAGES
from ..streams.runners.embedded import EmbeddedRunner, EmbeddedTopics
from ..streams.runners.jobs import Pool
from ..streams.storage.backlog import stragglers
from ..streams.storage.log import Message, Version
from .carrying import Carrier
from .workspace import Workspace
from .writer import Pace, SinksWriter, sinks_writer

_POLL_SECONDS = 0.1
_LAST_PAGES = 200

logger = logging.getLogger(__name__)

Report = Callable[[int, int], None]
"""Told how many pages are done, and how many remain."""

Progress = Callable[[str], AbstractContextManager[Report]]
"""Shows that work of that name is under way."""


class Pipeline:
    """The runner, the view and the sinks, which annotate each page put in the log. Whoever puts them calls `tick`."""

    def __init__(
        self, workspace: Workspace, runner: EmbeddedRunner, sinks: SinksWriter, report: Report, *, finish_replays: bool
    ) -> None:
        self._topics, self._log = EmbeddedTopics(workspace.storage), workspace.log
        self._runner, self._sinks, self._report, self._finish_replays = runner, sinks, report, finish_replays
        self._judging = Pace(0.5)

    def tick(self) -> None:
        self._report(self._runner.done, self._runner.remaining())
        self._step(at_once=False)

    def finish(self) -> None:
        """Return when the sinks have it all."""
        while True:
            while self._runner.remaining():
                self.tick()
                time.sleep(_POLL_SECONDS)
            done = self._runner.done
            self._step(at_once=True)
            if not self._runner.remaining() and self._runner.done == done:
                self._report(done, 0)
                return

    def _step(self, *, at_once: bool) -> None:
        self._topics.view.catch_up()
        self._judging.run(self._judge_replay, at_once)
        self._topics.view.catch_up()
        registry = self._topics.registry()
        # A commit has a cost of its own, so the stores take in a small replay all at once, with its activation.
        if not (self._finish_replays and registry.requested and 0 < self._runner.remaining() <= _LAST_PAGES):
            self._sinks.step(registry, at_once=at_once)

    def _judge_replay(self) -> None:
        """Activate the model that is asked for, once no version lacks it."""
        registry = self._topics.registry()
        if not (asked := registry.requested):
            return
        behind = self._behind(asked)
        if behind and self._finish_replays and self._sinks.send(behind, registry.spec(asked.model)):
            behind = self._behind(asked)  # what was carried over is done already
        if not behind:
            self._topics.publish([Message.of(MODELS, Activated(model=asked.model, at=now()))])
            logger.info("activated model %s", asked.model)

    def _behind(self, asked: Requested) -> list[Version]:
        """A record that someone else has put in the log may have no page, and must not hold us up."""
        return [each for each in stragglers(self._log, asked.model, asked.versions) if self._log.position(PAGES, each)]


@contextmanager
def embedded_pipeline(
    workspace: Workspace, pool: Pool, report: Report, *, finish_replays: bool = False
) -> Iterator[Pipeline]:
    """The caller holds the workspace's lock."""
    runner = EmbeddedRunner(workspace.storage, pool, take_new_pages=True)
    with sinks_writer(workspace, Carrier(workspace, runner.requeue).requeue) as sinks, runner:
        pipeline = Pipeline(workspace, runner, sinks, report, finish_replays=finish_replays)
        yield pipeline
        pipeline.finish()
