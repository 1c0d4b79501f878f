"""`export`."""

import sys
from collections.abc import Iterable
from contextlib import nullcontext
from datetime import datetime
from gzip import GzipFile
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

import click
import msgspec

from ..schemas.errors import WebglossError
from ..schemas.records import Annotation
from .options import WorkspaceOptions, timestamp_option, workspace_options
from .output import counted, say, show

if TYPE_CHECKING:
    from ..sinks.view.archive import Archive

STYLES = ["rdfa", "jsonld", "microdata", "layout"]


@click.command()
@click.option(
    "--format", "kind", required=True, type=click.Choice(["jsonl", "csv", "nquads", "turtle", "html", "warc"])
)
@click.option("--output", type=click.Path(path_type=Path), metavar="PATH", help="A file, or a folder for html.")
@timestamp_option("--at", "The view as it was then. A bare date means the end of that day.", end_of_day=True)
@timestamp_option("--since", "Only pages dated this day or later: by their own date, or else their fetch.")
@timestamp_option("--until", "Only pages dated this day or earlier.")
@click.option("--all-versions", is_flag=True, help="Every version and retirement, not just the newest.")
@click.option("--style", type=click.Choice(STYLES), default="rdfa", show_default=True, help="html: the markup to add.")
@click.option("--reviews-only", is_flag=True, help="html: mark reviews but not mentions, and report on each page.")
@workspace_options
def export(
    kind: str,
    output: Path | None,
    at: datetime | None,
    since: datetime | None,
    until: datetime | None,
    all_versions: bool,
    style: str,
    reviews_only: bool,
    where: WorkspaceOptions,
) -> None:
    """Write the current view, or the view at an earlier time."""
    from ..sinks.exports.files import replacing
    from ..sinks.view.archive import Archive, day_of
    from .advice import notice_edits

    output = None if output == Path("-") else output
    if kind == "html" and (output is None or all_versions):
        raise WebglossError("--format html writes one file for each URL: give --output FOLDER, and no --all-versions")
    if reviews_only and kind != "html":
        raise WebglossError("--reviews-only chooses the markup of --format html: use that format, or leave it out")
    if since and until and since.date() > until.date():
        raise WebglossError("--since is later than --until: swap the two")
    archive = Archive(where.open())
    notice_edits(archive.workspace)
    if archive.workspace.kafka and archive.model is None:
        say(f"Warning: no `worker sinks` has written to {where.workspace} yet, so there is nothing to export.")
    first, last = (moment.date().isoformat() if moment else None for moment in (since, until))
    selected = (
        page
        for page in (archive.versions(until=at) if all_versions else archive.view(at))
        if (not first or day_of(page) >= first) and (not last or day_of(page) <= last)
    )
    if kind == "html":
        assert output
        _write_pages(archive, selected, output, style, reviews_only)
        return
    zipped = output is not None and output.suffix == ".gz"
    with replacing(output) if output else nullcontext(sys.stdout.buffer) as stream:
        if kind == "warc":
            from ..sinks.exports.warc import write_warc

            failed = archive.failed_pages(at) if all_versions and not (since or until) else ()
            write_warc(chain(map(archive.page, selected), failed), stream, compress=zipped)
        else:
            with GzipFile("", "wb", fileobj=stream) if zipped else nullcontext(stream) as target:
                _write(archive, selected, kind, cast(BinaryIO, target))
    if output:
        say(f"Wrote {output}")


def _write(archive: "Archive", annotations: Iterable[Annotation], kind: str, stream: BinaryIO) -> None:
    if kind == "jsonl":
        stream.writelines(msgspec.json.encode(annotation) + b"\n" for annotation in annotations)
    elif kind == "csv":
        from ..sinks.exports.table import write_csv

        write_csv(annotations, archive.taxonomy(), stream)
    else:
        from ..sinks.exports.rdf import write_nquads, write_turtle

        (write_nquads if kind == "nquads" else write_turtle)(annotations, stream)


def _write_pages(
    archive: "Archive", annotations: Iterable[Annotation], output: Path, style: str, reviews_only: bool
) -> None:
    from ..sinks.exports.folder import write_folder
    from ..sinks.markup.eligibility import describe

    report, count = [], 0
    for written in write_folder(archive, annotations, output, style, reviews_only=reviews_only):
        count += 1
        if reviews_only:
            report.append(f"{written.path.relative_to(output)}: {describe(written.annotation)}")
        if written.warning:
            say(f"Warning: {written.path}: {written.warning}")
    # Only now, or a reader that leaves early, as `head` does, would stop the export halfway.
    for line in report:
        show(line)
    say(f"Wrote {counted(count, 'page')} to {output}")
