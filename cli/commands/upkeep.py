"""The commands `retry`, `prune` and `rebuild`."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING

import click

from ...schemas.errors import WebglossError
from ...schemas.topics import CHANGES, CURRENT, REQUEUED, VERSION_TOPICS
from ..options import COUNT, WorkspaceOptions, pool_options, timestamp_option, workspace_options
from ..output import counted, listed, progress_bar, say, show, size

if TYPE_CHECKING:
    from ...pipeline.prune import Plan
    from ...pipeline.workspace import Workspace
    from ...streams.runners.jobs import Pool


@click.command()
@pool_options
@workspace_options
def retry(pool: "Pool", where: WorkspaceOptions) -> None:
    """Send the dead letters through the stages again."""
    from ...pipeline.replay import retry_dead_letters

    workspace = where.open()
    retried = retry_dead_letters(workspace, pool, progress_bar)
    sent = counted(retried.sent, "page")
    if workspace.topics.broker:
        say(f"Requeued {sent}; {counted(max(0, retried.left - retried.sent), 'dead letter')} had no page to send.")
    else:
        say(f"Retried {sent}; {counted(retried.left, 'dead letter')} left.")


@click.command()
@timestamp_option("--before", "Drop the versions that had been replaced by then.")
@click.option("--keep", type=COUNT, metavar="N", help="Drop all but each URL's newest N versions.")
@click.option("--model", "models", multiple=True, metavar="ID", help="Drop this model and its records.")
@click.option("--old-models", is_flag=True, help="Drop every model from before the active one.")
@click.option("--url", "urls", multiple=True, metavar="URL", help="Erase this URL, everywhere.")
@click.option("--host", "hosts", multiple=True, metavar="HOST", help="Erase this host, everywhere.")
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
    from ...pipeline.prune import PruneRequest, carry_out, plan_prune, pruning

    if not (before or keep or models or old_models or urls or hosts):
        raise WebglossError("say what to remove: --before, --keep, --model, --old-models, --url or --host")
    workspace = where.open()
    with pruning(workspace, request := PruneRequest(before, keep, models, old_models, urls, hosts)) as stores:
        if stores and stores.had_leftovers:
            say("Finished a prune that had been stopped.")
        plan = plan_prune(workspace, request)
        if not _announce(workspace, plan):
            return
        if not yes and not sys.stdin.isatty():
            say("Nothing was removed. Add --yes to go ahead.")
        elif yes or click.confirm("Remove them?", err=True):
            if not carry_out(workspace, plan, stores):
                say("A crawler has yet to take the order to forget them, and will when it runs.")
            say("Removed here; the workers do the rest." if workspace.topics.broker and plan.erasure else "Removed.")


def _announce(workspace: "Workspace", plan: "Plan") -> bool:
    (records, total), crawled = plan.records.totals(workspace.log), plan.crawled_sites
    for model, versions in plan.kept_models.items():
        show(f"Model {model} alone covers {counted(versions, 'past version')}, and stays until `replay --all-versions`")
    kafka, erasure = workspace.kafka_settings, plan.erasure
    if not (records or crawled or (kafka and erasure)):
        show("Nothing to remove.")
        return False
    show(f"To remove: {counted(records['pages'], 'version')}, {counted(len(plan.models), 'model')}, {size(total)}")
    show(f"Records: {listed(records.most_common()) or 'none in this workspace'}")
    for name in [*plan.models, *sorted(plan.records.urls)[:10]]:
        show(f"  {name}")
    if crawled:
        show(f"No longer to be crawled: {', '.join(crawled)}")
    if kafka and erasure:
        show(f"On Kafka, to be erased from every view and sink: {', '.join([*erasure.urls, *erasure.hosts])}")
        topics = ", ".join(map(kafka.name, (*VERSION_TOPICS, REQUEUED, CHANGES)))
        show(f"Kafka still holds their records on {topics}, for as long as those topics keep any.")
        show(f"It drops them from {kafka.name(CURRENT)} when it compacts that topic, within about a day.")
    elif kafka:
        show("Kafka still holds these records; a new workspace would get them again.")
    return True


@click.command()
@workspace_options
def rebuild(where: WorkspaceOptions) -> None:
    """Make the view, the RDF store and the index anew from the log."""
    from ...pipeline import prune as pruning
    from ...sinks.view.counts import view_counts

    workspace = where.open()
    pruning.rebuild(workspace)
    say(f"Rebuilt the sinks, with {counted(view_counts(workspace.archive).pages, 'page')}.")
