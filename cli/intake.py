"""What `crawl`, `recrawl` and `ingest` share: a pipeline behind them, and a closing summary."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..pipeline.embedded import Pool, embedded_pipeline
from ..pipeline.replay import request_upgrade
from ..pipeline.status import skip_reasons, top_entities
from ..sinks.view.archive import Archive
from ..streams.models.recipes import ModelOverrides
from ..streams.storage.storage import Workspace
from .advice import command_line, settle_model
from .output import counted, listed, progress_bar, say, view_counts


@contextmanager
def intake(
    workspace: Workspace, overrides: ModelOverrides, pool: Pool, tally: Counter[str]
) -> Iterator[Callable[[], None]]:
    """Inside, publish pages, count them in `tally`, and call what this gives now and then."""
    started = time.monotonic()
    position = workspace.database.value("SELECT max(position) FROM records") or 0
    if workspace.kafka:
        settle_model(workspace, overrides)
        with progress_bar("Publishing") as report:
            yield lambda: report(tally["new"] + tally["changed"], 0)
    else:
        with workspace.writing():
            settle_model(workspace, overrides)
            finish_upgrade(workspace, pool)
            with progress_bar("Annotating") as report, embedded_pipeline(workspace, pool, report) as pipeline:
                yield pipeline.tick
    _summarise(workspace, tally, position, time.monotonic() - started)


def finish_upgrade(workspace: Workspace, pool: Pool) -> None:
    """For the embedded runner, whose lock the caller holds. On Kafka only the user knows when all are upgraded."""
    if request_upgrade(workspace):
        say("This release annotates differently from the one that made the workspace, so its pages are replayed first.")
        with progress_bar("Replaying") as report, embedded_pipeline(workspace, pool, report, finish_replays=True):
            pass


def _summarise(workspace: Workspace, tally: Counter[str], position: int, seconds: float) -> None:
    kinds = ["new", *(kind for kind in ("changed", "unchanged", "retired", "already stored") if tally[kind])]
    say(f"Pages     {', '.join(f'{tally[kind]:,} {kind}' for kind in kinds)}, in {seconds:.1f} s")
    skips = skip_reasons(workspace, Archive(workspace).model, position)
    if not workspace.kafka:
        sql = "SELECT count(*), coalesce(sum(mentions), 0), coalesce(sum(reviews), 0) FROM view"
        say(f"In all    {view_counts(*workspace.database.execute(sql).fetchone())}")
        if top := top_entities(workspace, 5):
            say(f"Top       {listed((entity.label, entity.pages) for entity in top)} (by pages)")
        if failed := workspace.database.value("SELECT count(DISTINCT url) FROM view_failures"):
            say(
                f"Failed    an annotator, on {counted(failed, 'page')} (`{command_line(workspace, 'status')}` says why)"
            )
    if skips:
        say(f"Skipped   {listed(skips.most_common())} (`{command_line(workspace, 'status --skips')}` lists them)")
    if workspace.kafka:
        say(f"Output    Kafka at {workspace.kafka.broker} has acknowledged the pages; the workers do the rest")
    else:
        say(f"Output    {workspace.path} (try `{command_line(workspace, 'export --format csv')}`)")
