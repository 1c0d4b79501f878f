"""The page that counts pages up the taxonomy's hierarchy."""

from fastapi import APIRouter, Request, Response

from ...sinks.view.groups import Level, count_by, count_under
from ...sinks.view.namesakes import DistinctLabels
from ..backend import TheBackend
from ..rendering import PageNumber, show, to_last_page

router = APIRouter()

_PER_PAGE = 100


@router.get("/concepts")
def concepts(
    request: Request, backend: TheBackend, by: Level = "top", under: str = "", page: PageNumber = 1
) -> Response:
    archive = backend.archive
    taxonomy = archive.taxonomy()
    whole, *rows = count_under(archive, under) if under else (None, *count_by(archive, by))
    return to_last_page(request, page, _PER_PAGE, len(rows)) or show(
        request,
        "concepts.html",
        taxonomy=taxonomy,
        labels=DistinctLabels(taxonomy),
        by=by,
        whole=whole,
        rows=rows[(page - 1) * _PER_PAGE : page * _PER_PAGE],
        total=len(rows),
        page=page,
        per_page=_PER_PAGE,
    )
