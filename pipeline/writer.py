"""The sinks' writer: it follows the log, decides when a model becomes active, and requeues stragglers."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..schemas.models import Activated, Model
from ..schemas.timestamps import now
from ..schemas.topics import MODELS, PAGES
from ..sinks.view.updating import update_view
from ..streams.models.registry import Registry
from ..streams.storage.backlog import stragglers
from ..streams.storage.log import Message, Version
from .stores import Stores
from .workspace import Workspace

logger = logging.getLogger(__name__)

Requeue = Callable[[list[Version], Model], list[Version]]
"""Sends versions through the stages under a model, and returns those that it could send."""


class _Pace:
    """A schedule that lets a chore take at most a tenth of the time, however large the workspace grows."""

    def __init__(self, shortest_pause: float) -> None:
        self._shortest_pause = shortest_pause
        self._not_before = 0.0

    def run(self, chore: Callable[[], None], at_once: bool) -> bool:
        started = time.monotonic()
        if started < self._not_before and not at_once:
            return False
        chore()
        self._not_before = started + min(60, max(self._shortest_pause, 10 * (time.monotonic() - started)))
        return True


class SinksWriter:
    """The steps by which a workspace's view and stores follow its log."""

    def __init__(self, workspace: Workspace, stores: Stores, requeue: Requeue, *, finish_replays: bool) -> None:
        self._workspace = workspace
        self._stores = stores
        self._requeue = requeue
        self._finish_replays = finish_replays
        self._requeued: dict[str, set[Version]] = {}
        self._complete: str | None = None
        self._judging = _Pace(0.5)
        self._publishing = _Pace(2)

    def step(self, *, at_once: bool = False) -> bool:
        """Take in what is new. The slower chores are done in their turn, or `at_once`. True if readers now see it."""
        self._follow_log()
        self._judging.run(self._judge_models, at_once)
        return self._publishing.run(self._stores.publish, at_once)

    def step_while_behind(self, *, at_once: bool = False) -> bool:
        """As `step`, for a log that is still catching up with Kafka and cannot tell whether a replay is complete."""
        self._follow_log()
        return self._publishing.run(self._stores.publish, at_once)

    def _follow_log(self) -> None:
        active = Registry.read(self._workspace.log).active
        if active and update_view(self._workspace.storage, active) - {active}:
            self._complete = None

    def _judge_models(self) -> None:
        log = self._workspace.log
        registry = Registry.read(log)
        self._requeued = {model: sent for model, sent in self._requeued.items() if model in registry.wanted}
        if request := registry.requested:
            # A record that someone else has put on a topic may have no page, and must not hold us up.
            behind = [v for v in stragglers(log, request.model, request.versions) if log.position(PAGES, v)]
            if not behind:
                self._workspace.topics.publish([Message.of(MODELS, Activated(model=request.model, at=now()))])
                logger.info("activated model %s", request.model)
                registry = self._workspace.registry()
                self._follow_log()
            elif self._finish_replays:
                self._send(behind, registry.spec(request.model))
        # A page that was on its way during an activation arrives under the old model alone.
        if registry.active and registry.active in registry.running and self._complete != registry.active:
            behind = stragglers(log, registry.active)
            self._send(behind, registry.spec(registry.active))
            self._complete = None if behind else registry.active

    def _send(self, versions: list[Version], model: Model) -> None:
        sent = self._requeued.setdefault(model.id, set())
        sent.update(self._requeue([version for version in versions if version not in sent], model))


@contextmanager
def sinks_writer(workspace: Workspace, requeue: Requeue, *, finish_replays: bool) -> Iterator[SinksWriter]:
    """The caller holds the workspace's lock."""
    stores = Stores(workspace)
    try:
        yield SinksWriter(workspace, stores, requeue, finish_replays=finish_replays)
    finally:
        stores.close()
