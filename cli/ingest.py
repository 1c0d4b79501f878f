"""`ingest`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import WorkspaceOptions, max_page_bytes_option, model_options, pool_options, workspace_options

if TYPE_CHECKING:
    from ..streams.models.recipes import ModelOverrides
    from ..streams.runners.jobs import Pool


@click.command(params=[max_page_bytes_option])
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--base-url", metavar="URL", help="Where the files are published; else they keep their file: URIs.")
@model_options
@pool_options
@workspace_options
def ingest(
    paths: tuple[Path, ...],
    base_url: str | None,
    max_page_bytes: int,
    overrides: "ModelOverrides",
    pool: "Pool",
    where: WorkspaceOptions,
) -> None:
    """Annotate WARC, HTML and text files, and folders of them."""
    from ..crawler.seeds import typed_url
    from .intake import intake, summarise

    base_url = typed_url(base_url) if base_url else None
    workspace = where.open(create=True)
    summarise(workspace, intake(workspace, overrides, pool).ingest(paths, base_url, max_page_bytes))
