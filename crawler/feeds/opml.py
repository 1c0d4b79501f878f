"""The subscriptions that a feed reader exports as OPML."""

import re
from collections.abc import Iterator

from lxml import etree  # pyright: ignore[reportAttributeAccessIssue]

from ...schemas.errors import WebglossError


def is_opml(text: str) -> bool:
    return bool(re.search(r"<opml[\s>]", text, re.IGNORECASE))


def subscriptions(text: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each feed's address, as a row with its line number."""
    if "</opml" not in text.lower():
        raise WebglossError(f"{name} breaks off before </opml>: export it again")
    # Exports often leave an & or a quotation mark in a title unescaped, at which an XML parser stops or drops feeds.
    tree = etree.HTML(text.encode(), etree.HTMLParser(encoding="utf-8"))
    if spilt := tree.xpath("//text()[contains(., 'xmlUrl=')]"):
        raise WebglossError(f'{name} has a stray " in a title, before {spilt[0].strip()[:80]}: remove it')
    if not (outlines := tree.xpath("//*[normalize-space(@xmlurl)]")):
        raise WebglossError(f"{name} lists no feed: no outline in it has an xmlUrl")
    for outline in outlines:
        address = re.sub("^feed://", "http://", outline.get("xmlurl").strip())
        yield outline.sourceline, [address.removeprefix("feed:")]
