"""The lock that lets one process at a time write a workspace's sinks."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from ...schemas.errors import WebglossError


class WorkspaceBusy(WebglossError):
    pass


@contextmanager
def writer_lock(workspace: Path) -> Iterator[None]:
    """Hold the workspace's lock, or say who does. The system frees it when its holder dies."""
    if not os.access(workspace, os.W_OK):
        raise WebglossError(f"the workspace in {workspace} is read-only: copy it, or use another --workspace")
    lock, holder = FileLock(workspace / "writer.lock", thread_local=False), workspace / "writer.txt"
    try:
        lock.acquire(timeout=0.5)
    except Timeout:
        who = holder.read_text("utf-8") if holder.exists() else "another process"
        raise WorkspaceBusy(
            f"the workspace in {workspace} is held by {who}: wait for it, stop it, or use another --workspace"
        ) from None
    try:
        holder.write_text(f"`webgloss {''.join(sys.argv[1:2])}` (process {os.getpid()})", "utf-8")
        with child_lock(workspace):
            pass
        yield
    finally:
        lock.release()


def child_lock(workspace: Path) -> BaseFileLock:
    """The lock of a child that writes for the writer. It can outlive a kill by a moment, so the next writer waits."""
    return FileLock(workspace / "writer.child.lock")


def is_being_written(workspace: Path) -> bool:
    """Whether a live process holds the lock. It only reads, so it works on a read-only mount too."""
    try:
        with (workspace / "writer.lock").open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except BlockingIOError:
        return True
    return False
