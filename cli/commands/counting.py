"""The command `count`."""

from operator import attrgetter
from typing import TYPE_CHECKING

import click

from ...schemas.errors import WebglossError
from ..options import WorkspaceOptions, json_option, limit_option, workspace_options
from ..output import data_output, say, show_top

if TYPE_CHECKING:
    from ...sinks.view.groups import Level


@click.command()
@click.argument("name", required=False)
@click.option(
    "--by",
    "level",
    type=click.Choice(["top", "collection", "concept"]),
    help="A row for each top concept, SKOS collection or concept.  [default: top]",
)
@limit_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@json_option
@workspace_options
def count(
    name: str | None, level: "Level | None", limit: int | None, as_csv: bool, as_json: bool, where: WorkspaceOptions
) -> None:
    """Count pages by concept, each with all that is under it.

    A page counts once in a row: under `pages` if it mentions any of those concepts, and under `about` if one is among
    its subjects. NAME, a label or an IRI, gives that concept or collection, and then those directly under it.
    """
    from ...sinks.spreadsheet import write_spreadsheet
    from ...sinks.view.groups import count_by, count_under

    if name and level:
        raise WebglossError("NAME counts what is directly under it: leave out either it or --by")
    if as_csv and as_json:
        raise WebglossError("--csv and --json are two formats: choose one")
    archive = where.open_view().archive
    rows = count_under(archive, name) if name else count_by(archive, level or "top")
    header = ("label", "pages", "about", "mentions", "iri")
    if as_csv:
        write_spreadsheet(header, map(attrgetter(*header), rows[:limit]), data_output())
    else:
        show_top(rows, limit, as_json, header, attrgetter(*header))
    if not rows:
        say("No current page mentions any of them.")
