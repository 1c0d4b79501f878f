"""A worker process, seen from outside: whatever a page does to it costs that page alone."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

import msgspec

from ...schemas.errors import WebglossError
from ...schemas.records import DroppedPage
from ...schemas.topics import DEAD_LETTERS
from ..models.bundles import Bundle
from ..storage.log import Header, Message, Packed
from .jobs import ANNOTATOR_STEP, Failure, Job
from .killable import Clock, KillableProcess, ProcessLost
from .worker_process import MODELS_HELD, run_job, run_jobs

if TYPE_CHECKING:
    from ..stages.engine import Engine

T = TypeVar("T")

logger = logging.getLogger(__name__)


class Worker:
    """A process that runs jobs under a time limit. One thread uses it at a time."""

    def __init__(self, bundle_of: Callable[[str], Bundle], step_seconds: float) -> None:
        self._bundle_of = bundle_of
        self._step_seconds = step_seconds
        self._process = KillableProcess(step_seconds)
        self._models: list[str] = []

    def run(self, jobs: Iterable[Job]) -> list[Message]:
        """Each job's records, or its dead letter. A step that fails is tried once more."""
        return self._run(jobs, Message._make)

    def run_for_log(self, jobs: Iterable[Job]) -> list[Packed]:
        """As `run`, and the worker packs them."""
        return self._run(jobs, Packed.of)

    def _run(self, jobs: Iterable[Job], finish: Callable[[Message], T]) -> list[T]:
        waiting, messages = deque(jobs), []
        while waiting:
            for answer in self._answers(list(waiting), finish):
                if not isinstance(answer, Failure):
                    waiting.popleft()
                    messages += answer
                elif not _try_again(waiting[0], answer):
                    messages.append(finish(_give_up(waiting.popleft(), answer)))
        return messages

    @property
    def is_running(self) -> bool:
        return self._process.is_running

    def close(self) -> None:
        self._process.close()

    def _answers(self, jobs: list[Job], finish: Callable[[Message], T]) -> Iterator[list[T] | Failure]:
        """One for each job in turn, up to the first failure."""
        held = self._models if self._process.is_running else []
        needed = list(dict.fromkeys(job.model for job in jobs))
        bundles = [self._bundle_of(model) for model in needed if model not in held]
        for bundle in bundles:
            logger.info("took up model %s", bundle.model.id)
        self._models = list(dict.fromkeys(needed + held))[: max(MODELS_HELD, len(needed))]
        try:
            yield from self._process.stream(run_jobs, self._models, bundles, jobs, finish)
        except ProcessLost as lost:
            cause = f"the worker process ended with status {lost.status}"
            if lost.step is None:
                raise WebglossError(f"{cause} outside any page: check the memory, then run the command again") from None
            if lost.timed_out:
                yield Failure(lost.step, "time-out", f"no result in {self._step_seconds:g} s")
            else:
                yield Failure(lost.step, "crash", cause)


def run_here(engine: "Engine", jobs: Iterable[Job]) -> list[Message]:
    """As `Worker.run`, but in this process, where no time limit can hold."""
    messages = []
    for job in jobs:
        while isinstance(answer := run_job(job, engine, Clock()), Failure) and _try_again(job, answer):
            pass
        messages += [_give_up(job, answer)] if isinstance(answer, Failure) else answer
    return messages


def dead_letter(dropped: DroppedPage) -> Message:
    logger.info("dead letter for %s: %s in %s (%s)", dropped.url, dropped.reason, dropped.stage, dropped.detail)
    return Message.of(DEAD_LETTERS, dropped)


def _try_again(job: Job, failure: Failure) -> bool:
    cause = f"{failure.step} on {msgspec.json.decode(job.json, type=Header).url} ({failure.reason}: {failure.detail})"
    if failure.traceback:
        logger.debug("%s", failure.traceback)
    if failure.worth_retrying and failure.step not in job.failed_once:
        logger.info("retrying %s", cause)
        job.failed_once.add(failure.step)
        return True
    if failure.step.startswith(ANNOTATOR_STEP):
        logger.info("going on without %s", cause)
        job.given_up[failure.step.removeprefix(ANNOTATOR_STEP)] = f"{failure.reason}: {failure.detail}"
        return True
    return False


def _give_up(job: Job, failure: Failure) -> Message:
    header = msgspec.json.decode(job.json, type=Header)
    dropped = DroppedPage(
        url=header.url,
        fetched_at=header.fetched_at,
        model=None if failure.reason == "bad-record" else job.model,  # no model could do better
        stage=failure.step,
        reason=failure.reason,
        detail=failure.detail,
        traceback=failure.traceback or msgspec.UNSET,
    )
    return dead_letter(dropped)
