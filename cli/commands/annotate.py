"""The command `annotate`."""

import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec
from click.core import ParameterSource

from ...schemas.crawling import Scope
from ...schemas.errors import Refusal, WebglossError
from ...schemas.records import Page
from ...schemas.timestamps import now
from ...sinks.exports.formats import PAGE_FORMATS, write_page
from ..options import max_document_bytes_option, max_page_bytes_option, model_options, page_timeout_option
from ..output import data_output, say, show_json
from ..scope import render_option, user_agent_option

if TYPE_CHECKING:
    from ...streams.models.recipes import ModelOverrides


@click.command(
    params=[max_page_bytes_option, max_document_bytes_option, page_timeout_option, user_agent_option, render_option]
)
@click.argument("source", metavar="FILE|URL|-")
@click.option("--format", "kind", type=click.Choice(PAGE_FORMATS), default="json", show_default=True)
@click.option("--explain", is_flag=True, help="Add why each spot and candidate review was kept or dropped.")
@click.option("--base-url", metavar="URL", help="Where the file is published.")
@click.option(
    "--workspace",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Start from this workspace's active model. Nothing is stored in it.",
)
@model_options
def annotate(
    source: str,
    kind: str,
    explain: bool,
    base_url: str | None,
    workspace: Path | None,
    page_timeout: float,
    overrides: "ModelOverrides",
    **fetching: Any,
) -> None:
    """Annotate one page or document and print the result. Keeps no state."""
    from ...crawler.fetching.stand_ins import lacks_text
    from ...pipeline.annotating import annotate_page
    from ...pipeline.workspace import Workspace
    from ...streams.models.recipes import active_recipe, choose_recipe
    from ...streams.runners.worker import Worker

    context = click.get_current_context()
    if explain and kind != "json":
        raise WebglossError("--explain adds to the JSON record: leave out --format")
    if "://" not in source and context.get_parameter_source("render") == ParameterSource.DEFAULT_MAP:
        fetching["render"] = "never"  # the project's is for its sources
    with _causes_in_words():
        page = _read(source, base_url, Scope(crawl="", delay=0, **fetching))
    base = active_recipe(Workspace(workspace).storage) if workspace and Workspace.exists(workspace) else None
    if workspace and not base and not overrides.taxonomy:
        say(f"Warning: {workspace} has no model, so the default taxonomy is used.")
    bundle = choose_recipe(overrides, base).bundle
    with closing(Worker(lambda model: bundle, page_timeout)) as worker, _causes_in_words():
        result = annotate_page(worker.run, page, bundle.model.id, explain=explain)
    if lacks_text(page):
        say("Warning: the page has no text until its scripts run (needs-scripts). Give its URL and --render auto.")
    for name, cause in result.annotation.annotator_failures.items():
        say(f"Warning: the annotator {name} failed ({cause}).")
    if result.reasons:
        explained = msgspec.to_builtins(result.annotation) | msgspec.to_builtins(result.reasons)
        show_json(explained, indent=sys.stdout.isatty())
    else:
        write_page(page, result.text, result.annotation, kind, data_output())


@contextmanager
def _causes_in_words() -> Iterator[None]:
    from ...pipeline.causes import in_words

    try:
        yield
    except (WebglossError, Refusal) as error:
        raise WebglossError(in_words(error)) from error


def _read(source: str, base_url: str | None, scope: Scope) -> Page:
    from ...crawler.admission import SizeLimits
    from ...crawler.frontier.seeds import typed_url
    from ...crawler.ingest.files import file_url, read_file, read_stream

    base_url = typed_url(base_url) if base_url else None
    limits = SizeLimits(scope.max_page_bytes, scope.max_document_bytes)
    if scope.render != "never" and (source == "-" or ("://" not in source and Path(source).is_file())):
        raise WebglossError("--render needs a URL, from which the page's scripts can be fetched")
    if source == "-":
        return read_stream(sys.stdin.buffer, base_url or "file:///dev/stdin", now(), limits)
    file = Path(source)
    if "://" not in source and file.is_file():
        return read_file(file, file_url(file, file.parent, base_url), limits, named=True)
    if "://" not in source and not re.match(r"www\.|[\w.-]+:\d+(/|$)|\w[\w-]*(\.[\w-]+)+/", source):
        raise WebglossError(f"there is no file {source}: check the path, or start an address with https://")
    from ...crawler.fetching.single import fetch_one

    return fetch_one(typed_url(source), scope, trust_host=True)
