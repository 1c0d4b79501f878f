"""RSS and Atom through feedparser, and JSON Feed."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from io import BytesIO
from typing import Any
from urllib.parse import unquote

from ...document.scripted import lines_of
from ...schemas.crawling import FeedEntry
from ...schemas.errors import Refusal
from ...streams.stages.filtering.days import day_of
from .entries import Entry, Listing

_DAMAGED = "damaged-feed"
_LONGEST_TEXT = 100_000
_LONGEST_STAMP = 80
_MISREAD = {
    r"(?<=[</]media:)description": "caption",  # a picture's would pass for the entry's text
    r"<link>\s*</link>|<link\s*/>": "",  # it would hide the guid
    r"&#0*38;": "&amp;",  # it would stay in the links of a flawed feed
}
_ENTRY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<(item|entry)[\s>]", re.DOTALL)
_NUMERIC_DATE = re.compile(r"\d[-/.] ?\d+[-/.] ?\d")
# The alerts of Google and Bing link by way of a counter, which their robots.txt forbids.
_COUNTED = re.compile(r"https?://www\.(?:google\.[a-z.]+/url|bing\.com/news/apiclick\.aspx)\?(?:.*?&)?url=([^&]+)")


def read_feed(xml: str, url: str) -> Listing:
    import feedparser

    for misread, plain in _MISREAD.items():
        xml = re.sub(misread, plain, xml)
    try:
        parsed: Any = feedparser.parse(
            BytesIO(xml.encode()),
            response_headers={"content-location": url, "content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # feedparser has no error of its own
        raise Refusal(_DAMAGED, str(error)[:200]) from None
    entries = [
        _entry(
            href,
            [item.get(name) for name in ("published", "created", "updated")],
            [*(content["value"] for content in item.get("content", ())), item.get("summary")],
            parsed.feed.get("language"),
        )
        for item in map(dict, map(dict.items, parsed.entries))  # without the library's aliases of keys
        if (href := _link(item, xml))
    ]
    lost = sum(map(bool, _ENTRY.findall(xml))) - len(entries) if parsed.bozo else 0
    return Listing(entries, Refusal(_DAMAGED, f"{lost:,} of its entries cannot be read") if lost > 0 else None)


def read_json_feed(text: str) -> Listing:
    try:
        feed = json.loads(text, strict=False)
        items = [{key: value for key, value in item.items() if isinstance(value, str)} for item in feed["items"]]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Refusal(_DAMAGED, f"it is not a whole JSON Feed: {error}") from None
    return Listing(
        [
            _entry(
                href,
                [item.get("date_published"), item.get("date_modified")],
                map(item.get, ("content_html", "content_text", "summary")),
                None,
            )
            for item in items
            if (href := item.get("url") or item.get("external_url") or _if_address(item.get("id", "")))
        ]
    )


def _link(item: dict[str, Any], xml: str) -> str | None:
    links = [link for link in item.get("links", ()) if link["rel"] == "alternate" and link.get("href")]
    if links:
        return max(links, key=lambda link: "html" in link["type"])["href"]
    # feedparser makes an address of any guid, by resolving it against the feed's.
    return _if_address(item["id"]) if item.get("guidislink") and item.get("id", "&").partition("&")[0] in xml else None


def _if_address(identifier: str) -> str | None:
    return identifier if identifier.startswith("http") else None


def _entry(href: str, stamps: list[str | None], texts: Iterable[str | None], lang: str | None) -> Entry:
    """`stamps` and `texts` are in order of preference, and the last stamp is that of modification."""
    day = next(filter(None, (_day(stamp.strip()[:_LONGEST_STAMP], lang) for stamp in stamps if stamp)), None)
    text = next(filter(None, ("\n".join(lines_of(text)) for text in texts if text)), "")
    counted = _COUNTED.match(href)
    return Entry(unquote(counted[1]) if counted else href, False, stamps[-1], FeedEntry(day, text[:_LONGEST_TEXT]))


def _day(stamp: str, lang: str | None) -> str | None:
    """The date of a timestamp in the publisher's own time zone, as a page would state it."""
    if (day := day_of(stamp, lang and lang[:2].lower())) or _NUMERIC_DATE.search(stamp):
        return day
    with suppress(ValueError, OverflowError):
        return day_of(parsedate_to_datetime(stamp).date().isoformat())
    import dateparser  # slow, but it needs no language, and feeds often state none or the wrong one

    with suppress(ValueError, OverflowError):
        moment = dateparser.parse(stamp, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
        return moment and day_of(moment.date().isoformat())
    return None
