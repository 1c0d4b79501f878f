"""The whole embedded pipeline in one process: the runner, with the sinks behind it."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from ..streams.runners.embedded import EmbeddedRunner
from ..streams.runners.jobs import Pool
from .workspace import Workspace
from .writer import SinksWriter, sinks_writer

_POLL_SECONDS = 0.1

Report = Callable[[int, int], None]
"""Told how many pages are done, and how many remain."""

Progress = Callable[[str], AbstractContextManager[Report]]
"""Shows that work of that name is under way."""


@dataclass
class Pipeline:
    """The runner and the sinks, which annotate each page put in the log. Whoever puts them calls `tick` often."""

    runner: EmbeddedRunner
    sinks: SinksWriter
    report: Report

    def tick(self) -> None:
        self.report(self.runner.done, self.runner.remaining())
        self.sinks.step()

    def finish(self) -> None:
        """Return when the sinks have it all."""
        while True:
            while self.runner.remaining():
                self.tick()
                time.sleep(_POLL_SECONDS)
            done = self.runner.done
            self.sinks.step(at_once=True)
            if not self.runner.remaining() and self.runner.done == done:
                self.report(done, 0)
                return


@contextmanager
def embedded_pipeline(
    workspace: Workspace, pool: Pool, report: Report, *, finish_replays: bool = False
) -> Iterator[Pipeline]:
    """The caller holds the workspace's lock."""
    with (
        EmbeddedRunner(workspace.storage, pool, take_new_pages=True) as runner,
        sinks_writer(workspace, runner.requeue, finish_replays=finish_replays) as sinks,
    ):
        pipeline = Pipeline(runner, sinks, report)
        yield pipeline
        pipeline.finish()
