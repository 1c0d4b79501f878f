"""The commands `crawl`, `recrawl` and `crawls`."""

from typing import TYPE_CHECKING, Any

import click

from ...schemas.crawling import CrawlRequest, Revisit, RevisitInterval
from ...schemas.plurals import counted
from ..options import WorkspaceOptions, json_option, model_options, pool_options, workspace_options
from ..output import say, show_rows
from ..scope import revisit_option, seed_options

if TYPE_CHECKING:
    from ...pipeline.workspace import Workspace
    from ...streams.models.recipes import ModelOverrides
    from ...streams.runners.jobs import Pool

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
    from ..advice import command_line, unerased
    from ..intake import intake, summarise

    workspace = where.open(create=True)
    summarise(workspace, summary := intake(workspace, overrides, pool).crawl(unerased(workspace, requests)))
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
    from ...streams.models.recipes import ModelOverrides
    from ..intake import intake, summarise

    workspace, order = where.open(), Revisit(everything, revisit, delay)
    if summary := intake(workspace, ModelOverrides(), pool).recrawl(order, watch=watch):
        summarise(workspace, summary, names_changes=True)
        _report_hosts(workspace)


@click.command()
@click.option("--pause", multiple=True, metavar="HOST", help="Send it no requests until it is resumed.")
@click.option("--resume", multiple=True, metavar="HOST", help="Go on with a paused host.")
@click.option("--cancel", multiple=True, metavar="HOST", help="Drop its queue and end its revisits. Its pages stay.")
@json_option
@workspace_options
def crawls(as_json: bool, where: WorkspaceOptions, **orders: tuple[str, ...]) -> None:
    """List the crawls with their queues, or steer one host.

    A host without a port stands for all its ports.
    """
    from ...crawler.frontier import steering
    from ...crawler.frontier.hosts import crawl_statuses
    from ...crawler.urls import is_on, typed_sites

    given: dict[Any, tuple[str, ...]] = {action: hosts for action, hosts in orders.items() if hosts}
    if len(given) > 1:
        raise click.UsageError("Give only one of --pause, --resume and --cancel.", click.get_current_context())
    workspace = where.open()
    storage, topics = workspace.storage, workspace.topics
    obeyed = all(steering.steer(storage, topics, action, hosts) for action, hosts in given.items())
    named = typed_sites(host for hosts in given.values() for host in hosts)
    statuses = [each for each in crawl_statuses(storage.database, topics) if not named or is_on(each.host, named)]
    header = ("Crawl", "Host", "State", "Pages", "Queued", "Delay", "Blocked by")
    show_rows(
        statuses, as_json, header, lambda s: (s.crawl, s.host, s.state, s.pages, s.queued, f"{s.delay:g} s", s.blocked)
    )
    if not obeyed:
        say("No crawler has taken the order yet. It is kept, and a crawler that starts obeys it first.")
    elif not given and (unread := steering.unread(topics)):
        say(f"Not listed: {unread:,} seeds, links or orders that wait for `webgloss worker crawler`.")
    elif not statuses:
        say("There is no crawl.")


def _report_hosts(workspace: "Workspace") -> bool:
    """Say what is left undone, if anything is."""
    from ...crawler.frontier.frontier import Frontier
    from ..advice import command_line

    frontier = Frontier(workspace.storage.database)
    blocked = [host for host in frontier.hosts.values() if host.obstacle and not host.halted]
    paused = [host.site for host in frontier.hosts.values() if host.halted == "paused"]
    for site in paused[:_BLOCKED_SHOWN]:
        say(f"Paused    {site}, until: {command_line(workspace, f'crawls --resume {site}')}")
    for host in blocked[:_BLOCKED_SHOWN]:
        say(f"Blocked   {host.site}: {host.obstacle}")
    queued = frontier.all_queued()
    if queued or len(blocked) > _BLOCKED_SHOWN:
        by_host = command_line(workspace, "status --by-host")
        say(f"Queued    {counted(queued, 'URL')}, for a later run or a larger budget (`{by_host}`)")
    return bool(blocked or paused or queued)
