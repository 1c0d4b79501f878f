"""The workspace's writer: the view and the stores follow its log, and the log gets the records that it lacks."""

from ...streams.models.registry import Registry
from ...streams.runners.replaying import Replayer, Requeuer
from ..workspace import Workspace
from .stores import Stores
from .stores_process import StoresProcess

_FIRST_REQUEUED = 200


class Writer:
    """The steps by which a workspace follows its log, on either runner. The caller holds the workspace's lock."""

    def __init__(self, workspace: Workspace, requeuer: Requeuer) -> None:
        self._storage, self._archive = workspace.storage, workspace.archive
        self.stores = Stores(workspace.storage)
        self.replayer = Replayer(workspace.storage, requeuer, workspace.log, takes_requests=False)
        self._process: StoresProcess | None = None

    def step(self, registry: Registry, *, is_behind: bool = False, at_once: bool = False) -> bool:
        """Take in what is new. True if readers now see it all, which comes about now and then, or `at_once`.

        Unless it `is_behind`, the log has all that was published before `registry` was read.
        """
        while not is_behind and self.replayer.step(registry, _FIRST_REQUEUED):
            pass
        # The view takes up a model only when the log has all its records.
        is_early = is_behind or self.replayer.remaining
        active = registry.activation_of(self._archive.model if is_early else None)
        return (self._process or self.stores).follow(active, at_once)

    def use_process(self) -> None:
        """From now on, have the view and the stores written in a process of their own. It pays in a long run."""
        self._process = self._process or StoresProcess(self._storage.path, self.stores)

    def close(self) -> None:
        if self._process:
            self._process.close()
        self.stores.close()
