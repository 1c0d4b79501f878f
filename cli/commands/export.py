"""The command `export`."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...schemas.errors import WebglossError
from ...schemas.limits import LEAST_PASSAGE_SIZE, PASSAGE_SIZE
from ...schemas.plurals import counted
from ...schemas.records import Annotation
from ...sinks.exports.formats import FOLDER_FORMAT, FORMATS, STYLES, Selection, write_export
from ..options import WorkspaceOptions, timestamp_option, workspace_options
from ..output import data_output, say, show

if TYPE_CHECKING:
    from ...sinks.view.archive import Archive


@click.command()
@click.option("--format", "kind", required=True, type=click.Choice(FORMATS))
@click.option("--output", type=click.Path(path_type=Path), metavar="PATH", help="A file, or a folder for html.")
@timestamp_option("--at", "The view as it was then. A bare date means the end of that day.", end_of_day=True)
@timestamp_option("--since", "Only pages dated this day or later: by their own date, or else their fetch.")
@timestamp_option("--until", "Only pages dated this day or earlier.")
@click.option("--query", metavar="QUERY", help="Only the pages that this search finds.")
@click.option("--all-versions", is_flag=True, help="Every version and retirement, not just the newest.")
@click.option("--style", type=click.Choice(STYLES), default="rdfa", show_default=True, help="html: the markup to add.")
@click.option("--reviews-only", is_flag=True, help="html: mark reviews but not mentions, and report on each page.")
@click.option("--compute-rating", is_flag=True, help="html: where a page has no overall rating, add its reviews' mean.")
@click.option(
    "--passage-size",
    type=click.IntRange(LEAST_PASSAGE_SIZE),
    default=PASSAGE_SIZE,
    show_default=True,
    metavar="N",
    help="passages: the most characters of text in one.",
)
@workspace_options
def export(
    kind: str,
    output: Path | None,
    at: datetime | None,
    since: datetime | None,
    until: datetime | None,
    query: str | None,
    all_versions: bool,
    style: str,
    reviews_only: bool,
    compute_rating: bool,
    passage_size: int,
    where: WorkspaceOptions,
) -> None:
    """Write the current view, or the view at an earlier time."""
    from ...sinks.exports.files import replacing
    from ..advice import notice_edits
    from ..searching import read_query

    output = None if output == Path("-") else output
    if kind == FOLDER_FORMAT and (output is None or all_versions):
        raise WebglossError("--format html writes one file for each URL: give --output FOLDER, and no --all-versions")
    if (reviews_only or compute_rating) and kind != FOLDER_FORMAT:
        flag = "--reviews-only" if reviews_only else "--compute-rating"
        raise WebglossError(f"{flag} chooses the markup of --format html: use that format, or leave it out")
    workspace = where.open_view()
    archive = workspace.archive
    notice_edits(workspace)
    selection = Selection(at, since, until, all_versions, read_query(workspace, query), passage_size)
    if output and kind == FOLDER_FORMAT:
        _write_pages(archive, selection.records(archive), output, style, reviews_only, compute_rating)
    elif output:
        with replacing(output) as stream:
            write_export(archive, selection, kind, stream, gzip=output.suffix == ".gz")
        say(f"Wrote {output}")
    else:
        write_export(archive, selection, kind, data_output(), gzip=False)


def _write_pages(
    archive: "Archive",
    annotations: Iterable[Annotation],
    output: Path,
    style: str,
    reviews_only: bool,
    compute_rating: bool,
) -> None:
    from ...sinks.exports.folder import write_folder

    report, count = [], 0
    for written in write_folder(
        archive, annotations, output, style, reviews_only=reviews_only, compute_rating=compute_rating
    ):
        count += 1
        if reviews_only or compute_rating:
            report.append(f"{written.path.relative_to(output)}: {written.report}")
        if written.warning:
            say(f"Warning: {written.path}: {written.warning}")
    # Only now, or a reader that leaves early, as `head` does, would stop the export halfway.
    for line in report:
        show(line)
    say(f"Wrote {counted(count, 'page')} to {output}")
