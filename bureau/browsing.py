"""The pages for looking around: the overview, search, a page and an entity."""

from collections import Counter
from difflib import SequenceMatcher
from itertools import islice
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from ..crawler.seeds import stored_url
from ..document.parsing import parse
from ..pipeline.status import dropped_pages
from ..schemas.errors import WebglossError
from ..schemas.linking import Mention
from ..schemas.records import Annotation
from ..sinks.search.searcher import FACET_HITS
from ..sinks.view import counts, diff, lookups, mined, rollups, subjects
from ..streams.models.annotators import spans_of
from .answers import Marks
from .backend import TheBackend, timestamp
from .charts import chart
from .namesakes import DistinctLabels
from .rendering import PageNumber, pieces, show

router = APIRouter()

_PER_PAGE = 10
_LISTED = 12
_STORIES = 5
_CHANGED_BLOCKS = 40
# difflib can take quadratic time.
_BLOCKS_TO_ALIGN = 2000
# No script runs, no form is sent, nothing is fetched, and the page has an origin of its own.
_SANDBOX = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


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
        sites=[(each.site, each.pages) for each in counts.site_counts(archive)[:_LISTED]],
        chart=chart(lookups.pages_by_day(archive)),
        dropped_pages=list(islice(dropped_pages(backend.workspace), _LISTED)),
    )


@router.get("/search")
def search(request: Request, backend: TheBackend, q: str = "", page: PageNumber = 1) -> Response:
    results = problem = None
    if q.strip():
        try:
            results = backend.searcher.search(q, limit=_PER_PAGE, offset=(page - 1) * _PER_PAGE, facets=True)
        except WebglossError as error:
            problem = str(error)
    return show(
        request,
        "search.html",
        400 if problem else 200,
        q=q,
        results=results,
        problem=problem,
        page=page,
        per_page=_PER_PAGE,
        facet_hits=FACET_HITS,
    )


@router.get("/page")
def page(request: Request, backend: TheBackend, url: str, at: str | None = None) -> Response:
    archive, url, until = backend.archive, stored_url(backend.workspace.log, url), timestamp(at)
    versions = diff.history(archive, url)
    earlier = [line for line in versions if not line.gone and (until is None or line.fetched_at <= until)]
    shown = archive.at(url, earlier[-1].fetched_at) if earlier else None
    if shown is None:
        raise HTTPException(404, f"there is no version of {url}{f' from before {at}' if at else ''}: check the address")
    before = archive.at(url, earlier[-2].fetched_at) if len(earlier) > 1 else None
    master, copies = mined.mirrors(archive, url)
    return show(
        request,
        "page.html",
        record=shown,
        marks=Marks(backend.workspace),
        waiting=backend.waiting(),
        blocks=_blocks(shown),
        entities=Counter((mention.iri, mention.label) for mention in shown.mentions).most_common(),
        spans={name: spans_of(result) for name, result in shown.annotators.items()},
        versions=versions,
        changes=_text_changes(before.text, shown.text) if before else None,
        most_changes=_CHANGED_BLOCKS,
        master=master,
        copies=copies,
        links=mined.links_to(archive, url),
    )


@router.get("/stored")
def stored(backend: TheBackend, url: str, at: str | None = None) -> Response:
    """The page as it was fetched, in UTF-8."""
    document = parse(backend.archive.page(backend.stored(url, at)))
    media = "text/plain" if document.tree is None else "text/html"
    return Response(document.source, media_type=media, headers={"content-security-policy": _SANDBOX})


@router.get("/entity")
def entity(request: Request, backend: TheBackend, iri: str, page: PageNumber = 1) -> Response:
    archive = backend.archive
    iri, taxonomy = backend.entity(iri), archive.taxonomy()
    found, records = lookups.entity_mentions(archive, iri, _PER_PAGE, (page - 1) * _PER_PAGE)
    about_total, about = subjects.pages_about(archive, iri, _STORIES)
    return show(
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
        related=mined.related(archive, iri, _LISTED),
        page=page,
        per_page=_PER_PAGE,
    )


def _blocks(page: Annotation) -> list[list[tuple[str, Mention | str | None]]]:
    """Each line of the text, in pieces: plain, a mention, or a span with its annotator's name."""
    marks: list[tuple[int, int, Any]] = [(mention.start, mention.end, mention) for mention in page.mentions]
    for name, result in page.annotators.items():
        marks += [(span["start"], span["end"], name) for span in spans_of(result)]
    blocks: list[list[tuple[str, Mention | str | None]]] = [[]]
    for text, mark in pieces(page.text, marks):
        first, *others = text.split("\n")
        blocks[-1].append((first, mark))
        blocks += [[(line, mark)] for line in others]
    return blocks


def _text_changes(old: str, new: str) -> list[tuple[str, str]]:
    """The blocks that were `removed` or `added`, in the order of the page."""
    were, are = old.split("\n"), new.split("\n")
    if max(len(were), len(are)) > _BLOCKS_TO_ALIGN:
        gone, come = Counter(were) - Counter(are), Counter(are) - Counter(were)
        return [*(("removed", block) for block in gone), *(("added", block) for block in come)]
    changes = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, were, are).get_opcodes():
        if kind != "equal":
            changes += [("removed", block) for block in were[old_start:old_end]]
            changes += [("added", block) for block in are[new_start:new_end]]
    return changes
