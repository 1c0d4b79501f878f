"""Sitemaps, sitemap indexes, and RSS and Atom feeds."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from html.entities import html5
from io import BytesIO
from typing import Any, NamedTuple

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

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


class Entry(NamedTuple):
    """An address in a sitemap or a feed."""

    href: str
    is_listing: bool = False
    modified_at: float | None = None


def read_listing(content: bytes, *, expected: bool) -> list[Entry] | None:
    """None if `content` is not a listing. Only where one is `expected` do plain lines of addresses count."""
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
            if href := element.findtext("{*}loc") or _feed_link(element):
                changed = element.findtext("{*}lastmod") or element.findtext("{*}updated")
                yield Entry(href, element.tag.endswith("sitemap"), _seconds(changed))
            element.clear()


def _as_numbers(match: re.Match[bytes]) -> bytes:
    """After one flaw, such as a bare & or an &nbsp;, libxml2 drops every &amp;. It keeps numeric references."""
    if match[0].startswith(b"<"):
        return match[0]
    name = match[1] or b""
    characters = html5.get(name.decode())
    return b"".join(b"&#%d;" % ord(character) for character in characters) if characters else b"&#38;" + name


def _feed_link(entry: Any) -> str | None:
    for link in entry.iterfind("{*}link"):
        if link.get("rel", "alternate") == "alternate" and (href := (link.get("href") or link.text or "").strip()):
            return href
    guid = entry.findtext("{*}guid") or ""
    return guid if guid.strip().startswith("http") else None


def _seconds(stamp: str | None) -> float | None:
    with suppress(WebglossError):
        return parse_timestamp(stamp).timestamp() if stamp else None
    return None
