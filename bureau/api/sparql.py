"""The query operation of the SPARQL 1.1 Protocol."""

import os
import threading

from fastapi import APIRouter, HTTPException, Request, Response

from ...crawler.admission import media_type
from ...sinks.rdf.sparql import Question, ask
from ...sinks.rdf.sparql_results import GRAPH_FORMATS, TABLE_FORMATS
from ...taxonomy.decoding import decode
from ..backend import TheBackend, timestamp
from ..messages import VARY, Body, Fields, preferred
from .openapi import in_body, in_query, replies

router = APIRouter(
    tags=["SPARQL"], default_response_class=Response, responses=replies(None, [*TABLE_FORMATS, *GRAPH_FORMATS])
)

_DIRECT = "application/sparql-query"
_FIELDS = {
    "query": "SELECT, ASK, CONSTRUCT or DESCRIBE.",
    "at": "Ask about the view as it was at this time.",
    "default-graph-uri": "One of the store's named graphs. May be repeated.",
    "named-graph-uri": "One of the store's named graphs. May be repeated.",
}
_PROCESSES = threading.Semaphore(min(4, os.cpu_count() or 1))


@router.post("/sparql", summary="Query", openapi_extra=in_body(_FIELDS, [_DIRECT]))
@router.get("/sparql", summary="Query", openapi_extra=in_query(_FIELDS))
def sparql(request: Request, backend: TheBackend, fields: Fields, body: Body) -> Response:
    """Read-only. The default graph is the current view, with the taxonomy's labels and hierarchy."""
    content_type = media_type(request.headers.get("content-type", ""))
    if "update" in fields or content_type == "application/sparql-update":
        raise HTTPException(403, "updates are refused, since the store is read-only: send a query")
    queries = [decode(body, "the query")] if content_type == _DIRECT else fields.getlist("query")
    if len(queries) != 1:
        raise HTTPException(400, f"send one query: in the field `query`, or as a body of type {_DIRECT}")
    # Clients often ask for a table's format whatever the query, so a mismatch gets the usual format and no error.
    table_type, graph_type = (preferred(request, each) or next(iter(each)) for each in (TABLE_FORMATS, GRAPH_FORMATS))
    question = Question(
        queries[0],
        timestamp(fields.get("at")),
        table_type,
        graph_type,
        tuple(filter(None, fields.getlist("default-graph-uri"))),
        tuple(filter(None, fields.getlist("named-graph-uri"))),
    )
    with _PROCESSES:
        answer = ask(backend.workspace.path, question, backend.settings.sparql)
    return Response(answer.content, media_type=answer.media_type, headers=VARY)
