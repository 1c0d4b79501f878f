"""The RDF store. One process writes it; readers get snapshots."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from pyoxigraph import NamedNode, Quad, RdfFormat, Store, parse

from ...schemas.records import Annotation
from ...schemas.topics import ANNOTATIONS
from ...schemas.vocabulary import TAXONOMY_GRAPH
from ...streams.storage.storage import Storage
from ...taxonomy.taxonomy import Taxonomy
from ..stamps import open_store
from ..view.archive import Archive
from .default_graph import show_page
from .triples import Statement, concept_triples, graph_node, page_statements, provenance_statements, quad_lines

FOLDER = "rdf"
READERS = "readers"

# Oxigraph's bulk loader is twice as fast as a transaction, but only on large batches.
_BULK_CONCEPTS = 100_000  # the loader holds all that it is given in memory
_BULK_QUADS = 10_000
_MOST_QUADS_HELD = 50_000


class RdfStore:
    """The sink that writes RDF.

    The default graph has the current view, each annotation in the log has a named graph, and so has the taxonomy.
    """

    def __init__(self, folder: Path, archive: Archive, position: int | None) -> None:
        self._archive, self._log, self._folder, self._position = archive, archive.log, folder, position or 0
        if position is None:
            (folder / "snapshots").mkdir()
        else:
            check_store(folder)
            (folder / "store" / "CURRENT").stat()  # or else a missing one would be made, empty
        self._store = Store(folder / "store")
        for log_file in folder.glob("store/LOG.old*"):
            log_file.unlink()  # RocksDB leaves one at each opening, and keeps a thousand
        self._additions: list[str] = []

    def put(self, annotation: Annotation) -> None:
        self._show(annotation.url, annotation)

    def remove(self, url: str) -> None:
        self._show(url, None)

    def _show(self, url: str, annotation: Annotation | None) -> None:
        self._add(show_page(self._store, url, annotation, self._archive.current))

    def change_taxonomy(self, old: Taxonomy | None, new: Taxonomy) -> None:
        graph, before = NamedNode(TAXONOMY_GRAPH), old.concepts if old else {}
        if old is None:
            self._store.clear_graph(graph)
        edited = new.edited_since(old) if old else new.concepts
        outdated = (before[iri] for iri in edited if iri in before)
        for quad in parse(concept_triples(outdated), RdfFormat.N_TRIPLES):
            self._store.remove(Quad(quad.subject, quad.predicate, quad.object, graph))
        fresh = (new.concepts[iri] for iri in edited if iri in new.concepts)
        # The IRIs were checked when the taxonomy was compiled.
        while triples := concept_triples(islice(fresh, _BULK_CONCEPTS)):
            self._store.bulk_load(triples, RdfFormat.N_TRIPLES, to_graph=graph, lenient=True)

    def _flush(self) -> None:
        load = self._store.bulk_load if len(self._additions) >= _BULK_QUADS else self._store.load
        load("".join(self._additions), RdfFormat.N_QUADS, lenient=True)  # each term was checked when it was made
        self._additions = []

    def commit(self) -> None:
        end = self._log.end(ANNOTATIONS)
        for message in self._log.between(ANNOTATIONS, self._position, end):
            annotation = msgspec.json.decode(message.value, type=Annotation)
            statements = [*page_statements(annotation), *provenance_statements(annotation)]
            self._add(statements, graph_node(annotation))
        self._flush()
        snapshots, draft = self._folder / "snapshots", self._folder / "draft"
        for leftover in self._folder.glob("draft*"):
            shutil.rmtree(leftover)
        older = sorted(snapshots.iterdir())
        self._store.backup(draft)
        draft.rename(snapshots / f"{int(older[-1].name) + 1 if older else 1:012}")
        for snapshot in older:
            shutil.rmtree(snapshot.rename(draft))
        self._position = end

    def close(self) -> None:
        del self._store

    def _add(self, statements: Iterable[Statement], graph: NamedNode | None = None) -> None:
        self._additions += quad_lines(statements, graph)
        if len(self._additions) >= _MOST_QUADS_HELD:
            self._flush()


def check_store(folder: Path) -> None:
    """Raises the library's error unless the newest snapshot opens."""
    Store.read_only(str(newest_snapshot(folder)))


@contextmanager
def snapshot(storage: Storage) -> Iterator[Path | None]:
    """The newest snapshot, as links of the caller's own, for `Store.read_only`. None before the first one."""
    parent = None if storage.is_read_only else storage.path / READERS
    if parent:
        parent.mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as ours,
        FileLock(Path(ours, "reader.lock")),
    ):

        def link(folder: Path) -> Path:
            newest, links = newest_snapshot(folder), Path(tempfile.mkdtemp(dir=ours))
            for file in newest.iterdir():
                (os.link if parent else os.symlink)(file.resolve(), links / file.name)
            newest.stat()  # the writer renames a snapshot before it deletes it, so one that is still there was whole
            return links

        yield open_store(storage, FOLDER, link)


def remove_dead_readers(workspace: Path) -> None:
    """Remove the links of readers that were killed, which would keep erased pages on the disk."""
    for lock in (workspace / READERS).glob("*/reader.lock"):
        with suppress(Timeout, FileNotFoundError), FileLock(lock, timeout=0):
            if any(path.is_dir() for path in lock.parent.iterdir()):
                shutil.rmtree(lock.parent)


def newest_snapshot(folder: Path) -> Path:
    return max((folder / "snapshots").iterdir())
