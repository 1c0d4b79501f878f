"""The judging page: one spot in context at a time, as in SemTag's section 4.1.1."""

import threading
from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from ..pipeline import learning
from ..schemas.errors import WebglossError
from ..schemas.linking import Judgment
from ..streams.stages.tagging.judging import Question
from ..taxonomy.taxonomy import Taxonomy
from .backend import Backend
from .rendering import show

router = APIRouter()

_QUESTIONS_AT_ONCE = 50


class QuestionQueue:
    """The questions that wait. Choosing them reads many pages, so it is done for a batch at a time."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._lock = threading.Lock()
        self._model: str | None = None
        self._waiting: list[Question] = []
        self._passed: list[Judgment] = []

    def next(self) -> tuple[Question, Taxonomy] | None:
        backend = self.backend
        if backend.archive.model is None:
            return None
        with self._lock:
            model, tagger = backend.model, backend.tagger()
            if not self._waiting or self._model != model:
                waiting = learning.next_questions(backend.workspace, tagger, _QUESTIONS_AT_ONCE, self._passed)
                self._model, self._waiting = model, waiting
            return (self._waiting[0], tagger.taxonomy) if self._waiting else None

    def settle(self, question: Question, correct: bool | None) -> None:
        """With no answer nothing is stored, and the question rests until the server starts again."""
        with self._lock:
            if correct is None:
                self._passed.append(question.answer(False))
            else:
                learning.add_judgments(self.backend.workspace, [question.answer(correct)])
            self._waiting = [waiting for waiting in self._waiting if waiting != question]


@router.get("/judge")
def ask(request: Request) -> Response:
    queue: QuestionQueue = request.app.state.queue
    judged = len(learning.judgments(queue.backend.workspace))
    if not (waiting := queue.next()):
        return show(request, "judge.html", question=None, judged=judged)
    question, taxonomy = waiting
    concept = taxonomy.concepts[question.iri]
    return show(
        request,
        "judge.html",
        question=question,
        # As JSON, since a browser rewrites the line breaks in a form's field.
        packed=msgspec.json.encode(question).decode(),
        concept=concept,
        classes=[taxonomy.label(parent) for parent in concept.parents],
        judged=judged,
    )


@router.post("/judge")
def answer(
    request: Request, question: Annotated[str, Form()], answer: Annotated[Literal["yes", "no", "unsure"], Form()]
) -> Response:
    try:
        asked = msgspec.json.decode(question, type=Question)
    except msgspec.DecodeError as error:
        raise WebglossError(f"that is not a question ({error}): load the page again") from None
    request.app.state.queue.settle(asked, None if answer == "unsure" else answer == "yes")
    return RedirectResponse("/judge", 303)
