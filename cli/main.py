"""The `webgloss` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import os
import sys
import warnings
from pathlib import Path
from typing import Any

import click

from ..schemas.limits import PROJECT_FILE
from .commands import (
    annotate,
    bureau,
    changes,
    cluster,
    counting,
    crawl,
    export,
    ingest,
    inspect,
    learning,
    mine,
    models,
    report,
    run,
    sync,
    taxonomy,
    upkeep,
)
from .errors import one_line_errors
from .logs import start_logging, verbose_option
from .options import HIDDEN_KAFKA_OPTIONS, KAFKA_OPTIONS

_KAFKA_COMMANDS: list[click.Command] = [cluster.seed, cluster.worker, cluster.topics]
_SECTIONS: dict[str, list[click.Command]] = {
    "Bring pages in": [run.run, crawl.crawl, crawl.recrawl, crawl.crawls, ingest.ingest, annotate.annotate],
    "See the results": [inspect.status, changes.changes, inspect.tail, inspect.history, export.export, sync.sync],
    "Ask questions": [bureau.search, counting.count, report.report, bureau.query, bureau.serve, bureau.mcp, mine.mine],
    "Change the model": [
        taxonomy.taxonomy,
        models.replay,
        models.diff,
        models.models,
        learning.learn,
        learning.judge,
        learning.evaluate,
    ],
    "Run on Kafka": _KAFKA_COMMANDS,
    "Look after the workspace": [upkeep.retry, upkeep.prune, upkeep.erasures, upkeep.rebuild],
}


class _Sections(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{command.name:8}", command.get_short_help_str(66)) for command in commands])


@click.group(
    cls=_Sections,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(package_name="webgloss")
@click.pass_context
def webgloss(context: click.Context) -> None:
    """Crawl pages, link them to your own taxonomy, find their reviews, and write RDF.

    A webgloss.toml in the current folder gives the options of every command.
    """
    if context.obj or Path(PROJECT_FILE).exists():
        from ..pipeline.watch.project import read_project
        from .project import default_map

        context.obj = context.obj or read_project()
        context.meta["main"] = main
        context.default_map = default_map(context, context.obj)


def _finish(command: click.Command) -> None:
    """Add --verbose. Outside the Kafka commands, one line of the help stands for all the Kafka options."""
    command.params.append(verbose_option)
    if command not in _KAFKA_COMMANDS and KAFKA_OPTIONS[0] in command.params:
        command.params = [each for each in command.params if each not in KAFKA_OPTIONS] + HIDDEN_KAFKA_OPTIONS
        command.epilog = "On Kafka it also takes --broker and the other options of `webgloss topics --help`."
    for inner in getattr(command, "commands", {}).values():
        _finish(inner)


_finish(webgloss)


def main(project: Any = None) -> None:
    """Run the command in `sys.argv`. A `project` stands in for the file."""
    # numpy's threads only get in the way of a pool of processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if not os.environ.get("WEBGLOSS_DEBUG"):
        # Our libraries' warnings are for us, not for users. The variable reaches the worker processes.
        warnings.simplefilter("ignore")
        os.environ.setdefault("PYTHONWARNINGS", "ignore")
    start_logging()
    with one_line_errors():
        status = webgloss.main(prog_name="webgloss", standalone_mode=False, obj=project)
        sys.stdout.flush()
        sys.exit(status)
