"""The addresses that a page names."""

import re

from turbohtml import Document

from ..document.tree import base_of
from ..schemas.crawling import Link
from .urls import escaped, resolve, split_route

MOST_REDIRECTS = 10

_FEEDS = 'link[rel~="alternate"]:is([type$="/rss+xml"], [type$="/atom+xml"], [type$="/feed+json"])'
_REFRESH = re.compile(r"""\s*[\d.]*\s*[;, ]\s*(?:url\s*=\s*)?["']?([^"'\n]+)""", re.IGNORECASE)
_CANONICAL_HEADER = re.compile(r"""<([^>]*)>[^<]*;\s*rel\s*=\s*"?canonical""", re.IGNORECASE)


def page_links(tree: Document, source: Link, encoding: str, *, routes: bool) -> tuple[Link, ...]:
    """The links to follow. With `routes`, a fragment such as `#/guide` names a page of its own."""
    base = _base(tree, source.url)
    hrefs = [a.attr("href") for a in tree.select('a[href]:not([rel~="nofollow" i]), area[href]')]
    hrefs += [frame.attr("src") for frame in tree.select("frame[src], iframe[src]")]
    refresh = tree.meta_refresh()
    feeds = [feed.attr("href") for feed in tree.select(_FEEDS)]
    return _refreshed(source, refresh and resolve(base, _as_browsers_send(refresh[1] or "", encoding))) + tuple(
        Link(url + route, source.depth + 1, listing=listing)
        for listing, found in ((True, feeds), (False, hrefs))
        for href, route in dict.fromkeys(split_route(href or "", routes=routes) for href in found)
        if (href or route) and (url := resolve(base, _as_browsers_send(href, encoding)))
    )


def refresh_links(header: str, source: Link) -> tuple[Link, ...]:
    found = _REFRESH.match(header)
    return _refreshed(source, found and resolve(source.url, escaped(found[1], "latin-1")))


def _refreshed(source: Link, url: str | None) -> tuple[Link, ...]:
    """Where a refresh leads. From a feed's entry it counts as a redirect, since shorteners use it for one."""
    if not url or url in (via := (*source.via, source.url)):
        return ()
    if source.listed_for and len(via) <= MOST_REDIRECTS:
        return (Link(url, source.depth, via=via, entry=source.entry, listed_for=source.listed_for),)
    return (Link(url, source.depth + 1),)


def canonical_url(url: str, tree: Document | None, link_header: str) -> str | None:
    """The canonical URL that a page or its header names. None if it names none, or itself."""
    if tree is not None and (element := tree.select_one('link[rel~="canonical" i][href]')) is not None:
        named = resolve(_base(tree, url), element.attr("href") or "")
    else:
        named = resolve(url, found[1]) if (found := _CANONICAL_HEADER.search(link_header)) else None
    return None if named == url else named


def _base(tree: Document, url: str) -> str:
    return resolve(url, base_of(tree, url)) or url


def _as_browsers_send(href: str, encoding: str) -> str:
    """The link with its query escaped in the page's own encoding. A path is always in UTF-8."""
    if href.isascii() or encoding.startswith("utf"):
        return href
    path, mark, query = href.partition("?")
    return path + mark + escaped(query, encoding)
