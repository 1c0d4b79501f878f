"""Copying the RDF store without some annotations, so that no file of the copy has a trace of them.

Oxigraph keeps its quads in RocksDB, and each long string once, in a table from which it never deletes. We delete
those that no quad uses any more, and a compaction then drops them and the removed quads from the files.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, get_args

from pyoxigraph import DefaultGraph, Literal, NamedNode, Store

from ...schemas.timestamps import from_micros
from ...schemas.vocabulary import graph_iri
from ...streams.storage.log import Version
from ..view.archive import Archive
from .default_graph import show_page
from .store import newest_snapshot
from .triples import Datatype, in_graph, term

_STRINGS = "id2str"
_LAYOUT_KEY, _KNOWN_LAYOUT = b"oxversion", (2).to_bytes(8)
_DATATYPES = [term(name) for name in get_args(Datatype)]


def copy_without(folder: Path, copy: Path, annotations: list[tuple[Version, str]], archive: Archive) -> None:
    """`annotations` are versions, each with a model. Their pages leave the default graph, until they are put again."""
    work = copy / "work"
    shutil.copytree(newest_snapshot(folder), work, copy_function=_link_or_copy)
    _delete_strings(work, _remove_quads(Store(work), annotations, archive))
    Store(work).optimize()
    # The manifest quotes keys of the files that it ever had. An opening starts a new one, and a backup has no logs.
    (copy / "snapshots").mkdir()
    Store(work).backup(copy / "snapshots" / f"{1:012}")
    shutil.rmtree(work)
    shutil.copytree(newest_snapshot(copy), copy / "store", copy_function=_link_or_copy)


def _link_or_copy(source: str, target: str) -> None:
    """RocksDB never changes a table once it is written."""
    (os.link if source.endswith(".sst") else shutil.copy)(source, target)


def _remove_quads(store: Store, annotations: list[tuple[Version, str]], archive: Archive) -> set[bytes]:
    """Returns the strings that only they used. Whatever the default graph ever said, some named graph says too."""
    strings: set[str] = set()
    for (url, fetched_at), model in annotations:
        graph = NamedNode(graph_iri(url, from_micros(fetched_at), model))
        for quad in store.quads_for_pattern(None, None, None, graph):
            strings.update(node.value for node in quad if isinstance(node, NamedNode | Literal))
        store.remove_graph(graph)
    for url in {version.url for version, _ in annotations}:
        store.extend(in_graph(show_page(store, url, None, archive.current), DefaultGraph()))
    strings -= {datatype.value for datatype in _DATATYPES}
    return {text.encode() for text in strings if not any(next(quads, None) for quads in _uses(store, text))}


def _uses(store: Store, text: str) -> Iterator[Iterator[object]]:
    """The quads that have it, in each role. A literal and an IRI that read the same share one string."""
    for datatype in (None, *_DATATYPES):
        yield store.quads_for_pattern(None, None, Literal(text, datatype=datatype))
    with suppress(ValueError):
        node = NamedNode(text)
        yield store.quads_for_pattern(node, None, None)
        yield store.quads_for_pattern(None, node, None)
        yield store.quads_for_pattern(None, None, node)
        yield store.quads_for_pattern(None, None, None, node)


def _delete_strings(path: Path, strings: set[bytes]) -> None:
    pyrex: Any = import_module("pyrex")  # it has no types, and only an erasure needs it
    options = pyrex.PyOptions()
    options.cf_compression = pyrex.CompressionType.kLZ4Compression  # the only kind that Oxigraph reads
    try:
        with closing(pyrex.PyRocksDBExtended(str(path), options)) as database:
            if database.get(_LAYOUT_KEY) != _KNOWN_LAYOUT:
                raise ValueError("this Oxigraph stores its strings in a way that we do not know")
            table = database.get_column_family(_STRINGS)
            rows = database.new_cf_iterator(table)
            rows.seek_to_first()
            while rows.valid():
                if rows.value() in strings:
                    database.delete_cf(table, rows.key())
                rows.next()
            rows.check_status()
    except pyrex.RocksDBException as error:
        raise OSError(str(error)) from error
