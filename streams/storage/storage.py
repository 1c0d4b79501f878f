"""A workspace's SQLite file: making it, upgrading it and opening it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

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

    `tables` are the SQL files of the other folders that keep tables in it. They serve to make or upgrade it.
    """

    def __init__(self, path: Path, tables: Iterable[Path] = (), *, create: bool = False) -> None:
        self.path = path
        file = path / _DATABASE
        if not file.exists():
            if not create:
                raise WebglossError(f"there is no workspace in {path}: crawl or ingest first, or give --workspace DIR")
            _create(file, tables)
        self.database = Database(file)
        if _format(self.database) > WORKSPACE_FORMAT:
            raise WebglossError(
                f"the workspace in {path} has format {_format(self.database)}, newer than the {WORKSPACE_FORMAT} that"
                " this webgloss reads: upgrade webgloss"
            )
        if _format(self.database) < WORKSPACE_FORMAT:
            _upgrade(self.database, tables)
        self.log = Log(self.database)
        self.settings = Settings(self.database)

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / _DATABASE).exists()


def _format(database: Database) -> int:
    return database.value("PRAGMA user_version")


def _script(files: Iterable[Path]) -> str:
    """One transaction, which a kill undoes."""
    statements = "".join(file.read_text("utf-8") for file in (_DATA / "tables.sql", *files))
    return f"BEGIN IMMEDIATE; {statements}; PRAGMA user_version = {WORKSPACE_FORMAT}; COMMIT;"


def _create(file: Path, tables: Iterable[Path]) -> None:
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


def _upgrade(database: Database, tables: Iterable[Path]) -> None:
    with FileLock(database.path.with_name("create.lock")):
        if _format(database) < 1:
            raise WebglossError(f"{database.path} is not a workspace's log: restore it, or use another --workspace")
        if steps := [_DATA / f"upgrade-from-{n}.sql" for n in range(_format(database), WORKSPACE_FORMAT)]:
            database.connection.executescript(_script([*tables, *steps]))
