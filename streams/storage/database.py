"""One SQLite file, shared by threads and by processes."""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# Write transactions are short, except when the sinks switch a large view to a new model.
_BUSY_SECONDS = 3600
_SAY_AGAIN_SECONDS = 30

logger = logging.getLogger(__name__)


class Database:
    """An SQLite file, with a connection for each thread. In WAL mode, readers never wait."""

    def __init__(self, path: Path, options: str = "") -> None:
        """`options` are those of an SQLite URI, such as `mode=ro`."""
        self.path = path
        self._uri = f"{path.resolve().as_uri()}?{options}"
        self._threads = threading.local()
        # SQLite's busy handler polls, so threads of one process queue here instead.
        self._turn = threading.RLock()

    @property
    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._threads, "connection"):
            connection = sqlite3.connect(self._uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None)
            connection.execute("PRAGMA synchronous = NORMAL")
            self._threads.connection = connection
        return self._threads.connection

    def execute(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        rows = self.execute(sql, *parameters).fetchall()
        return rows[0][0] if rows else None

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [row[0] for row in self.execute(sql, *parameters)]

    def run_script(self, file: Path) -> None:
        """Run a file of SQL inside the open transaction, which `executescript` would commit first."""
        statement = ""
        for line in file.read_text("utf-8").splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                self.execute(statement)
                statement = ""

    def compact(self) -> None:
        """Write the file anew, so that nothing deleted stays in it."""
        self.execute("VACUUM")
        self.empty_journal()

    def overwrite_deleted(self) -> None:
        """From now on, what this thread deletes is overwritten with zeros, so the file needs no `compact`."""
        self.execute("PRAGMA secure_delete = ON")

    def empty_journal(self) -> None:
        """Empty the journal, which holds pages as they were before a deletion. It waits for readers that need them."""
        started = said_at = time.monotonic()
        self.execute("PRAGMA busy_timeout = 1000")
        try:
            while self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                if said_at == started or time.monotonic() - said_at > _SAY_AGAIN_SECONDS:
                    said_at = time.monotonic()
                    logger.warning(
                        "What was removed is still in %s-wal, for a reader that began earlier, such as a paused"
                        " `export | less`. Waiting until it ends (%.0f s so far). If stopped, the next writer goes on.",
                        self.path,
                        said_at - started,
                    )
                time.sleep(0.1)
        finally:
            self.execute(f"PRAGMA busy_timeout = {_BUSY_SECONDS * 1000}")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """A write transaction. One that is opened inside another joins it."""
        with self._turn, self._begin("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one state, whatever is written meanwhile."""
        with self._begin("BEGIN"):
            yield

    @contextmanager
    def _begin(self, statement: str) -> Iterator[sqlite3.Connection]:
        connection = self.connection
        if connection.in_transaction:
            yield connection
            return
        with connection:
            connection.execute(statement)
            yield connection
