"""Crawling from the frontier in the workspace."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from filelock import FileLock, Timeout

from ..schemas.crawling import Lead, Revisit
from ..streams.workspace import Workspace, WorkspaceBusy
from .frontier import Frontier
from .outlet import Outlet
from .scope import Changes, rescope, revisit
from .spider import Crawl, FrontierSpider, run_crawl


def crawl(workspace: Workspace, leads: Sequence[Lead], tally: Counter[str], tick: Callable[[], None]) -> None:
    """The leads share one scope."""
    with _outlet(workspace) as outlet:
        scope, changes = leads[0].scope, Changes()
        outlet.route(scope, [lead.link for lead in leads], changes)
        # The sites that seeds have redirected to, or that --allow-host has let in, take the new options too.
        for host in outlet.frontier.hosts.values():
            if host.scope.crawl == scope.crawl and not host.seeded:
                rescope(outlet.frontier, host, scope, changes)
        outlet.frontier.save(changes.entries)
        _run(outlet, tally, tick, scope.crawl, "never")


def recrawl(
    workspace: Workspace, order: Revisit, tally: Counter[str], tick: Callable[[], None], *, watch: bool
) -> None:
    with _outlet(workspace) as outlet:
        for host in list(outlet.frontier.hosts.values()):
            outlet.frontier.save(revisit(outlet.frontier, host, order))
        _run(outlet, tally, tick, None, "always" if watch else "once")


@contextmanager
def _outlet(workspace: Workspace) -> Iterator[Outlet]:
    """On Kafka a crawl runs beside the sinks, which hold the workspace, so the frontier has a lock of its own."""
    try:
        with FileLock(workspace.path / "frontier.lock", timeout=0):
            yield Outlet(workspace, Frontier(workspace.database))
    except Timeout:
        raise WorkspaceBusy(
            f"another crawl is using the frontier in {workspace.path}: wait for it, or use another --workspace"
        ) from None


def _run(
    outlet: Outlet,
    tally: Counter[str],
    tick: Callable[[], None],
    crawl: str | None,
    revisits: Literal["never", "once", "always"],
) -> None:
    async def each_round(spider: FrontierSpider) -> None:
        await asyncio.to_thread(tick)

    run_crawl(Crawl(outlet, each_round, crawl, revisits, tally))
