"""A round of the watch: replay if the model was edited, fetch what is due, and send the alerts."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from filelock import FileLock, Timeout

from ...schemas.crawling import DAY, Scope
from ...schemas.errors import WebglossError
from ...streams.models.recipes import make_recipe, stored_recipe
from ...streams.storage.lock import WorkspaceBusy
from ..intake import Intake
from ..models import check_runnable, prepare_model, register, request
from ..running.opening import open_pipeline
from ..workspace import Workspace
from .alerts import Alerts, next_time
from .project import Project
from .sources import crawl_requests, note_round, read_health

NEXT_ROUND = "watch:next-round"
RETRY_SECONDS = 300


@dataclass
class Round:
    """What a round did. `failures` are what it could not do, and tries again the next time."""

    has_replayed: bool = False
    visited: list[str] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)
    sent: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def run_round(intake: Intake, project: Project, options: Scope) -> Round:
    workspace, done = intake.workspace, Round()
    with _alone(workspace):
        alerts, pipeline = Alerts(workspace, project.alerts), open_pipeline(workspace, intake.pool, intake.progress)
        done.has_replayed = _follow_model(intake, done.failures.append)
        if workspace.registry().requested:
            pipeline.drain()
        started, position, before = time.time(), workspace.log.last_position(), read_health(workspace)
        requests, sources = crawl_requests(project.sources, options), [s for s in project.sources if not s.paused]
        due = {
            url: requests[url]
            for source in sources
            if (url := source.url) not in before or before[url].is_due(source, requests[url], started)
        }
        if due:
            done.visited, done.tally = list(due), intake.watch(requests, due).tally
        note_round(workspace, project.sources, due, started, position)
        pipeline.drain()
        healths = read_health(workspace)
        done.sent = alerts.send(healths)
        done.failures += [
            f"alert {each.alert!r} was not sent, and its news is kept for the next round: {each.failure}"
            for each in alerts.recipients
            if each.failure
        ]
        daily = (next_time(a, r.served_at) for a in project.alerts for r in alerts.recipients if r.alert == a.name)
        times = [healths[source.url].due_at(source) for source in sources]
        times += [each.timestamp() for each in daily if each and each.timestamp() > started]
        times += [time.time() + RETRY_SECONDS] if done.failures else []
        workspace.storage.settings.set(NEXT_ROUND, min(times, default=started + DAY))
    return done


def _follow_model(intake: Intake, fail: Callable[[str], None]) -> bool:
    """Ask for the model that the project describes, and say whether that takes a replay.

    A project that names a taxonomy names the whole model, so that an option which leaves the file no longer holds.
    """
    workspace, overrides = intake.workspace, intake.overrides
    if not (newest := (registry := workspace.registry()).newest) or not registry.active:
        prepare_model(workspace, overrides)
        return False
    base = stored_recipe(workspace.storage, newest)
    try:
        recipe = make_recipe(overrides, base.without_options() if overrides.taxonomy else base)
        if (model := recipe.bundle.model.id) != registry.active:
            check_runnable(recipe.bundle, overrides)
    except WebglossError as error:
        fail(f"the watch goes on with the last model that worked: {error}")
        return False
    register(workspace, recipe)
    return (model != registry.active or bool(registry.requested)) and request(workspace, model, "current")


@contextmanager
def _alone(workspace: Workspace) -> Iterator[None]:
    """Two rounds at a time would send the same message twice."""
    try:
        with FileLock(workspace.path / "watch.lock").acquire(timeout=0):
            yield
    except Timeout:
        raise WorkspaceBusy(f"another `webgloss run` is in a round in {workspace.path}: wait for it") from None
