"""Reading requests and choosing the form of replies."""

import io
from collections.abc import Callable, Collection, Iterable
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any, BinaryIO, cast
from urllib.parse import parse_qsl

import msgspec
from fastapi import Depends, Form, HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import ImmutableMultiDict

from ..crawler.admission import media_type
from ..schemas.errors import WebglossError
from ..sinks.exports.rdf import write_statements
from ..sinks.rdf.sparql_results import GRAPH_FORMATS, TURTLE
from ..sinks.rdf.triples import Statement

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
CSV = "text/csv"
VARY = {"vary": "Accept"}
RECORD_FORMATS = {"json": JSON, "jsonld": "application/ld+json", "turtle": TURTLE}

_MOST_FIELDS = 1000
_BYTES_IN_MEMORY = 2**23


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


def download(write: Callable[[BinaryIO], None], name: str, media: str) -> Response:
    """A file to save. It is written whole first, so that a failure is an error and not a short file."""
    file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (the reply closes it)
    write(cast(BinaryIO, file))
    headers = {"content-disposition": f'attachment; filename="{name}"', "content-length": str(file.tell())}
    file.seek(0)
    return StreamingResponse(iter(lambda: file.read(2**16), b""), 200, headers, media, BackgroundTask(file.close))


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
    content_type = media_type(request.headers.get("content-type", ""))
    if content_type == FORM:
        fields += await run_in_threadpool(_form_fields, await request.body())
    elif content_type == "multipart/form-data":
        await request.body()  # kept, so that a route may read it too; the guard has limited its size
        async with request.form(max_part_size=2**62) as form:
            fields += [(name, value) for name, value in form.multi_items() if isinstance(value, str)]
    return ImmutableMultiDict(fields)


def _form_fields(body: bytes) -> list[tuple[str, str]]:
    """Parse a form. Starlette garbles UTF-8 that is not percent-encoded, which is how `curl -d` sends it."""
    try:
        pairs = parse_qsl(
            body.decode("latin-1"), keep_blank_values=True, encoding="latin-1", max_num_fields=_MOST_FIELDS
        )
        return [(name, value.encode("latin-1").decode()) for name, value in pairs]
    except UnicodeDecodeError:
        raise WebglossError("the form is not in UTF-8: send it in that, with each % written as %25") from None
    except ValueError:
        raise WebglossError(f"the form has more than {_MOST_FIELDS:,} fields: write each & in a text as %26") from None


Body = Annotated[bytes, Depends(_body)]
Field = Annotated[str, Form()]
Fields = Annotated[ImmutableMultiDict[str, str], Depends(_fields)]
