"""Annotating one page and storing nothing: the one way for `annotate`, the bureau and the Python API."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from ..schemas.errors import Refusal
from ..schemas.linking import Reasons
from ..schemas.records import Annotation, DroppedPage, Page, Spots, Text
from ..schemas.timestamps import now
from ..schemas.topics import ANNOTATIONS, DEAD_LETTERS, SPOTS, TEXTS
from ..streams.runners.jobs import EXPLANATION, Job
from ..streams.storage.log import Message

UNNAMED_URL = "urn:webgloss:posted"

Run = Callable[[list[Job]], list[Message]]
"""A worker's `run`, which holds each step to the time limit, or else `run_here`."""


@dataclass(frozen=True)
class AnnotationResult:
    """What the stages made of a page. It has `reasons` if they were asked for."""

    text: Text
    annotation: Annotation
    reasons: Reasons | None


def annotate_page(run: Run, page: Page, model: str, *, explain: bool = False) -> AnnotationResult:
    """Take one page through the stages. Raises a Refusal where the pipeline would file a dead letter."""
    result = _results(run, Job(msgspec.json.encode(page), model, explain=explain))
    return AnnotationResult(
        result(TEXTS, Text), result(ANNOTATIONS, Annotation), result(EXPLANATION, Reasons) if explain else None
    )


def spot_text(run: Run, text: str, model: str) -> tuple[Spots, Reasons]:
    """Spot labels in bare text. It passes no filter, so the offsets stay the caller's own."""
    from ..document.language import detected_language

    record = Text(url=UNNAMED_URL, fetched_at=now(), text=text, lang=detected_language(text))
    result = _results(run, Job(msgspec.json.encode(record), model, ("spot",), explain=True))
    return result(SPOTS, Spots), result(EXPLANATION, Reasons)


def _results(run: Run, job: Job) -> Callable[[str, Any], Any]:
    values = {message.topic: message.value for message in run([job])}
    if DEAD_LETTERS in values:
        dropped = msgspec.json.decode(values[DEAD_LETTERS], type=DroppedPage)
        raise Refusal(dropped.reason, dropped.detail)
    return lambda topic, kind: msgspec.json.decode(values[topic], type=kind)
