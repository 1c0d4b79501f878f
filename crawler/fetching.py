"""One request through Scrapy's downloader, with its unsafe defaults turned off."""

import asyncio
import re
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from scrapy import Request, exceptions, signals
from scrapy.crawler import Crawler
from scrapy.http import Headers
from twisted.protocols.basic import LineReceiver

from ..schemas.crawling import Scope
from ..schemas.errors import Refusal
from ..schemas.timestamps import now
from ..schemas.urls import site_of
from .addresses import GuardedResolver
from .admission import PAGE_TYPES, media_type
from .replies import Reply
from .urls import hostname_of

USER_AGENT = f"webgloss/{version('webgloss')}"

_PARALLEL_REQUESTS = 64
# As in browsers. At Twisted's 16 kB, a long Content-Security-Policy would cost a site all its pages.
_LONGEST_HEADER = 256 * 1024
_TWISTED_WRAPPING = re.compile(r"\[?<twisted\.python\.failure\.Failure (?:\w+\.)*|>\]$")

# The spider follows redirects, retries and reads robots.txt itself, so that every hop passes the frontier's checks.
SCRAPY_SETTINGS: dict[str, Any] = {
    "DOWNLOADER_MIDDLEWARES_BASE": {"scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590},
    "SPIDER_MIDDLEWARES_BASE": {},
    "EXTENSIONS_BASE": {},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "DOWNLOAD_HANDLERS": dict.fromkeys(("file", "ftp", "s3", "data")),
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "TWISTED_DNS_RESOLVER": GuardedResolver,
    "DNS_TIMEOUT": 10,
    "DNSCACHE_ENABLED": False,  # it never expires, so a crawl that keeps going would lose a site that moves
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
    """The maker of single requests, through Scrapy's downloader."""

    def __init__(self, crawler: Crawler) -> None:
        LineReceiver.MAX_LENGTH = _LONGEST_HEADER  # pyright: ignore[reportAttributeAccessIssue]
        self._crawler = crawler
        self._slots = asyncio.Semaphore(_PARALLEL_REQUESTS)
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
    ) -> Reply:
        request = Request(
            url,
            headers={
                "User-Agent": scope.user_agent or USER_AGENT,
                "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
                **headers,
            },
            encoding="latin-1",
            meta={"download_maxsize": max_bytes, "download_timeout": seconds, "any_type": any_type},
        )
        if scope.allow_private:
            GuardedResolver.trust(hostname_of(site_of(url)))
        assert self._crawler.engine
        try:
            async with self._slots:
                response = await self._crawler.engine.download_async(request)
        except Exception as error:
            raise _explain(error, url, max_bytes) from None
        return Reply(response.status, _as_text(response.headers), response.body, now())

    def _stop_unless_wanted(self, headers: Headers, request: Request) -> None:
        """A film is not worth downloading to find out that it is one."""
        kind = media_type(_as_text(headers).get("content-type", "").split("\n")[-1])
        maybe_listing = "xml" in kind or "gzip" in kind or kind == "application/octet-stream"
        if kind and kind not in PAGE_TYPES and not maybe_listing and not request.meta["any_type"]:
            raise exceptions.StopDownload(fail=False)


def _as_text(headers: Headers) -> dict[str, str]:
    return {name.decode("latin-1").lower(): b"\n".join(values).decode("latin-1") for name, values in headers.items()}


def _explain(error: Exception, url: str, max_bytes: int) -> Refusal:
    detail = " ".join(str(error).split())[:200]
    match error:
        case exceptions.CannotResolveHostError() if hostname_of(site_of(url)) in GuardedResolver.refused:
            return Refusal("private-address", "only a host that you seed may have one")
        case exceptions.CannotResolveHostError():
            return FetchFailure("unknown-host", "no address was found")
        case exceptions.DownloadCancelledError() | exceptions.IgnoreRequest():
            return Refusal("too-large", f"over {max_bytes:,} bytes; --max-page-bytes raises the limit")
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
