"""Watching Kafka workers from a test."""

from webgloss.streams.storage.storage import Workspace
from webgloss.tests.support.commands import wait_for

STAGES = ("filter", "spot", "annotate")
QUICK_SESSION = ("--session-timeout", 3)


def wait_for_view(user, pages, *workers):
    """Until the sinks have that many pages in the view. A worker that dies fails the test with its last words."""

    def arrived():
        for worker in workers:
            assert worker.poll() is None, worker.log.read_text()
        exists = Workspace.exists(user.workspace)
        return exists and Workspace(user.workspace).database.value("SELECT count(*) FROM view") >= pages

    wait_for(arrived, 180)


def wait_for_no_lag(user):
    return wait_for(lambda: not any((status := user.status())["lag"].values()) and status, 180)
