"""`retry`, `prune` and `rebuild`."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING

import click

from ..schemas.errors import WebglossError
from .options import COUNT, WorkspaceOptions, pool_options, timestamp_option, workspace_options
from .output import counted, listed, progress_bar, say, show, size

if TYPE_CHECKING:
    from ..pipeline.embedded import Pool
    from ..pipeline.prune import Plan
    from ..streams.storage.storage import Workspace


@click.command()
@pool_options
@workspace_options
def retry(pool: "Pool", where: WorkspaceOptions) -> None:
    """Send the dead letters through the stages again."""
    from ..pipeline.replay import retry_dead_letters
    from ..streams.storage.backlog import dead_letters
    from .intake import finish_upgrade

    workspace = where.open()
    registry = workspace.registry()
    if not workspace.kafka and registry.active and (spec := registry.spec(registry.active)) != spec.upgraded():
        with workspace.writing():
            finish_upgrade(workspace, pool)
    with progress_bar("Retrying") as report:
        sent = retry_dead_letters(workspace, pool, report)
    left = len(dead_letters(workspace.log, workspace.registry().active))
    if workspace.kafka:
        say(f"Requeued {counted(sent, 'page')}; {counted(max(0, left - sent), 'dead letter')} had no page to send.")
    else:
        say(f"Retried {counted(sent, 'page')}; {counted(left, 'dead letter')} left.")


@click.command()
@timestamp_option("--before", "Drop the versions that had been replaced by then.")
@click.option("--keep", type=COUNT, metavar="N", help="Drop all but each URL's newest N versions.")
@click.option("--model", "models", multiple=True, metavar="ID", help="Drop this model and its records.")
@click.option("--old-models", is_flag=True, help="Drop every model from before the active one.")
@click.option("--url", "urls", multiple=True, metavar="URL", help="Erase every trace of this URL.")
@click.option("--host", "hosts", multiple=True, metavar="HOST", help="Erase every trace of this host.")
@click.option("--yes", is_flag=True, help="Do not ask.")
@workspace_options
def prune(
    before: datetime | None,
    keep: int | None,
    models: tuple[str, ...],
    old_models: bool,
    urls: tuple[str, ...],
    hosts: tuple[str, ...],
    yes: bool,
    where: WorkspaceOptions,
) -> None:
    """Drop old versions or models, or erase a URL or a host.

    It says first what it will remove, and then asks.
    """
    from ..crawler.frontier import Frontier
    from ..crawler.seeds import stored_url
    from ..crawler.urls import normalise
    from ..pipeline import prune as pruning
    from ..schemas.urls import site_of

    if not (before or keep or models or old_models or urls or hosts):
        raise WebglossError("say what to remove: --before, --keep, --model, --old-models, --url or --host")
    workspace, plan = where.open(), pruning.Plan()
    typed = [host if "://" in host else f"http://{host}" for host in hosts]
    # An archive may state a host as it is typed. The crawler spells it in ASCII.
    sites = {site_of(spelling) for url in typed for spelling in (url, normalise(url)) if spelling}
    if "" in sites or "" in urls:
        raise WebglossError("--host or --url is empty: name what to erase")
    addresses = {stored_url(workspace.log, url) for url in urls}
    with workspace.writing():
        registry = workspace.registry()
        if before or keep:
            pruning.plan_old_versions(workspace, plan, before, keep or 1)
        if addresses or sites:
            pruning.plan_erasure(workspace, plan, addresses, sites)
        unused = [model for model in registry.models if old_models and model not in (*registry.wanted, registry.newest)]
        pruning.plan_models(workspace, plan, list(dict.fromkeys([*map(registry.resolve, models), *unused])))
        frontier = Frontier(workspace.database)
        crawled = [site for site in frontier.hosts if pruning.is_on(f"http://{site}", sites)]
        if not _announce(workspace, plan, crawled):
            return
        if not yes and not sys.stdin.isatty():
            say("Nothing was removed. Add --yes to go ahead.")
        elif yes or click.confirm("Remove them?", err=True):
            frontier.forget(addresses, crawled)
            pruning.carry_out(workspace, plan)
            say("Removed.")


def _announce(workspace: "Workspace", plan: "Plan", crawled: list[str]) -> bool:
    records, total = plan.totals(workspace)
    for model, versions in plan.kept_models.items():
        show(f"Model {model} alone covers {counted(versions, 'past version')}, and stays until `replay --all-versions`")
    if not (records or crawled):
        show("Nothing to remove.")
        return False
    show(f"To remove: {counted(records['pages'], 'version')}, {counted(len(plan.models), 'model')}, {size(total)}")
    show(f"Records: {listed(records.most_common()) or 'none'}")
    for name in [*plan.models, *sorted(plan.urls)[:10]]:
        show(f"  {name}")
    if crawled:
        show(f"No longer to be crawled: {', '.join(crawled)}")
    if workspace.kafka:
        topics = ", ".join(workspace.kafka.name(topic) for topic in dict.fromkeys([*records, "spots", "frontier"]))
        show(f"Kafka still holds these records, on {topics}; a new workspace would get them again.")
    return True


@click.command()
@workspace_options
def rebuild(where: WorkspaceOptions) -> None:
    """Make the view, the RDF store and the index anew from the log."""
    from ..pipeline import prune as pruning

    workspace = where.open()
    with workspace.writing():
        pruning.rebuild(workspace)
    say(f"Rebuilt the sinks, with {counted(workspace.database.value('SELECT count(*) FROM view'), 'page')}.")
