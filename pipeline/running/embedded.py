"""The whole pipeline under one command: the embedded runner, with the view and the sinks behind it."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass

from ...schemas.models import Model
from ...sinks.stamps import store_state
from ...streams.runners.embedded import EmbeddedRunner
from ...streams.runners.jobs import Pool
from ...streams.runners.replaying import Replayer, activate
from ...streams.storage.lock import WorkspaceBusy
from ...streams.storage.log import Version
from ..models import request_upgrade
from ..workspace import Workspace
from .running import Progress, Report, Tick
from .writer import Writer

_POLL_SECONDS = 0.1
_FIRST_REQUEUED = 200
_MANY_PAGES = 50

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class EmbeddedPipeline:
    """A `Pipeline` whose stages run in a pool of this process's own."""

    workspace: Workspace
    pool: Pool
    progress: Progress

    @contextmanager
    def taking_pages(self, choose_model: Callable[[], None]) -> Iterator[Tick]:
        with self.workspace.writing():
            choose_model()
            self._upgrade()
            with self.progress("Annotating") as report, self._writing(report) as tick:
                yield tick

    def upgrade(self) -> None:
        registry = self.workspace.registry()
        if registry.active and (spec := registry.spec(registry.active)) != spec.upgraded():
            with self.workspace.writing():
                self._upgrade()

    def complete(self) -> None:
        with self.progress("Replaying") as report, self._as_writer_or_beside_one():
            self._replay(report)

    def drain(self) -> None:
        if self.workspace.registry().requested:
            self.complete()

    def retry(self, versions: list[Version], model: Model) -> int:
        with self.progress("Retrying") as report, self._as_writer_or_beside_one(), self._runner() as runner:
            sent = runner.requeue(versions, model)
            while remaining := runner.remaining():
                report(runner.done, remaining)
                time.sleep(_POLL_SECONDS)
        return len(sent)

    def _upgrade(self) -> None:
        if request_upgrade(self.workspace):
            logger.warning(
                "This release annotates differently from the one that made the workspace,"
                " so its pages are replayed first."
            )
            with self.progress("Replaying") as report:
                self._replay(report)

    def _replay(self, report: Report) -> None:
        workspace, most = self.workspace, 0
        with self._runner() as runner:
            replayer = Replayer(workspace.storage, runner, workspace.log, takes_requests=True)
            while asked := (registry := workspace.registry()).requested:
                has_moved, is_busy = replayer.step(registry, _FIRST_REQUEUED), runner.remaining()
                most = max(most, replayer.remaining)
                report(most - replayer.remaining, replayer.remaining)
                if not (replayer.remaining or is_busy):
                    activate(workspace.topics, asked)
                elif not has_moved:
                    time.sleep(_POLL_SECONDS)

    @contextmanager
    def _as_writer_or_beside_one(self) -> Iterator[None]:
        """A block in which to add records to the log. They then reach the stores, through a crawl if one is running."""
        workspace = self.workspace
        with ExitStack() as stack:

            def take_lock() -> bool:
                with suppress(WorkspaceBusy):
                    stack.enter_context(workspace.writing())
                    return True
                return False

            is_writer = take_lock()
            yield
            while not is_writer and not (is_writer := take_lock()):
                if (state := store_state(workspace.storage)) and state.model == workspace.registry().active:
                    return
            with self._writing(lambda done, remaining: None):
                pass

    @contextmanager
    def _writing(self, report: Report) -> Iterator[Tick]:
        """Annotate each page that reaches the log. The block ends when the sinks have it all."""
        workspace, runner = self.workspace, self._runner(take_new_pages=True)
        with closing(Writer(workspace, runner)) as writer, runner:

            def tick(published: int = 0, *, at_once: bool = False) -> None:
                report(runner.done, remaining := runner.remaining())
                if runner.done + remaining > _MANY_PAGES:
                    writer.use_process()
                writer.step(workspace.registry(), at_once=at_once)

            yield tick
            while True:
                done, is_idle = runner.done, not runner.remaining()
                tick(at_once=is_idle)
                if is_idle and runner.done == done and not runner.remaining():
                    return
                time.sleep(_POLL_SECONDS)

    def _runner(self, *, take_new_pages: bool = False) -> EmbeddedRunner:
        return EmbeddedRunner(self.workspace.storage, self.pool, take_new_pages=take_new_pages)
