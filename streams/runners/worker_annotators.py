"""The users' annotators in a worker process: each in its turn, on all the pages of a batch."""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from msgspec import structs

from ...schemas.records import Annotation
from .jobs import Failure
from .killable import Clock

if TYPE_CHECKING:
    from ..stages.engine import Engine

Ask = Callable[..., Iterator[Any]]
"""Runs a generator where the engines are. It takes that, the ids of the models that it needs, and its arguments."""

_ONE_PAGE, _BATCH = "page", "batch"

logger = logging.getLogger(__name__)


@dataclass
class Draft:
    """A linked page that waits for `annotators`. `kept` has the results of an earlier try that still hold."""

    annotation: Annotation
    annotators: tuple[str, ...]
    html: str
    kept: dict[str, Any]


def complete(ask: Ask, drafts: Sequence[Draft]) -> None:
    """Give each draft its annotators' results. They are held here, so that a crash repeats no call that succeeded."""
    for model, names in {draft.annotation.model: draft.annotators for draft in drafts}.items():
        for name in names:
            _run(ask, model or "", name, deque(draft for draft in drafts if draft.annotation.model == model))


def _run(ask: Ask, model: str, name: str, waiting: deque[Draft]) -> None:
    """A batch that fails is tried page by page, and a page once more."""
    together, failed_once = True, None
    while waiting:
        for answer in ask(run_annotator, [model], model, name, list(waiting), together):
            draft = waiting[0]
            if not isinstance(answer, Failure):
                # The later annotators have not seen a result that is new.
                draft.annotation, draft.kept = answer, draft.kept if name in draft.kept else {}
                waiting.popleft()
                continue
            page, cause = draft.annotation, f"{answer.reason}: {answer.detail}"
            logger.debug("%s", answer.traceback or cause)
            if answer.step == _BATCH:
                logger.info("retrying annotator:%s page by page (%s)", name, cause)
                together = False
            elif failed_once is not draft:
                logger.info("retrying annotator:%s on %s (%s)", name, page.url, cause)
                failed_once = draft
            else:
                logger.info("going on without annotator:%s on %s (%s)", name, page.url, cause)
                draft.annotation = structs.replace(page, annotator_failures=page.annotator_failures | {name: cause})
                waiting.popleft()


def run_annotator(
    clock: Clock, engines: Mapping[str, "Engine"], model: str, name: str, drafts: list[Draft], together: bool
) -> Iterator[Annotation | Failure]:
    """Answer each draft in turn, up to a failure."""
    engine = engines[model]
    annotator, _ = engine.annotators[name], engine.ranker  # loaded off the clock
    for group in [drafts] if together and annotator.takes_batches else ([draft] for draft in drafts):
        clock.begin(_BATCH if len(group) > 1 else _ONE_PAGE)
        try:
            results = iter(annotator([(draft.annotation, draft.html) for draft in group if name not in draft.kept]))
            answers = [
                engine.with_result(draft.annotation, name, draft.kept[name] if name in draft.kept else next(results))
                for draft in group
            ]
        except BaseException as error:
            yield Failure.of(clock.step.decode(), error)
            return
        finally:
            clock.stop()
        yield from answers
