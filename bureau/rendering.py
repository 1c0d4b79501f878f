"""Templates. Everything in them is escaped: no page's text is ever marked as safe."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar
from urllib.parse import urlencode

import msgspec
from fastapi import Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ..schemas.timestamps import iso
from ..sinks.templates import templates_of

T = TypeVar("T")
PageNumber = Annotated[int, Query(ge=1, le=10**6)]


def render(template: str, /, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(**values)


def show(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    path, query = request.url.path, request.url.query
    backend, here = request.app.state.backend, f"{path}?{query}" if query else path
    common = {"path": path, "here": here, "has_project": backend.settings.has_project, "waiting": backend.waiting}
    return HTMLResponse(render(template, **common, **values), status)


def to_last_page(request: Request, page: int, per_page: int, total: int) -> Response | None:
    """A redirect, for a page number past the end."""
    last = max(1, -(-total // per_page))
    return RedirectResponse(f"?{request.url.include_query_params(page=last).query}") if page > last else None


def link(path: str, **parameters: object) -> str:
    query = urlencode({name: value for name, value in parameters.items() if value}, doseq=True, safe=":/")
    return f"{path}?{query}" if query else path


def pieces(text: str, marks: Iterable[tuple[int, int, T]]) -> Iterator[tuple[str, T | None]]:
    """`text` cut at the marks, each piece with its mark's value or None. Of overlapping marks the first stands."""
    done = 0
    for start, end, value in sorted(marks, key=lambda mark: mark[0]):
        if start >= done:
            yield text[done:start], None
            yield text[start:end], value
            done = end
    yield text[done:], None


def _when(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"


def _sentence(message: str) -> str:
    return message[:1].upper() + message[1:].removesuffix(".") + "."


_TEMPLATES = templates_of("webgloss.bureau")
_TEMPLATES.globals.update(link=link)  # pyright: ignore[reportArgumentType, reportCallIssue]
_TEMPLATES.filters.update(
    when=_when,
    iso=iso,
    packed=lambda value: msgspec.json.encode(value).decode(),
    sentence=_sentence,
    highlighted=lambda text, ranges: pieces(text, ((start, end, True) for start, end in ranges)),
)
_TEMPLATES.tests.update(on_the_web=lambda url: url.startswith(("http://", "https://")))
