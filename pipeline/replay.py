"""Replaying the log under another model, on either runner."""

import logging
import random
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Literal

import msgspec
import zstandard

from ..schemas.errors import WebglossError
from ..schemas.models import Requested
from ..schemas.records import Annotation
from ..schemas.timestamps import now
from ..schemas.topics import ANNOTATIONS, MODELS
from ..sinks.stamps import store_state
from ..streams.models.bundles import Bundle
from ..streams.models.recipes import stored_recipe
from ..streams.models.registry import Registry
from ..streams.runners.jobs import Pool, job_for
from ..streams.runners.worker import Worker
from ..streams.stages.comparison import Change, Comparison
from ..streams.storage.backlog import EXPIRED, dead_letters, stragglers
from ..streams.storage.lock import WorkspaceBusy, is_being_written
from ..streams.storage.log import Message, Version
from .carrying import Carrier
from .embedded import Progress, Report, embedded_pipeline
from .models import register, upgrade_model
from .workspace import Workspace

Versions = Literal["current", "all"]

_POLL_SECONDS = 0.3

logger = logging.getLogger(__name__)


def request(workspace: Workspace, model: str, versions: Versions) -> bool:
    """Ask for `model` to become active. False if it is, and there is nothing to do."""
    registry = workspace.registry()
    if registry.active == model and not registry.requested and _is_covered(workspace, registry, versions):
        return False
    asked = registry.requested
    if not asked or asked.model != model or (asked.versions, versions) == ("current", "all"):
        workspace.topics.publish([Message.of(MODELS, Requested(model=model, at=now(), versions=versions))])
    return True


def rollback_target(workspace: Workspace, named: str | None) -> str:
    """The model to go back to, as this release runs it."""
    registry = workspace.registry()
    # While a replay is unfinished, that is the one that is still active.
    replaying = registry.requested and registry.requested.model != registry.previous
    target = registry.resolve(named) if named else registry.active if replaying else registry.previous
    if target is None:
        raise WebglossError("no model was active before this one: name one that `webgloss models` lists")
    return upgrade_model(workspace, target)


def await_activation(workspace: Workspace, model: str, pool: Pool, report: Report) -> int:
    """Return when the requested `model` is active, with the number of its dead letters."""
    complete(workspace, pool, report)
    if (active := workspace.registry().active) != model:
        raise WebglossError(
            f"another replay has activated model {active} instead: run this one again if you still want it"
        )
    return len(dead_letters(workspace.log, model))


def _request_upgrade(workspace: Workspace) -> bool:
    """If an earlier release made the model in use, ask for the same one on our stage code."""
    registry = workspace.registry()
    if not registry.newest or not registry.wanted:
        return False
    model = upgrade_model(workspace, registry.wanted[0])
    if model != registry.wanted[0]:
        request(workspace, model, registry.requested.versions if registry.requested else "current")
        # What `learn` has made and no replay has activated stays the start of the next change.
        register(workspace, stored_recipe(workspace.storage, registry.newest))
    registry = workspace.registry()
    return registry.running != registry.wanted


def finish_upgrade(workspace: Workspace, pool: Pool, progress: Progress) -> None:
    """For the embedded runner, whose lock the caller holds. On Kafka only the user knows when all are upgraded."""
    if _request_upgrade(workspace):
        logger.warning(
            "This release annotates differently from the one that made the workspace, so its pages are replayed first."
        )
        with progress("Replaying") as report, embedded_pipeline(workspace, pool, report, finish_replays=True):
            pass


def _is_covered(workspace: Workspace, registry: Registry, versions: Versions) -> bool:
    """Whether every version has a record under the active model, as far as this machine can tell."""
    if versions == "all" and workspace.topics.broker and workspace.archive.model is None:
        return False
    has_expired = workspace.storage.settings.get(EXPIRED, int)
    behind = stragglers(workspace.log, registry.active or "", versions)
    return not (has_expired or behind or workspace.topics.remaining(registry))


def complete(workspace: Workspace, pool: Pool, report: Report) -> None:
    """Return when no request is outstanding, and readers see the result."""
    if workspace.topics.broker:
        _await_workers(workspace, report)
    else:
        _complete_here(workspace, pool, report)


def _complete_here(workspace: Workspace, pool: Pool, report: Report) -> None:
    """Beside a running crawl we only run the stages, and the crawl activates the model."""
    while True:
        with (
            suppress(WorkspaceBusy),
            workspace.writing(),
            embedded_pipeline(workspace, pool, report, finish_replays=True),
        ):
            return
        registry = workspace.registry()
        if asked := registry.requested:
            _run_stages(workspace, stragglers(workspace.log, asked.model, asked.versions), asked.model, pool, report)
        elif _is_stored(workspace, registry):
            return
        time.sleep(_POLL_SECONDS)


def _await_workers(workspace: Workspace, report: Report) -> None:
    """Once the model is active, only workers that are alive are waited for."""
    kafka, most = workspace.kafka, 0
    while (registry := kafka.registry()).requested:
        if (remaining := kafka.remaining(registry)) is not None:
            most = max(most, remaining)
            report(most - remaining, remaining)
        time.sleep(_POLL_SECONDS)
    while kafka.is_switching(kafka.registry()):
        time.sleep(_POLL_SECONDS)
    end = kafka.annotations_end()
    while kafka.sinks_id and not (
        kafka.sinks_have_reached(end)
        and _is_stored(workspace, kafka.registry())
        and not workspace.storage.settings.get(EXPIRED, int)
    ):
        if not is_being_written(workspace.path):
            logger.warning("No `worker sinks` runs in %s, so it shows the result only once one does.", workspace.path)
            return
        time.sleep(_POLL_SECONDS)


def _is_stored(workspace: Workspace, registry: Registry) -> bool:
    state = store_state(workspace.storage)
    return state is not None and state.model == registry.active


@dataclass(frozen=True)
class Retried:
    """The result of `retry`. `sent` dead letters had a page to send again; `left` stood when that was done."""

    sent: int
    left: int


def retry_dead_letters(workspace: Workspace, pool: Pool, progress: Progress) -> Retried:
    """Send the active model's dead letters through the stages again."""
    registry, log = workspace.registry(), workspace.log
    if not workspace.topics.broker and registry.active and (spec := registry.spec(registry.active)) != spec.upgraded():
        with workspace.writing():
            finish_upgrade(workspace, pool, progress)
        registry = workspace.registry()
    versions = []
    if registry.active:
        model = registry.spec(registry.active)
        versions = [version for version, _ in dead_letters(log, model.id) if job_for(log, version, model)]
        with progress("Retrying") as report:
            _run_stages(workspace, versions, model.id, pool, report)
        if not workspace.topics.broker:
            complete(workspace, pool, lambda done, remaining: None)
    return Retried(len(versions), len(dead_letters(log, workspace.registry().active)))


def _run_stages(workspace: Workspace, versions: list[Version], model: str, pool: Pool, report: Report) -> None:
    with workspace.topics.stages(pool) as runner:
        requeue = runner.requeue if workspace.topics.broker else Carrier(workspace, runner.requeue).requeue
        requeue(versions, workspace.registry().spec(model))
        while remaining := runner.remaining():
            report(runner.done, remaining)
            time.sleep(_POLL_SECONDS)


@dataclass(frozen=True)
class Preview:
    """A dry run. `seconds` and `bytes` are estimates for all of `versions`; `changes` are those in the sample."""

    versions: int
    sampled: int
    seconds: float
    bytes: int
    changes: list[Change]


def preview(workspace: Workspace, bundle: Bundle, versions: Versions, sample: int, pool: Pool) -> Preview:
    """Try `bundle` on a sample, and store nothing."""
    log, model, active = workspace.log, bundle.model, workspace.registry().active
    behind = sorted(stragglers(log, model.id, versions))
    jobs = {
        v: job for v in random.Random(0).sample(behind, min(sample, len(behind))) if (job := job_for(log, v, model))
    }
    if not jobs:
        return Preview(len(behind), 0, 0, 0, [])
    changes, size = [], 0
    with closing(Worker(lambda _: bundle, pool.step_seconds)) as worker:
        started = time.monotonic()
        worker.run([next(iter(jobs.values()))])
        warm = time.monotonic()
        for version, job in sorted(jobs.items()):
            for topic, value, *_ in worker.run([job]):
                size += len(zstandard.compress(value))
                if topic == ANNOTATIONS and (before := log.record(ANNOTATIONS, version, active or "")):
                    changes += Comparison(before, msgspec.json.decode(value, type=Annotation)).marks()
    scale = len(behind) / len(jobs)
    seconds = warm - started + (time.monotonic() - warm) * scale / pool.workers
    return Preview(len(behind), len(jobs), seconds, round(size * scale), changes)
