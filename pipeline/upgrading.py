"""The one step that brings a workspace of an older format up to date, when it is opened."""

import atexit
import logging
import shutil
import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from ..crawler.frontier.upgrading import upgrade_frontier
from ..schemas.topics import JUDGMENTS
from ..streams.models.judgments import answered
from ..streams.runners import view
from ..streams.runners.kafka.settings import VIEW_FOLDER
from ..streams.runners.topics import UNSENT_JUDGMENTS
from ..streams.storage.lock import writer_lock
from ..streams.storage.storage import DATABASE, WORKSPACE_FORMAT, Storage
from ..streams.storage.upgrading import take_judgments, upgrade_tables
from .running.stores import Stores

logger = logging.getLogger(__name__)


def upgraded(storage: Storage, tables: Sequence[Path]) -> Storage:
    """The storage, upgraded or, if it is read-only, an upgraded copy that lasts as long as this process."""
    if not storage.is_read_only:
        _upgrade(storage, tables)
        return storage
    folder = Path(tempfile.mkdtemp(prefix="webgloss-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    with closing(sqlite3.connect(folder / DATABASE)) as copy:
        storage.database.connection.backup(copy)
    _upgrade(Storage(folder), tables)
    return Storage(folder, read_only=True)


def _upgrade(storage: Storage, tables: Sequence[Path]) -> None:
    """Upgrade in one transaction, which a kill undoes. All that can be derived from the log is made anew."""
    with storage.format_lock():
        if storage.format == WORKSPACE_FORMAT:
            return  # another process was first
        logger.warning("The workspace is from an earlier release, so it is upgraded first.")
        with writer_lock(storage.path), closing(Stores(storage)) as stores, stores.remaking(leave_no_trace=True):
            upgrade_tables(storage, tables)
            _upgrade_partitions(storage)
            upgrade_frontier(storage)
            _move_judgments(storage)


def _upgrade_partitions(storage: Storage) -> None:
    """Upgrade the logs of a view worker, each in a transaction of its own."""
    for file in (storage.path / VIEW_FOLDER).glob(f"*/{DATABASE}"):
        if (partition := Storage(file.parent)).format < WORKSPACE_FORMAT:
            partition.database.overwrite_deleted()
            with partition.database.transaction():
                upgrade_tables(partition, [view.TABLES])


def _move_judgments(storage: Storage) -> None:
    """Move judgments from their table to the log, unless that has a later answer.

    Kafka gets them when it is next reached.
    """
    log = storage.log
    messages = [
        each for each in map(answered, take_judgments(log.database)) if not log.events(JUDGMENTS, each.key or "")
    ]
    if messages:
        log.publish(messages)
        storage.settings.set(UNSENT_JUDGMENTS, [message.key for message in messages])
