"""What the web has changed, as a page and as a feed."""

from contextlib import closing
from itertools import islice
from typing import Annotated, Any
from uuid import NAMESPACE_URL, uuid5

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from ...pipeline.changes import ChangeFilter, changes
from ...schemas.errors import WebglossError
from ...schemas.timestamps import iso, now, parse_moment
from ...sinks.rdf.sparql_results import fit_for_xml
from ...sinks.view.changes import WebChange
from ..api.openapi import replies
from ..backend import Backend, TheBackend
from ..rendering import PageNumber, link, render, show

router = APIRouter()
feed_router = APIRouter(tags=["Changes"])

_ATOM = "application/atom+xml"
_PER_PAGE = 25
_PER_FEED = 200
_SPANS = {"": "Any time", "1d": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days"}


@router.get("/changes")
def page(
    request: Request, backend: TheBackend, q: str = "", since: str = "", until: str = "", page: PageNumber = 1
) -> Response:
    form: dict[str, Any] = {"q": q, "since": since, "until": until, "spans": _SPANS | {since: _SPANS.get(since, since)}}
    try:
        wanted = _filter(backend, q, since, until)
    except WebglossError as error:
        return show(request, "changes.html", 400, **form, problem=str(error))
    found, counted = _slice(backend, wanted, page, _PER_PAGE)
    if page > 1 and not found:
        return RedirectResponse(link("/changes", q=q, since=since, until=until, page=-(-counted // _PER_PAGE)))
    return show(
        request,
        "changes.html",
        **form,
        problem=None,
        notes=wanted.search.notes if wanted.search else [],
        changes=found,
        concepts=backend.archive.taxonomy().concepts,
        page=page,
        has_older=counted > page * _PER_PAGE,
    )


@feed_router.get(
    "/changes.atom", summary="A feed of changes", response_class=Response, responses=replies(None, [_ATOM])
)
def feed(
    request: Request,
    backend: TheBackend,
    q: Annotated[str, Query(description="Only pages that match this search, before or after their change.")] = "",
    since: Annotated[str, Query(description="Fetched from then on: a time, or a duration such as `7d`.")] = "",
    until: Annotated[str, Query(description="Fetched up to then.")] = "",
    page: Annotated[PageNumber, Query(description="The feed's `next` link counts this up.")] = 1,
) -> Response:
    """The pages that are new, changed or gone, newest first, 200 at a time."""
    wanted = _filter(backend, q, since, until)
    found, counted = _slice(backend, wanted, page, _PER_FEED)
    text = render(
        "feed.xml",
        base=str(request.base_url).removesuffix("/"),
        asked={"q": q, "since": since, "until": until},
        feed_id=uuid5(NAMESPACE_URL, f"{backend.workspace.path.resolve()} {q!a}").urn,
        updated=found[0].at if found else now(),
        notes=wanted.search.notes if wanted.search else [],
        entries=[(uuid5(NAMESPACE_URL, f"{iso(each.at)} {each.url}").urn, each) for each in found],
        page=page,
        has_older=counted > page * _PER_FEED,
    )
    return Response(fit_for_xml(text), media_type=f"{_ATOM}; charset=utf-8")


def _filter(backend: Backend, q: str, since: str, until: str) -> ChangeFilter:
    first, last = parse_moment(since) if since else None, parse_moment(until, end_of_day=True) if until else None
    return ChangeFilter(first, last, backend.read(q))


def _slice(backend: Backend, wanted: ChangeFilter, page: int, size: int) -> tuple[list[WebChange], int]:
    """One page of the changes, newest first, and how many were counted: at most one beyond that page."""
    found, counted = [], 0
    with closing(changes(backend.workspace, wanted, newest_first=True)) as pairs:
        for counted, pair in enumerate(islice(pairs, page * size + 1), 1):
            if (page - 1) * size < counted <= page * size:
                found.append(pair.change())
    return found, counted
