"""Removing things from the workspace, and rebuilding the sinks from the log."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from msgspec import structs

from ..crawler.frontier.frontier import Frontier
from ..crawler.frontier.seeds import stored_url, url_spellings
from ..crawler.frontier.steering import forget
from ..crawler.ingest.revisits import Revisits
from ..crawler.urls import is_on, typed_sites
from ..schemas.changes import Erasure
from ..schemas.errors import WebglossError
from ..schemas.models import model_key, part_key
from ..schemas.timestamps import now, to_micros
from ..schemas.topics import CURRENT, JUDGMENTS, MODELS
from ..sinks.view.mined import forget_mined
from ..sinks.view.updating import workspace_view
from ..streams.models.registry import Registry
from ..streams.storage import removal
from ..streams.storage.erasures import ERASURES_DONE, Erased
from ..streams.storage.lock import WorkspaceBusy, is_being_written
from ..streams.storage.pages import has_heard_of
from .running.stores import Stores
from .workspace import Workspace

_POLL_SECONDS = 0.2

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class PruneRequest:
    """What the user wants removed, as typed."""

    before: datetime | None = None
    keep: int | None = None
    models: Sequence[str] = ()
    old_models: bool = False
    urls: Sequence[str] = ()
    hosts: Sequence[str] = ()


@dataclass
class Plan:
    """What a request comes to. `kept_models` still hold the only record of some past versions."""

    records: removal.Removal = field(default_factory=removal.Removal)
    erasure: Erasure | None = None
    crawled_sites: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    kept_models: dict[str, int] = field(default_factory=dict)


def plan_prune(workspace: Workspace, request: PruneRequest) -> Plan:
    plan, registry = Plan(), workspace.registry()
    if request.before or request.keep:
        before = to_micros(request.before) if request.before else None
        plan.records.positions.update(removal.of_old_versions(workspace.log, before, request.keep or 1))
    if request.urls or request.hosts:
        hosts = typed_sites(request.hosts)
        if "" in hosts or "" in request.urls:
            raise WebglossError("--host or --url is empty: name what to erase")
        urls = {spelling for url in request.urls for spelling in _spellings(workspace, url)}
        plan.erasure = Erasure(at=now(), urls=tuple(sorted(urls)), hosts=tuple(sorted(hosts)))
        plan.records.add(Erased([plan.erasure], whenever_fetched=True).stored(workspace.log))
        plan.crawled_sites = [site for site in Frontier(workspace.storage.database).hosts if is_on(site, hosts)]
    in_use = (*registry.wanted, registry.newest)
    unused = [model for model in registry.models if request.old_models and model not in in_use]
    _plan_models(workspace, plan, registry, list(dict.fromkeys([*map(registry.resolve, request.models), *unused])))
    return plan


def _spellings(workspace: Workspace, typed: str) -> list[str]:
    """The URLs that a typed one stands for: the stored one or, if this machine has no copy, every spelling."""
    url = stored_url(workspace.log, typed)
    return [url] if has_heard_of(workspace.log, url) else url_spellings(typed)


def _plan_models(workspace: Workspace, plan: Plan, registry: Registry, models: list[str]) -> None:
    if in_use := set(models) & set(registry.wanted):
        raise WebglossError(f"model {min(in_use)} is active or being replayed: activate another one first")
    for model in models:
        replaced, alone = removal.of_model(workspace.log, model, models, plan.records.positions)
        plan.records.positions.update(replaced)
        if alone:
            plan.kept_models[model] = len(alone)
        else:
            plan.models.append(model)
    gone = [registry.spec(model) for model in plan.models]
    staying = [event.spec for model, event in registry.models.items() if model not in plan.models]
    filters = {spec.filter_id for spec in gone} - {spec.filter_id for spec in staying}
    parts = {part for spec in gone for part in spec.parts} - {part for spec in staying for part in spec.parts}
    plan.records.positions.update(removal.of_texts(workspace.log, filters))
    plan.records.keys.update((MODELS, key) for key in (*map(model_key, plan.models), *map(part_key, parts)))


@contextmanager
def pruning(workspace: Workspace, request: PruneRequest) -> Iterator[Stores | None]:
    """Hold the workspace from the plan to its carrying out. Only an erasure on Kafka can leave it to its sinks."""
    only_erases = not (request.before or request.keep or request.models or request.old_models)
    with ExitStack() as stack:
        try:
            stack.enter_context(workspace.writing())
        except WorkspaceBusy:
            if not (only_erases and workspace.topics.broker):
                raise
            yield None
        else:
            stores = stack.enter_context(closing(Stores(workspace.storage)))
            yield stores
            stores.repair()


def carry_out(workspace: Workspace, plan: Plan, stores: Stores | None) -> bool:
    """Remove what the plan names. False if the order to forget the pages still waits for a crawler."""
    is_forgotten, erasures = True, []
    if erasure := plan.erasure:
        is_forgotten = forget(workspace.storage, workspace.topics, erasure.urls, erasure.hosts)
        erasures = [structs.replace(erasure, at=now())]  # the crawlers have stopped by now
        workspace.topics.announce(*erasures)
        while not stores and _unobeyed(workspace) and is_being_written(workspace.path):
            time.sleep(_POLL_SECONDS)
    if stores and (plan.records.positions or plan.records.keys):
        _remove(workspace, stores, plan.records, Erased(erasures, whenever_fetched=True))
    return is_forgotten


def obey_erasures(workspace: Workspace, stores: Stores) -> bool:
    """Carry out the erasures that have come from Kafka since the last call. False if there was none."""
    if erasures := _unobeyed(workspace):
        records = (erased := Erased(erasures)).stored(workspace.log)
        if records.positions:
            _remove(workspace, stores, records, erased)
            logger.info("erased %s URLs", f"{len(records.urls):,}")
        settings = workspace.storage.settings
        settings.set(ERASURES_DONE, (settings.get(ERASURES_DONE, int) or 0) + len(erasures))
    return bool(erasures)


def rebuild(workspace: Workspace) -> None:
    """Make the view and the stores anew from the log."""
    with workspace.writing(), closing(Stores(workspace.storage)) as stores, stores.remaking():
        pass


def _unobeyed(workspace: Workspace) -> list[Erasure]:
    return workspace.topics.erased().erasures[workspace.storage.settings.get(ERASURES_DONE, int) or 0 :]


def _remove(workspace: Workspace, stores: Stores, records: removal.Removal, erased: Erased) -> None:
    log = workspace.log
    with stores.remaking(leave_no_trace=True):
        stores.catch_up()  # so that `changes` tells of the versions that are about to go
        Revisits(log).forget(records.urls, records.carry_out(log))
        if records.urls:
            forget_mined(log.database)  # it quotes pages, and can be mined again
            workspace_view(workspace.storage).erase(erased)
        for topic in (CURRENT, JUDGMENTS):
            removal.compact_topic(log, topic)
