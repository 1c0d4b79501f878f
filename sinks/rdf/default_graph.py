"""Changing what a store's default graph says of one page."""

from collections.abc import Callable, Collection, Iterator

from pyoxigraph import DefaultGraph, NamedNode, Quad, Store

from ...schemas.records import Annotation
from ...schemas.vocabulary import VERSION_PREFIX, url_of_version
from .triples import Statement, page_node, page_statements, term


def show_page(
    store: Store, url: str, annotation: Annotation | None, record_of: Callable[[str], Annotation | None]
) -> Collection[Statement]:
    """Remove what is outdated, and return what the caller must add. `record_of` gives other URLs' records."""
    node = page_node(url)
    present = set(_shown(store, node))
    # `a|b` and `a%7Cb` are two pages with one IRI, which then has the statements of both.
    versions = (quad.subject for quad in present if quad.predicate == term("prov:specializationOf"))
    twins = {url_of_version(version.value) for version in versions if isinstance(version, NamedNode)} - {url}
    pages = filter(None, [annotation, *map(record_of, twins)])
    statements = [statement for page in pages for statement in page_statements(page)]
    if not present:
        return statements
    wanted = {Quad(*statement): statement for statement in statements}
    # The links by which `_shown` finds the rest go last, in case we are killed halfway.
    for quad in sorted(present - wanted.keys(), key=_distance_from_page, reverse=True):
        store.remove(quad)
    # A twin that comes before ours are added does not see our version, and would remove what we share with it.
    return statements if "%" in node.value else [wanted[quad] for quad in wanted.keys() - present]


def _shown(store: Store, page: NamedNode) -> Iterator[Quad]:
    versions = store.quads_for_pattern(None, term("prov:specializationOf"), page, DefaultGraph())
    subjects = [page, *(quad.subject for quad in versions)]
    for subject in subjects:
        for quad in store.quads_for_pattern(subject, None, None, DefaultGraph()):
            yield quad
            if isinstance(quad.object, NamedNode) and quad.object.value.startswith(VERSION_PREFIX):
                subjects.append(quad.object)


def _distance_from_page(quad: Quad) -> int:
    if quad.predicate == term("prov:specializationOf") or not str(quad.subject).startswith(f"<{VERSION_PREFIX}"):
        return 0
    return 1 if isinstance(quad.object, NamedNode) and quad.object.value.startswith(VERSION_PREFIX) else 2
