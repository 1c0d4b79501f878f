"""A child process for work that may hang or crash: a page's stages, opening a document, a SPARQL query."""

import ctypes
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.context import ForkServerContext, SpawnContext
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from ...schemas.errors import Refusal, WebglossError
from ...schemas.loading import PAUSE_CLOCK

_WATCH_SECONDS = 0.2
_LOADING_SECONDS = 300
_NO_LIMIT = 10**8

T = TypeVar("T")


class Clock(ctypes.Structure):
    """The step in hand and its start, in shared memory: the parent reads it while the child hangs, or has died.

    If the parent is killed while a step holds the GIL, only the kernel can end the child. So a step also sets an
    alarm of `alarm_seconds`, unless that is 0.
    """

    _fields_ = (("started", ctypes.c_double), ("alarm_seconds", ctypes.c_uint), ("step", ctypes.c_char * 244))

    def begin(self, step: str) -> None:
        self.started, self.step = time.monotonic(), step.encode()[:243]
        if self.alarm_seconds:
            signal.alarm(self.alarm_seconds)

    def stop(self) -> None:
        self.started = 0
        if self.alarm_seconds:
            signal.alarm(0)

    @contextmanager
    def paused(self) -> Iterator[None]:
        started, since, self.started = self.started, time.monotonic(), 0
        try:
            yield
        finally:
            self.started = started and started + time.monotonic() - since


class ProcessLost(Exception):
    """The child ended with `status`, or was killed at its time limit. `step` is None if it was not in one."""

    def __init__(self, step: str | None, status: int | None, *, timed_out: bool) -> None:
        self.step, self.status, self.timed_out = step, status, timed_out


class KillableProcess:
    """A child process that calls the functions it is sent, and is killed when one step takes over `seconds`.

    It starts on first use, and again after it was lost. A `WebglossError` or a `Refusal` in the child is raised in the
    parent. One thread uses it at a time, but any thread may close it.
    """

    def __init__(self, seconds: float = _NO_LIMIT, context: SpawnContext | ForkServerContext | None = None) -> None:
        self._seconds = seconds
        self._context = context or multiprocessing.get_context("spawn")
        self._child: tuple[BaseProcess, Connection, Clock] | None = None
        self._is_closed = False

    @property
    def is_running(self) -> bool:
        return bool(self._child and self._child[0].is_alive())

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """The function's result. The whole call is one step."""
        [result] = self.stream(_one_step, function, arguments)
        return result

    def stream(self, generator: Callable[..., Iterator[T]], *arguments: Any) -> Iterator[T]:
        """What the generator yields, as it comes. Its first argument is a `Clock`, on which it begins each step."""
        if not self.is_running:
            self._start()
        assert self._child
        with suppress(ConnectionError):  # `_receive` finds out how it died
            self._child[1].send((generator, arguments))
        answer = None
        try:
            while not isinstance(answer := self._receive(), Exception):
                yield answer
        finally:
            if not isinstance(answer, Exception):
                self._discard()  # or the next caller would get the rest of these answers
        if not isinstance(answer, StopIteration):
            assert answer
            raise answer

    def close(self) -> None:
        self._is_closed = True
        if child := self._child:
            child[0].kill()
            child[0].join()

    def _start(self) -> None:
        self._discard()
        if self._is_closed:
            raise WebglossError("the worker process was stopped")
        # Ctrl-C interrupts only the main thread, so another one cannot be stopped with the child half started.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(self._spawn).result()

    def _spawn(self) -> None:
        (ours, theirs), clock = self._context.Pipe(), self._context.RawValue(Clock)
        clock.alarm_seconds = math.ceil(self._seconds + _LOADING_SECONDS)
        process = self._context.Process(target=_serve, args=(theirs, clock))
        # The child inherits the thread's mask, so a Ctrl-C cannot reach it before `_serve` ignores that.
        resource_tracker.ensure_running()  # which would lift the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        process.start()
        theirs.close()
        self._child = process, ours, clock

    def _receive(self) -> Any:
        assert self._child
        _, connection, clock = self._child
        while not connection.poll(min(_WATCH_SECONDS, self._seconds / 2)):
            if (started := clock.started) and time.monotonic() - started > self._seconds:
                raise ProcessLost(clock.step.decode(), self._discard(), timed_out=True)
        try:
            return connection.recv()
        except (EOFError, OSError):
            step = clock.step.decode() if clock.started and not self._is_closed else None
            raise ProcessLost(step, self._discard(), timed_out=False) from None

    def _discard(self) -> int | None:
        """End the child, and return its exit status."""
        if self._child is None:
            return None
        (process, connection, _), self._child = self._child, None
        process.kill()
        process.join()
        connection.close()
        return process.exitcode


def exit_with_parent() -> None:
    """A parent that is killed cannot clean up, so its children watch it."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _serve(parent: Connection, clock: Clock) -> None:
    """Each request is answered with its values and then an exception: `StopIteration`, if all went well."""
    # Ctrl-C and SIGTERM may reach the whole process group; the parent decides when we are done.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    exit_with_parent()
    PAUSE_CLOCK.set(clock.paused)
    # What an annotator or a library prints must not mix with a command's data.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with suppress(EOFError, ConnectionError):
        while True:
            generator, arguments = parent.recv()
            try:
                for value in generator(clock, *arguments):
                    clock.stop()
                    parent.send(value)
                ending = StopIteration()
            except (WebglossError, Refusal) as error:
                ending = error
            clock.stop()
            parent.send(ending)


def _one_step(clock: Clock, function: Callable[..., T], arguments: tuple[Any, ...]) -> Iterator[T]:
    clock.begin(function.__name__)
    yield function(*arguments)
