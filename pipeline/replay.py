"""Replaying the log under another model, on either runner."""

import random
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Literal

import msgspec
import zstandard

from ..schemas.models import Requested
from ..schemas.records import Annotation
from ..schemas.timestamps import now
from ..schemas.topics import ANNOTATIONS, MODELS
from ..sinks.view.archive import Archive
from ..sinks.view.diff import Change, changes_between
from ..streams.models.bundles import Bundle
from ..streams.models.recipes import stored_recipe, upgrade_model
from ..streams.runners.embedded import EmbeddedRunner
from ..streams.runners.worker import Worker
from ..streams.storage.backlog import dead_letters, job_for, stragglers
from ..streams.storage.log import Message, Version
from ..streams.storage.storage import Workspace, WorkspaceBusy
from .embedded import Pool, Report, embedded_pipeline
from .stores import STORED_MODEL

Versions = Literal["current", "all"]

_POLL_SECONDS = 0.3


def request(workspace: Workspace, model: str, versions: Versions) -> bool:
    """Ask for `model` to become active. False if it is, and there is nothing to do."""
    registry = workspace.registry()
    only_sinks_know = versions == "all" and workspace.kafka and Archive(workspace).model is None
    if registry.active == model and not (
        registry.requested or only_sinks_know or stragglers(workspace.log, model, versions)
    ):
        return False
    asked = registry.requested
    if not asked or asked.model != model or (asked.versions, versions) == ("current", "all"):
        workspace.topics.publish([Message.of(MODELS, Requested(model=model, at=now(), versions=versions))])
    return True


def request_upgrade(workspace: Workspace) -> bool:
    """If an earlier release made the model in use, ask for the same one on our stage code."""
    registry = workspace.registry()
    if not registry.newest or not registry.wanted:
        return False
    model = upgrade_model(workspace, registry.wanted[0])
    if model != registry.wanted[0]:
        request(workspace, model, registry.requested.versions if registry.requested else "current")
        # What `learn` has made and no replay has activated stays the start of the next change.
        stored_recipe(workspace, registry.newest).register(workspace)
    registry = workspace.registry()
    return registry.running != registry.wanted


def complete(workspace: Workspace, pool: Pool, report: Report) -> None:
    """Return when no request is outstanding.

    On Kafka the workers do the work. Beside a running crawl we run the stages, and its sinks activate the model.
    """
    finished = 0
    while True:
        if not workspace.kafka:
            with ExitStack() as stack:
                try:
                    stack.enter_context(workspace.writing())
                except WorkspaceBusy:
                    pass
                else:
                    stack.enter_context(embedded_pipeline(workspace, pool, report, finish_replays=True))
                    return
        registry = workspace.registry()
        if not (asked := registry.requested):
            # Only the sinks' machine has stores to wait for.
            if Archive(workspace).model is None or workspace.setting(STORED_MODEL, str) == registry.active:
                return
        elif workspace.kafka:
            behind = len(stragglers(workspace.log, asked.model, asked.versions))
            finished = max(finished, behind)
            report(finished - behind, behind)
        else:
            _run_stages(workspace, stragglers(workspace.log, asked.model, asked.versions), asked.model, pool, report)
        time.sleep(_POLL_SECONDS)


def retry_dead_letters(workspace: Workspace, pool: Pool, report: Report) -> int:
    """Send the active model's dead letters through the stages again. Returns how many had a page to send."""
    registry = workspace.registry()
    if not registry.active:
        return 0
    model, log = registry.spec(registry.active), workspace.log
    versions = [version for version, _ in dead_letters(log, model.id) if job_for(log, version, model)]
    if workspace.kafka:
        return len(workspace.cluster.requeue(log, versions, model))
    _run_stages(workspace, versions, model.id, pool, report)
    complete(workspace, pool, lambda done, remaining: None)
    return len(versions)


def _run_stages(workspace: Workspace, versions: list[Version], model: str, pool: Pool, report: Report) -> None:
    with EmbeddedRunner(workspace, pool.workers, pool.step_seconds, take_new_pages=False) as runner:
        runner.requeue(versions, workspace.registry().spec(model))
        while remaining := runner.remaining():
            report(runner.done, remaining)
            time.sleep(_POLL_SECONDS)


@dataclass(frozen=True)
class Preview:
    """`seconds` and `bytes` are estimates for all of `versions`; `changes` are those in the sample."""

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
            for topic, value in worker.run([job]):
                size += len(zstandard.compress(value))
                if topic == ANNOTATIONS and (before := log.record(ANNOTATIONS, version, active or "")):
                    changes += changes_between(before, msgspec.json.decode(value, type=Annotation))
    scale = len(behind) / len(jobs)
    seconds = warm - started + (time.monotonic() - warm) * scale / pool.workers
    return Preview(len(behind), len(jobs), seconds, round(size * scale), changes)
