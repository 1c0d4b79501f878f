"""The command `sync`."""

import signal
import sys

import click

from ...schemas.plurals import counted
from ..logs import start_logging
from ..options import WorkspaceOptions, workspace_options
from ..output import say


@click.command()
@click.argument("target", envvar="WEBGLOSS_TARGET")
@click.option("--follow", is_flag=True, help="Keep going until stopped.")
@click.option("--refill", is_flag=True, help="Remove what was synced to it before, and write everything again.")
@workspace_options
def sync(target: str, follow: bool, refill: bool, where: WorkspaceOptions) -> None:
    """Keep a database, an index or Parquet files equal to the view.

    TARGET is postgresql://HOST/DATABASE, opensearch+http(s)://HOST/INDEX, the http(s):// address of a SPARQL Graph
    Store, or for Parquet a folder or s3://BUCKET/PATH. WEBGLOSS_TARGET stands in for it. On Kafka, copies with --follow
    share the work.
    """
    from ...pipeline.syncing import Sync
    from ...sinks.external.address import Address

    address = Address.parse(target)
    run = Sync(workspace := where.open(), address, follow=follow, refill=refill)
    if follow:
        start_logging("sync")
        say(f"Keeping {address} in step. Stop it with Ctrl-C or SIGTERM.")
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: sys.exit(0))
    run.run()
    say(f"Wrote {counted(run.written, 'page')} to {address}, and removed {run.removed:,}.")
    if waiting := workspace.topics.lag()["view"]:
        cause = "`webgloss worker view`" if workspace.topics.broker else "the command that writes the workspace"
        say(f"Warning: {counted(waiting, 'record')} still wait for {cause}, and are not in it yet.")
