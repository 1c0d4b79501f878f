"""The inside of a worker process: it takes jobs through the stages, and shows its parent which step it is on."""

import gc
import traceback
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from ...schemas import topics
from ...schemas.errors import Refusal
from ...schemas.records import Page, Spots
from ..models.annotators import describe
from ..models.bundles import Bundle
from ..storage.log import Message
from .jobs import ANNOTATOR_STEP, EXPLANATION, STAGES, Failure, Job
from .killable import Clock

if TYPE_CHECKING:
    from ..stages.engine import Engine

# The active model and the one that a replay is bringing in.
MODELS_HELD = 2

# More than most pages make. Nearly all are freed with the page, so Python's 700 would have them visited in vain.
_OBJECTS_PER_COLLECTION = 20_000

T = TypeVar("T")

_engines: dict[str, "Engine"] = {}


def run_jobs(
    clock: Clock, keep: list[str], bundles: list[Bundle], jobs: list[Job], finish: Callable[[Message], T]
) -> Iterator[list[T] | Failure]:
    """Answer each job in turn, up to a failure. `keep` names the models to hold, of which `bundles` are new."""
    from ..stages.engine import Engine

    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    for model in _engines.keys() - keep:
        del _engines[model]
    _engines.update({bundle.model.id: Engine(bundle) for bundle in bundles})
    for job in jobs:
        if isinstance(answer := run_job(job, _engines[job.model], clock), Failure):
            yield answer
            return
        yield list(map(finish, answer))


def run_job(job: Job, engine: "Engine", clock: Clock) -> list[Message] | Failure:
    # Loading is not the page's fault, so it happens off the clock.
    for name in job.stages:
        STAGES[name].load(engine)
    clock.begin(job.stages[0])
    try:
        try:
            record: Any = msgspec.json.decode(job.json, type=topics.RECORD_TYPES[STAGES[job.stages[0]].reads])
        except msgspec.MsgspecError as error:
            raise Refusal("bad-record", str(error)) from None
        messages, page = [], record if isinstance(record, Page) else None
        for name in job.stages:
            clock.begin(name)
            record = STAGES[name].run(engine, record, job.given_up, lambda each: clock.begin(ANNOTATOR_STEP + each))
            messages.append(Message.of(STAGES[name].writes, record))
            if job.explain and isinstance(record, Spots):
                messages.append(Message(EXPLANATION, msgspec.json.encode(engine.explain(record, page))))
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
