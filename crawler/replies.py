"""What a server's reply means for the crawl. Pure: nothing here knows Scrapy or the frontier."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime

from turbohtml import Document

from ..document.fingerprint import fingerprint
from ..document.parsing import parse
from ..schemas.crawling import DAY, Link, Scope
from ..schemas.errors import Refusal
from ..schemas.models import digest
from ..schemas.records import Page
from .admission import admit, check_size
from .listings import read_listing
from .traps import skeleton
from .urls import escaped, resolve

REDIRECTS = (301, 302, 303, 307, 308)
PERMANENT_REDIRECTS = (301, 308)
SLOW_DOWN = (429, 503)

_MOST_REDIRECTS = 10
_FEEDS = 'link[rel~="alternate"][type="application/rss+xml"], link[rel~="alternate"][type="application/atom+xml"]'
_DIRECTIVES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


@dataclass(frozen=True)
class Reply:
    """A server's answer. `headers` has lower-case names, and the values of a repeated header on separate lines."""

    status: int
    headers: Mapping[str, str]
    content: bytes
    received_at: datetime

    @property
    def location(self) -> str:
        """Where a redirect points; empty for any other reply."""
        return escaped(self.headers.get("location", "").split("\n")[0], "latin-1") if self.status in REDIRECTS else ""

    @property
    def retry_after(self) -> float | None:
        value = self.headers.get("retry-after", "").strip()
        try:
            seconds = float(value) if value.isdecimal() else parsedate_to_datetime(value).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
        return min(max(seconds, 0), 7 * DAY)


@dataclass(frozen=True)
class ParsedReply:
    """What a reply comes to.

    `fingerprint` is None when the reply had no content to compare. A `refusal` that `retires` ends the URL.
    """

    page: Page | None = None
    fingerprint: str | None = None
    skeleton: str | None = None
    links: tuple[Link, ...] = ()
    is_listing: bool = False
    refusal: Refusal | None = None
    retires: bool = False


def read_reply(link: Link, reply: Reply, scope: Scope, agent: str) -> ParsedReply:
    """For any reply but one that means "try again later"."""
    try:
        if reply.status == 304:
            return ParsedReply()
        if reply.status in REDIRECTS:
            return _redirect(link, reply)
        if reply.status not in (200, 203):
            return ParsedReply(refusal=Refusal(f"http-{reply.status}"), retires=reply.status in (404, 410))
        return _listing(link, reply) or _page(link, reply, scope, agent)
    except Refusal as refusal:
        return ParsedReply(refusal=refusal)


def _redirect(link: Link, reply: Reply) -> ParsedReply:
    location, via = reply.location, (*link.via, link.url)
    url = resolve(link.url, location) if location else None
    if url is None:
        raise Refusal("bad-redirect", location[:200] or "no Location header")
    if url in via or len(via) > _MOST_REDIRECTS:
        raise Refusal("redirect-loop", url)
    return ParsedReply(
        links=(Link(url, link.depth, link.seed, link.listing, via),), retires=reply.status in PERMANENT_REDIRECTS
    )


def _listing(link: Link, reply: Reply) -> ParsedReply | None:
    entries = read_listing(reply.content, expected=link.listing or link.seed)
    if entries is None:
        return None
    # A listing stands for its pages, so they are no deeper than it is.
    links = [
        Link(url, link.depth, listing=entry.is_listing, modified_at=entry.modified_at)
        for entry in entries
        if (url := resolve(link.url, entry.href))
    ]
    return ParsedReply(fingerprint=digest(repr(entries).encode())[:32], links=tuple(links), is_listing=True)


def _page(link: Link, reply: Reply, scope: Scope, agent: str) -> ParsedReply:
    check_size(len(reply.content), scope.max_page_bytes)
    page = admit(link.url, reply.received_at, reply.content, reply.headers.get("content-type", "").split("\n")[-1])
    document = parse(page)
    directives = _directives(reply.headers.get("x-robots-tag", ""), document.tree, agent)
    follow = not directives & {"nofollow", "none"}
    links = _links(document.tree, link, document.encoding) if document.tree is not None and follow else ()
    outline = skeleton(link.url, document.tree.to_text() if document.tree else document.source)
    if directives & {"noindex", "none"} and not scope.keep_noindex:
        return ParsedReply(skeleton=outline, links=links, refusal=Refusal("noindex"), retires=True)
    return ParsedReply(page, fingerprint(document), outline, links)


def _directives(header: str, tree: Document | None, agent: str) -> set[str]:
    name = re.split(r"[/\s]", agent.lower())[0]
    values = []
    for line in header.lower().splitlines():
        addressee, colon, rest = (part.strip() for part in line.partition(":"))
        if not colon or "," in addressee or addressee in _DIRECTIVES_WITH_VALUES:
            values.append(line)
        elif addressee == name:
            values.append(rest)
    for meta in tree.select("meta[name][content]") if tree else ():
        if (meta.attr("name") or "").strip().lower() in ("robots", name):
            values.append((meta.attr("content") or "").lower())
    # "max-image-preview: none" is not the directive "none".
    return {
        word for value in values for part in value.split(",") if ":" not in part for word in re.split(r"[\s;]+", part)
    }


def _links(tree: Document, source: Link, encoding: str) -> tuple[Link, ...]:
    declared = tree.select_one("base[href]")
    base = source.url if declared is None else resolve(source.url, declared.attr("href") or "") or source.url
    hrefs = [a.attr("href") for a in tree.select('a[href]:not([rel~="nofollow" i]), area[href]')]
    hrefs += [frame.attr("src") for frame in tree.select("frame[src]")]
    if refresh := tree.meta_refresh():
        hrefs.append(refresh[1])
    feeds = [feed.attr("href") for feed in tree.select(_FEEDS)]
    return tuple(
        Link(url, source.depth + 1, listing=listing)
        for listing, found in ((True, feeds), (False, hrefs))
        for href in dict.fromkeys((href or "").partition("#")[0] for href in found)
        if href and (url := resolve(base, _as_browsers_send(href, encoding)))
    )


def _as_browsers_send(href: str, encoding: str) -> str:
    """A path is always in UTF-8, but a query is in the page's own encoding."""
    if href.isascii() or encoding.startswith("utf"):
        return href
    path, mark, query = href.partition("?")
    return path + mark + escaped(query, encoding)
