"""What a user's erasures cover."""

from collections.abc import Iterable
from datetime import datetime, timedelta

import msgspec

from ...schemas.changes import Erasure
from ...schemas.timestamps import from_micros, now
from ...schemas.topics import CHANGES, ERASURES
from ...schemas.urls import host_names, site_of
from . import removal
from .log import Log

ERASURES_DONE = "erasures-done"
"""A setting: how many of the erasures on Kafka have been carried out in this log."""

# More than the clocks of two machines differ by.
_FUTURE = timedelta(minutes=5)


class Erased:
    """The URLs and hosts of some erasures, each with the time of its last one.

    With `whenever_fetched` they cover every version, which suits an erasure that is carried out at once.
    """

    def __init__(self, erasures: Iterable[Erasure], *, whenever_fetched: bool = False) -> None:
        self.erasures, self._whenever_fetched = list(erasures), whenever_fetched
        in_order = sorted(self.erasures, key=lambda erasure: erasure.at)
        self._urls = {url: erasure.at for erasure in in_order for url in erasure.urls}
        self._hosts = {host: erasure.at for erasure in in_order for host in erasure.hosts}
        self.only_urls = None if self._hosts else list(self._urls)
        """All the URLs, unless there are hosts too."""

    @classmethod
    def read(cls, log: Log) -> "Erased":
        """The erasures that the log has copied from Kafka. The embedded runner keeps none."""
        return cls(msgspec.json.decode(value, type=Erasure) for value in log.events(ERASURES, ""))

    def time_of(self, url: str) -> datetime | None:
        of_hosts = map(self._hosts.get, host_names(site_of(url))) if self._hosts else ()
        return max(filter(None, (self._urls.get(url), *of_hosts)), default=None)

    def covers(self, url: str, fetched_at: datetime) -> bool:
        """Whether a version is erased. One fetched after the erasure is not, unless it is dated in the future."""
        at = self.time_of(url)
        return at is not None and (self._whenever_fetched or not at < fetched_at < now() + _FUTURE)

    def stored(self, log: Log) -> removal.Removal:
        """All that the log holds of the erased pages, except on `current`, where a tombstone and a compaction do it."""
        named = removal.of_urls(log, self.only_urls, lambda url: bool(self.time_of(url)))
        found = {position: url for position, (url, time) in named.items() if self.covers(url, from_micros(time))}
        urls = set(found.values())
        return removal.Removal(set(found), {(CHANGES, url) for url in urls}, urls)
