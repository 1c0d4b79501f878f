"""`annotate`."""

import re
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from ..schemas.crawling import Scope
from ..schemas.errors import Refusal, WebglossError
from ..schemas.records import Annotation, Page, Spots
from ..schemas.timestamps import now
from ..schemas.topics import RECORD_TYPES
from .export import STYLES
from .options import max_page_bytes_option, model_options, page_timeout_option
from .output import say, show_json
from .scope import user_agent_option

if TYPE_CHECKING:
    from ..streams.models.bundles import Bundle
    from ..streams.models.recipes import ModelOverrides


@click.command(params=[max_page_bytes_option, page_timeout_option, user_agent_option])
@click.argument("source", metavar="FILE|URL|-")
@click.option(
    "--format", "kind", type=click.Choice(["json", *STYLES, "turtle", "nif"]), default="json", show_default=True
)
@click.option("--explain", is_flag=True, help="Add each spot's candidates, and why it was kept or dropped.")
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
    max_page_bytes: int,
    page_timeout: float,
    user_agent: str | None,
    overrides: "ModelOverrides",
) -> None:
    """Annotate one page and print the result. Keeps no state."""
    from ..streams.models.recipes import active_recipe, make_recipe
    from ..streams.stages.engine import Engine
    from ..streams.storage.storage import Workspace

    if explain and kind != "json":
        raise WebglossError("--explain adds to the JSON record: leave out --format")
    page = _read(source, base_url, Scope(crawl="", delay=0, user_agent=user_agent, max_page_bytes=max_page_bytes))
    base = active_recipe(Workspace(workspace)) if workspace and Workspace.exists(workspace) else None
    if workspace and not base and not overrides.taxonomy:
        say(f"Warning: {workspace} has no model, so the default taxonomy is used.")
    engine = Engine((base if base and not overrides else make_recipe(overrides, base)).bundle)
    engine.load_names_tagger()
    text = engine.filter(page)
    spots = engine.spot(text)
    annotation = (
        _with_annotators(engine.bundle, spots, page_timeout) if engine.model.annotators else engine.annotate(spots)
    )

    if explain:
        reasons = engine.tagger.explain(text.text, spots.spots, title=text.title, lang=text.lang)
        show_json(msgspec.structs.asdict(annotation) | {"spots": reasons})
    elif kind == "json":
        show_json(annotation)
    elif kind in STYLES:
        from ..sinks.markup.render import render

        sys.stdout.buffer.write(render(page, text, annotation, kind))
    else:
        from ..sinks.exports.rdf import write_nif, write_turtle

        if kind == "nif":
            write_nif(annotation, sys.stdout.buffer)
        else:
            write_turtle([annotation], sys.stdout.buffer)


def _with_annotators(bundle: "Bundle", spots: Spots, seconds: float) -> Annotation:
    """Users' code runs in a worker process, as it does in the pipeline."""
    from ..streams.runners.jobs import Job
    from ..streams.runners.worker import Worker

    with closing(Worker(lambda model: bundle, seconds)) as worker:
        [(topic, value)] = worker.run([Job(msgspec.json.encode(spots), bundle.model.id, ("annotate",))])
    record = msgspec.json.decode(value, type=RECORD_TYPES[topic])
    if not isinstance(record, Annotation):
        raise Refusal(record.reason, record.detail)
    for name, cause in record.annotator_failures.items():
        say(f"Warning: the annotator {name} failed ({cause}).")
    return record


def _read(source: str, base_url: str | None, scope: Scope) -> Page:
    from ..crawler.ingest.files import file_url, read_file, read_stream
    from ..crawler.seeds import typed_url

    base_url = typed_url(base_url) if base_url else None
    if source == "-":
        return read_stream(sys.stdin.buffer, base_url or "file:///dev/stdin", now(), scope.max_page_bytes)
    file = Path(source)
    if "://" not in source and file.is_file():
        return read_file(file, file_url(file, file.parent, base_url), scope.max_page_bytes, named=True)
    if "://" not in source and not re.match(r"www\.|[\w.-]+:\d+(/|$)|\w[\w-]*(\.[\w-]+)+/", source):
        raise WebglossError(f"there is no file {source}: check the path, or start an address with https://")
    from ..crawler.single import fetch_one

    return fetch_one(typed_url(source), scope, trust_host=True)
