"""What an order does to the frontier, and how it reaches the frontier of a workspace."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from filelock import BaseFileLock, FileLock
from msgspec import structs

from ...schemas.crawling import Forget, Host, Order, Revisit, Steer, Target
from ...schemas.urls import site_of
from ...streams.storage.storage import Storage
from ..output import CrawlOutput
from ..urls import is_on
from .frontier import Frontier
from .scope import FrontierUpdate, revisit

if TYPE_CHECKING:
    from ..spider import FrontierSpider  # Scrapy takes a second to load, and an order at rest needs none of it

_WAITING = "crawler-orders"

logger = logging.getLogger(__name__)


async def obey(order: Order, hosts: Sequence[Host], output: CrawlOutput, spider: "FrontierSpider | None") -> None:
    """Carry out an order on those of `hosts` that it concerns. Doing so twice does no harm."""
    if isinstance(order, Revisit):
        await output.store(FrontierUpdate([entry for host in hosts for entry in revisit(output.frontier, host, order)]))
        return
    urls = dict[str, list[str]]()
    for url in order.urls if isinstance(order, Forget) else ():
        urls.setdefault(site_of(url), []).append(url)
    for host in hosts:
        whole = is_on(host.site, order.hosts)
        if not whole and host.site not in urls:
            continue
        if spider:
            await spider.settle(host.site, abandon=isinstance(order, Forget) or order.action == "cancel")
        if isinstance(order, Steer):
            await output.store(FrontierUpdate(_steer(output.frontier, host, order)))
            if spider:
                logger.warning("The crawl of %s %s.", host.site, f"is {host.halted}" if host.halted else "goes on")
        else:
            await output.forget(urls.get(host.site, ()), [host.site] if whole else ())


def _steer(frontier: Frontier, host: Host, order: Steer) -> list[Target | Host]:
    """The entries that an order changes. A cancelled site keeps its URLs, held, so that a new seed doubles no page."""
    if order.action == "cancel":
        host.halted, host.queued = "cancelled", 0
        queued = (target for target in frontier.targets(host.site) if target.state == "queued")
        return [*(structs.replace(target, state="held") for target in queued), host]
    if host.halted != "cancelled":
        host.halted = "paused" if order.action == "pause" else None
    return [host]


def frontier_lock(storage: Storage) -> BaseFileLock:
    """The lock that a process needs to change the frontier, since a crawl keeps its sites in memory."""
    return FileLock(storage.path / "frontier.lock")


def waiting(storage: Storage) -> list[Steer | Forget]:
    return storage.settings.get(_WAITING, list[Steer | Forget]) or []


def leave(storage: Storage, order: Steer | Forget) -> None:
    """Store an order for whoever holds the frontier's lock, now or next."""
    with storage.database.transaction():
        storage.settings.set(_WAITING, [*waiting(storage), order])


async def obey_waiting(storage: Storage, output: CrawlOutput, spider: "FrontierSpider | None") -> None:
    """Carry out the stored orders. The caller holds the frontier's lock."""
    for order in waiting(storage):
        await obey(order, list(output.frontier.hosts.values()), output, spider)
        with storage.database.transaction():
            storage.settings.set(_WAITING, waiting(storage)[1:])


def obey_at_rest(storage: Storage, output: CrawlOutput) -> None:
    """As `obey_waiting`, where no spider runs. The loop is a private one, since Scrapy takes over the thread's."""
    with closing(asyncio.new_event_loop()) as loop:
        loop.run_until_complete(obey_waiting(storage, output, None))
