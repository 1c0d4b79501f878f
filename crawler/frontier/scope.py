"""Which links a crawl follows, and how they change the frontier."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from msgspec import structs

from ...document.formats import FORMATS
from ...schemas.crawling import WATCHED, CrawlRequest, FeedEntry, Host, Link, Revisit, Scope, Target
from ...schemas.timestamps import now
from ...schemas.urls import site_of
from ...streams.storage.log import Message
from ..admission import skip
from .frontier import Frontier
from .schedule import bounds_for
from .traps import grows_without_end

# The depth of a feed's entry on a site that is not the crawl's. No link leads on from there.
_OUTSIDE = 1_000_000
_RENDERING = ("never", "auto", "always")
_EXTENSION = re.compile(r"://[^/]+/[^?]*\.(\w{1,5})(?:\?|$)")


@dataclass
class FrontierUpdate:
    """What is stored together: entries of the frontier, records for the topics, and requests for other crawlers."""

    entries: list[Target | Host] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    requests: list[CrawlRequest] = field(default_factory=list)
    rescoped: set[str] = field(default_factory=set)


def covers(frontier: Frontier, scope: Scope, link: Link) -> bool:
    """Whether the crawl may follow the link. A seed's redirect brings its site in, and a feed's entry only itself."""
    return link.depth <= _OUTSIDE and bool(link.seed or link.listed_for or _has_site(frontier, scope, link))


def _has_site(frontier: Frontier, scope: Scope, link: Link) -> bool:
    host = frontier.hosts.get(site := site_of(link.url))
    return site in scope.allow_hosts or (host is not None and host.scope.crawl == scope.crawl and not host.entries_only)


def add_links(frontier: Frontier, scope: Scope, links: Sequence[Link], update: FrontierUpdate) -> None:
    """Add links to the frontier. All must be covered by `scope`, and on sites that this frontier owns."""
    depths, seen = frontier.depths([link.url for link in links]), set()
    for link in links:
        if link.listed_for and not _has_site(frontier, scope, link):
            if not _matches(scope, link):
                continue
            link = structs.replace(link, depth=_OUTSIDE)
        known = depths.get(link.url)
        has_news = link.seed or link.modified_at or link.via or link.entry or link.watch
        if link.url in seen or not (known is None or link.depth < known or has_news):
            continue
        seen.add(link.url)
        host = _host_for(frontier, scope, link, update)
        if known is not None:
            _meet_again(frontier, host, link, update)
            continue
        target = Target(link=link, state="queued" if _admits(host, link) else "held")
        if target.state == "held" and (reason := _flaw(link)):
            update.messages.append(skip("crawl", link.url, now(), reason, "judged by its address, not fetched"))
        update.entries.append(target)


def revisit(frontier: Frontier, host: Host, order: Revisit) -> list[Target | Host]:
    """Make the site's seeds and listings due, or everything, and give what failed another chance."""
    host.retry_at = 0
    if order.bounds:
        host.scope = structs.replace(host.scope, revisit=order.bounds)
    if order.delay is not None:
        host.scope = structs.replace(host.scope, delay=order.delay)
    entries: list[Target | Host] = [host]
    for target in frontier.targets(host.site):
        due = target.due
        if order.everything or target.link.seed or target.link.listing:
            due = 0
        elif order.bounds and target.visited_at:
            bounds = bounds_for(target.link.url, order.bounds)
            due = min(max(due, target.visited_at + bounds.shortest), target.visited_at + bounds.longest)
        if due != target.due:
            target.due = due
            entries.append(target)
    return entries


def _host_for(frontier: Frontier, scope: Scope, link: Link, update: FrontierUpdate) -> Host:
    """The link's site, which is added if it is new. Its scope is that of the last crawl to be seeded on it."""
    site, typed = site_of(link.url), link.seed and not link.via
    host, is_outside = frontier.hosts.get(site), link.depth == _OUTSIDE
    if host is None:
        host = frontier.hosts[site] = Host(site=site, scope=scope, entries_only=is_outside)
        update.entries.append(host)
        update.rescoped.add(site)
    elif is_outside and not host.entries_only:
        return host
    elif typed or (host.scope.crawl != scope.crawl and (link.seed or not host.seeded)):
        if typed and host.halted == "cancelled":
            host.halted = None
            update.rescoped.discard(site)
        rescope(frontier, host, scope, update)
    if host.entries_only and not is_outside:
        host.entries_only = False
        update.entries.append(host)
    host.seeded |= typed
    return host


def rescope(frontier: Frontier, host: Host, scope: Scope, update: FrontierUpdate) -> None:
    """Judge the site's waiting URLs by a new scope, and give those that failed another chance."""
    if host.site in update.rescoped:
        return
    update.rescoped.add(host.site)
    if host.scope.crawl != scope.crawl:
        host.spent = 0
    renders_more = _RENDERING.index(scope.render) > _RENDERING.index(host.scope.render)
    if renders_more or host.scope.crawl != scope.crawl:
        host.shells = 0
    host.scope, host.retry_at = scope, 0
    update.entries.append(host)
    for target in frontier.targets(host.site):
        if target.state == "visited" and is_wanted(host, target):
            if renders_more and not target.link.listing:
                is_due = scope.render == "always" or target.needs_scripts or target.link.seed
                state = "queued" if is_due else "visited"
                due = 0 if is_due else target.due
                update.entries.append(structs.replace(target, state=state, due=due, etag=None, last_modified=None))
            continue
        state = "queued" if _admits(host, target.link) else "held"
        if state != target.state or (state == "queued" and target.due):
            update.entries.append(structs.replace(target, state=state, due=0))


def is_wanted(host: Host, target: Target) -> bool:
    """Whether the site's present scope has it fetched. Outside a watch, only `exclude` ends the revisits of a page."""
    if target.visited_at and target.state != "held" and host.scope.crawl != WATCHED:
        return target.link.seed or not _excludes(host.scope, target.link)
    return _admits(host, target.link)


def _meet_again(frontier: Frontier, host: Host, link: Link, update: FrontierUpdate) -> None:
    known = frontier.target(link.url)
    assert known
    if link.watch and link.watch != known.link.watch:
        if _claim(host, link) > _claim(host, known.link):
            taken = structs.replace(link, listing=link.listing or known.link.listing)
            update.entries.append(rewatched(host, structs.replace(known, due=0), taken))
        return
    target = structs.replace(known)
    target.link = structs.replace(
        known.link,
        depth=min(link.depth, known.link.depth),
        seed=link.seed or known.link.seed,
        bounces=link.bounces or known.link.bounces,
        listed_for=link.listed_for or known.link.listed_for,
        entry=kept_entry(known, link.entry or known.link.entry),
    )
    was_cut = host.scope.depth is not None or known.link.depth == _OUTSIDE
    has_new_text = known.needs_scripts and link.entry and link.entry.text and link.entry != known.link.entry
    if target.state != "visited" and (link.seed or target.state == "held") and _admits(host, target.link):
        target.state, target.due = "queued", 0
    elif link.watch and link.seed and link.via and link.url not in link.via:
        target.state, target.due = "queued", 0  # a source that redirects is visited at the far end too
    elif target.state == "visited" and link.seed and not target.fingerprint and link.url not in link.via:
        target.state, target.due = "queued", 0  # a seed that gave no page last time is worth asking again
    elif target.state == "visited" and (has_new_text or (link.bounces and not known.link.bounces)):
        target.state, target.due, target.etag, target.last_modified = "queued", 0, None, None
    elif target.state == "visited" and link.depth < known.link.depth and was_cut:
        # Its links have come nearer too, and only the page knows them.
        target.state, target.due, target.etag, target.last_modified = "queued", 0, None, None
    elif link.modified_at and target.visited_at and target.visited_at < link.modified_at <= time.time():
        target.due = 0
    if target.state == "queued" and link.via:
        target.link = structs.replace(target.link, via=link.via)
    if target != known:
        update.entries.append(target)


def rewatched(host: Host, target: Target, link: Link) -> Target:
    """The target under another source, or other options, which may make something else of the same page."""
    state = "held" if not _admits(host, link) else "visited" if target.visited_at else "queued"
    return structs.replace(target, link=link, state=state, etag=None, last_modified=None)


def _claim(host: Host, link: Link) -> tuple[bool, bool, bool, int]:
    """Of the sources that lead to a URL, it belongs to the one that names it, or else goes furthest from there."""
    if not (watch := link.watch):
        return False, False, False, 0
    return _admits(host, link), watch.source == link.url, link.seed, watch.depth - link.depth


def kept_entry(target: Target, entry: FeedEntry | None) -> FeedEntry | None:
    """What the frontier keeps of a feed's entry. Its text goes once the URL has given a page with text of its own."""
    if entry is None or target.needs_scripts or not target.fingerprint:
        return entry
    return FeedEntry(entry.published) if entry.published else None


def _admits(host: Host, link: Link) -> bool:
    """Whether the site's scope lets a link in.

    Seeds are always fetched, and listings need not match `include`, since they lead to the pages that do.
    """
    scope = host.scope
    if host.halted == "cancelled":
        return False
    if scope.crawl == WATCHED:
        if not (link.watch and link.watch.is_active):
            return False
        scope = structs.replace(scope, depth=link.watch.depth, include=link.watch.include, exclude=link.watch.exclude)
    if link.seed:
        return True
    depth = 0 if link.listed_for else link.depth
    if (scope.depth is not None and depth > scope.depth) or (link.listing and not scope.sitemaps) or _flaw(link):
        return False
    return _matches(scope, link) if link.listed_for in (None, scope.crawl) else not _excludes(scope, link)


def _matches(scope: Scope, link: Link) -> bool:
    is_included = link.listing or not scope.include or any(re.search(pattern, link.url) for pattern in scope.include)
    return is_included and not _excludes(scope, link)


def _excludes(scope: Scope, link: Link) -> bool:
    return any(re.search(pattern, link.url) for pattern in scope.exclude)


def _flaw(link: Link) -> str | None:
    if grows_without_end(link.url):
        return "trap"
    extension = _EXTENSION.search(link.url)
    return "not-html" if extension and not link.listing and extension[1].lower() in _not_pages() else None


@cache
def _not_pages() -> frozenset[str]:
    from scrapy.linkextractors import IGNORED_EXTENSIONS  # which `prune` and `crawls` do without

    # Pages are named after products, domains and source files too: /wiki/Node.js, /review/shop.com.au, /blob/setup.py.
    ours = {"rss", "js", "ai", "au", "ps", "py", "rb", "sh"} | {format.suffix[1:] for format in FORMATS.values()}
    return frozenset(IGNORED_EXTENSIONS) - ours
