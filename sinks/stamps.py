"""Which state of the log a store stands for.

Each store's folder has a stamp, and the log's settings say which stamps are its own. A store that is missing, was
left half made, or belongs to another copy of the log has none of them, and is never taken for an empty one.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from ..schemas.errors import WebglossError, is_disk_full
from ..streams.storage.lock import is_being_written
from ..streams.storage.storage import Storage
from .view.lookups import has_pages

STORES = "stores"

_STAMP = "stamp"
_TRIES = 4

T = TypeVar("T")


class StoreError(WebglossError):
    """A store cannot give a whole answer."""


class StoreState(Struct, frozen=True):
    """What the stores hold: `current` as it was under `model`, and the annotations up to `position`.

    They have `stamp`, or else `next_stamp`, while more is being written. `taxonomy` is empty while that is changing.
    """

    stamp: str
    model: str
    taxonomy: str
    position: int
    next_stamp: str | None = None


def store_state(storage: Storage) -> StoreState | None:
    return storage.settings.get(STORES, StoreState)


def draft_of(folder: Path) -> Path:
    """Where a new store is built. It counts from the moment that the log has its stamp, even before it is renamed."""
    return folder.with_name(f"{folder.name}.new")


def has_stamp(folder: Path, state: StoreState) -> bool:
    try:
        stamp = (folder / _STAMP).read_bytes().decode(errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return False
    return stamp in (state.stamp, state.next_stamp)


def write_stamp(folder: Path, stamp: str) -> None:
    draft = draft_of(folder / _STAMP)
    draft.write_text(stamp, "ascii")
    draft.replace(folder / _STAMP)


def open_store(storage: Storage, name: str, open_folder: Callable[[Path], T]) -> T | None:
    """The store in the workspace's folder `name`. None if there has never been anything to put in it."""
    tries = 0
    while True:
        state, folder = store_state(storage), storage.path / name
        try:
            if state is None:
                if has_pages(storage.database) and not is_being_written(storage.path):
                    raise store_error(folder, "was never finished")
                return None
            if found := next((each for each in (draft_of(folder), folder) if has_stamp(each, state)), None):
                with reading(folder):
                    return open_folder(found)
            raise store_error(folder, "does not match the log" if folder.exists() else "is missing")
        except StoreError:
            # The writer may just have moved on, or be swapping a new store in.
            tries += store_state(storage) == state
            if tries == _TRIES:
                raise
            time.sleep(0.05)


@contextmanager
def reading(folder: Path) -> Iterator[None]:
    """Turns what a library says of its damaged files into an error with the cure."""
    try:
        yield
    except BaseException as error:
        if not is_damage(error) or is_disk_full(error):
            raise
        raise store_error(folder, f"is damaged ({' '.join(str(error).split())[:120]})") from None


def is_damage(error: BaseException) -> bool:
    """Whether a library's error means damaged files. A Rust panic is no Exception, and can only be told by name."""
    return isinstance(error, OSError | RuntimeError | ValueError) or type(error).__name__ == "PanicException"


def store_error(folder: Path, problem: str) -> StoreError:
    return StoreError(f"the store in {folder} {problem}: run `webgloss rebuild`, which makes it anew from the log")
