"""Sitemaps, sitemap indexes, and RSS and Atom feeds."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import reduce
from html.entities import html5
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import urljoin

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ..document.scripted import lines_of
from ..schemas.crawling import HOUR, FeedEntry
from ..schemas.errors import Refusal, WebglossError
from ..schemas.timestamps import parse_timestamp
from .admission import check_size

# What the sitemap protocol allows.
MAX_LISTING_BYTES = 50 * 1024 * 1024

# The first element decides. Pages have such elements further down, in comments and in SVG.
_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<\?[^>]*+>|<!--(?>.*?-->)|<!DOCTYPE(?:[^\[>]|\[[^\]]*+\])*+>)*+"
    rb"<(?:[\w-]+:)?(?:urlset|sitemapindex|rss|feed|RDF)[\s/>]",
    re.DOTALL,
)
_ADDRESSES = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*+https?://\S++)++\s*+")
_CDATA_OR_AMPERSAND = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#\w+;)(\w+;)?", re.DOTALL)
_BARE_ORIGIN = re.compile(r"(?:\w+:)?//[^/]*")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_AHEAD_OF_UTC = 14 * HOUR

# Both in order of preference.
_DATES = ("{*}pubDate", "{*}published", "{*}issued", "{*}date", "{*}updated")
_TEXTS = ("{*}encoded", "{*}content", "{*}description", "{*}summary")
_LONGEST_TEXT = 100_000


class Entry(NamedTuple):
    """An address in a sitemap or a feed."""

    href: str
    is_listing: bool = False
    modified: str | None = None
    entry: FeedEntry | None = None

    def modified_at(self, now: float) -> float | None:
        """When the page was last changed. A bare date counts as the latest time of that day which has come."""
        with suppress(WebglossError):
            first, last = (parse_timestamp(self.modified or "", end_of_day=end).timestamp() for end in (False, True))
            return min(last, now) if first < last and first < now + _AHEAD_OF_UTC else first
        return None


def read_listing(content: bytes, *, expected: bool) -> list[Entry] | None:
    """The entries of a sitemap or a feed, or None if `content` is neither.

    Plain lines of addresses count only where a listing is `expected`.
    """
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(MAX_LISTING_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Refusal("undecodable", str(error)) from None
        check_size(len(content), MAX_LISTING_BYTES)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", "replace").encode()
    if root := _ROOT.match(content):
        return list(_entries(content, prolog=root[0]))
    if expected and _ADDRESSES.fullmatch(content):
        return [Entry(line) for line in content.decode("utf-8-sig", "replace").split()]
    return None


def _entries(content: bytes, prolog: bytes) -> Iterator[Entry]:
    if b"<!ENTITY" in prolog:
        raise Refusal("xml-entities", "a sitemap or feed may not declare entities")
    elements = etree.iterparse(
        BytesIO(_CDATA_OR_AMPERSAND.sub(_as_numbers, content[content.index(b"<") :])),
        # .NET declares UTF-16 whatever it then writes.
        encoding="utf-8" if b"utf-16" in prolog.lower() else None,
        tag=("{*}url", "{*}sitemap", "{*}item", "{*}entry"),
        recover=True,
        resolve_entities=False,
        no_network=True,
    )
    with suppress(etree.XMLSyntaxError):  # a listing that breaks off still gives what came before
        for _, element in elements:
            if href := element.findtext("{*}loc"):
                yield Entry(href, element.tag.endswith("sitemap"), element.findtext("{*}lastmod"))
            elif href := _feed_link(element):
                yield Entry(href, False, element.findtext("{*}updated"), _feed_entry(element))
            element.clear()


def _as_numbers(match: re.Match[bytes]) -> bytes:
    """An entity or a bare & as numeric references.

    After one flaw, such as an &nbsp;, libxml2 drops every &amp; but keeps those.
    """
    if match[0].startswith(b"<"):
        return match[0]
    name = match[1] or b""
    characters = html5.get(name.decode())
    return b"".join(b"&#%d;" % ord(character) for character in characters) if characters else b"&#38;" + name


def _feed_link(entry: Any) -> str | None:
    for link in entry.iterfind("{*}link"):
        if link.get("rel", "alternate") == "alternate" and (href := (link.get("href") or link.text or "").strip()):
            return reduce(
                lambda inner, element: _under(element.get(_XML_BASE), inner), (link, *link.iterancestors()), href
            )
    guid = entry.find("{*}guid")
    if guid is None or guid.get("isPermaLink", guid.get("ispermalink", "")).strip().lower() == "false":
        return None
    return guid.text if (guid.text or "").strip().startswith("http") else None


def _under(base: str | None, href: str) -> str:
    """`href` resolved against `base`. Both may be relative, and then so is the result."""
    if not base:
        return href
    if href.startswith(("/", "?")) or "://" in href.partition("?")[0]:
        with suppress(ValueError):
            return urljoin(base, href)
        return href
    folder = base.partition("?")[0] + ("/" if _BARE_ORIGIN.fullmatch(base) else "")
    return folder[: folder.rfind("/") + 1] + href


def _feed_entry(entry: Any) -> FeedEntry | None:
    days = (_day(entry.findtext(name) or "") for name in _DATES)
    texts = (_text(element) for name in _TEXTS for element in entry.iterfind(name))
    found = FeedEntry(next(filter(None, days), None), next(filter(None, texts), ""))
    return found if found.published or found.text else None


def _text(element: Any) -> str:
    markup = (element.text or "") + "".join(etree.tostring(child, encoding="unicode") for child in element)
    return "\n".join(lines_of(markup))[:_LONGEST_TEXT]


def _day(stamp: str) -> str | None:
    """The date of a timestamp in the publisher's own time zone, as a page would state it."""
    for read in (parsedate_to_datetime, lambda stamp: datetime.fromisoformat(stamp[:10])):
        with suppress(ValueError, OverflowError):
            moment = read(stamp.strip())
            return moment.date().isoformat() if moment.year > 1970 else None
    return None
