"""Judgments outside the judging page: the list of them, and the buttons beside mentions on other pages."""

from typing import NamedTuple

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from msgspec import Struct, structs

from ...pipeline import judging, learning
from ...pipeline.workspace import Workspace
from ...schemas.linking import Judgment
from ...schemas.records import Annotation
from ...streams.stages.tagging.context import Verdicts
from ...streams.stages.tagging.learning.questions import Place, Question
from ..backend import TheBackend
from ..rendering import PageNumber, show
from .judging import ERASED, Field, unpacked
from .namesakes import DistinctLabels

router = APIRouter()

_PER_PAGE = 50
_PAGES_WITH_BUTTONS = ("/page", "/entity", "/diff", "/judge/answers")


class Mark(Struct, frozen=True):
    """What a button does: it answers for the mention at `place`, or with no `correct` withdraws the answer.

    `anchor` is where on its page the button stands.
    """

    place: Place
    correct: bool | None
    anchor: str


class Markable(NamedTuple):
    """A mention, and what the user has said of it."""

    place: Place
    correct: bool | None

    def mark(self, correct: bool | None, anchor: str) -> Mark:
        return Mark(self.place, correct, anchor)


class Marks:
    """The workspace's judgments, for the mentions on one web page."""

    def __init__(self, workspace: Workspace) -> None:
        self._verdicts = Verdicts(learning.known_judgments(workspace))

    def of(self, page: Annotation, start: int, end: int, iri: str) -> Markable:
        judgment = self._verdicts.at(iri, page.text, start, end)
        return Markable(Place.on(page, start, end, iri), judgment.correct if judgment else None)


@router.post("/judge/mark")
def mark(backend: TheBackend, mark: Field, back: Field = "") -> Response:
    workspace, pressed = backend.workspace, unpacked(mark, Mark)
    if not (page := judging.page_at(workspace, place := pressed.place)):
        raise HTTPException(404, ERASED)
    question = Question.about(page, place.start, place.end, place.iri)
    if pressed.correct is None:
        while given := judging.judgment_of(learning.judgments(workspace), question):
            learning.withdraw_judgments(workspace, [given])
    else:
        judging.answer(workspace, question, pressed.correct)
    return _back_to(back, pressed.anchor)


@router.get("/judge/answers")
def answers(request: Request, backend: TheBackend, concept: str = "", page: PageNumber = 1) -> Response:
    given = [each for each in reversed(learning.judgments(backend.workspace)) if concept in ("", each.iri)]
    page = min(page, max(len(given) - 1, 0) // _PER_PAGE + 1)
    taxonomy = backend.archive.taxonomy()
    return show(
        request,
        "answers.html",
        judgments=given[(page - 1) * _PER_PAGE : page * _PER_PAGE],
        total=len(given),
        concept=concept,
        known=taxonomy.concepts,
        labels=DistinctLabels(taxonomy),
        waiting=backend.waiting(),
        page=page,
        per_page=_PER_PAGE,
    )


@router.post("/judge/answers")
def change(backend: TheBackend, reverse: Field = "", withdraw: Field = "", back: Field = "") -> Response:
    judgment = unpacked(reverse or withdraw, Judgment)
    if reverse:
        learning.add_judgments(backend.workspace, [structs.replace(judgment, correct=not judgment.correct)])
    else:
        learning.withdraw_judgments(backend.workspace, [judgment])
    return _back_to(back, "")


def _back_to(address: str, anchor: str) -> Response:
    """A redirect to `address` if that is one of our pages with buttons, and otherwise to the list of answers."""
    path, _, query = address.partition("?")
    target = f"{path}?{query}".removesuffix("?") if path in _PAGES_WITH_BUTTONS else "/judge/answers"
    return RedirectResponse(f"{target}#{anchor}".removesuffix("#"), 303)
