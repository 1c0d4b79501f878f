"""A workspace's SQLite file: making it and opening it."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from ...schemas.errors import WebglossError
from .database import Database
from .log import Log
from .settings import Settings

WORKSPACE_FORMAT = 3
DATABASE = "log.sqlite"
TABLES = Path(__file__).parent / "data" / "tables.sql"


class Storage:
    """The SQLite file in the folder `path`, with the log and the settings that it holds.

    `tables` are the SQL files of the other folders that keep tables in it. They serve to `create` it.
    """

    def __init__(
        self, path: Path, tables: Sequence[Path] = (), *, create: bool = False, read_only: bool = False
    ) -> None:
        self.path = path
        file = path / DATABASE
        if not file.exists():
            if not create:
                raise WebglossError(f"there is no workspace in {path}: crawl or ingest first, or give --workspace DIR")
            self._create(file, tables)
        self.is_read_only = read_only or not (os.access(path, os.W_OK) and os.access(file, os.W_OK))
        self.database = self._open_read_only(file) if self.is_read_only else Database(file)
        if self.format < 1:
            raise WebglossError(f"{file} is not a workspace's log: restore it, or use another --workspace")
        if self.format > WORKSPACE_FORMAT:
            raise WebglossError(
                f"the workspace in {path} has format {self.format}, newer than the {WORKSPACE_FORMAT} that"
                " this webgloss reads: upgrade webgloss"
            )
        self.log = Log(self.database)
        self.settings = Settings(self.database)

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / DATABASE).exists()

    @property
    def format(self) -> int:
        return self.database.value("PRAGMA user_version")

    def format_lock(self) -> FileLock:
        """The lock that is held while the file is made or upgraded."""
        return FileLock(self.path / "create.lock")

    def _create(self, file: Path, tables: Sequence[Path]) -> None:
        """Build the database under another name, so that nobody ever opens half of it."""
        self.path.mkdir(parents=True, exist_ok=True)
        with self.format_lock():
            if file.exists():
                return
            for leftover in self.path.glob("new.sqlite*"):
                leftover.unlink()
            draft = Database(self.path / "new.sqlite")
            with draft.transaction():
                for script in (TABLES, *tables):
                    draft.run_script(script)
                draft.execute(f"PRAGMA user_version = {WORKSPACE_FORMAT}")
            draft.value("PRAGMA journal_mode = WAL")
            draft.connection.close()
            draft.path.replace(file)

    def _open_read_only(self, file: Path) -> Database:
        """Open the file without writing to its folder. A journal whose index is missing is read from a private copy."""
        journal, index = (file.with_name(f"{file.name}-{suffix}") for suffix in ("wal", "shm"))
        if not journal.exists() or index.exists():
            return Database(file, "mode=ro" if journal.exists() else "immutable=1")
        self._copy = tempfile.TemporaryDirectory(prefix="webgloss-", ignore_cleanup_errors=True)
        for each in (file, journal):
            shutil.copyfile(each, Path(self._copy.name, each.name))
        return Database(Path(self._copy.name, file.name), "mode=ro")
