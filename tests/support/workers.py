"""Watching Kafka workers from a test."""

from support.commands import wait_for
from webgloss.pipeline.workspace import Workspace
from webgloss.sinks.view.counts import view_counts

STAGES = ("filter", "spot", "annotate")
QUICK_SESSION = ("--session-timeout", 3)


def wait_for_view(user, pages, *workers):
    """Until the sinks have that many pages in the view. A worker that dies fails the test with its last words."""

    def arrived():
        for worker in workers:
            assert worker.poll() is None, worker.log.read_text()
        exists = Workspace.exists(user.workspace)
        return exists and view_counts(Workspace(user.workspace).archive).pages >= pages

    wait_for(arrived, 180)


def wait_for_no_lag(user):
    return wait_for(lambda: not any((status := user.status())["lag"].values()) and status, 180)
