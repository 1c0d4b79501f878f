"""The command `changes`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from datetime import datetime
from typing import TYPE_CHECKING

import click

from ...schemas.changes import PageChange
from ...schemas.errors import WebglossError
from ...schemas.plurals import counted
from ...schemas.timestamps import parse_moment
from ..options import WorkspaceOptions, json_option, workspace_options
from ..output import highlighted, printable, say, show_json

if TYPE_CHECKING:
    from ...sinks.view.changes import HistoryLine, WebChange
    from ...streams.stages.passages import Excerpt

_PASSAGES = 3
_PASSAGE_CHARACTERS = 200
_ENTITIES = 8
_COLOURS = {"new": "green", "changed": "yellow", "gone": "red", "+": "green", "-": "red"}


@click.command()
@click.option("--since", type=parse_moment, metavar="TIME", help="Fetched from then on: a date, a time, or 1d ago.")
@click.option(
    "--until",
    type=lambda text: parse_moment(text, end_of_day=True),
    metavar="TIME",
    help="Fetched up to then. A bare date means the end of that day.",
)
@click.option("--query", metavar="QUERY", help="Only pages that match this search, before or after their change.")
@click.option("--group", metavar="NAME", help="Only what this group has not been shown; a new one starts with all.")
@json_option
@workspace_options
def changes(
    since: datetime | None,
    until: datetime | None,
    query: str | None,
    group: str | None,
    as_json: bool,
    where: WorkspaceOptions,
) -> None:
    """List the pages that are new, changed or gone, oldest first.

    Each has the entities that came and went, and the passages that changed. A replay makes no news.
    """
    from ...pipeline import changes as asking
    from ..searching import read_query

    if group == "":
        raise WebglossError("--group is empty: give a name")
    workspace = where.open_view()
    wanted, kinds = asking.ChangeFilter(since, until, read_query(workspace, query, quietly=bool(group))), Counter[str]()
    with (
        asking.unseen_changes(workspace, wanted, group) if group else nullcontext(asking.changes(workspace, wanted))
    ) as pairs:
        for change in (pair.change() for pair in pairs):
            kinds[change.change] += 1
            show_json(change) if as_json else click.echo("\n".join(_lines(change)) + "\n")
        sys.stdout.flush()  # a group moves on only once its reader has it all
    if kinds and not as_json:
        say(", ".join(f"{kinds[kind]:,} {kind}" for kind in ("new", "changed", "gone") if kinds[kind]) + ".")
    elif not (as_json or group):  # cron mails any output
        say("No changes.")


def entities_line(change: "PageChange | HistoryLine", most: int = _ENTITIES) -> str:
    """The entities that came and went, as "+Paris (2), -Rome", with at most `most` of each kind."""
    words = []
    for sign, entities in (("+", change.added), ("-", change.removed)):
        words += [f"{sign}{each.label}" + (f" ({each.count})" if each.count > 1 else "") for each in entities[:most]]
        words += [f"{sign}{len(entities) - most:,} more"] if len(entities) > most else []
    return ", ".join(words)


def _lines(change: "WebChange") -> Iterator[str]:
    kind = click.style(f"{change.change:7}", fg=_COLOURS[change.change], bold=True)
    yield f"{change.at:%Y-%m-%d %H:%M}Z  {kind}  {click.style(printable(change.url), fg='cyan')}"
    facts: Iterable[str | None] = (change.title, change.remark, entities_line(change), change.opening)
    yield from (f"  {printable(fact)}" for fact in facts if fact)
    for passage in change.passages[:_PASSAGES]:
        yield from (_quoted(sign, block) for sign, block in (("-", passage.before), ("+", passage.after)) if block)
    if len(change.passages) > _PASSAGES:
        yield f"  … and {counted(len(change.passages) - _PASSAGES, 'more passage')}, which --json gives"


def _quoted(sign: str, block: "Excerpt") -> str:
    block = block.shortened(_PASSAGE_CHARACTERS)
    return f"  {click.style(sign, fg=_COLOURS[sign])} {highlighted(block.text, block.marks, _COLOURS[sign])}"
