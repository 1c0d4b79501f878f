"""Crawling from the frontier in the workspace."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from filelock import FileLock, Timeout

from ..schemas.crawling import CrawlRequest, Revisit
from ..streams.storage.storage import Workspace, WorkspaceBusy
from .frontier import Frontier
from .output import CrawlOutput
from .scope import FrontierUpdate, rescope, revisit
from .spider import Crawl, FrontierSpider, run_crawl


def crawl(
    workspace: Workspace, requests: Sequence[CrawlRequest], tally: Counter[str], tick: Callable[[], None]
) -> None:
    """The requests share one scope."""
    with _output(workspace) as output:
        scope, update = requests[0].scope, FrontierUpdate()
        output.route(scope, [request.link for request in requests], update)
        # The sites that seeds have redirected to, or that --allow-host has let in, take the new options too.
        for host in output.frontier.hosts.values():
            if host.scope.crawl == scope.crawl and not host.seeded:
                rescope(output.frontier, host, scope, update)
        output.frontier.save(update.entries)
        _run(output, tally, tick, scope.crawl, "never")


def recrawl(
    workspace: Workspace, order: Revisit, tally: Counter[str], tick: Callable[[], None], *, watch: bool
) -> None:
    with _output(workspace) as output:
        for host in list(output.frontier.hosts.values()):
            output.frontier.save(revisit(output.frontier, host, order))
        _run(output, tally, tick, None, "always" if watch else "once")


@contextmanager
def _output(workspace: Workspace) -> Iterator[CrawlOutput]:
    """On Kafka a crawl runs beside the sinks, which hold the workspace, so the frontier has a lock of its own."""
    try:
        with FileLock(workspace.path / "frontier.lock", timeout=0):
            yield CrawlOutput(workspace, Frontier(workspace.database))
    except Timeout:
        raise WorkspaceBusy(
            f"another crawl is using the frontier in {workspace.path}: wait for it, or use another --workspace"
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
