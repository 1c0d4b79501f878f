"""Giving orders to crawlers: to the one that uses the workspace's frontier, and to the cluster's."""

import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Literal

import msgspec
from filelock import Timeout

from ...schemas.crawling import Forget, Steer
from ...schemas.errors import WebglossError
from ...streams.runners.topics import Topics
from ...streams.storage.storage import Storage
from ..urls import is_on, typed_sites
from .hosts import known_hosts

_PATIENCE_SECONDS = 10.0


def steer(storage: Storage, topics: Topics, action: Literal["pause", "resume", "cancel"], hosts: Sequence[str]) -> bool:
    """Pause, resume or cancel the crawl of `hosts`, as typed. False if the order still waits for a crawler."""
    known = known_hosts(storage.database, topics)
    for typed in hosts:
        sites = typed_sites([typed])
        meant = [host for site, host in known.items() if is_on(site, sites)]
        if not meant and not unread(topics):
            raise WebglossError(f"no crawl has the host {typed!r}: `webgloss crawls` lists them")
        if meant and action != "cancel" and all(host.halted == "cancelled" for host in meant) and not unread(topics):
            raise WebglossError(f"the crawl of {typed} is cancelled: crawl or seed it again to start it")
    return _give(storage, topics, Steer(action, typed_sites(hosts)))


def forget(storage: Storage, topics: Topics, urls: Iterable[str], hosts: Iterable[str]) -> bool:
    """Take URLs, as stored, and hosts, as typed, out of every frontier. False if the order still waits for a crawler.

    Once it is True, no page of theirs is on its way. It waits for other processes, so call it outside a transaction.
    """
    return _give(storage, topics, Forget(frozenset(urls), typed_sites(hosts)))


def unread(topics: Topics) -> int:
    """How many records on `seeds` the cluster's crawlers have not taken yet."""
    return topics.lag().get("crawler", 0)


def _give(storage: Storage, topics: Topics, order: Steer | Forget) -> bool:
    is_obeyed_here = _give_to_workspace(storage, topics, order)
    return _comes_true(topics.order_crawlers(msgspec.json.encode(order))) and is_obeyed_here


def _give_to_workspace(storage: Storage, topics: Topics, order: Steer | Forget) -> bool:
    from ..output import CrawlOutput
    from .orders import frontier_lock, leave, obey_at_rest, waiting

    def obeyed() -> bool:
        with suppress(Timeout), frontier_lock(storage).acquire(timeout=0):
            obey_at_rest(storage, CrawlOutput(topics, storage))
        return order not in waiting(storage)

    leave(storage, order)
    return _comes_true(obeyed)


def _comes_true(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True
