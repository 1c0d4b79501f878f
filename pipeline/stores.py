"""The sinks inside the workspace, which follow its view. Their writer repairs whatever it finds."""

import logging
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import structs

from ..schemas.errors import is_disk_full
from ..schemas.topics import ANNOTATIONS, MODELS
from ..sinks import stamps
from ..sinks.rdf import store as rdf_store
from ..sinks.rdf.erasing import copy_without
from ..sinks.search import index
from ..sinks.sink import Sink
from ..sinks.stamps import STORES, StoreState, draft_of, has_stamp, store_state
from ..sinks.view import updating
from ..sinks.view.archive import Archive
from ..streams.models.registry import Registry
from ..streams.storage.log import SHARING_READER, Version
from ..streams.storage.removal import Removal
from .workspace import Workspace

SINKS: dict[str, Callable[[Path, Archive, int | None], Sink]] = {
    rdf_store.FOLDER: rdf_store.RdfStore,
    index.FOLDER: index.IndexWriter,
}
"""By its folder, what opens each. It is told the position in the log that the store has reached, or None for a new one.

It raises an error if it finds the store damaged.
"""

_LEFTOVERS = "has-leftovers"
_FEW_RECORDS = 4000  # to take a page out of the RDF store costs more than to put it in

logger = logging.getLogger(__name__)


class Stores:
    """The workspace's sinks, open for writing. Only the holder of its lock may have them.

    A new set is built beside the old one, and one commit in the log decides which of the two counts.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._storage, self._archive = workspace.storage, workspace.archive
        self._folders = [workspace.path / name for name in SINKS]
        self._sinks: list[Sink] = []
        self.had_leftovers = bool(self._storage.settings.get(_LEFTOVERS, bool))
        """Whether a removal had been stopped before its last traces were gone. They are gone now."""
        self._share_old_contents()
        self._tidy()

    def publish(self) -> None:
        """Apply what has changed in the view, and let readers see it."""
        state = store_state(self._storage)
        if state is None and self._archive.model is None:
            return None
        if state and (lost := [folder for folder in self._folders if not has_stamp(folder, state)]):
            logger.warning("The store in %s is missing or does not match the log, so it is made anew.", lost[0])
        elif state:
            try:
                return self._update(state)
            except BaseException as error:
                if not stamps.is_damage(error) or is_disk_full(error):
                    raise
                logger.warning("A store cannot be written (%s), so it is made anew.", str(error).strip()[:120])
        self._build()
        return self._tidy()

    def repair(self) -> None:
        """For a writer that runs no pipeline: bring the view and the stores up to the log."""
        if model := self._archive.model or Registry.read(self._storage.log).active:
            updating.update_view(self._storage, model)
            self.publish()

    def remake(self) -> None:
        """Make the view and the stores anew. All of it counts at once."""
        with self._storage.database.transaction():
            self._remake()
        self._tidy()

    @contextmanager
    def removing(self, records: Removal) -> Iterator[None]:
        """Remove them from the log inside. They then leave the view and the stores, and all of it counts at once.

        A store's files keep what was deleted from it, so each is replaced by one that has no trace of them.
        """
        storage = self._storage
        # The RDF store also keeps the labels of a model that goes.
        is_small = len(records.positions) <= _FEW_RECORDS and all(topic != MODELS for topic, _ in records.keys)
        with storage.database.transaction():
            outcomes = records.outcomes(storage.log) if is_small else None
            yield
            if outcomes is None or not self._leave_out(outcomes):
                self._remake()
            storage.settings.set(_LEFTOVERS, True)
        self._tidy()

    def close(self) -> None:
        while self._sinks:
            self._sinks.pop().close()

    def _update(self, state: StoreState) -> None:
        storage, model, taxonomy = self._storage, self._archive.model or "", self._wanted_taxonomy()
        self._sinks = self._sinks or self._open(self._folders, state.position)
        stale, end = updating.stale_urls(storage.database), storage.log.end(ANNOTATIONS)
        if not stale and state == StoreState(state.stamp, model, taxonomy, max(end, state.position)):
            return
        # The log learns the new stamp first, so that the stores are its own whenever we are killed.
        stamp = state.next_stamp or uuid.uuid4().hex
        held = state.taxonomy if state.taxonomy == taxonomy else ""
        storage.settings.set(STORES, structs.replace(state, next_stamp=stamp, taxonomy=held))
        for folder in self._folders:
            stamps.write_stamp(folder, stamp)
        if state.taxonomy != taxonomy:
            is_known = any(state.taxonomy in each.spec.parts for each in Registry.read(storage.log).models.values())
            old, new = self._archive.taxonomy_part(state.taxonomy) if is_known else None, self._archive.taxonomy()
            for sink in self._sinks:
                sink.change_taxonomy(old, new)
        self._put(stale)
        self._commit(StoreState(stamp, model, taxonomy, end))

    def _remake(self) -> None:
        model = self._archive.model or Registry.read(self._storage.log).active
        updating.forget_view(self._storage)
        if model:
            updating.update_view(self._storage, model)
            self._build()

    def _build(self) -> None:
        drafts, state = self._start_drafts()
        self._sinks = self._open(drafts, None)
        for sink in self._sinks:
            sink.change_taxonomy(None, self._archive.taxonomy())
        for annotation in self._archive.view():
            for sink in self._sinks:
                sink.put(annotation)
        self._commit(state, close=True)

    def _leave_out(self, outcomes: list[tuple[Version, str]]) -> bool:
        """Make a new index, which is cheap, and a copy of the RDF store. False if that is not fit to be copied."""
        storage, archive, folder = self._storage, self._archive, self._storage.path / rdf_store.FOLDER
        old, model = store_state(storage), archive.model
        if not (old and model and has_stamp(folder, old) and old.taxonomy == self._wanted_taxonomy()):
            return False
        updating.update_view(storage, model)
        updating.refresh_urls(storage, {version.url for version, _ in outcomes}, model)
        (rdf_draft, index_draft), state = self._start_drafts()
        try:
            copy_without(folder, rdf_draft, outcomes, archive)
            self._sinks = [rdf_store.RdfStore(rdf_draft, archive, old.position)]
            self._put(updating.stale_urls(storage.database))
            self._sinks.append(words := index.IndexWriter(index_draft, archive, None))
            for annotation in archive.view():
                words.add(annotation)
            self._commit(state, close=True)
        except BaseException as error:
            if not (stamps.is_damage(error) or isinstance(error, ImportError)) or is_disk_full(error):
                raise
            logger.warning("The RDF store cannot be copied (%s), so it is made anew.", str(error).strip()[:120])
            return False
        return True

    def _start_drafts(self) -> tuple[list[Path], StoreState]:
        """Empty folders, and the state that they will stand for."""
        with suppress(OSError, ValueError):  # they may be damaged
            self.close()
        drafts, stamp = [draft_of(folder) for folder in self._folders], uuid.uuid4().hex
        for draft in drafts:
            _remove(draft)
            draft.mkdir()
            stamps.write_stamp(draft, stamp)
        end = self._storage.log.end(ANNOTATIONS)
        return drafts, StoreState(stamp, self._archive.model or "", self._wanted_taxonomy(), end)

    def _put(self, urls: list[str]) -> None:
        for url in urls:
            annotation = self._archive.current(url)
            for sink in self._sinks:
                sink.put(annotation) if annotation else sink.remove(url)

    def _open(self, folders: list[Path], position: int | None) -> list[Sink]:
        return [sink(folder, self._archive, position) for sink, folder in zip(SINKS.values(), folders, strict=True)]

    def _commit(self, state: StoreState, *, close: bool = False) -> None:
        for sink in self._sinks:
            sink.commit()
        if close:
            self.close()
        with self._storage.database.transaction():
            updating.clear_stale(self._storage.database)
            self._storage.settings.set(STORES, state)

    def _tidy(self) -> None:
        """Swap in the drafts that count, and clear away the rest. Each step may be done again."""
        state = store_state(self._storage)
        for folder in self._folders:
            draft, old = draft_of(folder), folder.with_suffix(".old")
            if state and has_stamp(draft, state):
                _remove(old)
                with suppress(FileNotFoundError):
                    folder.rename(old)
                draft.rename(folder)
            _remove(draft)
            _remove(old)
        rdf_store.remove_dead_readers(self._storage.path)
        if self._storage.settings.get(_LEFTOVERS, bool):
            self._storage.database.compact()
            self._storage.settings.remove(_LEFTOVERS)

    def _share_old_contents(self) -> None:
        log = self._storage.log
        if log.cursor(SHARING_READER, "") is not None:
            logger.warning("The workspace is from an earlier release, so its log is packed first.")
            while log.share_old_contents():
                pass
            log.database.compact()
            log.forget_cursor(SHARING_READER)

    def _wanted_taxonomy(self) -> str:
        model = self._archive.model
        return Registry.read(self._storage.log).spec(model).taxonomy if model else ""


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
