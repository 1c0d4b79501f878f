"""The inside of a worker process: it takes jobs through the stages, and shows its parent which step it is on."""

import gc
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from ...schemas import topics
from ...schemas.errors import Refusal
from ...schemas.records import Annotation, Page, Spots
from ..models.bundles import Bundle
from ..storage.log import Message
from .jobs import EXPLANATION, STAGES, Failure, Job
from .killable import Clock
from .worker_annotators import Draft

if TYPE_CHECKING:
    from ..stages.engine import Engine

# The active model and the one that a replay is bringing in.
MODELS_HELD = 2

# More than most pages make. Nearly all are freed with the page, so Python's 700 would have them visited in vain.
_OBJECTS_PER_COLLECTION = 20_000

T = TypeVar("T")

_engines: dict[str, "Engine"] = {}


def with_engines(
    clock: Clock, keep: list[str], bundles: list[Bundle], work: Callable[..., Iterator[T]], *arguments: Any
) -> Iterator[T]:
    """What `work` yields, given the engines. `keep` names the models to hold, of which `bundles` are new."""
    from ..stages.engine import Engine

    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    for model in _engines.keys() - keep:
        del _engines[model]
    _engines.update({bundle.model.id: Engine(bundle) for bundle in bundles})
    return work(clock, _engines, *arguments)


def run_jobs(
    clock: Clock, engines: Mapping[str, "Engine"], jobs: list[Job], finish: Callable[[Message], T]
) -> Iterator[list[T | Draft] | Failure]:
    """Answer each job in turn, up to a failure."""
    for job in jobs:
        if isinstance(answer := _run_job(job, engines[job.model], clock), Failure):
            yield answer
            return
        yield [each if isinstance(each, Draft) else finish(each) for each in answer]


def _run_job(job: Job, engine: "Engine", clock: Clock) -> list[Message | Draft] | Failure:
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
            source, record = record, STAGES[name].run(engine, record)
            if engine.model.annotators and isinstance(source, Spots) and not source.gone:
                assert isinstance(record, Annotation)
                messages.append(Draft(record, tuple(engine.annotators), source.html or "", source.kept_results or {}))
            else:
                messages.append(Message.of(STAGES[name].writes, record))
            if job.explain and isinstance(record, Spots):
                messages.append(Message(EXPLANATION, msgspec.json.encode(engine.explain(record, page))))
        return messages
    except Refusal as refusal:
        return Failure(clock.step.decode(), refusal.reason, refusal.detail, worth_retrying=False)
    except BaseException as error:
        return Failure.of(clock.step.decode(), error)
    finally:
        clock.stop()
