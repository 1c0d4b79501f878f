"""The command `mine`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...schemas.errors import WebglossError
from ...schemas.plurals import counted
from ..options import COUNT, WorkspaceOptions, json_option, limit_option, workspace_options
from ..output import data_output, say, show_top

if TYPE_CHECKING:
    from ...miners.aliases import Suggestion

min_pages_option = click.option(
    "--min-pages", type=COUNT, metavar="N", default=3, show_default=True, help="Leave out what fewer pages have."
)


@click.group()
def mine() -> None:
    """Look across pages: mirrors, rank, related or aliases.

    Each miner reads the current view, and stores its result for search and the bureau.
    """


@mine.command()
@click.option(
    "--min-similarity",
    type=click.FloatRange(0.5, 1),
    metavar="X",
    default=0.6,
    show_default=True,
    help="The share of their runs of three words that copies have in common.",
)
@limit_option
@json_option
@workspace_options
def mirrors(min_similarity: float, limit: int | None, as_json: bool, where: WorkspaceOptions) -> None:
    """Find near-duplicate pages, and fold each into its master."""
    from ...miners.mirrors import mine_mirrors

    rows = mine_mirrors(where.open_view().archive, min_similarity)
    show_top(rows, limit, as_json, ("similarity", "master", "mirror"), lambda r: (r.similarity, r.master, r.url))
    masters = counted(len({row.master for row in rows}), "page")
    say(f"{counted(len(rows), 'mirror')} of {masters}. Search and entity counts fold them." if rows else "No mirrors.")


@mine.command()
@limit_option
@json_option
@workspace_options
def rank(limit: int | None, as_json: bool, where: WorkspaceOptions) -> None:
    """Count inbound links, and work out PageRank for search."""
    from ...miners.rank import mine_rank

    rows = mine_rank(where.open_view().archive)
    header = ("× average", "inbound", "url", "anchors")
    show_top(rows, limit, as_json, header, lambda r: (r.rank * len(rows), r.inbound, r.url, " | ".join(r.anchors[:3])))
    say(f"Ranked {counted(len(rows), 'page')} by {counted(sum(row.inbound for row in rows), 'link')} between them.")


@mine.command()
@click.option("--entity", metavar="NAME", help="Print only the pairs with this label or IRI.")
@min_pages_option
@limit_option
@json_option
@workspace_options
def related(entity: str | None, min_pages: int, limit: int | None, as_json: bool, where: WorkspaceOptions) -> None:
    """Find entities that occur together more than by chance."""
    from ...miners.related import mine_related
    from ...sinks.view.groups import UnknownName, concepts_named

    archive = where.open_view().archive
    wanted = set(concepts_named(archive.taxonomy(), entity)) if entity else None
    if entity and not wanted:
        raise UnknownName(entity)
    rows = [row for row in mine_related(archive, min_pages) if not wanted or wanted & {row.iri, row.other_iri}]
    header = ("score", "pages", "sites", "× chance", "entity", "with")
    show_top(rows, limit, as_json, header, lambda r: (r.score, r.pages, r.sites, round(r.lift), r.label, r.other_label))
    say(f"{counted(len(rows), 'pair')} on {counted(min_pages, 'page')} or more, and beyond chance.")


@mine.command()
@click.option("--csv", "as_csv", is_flag=True, help="Print a table that loads as an addition to the taxonomy.")
@click.option("--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write that CSV here.")
@min_pages_option
@limit_option
@json_option
@workspace_options
def aliases(
    as_csv: bool, output: Path | None, min_pages: int, limit: int | None, as_json: bool, where: WorkspaceOptions
) -> None:
    """Suggest names and terms that the taxonomy lacks."""
    from ...miners.aliases import mine_aliases, write_additions
    from ...pipeline.additions import Additions
    from ...sinks.exports.files import replacing
    from ...streams.models.recipes import ModelOverrides, stored_sources
    from ..advice import command_line

    if as_json and (as_csv or output):
        raise WebglossError("--csv and --output write CSV: leave out either them or --json")
    archive = (workspace := where.open_view()).archive
    files = stored_sources(archive.storage, archive.model).taxonomy if archive.model else ()
    if output and str(output.resolve()) in files:
        raise WebglossError(f"{output} is part of the taxonomy, and would lose its names: give --output a new file")
    rows = mine_aliases(archive, min_pages, Additions(workspace).is_open)
    if output and str(output) != "-":
        with replacing(output) as stream:
            write_additions(rows[:limit], stream)
        command = command_line(workspace, "replay", ModelOverrides(taxonomy=(*files, str(output))))
        say(f"Wrote {counted(len(rows[:limit]), 'name')} to {output}. Delete the rows that you do not want, then run:")
        say(f"  {command}")
        return
    if as_csv or output:
        write_additions(rows[:limit], data_output())
    else:
        header = ("pages", "sites", "name", "add as", "source", "example")
        show_top(rows, limit, as_json, header, lambda r: (r.pages, r.sites, r.name, _addition(r), r.source, r.example))
    known = sum(row.iri is not None for row in rows)
    say(f"{counted(len(rows), 'name')}: {known:,} for concepts of the taxonomy, {len(rows) - known:,} for new ones.")
    if rows and not (as_json or as_csv or output):
        say(f"To accept or reject each, open Suggestions in the bureau: {command_line(workspace, 'serve')}")


def _addition(row: "Suggestion") -> str:
    if row.iri:
        return f"alias of {row.label}"
    under = f" under {row.parents[0].label}" if row.parents else ""
    return ("new" if row.name == row.label else f"new: {row.label}") + under + f" ({row.language})" * bool(row.language)
