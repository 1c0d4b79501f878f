"""What the bureau's routes share: the workspace, its searcher, and the active model."""

import threading
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Annotated

import msgspec
from fastapi import Depends, HTTPException, Request

from ..crawler.frontier import Frontier
from ..crawler.seeds import stored_url, typed_url
from ..crawler.single import fetch_one
from ..document.language import detected_language
from ..pipeline.status import Status, read_status
from ..schemas.crawling import Scope
from ..schemas.errors import Refusal
from ..schemas.linking import Explanation, Spot
from ..schemas.records import Annotation, DroppedPage, Page, Text
from ..schemas.timestamps import parse_timestamp
from ..schemas.topics import ANNOTATIONS, DEAD_LETTERS, TEXTS
from ..schemas.urls import site_of
from ..sinks.rdf.sparql import Limits
from ..sinks.search.searcher import Searcher
from ..sinks.view.archive import Archive
from ..streams.models.bundles import Bundle, read_bundle
from ..streams.models.recipes import ModelOverrides, make_recipe
from ..streams.models.registry import Registry
from ..streams.runners.jobs import STAGES, Job
from ..streams.runners.worker import Worker
from ..streams.stages.engine import Engine
from ..streams.stages.tagging.tagger import Tagger
from ..streams.storage.storage import Workspace

# Bare text is linked in the server's own process, where nothing can stop it.
MAX_TEXT_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Settings:
    token: str | None
    max_page_bytes: int
    page_seconds: float
    sparql: Limits


class Backend:
    """Asks the workspace afresh on each request, so a new model, a rebuild or a prune needs no restart."""

    def __init__(self, workspace: Workspace, settings: Settings) -> None:
        self.workspace = workspace
        self.settings = settings
        self.archive = Archive(workspace)
        self.searcher = Searcher(self.archive)
        self._worker = Worker(self._bundle, settings.page_seconds)
        self._engine: Engine | None = None
        self._working, self._loading, self._asking_kafka = threading.Lock(), threading.Lock(), threading.Lock()
        self._fetching = threading.Lock()

    @property
    def model(self) -> str:
        """The active model on this release's stage code or, in a workspace that has none yet, the default one."""
        registry = Registry.read(self.workspace.log)
        return (registry.spec(registry.active).upgraded() if registry.active else self._default_bundle.model).id

    def tagger(self) -> Tagger:
        with self._loading:
            model = self.model
            if not self._engine or self._engine.model.id != model:
                self._engine = Engine(self._bundle(model))
            return self._engine.tagger

    def status(self) -> Status:
        with self._asking_kafka:
            return read_status(self.workspace)

    def stored(self, url: str, at: str | None) -> Annotation:
        """What the view says of `url`, or said `at` a time."""
        found = self.archive.at(stored_url(self.workspace.log, url), moment(at))
        if found is None:
            raise HTTPException(404, f"the view {f'at {at} had' if at else 'has'} no page {url}: check the address")
        return found

    def fetch(self, typed: str) -> Page:
        """Whoever can reach the bureau can ask this, so a host is trusted only if the workspace's user seeded it."""
        url = typed_url(typed)
        host = Frontier(self.workspace.database).hosts.get(site_of(url))
        user_agent = host.scope.user_agent if host else None
        scope = Scope(crawl="", delay=0, max_page_bytes=self.settings.max_page_bytes, user_agent=user_agent)
        with self._fetching:
            return fetch_one(url, scope, trust_host=bool(host and host.seeded))

    def annotate(self, page: Page) -> tuple[Text, Annotation]:
        """Through the stages, in a process of their own and under the time limit. Nothing is stored."""
        with self._working:
            records = dict(self._worker.run([Job(msgspec.json.encode(page), self.model, STAGES)]))
        if DEAD_LETTERS in records:
            dropped = msgspec.json.decode(records[DEAD_LETTERS], type=DroppedPage)
            raise Refusal(dropped.reason, dropped.detail)
        text = msgspec.json.decode(records[TEXTS], type=Text)
        return text, msgspec.json.decode(records[ANNOTATIONS], type=Annotation)

    def spot(self, text: str) -> tuple[Tagger, tuple[Spot, ...]]:
        if len(text) > MAX_TEXT_CHARACTERS:
            raise HTTPException(413, f"the text has more than {MAX_TEXT_CHARACTERS:,} characters: send it in parts")
        tagger = self.tagger()
        return tagger, tagger.spot(text)

    def explain(self, text: str) -> tuple[Tagger, tuple[Explanation, ...]]:
        """Each spot with all its candidates. Those that are `kept` are what `annotate` finds in the same text."""
        tagger, spots = self.spot(text)
        return tagger, tagger.explain(text, spots, lang=detected_language(text))

    def close(self) -> None:
        self._worker.close()

    @cached_property
    def _default_bundle(self) -> Bundle:
        return make_recipe(ModelOverrides()).bundle

    def _bundle(self, model: str) -> Bundle:
        for stored in Registry.read(self.workspace.log).models.values():
            if stored.spec.upgraded().id == model:
                return read_bundle(self.workspace, stored.model).upgraded()
        return self._default_bundle


def moment(at: str | None) -> datetime | None:
    return parse_timestamp(at, end_of_day=True) if at else None


async def _backend(request: Request) -> Backend:
    return request.app.state.backend


TheBackend = Annotated[Backend, Depends(_backend)]
