"""What the bureau's routes share: the workspace, its searcher, and the active model."""

import threading
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Annotated, NamedTuple

from fastapi import Depends, HTTPException, Request

from ..crawler.fetching.single import fetch_one
from ..crawler.frontier.frontier import Frontier
from ..crawler.frontier.seeds import stored_url, typed_url
from ..pipeline.annotating import AnnotationResult, annotate_page, spot_text
from ..pipeline.judging import namesakes_at
from ..pipeline.status import Status, read_status
from ..pipeline.waiting import Waiting, what_waits
from ..pipeline.workspace import Workspace
from ..schemas.crawling import Scope
from ..schemas.errors import WebglossError
from ..schemas.linking import Explanation, Spot
from ..schemas.records import Annotation, Page
from ..schemas.timestamps import parse_timestamp
from ..schemas.urls import site_of
from ..sinks.rdf.sparql import Limits
from ..sinks.search.reading import Reading
from ..sinks.search.searcher import Searcher
from ..sinks.view.namesakes import DistinctLabels
from ..streams.models.bundles import Bundle, read_bundle
from ..streams.models.recipes import ModelOverrides, make_recipe
from ..streams.models.registry import Registry
from ..streams.runners.worker import Worker
from ..streams.stages.engine import Engine
from ..streams.stages.tagging.learning.questions import Place
from ..streams.stages.tagging.tagger import Tagger
from ..taxonomy.stored import stored_taxonomy
from ..taxonomy.taxonomy import Taxonomy

MAX_TEXT_CHARACTERS = 1_000_000

# Each is a process, and holds one of the 40 threads that answer requests.
MAX_FETCHES_AT_ONCE = 16


@dataclass(frozen=True)
class Settings:
    """The options of `serve`."""

    token: str | None
    max_page_bytes: int
    page_seconds: float
    sparql: Limits
    has_project: bool = False
    allow_private: bool = False


class SpottedText(NamedTuple):
    """The spots in a plain text, and the explanation of each with all its candidates."""

    taxonomy: Taxonomy
    spots: tuple[Spot, ...]
    explanations: tuple[Explanation, ...]


class Backend:
    """What the routes call. It asks the workspace afresh each time, so a new model or a prune needs no restart."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self.workspace = workspace
        self.settings = settings
        self.archive = workspace.archive
        self.searcher = Searcher(self.archive)
        self._worker = Worker(self._bundle, settings.page_seconds)
        self._engine: Engine | None = None
        self._working, self._loading, self._asking_kafka = threading.Lock(), threading.Lock(), threading.Lock()
        self._fetching = threading.Semaphore(MAX_FETCHES_AT_ONCE)
        self._taxonomy_of = lru_cache(1)(lambda model: stored_taxonomy(self._bundle(model).taxonomy))

    @property
    def model(self) -> str:
        """The id of the active model under the installed stage code, or of the default model if there is none."""
        registry = Registry.read(self.workspace.log)
        return (registry.spec(registry.active).upgraded() if registry.active else self._default_bundle.model).id

    def tagger(self) -> Tagger:
        with self._loading:
            model = self.model
            if not self._engine or self._engine.model.id != model:
                self._engine = Engine(self._bundle(model))
            return self._engine.tagger

    def namesakes(self, page: Annotation, place: Place) -> dict[str, str]:
        """The other concepts that a spot may name, with their labels."""
        labels = DistinctLabels((tagger := self.tagger()).taxonomy)
        return {iri: labels(iri) for iri in namesakes_at(tagger, page, place)}

    def status(self) -> Status:
        with self._asking_kafka:
            return read_status(self.workspace)

    def waiting(self) -> Waiting:
        with self._asking_kafka if Registry.read(self.workspace.log).requested else nullcontext():
            return what_waits(self.workspace)

    def url(self, typed: str) -> str:
        """The stored URL that the user means."""
        if not typed.strip():
            raise WebglossError("no page was named: give its address as `url`")
        return stored_url(self.workspace.log, typed)

    def read(self, query: str) -> Reading | None:
        """The search that `query` asks for, or None if it is empty."""
        return self.searcher.read(query) if query.strip() else None

    def stored(self, url: str, at: str | None) -> Annotation:
        """What the view says of `url`, or said `at` a time."""
        found = self.archive.at(self.url(url), timestamp(at))
        if found is None:
            raise HTTPException(404, f"the view {f'at {at} had' if at else 'has'} no page {url}: check the address")
        return found

    def fetch(self, typed: str) -> Page:
        """Fetch one page. Any client can ask for this, so a private host is allowed only if the user seeded it."""
        url = typed_url(typed)
        host = Frontier(self.workspace.storage.database).hosts.get(site_of(url))
        user_agent = host.scope.user_agent if host else None
        scope = Scope(crawl="", delay=0, max_page_bytes=self.settings.max_page_bytes, user_agent=user_agent)
        # To wait for a turn would be to wait for somebody else's hanging site.
        if not self._fetching.acquire(blocking=False):
            raise HTTPException(503, f"{MAX_FETCHES_AT_ONCE} pages are being fetched already: try again in a minute")
        try:
            return fetch_one(url, scope, trust_host=bool(host and host.seeded))
        finally:
            self._fetching.release()

    def annotate(self, page: Page) -> AnnotationResult:
        """Take a page through the stages in the worker process, under the time limit. Nothing is stored."""
        with self._working:
            return annotate_page(self._worker.run, page, self.model)

    def spot(self, text: str) -> SpottedText:
        """Spot and explain a text in the worker process. The spots that are `kept` are what `annotate` finds."""
        if len(text) > MAX_TEXT_CHARACTERS:
            raise HTTPException(413, f"the text has more than {MAX_TEXT_CHARACTERS:,} characters: send it in parts")
        model = self.model
        with self._working:
            spots, reasons = spot_text(self._worker.run, text, model)
        return SpottedText(self._taxonomy_of(model), spots.spots, reasons.spots)

    def close(self) -> None:
        self._worker.close()

    @cached_property
    def _default_bundle(self) -> Bundle:
        return make_recipe(ModelOverrides()).bundle

    def _bundle(self, model: str) -> Bundle:
        for stored in Registry.read(self.workspace.log).models.values():
            if stored.spec.upgraded().id == model:
                return read_bundle(self.workspace.storage, stored.model).upgraded()
        return self._default_bundle


def timestamp(at: str | None) -> datetime | None:
    return parse_timestamp(at, end_of_day=True) if at else None


async def _backend(request: Request) -> Backend:
    return request.app.state.backend


TheBackend = Annotated[Backend, Depends(_backend)]
