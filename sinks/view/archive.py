"""Reading the workspace: the current view, the view at a time, and each URL's versions."""

import heapq
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from ...schemas.errors import WebglossError
from ...schemas.models import digest
from ...schemas.records import Annotation, DroppedPage, Page, Text
from ...schemas.timestamps import to_micros
from ...schemas.topics import ANNOTATIONS, DEAD_LETTERS, PAGES, TEXTS
from ...streams.models.registry import Registry, read_taxonomy
from ...streams.runners.view import shown_model
from ...streams.storage.backlog import unannotated
from ...streams.storage.log import Version
from ...streams.storage.outcomes import END_OF_TIME, Outcome, outcome_of_each_version
from ...streams.storage.storage import Storage
from ...taxonomy.taxonomy import Taxonomy


def day_of(annotation: Annotation) -> str:
    """The page's own date, or else the day of the fetch."""
    return annotation.published or annotation.fetched_at.date().isoformat()


class Entry(NamedTuple):
    """A page of the current view. `position` is that of its record on `annotations`."""

    url: str
    site: str
    fetched_at: int
    day: str
    position: int


class Archive:
    """A reader of a workspace's annotations, present and past. It never waits for the writer, nor holds it up."""

    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self.log = storage.log
        self.database = storage.database

    @property
    def model(self) -> str | None:
        """The model that the current view is under."""
        return shown_model(self.storage)

    def taxonomy(self, model: str | None = None) -> Taxonomy:
        model = model or self.model
        return read_taxonomy(self.log, Registry.read(self.log).spec(model).taxonomy) if model else Taxonomy([])

    def current(self, url: str) -> Annotation | None:
        position = self.database.value("SELECT position FROM view WHERE url = ?", url)
        return self.log.record_at(ANNOTATIONS, position) if position else None

    def shows(self, version: Version) -> bool:
        return bool(self.database.value("SELECT 1 FROM view WHERE url = ? AND fetched_at = ?", *version))

    def at(self, url: str, moment: datetime | None) -> Annotation | None:
        """What the view said of `url` at `moment`, or says now."""
        if moment is None:
            return self.current(url)
        positions = [position for _, position in self._positions(to_micros(moment), url)]
        annotation = self.log.record_at(ANNOTATIONS, positions[-1]) if positions and positions[-1] else None
        return None if annotation is None or annotation.gone else annotation

    def view(self, at: datetime | None = None) -> Iterator[Annotation]:
        """The view's records by URL, all from one state of the workspace, however long the reading takes."""
        with self.database.snapshot():
            for page in self.entries() if at is None else self.outcomes_at(at):
                yield self.log.record_at(ANNOTATIONS, page.position)

    def outcomes_at(self, at: datetime) -> Iterator[Outcome]:
        """Where the records of the view at that time stand, in the order of the URLs."""
        by_url = groupby(outcome_of_each_version(self.log, self.model, to_micros(at)), lambda outcome: outcome.url)
        return (newest for _, versions in by_url if (newest := list(versions)[-1]).has_page)

    def entries(self) -> Iterator[Entry]:
        """The pages of the current view, by URL."""
        rows = self.database.execute("SELECT url, site, fetched_at, day, position FROM view ORDER BY url")
        return (Entry(*row) for row in rows)

    def sample(self, size: int) -> Iterator[Annotation]:
        """Pages of the current view, chosen by a hash of the URL, so that the same command takes the same ones."""
        rows = self.database.execute("SELECT url, position FROM view")
        for _, position in heapq.nsmallest(size, rows, key=lambda row: digest(row[0].encode())):
            yield self.log.record_at(ANNOTATIONS, position)

    def versions(self, until: datetime | None = None) -> Iterator[Annotation]:
        """Each version of each URL, oldest first, retirements included."""
        with self.database.snapshot():
            for _, position in self._positions(to_micros(until) if until else END_OF_TIME):
                if position:
                    yield self.log.record_at(ANNOTATIONS, position)

    def outcomes(self, url: str) -> Iterator[Annotation | DroppedPage]:
        """Each version of `url`, oldest first, also one that is a dead letter."""
        with self.database.snapshot():
            for outcome in outcome_of_each_version(self.log, self.model, END_OF_TIME, url):
                yield self.log.record_at(outcome.topic, outcome.position)

    def failed_pages(self, until: datetime | None = None) -> Iterator[Page]:
        """The versions that have no record under any model: dead letters, and pages still on their way."""
        positions = unannotated(self.log, to_micros(until) if until else END_OF_TIME)
        return (self.log.record_at(PAGES, position) for position in positions)

    def page(self, annotation: Annotation) -> Page:
        return self._source(PAGES, annotation, "")

    def text(self, annotation: Annotation) -> Text:
        return self._source(TEXTS, annotation, Registry.read(self.log).spec(annotation.model or "").filter_id)

    def _source(self, topic: str, annotation: Annotation, filter_id: str) -> Any:
        record = self.log.record(topic, Version.of(annotation.url, annotation.fetched_at), filter_id)
        if record is None:
            # On Kafka, an annotation can reach the sinks before its page.
            raise WebglossError(f"the sinks do not have all of {annotation.url} yet: try again when the lag is 0")
        return record

    def _positions(self, until: int, url: str | None = None) -> Iterator[tuple[str, int | None]]:
        """Each version's URL and the position of its annotation, which is None for a dead letter."""
        for outcome in outcome_of_each_version(self.log, self.model, until, url):
            yield outcome.url, None if outcome.topic == DEAD_LETTERS else outcome.position
