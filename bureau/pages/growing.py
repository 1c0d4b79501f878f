"""The page on which the user decides on the terms and names that their taxonomy lacks."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

from ...miners.aliases import Suggestion, mine_aliases
from ...pipeline.additions import Additions
from ...schemas.errors import WebglossError
from ...sinks.view.mined import stored
from ..backend import Backend, TheBackend
from ..messages import Field
from ..rendering import link, show

router = APIRouter()


_UPCOMING = 12


@router.get("/suggestions")
def suggestions(request: Request, backend: TheBackend, at: int = 0, last: str = "") -> Response:
    """The first open suggestion from the place `at` on. `last` is the one that was just decided."""
    return _page(request, backend, at, last)


@router.post("/suggestions")
def decide(
    request: Request,
    backend: TheBackend,
    at: Annotated[int, Form(ge=0)],
    suggested: Field,
    action: Annotated[Literal["accept", "alias", "refuse"], Form()],
    name: Field = "",
    chosen: Field = "",
    typed: Field = "",
) -> Response:
    """`chosen` is one of the concepts that were offered, and `typed` another that the user prefers."""
    rows, additions = _rows(backend) or [], Additions(backend.workspace)
    if at >= len(rows) or rows[at].name != suggested:
        raise HTTPException(409, "the suggestions have been made anew meanwhile: open the page again")
    try:
        if action == "refuse" and additions.is_open(rows[at]):
            additions.refuse(rows[at])
        elif additions.is_open(rows[at]):
            is_alias = action == "alias" or (not typed.strip() and chosen == rows[at].iri)
            additions.accept(rows[at], name, typed.strip() or chosen, is_alias=is_alias)
    except WebglossError as error:
        return _page(request, backend, at, problem=str(error), name=name, typed=typed)
    return RedirectResponse(link("/suggestions", at=at, last=suggested), 303)


@router.post("/suggestions/undo")
def undo(backend: TheBackend, at: Annotated[int, Form(ge=0)], last: Field) -> Response:
    Additions(backend.workspace).undo(last)
    return RedirectResponse(link("/suggestions", at=at), 303)


@router.post("/suggestions/mine")
def mine(backend: TheBackend) -> Response:
    mine_aliases(backend.archive, is_open=Additions(backend.workspace).is_open)
    return RedirectResponse("/suggestions", 303)


def _rows(backend: Backend) -> list[Suggestion] | None:
    return stored(backend.archive, "aliases", list[Suggestion])


def _page(
    request: Request, backend: Backend, at: int, last: str = "", problem: str = "", name: str = "", typed: str = ""
) -> Response:
    rows, additions = _rows(backend), Additions(backend.workspace)
    left = [(place, row) for place, row in enumerate(rows or ()) if additions.is_open(row)]
    coming = [each for each in left if each[0] >= at][: _UPCOMING + 1]
    values = {"is_mined": rows is not None, "left": len(left), "coming": coming, "file": additions.file, "at": at}
    entered = {"last": last, "problem": problem, "name": name, "typed": typed}
    return show(request, "suggestions.html", 400 if problem else 200, **values, **entered)
