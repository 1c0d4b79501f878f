"""robots.txt, by RFC 9309."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from protego import Protego

from ..schemas.crawling import DAY
from .fetching import FetchFailure
from .replies import Reply
from .urls import resolve

_MOST_REDIRECTS = 5
# The RFC asks for at least 500 KiB.
_PARSED_BYTES = 1024 * 1024


@dataclass(frozen=True)
class Rules:
    """A site's robots.txt, for as long as it holds."""

    parser: Protego
    agent: str
    expires_at: float = field(default_factory=lambda: time.time() + DAY)

    def allows(self, url: str) -> bool:
        return self.parser.can_fetch(url, self.agent)

    @property
    def delay(self) -> float:
        return min(self.parser.crawl_delay(self.agent) or 0, DAY)


async def fetch_rules(origin: str, agent: str, get: Callable[[str], Awaitable[Reply]]) -> Rules:
    """A missing file allows everything. A server's error means "not now", and raises."""
    url = f"{origin}/robots.txt"
    for _ in range(_MOST_REDIRECTS + 1):
        reply = await get(url)
        if reply.status >= 500 or reply.status == 429:
            raise FetchFailure("robots-unavailable", f"robots.txt answers {reply.status}")
        if 200 <= reply.status < 300:
            return Rules(Protego.parse(reply.content[:_PARSED_BYTES].decode("utf-8-sig", "replace")), agent)
        url = reply.location and resolve(url, reply.location)
        if not url:
            break
    return Rules(Protego.parse(""), agent)
