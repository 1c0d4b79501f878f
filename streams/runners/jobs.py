"""What a runner hands to a worker process, and what comes back."""

from dataclasses import dataclass, field
from typing import Literal

import zstandard

from ...schemas import topics
from ...schemas.models import Model
from ..storage.log import Log, Version

Stage = Literal["filter", "spot", "annotate"]

STAGES: tuple[Stage, ...] = ("filter", "spot", "annotate")
INPUT_TOPIC: dict[Stage, str] = {"filter": topics.PAGES, "spot": topics.TEXTS, "annotate": topics.SPOTS}
OUTPUT_TOPIC: dict[Stage, str] = {"filter": topics.TEXTS, "spot": topics.SPOTS, "annotate": topics.ANNOTATIONS}

# A step is a stage, or a user's annotator under this prefix.
ANNOTATOR_STEP = "annotator:"
# In place of a topic, on the message that only the job's sender reads.
EXPLANATION = "explanation"


@dataclass
class Job:
    """The record `value`, to be taken through `stages` under `model`. `explain` adds a message that says why.

    `value` is JSON, which may be compressed as in the log: a page is then a fifth as much to send to a worker.
    """

    value: bytes
    model: str
    stages: tuple[Stage, ...]
    explain: bool = False
    failed_once: set[str] = field(default_factory=set)
    given_up: dict[str, str] = field(default_factory=dict)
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


@dataclass(frozen=True)
class Pool:
    """How many worker processes run the stages, and how long each step of a page may take."""

    workers: int
    step_seconds: float


def job_for(log: Log, version: Version, model: Model) -> Job | None:
    """Start from the stored text where the model's filter would give the same one. None if the page is not here."""
    if position := log.position(topics.TEXTS, version, model.filter_id):
        return Job(log.value_at(position), model.id, STAGES[1:])
    if position := log.position(topics.PAGES, version):
        return page_job(log, position, model.id)
    return None


def page_job(log: Log, position: int, model: str) -> Job:
    return Job(log.packed_page_at(position), model, STAGES, is_packed=True)
