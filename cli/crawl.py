"""`crawl` and `recrawl`."""

from typing import TYPE_CHECKING

import click

from ..schemas.crawling import CrawlRequest, Revisit, RevisitInterval
from .options import WorkspaceOptions, model_options, pool_options, workspace_options
from .output import counted, say
from .scope import revisit_option, seed_options

if TYPE_CHECKING:
    from ..pipeline.workspace import Workspace
    from ..streams.models.recipes import ModelOverrides
    from ..streams.runners.jobs import Pool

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
    from .advice import command_line
    from .intake import intake, summarise

    workspace = where.open(create=True)
    summarise(workspace, summary := intake(workspace, overrides, pool).crawl(requests))
    if not _report_hosts(workspace) and not summary.tally["requests"]:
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
    from ..streams.models.recipes import ModelOverrides
    from .intake import intake, summarise

    workspace, order = where.open(), Revisit(everything, revisit, delay)
    if summary := intake(workspace, ModelOverrides(), pool).recrawl(order, watch=watch):
        summarise(workspace, summary)
        _report_hosts(workspace)


def _report_hosts(workspace: "Workspace") -> bool:
    """Say what is left undone, if anything is."""
    from ..crawler.frontier import Frontier
    from .advice import command_line

    frontier = Frontier(workspace.storage.database)
    blocked = [host for host in frontier.hosts.values() if host.blocked]
    for host in blocked[:_BLOCKED_SHOWN]:
        say(f"Blocked   {host.site}: {host.blocked}")
    queued = frontier.all_queued()
    if queued or len(blocked) > _BLOCKED_SHOWN:
        by_host = command_line(workspace, "status --by-host")
        say(f"Queued    {counted(queued, 'URL')}, for a later run or a larger budget (`{by_host}`)")
    return bool(blocked or queued)
