"""One request through Scrapy's downloader, with its unsafe defaults turned off."""

import asyncio
import re
from collections.abc import Mapping
from typing import Any

from scrapy import Request, exceptions, signals
from scrapy.crawler import Crawler
from scrapy.http import Headers
from scrapy.http.cookies import CookieJar

from ...document.formats import FORMATS
from ...schemas.crawling import Scope
from ...schemas.errors import Refusal
from ...schemas.timestamps import now
from ...schemas.urls import site_of
from ..admission import PAGE_TYPES, may_be_document, media_type
from ..urls import hostname_of
from .addresses import GuardedResolver, is_private_name
from .agents import USER_AGENT
from .connections import DownloadHandler, share_of_files
from .replies import Reply

_PARALLEL_REQUESTS = 64
_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_TWISTED_WRAPPING = re.compile(r"\[?<twisted\.python\.failure\.Failure (?:\w+\.)*|>\]$")

# The spider follows redirects, retries and reads robots.txt itself, so that every hop passes the frontier's checks.
SCRAPY_SETTINGS: dict[str, Any] = {
    "DOWNLOADER_MIDDLEWARES_BASE": {"scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590},
    "SPIDER_MIDDLEWARES_BASE": {},
    "EXTENSIONS_BASE": {},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "DOWNLOAD_HANDLERS": dict.fromkeys(("file", "ftp", "s3", "data"))
    | dict.fromkeys(("http", "https"), DownloadHandler),
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "TWISTED_DNS_RESOLVER": GuardedResolver,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOAD_DELAY": 0,
    "CONCURRENT_REQUESTS": 0,
    "CONCURRENT_REQUESTS_PER_DOMAIN": _PARALLEL_REQUESTS,
    "REACTOR_THREADPOOL_MAXSIZE": 32,
    "LOG_ENABLED": False,
    "LOG_INSTALL_ROOT_HANDLER": False,
}


class FetchFailure(Refusal):
    """No reply, for a cause that may pass."""


class Fetcher:
    """The maker of single requests, through Scrapy's downloader. It keeps each site's cookies, for that site alone."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._slots = asyncio.Semaphore(share_of_files(_PARALLEL_REQUESTS))
        self._jars: dict[str, CookieJar] = {}
        crawler.signals.connect(self._stop_unless_wanted, signals.headers_received)

    async def fetch(
        self,
        url: str,
        scope: Scope,
        *,
        max_bytes: int,
        seconds: float,
        headers: Mapping[str, str] = {},
        any_type: bool = False,
        posted: bytes | None = None,
    ) -> Reply:
        """Make one request.

        Unless `any_type` is wanted, a document has the scope's limit for documents in place of `max_bytes`.
        """
        request = Request(
            url,
            method="GET" if posted is None else "POST",
            body=posted,
            headers={"Accept": _ACCEPT, **headers, "User-Agent": scope.user_agent or USER_AGENT},
            encoding="latin-1",
            meta={"download_maxsize": max_bytes, "download_timeout": seconds, "any_type": any_type, "scope": scope},
        )
        site = site_of(url)
        if scope.allow_private:
            GuardedResolver.trust(hostname_of(site))
        elif scope.public_only and await asyncio.to_thread(is_private_name, hostname_of(site)):
            raise Refusal("private-address", "a source that is public-only may not lead to one")
        if site in self._jars:
            self._jars[site].add_cookie_header(request)
        assert self._crawler.engine
        try:
            async with self._slots:
                response = await self._crawler.engine.download_async(request)
        except Exception as error:
            raise _explain(error, request) from None
        if b"Set-Cookie" in response.headers:
            self._jars.setdefault(site, CookieJar()).extract_cookies(response, request)
        return Reply(response.status, _as_text(response.headers), response.body, now(), site in self._jars)

    def _stop_unless_wanted(self, headers: Headers, request: Request) -> None:
        """Stop a download whose headers show a type that we do not read, such as a film."""
        kind, meta = media_type(_as_text(headers).get("content-type", "")), request.meta
        if meta["any_type"]:
            return
        if kind in FORMATS or (may_be_document(kind) and meta["scope"].max_document_bytes > meta["download_maxsize"]):
            meta.update(download_maxsize=meta["scope"].max_document_bytes, size_option="--max-document-bytes")
        elif not (kind in PAGE_TYPES or may_be_document(kind) or re.search("xml|json|gzip", kind)):
            raise exceptions.StopDownload(fail=False)


def _as_text(headers: Headers) -> dict[str, str]:
    return {name.decode("latin-1").lower(): b"\n".join(values).decode("latin-1") for name, values in headers.items()}


def _explain(error: Exception, request: Request) -> Refusal:
    url, max_bytes = request.url, request.meta["download_maxsize"]
    detail = " ".join(str(error).split())[:200]
    match error:
        case exceptions.CannotResolveHostError() if hostname_of(site_of(url)) in GuardedResolver.refused:
            return Refusal("private-address", "only a host that you seed may have one")
        case exceptions.CannotResolveHostError():
            return FetchFailure("unknown-host", "no address was found")
        case exceptions.DownloadCancelledError() | exceptions.IgnoreRequest():
            option = request.meta.get("size_option", "--max-page-bytes")
            return Refusal("too-large", f"over {max_bytes:,} bytes; {option} raises the limit")
        case exceptions.DownloadTimeoutError():
            return FetchFailure("time-out", detail)
        case exceptions.ResponseDataLossError():
            return FetchFailure("cut-off", "the reply ended early")
        case exceptions.DownloadConnectionRefusedError():
            return FetchFailure("connection-refused")
    if any(codec in type(error).__module__ for codec in ("gzip", "zlib", "brotli", "zstd")):
        return Refusal("undecodable", f"the body does not match its Content-Encoding: {detail}")
    if "certificate" in str(error).lower() or "VerificationError" in str(error):
        return FetchFailure("bad-certificate", "it is not valid for this host, or nobody trusted has signed it")
    return FetchFailure("fetch-failed", _TWISTED_WRAPPING.sub("", detail) or type(error).__name__)
