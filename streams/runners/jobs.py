"""What a runner hands to a worker process, and what comes back."""

from dataclasses import dataclass, field
from typing import Literal

from ...schemas import topics

Stage = Literal["filter", "spot", "annotate"]

STAGES: tuple[Stage, ...] = ("filter", "spot", "annotate")
INPUT_TOPIC: dict[Stage, str] = {"filter": topics.PAGES, "spot": topics.TEXTS, "annotate": topics.SPOTS}
OUTPUT_TOPIC: dict[Stage, str] = {"filter": topics.TEXTS, "spot": topics.SPOTS, "annotate": topics.ANNOTATIONS}

# A step is a stage, or a user's annotator under this prefix.
ANNOTATOR_STEP = "annotator:"


@dataclass
class Job:
    """Take the record `value` through `stages` under `model`."""

    value: bytes
    model: str
    stages: tuple[Stage, ...]
    failed_once: set[str] = field(default_factory=set)
    given_up: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    step: str
    reason: str
    detail: str
    worth_retrying: bool = True
