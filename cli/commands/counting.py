"""The command `count`."""

from typing import TYPE_CHECKING

import click

from ...schemas.errors import WebglossError
from ..options import COUNT, WorkspaceOptions, json_option, workspace_options
from ..output import data_output, say, show_json, table

if TYPE_CHECKING:
    from ...sinks.view.groups import Level

_TABLE_ROWS = 50


@click.command()
@click.argument("name", required=False)
@click.option(
    "--by",
    "level",
    type=click.Choice(["top", "collection", "concept"]),
    help="A row for each top concept, SKOS collection or concept.  [default: top]",
)
@click.option(
    "--limit", type=COUNT, metavar="N", help=f"Print the first N rows.  [default: {_TABLE_ROWS} in a table, else all]"
)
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
    from ...pipeline.status import check_view
    from ...sinks.spreadsheet import write_spreadsheet
    from ...sinks.view.groups import count_by, count_under

    if name and level:
        raise WebglossError("NAME counts what is directly under it: leave out either it or --by")
    if as_csv and as_json:
        raise WebglossError("--csv and --json are two formats: choose one")
    check_view(workspace := where.open())
    archive = workspace.archive
    rows = count_under(archive, name) if name else count_by(archive, level or "top")
    shown = rows[: limit or (None if as_csv or as_json else _TABLE_ROWS)]
    header = ("label", "pages", "about", "mentions", "iri")
    cells = ((row.label, row.pages, row.about, row.mentions, row.iri) for row in shown)
    if as_json:
        for row in shown:
            show_json(row)
    elif as_csv:
        write_spreadsheet(header, cells, data_output())
    elif rows:
        table(header, cells)
    if not rows:
        say("No current page mentions any of them.")
    elif len(shown) < len(rows):
        say(f"… and {len(rows) - len(shown):,} more: give a higher --limit.")
