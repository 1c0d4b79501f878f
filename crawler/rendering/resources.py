"""Fetching what a rendered page asks for, under the crawler's rules. The browser itself connects to nothing."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ...schemas.crawling import Scope
from ...schemas.errors import Refusal
from ..feeds.listings import MAX_LISTING_BYTES
from ..fetching.agents import USER_AGENT
from ..fetching.fetching import Fetcher
from ..fetching.replies import Reply
from ..fetching.robots import Rules, fetch_rules
from ..links import MOST_REDIRECTS
from ..urls import joined, origin_of

_PARALLEL_REQUESTS = 4
_MOST_ORIGINS = 1000
_CACHE_BYTES = 64 * 1024 * 1024
_CACHE_SECONDS = 600


class Fetched(NamedTuple):
    """A reply, and the address that gave it after any redirects."""

    url: str
    reply: Reply


@dataclass
class _Origin:
    rules: Rules | None = None
    reading_rules: asyncio.Lock = field(default_factory=asyncio.Lock)
    slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_PARALLEL_REQUESTS))
    next_request: float = 0


class Resources:
    """Scripts and data, from any host. Scripts are kept for a while, since a site's pages share them."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._origins: dict[str, _Origin] = {}
        self._scripts: dict[tuple[str, Scope], Fetched] = {}
        self._cached_bytes, self._cached_since = 0, time.monotonic()

    def note_page(self, url: str, rules: Rules) -> None:
        """Remember that the page has just been fetched under these rules, so that its resources wait their turn."""
        if len(self._origins) > _MOST_ORIGINS:
            self._origins.clear()
        origin = self._origins.setdefault(origin_of(url), _Origin())
        origin.rules, origin.next_request = rules, time.monotonic() + rules.delay

    async def script(self, url: str, scope: Scope, headers: Mapping[str, str], deadline: float) -> Fetched:
        if self._cached_bytes > _CACHE_BYTES or time.monotonic() - self._cached_since > _CACHE_SECONDS:
            self._scripts, self._cached_bytes, self._cached_since = {}, 0, time.monotonic()
        fetched = self._scripts.get((url, scope)) or await self.fetch(url, scope, headers, None, deadline)
        if fetched.reply.status == 200 and (url, scope) not in self._scripts:
            self._scripts[url, scope] = fetched
            self._cached_bytes += len(fetched.reply.content)
        return fetched

    async def fetch(
        self, url: str, scope: Scope, headers: Mapping[str, str], posted: bytes | None, deadline: float
    ) -> Fetched:
        """Fetch a resource. Redirects are followed here, so that each hop meets the rules."""
        for _ in range(MOST_REDIRECTS):
            reply = await self._fetch_once(url, scope, headers, posted, deadline)
            if not reply.location:
                return Fetched(url, reply)
            onward = joined(url, reply.location)
            headers = headers if origin_of(onward) == origin_of(url) else {}
            url, posted = onward, posted if reply.status in (307, 308) else None
        raise Refusal("redirect-loop")

    async def _fetch_once(
        self, url: str, scope: Scope, headers: Mapping[str, str], posted: bytes | None, deadline: float
    ) -> Reply:
        async def get(url: str, max_bytes: int, headers: Mapping[str, str] = {}, posted: bytes | None = None) -> Reply:
            seconds = max(0.1, min(scope.fetch_timeout, deadline - time.monotonic()))
            return await self._fetcher.fetch(
                url, scope, max_bytes=max_bytes, seconds=seconds, headers=headers, any_type=True, posted=posted
            )

        if not (name := origin_of(url)):
            raise Refusal("bad-redirect")
        origin, agent = self._origins.setdefault(name, _Origin()), scope.user_agent or USER_AGENT
        async with origin.reading_rules:
            if not (origin.rules and origin.rules.holds_for(agent)):
                origin.rules = await fetch_rules(name, agent, lambda url: get(url, MAX_LISTING_BYTES))
        if not origin.rules.allows(url):
            raise Refusal("robots")
        turn = max(time.monotonic(), origin.next_request)
        if turn > deadline:
            raise Refusal("robots", "its Crawl-delay is too long to wait for")
        origin.next_request = turn + origin.rules.delay
        await asyncio.sleep(turn - time.monotonic())
        async with origin.slots:
            return await get(url, scope.max_page_bytes, headers, posted)
