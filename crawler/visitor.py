"""Visiting one site: one request at a time, at a polite pace."""

import asyncio
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress

from msgspec import structs

from ..schemas.crawling import Host, Link, RevisitInterval, Scope, Target
from ..schemas.errors import Refusal
from ..schemas.records import Page
from ..schemas.timestamps import from_micros, iso, now, to_micros
from ..schemas.topics import PAGES
from ..schemas.urls import site_of
from ..streams.storage.log import Message
from . import metrics, schedule
from .addresses import GuardedResolver
from .admission import retirement, skip
from .fetching import USER_AGENT, Fetcher, FetchFailure
from .listings import MAX_LISTING_BYTES
from .output import CrawlOutput
from .replies import SLOW_DOWN, ParsedReply, Reply, read_reply
from .robots import Rules, fetch_rules
from .scope import FrontierUpdate, covers, is_wanted
from .traps import repeat_limits
from .urls import hostname_of, is_root, resolve, with_session

# A site that asks for a longer wait than this is left for the next run.
PATIENCE_SECONDS = 45.0

_LONGEST_CRAWL_DELAY = 300.0
_ROBOTS_SECONDS = 20.0
_RETRY_PAUSE = 1.0
_TRIES_WHEN_SLOWED = 3
_FAILURES_BEFORE_REST = 10
_GONE = "gone"
_GLANCE_SECONDS = 0.5


class _Withdrawn(Exception):
    """The site was halted, or given another scope, while a request waited for its turn."""


class Visitor:
    """The crawler of one site, a request at a time."""

    def __init__(self, host: Host, fetcher: Fetcher, output: CrawlOutput, tally: Counter[str]) -> None:
        self.host = host
        self._fetcher = fetcher
        self._output = output
        self._frontier = output.frontier
        self._tally = tally
        self._rules: dict[str, Rules] = {}

    @property
    def _agent(self) -> str:
        return self.host.scope.user_agent or USER_AGENT

    async def visit(self, target: Target) -> None:
        """The scope is asked again: it may have changed while this URL, or a page that links to it, was in hand."""
        if not is_wanted(self.host, target):
            return await self._output.commit(FrontierUpdate([structs.replace(target, state="held", due=0)]))
        with suppress(_Withdrawn):
            return await self._visit(target)

    async def _visit(self, target: Target) -> None:
        if self.host.seeded:
            GuardedResolver.trust(hostname_of(self.host.site))
        try:
            rules = await self._rules_for(target.link.url)
        except Refusal as refusal:
            return await self._block_site(target, refusal)
        if not can_wait_for(self.host) or not is_wanted(self.host, target):
            return await self._output.commit(FrontierUpdate([self.host]))
        try:
            if not rules.allows(target.link.url):
                raise Refusal("robots", "robots.txt disallows it")
            reply = await self._fetch_page(target, rules)
        except FetchFailure as failure:
            return await self._postpone(target, failure)
        except Refusal as refusal:
            return await self._settle(target, None, ParsedReply(refusal=refusal), rules)
        return await self._settle(target, reply, read_reply(target.link, reply, self.host.scope, self._agent), rules)

    async def _rules_for(self, url: str) -> Rules:
        origin = url[: url.index("/", len("https://"))]
        rules = self._rules.get(origin)
        if rules is None or rules.expires_at < time.time() or rules.agent != self._agent:
            seconds = min(_ROBOTS_SECONDS, self.host.scope.fetch_timeout)
            rules = await fetch_rules(origin, self._agent, lambda url: self._fetch(url, seconds, robots=True))
            self._rules[origin] = rules
            self.host.crawl_delay = max(known.delay for known in self._rules.values())
            # Each run reads robots.txt anew. If that always cost a wait too long to sit out, no run would get a page.
            self._pause(self.host.crawl_delay if self.host.crawl_delay <= _LONGEST_CRAWL_DELAY else 0)
        return rules

    async def _fetch_page(self, target: Target, rules: Rules) -> Reply:
        validators = {"If-None-Match": target.etag, "If-Modified-Since": target.last_modified}
        headers = {name: value for name, value in validators.items() if value and target.fingerprint}
        maybe_listing = target.link.listing or target.link.url.endswith((".xml", ".gz"))
        reply = await self._fetch(target.link.url, self.host.scope.fetch_timeout, headers, large=maybe_listing)
        dressed = with_session(target.link.url, reply.location)
        if dressed and rules.allows(dressed) and can_wait_for(self.host):
            reply = await self._fetch(dressed, self.host.scope.fetch_timeout, headers, large=maybe_listing)
        if reply.status >= 500 or reply.status in (408, 429):
            raise FetchFailure(f"http-{reply.status}")
        return reply

    async def _fetch(
        self, url: str, seconds: float, headers: Mapping[str, str] = {}, *, robots: bool = False, large: bool = False
    ) -> Reply:
        """A hiccup gets a second try and a request to slow down a third, if the wait is short. A time-out gets none."""
        scope, deadline = self.host.scope, time.time() + PATIENCE_SECONDS
        max_bytes = max(scope.max_page_bytes, MAX_LISTING_BYTES if large or robots else 0)
        attempt = 0
        while True:
            attempt += 1
            await self._wait_for_turn(scope)
            try:
                reply = await self._fetcher.fetch(
                    url, scope, max_bytes=max_bytes, seconds=seconds, headers=headers, any_type=robots or large
                )
            except FetchFailure as failure:
                metrics.FAILURES.labels(failure.reason).inc()
                if attempt > 1 or failure.reason in ("time-out", "bad-certificate"):
                    raise
                self._pause(_RETRY_PAUSE)
                continue
            finally:
                self._tally["requests"] += 1
                self.host.last_request = time.time()
                self._pause(0 if robots else self.host.crawl_delay, "robots.txt asks for a Crawl-delay")
            metrics.RESPONSES.labels(reply.status).inc()
            if reply.status < 500 and reply.status not in SLOW_DOWN:
                return reply
            asked = reply.retry_after if reply.status in SLOW_DOWN else None
            self._pause(_RETRY_PAUSE * attempt if asked is None else asked, f"the server answers {reply.status}")
            if (
                attempt >= (_TRIES_WHEN_SLOWED if reply.status in SLOW_DOWN else 2)
                or self.host.next_request > deadline - robots * seconds
            ):
                return reply

    async def _wait_for_turn(self, scope: Scope) -> None:
        while self.host.scope == scope and not self.host.halted:
            if (seconds := self.host.next_request - time.time()) <= 0:
                return
            await asyncio.sleep(min(seconds, _GLANCE_SECONDS))
        raise _Withdrawn

    def _pause(self, seconds: float, why: str | None = None) -> None:
        until = time.time() + seconds
        if until > self.host.not_before:
            self.host.not_before = until
            if why and not can_wait_for(self.host):
                self.host.blocked = f"{why}: no request before {iso(from_micros(int(until) * 10**6))}"

    async def _block_site(self, target: Target, refusal: Refusal) -> None:
        """Without robots.txt nothing may be fetched, so the whole site stays queued."""
        self.host.failures += 1
        self._rest(refusal)
        await self._output.commit(
            FrontierUpdate([self.host], [skip("crawl", target.link.url, now(), refusal.reason, refusal.detail)])
        )

    async def _postpone(self, target: Target, failure: FetchFailure) -> None:
        target.failures += 1
        target.due = time.time() + schedule.back_off(target.failures, self._bounds(target))
        self.host.failures += 1
        if can_wait_for(self.host):
            self.host.blocked = f"the last request failed: {failure}"
        if self.host.failures >= _FAILURES_BEFORE_REST and failure.reason != "http-500":
            self._rest(failure)
        message = skip("crawl", target.link.url, now(), failure.reason, failure.detail)
        await self._output.commit(FrontierUpdate([target, self.host], [message]))

    def _rest(self, cause: Refusal) -> None:
        bounds = schedule.bounds_for(self.host.site, self.host.scope.revisit)
        self.host.blocked = str(cause)
        self.host.retry_at = time.time() + schedule.back_off(self.host.failures, bounds)

    async def _settle(self, target: Target, reply: Reply | None, reading: ParsedReply, rules: Rules) -> None:
        url, update = target.link.url, FrontierUpdate()
        changed = reading.fingerprint is not None and reading.fingerprint != target.fingerprint
        if reading.page and changed:
            await self._add_version(target, reading.page, reading.fingerprint or "", update)
        elif reply and reading.retires and (target.fingerprint or target.publishing) and not target.link.listing:
            await self._add_version(target, retirement(url, reply.received_at, reply.status), _GONE, update)
        elif reply and (reading.page or reply.status == 304):
            self._tally["unchanged"] += not target.link.listing
        self._follow(target, reading, rules, update)

        if reply and reading.fingerprint:
            target.fingerprint = reading.fingerprint
            target.etag, target.last_modified = (
                reply.headers.get(name, "").split("\n")[0] or None for name in ("etag", "last-modified")
            )
        elif reading.retires:
            target.fingerprint = None
        target.skeleton = reading.skeleton or target.skeleton
        if reading.is_listing:
            target.link = structs.replace(target.link, listing=True)
        if reply and not reply.location:
            # The chain has ended. Kept, it would look like a loop on the day that the site turns a redirect around.
            target.link = structs.replace(target.link, via=())
        self._reschedule(target, changed=changed)
        if reading.refusal:  # dated after the visit, since a visit lifts the skips from before it
            update.messages.append(skip("crawl", url, now(), reading.refusal.reason, reading.refusal.detail))
        self._note_on_host(target, reply, reading)
        update.entries = [entry for entry in update.entries if isinstance(entry, Host) or entry.link.url != url]
        update.entries += [target, self.host]
        await self._output.commit(update)

    async def _add_version(self, target: Target, page: Page, fingerprint: str, update: FrontierUpdate) -> None:
        """The version's time is stored first. Fetched again after a kill, it keeps that time, and so is not doubled."""
        if target.publishing and target.publishing[0] == fingerprint:
            page = structs.replace(page, fetched_at=from_micros(target.publishing[1]))
        else:
            target.publishing = fingerprint, to_micros(page.fetched_at)
            await self._output.commit(FrontierUpdate([target]))
        target.publishing = None
        update.messages.append(Message.of(PAGES, page))
        self._tally["retired" if page.gone else "changed" if target.counted else "new"] += 1

    def _follow(self, target: Target, reading: ParsedReply, rules: Rules, update: FrontierUpdate) -> None:
        source, scope, links = target.link, self.host.scope, list(reading.links)
        if not source.seed and target.state != "visited" and self._repeats_the_site(source.url, reading):
            update.messages += [
                skip("crawl", link.url, now(), "trap", f"linked from {source.url}, which repeats other pages")
                for link in links[:1000]
                if covers(self._frontier, scope, link) and not self._frontier.target(link.url)
            ]
            return
        is_redirect = bool(links and links[0].via)
        # Pages link elsewhere all the time. A redirect, a listing or a robots.txt that does so is worth telling.
        notable = list(links) if reading.is_listing or is_redirect else []
        if source.seed and scope.sitemaps and any(map(is_root, (*source.via, source.url))):
            urls = (resolve(source.url, href) for href in rules.parser.sitemaps)
            sitemaps = [Link(url, 1, listing=True) for url in urls if url]
            links += sitemaps
            notable += [] if is_redirect else sitemaps  # the redirect may be about to bring their site in
        update.messages += [
            skip("crawl", link.url, now(), "out-of-scope", f"--allow-host {site_of(link.url)} would follow it")
            for link in notable
            if not covers(self._frontier, scope, link)
        ]
        self._output.route(scope, [link for link in links if covers(self._frontier, scope, link)], update)

    def _repeats_the_site(self, url: str, reading: ParsedReply) -> bool:
        copies, look_alikes = repeat_limits(url, self.host.scope.max_repeats)
        site, has_more_than = self.host.site, self._frontier.has_more_than
        return has_more_than(copies, site, "fingerprint", reading.fingerprint) or has_more_than(
            look_alikes, site, "skeleton", reading.skeleton
        )

    def _reschedule(self, target: Target, *, changed: bool) -> None:
        moment, bounds = time.time(), self._bounds(target)
        if target.visited_at:
            target.history = schedule.observe(target.history, moment - target.visited_at, changed=changed)
        # A feed forgets its older entries, so it starts at the shortest interval.
        typical = bounds.shortest if target.link.listing else schedule.TYPICAL_INTERVAL
        target.state, target.visited_at, target.failures = "visited", moment, 0
        target.due = moment + schedule.interval(target.history, bounds, typical)

    def _note_on_host(self, target: Target, reply: Reply | None, reading: ParsedReply) -> None:
        host = self.host
        if reading.page and not target.counted:
            target.counted = True
            host.pages += 1
            host.spent += 1
        if reply:
            host.failures = 0
        if reply and not reading.refusal:
            host.last_success = time.time()
            host.blocked = None if can_wait_for(host) else host.blocked
        elif reading.refusal and (target.link.seed or not host.last_success or (reply and reply.status in (401, 403))):
            host.blocked = f"{target.link.url}: {reading.refusal}"

    def _bounds(self, target: Target) -> RevisitInterval:
        return schedule.bounds_for(target.link.url, self.host.scope.revisit)


def can_wait_for(host: Host) -> bool:
    moment = time.time()
    pace = max(host.scope.delay, host.crawl_delay if host.crawl_delay <= _LONGEST_CRAWL_DELAY else 0)
    return host.retry_at <= moment and host.not_before - moment <= max(PATIENCE_SECONDS, pace)
