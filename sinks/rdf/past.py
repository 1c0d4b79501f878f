"""The view at an earlier time, made in a private copy of the store."""

from datetime import datetime

from pyoxigraph import DefaultGraph, NamedNode, Store

from ...schemas.timestamps import from_micros
from ...schemas.topics import ANNOTATIONS, CURRENT
from ...schemas.vocabulary import graph_iri
from ...streams.storage.log import STORES_READER
from ..stamps import StoreState, store_state
from ..view.archive import Archive
from .default_graph import show_page
from .triples import in_graph, page_statements

_PAST_VIEW = NamedNode("urn:webgloss:past-view")
# To change a page in the default graph costs as much as to load this many into a new one.
_COST_OF_A_CHANGE = 4


def add_past_view(
    store: Store, state: StoreState | None, archive: Archive, at: datetime
) -> tuple[NamedNode | DefaultGraph, list[NamedNode]]:
    """Add the view at a time to the store. Returns one graph with all of it, for fast joins, and each version's.

    `state` is what the stores held just before the copy was taken.
    """
    with archive.database.snapshot():
        past = {outcome.url: outcome for outcome in archive.outcomes_at(at)}
        graphs = [NamedNode(graph_iri(url, from_micros(each.fetched_at), each.model)) for url, each in past.items()]
        present = {entry.url: entry.position for entry in archive.entries()}
        then = {url: outcome.position for url, outcome in past.items()}
        differing = {url for url, _ in present.items() ^ then.items()}
        is_in_step = state is not None and state.next_stamp is None and state == store_state(archive.storage)
        is_in_step &= not archive.log.unread(STORES_READER, CURRENT)
        if is_in_step and len(differing) * _COST_OF_A_CHANGE <= len(past):
            for url in differing:
                missing = show_page(store, url, archive.at(url, at), lambda twin: archive.at(twin, at))
                store.extend(in_graph(missing, DefaultGraph()))
            return DefaultGraph(), graphs
        records = (archive.log.record_at(ANNOTATIONS, position) for position in then.values())
        store.bulk_extend(quad for record in records for quad in in_graph(page_statements(record), _PAST_VIEW))
        return _PAST_VIEW, graphs
