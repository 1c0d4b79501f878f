"""How each site stands."""

from datetime import datetime

import msgspec
from msgspec import Struct

from ..schemas.crawling import Host
from ..schemas.timestamps import from_micros
from ..schemas.topics import HOSTS
from ..streams.storage.storage import Workspace
from .frontier import Frontier


class HostStatus(Struct, frozen=True):
    """`queued` is None for a site that only the cluster's crawlers, or an archive, know."""

    host: str
    pages: int
    queued: int | None
    last_success: datetime | None
    blocked: str | None


def host_statuses(workspace: Workspace) -> list[HostStatus]:
    frontier = Frontier(workspace.database)
    rows = workspace.database.execute("SELECT site, count(*), max(fetched_at) FROM view WHERE site != '' GROUP BY site")
    statuses = {site: HostStatus(site, pages, None, from_micros(newest), None) for site, pages, newest in rows}
    shared = workspace.cluster.read(HOSTS, start="beginning", follow=False, group=None) if workspace.kafka else ()
    for host in (*(msgspec.json.decode(value, type=Host) for value in shared if value), *frontier.hosts.values()):
        statuses[host.site] = HostStatus(
            host.site,
            host.pages,
            frontier.queued(host.site) if host.site in frontier.hosts else None,
            from_micros(int(host.last_success) * 10**6) if host.last_success else None,
            host.blocked,
        )
    return sorted(statuses.values(), key=lambda status: (status.blocked is None, status.host))
