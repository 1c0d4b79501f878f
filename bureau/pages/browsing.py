"""The pages for looking around: the overview and an entity."""

from functools import partial
from itertools import islice

from fastapi import APIRouter, Request, Response

from ...pipeline.status import dropped_pages
from ...pipeline.watch.digest import latest_news
from ...sinks.view import counts, groups, lookups, mined
from ...sinks.view.namesakes import DistinctLabels
from ...taxonomy.taxonomy import Concept
from ..backend import TheBackend
from ..rendering import PageNumber, show, to_last_page
from .answers import Marks
from .charts import chart
from .watching import troubles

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
        news=latest_news(backend.workspace),
        troubles=troubles(backend),
        entities=counts.top_entities(archive, _LISTED),
        subjects=counts.top_entities(archive, _LISTED, "subject"),
        sites=counts.top_sites(archive, _LISTED),
        chart=chart(partial(counts.pages_by_period, archive, None)),
        dropped_pages=list(islice(dropped_pages(backend.workspace), _LISTED)),
    )


@router.get("/entity")
def entity(request: Request, backend: TheBackend, iri: str, page: PageNumber = 1) -> Response:
    archive = backend.archive
    iri, taxonomy = groups.concept_called(archive, iri), archive.taxonomy()
    found, records = lookups.entity_mentions(archive, iri, _PER_PAGE, (page - 1) * _PER_PAGE)
    urls, about = lookups.urls_mentioning(archive, iri), counts.pages_with(archive, "subject", iri)
    stories = [(each, score / 1000) for url, score in about[:_STORIES] if (each := archive.current(url))]
    return to_last_page(request, page, _PER_PAGE, found.total_pages) or show(
        request,
        "entity.html",
        concept=taxonomy.concepts.get(iri) or Concept(iri, iri),
        classes=taxonomy.ancestors(iri)[:_LISTED],
        members=len(taxonomy.children.get(iri, ())),
        found=found,
        records=records,
        about=stories,
        about_total=len(about),
        rolled_up=groups.roll_up(archive, groups.Groups(taxonomy), [iri]) if iri in taxonomy.children else [],
        labels=DistinctLabels(taxonomy),
        marks=Marks(backend),
        chart=chart(partial(counts.pages_by_period, archive, urls)),
        company=counts.top_companions(archive, iri, urls, _LISTED),
        sites=counts.top_sites(archive, _LISTED, urls),
        related=mined.related(archive, iri, _LISTED),
        page=page,
        per_page=_PER_PAGE,
    )
