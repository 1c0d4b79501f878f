"""The inside of a worker process: it takes jobs through the stages, and shows its parent which step it is on."""

import ctypes
import gc
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any

import msgspec

from ...schemas import topics
from ...schemas.errors import Refusal, WebglossError
from ...schemas.loading import PAUSE_CLOCK
from ..models.annotators import describe
from ..storage.log import Message
from .jobs import ANNOTATOR_STEP, EXPLANATION, INPUT_TOPIC, OUTPUT_TOPIC, Failure, Job

if TYPE_CHECKING:
    from ..stages.engine import Engine

# The active model and the one that a replay is bringing in.
MODELS_HELD = 2

_LOADING_SECONDS = 300
# More than most pages make. Nearly all are freed with the page, so Python's 700 would have them visited in vain.
_OBJECTS_PER_COLLECTION = 20_000


class Clock(ctypes.Structure):
    """The step in hand and its start, in shared memory: the parent reads it while the worker hangs, or has died."""

    _fields_ = (("started", ctypes.c_double), ("step", ctypes.c_char * 248))

    def begin(self, step: str) -> None:
        self.started, self.step = time.monotonic(), step.encode()[:247]

    def stop(self) -> None:
        self.started = 0

    @contextmanager
    def paused(self) -> Iterator[None]:
        started, since = self.started, time.monotonic()
        self.stop()
        try:
            yield
        finally:
            self.started = started and started + time.monotonic() - since


def serve(parent: Connection, clock: Clock, step_seconds: float) -> None:
    """Each request is (model ids to keep, new bundles, jobs). Each job is answered in turn, up to a failure."""
    # Ctrl-C and SIGTERM may reach the whole process group; the parent decides when we are done.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    exit_with_parent()
    PAUSE_CLOCK.set(clock.paused)
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    # What an annotator prints must not mix with a command's data.
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    from ..stages.engine import Engine

    engines: dict[str, Engine] = {}
    try:
        while True:
            keep, bundles, jobs = parent.recv()
            engines = {model: engine for model, engine in engines.items() if model in keep}
            try:
                engines |= {bundle.model.id: Engine(bundle) for bundle in bundles}
                for job in jobs:
                    engine = engines[job.model]
                    # If the parent is killed while a step holds the GIL, only the kernel can end us.
                    signal.alarm(math.ceil(_LOADING_SECONDS + step_seconds * (3 + len(engine.model.annotators))))
                    answer = run_job(job, engine, clock)
                    signal.alarm(0)
                    parent.send(answer)
                    if isinstance(answer, Failure):
                        break
            except WebglossError as error:
                parent.send(error)
    except (EOFError, ConnectionError):
        return


def exit_with_parent() -> None:
    """A parent that is killed cannot clean up, so its children watch it."""

    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_job(job: Job, engine: "Engine", clock: Clock) -> list[Message] | Failure:
    # Loading is not the page's fault, so it happens off the clock.
    if "filter" in job.stages:
        engine.load_names_tagger()
    if job.stages != ("filter",):
        engine.tagger.spot("")
    if "annotate" in job.stages:
        _ = engine.ranker, engine.annotators
    clock.begin(job.stages[0])
    try:
        try:
            record: Any = msgspec.json.decode(job.json, type=topics.RECORD_TYPES[INPUT_TOPIC[job.stages[0]]])
        except msgspec.MsgspecError as error:
            raise Refusal("bad-record", str(error)) from None
        messages, page = [], record if job.stages[0] == "filter" else None
        for stage in job.stages:
            clock.begin(stage)
            if stage == "filter":
                record = engine.filter(record)
            elif stage == "spot":
                record = engine.spot(record)
                if job.explain:
                    messages.append(Message(EXPLANATION, msgspec.json.encode(engine.explain(record, page))))
            else:
                record = engine.annotate(record, job.given_up, lambda name: clock.begin(ANNOTATOR_STEP + name))
            messages.append(Message.of(OUTPUT_TOPIC[stage], record))
        return messages
    except Refusal as refusal:
        return Failure(clock.step.decode(), refusal.reason, refusal.detail, worth_retrying=False)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # also sys.exit() in an annotator, and a panic in a Rust library
        trace = traceback.format_exc().encode(errors="replace").decode()
        return Failure(clock.step.decode(), "error", describe(error), traceback=trace)
    finally:
        clock.stop()
