"""A watch's sources in the frontier: which URLs belong to each, and which of them a round fetches."""

import time
from collections.abc import Collection, Iterator, Mapping

from msgspec import structs

from ...schemas.crawling import DAY, WATCHED, CrawlRequest, Host, Target
from ...schemas.urls import site_of
from ...streams.storage.log import Log, Version
from ...streams.storage.outcomes import END_OF_TIME
from ...streams.storage.pages import fetched_before
from ..output import CrawlOutput
from .frontier import Frontier
from .scope import FrontierUpdate, rewatched

_FRESH_SECONDS = 7 * DAY


def watched_targets(frontier: Frontier) -> Iterator[tuple[str, Target]]:
    """Each URL that belongs to a source, after that source's."""
    for host in list(frontier.hosts.values()):
        targets = frontier.targets(host.site) if host.scope.crawl == WATCHED else ()
        yield from ((target.link.watch.source, target) for target in targets if target.link.watch)


def start_round(output: CrawlOutput, sources: Mapping[str, CrawlRequest], due: Collection[str]) -> None:
    """Make the frontier agree with `sources`, by their URLs, so that a crawl of what is due fetches those `due`."""
    frontier, update = output.frontier, FrontierUpdate()
    for url in due:
        output.route(sources[url].scope, [sources[url].link], update)
    frontier.save(update.entries)
    scopes = {site_of(url): request.scope for url, request in sources.items()}
    trusted = {site for site, scope in scopes.items() if not scope.public_only}
    entries: list[Target | Host] = []
    for source, known in watched_targets(frontier):
        site, request, target = site_of(known.link.url), sources.get(source), structs.replace(known)
        assert known.link.watch
        watch = request.link.watch if request else structs.replace(known.link.watch, is_active=False)
        if watch != known.link.watch:
            target = rewatched(frontier.hosts[site], known, structs.replace(known.link, watch=watch))
        if request:
            scopes.setdefault(site, request.scope)
            _schedule(output.log, target, source, is_due=source in due)
        entries += [target] if target != known else []
    for host in (host for host in frontier.hosts.values() if host.scope.crawl == WATCHED):
        host.scope, host.seeded = scopes.get(host.site, host.scope), host.site in trusted
        host.spent = host.shells = host.retry_at = 0  # a budget is for one round
        entries.append(host)
    frontier.save(entries)


def _schedule(log: Log, target: Target, source: str, *, is_due: bool) -> None:
    """A source is fetched with its feeds, and with the pages that it links to, until they have long been unchanged.

    Those, and a feed's entries, keep the crawler's own schedule.
    """
    link, moment = target.link, time.time()
    if is_due and link.url != source:
        target.link = structs.replace(link, seed=False)  # unless the source redirects here again
    if not is_due and target.due > moment:
        return
    is_linked = link.depth > 0 and not (link.entry or link.listed_for) and target.visited_at
    changed_at = (fetched_before(log, Version(link.url, END_OF_TIME)) or 0) / 1e6 if is_linked else 0
    if link.url == source or link.listing or moment - changed_at < _FRESH_SECONDS:
        target.due = 0 if is_due else moment + DAY
