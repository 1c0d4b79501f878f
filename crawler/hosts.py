"""How each site stands."""

from datetime import datetime

import msgspec
from msgspec import Struct

from ..schemas.crawling import Host
from ..schemas.timestamps import from_micros
from ..schemas.topics import HOSTS
from ..sinks.view.archive import Archive
from ..sinks.view.counts import site_counts
from ..streams.runners.topics import Topics
from .frontier import Frontier


class HostStatus(Struct, frozen=True):
    """A line of `status --by-host`. `queued` is None where only the cluster's crawlers, or an archive, know it."""

    host: str
    pages: int
    queued: int | None
    last_success: datetime | None
    blocked: str | None


def host_statuses(archive: Archive, topics: Topics) -> list[HostStatus]:
    frontier, stored = Frontier(archive.database), site_counts(archive)
    statuses = {site: HostStatus(site, pages, None, from_micros(newest), None) for site, pages, newest in stored}
    shared = topics.read(HOSTS, start="beginning", follow=False, group=None)
    for host in (*(msgspec.json.decode(value, type=Host) for value in shared if value), *frontier.hosts.values()):
        statuses[host.site] = HostStatus(
            host.site,
            host.pages,
            frontier.queued(host.site) if host.site in frontier.hosts else None,
            from_micros(int(host.last_success) * 10**6) if host.last_success else None,
            host.blocked,
        )
    return sorted(statuses.values(), key=lambda status: (status.blocked is None, status.host))
