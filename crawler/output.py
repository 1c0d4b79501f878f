"""Where a crawler's results go."""

import asyncio
from collections.abc import Sequence
from typing import Any

from ..schemas.crawling import CrawlRequest, Link, Scope
from ..schemas.topics import SKIPS
from ..schemas.urls import site_of
from ..streams.storage.log import Log
from ..streams.storage.storage import Workspace
from .frontier import Frontier
from .scope import FrontierUpdate, add_links


class CrawlOutput:
    """For a crawler that works alone: its frontier is in the workspace, and every site is its own."""

    def __init__(self, workspace: Workspace, frontier: Frontier) -> None:
        self.workspace = workspace
        self.frontier = frontier

    def owns(self, site: str) -> bool:
        return True

    def route(self, scope: Scope, links: Sequence[Link], update: FrontierUpdate) -> None:
        add_links(self.frontier, scope, [link for link in links if self.owns(site_of(link.url))], update)
        update.requests += [CrawlRequest(link, scope) for link in links if not self.owns(site_of(link.url))]

    async def commit(self, update: FrontierUpdate) -> None:
        """The records first: a URL counts as done only once its page is safe."""
        await self.publish(update.messages)
        if self.workspace.kafka:
            # The closing summary counts the skips, and the sinks may be on another machine.
            self.workspace.log.publish(message for message in update.messages if message.topic == SKIPS)
        self.frontier.save(update.entries)

    async def publish(self, messages: Sequence[Any]) -> None:
        if not messages:
            return
        topics = self.workspace.topics
        if isinstance(topics, Log):
            topics.publish(messages)
        else:
            await asyncio.to_thread(topics.publish, messages)
