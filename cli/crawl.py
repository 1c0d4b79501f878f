"""`crawl` and `recrawl`."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from ..schemas.crawling import CrawlRequest, Revisit, RevisitInterval
from ..schemas.errors import WebglossError
from .options import WorkspaceOptions, model_options, pool_options, workspace_options
from .output import counted, say
from .scope import revisit_option, seed_options

if TYPE_CHECKING:
    from ..pipeline.embedded import Pool
    from ..streams.models.recipes import ModelOverrides
    from ..streams.storage.storage import Workspace

_BLOCKED_SHOWN = 5


@click.command()
@seed_options
@model_options
@pool_options
@workspace_options
def crawl(requests: list[CrawlRequest], overrides: "ModelOverrides", pool: "Pool", where: WorkspaceOptions) -> None:
    """Crawl the seeds' hosts and annotate their pages.

    A seed may be a page, a sitemap or a feed. The same command resumes a crawl that was stopped.
    """
    from ..crawler import local
    from .advice import command_line
    from .intake import intake

    workspace, tally = where.open(create=True), Counter[str]()
    with intake(workspace, overrides, pool, tally) as tick:
        local.crawl(workspace, requests, tally, tick)
    if not _report_hosts(workspace) and not tally["requests"]:
        say(f"Nothing was left to fetch. To look for changes, run: {command_line(workspace, 'recrawl')}")


@click.command(params=[revisit_option])
@click.option("--all", "everything", is_flag=True, help="Fetch every URL, due or not.")
@click.option("--delay", type=click.FloatRange(0, 86400), metavar="SECONDS", help="Replace the remembered delay.")
@click.option("--watch", is_flag=True, help="Keep going until stopped.")
@pool_options
@workspace_options
def recrawl(
    everything: bool,
    watch: bool,
    delay: float | None,
    revisit: tuple[RevisitInterval, ...],
    pool: "Pool",
    where: WorkspaceOptions,
) -> None:
    """Fetch seeds, feeds and what is due, and follow new links."""
    from ..crawler import local
    from ..schemas.topics import HOSTS
    from ..streams.models.recipes import ModelOverrides
    from .intake import intake

    workspace, tally, order = where.open(), Counter[str](), Revisit(everything, revisit, delay)
    crawled_here = workspace.database.value("SELECT count(*) FROM hosts")
    if workspace.kafka and workspace.cluster.count(HOSTS):
        from ..crawler.cluster import order_revisit

        order_revisit(workspace.cluster, order)
        say("The crawler workers have been told to revisit their sites.")
    elif not crawled_here:
        raise WebglossError(f"nothing has been crawled into {workspace.path}: run `webgloss crawl URL` first")
    if crawled_here:
        with intake(workspace, ModelOverrides(), pool, tally) as tick:
            local.recrawl(workspace, order, tally, tick, watch=watch)
        _report_hosts(workspace)


def _report_hosts(workspace: "Workspace") -> bool:
    """Say what is left undone, if anything is."""
    from ..crawler.frontier import Frontier
    from .advice import command_line

    blocked = [host for host in Frontier(workspace.database).hosts.values() if host.blocked]
    for host in blocked[:_BLOCKED_SHOWN]:
        say(f"Blocked   {host.site}: {host.blocked}")
    queued = workspace.database.value("SELECT count(*) FROM targets WHERE state = 'queued'")
    if queued or len(blocked) > _BLOCKED_SHOWN:
        by_host = command_line(workspace, "status --by-host")
        say(f"Queued    {counted(queued, 'URL')}, for a later run or a larger budget (`{by_host}`)")
    return bool(blocked or queued)
