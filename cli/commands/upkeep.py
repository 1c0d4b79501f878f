"""The commands `retry`, `prune`, `erasures` and `rebuild`."""

import sys
from collections import Counter
from datetime import datetime
from typing import TYPE_CHECKING

import click

from ...schemas.errors import WebglossError
from ...schemas.plurals import counted
from ...schemas.timestamps import iso
from ...schemas.urls import site_of
from ..options import COUNT, WorkspaceOptions, json_option, pool_options, timestamp_option, workspace_options
from ..output import listed, progress_bar, say, show, show_json, table

if TYPE_CHECKING:
    from ...pipeline.erasing import ErasurePlan
    from ...pipeline.prune import Plan
    from ...pipeline.workspace import Workspace
    from ...streams.runners.jobs import Pool


@click.command()
@pool_options
@workspace_options
def retry(pool: "Pool", where: WorkspaceOptions) -> None:
    """Run the dead letters and the failed annotators again."""
    from ...pipeline.replay import retry_failures

    workspace = where.open().with_view()
    retried = retry_failures(workspace, pool, progress_bar)
    sent = counted(retried.sent, "page")
    if workspace.topics.broker:
        say(f"Requeued {sent}; {counted(retried.unsent, 'dead letter')} had no page to send.")
    else:
        failing = f", and an annotator still fails on {counted(retried.incomplete, 'page')}" * bool(retried.incomplete)
        say(f"Retried {sent}; {counted(retried.dead_letters, 'dead letter')} left{failing}.")


@click.command()
@timestamp_option("--before", "Drop the versions that had been replaced by then.")
@click.option("--keep", type=COUNT, metavar="N", help="Drop all but each URL's newest N versions.")
@click.option("--model", "models", multiple=True, metavar="ID", help="Drop this model and its records.")
@click.option("--old-models", is_flag=True, help="Drop every model from before the active one.")
@click.option("--url", "urls", multiple=True, metavar="URL", help="Erase this URL, and keep it out.")
@click.option("--host", "hosts", multiple=True, metavar="HOST", help="The same for a host and its subdomains.")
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
            say("Removed here; the workers do the rest." if workspace.topics.broker and plan.erasing else "Removed.")


def _announce(workspace: "Workspace", plan: "Plan") -> bool:
    from rich.filesize import decimal

    (records, total), erasing = plan.records.totals(workspace.log), plan.erasing
    for model, versions in plan.kept_models.items():
        show(f"Model {model} alone covers {counted(versions, 'past version')}, and stays until `replay --all-versions`")
    if erasing and erasing.urls and not records:
        show(f"To remove: {counted(len(erasing.urls), 'page')}, of which this workspace has no copy")
    elif records:
        versions, models = counted(records["pages"], "version"), counted(len(plan.models), "model")
        show(f"To remove: {versions}, {models}, {decimal(total)}")
        show(f"Records: {listed(records.most_common())}")
    else:
        show("Nothing to remove.")
    for model in plan.models:
        show(f"  {model}")
    if erasing:
        _announce_erasure(workspace, erasing, plan.records.urls | erasing.urls)
    elif records and workspace.topics.broker:
        show("Kafka still holds these records; a new workspace would get them again.")
    return bool(records or erasing)


def _announce_erasure(workspace: "Workspace", plan: "ErasurePlan", urls: set[str]) -> None:
    for url in sorted(urls)[:10]:
        show(f"  {url}")
    if sites := Counter(filter(None, map(site_of, urls))):
        show(f"URLs by host: {listed(sites.most_common())}")
    if plan.sites:
        show(f"No longer to be crawled: {', '.join(plan.sites)}")
    if plan.quotations.judgments or plan.quotations.parts:
        judgments, parts = len(plan.quotations.judgments), len(plan.quotations.parts)
        show(
            f"Their words go from {counted(parts, 'learned model')}, with the {counted(judgments, 'judgment')} on them"
        )
    named = [*plan.erasure.urls, *(f"{host} with its subdomains" for host in plan.erasure.hosts)]
    show(f"To be kept out until `webgloss erasures --lift`: {', '.join(named)}")
    if workspace.topics.broker:
        hours, keeping = workspace.kafka.time_to_erase()
        if keeping:
            show(f"Kafka cannot drop them from {', '.join(keeping)}: docs/erasing.md says how to move to new topics.")
        else:
            show(f"They leave the broker's files about {hours:,.0f} hours after `worker view` has found them.")


@click.command()
@click.option("--lift", "lifted", multiple=True, metavar="ADDRESS", help="Let this URL or host in again.")
@json_option
@workspace_options
def erasures(lifted: tuple[str, ...], as_json: bool, where: WorkspaceOptions) -> None:
    """List the URLs and hosts that are erased, or lift an order."""
    from ...pipeline.erasing import lift

    workspace = where.open()
    if lifted:
        addresses = ", ".join(sorted({order.address for order in lift(workspace, lifted)}))
        say(f"Lifted the order on {addresses}. What was erased returns only if you crawl or ingest it.")
        return
    orders = {(order.kind, order.address): order for order in workspace.topics.erased(refresh=True).in_force()}.values()
    if as_json:
        for order in orders:
            show_json({order.kind: order.address, "at": order.erasure.at, "standing": order.stands})
    elif orders:
        rows = ((o.address, o.kind, iso(o.erasure.at), "all" if o.stands else "what came before") for o in orders)
        table(("Address", "Kind", "Erased at", "Keeps out"), rows)
    else:
        say("Nothing is erased.")


@click.command()
@workspace_options
def rebuild(where: WorkspaceOptions) -> None:
    """Make the view, the RDF store and the index anew from the log."""
    from ...pipeline import prune as pruning
    from ...sinks.view.counts import view_counts

    workspace = where.open()
    pruning.rebuild(workspace)
    say(f"Rebuilt the sinks, with {counted(view_counts(workspace.archive).pages, 'page')}.")
