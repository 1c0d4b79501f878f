"""The page that shows what a change of model did."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from fastapi import APIRouter, Request, Response

from ..schemas.topics import ANNOTATIONS
from ..sinks.view.archive import Archive
from ..sinks.view.diff import Change, Totals, model_changes, not_compared
from ..streams.models.registry import Registry
from .backend import TheBackend
from .browsing import PageNumber
from .rendering import show

router = APIRouter()

_PER_PAGE = 30
_CHANGES_KEPT = 3000


@router.get("/diff")
def diff(
    request: Request, backend: TheBackend, old: str = "", new: str = "", about: str = "", page: PageNumber = 1
) -> Response:
    """`about` is the IRI of an entity, or the name of an annotator, whose changes alone are listed."""
    archive, registry = backend.archive, Registry.read(backend.workspace.log)
    before = registry.resolve(old) if old else registry.previous
    after = registry.resolve(new) if new else registry.active
    if not (before and after):
        return show(request, "diff.html", totals=None)
    log_state = archive.log.end(ANNOTATIONS), archive.log.count(ANNOTATIONS)
    totals, changes = _compared(archive, before, after, about, log_state)
    return show(
        request,
        "diff.html",
        registry=registry,
        old=before,
        new=after,
        about=about,
        totals=totals,
        is_cut=len(changes) == _CHANGES_KEPT,
        listed=len(changes),
        changes=islice(changes, (page - 1) * _PER_PAGE, page * _PER_PAGE),
        uncompared=not_compared(archive, before, after),
        page=page,
        per_page=_PER_PAGE,
    )


@lru_cache(4)
def _compared(archive: Archive, old: str, new: str, about: str, log_state: object) -> tuple[Totals, list[Change]]:
    """This reads every page twice, so it is kept for as long as the log stays as it is."""
    kept: list[Change] = []

    def keeping_the_first() -> Iterator[Change]:
        for change in model_changes(archive, old, new):
            if len(kept) < _CHANGES_KEPT and about in ("", change.iri, change.old_iri, change.annotator):
                kept.append(change)
            yield change

    return Totals.of(keeping_the_first()), kept
