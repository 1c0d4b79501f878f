"""The pages for looking around: the overview and an entity."""

from contextlib import suppress
from itertools import islice

from fastapi import APIRouter, Request, Response

from ..pipeline.status import dropped_pages
from ..sinks.stamps import StoreError
from ..sinks.view import counts, lookups, mined, rollups, subjects
from .answers import Marks
from .backend import TheBackend
from .charts import chart
from .namesakes import DistinctLabels
from .rendering import PageNumber, show, to_last_page

router = APIRouter()

_PER_PAGE = 10
_LISTED = 12
_STORIES = 5


@router.get("/")
def overview(request: Request, backend: TheBackend) -> Response:
    archive = backend.archive
    return show(
        request,
        "overview.html",
        status=backend.status(),
        entities=counts.top_entities(archive, _LISTED),
        subjects=subjects.top_subjects(archive, _LISTED),
        waiting=backend.waiting(),
        sites=counts.top_sites(archive, _LISTED),
        chart=chart(lookups.pages_by_day(archive)),
        dropped_pages=list(islice(dropped_pages(backend.workspace), _LISTED)),
    )


@router.get("/entity")
def entity(request: Request, backend: TheBackend, iri: str, page: PageNumber = 1) -> Response:
    archive = backend.archive
    iri, taxonomy = backend.entity(iri), archive.taxonomy()
    found, records = lookups.entity_mentions(archive, iri, _PER_PAGE, (page - 1) * _PER_PAGE)
    sites = []
    with suppress(StoreError):  # which the overview reports; all else here needs no index
        sites = backend.searcher.sites(f"entity:<{iri}>")
    about_total, about = subjects.pages_about(archive, iri, _STORIES)
    return to_last_page(request, page, _PER_PAGE, found.total_pages) or show(
        request,
        "entity.html",
        concept=taxonomy.concepts[iri],
        classes=[(each, taxonomy.label(each)) for each in taxonomy.ancestors(iri)[:_LISTED]],
        members=len(taxonomy.children.get(iri, ())),
        found=found,
        records=records,
        about=about,
        about_total=about_total,
        rolled_up=rollups.roll_up(archive, rollups.Groups(taxonomy), [iri]) if iri in taxonomy.children else [],
        labels=DistinctLabels(taxonomy),
        marks=Marks(backend.workspace),
        waiting=backend.waiting(),
        chart=chart(lookups.pages_by_day(archive, iri)),
        company=lookups.seen_with(archive, iri, _LISTED),
        sites=sites,
        related=mined.related(archive, iri, _LISTED),
        page=page,
        per_page=_PER_PAGE,
    )
