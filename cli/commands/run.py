"""The command `run`."""

import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from ...schemas.crawling import Scope
from ...schemas.errors import WebglossError
from ...schemas.plurals import counted
from ..options import WorkspaceOptions, model_options, pool_options, workspace_options
from ..output import page_counts, progress_bar, say
from ..scope import scope_options
from .bureau import BureauOptions, bureau_options

if TYPE_CHECKING:
    from ...pipeline.watch.project import Project
    from ...pipeline.workspace import Workspace
    from ...streams.models.recipes import ModelOverrides
    from ...streams.runners.jobs import Pool
    from ...streams.runners.killable import KillableProcess

_POLL_SECONDS = 0.5
_ABOVE_THE_FILE = (ParameterSource.COMMANDLINE, ParameterSource.ENVIRONMENT)


@click.command()
@click.option("--once", is_flag=True, help="Do what is due, send the alerts and return.")
@bureau_options
@scope_options
@model_options
@pool_options
@workspace_options
def run(
    once: bool, bureau: BureauOptions, scope: Scope, overrides: "ModelOverrides", pool: "Pool", where: WorkspaceOptions
) -> None:
    """Keep up the watch that webgloss.toml describes.

    It visits each source when it is due, replays after an edit to the taxonomy, sends the alerts, and runs the bureau.
    """
    from ...streams.runners.killable import KillableProcess

    context = click.get_current_context()
    if not (project := context.obj):
        raise WebglossError(
            'there is no webgloss.toml in this folder: write one with taxonomy = ["companies.csv"] and, for each page'
            ' or feed, a line [[source]] and a line url = "https://…"'
        )
    _check(context, project)
    if once:
        return _round(where.open(create=True), project, scope, overrides, pool)
    with bureau.listen() as listener, closing(KillableProcess()) as rounds:
        workspace = where.open(create=True)
        threading.Thread(target=_keep_up, args=(workspace, context, rounds), daemon=True).start()
        return bureau.serve(workspace, listener, scope.max_page_bytes, pool.step_seconds, scope.allow_private)


def _check(context: click.Context, project: "Project") -> None:
    """Raise the mistake in the file that would stop a round, if it has one."""
    from ...pipeline.watch.sending import Address
    from ..project import default_map

    for name, value in default_map(context, project)["run"].items():
        if callable(value) and context.get_parameter_source(name) not in _ABOVE_THE_FILE:
            value()  # it reads a variable
    for alert in project.alerts:
        for written in alert.to:
            Address(alert, written)


def _round(workspace: "Workspace", project: "Project", scope: Scope, overrides: "ModelOverrides", pool: "Pool") -> None:
    from ...pipeline.intake import Intake
    from ...pipeline.watch.rounds import run_round
    from ...pipeline.watch.sources import read_health

    done = run_round(Intake(workspace, overrides, pool, progress_bar), project, scope)
    if done.has_replayed:
        say("Replayed  the stored pages, since the taxonomy or the options were edited")
    if done.visited:
        moment, pages = time.strftime("%Y-%m-%d %H:%M"), page_counts(done.tally)
        say(f"Visited   {counted(len(done.visited), 'source')} at {moment}. Pages: {pages}")
    elif not project.sources:
        say("webgloss.toml has no [[source]] yet.")
    for url, health in read_health(workspace).items():
        if url in done.visited and (words := health.cause or ((trouble := health.trouble()) and trouble.words)):
            say(f"{'Failed' if health.cause else 'Quiet':9} {url}: {words}")
    for subject in done.sent:
        say(f"Sent      {subject}")
    if done.failures:
        raise WebglossError("; ".join(done.failures))


def _keep_up(workspace: "Workspace", context: click.Context, rounds: "KillableProcess") -> None:
    """Start a round whenever one is due or a file was saved. Each takes a process, since a crawler runs only once."""
    from ...pipeline.watch.project import read_project
    from ...pipeline.watch.rounds import NEXT_ROUND, RETRY_SECONDS
    from ...streams.runners.killable import ProcessLost

    project, seen, due = context.obj, None, 0.0
    while True:
        if (stamps := project.stamps()) != seen or time.time() >= due:
            seen, started, due = stamps, time.time(), 0
            try:
                _check(context, edited := read_project())
                project = edited
            except Exception as error:
                say(f"Warning   The watch goes on as it was. {error}")
            try:
                with suppress(ProcessLost):
                    rounds.call(_run_once, context.meta["main"], sys.argv, project)
                due = workspace.storage.settings.get(NEXT_ROUND, float) or 0
            except Exception as error:  # or the bureau would stay up with no watch behind it
                say(f"Warning   A round could not be run, and is tried again: {error}")
            due = due if due > started else time.time() + RETRY_SECONDS
        time.sleep(_POLL_SECONDS)


def _run_once(main: Callable[["Project"], None], arguments: list[str], project: "Project") -> None:
    """Run the user's own command with --once, so that it takes the options that the file has now. It exits."""
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # or Kafka's workers would ignore it while they start
    sys.argv = [*arguments, "--once"]
    main(project)
