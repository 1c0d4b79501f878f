"""The Scrapy spider. It takes its requests from our frontier, since Scrapy's own queue does not survive kill -9."""

import asyncio
import logging
import signal
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess

from ..schemas.crawling import Host, Target
from .fetching.fetching import SCRAPY_SETTINGS, Fetcher
from .fetching.requester import can_wait_for
from .output import CrawlOutput
from .tools import Tools
from .visitor import Visitor

_MOST_SITES_AT_ONCE = 1000
_ROUND_SECONDS = 0.25


@dataclass
class Crawl:
    """One run. `crawl` limits it to one crawl's sites and entries; `each_round` is awaited a few times a second."""

    output: CrawlOutput
    each_round: Callable[["FrontierSpider"], Awaitable[None]]
    crawl: str | None = None
    revisit: Literal["never", "once", "always"] = "never"
    tally: Counter[str] = field(default_factory=Counter)
    error: BaseException | None = None


class FrontierSpider(Spider):
    """The spider, which keeps a visitor at work on each site that has something due."""

    name = "webgloss"

    def __init__(self, job: Crawl) -> None:
        super().__init__()
        self.job = job
        self.stopping = False
        self.ready = True
        """False while there are orders to read before the first request."""
        self._frontier = job.output.frontier
        self._started_at = time.time()
        self._visitors: dict[str, Visitor] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._new_in_hand = Counter[str]()

    async def start(self) -> AsyncIterator[Any]:
        self._tools = Tools(Fetcher(self.crawler))
        try:
            await self._run()
        except BaseException as error:  # Scrapy would only log it
            self.job.error = error
            await self.drop_sites()
        await self._tools.close()
        if self.job.error:
            _reactor().crash()  # an orderly close would wait for every download in hand
        return
        yield

    async def drop_sites(self) -> None:
        """Abandon the requests in hand. The frontier still has them as unfinished."""
        tasks, self._tasks, self._visitors = list(self._tasks.values()), {}, {}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def settle(self, site: str, *, abandon: bool) -> None:
        """Return at a moment when nothing of the site is half stored. Its request in hand goes on, or is abandoned."""
        while (task := self._tasks.get(site)) and task in self.job.output.storing:
            await asyncio.sleep(0.005)
        if abandon:
            self._visitors.pop(site, None)
        if abandon and task and not task.done():
            self._tasks.pop(site).cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def _run(self) -> None:
        next_search = 0.0
        while True:
            await self.job.each_round(self)
            if self.job.error:
                raise self.job.error
            for site in [site for site, task in self._tasks.items() if task.done()]:
                self._tasks.pop(site).result()
            if (started := time.monotonic()) >= next_search or (not self._tasks and self.job.revisit != "always"):
                self._start_sites()
                next_search = started + 10 * (time.monotonic() - started)
            if self._tasks:
                await asyncio.wait(self._tasks.values(), timeout=_ROUND_SECONDS, return_when=asyncio.FIRST_EXCEPTION)
            elif (self.job.revisit == "always" or self._awaits_resume()) and not self.stopping:
                await asyncio.sleep(_ROUND_SECONDS)
            else:
                return

    def _awaits_resume(self) -> bool:
        """Whether a site with work left was paused during this run. One that was paused before it is left out."""
        return any(visitor.host.halted == "paused" and self._next(visitor.host) for visitor in self._visitors.values())

    def _start_sites(self) -> None:
        for host in list(self._frontier.hosts.values()) if self.ready else ():
            ours = not host.halted and self.job.output.owns(host.site)
            if ours and host.site not in self._tasks and len(self._tasks) < _MOST_SITES_AT_ONCE and self._next(host):
                self._tasks[host.site] = asyncio.create_task(self._work_on(host))

    async def _work_on(self, host: Host) -> None:
        visitor = self._visitors.get(host.site) or Visitor(host, self._tools, self.job.output, self.job.tally)
        self._visitors[host.site] = visitor
        while not host.halted and (target := self._next(host)):
            crawl, is_new = host.scope.crawl, not target.counted
            self._new_in_hand[crawl] += is_new
            try:
                await visitor.visit(target, self._until())
            finally:
                self._new_in_hand[crawl] -= is_new
            await asyncio.sleep(0)  # a run of disallowed URLs awaits nothing else

    def _until(self) -> float:
        """The time by which a URL must be due.

        A run that ends by itself goes by its start, so it tries nothing twice.
        """
        return time.time() if self.job.revisit == "always" else self._started_at

    def _next(self, host: Host) -> Target | None:
        until = self._until()
        if self.stopping or not can_wait_for(host) or host.retry_at > until:
            return None
        is_ours = self.job.crawl in (None, crawl := host.scope.crawl)
        if is_ours and self.job.revisit != "never" and (due := self._frontier.next_due(host.site, until)):
            return due
        if is_ours and self._frontier.has_budget(host, self._new_in_hand[crawl]):
            return self._frontier.next_new(host.site, until)
        return self._frontier.next_listed(host, until)


def run_crawl(job: Crawl) -> None:
    """Run the spider to its end. A process can do so only once, since Twisted's reactor cannot be restarted."""
    logging.getLogger().addHandler(logging.NullHandler())
    process = AsyncCrawlerProcess(SCRAPY_SETTINGS)
    started = process.crawl(FrontierSpider, job)

    def interrupt(*_: object) -> None:
        # Twisted would swallow a KeyboardInterrupt raised in the middle of one of its callbacks.
        job.error = KeyboardInterrupt()

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        process.start(install_signal_handlers=False)
    finally:
        if signal.getsignal(signal.SIGINT) is interrupt:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        _reactor().getThreadPool().stop()
    if job.error:
        raise job.error
    started.result()


def _reactor() -> Any:
    from twisted.internet import reactor  # importing it earlier would install the wrong kind

    return reactor
