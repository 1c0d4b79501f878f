"""What a sitemap or a feed lists."""

from contextlib import suppress
from typing import NamedTuple

from ...schemas.crawling import HOUR, FeedEntry
from ...schemas.errors import Refusal, WebglossError
from ...schemas.timestamps import parse_timestamp

_AHEAD_OF_UTC = 14 * HOUR


class Entry(NamedTuple):
    """An address in a sitemap or a feed. Only a feed's has an `entry`."""

    href: str
    is_listing: bool = False
    modified: str | None = None
    entry: FeedEntry | None = None

    def modified_at(self, now: float) -> float | None:
        """When the page was last changed. A bare date counts as the latest time of that day which has come."""
        with suppress(WebglossError):
            first, last = (parse_timestamp(self.modified or "", end_of_day=end).timestamp() for end in (False, True))
            return min(last, now) if first < last and first < now + _AHEAD_OF_UTC else first
        return None


class Listing(NamedTuple):
    """The entries that could be read. `damage` says so if there were more."""

    entries: list[Entry]
    damage: Refusal | None = None
