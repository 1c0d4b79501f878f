"""What `crawl`, `recrawl` and `ingest` share: their way into the workspace, and a closing summary."""

from collections import Counter
from functools import partial

from ..crawler.fetching.stand_ins import NEEDS_SCRIPTS
from ..pipeline.changes import changes_after
from ..pipeline.intake import Intake, Summary
from ..pipeline.workspace import Workspace
from ..schemas.extras import install_hint
from ..schemas.plurals import counted
from ..schemas.timestamps import iso
from ..sinks.view import counts, lookups
from ..sinks.view.changes import WebChange
from ..streams.models.recipes import ModelOverrides
from ..streams.runners.jobs import Pool
from .advice import command_line, notice_edits, warn_of_dominance
from .commands.changes import entities_line
from .output import listed, page_counts, progress_bar, say, view_counts

_NAMED = 6


def intake(workspace: Workspace, overrides: ModelOverrides, pool: Pool) -> Intake:
    return Intake(workspace, overrides, pool, progress_bar, partial(notice_edits, workspace, overrides))


def summarise(workspace: Workspace, summary: Summary, *, names_changes: bool = False) -> None:
    tally, archive, broker = summary.tally.copy(), workspace.archive, workspace.topics.broker
    details = _name_changes(workspace, summary, tally) if names_changes and not broker else []
    say(f"Pages     {page_counts(tally)}, in {summary.seconds:.1f} s")
    for line in details:
        say(line)
    if not broker:
        say(f"In all    {view_counts(*counts.view_counts(archive))}")
        if top := counts.top_entities(archive, 5):
            say(f"Top       {listed((entity.label, entity.pages) for entity in top)} (by pages)")
        if failed := lookups.pages_with_failures(archive):
            status = command_line(workspace, "status")
            say(
                f"Failed    an annotator, on {counted(failed, 'page')} (`{status}` says why, and `retry` runs it again)"
            )
    if skips := summary.skips:
        say(f"Skipped   {listed(skips.most_common())} (`{command_line(workspace, 'status --skips')}` lists them)")
    if shells := summary.skips[NEEDS_SCRIPTS]:
        say(
            f"Scripts   {counted(shells, 'page')} had no text without them: crawl with `--render auto`,"
            f" which needs Chromium and Playwright ({install_hint('browser')})"
        )
    if broker:
        say(f"Output    Kafka at {broker} has acknowledged the pages; the workers do the rest")
    else:
        say(f"Output    {workspace.path} (try `{command_line(workspace, 'export --format csv')}`)")
        warn_of_dominance(workspace)
    for flaw in summary.flaws:
        say(f"Warning   {flaw}")


def _name_changes(workspace: Workspace, summary: Summary, tally: Counter[str]) -> list[str]:
    """Lines for the first few pages that are new, changed and gone. In `tally`, a version with no news is unchanged."""
    kinds, named, lines = Counter[str | None](), list[WebChange](), []
    for pair in changes_after(workspace, summary.position):
        kinds[kind := pair.brief and pair.brief.change] += 1
        if kinds[kind] <= _NAMED:
            named.append(pair.change())
    for change in sorted(named, key=lambda change: change.change):
        detail = f"moved to {change.moved_to}" if change.moved_to else entities_line(change, 3)
        lines.append(f"{change.change.capitalize():9} {change.url}{f' ({detail})' if detail else ''}")
    quiet = max(0, tally["changed"] - kinds["changed"] - max(0, kinds["new"] - tally["new"]))
    tally.update(changed=-quiet, unchanged=quiet)
    if named:
        more = f"{kinds.total() - len(named):,} more, and " if kinds.total() > len(named) else ""
        command = command_line(workspace, f"changes --since {iso(summary.started_at.replace(microsecond=0))}")
        lines.append(f"Details   `{command}` gives {more}the passages")
    return lines
