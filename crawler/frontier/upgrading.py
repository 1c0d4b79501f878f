"""The part of an upgrade that fills in what the frontier of workspace format 1 lacks."""

import time
from contextlib import suppress

from ...document.parsing import parse
from ...schemas.crawling import Host, Target
from ...schemas.errors import Refusal
from ...schemas.topics import PAGES
from ...streams.storage.log import Log, Version
from ...streams.storage.outcomes import END_OF_TIME
from ...streams.storage.pages import fetched_before
from ...streams.storage.storage import Storage
from .frontier import Frontier
from .scope import is_wanted
from .signatures import signature


def upgrade_frontier(storage: Storage) -> None:
    frontier = Frontier(storage.database)
    for host in list(frontier.hosts.values()):
        _split_delay(host)
        frontier.save([host, *(target for target in frontier.targets(host.site) if _mend(target, host, storage.log))])


def _split_delay(host: Host) -> None:
    """Format 1 kept our own delay in `not_before`, where no new delay could shorten it."""
    moment = time.time()
    if not host.last_request and moment < host.not_before <= moment + host.scope.delay:
        host.last_request = host.not_before - host.scope.delay
        host.not_before = host.last_request + host.crawl_delay


def _mend(target: Target, host: Host, log: Log) -> bool:
    """Queue a link to a type that format 1 did not read, and sign a stored page. False if there was nothing to do."""
    url = target.link.url
    if target.state == "held" and not target.visited_at and is_wanted(host, target):
        target.state, target.due = "queued", 0
        return True
    if target.fingerprint and target.head is None and (fetched_at := fetched_before(log, Version(url, END_OF_TIME))):
        with suppress(Refusal):
            found = signature(parse(log.record(PAGES, Version(url, fetched_at))))
            target.head, target.sketch = found.head, found.sketch
            return True
    return False
