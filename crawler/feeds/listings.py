"""Telling sitemaps and feeds from pages, and reading sitemaps."""

import codecs
import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from html.entities import html5
from io import BytesIO

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ...document.parsing import parse
from ...schemas.errors import Refusal
from ...schemas.records import Page
from ...schemas.timestamps import now
from ..admission import check_size
from .entries import Entry, Listing
from .feeds import read_feed, read_json_feed

# What the sitemap protocol allows.
MAX_LISTING_BYTES = 50 * 1024 * 1024

# The first element decides. Pages have such elements further down, in comments and in SVG.
_ROOT = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<\?[^>]*+>|<!--(?>.*?-->)|<!DOCTYPE(?:[^\[>]|\[[^\]]*+\])*+>)*+"
    rb"<(?:[\w-]+:)?(?:(?P<sitemap>urlset|sitemapindex)|rss|feed|RDF)[\s/>]",
    re.DOTALL,
)
_START = re.compile(
    rb"(?P<page><(?:!doctype html|html|body|svg)\b)|<\?xml\s|<(?:rss|feed|rdf:RDF|urlset|sitemapindex)[\s>]", re.I
)
_END = re.compile(rb"</(?:rss|feed|rdf:RDF|urlset|sitemapindex)>\s*(?:<!--.*-->\s*)?\Z", re.DOTALL)
_WARNING = re.compile(rb" on line (?:<\w>)?\d")
_LONGEST_STRAY_OUTPUT = 100_000
_JSON_VERSION = re.compile(rb'"version"\s*:\s*"https?:\\?/\\?/jsonfeed\.org')
_ADDRESSES = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*+https?://\S++)++\s*+")
_FLAW = re.compile(
    r"(?P<sound><!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#\w+;)(?P<entity>\w+;)?"
    r"|(?P<sign><)(?!/?[^\W\d][\w:.-]*+(?:\s[^<>]*+)?/?>|!--|!DOCTYPE|\?xml)"
    r"|&#(?:5[5-7]\d{3}|x[dD][89a-fA-F]\w\w);",  # half of an emoji
    re.DOTALL,
)


def read_listing(content: bytes, url: str, content_type: str = "", *, expected: bool) -> Listing | None:
    """What a sitemap or a feed lists, or None if `content` is neither.

    Plain lines of addresses count only where a listing is `expected`.
    """
    if content.startswith(b"\x1f\x8b"):
        try:
            content = gzip.GzipFile(fileobj=BytesIO(content)).read(MAX_LISTING_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Refusal("undecodable", str(error)) from None
        check_size(len(content), MAX_LISTING_BYTES)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content, content_type = content.decode("utf-16", "replace").encode(), ""
    if root := _ROOT.match(content) or _ROOT.match(content, _stray_output(content)):
        if b"<!ENTITY" in root[0]:
            raise Refusal("xml-entities", "a sitemap or feed may not declare entities")
        xml = _FLAW.sub(_mended, _text(content[content.index(b"<", root.start()) :], content_type))
        return Listing(list(_sitemap(xml))) if root["sitemap"] else read_feed(xml, url)
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and _JSON_VERSION.search(content):
        return read_json_feed(_text(content, content_type))
    if expected and _ADDRESSES.fullmatch(content):
        return Listing([Entry(line) for line in content.decode("utf-8-sig", "replace").split()])
    return None


def _stray_output(content: bytes) -> int:
    """The length of what a script has printed before the XML, such as a PHP warning."""
    start = _START.search(content, 0, _LONGEST_STRAY_OUTPUT)
    if not start or start["page"]:
        return 0
    return start.start() if _WARNING.search(content, 0, start.start()) or _END.search(content[-1024:]) else 0


def _text(content: bytes, content_type: str) -> str:
    page = Page.of("", now(), content, f"text/plain;{content_type.partition(';')[2]}")
    if page.body_encoding != "utf-8" and (page.charset or "").lower() == "utf-8":  # PHP says so of all that it sends
        page = Page.of("", now(), content, "text/plain")
    return parse(page).source


def _mended(flaw: re.Match[str]) -> str:
    """An entity, a bare & or a bare < as numeric references, since parsers recover from those with losses."""
    if flaw["sound"] or flaw[0].startswith("&#"):
        return flaw["sound"] or ""
    name = flaw["entity"] or ""
    characters = flaw["sign"] or html5.get(name)
    return "".join(f"&#{ord(character)};" for character in characters) if characters else f"&#38;{name}"


def _sitemap(xml: str) -> Iterator[Entry]:
    elements = etree.iterparse(
        BytesIO(xml.encode()),
        encoding="utf-8",
        tag=("{*}url", "{*}sitemap"),
        recover=True,
        resolve_entities=False,
        no_network=True,
    )
    with suppress(etree.XMLSyntaxError):  # a sitemap that breaks off still gives what came before
        for _, element in elements:
            if href := element.findtext("{*}loc"):
                yield Entry(href, element.tag.endswith("sitemap"), element.findtext("{*}lastmod"))
            element.clear()
