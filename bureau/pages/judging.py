"""The judging page: one spot in context at a time, as in SemTag's section 4.1.1.

Each spot has an address of its own, so that Back and reloading show the spot that the form is about.
"""

import secrets
import threading
from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from fastapi import APIRouter, Depends, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from ...pipeline import judging, learning
from ...pipeline.judging import Answered, NoQuestion, QuestionQueue
from ...schemas.errors import WebglossError
from ...schemas.linking import Judgment
from ...schemas.timestamps import iso
from ...sinks.search.names import close_concepts
from ...sinks.view.groups import UnknownName, concept_called
from ...sinks.view.namesakes import DistinctLabels
from ...streams.stages.tagging.learning.questions import Place, Question
from ..backend import Backend, TheBackend
from ..messages import Field
from ..rendering import link, show

router = APIRouter()

T = TypeVar("T")

ERASED = "that page has been erased from the workspace, so its spots cannot be judged"
_ANSWERS_TO_UNDO = 1000
_QUEUES = 8


class JudgingState:
    """What the server remembers until it stops: the questions that wait, those passed, and the answers to undo."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._lock = threading.Lock()
        self._passed: set[Judgment] = set()
        self._steps: dict[str, tuple[Answered, str]] = {}
        self._model: str | None = None
        self._queue = lru_cache(_QUEUES)(self._new_queue)

    def next(self, concept: str | None) -> Question | NoQuestion:
        if self._backend.archive.model is None:
            return NoQuestion(0, 0, 0)
        with self._lock:
            if self._model != (model := self._backend.model):
                self._model = model
                self._queue.cache_clear()
            return self._queue(concept).next()

    def settle(self, question: Question, correct: bool | None, namesakes: list[str], previous: str) -> str:
        """Store an answer, or with None pass the question. Returns the id by which this step is undone."""
        with self._lock:
            if correct is None:
                self._passed.add(question.answer(False))
                answered = Answered(question, None, None)
            else:
                self._passed.discard(question.answer(False))
                answered = judging.answer(self._backend.workspace, question, correct, namesakes)
            self._steps[step := secrets.token_urlsafe(6)] = answered, previous
            if len(self._steps) > _ANSWERS_TO_UNDO:
                del self._steps[next(iter(self._steps))]
            return step

    def answered(self, step: str) -> Answered | None:
        return self._steps.get(step, (None, ""))[0]

    def undo(self, step: str) -> tuple[Question, str]:
        """Undo a step. Returns its question, and the id of the step before it."""
        with self._lock:
            if step not in self._steps:
                raise HTTPException(409, "that answer can no longer be undone here: change it in the list of answers")
            answered, previous = self._steps.pop(step)
            judging.undo(self._backend.workspace, answered)
            self._passed.discard(answered.question.answer(False))
            return answered.question, previous

    def forget_passes(self) -> None:
        with self._lock:
            self._passed.clear()

    def _new_queue(self, concept: str | None) -> QuestionQueue:
        return QuestionQueue(self._backend.workspace, self._backend.tagger(), concept, self._passed)


async def _state(request: Request) -> JudgingState:
    return request.app.state.judging


State = Annotated[JudgingState, Depends(_state)]


def unpacked(field: str, kind: type[T]) -> T:
    """Decode a form field from JSON, which we use since a browser rewrites the line breaks in a plain field."""
    try:
        return msgspec.json.decode(field, type=kind)
    except msgspec.DecodeError as error:
        raise WebglossError(f"that is not a {kind.__name__.lower()} ({error}): load the page again") from None


@router.get("/judge")
def next_spot(request: Request, backend: TheBackend, state: State, concept: str = "", last: str = "") -> Response:
    """Go to the next question. `concept` is the one entity to ask about, and `last` the step that can be undone."""
    try:
        concept = concept_called(backend.archive, concept) if concept.strip() else ""
    except UnknownName:
        close = close_concepts(backend.archive.taxonomy(), concept)
        return _show(request, backend, state, "", last, 404, question=None, mistyped=concept, close=close)
    question = state.next(concept or None)
    if isinstance(question, NoQuestion):
        return _show(request, backend, state, concept, last, question=None, why_not=question)
    return _to_spot(question, concept, last)


@router.get("/judge/spot")
def spot(
    request: Request,
    backend: TheBackend,
    state: State,
    url: str,
    at: datetime,
    model: str,
    iri: str,
    end: int,
    start: int = 0,
    concept: str = "",
    last: str = "",
) -> Response:
    page = judging.page_at(backend.workspace, place := Place(url, at.astimezone(), model, start, end, iri))
    if page is None:
        return _show(request, backend, state, concept, last, 404, question=None, why_not=None)
    question = Question.about(page, start, end, iri)
    return _show(
        request,
        backend,
        state,
        concept,
        last,
        question=question,
        given=judging.judgment_of(learning.judgments(backend.workspace), question),
        entity=backend.archive.taxonomy().concepts.get(iri),
        namesakes=backend.namesakes(page, place),
    )


@router.post("/judge")
def answer(
    backend: TheBackend,
    state: State,
    question: Field,
    answer: Annotated[Literal["yes", "no", "none", "unsure"], Form()],
    namesakes: Field = "[]",
    concept: Field = "",
    last: Field = "",
) -> Response:
    asked = unpacked(question, Question)
    if asked.place and not judging.page_at(backend.workspace, asked.place):
        raise HTTPException(404, ERASED)
    ruled_out = unpacked(namesakes, list[str]) if answer == "none" else []
    step = state.settle(asked, None if answer == "unsure" else answer == "yes", ruled_out, last)
    return RedirectResponse(link("/judge", concept=concept, last=step), 303)


@router.post("/judge/undo")
def undo(state: State, last: Field, concept: Field = "") -> Response:
    question, previous = state.undo(last)
    return _to_spot(question, concept, previous)


@router.post("/judge/again")
def ask_passed_again(state: State, concept: Field = "") -> Response:
    state.forget_passes()
    return RedirectResponse(link("/judge", concept=concept), 303)


def _to_spot(question: Question, concept: str, last: str) -> Response:
    if not (place := question.place):
        return RedirectResponse(link("/judge", concept=concept, last=last), 303)
    address = msgspec.structs.asdict(place) | {"fetched_at": None, "at": iso(place.fetched_at)}
    return RedirectResponse(link("/judge/spot", **address, concept=concept, last=last), 303)


def _show(
    request: Request, backend: Backend, state: JudgingState, concept: str, last: str, status: int = 200, **values: Any
) -> Response:
    response = show(
        request,
        "judge.html",
        status,
        concept=concept,
        labels=DistinctLabels(backend.archive.taxonomy()),
        last=last,
        answered=state.answered(last),
        judged=len(learning.judgments(backend.workspace)),
        **values,
    )
    # Back must show the answer as it now stands, and nothing of a page that has been erased.
    response.headers["cache-control"] = "no-store"
    return response
