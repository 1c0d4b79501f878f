"""Crawling from the frontier in the workspace."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from filelock import FileLock, Timeout

from ..schemas.crawling import CrawlRequest, Revisit
from ..streams.runners.topics import Topics
from ..streams.storage.lock import WorkspaceBusy
from ..streams.storage.storage import Storage
from .output import CrawlOutput
from .scope import FrontierUpdate, rescope, revisit
from .spider import Crawl, FrontierSpider, run_crawl


def crawl(
    storage: Storage, topics: Topics, requests: Sequence[CrawlRequest], tally: Counter[str], tick: Callable[[], None]
) -> None:
    """The requests share one scope."""
    with _output(storage, topics) as output:
        scope, update = requests[0].scope, FrontierUpdate()
        output.route(scope, [request.link for request in requests], update)
        # The sites that seeds have redirected to, or that --allow-host has let in, take the new options too.
        for host in output.frontier.hosts.values():
            if host.scope.crawl == scope.crawl and not host.seeded:
                rescope(output.frontier, host, scope, update)
        output.frontier.save(update.entries)
        _run(output, tally, tick, scope.crawl, "never")


def recrawl(
    storage: Storage, topics: Topics, order: Revisit, tally: Counter[str], tick: Callable[[], None], *, watch: bool
) -> None:
    with _output(storage, topics) as output:
        for host in list(output.frontier.hosts.values()):
            output.frontier.save(revisit(output.frontier, host, order))
        _run(output, tally, tick, None, "always" if watch else "once")


@contextmanager
def _output(storage: Storage, topics: Topics) -> Iterator[CrawlOutput]:
    """On Kafka a crawl runs beside the sinks, which hold the workspace, so the frontier has a lock of its own."""
    try:
        with FileLock(storage.path / "frontier.lock", timeout=0):
            yield CrawlOutput(topics, storage)
    except Timeout:
        raise WorkspaceBusy(
            f"another crawl is using the frontier in {storage.path}: wait for it, or use another --workspace"
        ) from None


def _run(
    output: CrawlOutput,
    tally: Counter[str],
    tick: Callable[[], None],
    crawl: str | None,
    revisits: Literal["never", "once", "always"],
) -> None:
    async def each_round(spider: FrontierSpider) -> None:
        await asyncio.to_thread(tick)

    run_crawl(Crawl(output, each_round, crawl, revisits, tally))
