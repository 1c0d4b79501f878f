"""The sinks' writer: it follows the log, and has pages annotated again where the workspace lacks their records."""

import time
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing
from itertools import chain

from ..schemas.models import Model
from ..sinks.view.updating import update_view
from ..streams.models.registry import Registry
from ..streams.storage.backlog import EXPIRED, expired, stragglers, without_text
from ..streams.storage.log import Version
from .stores import Stores
from .workspace import Workspace

Requeue = Callable[[list[Version], Model], list[Version]]
"""Sends versions through the stages under a model, and returns those that it could send."""


class Pace:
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
    """The steps by which a workspace's view and stores follow its log. The caller holds the workspace's lock."""

    def __init__(self, workspace: Workspace, requeue: Requeue) -> None:
        self.stores = Stores(workspace)
        self._storage, self._archive, self._requeue = workspace.storage, workspace.archive, requeue
        self._requeued: dict[str, set[Version]] = {}
        self._complete: str | None = None
        self._mending, self._publishing = Pace(0.5), Pace(2)

    def step(self, registry: Registry, *, at_once: bool = False) -> bool:
        """Take in what is new, for a log that has all that was published before `registry` was read.

        The slower chores are done in their turn, or `at_once`. True if readers now see it all.
        """
        self._follow_log(registry.active)
        self._mending.run(lambda: self._requeue_missing(registry), at_once)
        return self._publishing.run(self.stores.publish, at_once)

    def step_while_behind(self, registry: Registry, *, at_once: bool = False) -> bool:
        """As `step`, for a log that is still catching up with Kafka, and so keeps to the model that it has."""
        self._follow_log(self._archive.model or registry.active)
        return self._publishing.run(self.stores.publish, at_once)

    def send(self, versions: Iterable[Version], model: Model) -> bool:
        """Requeue those that have not been sent before. False if there was none."""
        sent = self._requeued.setdefault(model.id, set())
        sent.update(fresh := self._requeue([version for version in versions if version not in sent], model))
        return bool(fresh)

    def close(self) -> None:
        self.stores.close()

    def _follow_log(self, model: str | None) -> None:
        if model and update_view(self._storage, model) - {model}:
            self._complete = None

    def _requeue_missing(self, registry: Registry) -> None:
        self._requeued = {model: sent for model, sent in self._requeued.items() if model in registry.wanted}
        if not registry.active or registry.active not in registry.running:
            return
        log, model = self._storage.log, registry.spec(registry.active)
        # A page that was on its way during an activation arrives under the old model alone.
        if self._complete != model.id:
            behind = stragglers(log, model.id)
            self.send(behind, model)
            self._complete = None if behind else model.id
        if before := self._storage.settings.get(EXPIRED, int):
            self.send(lost := list(chain(expired(log, before), without_text(log, model, before))), model)
            if not lost:
                self._storage.settings.remove(EXPIRED)


def sinks_writer(workspace: Workspace, requeue: Requeue) -> AbstractContextManager[SinksWriter]:
    return closing(SinksWriter(workspace, requeue))
