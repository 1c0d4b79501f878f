"""Writing the view and the stores in a child process, so that the one which takes pages in need not wait for them."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path

from filelock import BaseFileLock

from ...schemas.models import Activated
from ...streams.runners.killable import KillableProcess, ProcessLost
from ...streams.storage.lock import child_lock
from ...streams.storage.storage import Storage
from .stores import Stores

_PAUSE_SECONDS = 0.5


class StoresProcess:
    """A child process that takes over from `stores`.

    If it fails they go on, and so meet any lasting error where it can be reported.
    """

    def __init__(self, workspace: Path, stores: Stores) -> None:
        stores.close()
        self._workspace, self._stores = workspace, stores
        self._process, self._thread = KillableProcess(), ThreadPoolExecutor(1)
        self._call: Future[None] | None = None
        self._called_at, self._has_failed = 0.0, False

    def follow(self, active: Activated | None, at_once: bool) -> bool:
        """As `Stores.follow`, but it waits for the child only `at_once`."""
        is_free = not self._call or self._call.done()
        if at_once or (is_free and time.monotonic() - self._called_at > _PAUSE_SECONDS):
            self._called_at = time.monotonic()
            self._call = self._thread.submit(self._ask, active, at_once)
            if at_once or self._has_failed:
                self._call.result()
        return self._stores.follow(active, at_once) if self._has_failed else at_once

    def close(self) -> None:
        if self._process.is_running and self._call and self._call.done():
            with suppress(ProcessLost):
                self._process.call(_close, self._workspace)
        self._process.close()
        self._thread.shutdown()

    def _ask(self, active: Activated | None, at_once: bool) -> None:
        with suppress(ProcessLost):
            if not self._has_failed and self._process.call(_follow, self._workspace, active, at_once):
                return
        self._process.close()
        self._has_failed = True


@cache
def _opened(workspace: Path) -> tuple[Stores, BaseFileLock]:
    (lock := child_lock(workspace)).acquire()
    return Stores(Storage(workspace)), lock


def _follow(workspace: Path, active: Activated | None, at_once: bool) -> bool:
    """Run `Stores.follow` in the child. False if it failed."""
    with suppress(Exception):
        _opened(workspace)[0].follow(active, at_once)
        return True
    return False


def _close(workspace: Path) -> None:
    _opened(workspace)[0].close()
