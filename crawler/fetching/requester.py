"""Asking one site: a request at a time, at a polite pace."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Mapping

from ...schemas.crawling import Host, Scope, Target
from ...schemas.errors import Refusal
from ...schemas.timestamps import from_micros, iso
from ...schemas.urls import site_of
from .. import metrics
from ..feeds.listings import MAX_LISTING_BYTES
from ..links import MOST_REDIRECTS
from ..urls import origin_of, resolve, with_session
from .agents import USER_AGENT
from .fetching import Fetcher, FetchFailure
from .replies import SLOW_DOWN, Reply
from .robots import Rules, fetch_rules

# A site that asks for a longer wait than this is left for the next run.
PATIENCE_SECONDS = 45.0

_LONGEST_CRAWL_DELAY = 300.0
_ROBOTS_SECONDS = 20.0
_RETRY_PAUSE = 1.0
_TRIES_WHEN_SLOWED = 3
_GLANCE_SECONDS = 0.5


class Withdrawn(Exception):
    """The site was halted, or given another scope, while a request waited for its turn."""


class Requester:
    """The maker of one site's requests. `covers` says whether a URL, perhaps on another site, belongs to the crawl."""

    def __init__(self, host: Host, fetcher: Fetcher, tally: Counter[str], covers: Callable[[str], bool]) -> None:
        self.host = host
        self._fetcher, self._tally, self._covers = fetcher, tally, covers
        self._rules: dict[str, Rules] = {}

    async def rules_for(self, url: str) -> Rules:
        origin, agent = origin_of(url), self.host.scope.user_agent or USER_AGENT
        rules = self._rules.get(origin)
        if rules is None or not rules.holds_for(agent):
            seconds = min(_ROBOTS_SECONDS, self.host.scope.fetch_timeout)
            rules = await fetch_rules(origin, agent, lambda url: self._fetch(url, seconds, robots=True))
            self._rules[origin] = rules
            self.host.crawl_delay = max(known.delay for known in self._rules.values())
            # Each run reads robots.txt anew. If that always cost a wait too long to sit out, no run would get a page.
            self._pause(self.host.crawl_delay if self.host.crawl_delay <= _LONGEST_CRAWL_DELAY else 0)
        return rules

    async def fetch_page(self, target: Target, rules: Rules) -> Reply:
        """Request a page.

        A redirect that only hands out a session or a cookie is followed here, and all others through the frontier.
        """
        link, seconds = target.link, self.host.scope.fetch_timeout
        validators = {"If-None-Match": target.etag, "If-Modified-Since": target.last_modified}
        headers = {name: value for name, value in validators.items() if value and target.fingerprint}
        maybe_listing = link.listing or link.url.endswith((".xml", ".gz"))
        reply = await self._fetch(link.url, seconds, headers, large=maybe_listing)
        again = with_session(link.url, reply.location)
        if not again and reply.location and await self._comes_back(target, reply):
            again = link.url
        if again and rules.allows(again) and can_wait_for(self.host):
            reply = await self._fetch(again, seconds, headers, large=maybe_listing)
            if again == link.url and reply.location and await self._comes_back(target, reply):
                raise Refusal("redirect-loop", link.url)
        if reply.status >= 500 or reply.status in (408, 429):
            raise FetchFailure(f"http-{reply.status}")
        return reply

    async def _comes_back(self, target: Target, reply: Reply) -> bool:
        """Whether a redirect leads back to its URL with a cookie: at once, or by way of others where that is known."""
        url = target.link.url
        for _ in range(MOST_REDIRECTS):
            url = reply.location and resolve(url, reply.location)
            if url == target.link.url:
                return reply.has_cookies or target.link.bounces
            is_ours = url and (site_of(url) == self.host.site or self._covers(url))
            if not (url and is_ours and target.link.bounces and (await self.rules_for(url)).allows(url)):
                break
            reply = await self._fetch(url, self.host.scope.fetch_timeout)
        return False

    async def _fetch(
        self, url: str, seconds: float, headers: Mapping[str, str] = {}, *, robots: bool = False, large: bool = False
    ) -> Reply:
        """Make a request, and repeat it if the wait is short.

        A passing failure gets a second try, a request to slow down a third, and a time-out none.
        """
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
        raise Withdrawn

    def _pause(self, seconds: float, why: str | None = None) -> None:
        until = time.time() + seconds
        if until > self.host.not_before:
            self.host.not_before = until
            if why and not can_wait_for(self.host):
                self.host.blocked = f"{why}: no request before {iso(from_micros(int(until) * 10**6))}"


def can_wait_for(host: Host) -> bool:
    moment = time.time()
    pace = max(host.scope.delay, host.crawl_delay if host.crawl_delay <= _LONGEST_CRAWL_DELAY else 0)
    return host.retry_at <= moment and host.not_before - moment <= max(PATIENCE_SECONDS, pace)
