"""Reading requests and choosing the form of replies."""

import io
from collections.abc import Collection, Iterable
from typing import Annotated, Any

import msgspec
from fastapi import Depends, HTTPException, Request, Response
from starlette.datastructures import ImmutableMultiDict

from ..crawler.admission import media_type
from ..sinks.exports.rdf import write_statements
from ..sinks.sparql_results import GRAPH_FORMATS, TURTLE
from ..sinks.triples import Statement

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
VARY = {"vary": "Accept"}
RECORD_FORMATS = {"json": JSON, "jsonld": "application/ld+json", "turtle": TURTLE}


def preferred(request: Request, offers: Collection[str]) -> str | None:
    """The offer that the Accept header likes best, with ties going to the earlier one. None if it takes none."""
    qualities = {}
    for entry in (",".join(request.headers.getlist("accept")) or "*/*").lower().split(","):
        wanted, *parameters = (part.strip() for part in entry.split(";"))
        try:
            qualities[wanted] = next((float(p[2:]) for p in parameters if p.startswith("q=")), 1.0)
        except ValueError:
            continue

    def liking(offer: str) -> tuple[float, int]:
        patterns = (offer, offer.partition("/")[0] + "/*", "*/*")
        return next(((qualities[p], -vagueness) for vagueness, p in enumerate(patterns) if p in qualities), (0, 0))

    best = max(offers, key=liking)
    return best if liking(best)[0] > 0 else None


def json_reply(value: Any) -> Response:
    return Response(msgspec.json.encode(value), media_type=JSON, headers=VARY)


def rdf_reply(statements: Iterable[Statement], media: str) -> Response:
    write_statements(statements, output := io.BytesIO(), GRAPH_FORMATS[media])
    return Response(output.getvalue(), media_type=media, headers=VARY)


def record_reply(request: Request, chosen: str | None, record: Any, statements: Iterable[Statement]) -> Response:
    """`record` as JSON or `statements` as RDF, by the `chosen` name or else by the Accept header."""
    media = RECORD_FORMATS[chosen] if chosen else preferred(request, RECORD_FORMATS.values())
    if media is None:
        raise HTTPException(406, f"accept one of {', '.join(RECORD_FORMATS.values())}")
    return json_reply(record) if media == JSON else rdf_reply(statements, media)


async def _body(request: Request) -> bytes:
    return await request.body()


async def _fields(request: Request) -> ImmutableMultiDict[str, str]:
    """The query string's fields, then the form's."""
    fields = request.query_params.multi_items()
    if media_type(request.headers.get("content-type", "")) in (FORM, "multipart/form-data"):
        await request.body()  # kept, so that a route may read it too; the guard has limited its size
        async with request.form(max_part_size=2**62) as form:
            fields += [(name, value) for name, value in form.multi_items() if isinstance(value, str)]
    return ImmutableMultiDict(fields)


Body = Annotated[bytes, Depends(_body)]
Fields = Annotated[ImmutableMultiDict[str, str], Depends(_fields)]
