"""Replaying the log under another model, on either runner."""

import random
import time
from contextlib import closing
from dataclasses import dataclass

import msgspec
import zstandard

from ..schemas.errors import WebglossError
from ..schemas.records import Annotation
from ..schemas.topics import ANNOTATIONS
from ..streams.models.bundles import Bundle
from ..streams.runners.jobs import Pool, job_for
from ..streams.runners.worker import Worker
from ..streams.stages.comparison import Change, Comparison
from ..streams.storage.backlog import Backlog, Versions, dead_letters, incomplete
from .models import upgrade_model
from .running.opening import open_pipeline
from .running.running import Progress
from .workspace import Workspace


def rollback_target(workspace: Workspace, named: str | None) -> str:
    """The id of the model to go back to, on the installed stage code."""
    registry = workspace.registry()
    # While a replay is unfinished, that is the one that is still active.
    replaying = registry.requested and registry.requested.model != registry.previous
    target = registry.resolve(named) if named else registry.active if replaying else registry.previous
    if target is None:
        raise WebglossError("no model was active before this one: name one that `webgloss models` lists")
    return upgrade_model(workspace, target)


def await_activation(workspace: Workspace, model: str, pool: Pool, progress: Progress) -> int:
    """Return when the requested `model` is active, with the number of its dead letters."""
    open_pipeline(workspace, pool, progress).complete()
    if (active := workspace.registry().active) != model:
        raise WebglossError(
            f"another replay has activated model {active} instead: run this one again if you still want it"
        )
    return len(dead_letters(workspace.log, model))


@dataclass(frozen=True)
class Retried:
    """The result of `retry`: the failures that had a page to send or had none, and those that stood after that."""

    sent: int
    unsent: int
    dead_letters: int
    incomplete: int = 0


def retry_failures(workspace: Workspace, pool: Pool, progress: Progress) -> Retried:
    """Send the active model's dead letters through the stages again, and the pages on which an annotator failed."""
    pipeline, log = open_pipeline(workspace, pool, progress), workspace.log
    pipeline.upgrade()
    if not (active := (registry := workspace.registry()).active):
        return Retried(0, 0, len(dead_letters(log, None)))
    failed = [version for version, _ in dead_letters(log, active)] + incomplete(log, active)
    sent = pipeline.retry(failed, registry.spec(active))
    return Retried(sent, len(failed) - sent, len(dead_letters(log, active)), len(incomplete(log, active)))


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
    behind = sorted(set(Backlog(log, model, versions).between(0, log.last_position()).values()))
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
