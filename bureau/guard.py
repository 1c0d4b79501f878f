"""Access control, size limits and security headers for every request to the bureau."""

import base64
import secrets
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .listening import is_loopback

HEALTH = "/health"

_HEADERS = {
    "content-security-policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self';"
    " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}


class Guard:
    """The middleware that refuses a request before any route sees it."""

    def __init__(self, app: ASGIApp, token: str | None, max_body_bytes: int, explain: Callable[..., Response]) -> None:
        self._app, self._explain = app, explain
        self._token = token
        self._max_body_bytes = max_body_bytes
        self._too_large = f"the request is over {max_body_bytes:,} bytes: send less, or raise --max-page-bytes"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if scope["method"] == "HEAD":  # as monitors ask; FastAPI has no such routes, and uvicorn drops the body
            scope = {**scope, "method": "GET"}
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._max_body_bytes:
                raise HTTPException(413, self._too_large)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        # The style sheet is no secret, and the page that asks for the token needs it.
        is_open = scope["path"] == HEALTH or scope["path"].startswith("/static/")
        refusal = None if is_open else self._refusal(scope["method"], Headers(scope=scope))
        return await (self._explain(Request(scope), refusal) if refusal else self._app)(
            scope, receive_within_limit, send_with_headers
        )

    def _refusal(self, method: str, headers: Headers) -> HTTPException | None:
        # A site that rebinds its name to our address still sends that name. It cannot know a token.
        if not self._token and not _names_loopback(headers.get("host", "")):
            return HTTPException(403, "the bureau answers only to localhost: use that name, or start it with --token")
        if _is_from_another_site(method, headers):
            return HTTPException(403, "another site may link to the bureau, but not send it requests")
        if self._token and not secrets.compare_digest(_offered_token(headers), self._token.encode()):
            challenge = {"www-authenticate": 'Basic realm="webgloss: the token is the password", charset="UTF-8"'}
            return HTTPException(
                401, "give the token, as the password with any name, or as `Authorization: Bearer TOKEN`", challenge
            )
        if int(headers.get("content-length", 0)) > self._max_body_bytes:
            return HTTPException(413, self._too_large)
        return None


def _names_loopback(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def _is_from_another_site(method: str, headers: Headers) -> bool:
    """Whether a browser sent this for another site's page, by headers that the page cannot forge."""
    if site := headers.get("sec-fetch-site"):
        is_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        return site not in ("same-origin", "none") and not is_link
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def _offered_token(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
