"""A watch's sources as the crawler gets them, when each is due, and how each is doing."""

import time
from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime
from math import inf
from typing import NamedTuple

from msgspec import Struct, structs

from ...crawler.frontier.copies import DUPLICATE
from ...crawler.frontier.frontier import Frontier
from ...crawler.frontier.watching import watched_targets
from ...schemas.crawling import HOUR, NO_MATCH, WATCHED, CrawlRequest, Link, Scope, Target, Watch
from ...schemas.topics import SKIPS
from ...schemas.urls import site_of
from ...streams.storage.log import Log, Version
from ...streams.storage.pages import fetched_before, last_skips
from ..causes import cause_in_words
from ..workspace import Workspace
from .project import Source

_HEALTH = "watch:sources"
_FAILURES_REPORTED = 3
_DAYS_KEPT, _FEWEST_DAYS = 12, 4
_QUIET_GAPS, _SHORTEST_QUIET_DAYS = 5, 7


class Trouble(NamedTuple):
    """What is wrong with a source: a `kind`, which is reported once, and a sentence."""

    kind: str
    words: str


class Health(Struct, omit_defaults=True):
    """How a source has fared under `request`. Times are seconds since 1970."""

    request: CrawlRequest | None = None
    tried_at: float = 0
    succeeded_at: float = 0
    first_crawled_at: float = 0
    """The end of the round that first got it. The pages found until then are no news."""
    backlog: dict[str, float | None] = {}
    """Nor are those that it left for later, that wider options let in, or that lie behind either.

    Each has the time of its first visit.
    """
    failures: int = 0
    cause: str = ""
    is_unmatched: bool = False
    page: str | None = None
    """Where its page is stored, which is elsewhere if it redirects. None for a feed."""
    urls: int = 0
    days: list[date] = []
    """The last days on which a feed had new entries."""

    def trouble(self) -> Trouble | None:
        if self.is_unmatched:
            return Trouble("unmatched", f"{self.cause[:1].upper()}{self.cause[1:]}.")
        if self.failures >= _FAILURES_REPORTED:
            return Trouble("failing", f"It has failed {self.failures} times running: {self.cause}.")
        if len(self.days) >= _FEWEST_DAYS:
            usual = (self.days[-1] - self.days[0]).days / (len(self.days) - 1)
            if (_day(self.succeeded_at) - self.days[-1]).days > max(_QUIET_GAPS * usual, _SHORTEST_QUIET_DAYS):
                pace = "every day" if round(usual) == 1 else f"every {round(usual)} days"
                return Trouble("quiet", f"The feed has been quiet since {self.days[-1]}. It had news about {pace}.")
        return None

    def had(self, url: str, found_at: float) -> bool:
        """Whether a page that was found at that time was there before we watched for it."""
        return found_at <= self.first_crawled_at or (url in self.backlog and found_at <= (self.backlog[url] or inf))

    def due_at(self, source: Source) -> float:
        """After a first or second failure, a source is tried again sooner."""
        return self.tried_at + source.seconds / (4 if 0 < self.failures < _FAILURES_REPORTED else 1)

    def is_due(self, source: Source, request: CrawlRequest, moment: float) -> bool:
        """One that is nearly due counts, or a daily cron job would find a daily source due every other day."""
        return request != self.request or self.due_at(source) - min(source.seconds / 10, HOUR) <= moment


def read_health(workspace: Workspace) -> dict[str, Health]:
    return workspace.storage.settings.get(_HEALTH, dict[str, Health]) or {}


def crawl_requests(sources: Collection[Source], options: Scope) -> dict[str, CrawlRequest]:
    """By URL, the sources that are not paused. Those on one host share its pace, rendering and address rule."""
    by_site, requests = dict[str, list[Source]](), dict[str, CrawlRequest]()
    for source in sources:
        by_site.setdefault(site_of(source.url), []).append(source)
    for source in (source for source in sources if not source.paused):
        neighbours = by_site[site_of(source.url)]
        scope = structs.replace(
            options,
            crawl=WATCHED,
            depth=0,
            include=(),
            exclude=(),
            render=next((each.render for each in neighbours if each.render), options.render),
            delay=max((each.delay for each in neighbours if each.delay is not None), default=options.delay),
            allow_private=options.allow_private or any(each.allow_private for each in neighbours),
            public_only=all(each.public_only for each in neighbours),
        )
        depth = options.depth or 0 if source.depth is None else source.depth
        include, exclude = source.include or options.include, source.exclude + options.exclude
        watch = Watch(source.url, depth, include, exclude, source.select, source.ignore)
        requests[source.url] = CrawlRequest(Link(source.url, seed=True, watch=watch), scope)
    return requests


def note_round(
    workspace: Workspace, sources: Collection[Source], tried: Mapping[str, CrawlRequest], started: float, position: int
) -> None:
    """Store how the sources fared that were `tried` in a round, before which the log stood at `position`."""
    log, frontier, before = workspace.log, Frontier(workspace.storage.database), read_health(workspace)
    healths = {source.url: before.get(source.url, Health()) for source in sources}
    skips = {skip.url: skip.position for skip in last_skips(log, position) if skip.reason != DUPLICATE}
    targets = {url: list[Target]() for url in tried}
    for url, target in watched_targets(frontier) if tried else ():
        targets.get(url, []).append(target)
    for url, request in tried.items():
        health, host, own = healths[url], frontier.hosts.get(site_of(url)), frontier.target(url)
        if health.first_crawled_at and health.request and _reaches_further(request, health.request):
            # The last success, since a round that was killed may have got some of them already.
            _add_to_backlog(health, targets[url], log, started if health.failures else health.succeeded_at)
        health.request, health.tried_at = request, started
        seeds = [target for target in targets[url] if target.link.seed]
        skip = next((log.record_at(SKIPS, skips[each.link.url]) for each in seeds if each.link.url in skips), None)
        if skip and skip.reason == "redirect-page" and any(t.fingerprint for t in targets[url]):
            skip = None  # it was followed
        if own and not skip and (own.visited_at or 0) >= started:
            _note_success(health, seeds, targets[url])
        elif not (host and host.halted):
            cause = f"{skip.reason}: {skip.detail}" if skip else (host and host.blocked) or "its turn did not come"
            health.cause = cause_in_words(cause) if own else "it is erased, as `webgloss erasures` shows"
            health.failures += 1
            health.is_unmatched = skip.reason == NO_MATCH if skip else False
        if not health.first_crawled_at and (not health.cause or any(each.fingerprint for each in targets[url])):
            health.first_crawled_at = time.time()
            health.backlog = dict.fromkeys(each.link.url for each in targets[url] if each.state == "queued")
        _follow_backlog(health, targets[url])
    for health in healths.values():
        known = ((url, at, target) for url, at in health.backlog.items() if (target := frontier.target(url)))
        health.backlog = {url: at or target.visited_at for url, at, target in known}
    workspace.storage.settings.set(_HEALTH, healths)


def _note_success(health: Health, seeds: list[Target], targets: list[Target]) -> None:
    health.succeeded_at = moment = time.time()
    if any(seed.link.listing for seed in seeds):
        stated = (each.link.entry.published for each in targets if each.link.entry)
        days = {date.fromisoformat(day) for day in stated if day} | set(health.days)
        days |= {_day(moment)} if 0 < health.urls < len(targets) else set()
        health.days = sorted(day for day in days if day <= _day(moment))[-_DAYS_KEPT:]
    pages = [seed for seed in seeds if seed.fingerprint and not seed.link.listing]
    health.page = max(pages, key=lambda seed: seed.visited_at or 0).link.url if pages else None
    health.failures, health.cause, health.is_unmatched, health.urls = 0, "", False, len(targets)


def _reaches_further(request: CrawlRequest, before: CrawlRequest) -> bool:
    """Whether a source's options may let in pages that its earlier ones did not."""
    new, old = request.link.watch, before.link.watch
    assert new and old
    includes_more = bool(old.include) and not (new.include and set(new.include) <= set(old.include))
    excludes_less = not set(new.exclude) >= set(old.exclude)
    return new.depth > old.depth or includes_more or excludes_less or request.scope.render != before.scope.render


def _add_to_backlog(health: Health, targets: list[Target], log: Log, since: float) -> None:
    """Add the source's URLs that had given no page by then."""
    urls = (target.link.url for target in targets if target.state != "held")
    health.backlog |= dict.fromkeys(url for url in urls if not fetched_before(log, Version(url, int(since * 1e6))))


def _follow_backlog(health: Health, targets: list[Target]) -> None:
    """Add the URLs that the backlog's pages already led to when they were first visited."""
    links = [target.link for target in targets if target.state != "held"]
    while behind := [link.url for link in links if link.came_with in health.backlog and link.url not in health.backlog]:
        health.backlog |= dict.fromkeys(behind)


def _day(seconds: float) -> date:
    return datetime.fromtimestamp(seconds, UTC).date()
