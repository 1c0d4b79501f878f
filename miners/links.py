"""The links on a stored page."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote, urljoin, urlsplit

from ..crawler.urls import normalise, resolve, without_session
from ..document.parsing import parse
from ..document.tree import base_of
from ..schemas.errors import Refusal
from ..schemas.records import Annotation
from ..sinks.view.archive import Archive

_ENDORSING = ':is(a, area)[href]:not([rel~="nofollow" i], [rel~="sponsored" i], [rel~="ugc" i])'
_LONGEST_ANCHOR = 100
_ORIGIN_VARIANTS = re.compile(r"^https?://(?:www\.)?")
_INDEX_FILE = re.compile(r"/(?:index\.(?:html?|php))?$")


def links_of(archive: Archive, annotation: Annotation) -> Iterator[tuple[str, str]]:
    """The address and the anchor text of each link that leaves the page and that the page vouches for."""
    try:
        tree = parse(archive.page(annotation)).tree
    except Refusal:
        return
    if tree is None:
        return
    base, own = base_of(tree, annotation.url), address_of(annotation.url)
    follow = lru_cache(None)(lambda href: _follow(base, href))
    for link in tree.select(_ENDORSING):
        target = follow((link.attr("href") or "").partition("#")[0])
        if target and target != own:
            text = link.text.strip() or (link.select_one("img[alt]") or link).attr("alt") or ""
            yield target, " ".join(text.split())[:_LONGEST_ANCHOR]


def address_of(url: str) -> str:
    """The spelling by which links and pages are compared."""
    return "file:" + unquote(urlsplit(url).path) if url.startswith("file:") else normalise(url) or url


def loosely(address: str) -> str:
    """The address less what servers commonly redirect over: scheme, `www.`, closing slash, index file and session."""
    return _INDEX_FILE.sub("", _ORIGIN_VARIANTS.sub("", without_session(address)))


def _follow(base: str, href: str) -> str | None:
    if base.startswith("file:") and (url := _joined(base, href)).startswith("file:"):
        return address_of(url)
    return resolve(base, href)


def _joined(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip())
    except ValueError:
        return ""
