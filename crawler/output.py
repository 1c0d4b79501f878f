"""Where a crawler's results go."""

import asyncio
from collections.abc import Sequence

from ..schemas.crawling import CrawlRequest, Link, Scope
from ..schemas.topics import SKIPS
from ..schemas.urls import site_of
from ..streams.runners.topics import Topics
from ..streams.storage.log import Message
from ..streams.storage.storage import Storage
from .frontier.frontier import Frontier
from .frontier.scope import FrontierUpdate, add_links


class CrawlOutput:
    """The topics and the frontier of a crawler that works alone, so that every site is its own."""

    def __init__(self, topics: Topics, storage: Storage) -> None:
        self.topics, self.log = topics, storage.log
        self.frontier = Frontier(storage.database)
        self.storing: set[asyncio.Task[object] | None] = set()
        """The tasks that are halfway through an update."""

    def owns(self, site: str) -> bool:
        return True

    def route(self, scope: Scope, links: Sequence[Link], update: FrontierUpdate) -> None:
        erased = self.topics.erased()
        links = [link for link in links if not erased.standing(link.url)]
        add_links(self.frontier, scope, [link for link in links if self.owns(site_of(link.url))], update)
        update.requests += [CrawlRequest(link, scope) for link in links if not self.owns(site_of(link.url))]

    async def commit(self, update: FrontierUpdate) -> None:
        self.storing.add(task := asyncio.current_task())
        try:
            await self.store(update)
        finally:
            self.storing.discard(task)

    async def store(self, update: FrontierUpdate) -> None:
        """Publish the records and then save the frontier, so that a URL counts as done only once its page is safe."""
        await self.publish(update.messages)
        if skips := [message for message in update.messages if message.topic == SKIPS]:
            self.log.publish(skips)  # the closing summary counts them, and the sinks may be on another machine
        self.frontier.save(update.entries)

    async def forget(self, urls: Sequence[str], sites: Sequence[str]) -> None:
        self.frontier.forget(urls, sites)

    async def publish(self, messages: Sequence[Message]) -> None:
        if messages:
            await asyncio.to_thread(self.topics.publish, messages)
