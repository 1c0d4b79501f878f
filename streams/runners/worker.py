"""A worker process, seen from outside: whatever a page does to it costs that page alone."""

import logging
import multiprocessing
import time
from collections import deque
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING

import msgspec

from ...schemas.errors import WebglossError
from ...schemas.records import DroppedPage
from ...schemas.topics import DEAD_LETTERS
from ..models.bundles import Bundle
from ..storage.log import Header, Message
from .jobs import ANNOTATOR_STEP, Failure, Job
from .worker_process import MODELS_HELD, Clock, run_job, serve

if TYPE_CHECKING:
    from ..stages.engine import Engine

_WATCH_SECONDS = 0.2

logger = logging.getLogger(__name__)


class Worker:
    """A process that runs jobs under a time limit.

    It starts on first use, and again after a crash or a time-out. One thread uses it at a time.
    """

    def __init__(self, bundle_of: Callable[[str], Bundle], step_seconds: float) -> None:
        self._bundle_of = bundle_of
        self._step_seconds = step_seconds
        self._context = multiprocessing.get_context("spawn")
        self._clock = self._context.RawValue(Clock)
        self._running: tuple[BaseProcess, Connection] | None = None
        self._models: list[str] = []
        self._closed = False

    def run(self, jobs: Iterable[Job]) -> list[Message]:
        """Each job's records, or its dead letter. A step that fails is tried once more."""
        waiting, messages = deque(jobs), []
        while waiting:
            self._send(list(waiting))
            while waiting:
                answer = self._receive()
                if isinstance(answer, Failure):
                    if not _try_again(waiting[0], answer):
                        messages.append(_give_up(waiting.popleft(), answer))
                    break
                waiting.popleft()
                messages += answer
        return messages

    @property
    def is_running(self) -> bool:
        return self._running is not None

    def close(self) -> None:
        self._closed = True
        if running := self._running:
            running[0].kill()

    def _send(self, jobs: list[Job]) -> None:
        if self._running and not self._running[0].is_alive():
            self._discard()
        if self._running is None:
            self._running = self._start()
        needed = list(dict.fromkeys(job.model for job in jobs))
        bundles = [self._bundle_of(model) for model in needed if model not in self._models]
        for bundle in bundles:
            logger.info("took up model %s", bundle.model.id)
        self._models = list(dict.fromkeys(needed + self._models))[: max(MODELS_HELD, len(needed))]
        try:
            self._running[1].send((self._models, bundles, jobs))
        except ConnectionError:
            return  # `_receive` finds out how it died

    def _start(self) -> tuple[BaseProcess, Connection]:
        if self._closed:
            raise WebglossError("the worker was stopped")
        ours, theirs = self._context.Pipe()
        self._clock.stop()
        process = self._context.Process(target=serve, args=(theirs, self._clock, self._step_seconds))
        process.start()
        theirs.close()
        return process, ours

    def _receive(self) -> list[Message] | Failure:
        assert self._running
        connection = self._running[1]
        while not connection.poll(min(_WATCH_SECONDS, self._step_seconds / 2)):
            started = self._clock.started
            if started and time.monotonic() - started > self._step_seconds:
                self._discard()
                return Failure(self._clock.step.decode(), "time-out", f"no result in {self._step_seconds:g} s")
        try:
            answer = connection.recv()
        except (EOFError, OSError):
            cause = f"the worker process ended with status {self._discard()}"
            if self._closed or not self._clock.started:
                raise WebglossError(f"{cause} outside any page: check the memory, then run the command again") from None
            return Failure(self._clock.step.decode(), "crash", cause)
        if isinstance(answer, WebglossError):
            raise answer
        return answer

    def _discard(self) -> int | None:
        assert self._running
        process, connection = self._running
        process.kill()
        process.join()
        connection.close()
        self._running, self._models = None, []
        return process.exitcode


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
