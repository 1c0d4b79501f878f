"""The search page."""

from collections.abc import Iterator
from typing import NamedTuple

from fastapi import APIRouter, Request, Response

from ...schemas.errors import WebglossError
from ...sinks.search.clauses import Clause, Entities, Site, Words
from ...sinks.search.reading import Reading
from ...sinks.search.searcher import FACET_VALUES, MAX_HITS, Facet
from ...sinks.stamps import StoreError
from ...sinks.view.namesakes import DistinctLabels
from ..backend import Backend, TheBackend
from ..rendering import PageNumber, show, to_last_page

router = APIRouter()

_PER_PAGE = 10
_NAMED = 12


class _Filter(NamedTuple):
    """A part of the query, or one that could be added, with the query that adding or removing it gives."""

    label: str
    query: str
    is_chosen: bool = True
    pages: int = 0


@router.get("/search")
def search(request: Request, backend: TheBackend, q: str = "", page: PageNumber = 1) -> Response:
    try:
        asked = backend.read(q)
        results = asked and backend.searcher.search(asked, limit=_PER_PAGE, offset=(page - 1) * _PER_PAGE, facets=True)
    except WebglossError as error:
        status = 503 if isinstance(error, StoreError) else 400
        return show(request, "search.html", status, q=q, results=None, problem=str(error))
    if not (asked and results):
        return show(request, "search.html", q=q, results=None, problem=None)
    labels = DistinctLabels(backend.archive.taxonomy())
    return to_last_page(request, page, _PER_PAGE, results.total) or show(
        request,
        "search.html",
        q=q,
        results=results,
        problem=None,
        filters=list(_filters(asked)),
        labels=labels,
        named=[(each.iri, labels(each.iri, each.label)) for each in results.named if each.iri in labels.concepts],
        meant=[(iri, labels(iri)) for iri in _meant(backend, asked)],
        most_named=_NAMED,
        classes=[_facet(asked, Entities(f.value, "class"), f"class:<{f.value}>", f) for f in results.classes],
        sites=[_facet(asked, Site(f.value), f"site:{f.value}", f) for f in results.sites],
        most_values=FACET_VALUES,
        most_hits=MAX_HITS,
        page=page,
        per_page=_PER_PAGE,
    )


def _facet(asked: Reading, clause: Clause, term: str, facet: Facet) -> _Filter:
    is_chosen = clause in asked.query.clauses
    query = asked.query.without(clause) if is_chosen else f"{asked.query.text} {term}"
    return _Filter(facet.label, query, is_chosen, facet.pages)


def _filters(asked: Reading) -> Iterator[_Filter]:
    """Each clause that is more than words, as it was written but with labels for IRIs."""
    query, labels = asked.query, {each.iri: each.label for each in asked.named}
    for clause, start, end in query.written:
        if not isinstance(clause, Words):
            text = query.text[start:end]
            for term, first, last in reversed(query.names):
                if start <= first < end and isinstance(term, Entities):
                    text = (
                        f"{text[: first - start]}{term.field} {labels.get(term.name, term.name)}{text[last - start :]}"
                    )
            yield _Filter(text, query.without(clause))


def _meant(backend: Backend, asked: Reading) -> list[str]:
    """The entities that a query of plain words is a label of."""
    if all(isinstance(clause, Words) for clause in asked.query.clauses):
        return backend.archive.taxonomy().named(asked.query.text.strip('"“”'))
    return []
