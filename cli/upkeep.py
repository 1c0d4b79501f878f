"""`retry`, `prune` and `rebuild`."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING

import click

from ..schemas.errors import WebglossError
from .options import COUNT, WorkspaceOptions, pool_options, timestamp_option, workspace_options
from .output import counted, listed, progress_bar, say, show, size

if TYPE_CHECKING:
    from ..pipeline.prune import Plan
    from ..pipeline.workspace import Workspace
    from ..streams.runners.jobs import Pool


@click.command()
@pool_options
@workspace_options
def retry(pool: "Pool", where: WorkspaceOptions) -> None:
    """Send the dead letters through the stages again."""
    from ..pipeline.replay import retry_dead_letters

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
    from ..pipeline.prune import PruneRequest, carry_out, plan_prune

    if not (before or keep or models or old_models or urls or hosts):
        raise WebglossError("say what to remove: --before, --keep, --model, --old-models, --url or --host")
    workspace = where.open()
    with workspace.writing():
        plan = plan_prune(workspace, PruneRequest(before, keep, models, old_models, urls, hosts))
        if not _announce(workspace, plan):
            return
        if not yes and not sys.stdin.isatty():
            say("Nothing was removed. Add --yes to go ahead.")
        elif yes or click.confirm("Remove them?", err=True):
            carry_out(workspace, plan)
            say("Removed.")


def _announce(workspace: "Workspace", plan: "Plan") -> bool:
    (records, total), crawled = plan.records.totals(workspace.log), plan.crawled_sites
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
    if kafka := workspace.kafka_settings:
        topics = ", ".join(kafka.name(topic) for topic in dict.fromkeys([*records, "spots", "frontier"]))
        show(f"Kafka still holds these records, on {topics}; a new workspace would get them again.")
    return True


@click.command()
@workspace_options
def rebuild(where: WorkspaceOptions) -> None:
    """Make the view, the RDF store and the index anew from the log."""
    from ..pipeline import prune as pruning
    from ..sinks.view.counts import view_counts

    workspace = where.open()
    with workspace.writing():
        pruning.rebuild(workspace)
    say(f"Rebuilt the sinks, with {counted(view_counts(workspace.archive).pages, 'page')}.")
