"""The bureau's own HTTP API."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pyoxigraph import NamedNode

from ...crawler.admission import PAGE_TYPES, SizeLimits, admit, looks_like_html, media_type
from ...crawler.frontier.seeds import typed_url
from ...pipeline.annotating import UNNAMED_URL
from ...pipeline.status import Status
from ...schemas.records import Annotation
from ...schemas.timestamps import now
from ...sinks.exports.formats import WRITERS, Selection
from ...sinks.rdf.triples import Statement, all_statements, graph_node, page_node, span_statements, term
from ...sinks.search.entities import Completion
from ...sinks.search.searcher import Results
from ...sinks.view import changes
from ...sinks.view.groups import Level, Rollup, concept_called, count_by, count_under
from ...sinks.view.lookups import EntityMentions, entity_mentions
from ...sinks.view.namesakes import DistinctLabels
from ..backend import TheBackend
from ..messages import CSV, FORM, RECORD_FORMATS, Body, download, json_reply, record_reply
from .openapi import in_body, replies

router = APIRouter(prefix="/api", tags=["Annotations"])

_RDF = ("application/ld+json", "text/turtle")
_LONGEST_NOTES = 500

Url = Annotated[str, Query(description="The page's address.")]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most to return.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="Pass over this many.")]
Format = Annotated[
    Literal["json", "jsonld", "turtle"] | None,
    Query(description=f"One of {', '.join(RECORD_FORMATS)}, in place of an Accept header."),
]


@router.get("/annotations", summary="A page's annotations", responses=replies(Annotation, _RDF))
def annotations(
    request: Request,
    backend: TheBackend,
    url: Url,
    at: Annotated[str | None, Query(description="An ISO 8601 time. A bare date means the end of that day.")] = None,
    format: Format = None,
) -> Response:
    """The record of the page's current version, or of the version that was current at a time."""
    annotation = backend.stored(url, at)
    return record_reply(request, format, annotation, all_statements(annotation))


@router.get("/mentions", summary="An entity's mentions", responses=replies(EntityMentions, _RDF))
def mentions(
    request: Request,
    backend: TheBackend,
    entity: Annotated[str, Query(description="An IRI or a label.")],
    limit: Limit = 20,
    offset: Offset = 0,
    format: Format = None,
) -> Response:
    """The current pages that mention an entity, with each mention in context. Mirrors count once."""
    found, records = entity_mentions(backend.archive, concept_called(backend.archive, entity), limit, offset)
    statements = (statement for record in records for statement in _statements_on(found.iri, record))
    return record_reply(request, format, found, statements)


@router.get("/history", summary="A page's versions", responses=replies(list[changes.HistoryLine]))
def history(backend: TheBackend, url: Url) -> Response:
    """Oldest first, each with the mentions that came and went."""
    lines = changes.history(backend.archive, backend.url(url))
    if not lines:
        raise HTTPException(404, f"there is no version of {url}: check the address")
    return json_reply(lines)


@router.get("/search", summary="Search", responses=replies(Results, [CSV]))
def search(
    backend: TheBackend,
    q: Annotated[str, Query(description="A query, as for `webgloss search`.")],
    limit: Limit = 10,
    offset: Offset = 0,
    format: Annotated[
        Literal["json", "csv", "mentions"],
        Query(description="`csv` has a row for each hit, and `mentions` for each mention. Both have all the hits."),
    ] = "json",
) -> Response:
    """Ranked hits in the current view, with snippets, counts by class and by site, and how the query was read."""
    asked = backend.searcher.read(q)
    if format == "json":
        return json_reply(backend.searcher.search(asked, limit=limit, offset=offset, facets=True))
    write = partial(WRITERS["hits" if format == "csv" else "csv"], backend.archive, Selection(search=asked))
    reply = download(write, "hits.csv" if format == "csv" else "mentions.csv", CSV)
    if asked.notes:
        reply.headers["webgloss-notes"] = quote(" ".join(note.text for note in asked.notes)[:_LONGEST_NOTES], " :,")
    return reply


@router.get("/names", summary="Complete a name", responses=replies(list[Completion]))
def names(
    backend: TheBackend,
    start: Annotated[str, Query(max_length=200, description="The start of any word of a label, and what follows it.")],
    field: Annotated[
        Literal["entity", "class", "about", "about:class"], Query(description="The field that the name is for.")
    ] = "entity",
    limit: Limit = 8,
) -> Response:
    """Concepts of the taxonomy, each with its term for a query. Those that the pages mention most come first."""
    found, labels = backend.searcher.complete(f"{field}:", start, limit), DistinctLabels(backend.archive.taxonomy())
    return json_reply([_told_apart(each, field, labels) for each in found])


@router.get("/counts", summary="Counts up the hierarchy", responses=replies(list[Rollup]))
def counts(
    backend: TheBackend,
    by: Annotated[Level, Query(description="A row for each top concept, collection or concept.")] = "top",
    under: Annotated[str, Query(description="In place of `by`: this concept, then those directly under it.")] = "",
) -> Response:
    """As `webgloss count --json`: each row has all that is under it, and counts a page once."""
    return json_reply(count_under(backend.archive, under) if under else count_by(backend.archive, by))


@router.get("/status", summary="The pipeline's counts", responses=replies(Status))
def status(backend: TheBackend) -> Response:
    """As `webgloss status --json`."""
    return json_reply(backend.status())


@router.post(
    "/annotate",
    summary="Annotate text or HTML",
    responses=replies(Annotation, _RDF),
    openapi_extra=in_body({}, PAGE_TYPES),
)
def annotate(
    request: Request,
    backend: TheBackend,
    body: Body,
    url: Annotated[str | None, Query(description="Where the page is published. It is not fetched.")] = None,
    format: Format = None,
) -> Response:
    """Takes the body through all the stages under the active model. Nothing is stored."""
    content_type = request.headers.get("content-type", "")
    if media_type(content_type) in ("", FORM):  # which is what curl calls any data
        content_type = "text/html" if looks_like_html(body) else "text/plain"
    if media_type(content_type) not in PAGE_TYPES:
        raise HTTPException(415, f"send the page itself as the body, as one of {', '.join(PAGE_TYPES)}")
    limits = SizeLimits(backend.settings.max_page_bytes)
    annotation = backend.annotate(
        admit(typed_url(url) if url else UNNAMED_URL, now(), body, content_type, limits)
    ).annotation
    return record_reply(request, format, annotation, all_statements(annotation))


def _told_apart(name: Completion, field: str, labels: DistinctLabels) -> Completion:
    """The completion, with a qualified label and its IRI as the term if other concepts have the same label."""
    label = labels(name.iri, name.label)
    return name if label == name.label else Completion(name.iri, label, f"{field}:<{name.iri}>")


def _statements_on(iri: str, page: Annotation) -> Iterator[Statement]:
    """The page's statements about one entity, with the names that its spans have in every export."""
    graph = graph_node(page).value
    wanted = {f"mention-{number}" for number, mention in enumerate(page.mentions, 1) if mention.iri == iri}
    yield page_node(page.url), term("schema:mentions"), NamedNode(iri)
    for statement in span_statements(page):
        subject = statement[0].value
        if subject == iri or "-".join(subject.removeprefix(f"{graph}#").split("-")[:2]) in wanted:
            yield statement
