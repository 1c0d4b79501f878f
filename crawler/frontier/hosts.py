"""How each site stands."""

from contextlib import suppress
from datetime import datetime
from itertools import chain
from typing import Literal

import msgspec
from msgspec import Struct, structs

from ...schemas.crawling import Host
from ...schemas.timestamps import from_micros
from ...schemas.topics import HOSTS
from ...sinks.view.archive import Archive
from ...sinks.view.lookups import site_counts
from ...streams.runners.topics import Topics
from ...streams.storage.database import Database
from .frontier import Frontier

_HOSTS_PER_READ = 10_000


class HostStatus(Struct, frozen=True):
    """A line of `status --by-host`. `queued` is None for a site that no crawler has counted."""

    host: str
    pages: int
    queued: int | None
    last_success: datetime | None
    blocked: str | None


class CrawlStatus(Struct, frozen=True):
    """A line of `crawls`: a site, and the crawl that it belongs to."""

    crawl: str
    host: str
    state: Literal["active", "idle", "blocked", "paused", "cancelled"]
    pages: int
    queued: int | None
    delay: float
    blocked: str | None


def known_hosts(database: Database, topics: Topics) -> dict[str, Host]:
    """The sites of the cluster's crawlers and of the workspace's own frontier, with their queues."""
    frontier, hosts = Frontier(database), dict[str, Host]()
    for message in chain.from_iterable(topics.batches(HOSTS, follow=False, group=None, size=_HOSTS_PER_READ)):
        if not message.value:
            hosts.pop(message.key or "", None)
        with suppress(msgspec.MsgspecError, ValueError):  # a crawler files the dead letter
            host = msgspec.json.decode(message.value, type=Host)
            hosts[host.site] = host
    return hosts | {site: structs.replace(host, queued=frontier.queued(site)) for site, host in frontier.hosts.items()}


def host_statuses(archive: Archive, topics: Topics) -> list[HostStatus]:
    stored = site_counts(archive)
    statuses = {site: HostStatus(site, pages, None, from_micros(newest), None) for site, pages, newest in stored}
    for host in known_hosts(archive.database, topics).values():
        last_success = from_micros(int(host.last_success) * 10**6) if host.last_success else None
        statuses[host.site] = HostStatus(host.site, host.pages, host.queued, last_success, host.halted or host.obstacle)
    return sorted(statuses.values(), key=lambda status: (status.blocked is None, status.host))


def crawl_statuses(database: Database, topics: Topics) -> list[CrawlStatus]:
    return [
        CrawlStatus(
            host.scope.crawl,
            host.site,
            host.halted or ("blocked" if host.blocked else "idle" if host.queued == 0 else "active"),
            host.pages,
            host.queued,
            host.scope.delay,
            host.obstacle,
        )
        for host in sorted(known_hosts(database, topics).values(), key=lambda host: (host.scope.crawl, host.site))
    ]
