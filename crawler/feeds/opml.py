"""The subscriptions that a feed reader exports as OPML."""

import html
import re
from collections.abc import Iterator

from ...schemas.errors import WebglossError

_ROOT = re.compile(r"<opml[\s>]", re.IGNORECASE)
# Exports often leave an & or a quotation mark in a title unescaped, at which an XML parser stops or drops feeds.
_ADDRESS = re.compile(r"""<!--.*?-->|\sxmlUrl\s*=\s*(["'])\s*(?:feed:(?=http))?(.*?)\1""", re.IGNORECASE | re.DOTALL)
_REFERENCE = re.compile(r"&#?\w+;")


def is_opml(text: str) -> bool:
    return bool(_ROOT.search(text))


def subscriptions(text: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each feed's address, as a row with its line number."""
    if "</opml" not in text.lower():
        raise WebglossError(f"{name} breaks off before </opml>: export it again")
    if not (addresses := [found for found in _ADDRESS.finditer(text) if found[2]]):
        raise WebglossError(f"{name} lists no feed: no outline in it has an xmlUrl")
    for found in addresses:
        address = _REFERENCE.sub(lambda reference: html.unescape(reference[0]), found[2])
        yield text.count("\n", 0, found.end()) + 1, [re.sub("^feed://", "http://", address.strip())]
