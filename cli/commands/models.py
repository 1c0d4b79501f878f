"""The commands `replay`, `diff` and `models`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from ...schemas.errors import WebglossError
from ...schemas.plurals import counted
from ...schemas.timestamps import iso
from ..options import COUNT, WorkspaceOptions, json_option, model_options, pool_options, workspace_options
from ..output import progress_bar, say, show, show_json, show_rows

if TYPE_CHECKING:
    from ...pipeline.workspace import Workspace
    from ...streams.models.recipes import ModelOverrides
    from ...streams.runners.jobs import Pool
    from ...streams.stages.comparison import Change
    from ...streams.storage.backlog import Versions

_no_wait_option = click.option("--no-wait", is_flag=True, help="Kafka: return once the workers have been asked.")


@click.command()
@click.option("--all-versions", is_flag=True, help="Past versions too.")
@click.option("--dry-run", is_flag=True, help="Preview the change on a sample, and store nothing.")
@click.option("--sample", type=COUNT, metavar="N", default=100, show_default=True, help="The pages for --dry-run.")
@_no_wait_option
@model_options
@pool_options
@workspace_options
def replay(
    all_versions: bool,
    dry_run: bool,
    sample: int,
    no_wait: bool,
    overrides: "ModelOverrides",
    pool: "Pool",
    where: WorkspaceOptions,
) -> None:
    """Re-annotate from the log with the newest model, and activate it.

    The taxonomy and annotators are read again from their files, so after an edit no option is needed.
    """
    from rich.filesize import decimal

    from ...pipeline.models import check_runnable, newest_recipe, register
    from ...pipeline.replay import preview

    workspace, versions = where.open(), "all" if all_versions else "current"
    recipe = newest_recipe(workspace, overrides)
    check_runnable(recipe.bundle, overrides)
    if dry_run:
        result = preview(workspace.with_view(), recipe.bundle, versions, sample, pool)
        show(f"Model {recipe.bundle.model.id} would replay {counted(result.versions, 'version')}")
        if result.sampled:
            show(f"Estimate: {result.seconds:.1f} s in the stages, and {decimal(result.bytes)} more in the log")
            show(f"In a sample of {result.sampled:,}:")
            _show_totals(result.changes)
        return
    register(workspace, recipe)
    _activate(workspace, recipe.bundle.model.id, versions, pool, wait=not no_wait)


def _activate(workspace: "Workspace", model: str, versions: "Versions", pool: "Pool", *, wait: bool) -> None:
    from ...pipeline.models import request
    from ...pipeline.replay import await_activation
    from ..advice import command_line, warn_of_dominance

    before = workspace.registry().active
    needed = request(workspace, model, versions)
    if needed and workspace.topics.broker:
        say(f"The workers have been asked for model {model}. The view workers activate it when they are done.")
        if not wait:
            return
    letters = await_activation(workspace, model, pool, progress_bar)
    if not needed:
        say(
            f"Nothing to replay: model {model} is active and covers every {'version' if versions == 'all' else 'page'}."
        )
    elif before in (model, None):
        say(f"Model {model} is active.")
    else:
        place = "" if workspace.has_view() else " where `worker sinks` runs"
        diff = command_line(workspace, "diff")
        say(f"Model {model} is active, in place of {before}. See what changed{place}: {diff}")
    if letters:
        say(f"It has {counted(letters, 'dead letter')} (`{command_line(workspace, 'status --skips')}` lists them).")
    if needed and not workspace.topics.broker:
        warn_of_dominance(workspace)


@click.command()
@click.argument("old", required=False)
@click.argument("new", required=False)
@json_option
@workspace_options
def diff(old: str | None, new: str | None, as_json: bool, where: WorkspaceOptions) -> None:
    """Show what a model change did to the current versions.

    NEW defaults to the active model, and OLD to the one before it. --json gives every change, a line each.
    """
    from ...sinks.view.diff import model_changes, not_compared

    workspace = where.open().with_view()
    archive, registry = workspace.archive, workspace.registry()
    old, new = (
        (registry.resolve(old) if old else registry.previous),
        (registry.resolve(new) if new else registry.active),
    )
    if not old or not new:
        say("Only one model has been active, so nothing differs. Edit the taxonomy and run `webgloss replay`.")
        return
    if as_json:
        for change in model_changes(archive, old, new):
            show_json(change)
    else:
        show(f"From model {old} to {new}")
        _show_totals(model_changes(archive, old, new))
    if missing := not_compared(archive, old, new):
        say(f"{counted(missing, 'page')} had no record under one of the models, and went uncompared.")


def _show_totals(changes: Iterable["Change"]) -> None:
    from ...sinks.view.diff import Totals

    totals = Totals.of(changes)
    kinds = ", ".join(f"{totals.kinds[kind]:,} {kind}" for kind in ("added", "removed", "relinked"))
    show(f"{kinds}, on {counted(len(totals.pages), 'page')}")
    for side, sign, counts in (("gained", "+", totals.gained), ("lost", "-", totals.lost)):
        if counts:
            show()
            show(f"{side.capitalize()} most")
        for (iri, label), count in counts.most_common(10):
            example = totals.examples[side, (iri, label)]
            show(f"{sign + format(count, ','):>7}  {label}  {f'<{iri}>' if iri else '(annotator)'}")
            show(f"         {example.before}[{example.text[:200]}]{example.after}")
            show(f"         {example.url}")


@click.command()
@click.option("--rollback", is_flag=True, help="Activate MODEL, by default the one before the active one.")
@click.argument("model", required=False)
@_no_wait_option
@json_option
@pool_options
@workspace_options
def models(
    rollback: bool, model: str | None, no_wait: bool, as_json: bool, pool: "Pool", where: WorkspaceOptions
) -> None:
    """List the models with what differs between them, or roll back."""
    from ...pipeline.replay import rollback_target
    from ...streams.models.lineage import describe_models

    workspace = where.open()
    if model and not rollback:
        raise WebglossError(f"to activate that model, run `webgloss models --rollback {model}`")
    if rollback:
        _activate(workspace, rollback_target(workspace, model), "current", pool, wait=not no_wait)
    else:
        show_rows(
            describe_models(workspace.registry(), workspace.log, has_results=workspace.has_view()),
            as_json,
            ("model", "state", "registered", "records", "what differs from the one above"),
            lambda line: (
                line.model,
                line.state or "",
                iso(line.registered_at.replace(microsecond=0)),
                line.records,
                "; ".join(line.differences),
            ),
            "There is no model yet.",
        )
