"""A worker process, seen from outside: whatever a page does to it costs that page alone."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from ...schemas.errors import WebglossError
from ...schemas.records import DroppedPage
from ...schemas.topics import ANNOTATIONS, DEAD_LETTERS
from ..models.bundles import Bundle
from ..storage.log import Header, Message, Packed
from .jobs import Failure, Job
from .killable import Clock, KillableProcess, ProcessLost
from .worker_annotators import Ask, Draft, complete
from .worker_process import MODELS_HELD, run_jobs, with_engines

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
        return _run(self._ask, jobs, Message._make)

    def run_for_log(self, jobs: Iterable[Job]) -> list[Packed]:
        """As `run`, and the worker packs them."""
        return _run(self._ask, jobs, Packed.of)

    @property
    def is_running(self) -> bool:
        return self._process.is_running

    def close(self) -> None:
        self._process.close()

    def _ask(self, work: Callable[..., Iterator[T]], needed: list[str], *arguments: Any) -> Iterator[T | Failure]:
        held = self._models if self._process.is_running else []
        bundles = [self._bundle_of(model) for model in needed if model not in held]
        for bundle in bundles:
            logger.info("took up model %s", bundle.model.id)
        self._models = list(dict.fromkeys(needed + held))[: max(MODELS_HELD, len(needed))]
        try:
            yield from self._process.stream(with_engines, self._models, bundles, work, *arguments)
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
    engines = {engine.model.id: engine}
    return _run(lambda work, _, *arguments: work(Clock(), engines, *arguments), jobs, Message._make)


def _run(ask: Ask, jobs: Iterable[Job], finish: Callable[[Message], T]) -> list[T]:
    waiting, results = deque(jobs), []
    while waiting:
        for answer in ask(run_jobs, list(dict.fromkeys(job.model for job in waiting)), list(waiting), finish):
            if not isinstance(answer, Failure):
                waiting.popleft()
                results += answer
            elif not _try_again(waiting[0], answer):
                results.append(finish(_give_up(waiting.popleft(), answer)))
    complete(ask, [each for each in results if isinstance(each, Draft)])
    return [finish(Message.of(ANNOTATIONS, each.annotation)) if isinstance(each, Draft) else each for each in results]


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
