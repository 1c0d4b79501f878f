"""What a server's reply means for the crawl. Pure: nothing here knows Scrapy or the frontier."""

import html
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from email.utils import parsedate_to_datetime

import turbohtml
from msgspec import structs

from ...document.fingerprint import content_lines, fingerprint_of
from ...document.formats import FORMATS
from ...document.parsing import Document, parse
from ...document.scripted import embedded_article, needs_scripts
from ...document.selection import selected, unignored
from ...schemas.crawling import DAY, NO_MATCH, Link, Scope
from ...schemas.errors import Refusal
from ...schemas.models import digest
from ...schemas.records import Page
from ..admission import SizeLimits, admit
from ..feeds.listings import read_listing
from ..frontier.signatures import Signature, signature
from ..frontier.traps import skeleton
from ..links import MOST_REDIRECTS, canonical_url, page_links, refresh_links
from ..urls import escaped, resolve
from .agents import USER_AGENT, leading_token, product_token
from .stand_ins import LONG_PAGE, SOFT_404, WALL, refusal_of_signpost, refuse_stand_in, scripts_refusal

REDIRECTS = (301, 302, 303, 307, 308)
PERMANENT_REDIRECTS = (301, 308)
SLOW_DOWN = (429, 503)

_WALL_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_DIRECTIVES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


@dataclass(frozen=True)
class Reply:
    """A server's answer. `headers` has lower-case names, and the values of a repeated header on separate lines."""

    status: int
    headers: Mapping[str, str]
    content: bytes
    received_at: datetime
    has_cookies: bool = False
    """Whether the site has set any in this run."""
    is_rendered: bool = False
    empty_because: str | None = None
    """Why a rendered page may have stayed without text."""
    data_sources: frozenset[int] = frozenset()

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

    `signature` is None when the reply had no content to compare, or is a document that has yet to be opened.
    A `refusal` that `retires` ends the URL.
    """

    page: Page | None = None
    signature: Signature | None = None
    skeleton: str | None = None
    links: tuple[Link, ...] = ()
    is_listing: bool = False
    refusal: Refusal | None = None
    retires: bool = False
    canonical: str | None = None
    needs_scripts: bool = False
    """Also where an embedded article or a feed has stood in for the page's text."""
    source: str | None = None
    """The HTML of a page that a browser could render."""
    unstored_sketch: bytes = b""
    """Of a page that forbids storing it."""

    @property
    def fingerprint(self) -> str | None:
        return self.signature.fingerprint if self.signature else None

    @property
    def sketch(self) -> bytes:
        return self.signature.sketch if self.signature else b""


def read_reply(link: Link, reply: Reply, scope: Scope, asked_at: float) -> ParsedReply:
    """What a reply holds. It must not be one that means "try again later"."""
    try:
        if reply.status == 304:
            return ParsedReply()
        if reply.status in REDIRECTS:
            return _redirect(link, reply)
        if reply.status < 300 and any(reply.headers.get(name) in ("challenge", "captcha") for name in _WALL_HEADERS):
            raise Refusal(WALL, "the site answered with a challenge")
        if reply.status not in (200, 203):
            return ParsedReply(refusal=Refusal(f"http-{reply.status}"), retires=reply.status in (404, 410))
        reading = _listing(link, reply, scope, asked_at) or _page(link, reply, scope)
    except Refusal as refusal:
        reading = ParsedReply(refusal=refusal, retires=refusal.reason == SOFT_404)
    return replace(reading, links=reading.links + refresh_links(reply.headers.get("refresh", ""), link))


def _redirect(link: Link, reply: Reply) -> ParsedReply:
    location, via = reply.location, (*link.via, link.url)
    url = resolve(link.url, location) if location else None
    if url is None:
        raise Refusal("bad-redirect", location[:200] or "no Location header")
    if url in link.via and reply.has_cookies:
        return ParsedReply(
            links=(Link(url, link.depth, link.seed, link.listing, via, bounces=True, listed_for=link.listed_for),)
        )
    if url in via or len(via) > MOST_REDIRECTS:
        raise Refusal("redirect-loop", url)
    onward = Link(url, link.depth, link.seed, link.listing, via, entry=link.entry, listed_for=link.listed_for)
    return ParsedReply(links=(onward,), retires=reply.status in PERMANENT_REDIRECTS)


def _listing(link: Link, reply: Reply, scope: Scope, asked_at: float) -> ParsedReply | None:
    content_type = reply.headers.get("content-type", "")
    listing = read_listing(reply.content, link.url, content_type, expected=link.listing or link.seed)
    if listing is None:
        return None
    # A listing stands for its pages, so they are no deeper than it is.
    links = tuple(
        Link(
            url,
            link.depth,
            listing=entry.is_listing,
            modified_at=entry.modified_at(asked_at),
            entry=entry.entry,
            listed_for=scope.crawl if link.seed and entry.entry else None,
        )
        for entry in listing.entries
        if (url := resolve(link.url, entry.href))
    )
    signature = Signature(digest(repr(listing.entries).encode())[:32], "")
    return ParsedReply(signature=signature, links=links, is_listing=True, refusal=listing.damage)


def _page(link: Link, reply: Reply, scope: Scope) -> ParsedReply:
    limits, headers = SizeLimits(scope.max_page_bytes, scope.max_document_bytes), reply.headers
    page = admit(link.url, reply.received_at, reply.content, headers.get("content-type", ""), limits)
    page = structs.replace(page, ignore=link.watch.ignore) if link.watch and link.watch.ignore else page
    named = canonical_url(link.url, None, headers.get("link", ""))
    page = structs.replace(page, published=link.entry.published if link.entry else None, canonical=named)
    document = None if page.media_type in FORMATS else parse(page)
    tree = document.tree if document else None
    reading = ParsedReply(page, canonical=canonical_url(link.url, tree, headers.get("link", "")))
    directives = _directives(headers.get("x-robots-tag", ""), tree, product_token(scope.user_agent or USER_AGENT))
    if document:
        reading = _with_content(reading, document, link, reply, scope)
    if document and tree is not None and not directives & {"nofollow", "none"}:
        reading = replace(reading, links=page_links(tree, link, document.encoding, routes=reply.is_rendered))
    if directives & {"noindex", "none"} and not scope.keep_noindex:
        left = ParsedReply(skeleton=reading.skeleton, links=reading.links, unstored_sketch=reading.sketch)
        return replace(left, refusal=Refusal("noindex"), retires=True)
    if document and not scope.keep_noindex and (refusal := refusal_of_signpost(document)):
        return ParsedReply(skeleton=reading.skeleton, links=reading.links, refusal=refusal)
    return reading


def _with_content(reading: ParsedReply, document: Document, link: Link, reply: Reply, scope: Scope) -> ParsedReply:
    text = document.tree.to_text() if document.tree else document.source
    is_short = len(text) < LONG_PAGE
    if is_short:
        refuse_stand_in(document)
    is_empty = reply.empty_because is not None if reply.is_rendered else is_short and needs_scripts(document)
    source = None if document.tree is None else document.source
    lines = content_lines(document)
    reading = replace(reading, skeleton=skeleton(link.url, " ".join(lines)), source=source, needs_scripts=is_empty)
    if is_empty and not embedded_article(document) and not scope.keep_noindex:
        if not (reading.page and link.entry and link.entry.text):
            refusal = Refusal("render-empty", reply.empty_because) if reply.empty_because else scripts_refusal()
            return replace(reading, page=None, skeleton=None, refusal=refusal)
        page = _with_article(reading.page, document.source, link.entry.text)
        return replace(reading, page=page, signature=signature(parse(page)))
    reading = replace(reading, signature=signature(document, lines))
    return _as_watched(reading, document, lines, link) if link.watch else reading


def _as_watched(reading: ParsedReply, document: Document, lines: list[str], link: Link) -> ParsedReply:
    """Only what the source watches makes a new version. A page that it merely leads to may lack the selected part."""
    watch, page, found = link.watch, reading.page, reading.signature
    assert watch and page and found
    if part := [passage.text for passage in selected(document.tree, watch.select)]:
        lines, page = part, structs.replace(page, select=watch.select)
        reading = replace(reading, canonical=None)  # another source may watch another part of the same page
        found = found._replace(head=digest(repr(watch.select).encode())[:16])
    elif watch.select and link.seed:
        refusal = Refusal(NO_MATCH, f"the selector {watch.select} matches no text, so changes go unseen")
        return replace(reading, page=None, signature=None, refusal=refusal)
    watched = fingerprint_of([words for line in lines if (words := unignored(line, watch.ignore))])
    return replace(reading, page=page, signature=found._replace(fingerprint=watched))


def _with_article(page: Page, source: str, text: str) -> Page:
    """The page with the feed's text added to it as an article."""
    paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in text.split("\n"))
    body = f'{source}\n<article data-webgloss="feed">{paragraphs}</article>\n'
    return structs.replace(page, body=body, body_encoding="utf-8", content_type="text/html; charset=utf-8")


def _directives(header: str, tree: turbohtml.Document | None, name: str) -> set[str]:
    values = []
    for line in header.lower().splitlines():
        addressee, colon, rest = (part.strip() for part in line.partition(":"))
        if not colon or "," in addressee or addressee in _DIRECTIVES_WITH_VALUES:
            values.append(line)
        elif leading_token(addressee) == name:
            values.append(rest)
    for meta in tree.select("meta[name][content]") if tree else ():
        if (meta.attr("name") or "").partition("/")[0].strip().lower() in ("robots", name):
            values.append((meta.attr("content") or "").lower())
    # "max-image-preview: none" is not the directive "none".
    return {
        word for value in values for part in value.split(",") if ":" not in part for word in re.split(r"[\s;]+", part)
    }
