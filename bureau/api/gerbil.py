"""NIF in and out, as GERBIL sends and expects it."""

from collections.abc import Iterable, Iterator

from fastapi import APIRouter, Request, Response
from pyoxigraph import Literal, NamedNode, Quad, RdfFormat, parse

from ...schemas.errors import WebglossError
from ...schemas.linking import Mention
from ...sinks.rdf.nif import nif_statements
from ...sinks.rdf.sparql_results import TURTLE
from ...sinks.rdf.triples import Statement, term
from ...taxonomy.decoding import decode
from ..backend import Backend, TheBackend
from ..messages import Body, preferred, rdf_reply
from .openapi import in_body, replies

router = APIRouter(tags=["NIF"])

_TYPES = ("application/x-turtle", TURTLE)
# Deeply nested ones overflow Oxigraph's stack, which would end the server.
_MOST_TRIPLE_TERMS = 100

Properties = dict[object, object]


@router.post(
    "/nif",
    summary="Link a NIF document",
    response_class=Response,
    responses=replies(None, _TYPES),
    openapi_extra=in_body({}, _TYPES),
)
def nif(request: Request, backend: TheBackend, body: Body) -> Response:
    """Returns each `nif:Context` with its mentions. A span that the request marks gets its best candidate."""
    turtle = decode(body, "the document")
    if turtle.count("<<(") > _MOST_TRIPLE_TERMS:
        raise WebglossError(
            f"the document has more than {_MOST_TRIPLE_TERMS} triple terms, and NIF needs none: drop them"
        )
    try:
        quads = list(parse(turtle, RdfFormat.TURTLE, base_iri=str(request.base_url)))
    except (SyntaxError, ValueError, MemoryError) as error:
        raise WebglossError(f"the document is not Turtle ({error}): correct it there") from None
    reply = rdf_reply(dict.fromkeys(_answer(backend, quads)), TURTLE)
    reply.headers["content-type"] = f"{preferred(request, _TYPES) or _TYPES[0]}; charset=utf-8"
    return reply


def _answer(backend: Backend, quads: list[Quad]) -> Iterator[Statement]:
    nodes: dict[object, Properties] = {}
    for quad in quads:
        nodes.setdefault(quad.subject, {})[quad.predicate] = quad.object
    texts = {
        node: text.value
        for node, properties in nodes.items()
        if isinstance(node, NamedNode) and isinstance(text := properties.get(term("nif:isString")), Literal)
    }
    if not texts:
        raise WebglossError("the document has no text: send a nif:Context that has an IRI and a nif:isString")
    marked = _marked_spans(nodes.values())
    for context, text in texts.items():
        yield from nif_statements(context.value, text, _mentions(backend, text, marked.get(context, set())))


def _marked_spans(nodes: Iterable[Properties]) -> dict[object, set[tuple[int, int]]]:
    spans: dict[object, set[tuple[int, int]]] = {}
    for properties in nodes:
        context = properties.get(term("nif:referenceContext"))
        start, end = (_index(properties.get(term(name))) for name in ("nif:beginIndex", "nif:endIndex"))
        if context and start is not None and end is not None:
            spans.setdefault(context, set()).add((start, end))
    return spans


def _index(value: object) -> int | None:
    return (
        int(value.value) if isinstance(value, Literal) and value.value.isdecimal() and len(value.value) < 10 else None
    )


def _mentions(backend: Backend, text: str, marked: set[tuple[int, int]]) -> list[Mention]:
    taxonomy, _, spots = backend.spot(text)
    mentions = {}
    for spot in spots:
        best = spot.candidates[0]
        if spot.kept or ((spot.start, spot.end) in marked and best.score):
            mentions[spot.start, spot.end] = Mention(spot.start, spot.end, best.iri, best.label, best.score)
    # What the spotter passed over, such as a name in lower case, goes by its label alone.
    for start, end in marked - {(spot.start, spot.end) for spot in spots}:
        if end <= len(text) and end - start < 200 and (named := taxonomy.named(text[start:end])):
            mentions[start, end] = Mention(start, end, named[0], taxonomy.label(named[0]), 0.5 / len(named))
    return [mentions[place] for place in sorted(mentions)]
