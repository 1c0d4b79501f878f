"""The inside of a worker process: it takes jobs through the stages, and shows its parent which step it is on."""

import gc
import traceback
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import msgspec

from ...schemas import topics
from ...schemas.errors import Refusal
from ..models.annotators import describe
from ..models.bundles import Bundle
from ..storage.log import Message
from .jobs import ANNOTATOR_STEP, EXPLANATION, INPUT_TOPIC, OUTPUT_TOPIC, Failure, Job
from .killable import Clock

if TYPE_CHECKING:
    from ..stages.engine import Engine

# The active model and the one that a replay is bringing in.
MODELS_HELD = 2

# More than most pages make. Nearly all are freed with the page, so Python's 700 would have them visited in vain.
_OBJECTS_PER_COLLECTION = 20_000

_engines: dict[str, "Engine"] = {}


def run_jobs(
    clock: Clock, keep: list[str], bundles: list[Bundle], jobs: list[Job]
) -> Iterator[list[Message] | Failure]:
    """Answer each job in turn, up to a failure. `keep` names the models to hold, of which `bundles` are new."""
    from ..stages.engine import Engine

    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    for model in _engines.keys() - keep:
        del _engines[model]
    _engines.update({bundle.model.id: Engine(bundle) for bundle in bundles})
    for job in jobs:
        yield (answer := run_job(job, _engines[job.model], clock))
        if isinstance(answer, Failure):
            return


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
