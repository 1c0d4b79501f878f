"""What a runner hands to a worker process, and what comes back."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from traceback import format_exception
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import zstandard

from ...schemas import topics
from ...schemas.models import Model
from ...schemas.records import Record, Text
from ..models.annotators import describe
from ..storage.log import Log, Version

if TYPE_CHECKING:
    from ..stages.engine import Engine


class Stage(NamedTuple):
    """A stage's two topics, how to `load` the parts of a model that it needs, and how to `run` it on a record."""

    reads: str
    writes: str
    load: Callable[["Engine"], object]
    run: Callable[["Engine", Any], Record]


STAGES = {
    "filter": Stage(
        reads=topics.PAGES,
        writes=topics.TEXTS,
        load=lambda engine: engine.load_names_tagger(),
        run=lambda engine, page: engine.filter(page),
    ),
    "spot": Stage(
        reads=topics.TEXTS,
        writes=topics.SPOTS,
        load=lambda engine: engine.tagger.spot(""),
        run=lambda engine, text: engine.spot(text),
    ),
    "annotate": Stage(
        reads=topics.SPOTS,
        writes=topics.ANNOTATIONS,
        load=lambda engine: (engine.tagger.spot(""), engine.ranker, engine.annotators),
        run=lambda engine, spots: engine.annotate(spots),
    ),
}
"""By name, in their order. The embedded runner chains them in one job; on Kafka each is a role."""

# In place of a topic, on the message that only the job's sender reads.
EXPLANATION = "explanation"


@dataclass
class Job:
    """The record `value`, to be taken through `stages` under `model`. `explain` adds a message that says why.

    `value` is JSON, which may be compressed as in the log: a page is then a fifth as much to send to a worker.
    """

    value: bytes
    model: str
    stages: tuple[str, ...] = tuple(STAGES)
    explain: bool = False
    failed_once: set[str] = field(default_factory=set)
    is_packed: bool = False

    @property
    def json(self) -> bytes:
        return zstandard.decompress(self.value) if self.is_packed else self.value


@dataclass(frozen=True)
class Failure:
    """Why a step gave no result."""

    step: str
    reason: str
    detail: str
    worth_retrying: bool = True
    traceback: str | None = None

    @classmethod
    def of(cls, step: str, error: BaseException) -> "Failure":
        """Of any error but Ctrl-C: also sys.exit() in an annotator, and a panic in a Rust library."""
        if isinstance(error, KeyboardInterrupt):
            raise error
        trace = "".join(format_exception(error)).encode(errors="replace").decode()
        return cls(step, "error", describe(error), traceback=trace)


@dataclass(frozen=True)
class Pool:
    """How many worker processes run the stages, and how long each step of a page may take."""

    workers: int
    step_seconds: float


def sources(log: Log, version: Version, model: Model) -> Iterator[tuple[str, int]]:
    """The topic and position of each record from which the stages could take the version, the quicker first.

    A stored text serves where the model's filter would give the same one.
    """
    for topic, filter_id in ((topics.TEXTS, model.filter_id), (topics.PAGES, "")):
        if position := log.position(topic, version, filter_id):
            yield topic, position


def job_for(log: Log, version: Version, model: Model) -> Job | None:
    """The job that gives a stored version its records under `model`. None if its page is not in the log."""
    for topic, position in sources(log, version, model):
        if topic == topics.PAGES:
            return page_job(log, position, model.id)
        value = log.value_at(position)
        if model.annotators:
            value = msgspec.json.encode(resumed(log, version, model, log.decode(topic, value)))
        return Job(value, model.id, tuple(STAGES)[1:])
    return None


def resumed(log: Log, version: Version, model: Model, text: Text) -> Text:
    """The text with the annotators' results that the version has under `model`, so that only the others run."""
    earlier = log.record(topics.ANNOTATIONS, version, model.id) if model.annotators else None
    return msgspec.structs.replace(text, kept_results=earlier.annotators if earlier else msgspec.UNSET)


def page_job(log: Log, position: int, model: str) -> Job:
    return Job(log.packed_page_at(position), model, is_packed=True)
