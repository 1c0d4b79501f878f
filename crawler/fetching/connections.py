"""Scrapy's HTTP client, mended where it does not hold up to the web: in its pool, its headers and its trust."""

import os
import re
import resource
import ssl
from typing import Any

import certifi
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from twisted.protocols.basic import LineReceiver
from twisted.web._newclient import HTTPClientParser, HTTPParser
from twisted.web.client import HTTPConnectionPool

# As in browsers. At Twisted's 16 kB, a long Content-Security-Policy would cost a site all its pages.
_LONGEST_HEADER = 256 * 1024
_HEADER_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")


def share_of_files(at_most: int) -> int:
    """A quarter of the files that the process may have open: macOS allows only 256."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return at_most if limit == resource.RLIM_INFINITY else max(1, min(at_most, limit // 4))


class BoundedPool(HTTPConnectionPool):
    """A pool that closes its oldest idle connection when it has too many. Twisted's bounds them for each host only."""

    def _putConnection(self, key: Any, connection: Any) -> None:
        super()._putConnection(key, connection)
        if len(self._timeouts) > share_of_files(1000):
            oldest, timeout = next(iter(self._timeouts.items()))
            its_key = timeout.args[0]
            timeout.cancel()
            del self._timeouts[oldest]
            self._connections[its_key].remove(oldest)
            if not self._connections[its_key]:
                del self._connections[its_key]
            oldest.transport.abortConnection()  # an orderly close of TLS would wait for the server


class DownloadHandler(HTTP11DownloadHandler):
    """Scrapy's handler with our pool. Twisted has no settings for the rest, which so holds for the whole process."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pool.__class__ = BoundedPool
        LineReceiver.MAX_LENGTH = _LONGEST_HEADER  # pyright: ignore[reportAttributeAccessIssue]
        HTTPClientParser.headerReceived = _keep_if_well_named
        os.environ.update(trusted_authorities())


def trusted_authorities() -> dict[str, str]:
    """The variables that name the certificates to trust: the user's or the system's, or else Mozilla's.

    pyOpenSSL's own paths hold nothing on a Mac.
    """
    paths = ssl.get_default_verify_paths()
    return {"SSL_CERT_FILE": paths.cafile or certifi.where()} | ({"SSL_CERT_DIR": paths.capath} if paths.capath else {})


def _keep_if_well_named(self: Any, name: bytes, value: bytes) -> None:
    if _HEADER_NAME.fullmatch(name := name.strip()):
        HTTPParser.headerReceived(self, name, value)
