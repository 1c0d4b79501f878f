"""A workspace, put together from its parts."""

from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..schemas.errors import WebglossError
from ..schemas.topics import MODELS, PAGES
from ..sinks.view.archive import Archive
from ..streams.models.registry import Registry
from ..streams.runners.embedded import EmbeddedTopics
from ..streams.runners.kafka.settings import KafkaSettings
from ..streams.runners.topics import Topics
from ..streams.storage.lock import writer_lock
from ..streams.storage.storage import WORKSPACE_FORMAT, Storage

if TYPE_CHECKING:
    from ..streams.runners.kafka.topics import KafkaTopics

_TABLE_OWNERS = ("streams/runners", "sinks/view", "crawler/frontier", "crawler/ingest")
_TABLES = [Path(__file__).parents[1] / owner / "data" / "tables.sql" for owner in _TABLE_OWNERS]
_KAFKA_SETTING = "kafka"


class Workspace:
    """The folder that holds a user's state: its storage, a reader of its view, and its topics on either runner."""

    exists = staticmethod(Storage.exists)

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self.storage = Storage(path, _TABLES, create=create)
        if self.storage.format < WORKSPACE_FORMAT:
            from .upgrading import upgraded

            self.storage = upgraded(self.storage, _TABLES)
        self.path, self._named_path = self.storage.path, path
        self.log = self.storage.log
        self.archive, self._embedded = Archive(self.storage), EmbeddedTopics(self.storage)
        self.kafka_settings = self.storage.settings.get(_KAFKA_SETTING, KafkaSettings)

    @property
    def topics(self) -> Topics:
        return self.kafka if self.kafka_settings else self._embedded

    @cached_property
    def kafka(self) -> "KafkaTopics":
        """The topics on Kafka, for what only that runner can do. It is an error if the workspace has no broker."""
        from ..streams.runners.kafka.topics import KafkaTopics

        if self.kafka_settings is None:
            raise WebglossError("this command needs Kafka: give --broker HOST:PORT")
        return KafkaTopics(self.storage, self.kafka_settings)

    def on_kafka(self) -> "Workspace":
        """This workspace, once its broker has answered."""
        _ = self.kafka.cluster
        return self

    def use_kafka(self, settings: KafkaSettings) -> None:
        """Remember a broker, once it has answered."""
        before = self.kafka_settings
        if settings == before:
            return
        if before is None and self.log.end(MODELS):
            raise WebglossError(
                f"the workspace in {self.path} keeps its own topics: give --broker a new --workspace,"
                " and move pages over with `export --format warc` and `ingest`"
            )
        if before and before.pages_from != settings.pages_from:
            raise WebglossError(f"the workspace in {self.path} has its pages from elsewhere: use another --workspace")
        if before and before.prefix != settings.prefix:
            raise WebglossError(
                f"the workspace in {self.path} follows the topic prefix {before.prefix!r}: use another --workspace"
            )
        self.kafka_settings = settings
        self.on_kafka().storage.settings.set(_KAFKA_SETTING, settings)

    def registry(self) -> Registry:
        return self.topics.registry()

    def has_pages(self) -> bool:
        return bool(self.log.end(PAGES) or self.topics.count(PAGES))

    def has_view(self) -> bool:
        """Whether the view is kept here. On Kafka that takes a sinks worker in this workspace."""
        return not self.topics.broker or self.archive.model is not None

    def with_view(self) -> "Workspace":
        """This workspace, for a question to which one without the view would falsely answer "none"."""
        if not self.has_view():
            raise WebglossError(
                f"no `webgloss worker sinks` has written to {self._named_path}, so it has no copy of the results:"
                " start one, or run this where one does"
            )
        return self

    def writing(self) -> AbstractContextManager[None]:
        """Hold the lock that makes this process the one which writes the sinks."""
        return writer_lock(self._named_path)
