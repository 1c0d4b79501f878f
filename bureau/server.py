"""The bureau as an application, and running it."""

import os
import signal
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from importlib import metadata
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ..pipeline.workspace import Workspace
from ..schemas.errors import Refusal, WebglossError
from ..sinks.rdf.sparql import QueryTimeout
from ..sinks.stamps import StoreError
from ..sinks.view.groups import UnknownName
from .api import api, gerbil, openapi, sparql, spotlight
from .backend import Backend, Settings
from .guard import HEALTH, Guard
from .pages import (
    answers,
    browsing,
    changes,
    concepts,
    diffing,
    growing,
    judging,
    pages,
    reports,
    searching,
    trying,
    watching,
)
from .rendering import show

# A form spends up to three bytes on each byte of a page.
_FORM_OVERHEAD = 3
_SHUTDOWN_SECONDS = 3


def create_app(backend: Backend) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(title="webgloss", version=metadata.version("webgloss"), docs_url=None, redoc_url=None)
    app.state.backend, app.state.judging = backend, judging.JudgingState(backend)
    for module in (api, sparql, spotlight, gerbil):
        app.include_router(module.router)
    app.include_router(changes.feed_router)
    screens = (
        browsing,
        searching,
        pages,
        changes,
        reports,
        concepts,
        diffing,
        growing,
        judging,
        answers,
        trying,
        watching,
    )
    for module in (*screens, openapi):
        app.include_router(module.router, include_in_schema=False)
    app.add_api_route(HEALTH, _health, tags=["Health"], summary="Is the server up?", response_class=PlainTextResponse)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    openapi.add_record_types(app.openapi())
    for kind in (HTTPException, RequestValidationError, WebglossError, Refusal, Exception):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard, backend.settings.token, _FORM_OVERHEAD * backend.settings.max_page_bytes, _explain)
    return app


def run(workspace: Workspace, settings: Settings, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Serve the bureau until Ctrl-C or SIGTERM."""
    host, port = listener.getsockname()[:2]
    with closing(Backend(workspace, settings)) as backend, suppress(KeyboardInterrupt):
        config = uvicorn.Config(
            create_app(backend),
            log_level="info" if os.environ.get("WEBGLOSS_DEBUG") else "error",
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        # uvicorn raises the signal again once it has stopped, and the worker must still be closed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        announce(f"http://{f'[{host}]' if ':' in host else host}:{port}/")
        uvicorn.Server(config).run([listener])


async def _health() -> str:
    """Answers `ok`. It needs no token, and does not touch the workspace."""
    return "ok\n"


def _explain(request: Request, error: Exception) -> Response:
    """The reply to an error: a page for a browser, and `{"error": …}` for any other client."""
    headers = None
    match error:
        case HTTPException():
            status, message, headers = error.status_code, error.detail, error.headers
        case RequestValidationError():
            status, message = 400, "; ".join(f"{each['loc'][-1]}: {each['msg'].lower()}" for each in error.errors())
        case QueryTimeout() | StoreError():
            status, message = 503, str(error)
        case UnknownName():
            status, message = 404, str(error)
        case Refusal():
            status, message = 413 if error.reason == "too-large" else 422, f"the page was refused ({error})"
        case WebglossError():
            status, message = 400, str(error)
        case _:
            status, message = 500, "the bureau failed: its standard error says where"
    if request.headers.get("accept", "").startswith("text/html"):
        page = show(request, "error.html", status, code=status, message=message)
        return HTMLResponse(page.body, status, headers)
    return JSONResponse({"error": message}, status, headers)
