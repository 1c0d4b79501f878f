"""The folder that holds all state."""

import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from filelock import FileLock, Timeout

from ...schemas.errors import WebglossError
from ...schemas.linking import Judgment
from ...schemas.topics import MODELS, PAGES
from ..models.registry import Registry
from ..runners.kafka.settings import KafkaSettings
from .database import Database
from .log import Log

if TYPE_CHECKING:
    from ..runners.kafka.cluster import Cluster

WORKSPACE_FORMAT = 1

_DATABASE = "log.sqlite"

T = TypeVar("T")


class WorkspaceBusy(WebglossError):
    pass


class Workspace:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.path = path
        file = path / _DATABASE
        if not file.exists():
            if not create:
                raise WebglossError(f"there is no workspace in {path}: crawl or ingest first, or give --workspace DIR")
            _create(file)
        self.database = Database(file)
        found = self.database.value("PRAGMA user_version")
        if found > WORKSPACE_FORMAT:
            raise WebglossError(
                f"the workspace in {path} has format {found}, newer than the {WORKSPACE_FORMAT} that this webgloss"
                " reads: upgrade webgloss"
            )
        self.log = Log(self.database)

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / _DATABASE).exists()

    def setting(self, name: str, kind: type[T]) -> T | None:
        value = self.database.value("SELECT value FROM settings WHERE name = ?", name)
        return None if value is None else msgspec.json.decode(value, type=kind)

    def remember(self, name: str, value: Any) -> None:
        with self.database.transaction():
            self.database.execute(
                "INSERT OR REPLACE INTO settings VALUES (?, ?)", name, msgspec.json.encode(value).decode()
            )

    @cached_property
    def kafka(self) -> KafkaSettings | None:
        return self.setting("kafka", KafkaSettings)

    def use_kafka(self, settings: KafkaSettings) -> None:
        """Remember a broker, once it has answered."""
        before = self.kafka
        if settings == before:
            return
        if before is None and self.log.end(MODELS):
            raise WebglossError(
                f"the workspace in {self.path} keeps its own topics: give --broker a new --workspace,"
                " and move pages over with `export --format warc` and `ingest`"
            )
        if before and before.prefix != settings.prefix:
            raise WebglossError(
                f"the workspace in {self.path} follows the topic prefix {before.prefix!r}: use another --workspace"
            )
        self.cluster = self._connect(settings)
        self.kafka = settings
        self.remember("kafka", settings)

    @cached_property
    def cluster(self) -> "Cluster":
        if self.kafka is None:
            raise WebglossError("this command needs Kafka: give --broker HOST:PORT")
        return self._connect(self.kafka)

    def _connect(self, settings: KafkaSettings) -> "Cluster":
        from ..runners.kafka.cluster import Cluster

        cluster = Cluster(settings)
        known = self.setting("kafka-cluster", str)
        if known is None:
            self.remember("kafka-cluster", cluster.id)
        elif known != cluster.id:
            raise WebglossError(
                f"the workspace in {self.path} follows another Kafka cluster than the one at {settings.broker}:"
                " use another --workspace"
            )
        return cluster

    @property
    def topics(self) -> "Log | Cluster":
        """Where records are published and read."""
        return self.cluster if self.kafka else self.log

    def registry(self) -> Registry:
        """The models as the topic has them now. `Registry.read(log)` gives what the workspace last heard."""
        if self.kafka:
            self.cluster.copy_models(self.log)
        return Registry.read(self.log)

    def has_pages(self) -> bool:
        return bool(self.log.end(PAGES) or (self.kafka and self.cluster.count(PAGES)))

    def judgments(self) -> list[Judgment]:
        rows = self.database.execute("SELECT * FROM judgments ORDER BY iri, before, label, after")
        return [Judgment(iri, before, label, after, bool(correct)) for iri, before, label, after, correct in rows]

    def add_judgments(self, judgments: Iterable[Judgment]) -> None:
        """A new answer to the same question replaces the old one, even after a spreadsheet has trimmed its cells."""
        with self.database.transaction() as connection:
            connection.executemany(
                "INSERT OR REPLACE INTO judgments VALUES (?, ?, ?, ?, ?)",
                [
                    (j.iri, *(" ".join(part.split()) for part in (j.before, j.label, j.after)), j.correct)
                    for j in judgments
                ],
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Be the one process that writes the sinks. The system frees the lock when its holder dies."""
        lock, holder = FileLock(self.path / "writer.lock", thread_local=False), self.path / "writer.txt"
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            who = holder.read_text("utf-8") if holder.exists() else "another process"
            raise WorkspaceBusy(
                f"the workspace in {self.path} is held by {who}: wait for it, stop it, or use another --workspace"
            ) from None
        try:
            holder.write_text(f"`webgloss {''.join(sys.argv[1:2])}` (process {os.getpid()})", "utf-8")
            yield
        finally:
            lock.release()


def _create(file: Path) -> None:
    """Build the database under another name, so that nobody ever opens half of it."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_name("create.lock")):
        if file.exists():
            return
        for leftover in file.parent.glob("new.sqlite*"):
            leftover.unlink()
        draft = file.with_name("new.sqlite")
        schema = (Path(__file__).parent / "data" / "workspace.sql").read_text("utf-8")
        with closing(sqlite3.connect(draft)) as connection:
            connection.executescript(f"BEGIN; {schema}; PRAGMA user_version = {WORKSPACE_FORMAT}; COMMIT;")
            connection.execute("PRAGMA journal_mode = WAL")
        draft.replace(file)
