"""robots.txt, by RFC 9309."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Self

from protego import Protego

from ...schemas.crawling import DAY
from ..urls import resolve
from .agents import leading_token, product_token
from .fetching import FetchFailure
from .replies import Reply

_MOST_REDIRECTS = 5
# The RFC asks for at least 500 KiB.
_PARSED_BYTES = 1024 * 1024
_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t]*:?(.*)", re.IGNORECASE | re.MULTILINE)
_US = "us"


@dataclass(frozen=True)
class Rules:
    """A site's robots.txt, for as long as it holds."""

    parser: Protego
    agent: str
    expires_at: float = field(default_factory=lambda: time.time() + DAY)

    @classmethod
    def parse(cls, text: str, agent: str) -> Self:
        """Read a robots.txt. Protego matches agents by their first letters, so it is told which groups are ours."""
        token = product_token(agent)

        def renamed(line: re.Match[str]) -> str:
            is_everyone = line[1].partition("#")[0].split()[:1] == ["*"]
            return "User-agent: " + ("*" if is_everyone else _US if leading_token(line[1]) == token else "other")

        return cls(Protego.parse(_AGENT_LINE.sub(renamed, "\n".join(text.splitlines()))), agent)

    def holds_for(self, agent: str) -> bool:
        return self.agent == agent and time.time() < self.expires_at

    def allows(self, url: str) -> bool:
        return self.parser.can_fetch(url.partition("#")[0], _US)

    @property
    def delay(self) -> float:
        return min(self.parser.crawl_delay(_US) or 0, DAY)


async def fetch_rules(origin: str, agent: str, get: Callable[[str], Awaitable[Reply]]) -> Rules:
    """Fetch a site's robots.txt. A missing file allows everything; a server's error means "not now", and raises."""
    url = f"{origin}/robots.txt"
    for _ in range(_MOST_REDIRECTS + 1):
        reply = await get(url)
        if reply.status >= 500 or reply.status == 429:
            raise FetchFailure("robots-unavailable", f"robots.txt answers {reply.status}")
        if 200 <= reply.status < 300:
            return Rules.parse(reply.content[:_PARSED_BYTES].decode("utf-8-sig", "replace"), agent)
        url = reply.location and resolve(url, reply.location)
        if not url:
            break
    return Rules.parse("", agent)
