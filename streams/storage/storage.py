"""A workspace's SQLite file: making it, upgrading it and opening it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

import zstandard
from filelock import FileLock

from ...schemas.errors import WebglossError
from .database import Database
from .log import Log
from .settings import Settings

WORKSPACE_FORMAT = 2

_DATABASE = "log.sqlite"
_DATA = Path(__file__).parent / "data"


class Storage:
    """The SQLite file in the folder `path`, with the log and the settings that it holds.

    `tables` are the SQL files of the other folders that keep tables in it. They serve to make it or, with the
    upgrade scripts beside them, to upgrade it.
    """

    def __init__(self, path: Path, tables: Sequence[Path] = (), *, create: bool = False) -> None:
        self.path = path
        file = path / _DATABASE
        if not file.exists():
            if not create:
                raise WebglossError(f"there is no workspace in {path}: crawl or ingest first, or give --workspace DIR")
            _create(file, tables)
        self.is_read_only = not (os.access(path, os.W_OK) and os.access(file, os.W_OK))
        self.database = self._open_read_only(file, tables) if self.is_read_only else Database(file)
        if _format(self.database) > WORKSPACE_FORMAT:
            raise WebglossError(
                f"the workspace in {path} has format {_format(self.database)}, newer than the {WORKSPACE_FORMAT} that"
                " this webgloss reads: upgrade webgloss"
            )
        if _format(self.database) < WORKSPACE_FORMAT:
            _upgrade(self.database, tables)
        self.log = Log(self.database)
        self.settings = Settings(self.database)

    def _open_read_only(self, file: Path, tables: Sequence[Path]) -> Database:
        """SQLite can read a journal only through its index, and an upgrade must write. Those take a private copy."""
        journal, index = (file.with_name(f"{file.name}-{suffix}") for suffix in ("wal", "shm"))
        if not journal.exists() or index.exists():
            database = Database(file, "mode=ro" if journal.exists() else "immutable=1")
            if _format(database) >= WORKSPACE_FORMAT:
                return database
        self._copy = tempfile.TemporaryDirectory(prefix="webgloss-", ignore_cleanup_errors=True)
        for each in filter(Path.exists, (file, journal)):
            shutil.copyfile(each, Path(self._copy.name, each.name))
        _upgrade(Database(copy := Path(self._copy.name, file.name)), tables)
        return Database(copy, "mode=ro")

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / _DATABASE).exists()


def _format(database: Database) -> int:
    return database.value("PRAGMA user_version")


def _script(files: Sequence[Path]) -> str:
    """One transaction, which a kill undoes."""
    statements = "".join(file.read_text("utf-8") for file in (_DATA / "tables.sql", *files))
    return f"BEGIN IMMEDIATE; {statements}; PRAGMA user_version = {WORKSPACE_FORMAT}; COMMIT;"


def _create(file: Path, tables: Sequence[Path]) -> None:
    """Build the database under another name, so that nobody ever opens half of it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_name("create.lock")):
        if file.exists():
            return
        for leftover in file.parent.glob("new.sqlite*"):
            leftover.unlink()
        draft = file.with_name("new.sqlite")
        with closing(sqlite3.connect(draft)) as connection:
            connection.executescript(_script(tables))
            connection.execute("PRAGMA journal_mode = WAL")
        draft.replace(file)


def _upgrade(database: Database, tables: Sequence[Path]) -> None:
    with FileLock(database.path.with_name("create.lock")):
        if _format(database) < 1:
            raise WebglossError(f"{database.path} is not a workspace's log: restore it, or use another --workspace")
        folders, formats = [_DATA, *(file.parent for file in tables)], range(_format(database), WORKSPACE_FORMAT)
        if steps := [folder / f"upgrade-from-{number}.sql" for number in formats for folder in folders]:
            database.connection.create_function("format_1_record", 1, partial(_format_1_record, database))
            database.connection.executescript(_script([*tables, *filter(Path.exists, steps)]))


def _format_1_record(database: Database, position: int) -> str:
    """For upgrade scripts: the JSON of the record at a position."""
    return zstandard.decompress(database.value("SELECT value FROM records WHERE position = ?", position)).decode()
