"""Crawling from the frontier in the workspace."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal

from filelock import Timeout

from ..schemas.crawling import WATCHED, CrawlRequest, Revisit
from ..streams.runners.topics import Topics
from ..streams.storage.lock import WorkspaceBusy
from ..streams.storage.storage import Storage
from .frontier.orders import frontier_lock, obey_at_rest, obey_waiting
from .frontier.scope import FrontierUpdate, rescope, revisit
from .frontier.watching import start_round
from .output import CrawlOutput
from .rendering.browser import find_browser
from .spider import Crawl, FrontierSpider, run_crawl


def crawl(
    storage: Storage, topics: Topics, requests: Sequence[CrawlRequest], tally: Counter[str], tick: Callable[[], None]
) -> None:
    """Add the requests, which share one scope, to the frontier, and crawl until nothing of theirs is due."""
    if requests[0].scope.render != "never":
        find_browser()
    with _output(storage, topics) as output:
        scope, update = requests[0].scope, FrontierUpdate()
        output.route(scope, [request.link for request in requests], update)
        # The sites that seeds have redirected to, or that --allow-host has let in, take the new options too.
        for host in output.frontier.hosts.values():
            if host.scope.crawl == scope.crawl and not host.seeded:
                rescope(output.frontier, host, scope, update)
        output.frontier.save(update.entries)
        _run(storage, output, tally, tick, scope.crawl, "never")


def recrawl(
    storage: Storage, topics: Topics, order: Revisit, tally: Counter[str], tick: Callable[[], None], *, watch: bool
) -> None:
    with _output(storage, topics) as output:
        for host in list(output.frontier.hosts.values()):
            output.frontier.save(revisit(output.frontier, host, order))
        _run(storage, output, tally, tick, None, "always" if watch else "once")


def watch(
    storage: Storage,
    topics: Topics,
    sources: Mapping[str, CrawlRequest],
    due: Collection[str],
    tally: Counter[str],
    tick: Callable[[], None],
) -> None:
    """Crawl one round of a watch. `sources` are by URL, and `due` has some of those."""
    with _output(storage, topics) as output:
        with storage.database.transaction():
            start_round(output, sources, due)
        _run(storage, output, tally, tick, WATCHED, "once")


@contextmanager
def _output(storage: Storage, topics: Topics) -> Iterator[CrawlOutput]:
    """Hold the frontier. It has a lock of its own, since on Kafka a crawl runs beside the sinks."""
    try:
        with frontier_lock(storage).acquire(timeout=1):
            output = CrawlOutput(topics, storage)
            obey_at_rest(storage, output)
            yield output
    except Timeout:
        raise WorkspaceBusy(
            f"another crawl is using the frontier in {storage.path}: wait for it, or use another --workspace"
        ) from None


def _run(
    storage: Storage,
    output: CrawlOutput,
    tally: Counter[str],
    tick: Callable[[], None],
    crawl: str | None,
    revisits: Literal["never", "once", "always"],
) -> None:
    async def each_round(spider: FrontierSpider) -> None:
        await obey_waiting(storage, output, spider)
        await asyncio.to_thread(output.topics.erased, refresh=True)
        await asyncio.to_thread(tick)

    run_crawl(Crawl(output, each_round, crawl, revisits, tally))
