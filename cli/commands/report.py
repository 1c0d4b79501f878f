"""The command `report`."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..options import WorkspaceOptions, workspace_options
from ..output import data_output, say

if TYPE_CHECKING:
    from ...sinks.exports.report import By


@click.command()
@click.option("--by", type=click.Choice(["entity", "class", "site"]), default="entity", show_default=True)
@click.option("--period", type=click.Choice(["day", "week", "month"]), default="month", show_default=True)
@click.option("--query", metavar="QUERY", help="Only the pages that this search finds.")
@click.option("--compare", multiple=True, metavar="NAME", help="Only this entity, class or site; repeat for more.")
@click.option("--format", "kind", type=click.Choice(["csv", "html"]), help="[default: csv, or html for such a file]")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE")
@workspace_options
def report(
    by: "By",
    period: str,
    query: str | None,
    compare: tuple[str, ...],
    kind: str | None,
    output: Path | None,
    where: WorkspaceOptions,
) -> None:
    """Give pages, mentions and share of voice for each period.

    Each period stands against the one before. Pages with no date of their own are counted apart. The HTML is one
    file with charts, which loads nothing.
    """
    from ...sinks.exports.files import replacing
    from ...sinks.exports.report import make_report, write_report_csv
    from ...sinks.exports.report_page import write_report_page
    from ...sinks.view.periods import UNITS
    from ..searching import read_query

    output = None if output == Path("-") else output
    kind = kind or ("html" if output and output.suffix.lower() in (".html", ".htm") else "csv")
    workspace = where.open_view()
    made = make_report(workspace.archive, by, UNITS[period], read_query(workspace, query), compare)
    with replacing(output) if output else nullcontext(data_output()) as stream:
        (write_report_page if kind == "html" else write_report_csv)(made, stream)
    if not made.periods:
        say("There is nothing to count.")
    if output:
        say(f"Wrote {output}")
