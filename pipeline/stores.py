"""The sinks inside the workspace, which follow its view."""

from collections.abc import Callable
from functools import cached_property

from ..schemas.topics import ANNOTATIONS
from ..sinks.rdf import store as rdf_store
from ..sinks.search import index
from ..sinks.sink import Sink
from ..sinks.view import updating
from ..streams.models.registry import Registry, read_part
from ..streams.storage.storage import Storage
from ..taxonomy.taxonomy import Taxonomy
from .workspace import Workspace

STORED_TAXONOMY = "stored-taxonomy"
STORED_MODEL = "stored-model"

SINKS: dict[str, Callable[[Storage], Sink]] = {rdf_store.FOLDER: rdf_store.RdfStore, index.FOLDER: index.IndexWriter}
"""By the folder of the workspace that each one writes."""


class Stores:
    """The workspace's sinks, open for writing. Only the holder of its lock may have them."""

    def __init__(self, workspace: Workspace) -> None:
        self._storage, self._archive = workspace.storage, workspace.archive

    @cached_property
    def _sinks(self) -> list[Sink]:
        return [open_sink(self._storage) for open_sink in SINKS.values()]

    def publish(self) -> None:
        """Apply what has changed and let readers see it. Only then is it crossed off."""
        database, log, settings = self._storage.database, self._storage.log, self._storage.settings
        if not index.has_index(self._storage.path):
            updating.mark_all_stale(database)
        stale = updating.stale_urls(database)
        is_new_model = settings.get(STORED_MODEL, str) != self._archive.model
        has_news = log.end(ANNOTATIONS) > (log.cursor(rdf_store.READER, ANNOTATIONS) or 0)
        if not (self._follow_taxonomy() or is_new_model or stale or has_news):
            return
        for url in stale:
            annotation = self._archive.current(url)
            for sink in self._sinks:
                sink.put(annotation) if annotation else sink.remove(url)
        for sink in self._sinks:
            sink.commit()
        with database.transaction():
            updating.clear_stale(database)
            settings.set(STORED_TAXONOMY, self._wanted_taxonomy())
            settings.set(STORED_MODEL, self._archive.model or "")

    def close(self) -> None:
        for sink in self.__dict__.pop("_sinks", ()):
            sink.close()

    def _wanted_taxonomy(self) -> str:
        model = self._archive.model
        return Registry.read(self._storage.log).spec(model).taxonomy if model else ""

    def _follow_taxonomy(self) -> bool:
        stored, wanted = self._storage.settings.get(STORED_TAXONOMY, str) or "", self._wanted_taxonomy()
        if stored == wanted:
            return False
        # Until the change is whole we do not know what the sinks hold.
        self._storage.settings.set(STORED_TAXONOMY, "")
        part = read_part(self._storage.log, stored)
        old, new = Taxonomy.from_bytes(part) if part else None, self._archive.taxonomy()
        for sink in self._sinks:
            sink.change_taxonomy(old, new)
        return True
