"""The workspace's writer: the view and the stores follow its log, and the log gets the records that it lacks."""

import time

from ..sinks.view.updating import update_view
from ..streams.models.registry import Registry
from ..streams.runners.replaying import Replayer, Requeuer
from .stores import Stores
from .workspace import Workspace

_FIRST_REQUEUED = 200
_SHORTEST_PAUSE, _LONGEST_PAUSE = 2, 60


class Writer:
    """The steps by which a workspace follows its log, on either runner. The caller holds the workspace's lock."""

    def __init__(self, workspace: Workspace, requeuer: Requeuer) -> None:
        self._storage, self._archive = workspace.storage, workspace.archive
        self.stores = Stores(workspace.storage)
        self.replayer = Replayer(workspace.storage, requeuer, workspace.log, takes_requests=False)
        self._next_publishing = 0.0

    def step(self, registry: Registry, *, is_behind: bool = False, at_once: bool = False) -> bool:
        """Take in what is new. True if readers now see it all, which comes about now and then, or `at_once`.

        Unless it `is_behind`, the log has all that was published before `registry` was read.
        """
        while not is_behind and self.replayer.step(registry, _FIRST_REQUEUED):
            pass
        # The view takes up a model only when the log has all its records.
        is_early = is_behind or self.replayer.remaining
        if active := registry.activation_of(self._archive.model if is_early else None):
            update_view(self._storage, active)
        if (started := time.monotonic()) < self._next_publishing and not at_once:
            return False
        self.stores.publish()
        # However large the workspace grows, commits take at most a tenth of the time.
        pause = min(_LONGEST_PAUSE, max(_SHORTEST_PAUSE, 10 * (time.monotonic() - started)))
        self._next_publishing = started + pause
        return True

    def close(self) -> None:
        self.stores.close()
