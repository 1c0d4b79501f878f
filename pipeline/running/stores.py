"""The sinks inside the workspace, each in a folder of its own. Their writer repairs whatever it finds."""

import logging
import shutil
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import structs

from ...schemas.errors import is_disk_full
from ...schemas.models import Activated
from ...schemas.topics import ANNOTATIONS, CURRENT
from ...sinks import stamps
from ...sinks.follower import Follower
from ...sinks.rdf import store as rdf_store
from ...sinks.search import index
from ...sinks.sink import Sink
from ...sinks.stamps import STORES, StoreState, draft_of, has_stamp, store_state
from ...sinks.view.archive import Archive
from ...sinks.view.updating import remake_view, update_view
from ...streams.models.registry import Registry
from ...streams.storage.backlog import Backlog
from ...streams.storage.log import STORES_READER, in_batches
from ...streams.storage.storage import Storage

SINKS: dict[str, Callable[[Path, Archive, int | None], Sink]] = {
    rdf_store.FOLDER: rdf_store.RdfStore,
    index.FOLDER: index.IndexWriter,
}
"""By its folder, what opens each. It is told the position on `annotations` at its last commit, or None if it is new.

It raises an OSError, a RuntimeError or a ValueError if it finds the store damaged.
"""

_LEFTOVERS = "has-leftovers"
_SHORTEST_PAUSE, _LONGEST_PAUSE = 2, 60

logger = logging.getLogger(__name__)


class Stores:
    """The workspace's sinks, open for writing. Only the holder of its lock may have them.

    A new set is built beside the old one, and one commit in the log decides which of the two counts.
    """

    def __init__(self, storage: Storage) -> None:
        self._storage, self._log, self._archive = storage, storage.log, Archive(storage)
        self._folders = [storage.path / name for name in SINKS]
        self._sinks: list[Sink] = []
        self._next_publishing = time.monotonic() + _SHORTEST_PAUSE
        self.had_leftovers = bool(storage.settings.get(_LEFTOVERS, bool))
        """Whether a removal had been stopped before its last traces were gone. They are gone now."""
        self._tidy()

    def follow(self, active: Activated | None, at_once: bool) -> bool:
        """Take what is new into the view. True if the stores got it too, as they do now and then, or `at_once`."""
        if active:
            update_view(self._storage, active)
        if (started := time.monotonic()) < self._next_publishing and not at_once:
            return False
        self.publish()
        # Commits take at most a tenth of the time, though the libraries' threads then merge for as long again.
        self._next_publishing = started + min(_LONGEST_PAUSE, max(_SHORTEST_PAUSE, 20 * (time.monotonic() - started)))
        return True

    def publish(self) -> None:
        """Apply what is new on `current`, and let readers see it."""
        if self._archive.model is None:
            return None
        state = store_state(self._storage)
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
        """Bring the view and the stores up to the log, for a writer that runs no pipeline."""
        self.catch_up()
        self.publish()

    def catch_up(self) -> None:
        """Bring the view alone up to the log."""
        if active := self._model_to_show():
            update_view(self._storage, active)

    @contextmanager
    def remaking(self, *, leave_no_trace: bool = False) -> Iterator[None]:
        """Change the log inside. The view and the stores are then made anew, and all of it counts at once.

        That is also how they erase, since a store's files keep what was deleted from it.
        """
        with self._storage.database.transaction():
            yield
            self.catch_up()
            if active := self._model_to_show():
                remake_view(self._storage, active)
                self._build()
            if leave_no_trace:
                self._storage.settings.set(_LEFTOVERS, True)
        self._tidy()

    def close(self) -> None:
        while self._sinks:
            self._sinks.pop().close()

    def _model_to_show(self) -> Activated | None:
        """The activation that the view should follow: the newest, once the log has all its records.

        None in a workspace that only sends pages to Kafka.
        """
        registry, shown = Registry.read(self._log), self._archive.model
        if not (registry.active and (shown or self._log.end(ANNOTATIONS))):
            return None
        is_early = shown != registry.active and Backlog(self._log, registry.spec(registry.active)).size()
        return registry.activation_of(shown if is_early else None)

    def _update(self, state: StoreState) -> None:
        self._sinks = self._sinks or self._open(self._folders, state.position)
        wanted = self._state(state.next_stamp or uuid.uuid4().hex)
        if state == structs.replace(wanted, stamp=state.stamp) and not self._log.unread(STORES_READER, CURRENT):
            return
        # The log learns the new stamp first, so that the stores are its own whenever we are killed.
        held = state.taxonomy if state.taxonomy == wanted.taxonomy else ""
        self._storage.settings.set(STORES, structs.replace(state, next_stamp=wanted.stamp, taxonomy=held))
        for folder in self._folders:
            stamps.write_stamp(folder, wanted.stamp)
        end = self._fill(state.taxonomy, wanted.taxonomy, self._log.cursor(STORES_READER, CURRENT) or 0)
        self._note(wanted, end)

    def _build(self) -> None:
        with suppress(OSError, ValueError):  # they may be damaged
            self.close()
        drafts, state = [draft_of(folder) for folder in self._folders], self._state(uuid.uuid4().hex)
        for draft in drafts:
            _remove(draft)
            draft.mkdir()
            stamps.write_stamp(draft, state.stamp)
        self._sinks = self._open(drafts, None)
        end = self._fill("", state.taxonomy, 0)
        self.close()
        self._note(state, end)

    def _fill(self, held: str, taxonomy: str, after: int) -> int:
        """Give the sinks all that `current` has after a position, and return where it ends."""
        follower, end = Follower(self._sinks, self._log), self._log.end(CURRENT)
        if held != taxonomy:
            follower.change_taxonomy(held, taxonomy)
        for batch in in_batches(self._log.between(CURRENT, after, end, compacted=True), lambda each: len(each.value)):
            follower.take(batch)
        follower.commit()
        return end

    def _state(self, stamp: str) -> StoreState:
        """What the stores will stand for when they have caught up."""
        model = self._archive.model or ""
        return StoreState(stamp, model, Registry.read(self._log).spec(model).taxonomy, self._log.end(ANNOTATIONS))

    def _note(self, state: StoreState, end: int) -> None:
        with self._storage.database.transaction():
            self._log.advance(STORES_READER, CURRENT, end)
            self._storage.settings.set(STORES, state)

    def _open(self, folders: list[Path], position: int | None) -> list[Sink]:
        return [sink(folder, self._archive, position) for sink, folder in zip(SINKS.values(), folders, strict=True)]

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


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
