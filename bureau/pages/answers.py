"""Judgments outside the judging page: the list of them, and the buttons beside mentions on other pages."""

from typing import NamedTuple

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from msgspec import Struct, structs

from ...pipeline import judging, learning
from ...schemas.linking import Judgment
from ...schemas.records import Annotation
from ...sinks.view.namesakes import DistinctLabels
from ...streams.stages.tagging.context import Verdicts
from ...streams.stages.tagging.learning.questions import Place, Question
from ..backend import Backend, TheBackend
from ..messages import Field
from ..rendering import PageNumber, show
from .judging import ERASED, unpacked

router = APIRouter()

_PER_PAGE = 50
_PAGES_WITH_BUTTONS = ("/page", "/entity", "/diff", "/judge/answers")


class Mark(Struct, frozen=True):
    """What a button does: it answers for the mention at `place`, or with no `correct` withdraws the answer.

    `anchor` is where on its page the button stands, and `namesakes` are ruled out with it.
    """

    place: Place
    correct: bool | None
    anchor: str
    namesakes: list[str] = []


class Markable(NamedTuple):
    """A mention, and what the user has said of it. If that is no, the `namesakes` that it may still move to."""

    place: Place
    correct: bool | None
    namesakes: dict[str, str]

    def mark(self, correct: bool | None, anchor: str) -> Mark:
        return Mark(self.place, correct, anchor, [] if correct is None else list(self.namesakes))


class Marks:
    """The workspace's judgments, for the mentions on one web page."""

    def __init__(self, backend: Backend) -> None:
        self._backend, self._verdicts = backend, Verdicts(learning.known_judgments(backend.workspace))

    def of(self, page: Annotation, start: int, end: int, iri: str) -> Markable:
        place, judgment = Place.on(page, start, end, iri), self._verdicts.at(iri, page.text, start, end)
        others = self._backend.namesakes(page, place) if judgment and not judgment.correct else {}
        unjudged = {
            other: label for other, label in others.items() if not self._verdicts.at(other, page.text, start, end)
        }
        return Markable(place, judgment.correct if judgment else None, unjudged)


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
        judging.answer(workspace, question, pressed.correct, pressed.namesakes)
    return _back_to(back, pressed.anchor)


@router.get("/judge/answers")
def answers(request: Request, backend: TheBackend, concept: str = "", page: PageNumber = 1) -> Response:
    given = [
        each for each in reversed(learning.judgments(backend.workspace, as_asked=True)) if concept in ("", each.iri)
    ]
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
        page=page,
        per_page=_PER_PAGE,
    )


@router.post("/judge/answers")
def change(backend: TheBackend, reverse: Field = "", withdraw: Field = "", back: Field = "", at: int = 0) -> Response:
    judgment = unpacked(reverse or withdraw, Judgment)
    if reverse:
        learning.add_judgments(backend.workspace, [structs.replace(judgment, correct=not judgment.correct)])
    else:
        learning.withdraw_judgments(backend.workspace, [judgment])
    return _back_to(back, f"answer-{at}")


def _back_to(address: str, anchor: str) -> Response:
    """A redirect to `address` if that is one of our pages with buttons, and otherwise to the list of answers."""
    path, _, query = address.partition("?")
    target = f"{path}?{query}".removesuffix("?") if path in _PAGES_WITH_BUTTONS else "/judge/answers"
    return RedirectResponse(f"{target}#{anchor}", 303)
