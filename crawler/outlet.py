"""Where a crawler's results go."""

import asyncio
from collections.abc import Sequence
from typing import Any

from ..schemas.crawling import Lead, Link, Scope
from ..schemas.topics import SKIPS
from ..schemas.urls import site_of
from ..streams.log import Log
from ..streams.workspace import Workspace
from .frontier import Frontier
from .scope import Changes, add_links


class Outlet:
    """For a crawler that works alone: its frontier is in the workspace, and every site is its own."""

    def __init__(self, workspace: Workspace, frontier: Frontier) -> None:
        self.workspace = workspace
        self.frontier = frontier

    def owns(self, site: str) -> bool:
        return True

    def route(self, scope: Scope, links: Sequence[Link], changes: Changes) -> None:
        add_links(self.frontier, scope, [link for link in links if self.owns(site_of(link.url))], changes)
        changes.leads += [Lead(link, scope) for link in links if not self.owns(site_of(link.url))]

    async def commit(self, changes: Changes) -> None:
        """The records first: a URL counts as done only once its page is safe."""
        await self.publish(changes.messages)
        if self.workspace.kafka:
            # The closing summary counts the skips, and the sinks may be on another machine.
            self.workspace.log.publish(message for message in changes.messages if message.topic == SKIPS)
        self.frontier.save(changes.entries)

    async def publish(self, messages: Sequence[Any]) -> None:
        if not messages:
            return
        topics = self.workspace.topics
        if isinstance(topics, Log):
            topics.publish(messages)
        else:
            await asyncio.to_thread(topics.publish, messages)
