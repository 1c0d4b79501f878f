"""The command `ingest`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..options import (
    WorkspaceOptions,
    max_document_bytes_option,
    max_page_bytes_option,
    model_options,
    pool_options,
    workspace_options,
)

if TYPE_CHECKING:
    from ...streams.models.recipes import ModelOverrides
    from ...streams.runners.jobs import Pool


@click.command(params=[max_page_bytes_option, max_document_bytes_option])
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--base-url", metavar="URL", help="Where the files are published; else they keep their file: URIs.")
@model_options
@pool_options
@workspace_options
def ingest(
    paths: tuple[Path, ...],
    base_url: str | None,
    max_page_bytes: int,
    max_document_bytes: int,
    overrides: "ModelOverrides",
    pool: "Pool",
    where: WorkspaceOptions,
) -> None:
    """Annotate web archives (WARC, ARC, WACZ), HTML, text, PDF and Word files, and folders of them."""
    from ...crawler.admission import SizeLimits
    from ...crawler.frontier.seeds import typed_url
    from ..intake import intake, summarise

    base_url = typed_url(base_url) if base_url else None
    workspace = where.open(create=True)
    limits = SizeLimits(max_page_bytes, max_document_bytes)
    summarise(workspace, intake(workspace, overrides, pool).ingest(paths, base_url, limits))
