"""The RDF store and the search index, which follow the view."""

from functools import cached_property

import msgspec

from ..schemas.records import Annotation
from ..schemas.topics import ANNOTATIONS
from ..sinks.rdf import store as rdf_store
from ..sinks.rdf.store import RdfStore
from ..sinks.search import index
from ..sinks.view.archive import Archive
from ..streams.models.registry import Registry, read_part
from ..streams.storage.storage import Workspace
from ..taxonomy.taxonomy import Taxonomy

READER = "stores"
STORED_TAXONOMY = "stored-taxonomy"
STORED_MODEL = "stored-model"
FOLDERS = (rdf_store.FOLDER, index.FOLDER)


class Stores:
    """Only the holder of the workspace's lock may have one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._archive = Archive(workspace)

    @cached_property
    def _rdf(self) -> RdfStore:
        return RdfStore(self._workspace.path)

    @cached_property
    def _index(self) -> index.IndexWriter:
        return index.IndexWriter(self._workspace.path)

    def publish(self) -> None:
        """Apply what has changed and let readers see it. Only then is it crossed off."""
        workspace, log = self._workspace, self._workspace.log
        done, end = log.cursor(READER, ANNOTATIONS) or 0, log.end(ANNOTATIONS)
        if not index.has_index(workspace.path):
            with workspace.database.transaction():
                workspace.database.execute("INSERT OR IGNORE INTO stale SELECT url FROM view")
        stale = workspace.database.column("SELECT url FROM stale")
        is_new_model = workspace.setting(STORED_MODEL, str) != self._archive.model
        if not (self._follow_taxonomy() or is_new_model or stale or end > done):
            return
        for _, value in log.between(ANNOTATIONS, done, end):
            self._rdf.add(msgspec.json.decode(value, type=Annotation))
        for url in stale:
            annotation = self._archive.current(url)
            self._rdf.show(url, annotation)
            self._index.show(url, annotation)
        self._rdf.publish()
        if stale:
            self._index.publish()
        with workspace.database.transaction():
            workspace.database.execute("DELETE FROM stale")
            log.advance(READER, ANNOTATIONS, end)
            workspace.remember(STORED_TAXONOMY, self._wanted_taxonomy())
            workspace.remember(STORED_MODEL, self._archive.model or "")

    def close(self) -> None:
        self.__dict__.pop("_rdf", None)
        if writer := self.__dict__.pop("_index", None):
            writer.close()

    def _wanted_taxonomy(self) -> str:
        model = self._archive.model
        return Registry.read(self._workspace.log).spec(model).taxonomy if model else ""

    def _follow_taxonomy(self) -> bool:
        stored, wanted = self._workspace.setting(STORED_TAXONOMY, str) or "", self._wanted_taxonomy()
        if stored == wanted:
            return False
        # Until the change is whole we do not know what the graph holds.
        self._workspace.remember(STORED_TAXONOMY, "")
        old = read_part(self._workspace.log, stored)
        self._rdf.change_taxonomy(Taxonomy.from_bytes(old) if old else None, Archive(self._workspace).taxonomy())
        return True
