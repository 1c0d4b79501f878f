"""Removing things from the workspace, and rebuilding the sinks from the log."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ..crawler.frontier import Frontier
from ..crawler.ingest.revisits import Revisits
from ..crawler.seeds import stored_url
from ..crawler.urls import normalise
from ..schemas.errors import WebglossError
from ..schemas.models import model_key, part_key
from ..schemas.timestamps import to_micros
from ..schemas.topics import MODELS
from ..schemas.urls import site_of
from ..sinks.rdf import store as rdf_store
from ..sinks.view.mined import forget_mined
from ..sinks.view.updating import forget_view
from ..streams.models.registry import Registry
from ..streams.storage import removal
from . import stores
from .workspace import Workspace
from .writer import sinks_writer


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
    urls: set[str] = field(default_factory=set)
    named_urls: set[str] = field(default_factory=set)
    crawled_sites: list[str] = field(default_factory=list)
    models: list[str] = field(default_factory=list)
    kept_models: dict[str, int] = field(default_factory=dict)


def plan_prune(workspace: Workspace, request: PruneRequest) -> Plan:
    """The caller holds the lock, until it has carried the plan out."""
    plan, registry = Plan(), workspace.registry()
    if request.before or request.keep:
        before = to_micros(request.before) if request.before else None
        plan.records.positions.update(removal.of_old_versions(workspace.log, before, request.keep or 1))
    if request.urls or request.hosts:
        _plan_erasure(workspace, plan, request)
    in_use = (*registry.wanted, registry.newest)
    unused = [model for model in registry.models if request.old_models and model not in in_use]
    _plan_models(workspace, plan, registry, list(dict.fromkeys([*map(registry.resolve, request.models), *unused])))
    return plan


def _plan_erasure(workspace: Workspace, plan: Plan, request: PruneRequest) -> None:
    typed = [host if "://" in host else f"http://{host}" for host in request.hosts]
    # An archive may state a host as it is typed. The crawler spells it in ASCII.
    hosts = {site_of(spelling) for url in typed for spelling in (url, normalise(url)) if spelling}
    if "" in hosts or "" in request.urls:
        raise WebglossError("--host or --url is empty: name what to erase")
    plan.named_urls = {stored_url(workspace.log, url) for url in request.urls}
    found = removal.of_urls(workspace.log, lambda url: url in plan.named_urls or _is_on(site_of(url), hosts))
    plan.records.positions.update(found)
    plan.urls.update(found.values())
    plan.crawled_sites = [site for site in Frontier(workspace.storage.database).hosts if _is_on(site, hosts)]


def _is_on(site: str, hosts: set[str]) -> bool:
    """A host without a port stands for all its ports."""
    return bool(site) and (site in hosts or re.sub(r":\d+$", "", site) in hosts)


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


def carry_out(workspace: Workspace, plan: Plan) -> None:
    """The stores are built anew, since their files keep deleted data for a while."""
    database = workspace.storage.database
    with database.transaction():
        Frontier(database).forget(plan.named_urls, plan.crawled_sites)
        plan.records.carry_out(workspace.log)
        Revisits(workspace.log).forget(plan.urls)
        if plan.urls:
            forget_mined(database)  # it quotes pages, and can be mined again
        _forget_sinks(workspace)
    rebuild(workspace)
    database.compact()


def rebuild(workspace: Workspace) -> None:
    """The caller holds the lock. The log is the truth, and all else is made from it again."""
    _forget_sinks(workspace)
    for folder in stores.SINKS:
        if (workspace.path / folder).exists():
            shutil.rmtree(workspace.path / folder)
    if Registry.read(workspace.log).active:
        with sinks_writer(workspace, lambda versions, model: [], finish_replays=False) as sinks:
            sinks.step(at_once=True)


def _forget_sinks(workspace: Workspace) -> None:
    with workspace.storage.database.transaction():
        forget_view(workspace.storage)
        workspace.log.forget_cursor(rdf_store.READER)
        for setting in (stores.STORED_MODEL, stores.STORED_TAXONOMY):
            workspace.storage.settings.remove(setting)
