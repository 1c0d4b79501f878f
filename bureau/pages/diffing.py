"""The page that shows what a change of model did."""

from collections.abc import Iterator
from functools import lru_cache

from fastapi import APIRouter, Request, Response

from ...document.quoting import context
from ...pipeline.waiting import learned_judgments
from ...pipeline.workspace import Workspace
from ...schemas.plurals import counted
from ...schemas.topics import ANNOTATIONS
from ...sinks.view.archive import Archive
from ...sinks.view.diff import Totals, model_changes, not_compared
from ...sinks.view.namesakes import DistinctLabels
from ...streams.models.lineage import describe_models
from ...streams.models.registry import Registry
from ...streams.stages.comparison import Change
from ...streams.storage.log import Version
from ..backend import Backend, TheBackend
from ..rendering import PageNumber, show, to_last_page
from .answers import Markable, Marks

router = APIRouter()

_PER_PAGE = 30
_CHANGES_KEPT = 3000


@router.get("/diff")
def diff(
    request: Request, backend: TheBackend, old: str = "", new: str = "", about: str = "", page: PageNumber = 1
) -> Response:
    """The changes between two models. `about` narrows the list to an entity's IRI or an annotator's name."""
    archive, registry = backend.archive, Registry.read(backend.workspace.log)
    coming = next((model for model in registry.wanted if model != registry.active), None)
    before = registry.resolve(old) if old else registry.active if coming else registry.previous
    after = registry.resolve(new) if new else coming or registry.active
    if not (before and after):
        return show(request, "diff.html", totals=None)
    log_state = archive.log.end(ANNOTATIONS), archive.log.count(ANNOTATIONS)
    totals, changes = _compared(archive, before, after, about, log_state)
    shown, marks = changes[(page - 1) * _PER_PAGE : page * _PER_PAGE], Marks(backend)
    return to_last_page(request, page, _PER_PAGE, len(changes)) or show(
        request,
        "diff.html",
        registry=registry,
        models=_models(backend.workspace, tuple(registry.models)),
        old=before,
        new=after,
        about=about,
        totals=totals,
        labels=DistinctLabels(archive.taxonomy(after), archive.taxonomy(before)),
        is_cut=len(changes) == _CHANGES_KEPT,
        listed=len(changes),
        changes=[(change, _markable(backend, marks, change, before, after)) for change in shown],
        uncompared=not_compared(archive, before, after),
        page=page,
        per_page=_PER_PAGE,
    )


@lru_cache(1)
def _models(workspace: Workspace, registered: tuple[str, ...]) -> dict[str, tuple[int, str]]:
    """Each model's number, and what is new in it. This reads each taxonomy, so it is cached."""
    choices = {}
    for number, line in enumerate(describe_models(Registry.read(workspace.log), workspace.log), 1):
        judged = len(learned_judgments(workspace, line.spec.learned))
        differences = "; ".join(line.differences)
        differences = differences.replace("learned anew", f"learned from {counted(judged, 'judgment')}")
        choices[line.model] = number, differences
    return choices


def _markable(backend: Backend, marks: Marks, change: Change, old: str, new: str) -> Markable | None:
    """The changed mention, in the record that has it. Of two with the same context, either will do."""
    current, model = backend.archive.current(change.url), old if change.change == "removed" else new
    page = current and backend.workspace.log.record(ANNOTATIONS, Version.of(current.url, current.fetched_at), model)
    for each in page.mentions if page else ():
        if (
            page
            and each.iri == change.iri
            and context(page.text, each.start, each.end) == (change.before, change.after)
        ):
            return marks.of(page, each.start, each.end, each.iri)
    return None


@lru_cache(4)
def _compared(archive: Archive, old: str, new: str, about: str, log_state: object) -> tuple[Totals, list[Change]]:
    """The totals and the first changes. This reads every page twice, so it is cached until the log changes."""
    kept: list[Change] = []

    def keeping_the_first() -> Iterator[Change]:
        for change in model_changes(archive, old, new):
            if len(kept) < _CHANGES_KEPT and about in ("", change.iri, change.old_iri, change.annotator):
                kept.append(change)
            yield change

    return Totals.of(keeping_the_first()), kept
