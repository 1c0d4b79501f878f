"""The commands `search`, `query` and `serve`."""

import socket
import sys
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

import click

from ...schemas.extras import require_extra
from ...schemas.plurals import counted
from ..options import (
    COUNT,
    POSITIVE,
    WorkspaceOptions,
    json_option,
    max_page_bytes_option,
    model_options,
    option,
    option_group,
    page_timeout_option,
    timestamp_option,
    workspace_options,
)
from ..output import data_output, highlighted, printable, say, show_json
from ..searching import explain

if TYPE_CHECKING:
    from ...pipeline.workspace import Workspace
    from ...sinks.rdf.sparql import Limits
    from ...streams.models.recipes import ModelOverrides


def _limits(query_timeout: float, max_rows: int) -> "Limits":
    from ...sinks.rdf.sparql import Limits

    return Limits(query_timeout, max_rows)


_SPARQL_OPTIONS = (
    option("--query-timeout", type=POSITIVE, metavar="SECONDS", default=30.0, help="For one SPARQL query."),
    option("--max-rows", type=COUNT, metavar="N", default=100_000, help="Refuse a SPARQL query with more results."),
)
sparql_options = option_group("limits", _limits, *_SPARQL_OPTIONS)


@click.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--limit", type=COUNT, metavar="N", default=100, show_default=True, help="The most hits to print.")
@click.option("--offset", type=click.IntRange(min=0), metavar="N", default=0, help="Pass over this many hits.")
@json_option
@workspace_options
def search(words: tuple[str, ...], limit: int, offset: int, as_json: bool, where: WorkspaceOptions) -> None:
    """Search the current view, by words, entities and classes.

    \b
    All terms must hold. Put the query in single quotes.
      word  "a phrase"  -word  (tea OR coffee) milk  title:word
      entity:"Paris"  entity:<IRI>  about:"Paris"  class:"company"  span:prices
      site:example.org/news  date:2025-01..2025-06  within:50km:"Paris"
      class:"company" NEAR/5 acquired
    """
    from ...sinks.search.searcher import Searcher

    results = Searcher(where.open_view().archive).search(" ".join(words), limit=limit, offset=offset)
    for hit in results.hits:
        if as_json:
            show_json(hit)
        else:
            snippet = highlighted(hit.snippet, hit.highlights, "yellow")
            click.echo(f"{click.style(printable(hit.url), fg='cyan')}  {snippet}")
    explain(results.notes, results.named)
    rest = "; --limit and --offset give the others" if len(results.hits) < results.total else ""
    say(f"{'More than ' * results.more}{counted(results.total, 'hit')}{rest}.")


@click.command()
@click.argument("sparql")
@timestamp_option("--at", "Ask about the view as it was then.", end_of_day=True)
@sparql_options
@workspace_options
def query(sparql: str, at: datetime | None, limits: "Limits", where: WorkspaceOptions) -> None:
    """Ask the RDF store in SPARQL, and print CSV.

    SPARQL may be - for standard input. CONSTRUCT and DESCRIBE print Turtle. The prefixes schema:, skos:, prov:, rdf:,
    rdfs: and xsd: need no declaring.
    """
    from ...sinks.rdf.sparql import Question, ask
    from ...taxonomy.decoding import decode

    text = decode(sys.stdin.buffer.read(), "the query") if sparql == "-" else sparql
    data_output().write(ask(where.open_view().path, Question(text, at), limits).content)


@dataclass(frozen=True)
class BureauOptions:
    """Where the bureau listens, and for whom."""

    port: int
    host: str
    token: str | None
    query_timeout: float
    max_rows: int

    def listen(self) -> socket.socket:
        from ...bureau.listening import listen

        return listen(self.host, self.port, self.token)

    def serve(
        self, workspace: "Workspace", listener: socket.socket, page_bytes: int, page_seconds: float, allow_private: bool
    ) -> None:
        from ...bureau.backend import Settings
        from ...bureau.server import run

        limits, has_project = _limits(self.query_timeout, self.max_rows), bool(click.get_current_context().obj)
        settings = Settings(self.token or None, page_bytes, page_seconds, limits, has_project, allow_private)
        run(workspace, settings, listener, lambda address: say(f"The bureau is at {address} (Ctrl-C stops it)."))


bureau_options = option_group(
    "bureau",
    BureauOptions,
    option("--port", type=click.IntRange(0, 65535), metavar="N", default=8000, help="The bureau's; 0 for any."),
    option("--host", metavar="ADDRESS", default="127.0.0.1", help="Any other needs a token."),
    option("--token", metavar="TEXT", envvar="WEBGLOSS_TOKEN", show_envvar=True, help="Require it of every client."),
    *_SPARQL_OPTIONS,
)


@click.command(params=[max_page_bytes_option, page_timeout_option])
@bureau_options
@model_options
@workspace_options
def serve(
    bureau: BureauOptions,
    max_page_bytes: int,
    page_timeout: float,
    overrides: "ModelOverrides",
    where: WorkspaceOptions,
) -> None:
    """Run the bureau: web pages, an HTTP API and a SPARQL endpoint."""
    with bureau.listen() as listener:
        from ..advice import settle_model

        workspace = where.open(create=True)
        # Unasked, we choose no model: a crawl that starts beside us may be choosing one.
        if overrides:
            settle_model(workspace, overrides)
        bureau.serve(workspace, listener, max_page_bytes, page_timeout, allow_private=False)


@click.command()
@workspace_options
def mcp(where: WorkspaceOptions) -> None:
    """Serve the workspace to an agent, read-only.

    It speaks the Model Context Protocol on standard input and output.
    """
    require_extra("mcp", "mcp", "`mcp`")
    from ...bureau.agents import create_server

    create_server(where.open_view()).run()
