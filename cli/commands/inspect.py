"""The commands `status`, `tail` and `history`."""

import sys
from contextlib import closing
from operator import attrgetter
from typing import TYPE_CHECKING

import click

from ...schemas.errors import WebglossError
from ...schemas.plurals import counted
from ...schemas.timestamps import iso
from ...schemas.topics import RECORD_TYPES
from ..options import WorkspaceOptions, json_option, workspace_options
from ..output import data_output, listed, say, show, show_json, show_rows, table, view_counts
from .changes import entities_line

if TYPE_CHECKING:
    from ...pipeline.status import Status

_LAST_RECORDS = 10


@click.command()
@click.option("--by-host", is_flag=True, help="Pages, last success and what blocks each host.")
@click.option("--skips", is_flag=True, help="Each skipped page and dead letter, with its cause.")
@json_option
@workspace_options
def status(by_host: bool, skips: bool, as_json: bool, where: WorkspaceOptions) -> None:
    """Show counts by stage, lag, and skips by reason."""
    from ...crawler.frontier.hosts import host_statuses
    from ...pipeline.status import dropped_pages, read_status
    from ..advice import notice_edits

    workspace = where.open()
    if by_host:
        show_rows(
            host_statuses(workspace.archive, workspace.topics),
            as_json,
            ("host", "pages", "queued", "last success", "blocked by"),
            lambda h: (h.host, h.pages, h.queued, iso(h.last_success) if h.last_success else "never", h.blocked),
            "There is no host yet.",
        )
    elif skips:
        header = ("reason", "stage", "url", "detail")
        show_rows(dropped_pages(workspace), as_json, header, attrgetter(*header), "This workspace knows of no skip.")
        if not workspace.has_view():
            say("Those of the workers are listed where `worker sinks` runs, and by `webgloss tail skips`.")
    elif as_json:
        show_json(read_status(workspace))
    else:
        _show_status(read_status(workspace))
        notice_edits(workspace)


def _show_status(status: "Status") -> None:
    stored = current = "unknown: no `worker sinks` has written to this workspace"
    if status.current is not None:
        stored = f"{counted(status.urls or 0, 'URL')}, {counted(status.versions or 0, 'version')}"
        current = view_counts(status.current, status.mentions or 0, status.reviews or 0)
    rows = [
        ("Runner", f"Kafka at {status.broker}" if status.broker else "embedded"),
        ("Model", status.model or "none yet"),
        ("Stored", stored),
        ("Current", current),
        ("Records", listed(status.topics.items())),
        ("Lag", listed(status.lag.items())),
        ("Dead letters", "unknown" if status.dead_letters is None else f"{status.dead_letters:,}"),
        ("Skips", listed(status.skips.items()) or ("unknown" if status.current is None else "none")),
    ]
    if replay := status.replay:
        left = "an unknown number of versions" if replay.remaining is None else counted(replay.remaining, "version")
        rows.insert(2, ("Replay", f"to {replay.model}, {left} to go{'; stopped' * replay.is_stopped}"))
    if status.workers is not None:
        rows.append(("Workers", listed((role, live) for role, live in status.workers.items() if live) or "none"))
        if idle := [role for role, live in status.workers.items() if not live]:
            rows.append(("No live worker", ", ".join(idle)))
    rows += [("Problem", problem) for problem in status.problems]
    rows += [("Annotator", f"{cause} ({counted(pages, 'page')})") for cause, pages in status.annotator_failures.items()]
    table(("", ""), rows)


@click.command()
@click.argument("topic", type=click.Choice(list(RECORD_TYPES)), metavar="TOPIC")
@click.option("--from-beginning", is_flag=True, help="Start at the first record.")
@click.option("--follow", is_flag=True, help="Wait for new records.")
@click.option("--group", metavar="NAME", help="Go on where this group left off; a new one starts at the beginning.")
@workspace_options
def tail(topic: str, from_beginning: bool, follow: bool, group: str | None, where: WorkspaceOptions) -> None:
    """Print a topic's records as JSON lines.

    TOPIC is pages, texts, spots, annotations, current, changes, dead-letters, skips or models. By itself it prints
    the last ten.
    """
    from ...streams.runners.topics import read

    start = "beginning" if from_beginning or group else "end" if follow else _LAST_RECORDS
    with closing(read(where.open().topics.batches, topic, start=start, follow=follow, group=group)) as values:
        for value in values:
            data_output().write(value + b"\n")
            sys.stdout.flush()


@click.command()
@click.argument("url")
@json_option
@workspace_options
def history(url: str, as_json: bool, where: WorkspaceOptions) -> None:
    """List a URL's versions, with the mentions that came and went."""
    from ...crawler.frontier.seeds import stored_url
    from ...sinks.view import changes

    workspace = where.open().with_view()
    lines = changes.history(workspace.archive, stored_url(workspace.log, url))
    if not lines:
        raise WebglossError(
            f"there is no version of {url}: `webgloss status --skips` lists the pages that were skipped"
        )
    for line in lines:
        if as_json:
            show_json(line)
            continue
        state = "gone" if line.gone else "dead letter" if line.failure else counted(line.mentions, "mention")
        show(f"{iso(line.fetched_at):27}  {state:12}  {line.failure or entities_line(line, sys.maxsize)}".rstrip())
