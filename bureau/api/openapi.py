"""The `/docs` page, and the parts of the OpenAPI description that FastAPI cannot derive."""

from collections.abc import Iterable
from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response

from ...pipeline.status import Status
from ...schemas.records import Annotation
from ...sinks.search.entities import Completion
from ...sinks.search.searcher import Results
from ...sinks.view.changes import HistoryLine
from ...sinks.view.groups import Rollup
from ...sinks.view.lookups import EntityMentions
from ..backend import TheBackend
from ..messages import FORM, JSON
from ..rendering import show
from .examples import Examples

router = APIRouter()

_REFERENCE = "#/components/schemas/{name}"
_TEXT = {"schema": {"type": "string"}}
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


def add_record_types(description: dict[str, Any]) -> None:
    types = (Annotation, Completion, EntityMentions, HistoryLine, Results, Rollup, Status)
    description.setdefault("components", {})["schemas"] = msgspec.json.schema_components(
        types, ref_template=_REFERENCE
    )[1]


def replies(record: Any, others: Iterable[str] = ()) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`: `record` as JSON, if it is given, and the `others` as text."""
    content: dict[str, Any] = dict.fromkeys(others, _TEXT)
    if record:
        content[JSON] = {"schema": msgspec.json.schema_components([record], ref_template=_REFERENCE)[0][0]}
    return {200: {"content": content}, "4XX": {"description": "The cause", "content": {JSON: {"schema": _ERROR}}}}


def in_query(fields: dict[str, str]) -> dict[str, Any]:
    """A route's `openapi_extra`, from each field's description. The first is required, unless one replaces it."""
    return {
        "parameters": [
            {"name": name, "in": "query", "description": about, "required": name in _required(fields)} | _TEXT
            for name, about in fields.items()
        ]
    }


def in_body(fields: dict[str, str], others: Iterable[str] = ()) -> dict[str, Any]:
    """As `in_query`, for a form, or a body in one of the `others`."""
    content: dict[str, Any] = dict.fromkeys(others, _TEXT)
    if fields:
        properties = {name: {"type": "string", "description": about} for name, about in fields.items()}
        content[FORM] = {"schema": {"type": "object", "properties": properties, "required": _required(fields)}}
    return {"requestBody": {"required": True, "content": content}}


def _required(fields: dict[str, str]) -> list[str]:
    first = list(fields)[:1]
    return [name for name in first if not any(about.startswith(f"In place of `{name}`") for about in fields.values())]


@router.get("/docs")
def docs(request: Request, backend: TheBackend) -> Response:
    sections: dict[str, list[dict[str, Any]]] = {}
    examples = Examples(backend, str(request.base_url).removesuffix("/"))
    for path, methods in request.app.openapi()["paths"].items():
        for method, operation in methods.items():
            bodies = operation.get("requestBody", {}).get("content", {})
            form = bodies[FORM]["schema"] if FORM in bodies else {"properties": {}}
            posted = (
                {"name": name, "required": name in form["required"]} | f for name, f in form["properties"].items()
            )
            fields = [*operation.get("parameters", []), *posted]
            gives = operation["responses"]["200"].get("content", {})
            extras = {"path": path, "method": method, "fields": fields, "takes": bodies, "gives": gives}
            extras["example"] = examples.command(method, path)
            sections.setdefault(operation["tags"][0], []).append(operation | extras)
    return show(request, "docs.html", sections=sections, has_token=bool(backend.settings.token))
