"""Removing things from the workspace, and rebuilding the sinks from the log."""

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime

from ..crawler.frontier.steering import forget
from ..crawler.ingest.revisits import Revisits
from ..schemas.errors import WebglossError
from ..schemas.models import model_key, part_key
from ..schemas.timestamps import to_micros
from ..schemas.topics import CURRENT, JUDGMENTS, MODELS
from ..sinks.view.mined import forget_mined
from ..sinks.view.updating import workspace_view
from ..streams.models.registry import Registry
from ..streams.storage import removal
from ..streams.storage.erasures import ERASURES_DONE, Erased
from ..streams.storage.lock import WorkspaceBusy, is_being_written
from .erasing import ErasurePlan, give_order, plan_erasure
from .quotations import forget_traces, keep_traces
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

    @property
    def only_erases(self) -> bool:
        return not (self.before or self.keep or self.models or self.old_models)


@dataclass
class Plan:
    """What a request comes to. `kept_models` still hold the only record of some past versions."""

    records: removal.Removal = field(default_factory=removal.Removal)
    drops_records: bool = False
    """Whether records go for another cause than an erasure."""
    erasing: ErasurePlan | None = None
    models: list[str] = field(default_factory=list)
    kept_models: dict[str, int] = field(default_factory=dict)


def plan_prune(workspace: Workspace, request: PruneRequest) -> Plan:
    plan, registry = Plan(drops_records=not request.only_erases), workspace.registry()
    if request.before or request.keep:
        before = to_micros(request.before) if request.before else None
        plan.records.positions.update(removal.of_old_versions(workspace.log, before, request.keep or 1))
    if request.urls or request.hosts:
        plan.erasing = plan_erasure(workspace, request.urls, request.hosts)
        plan.records.add(Erased([plan.erasing.erasure]).stored(workspace.log))
    in_use = (*registry.wanted, registry.newest)
    unused = [model for model in registry.models if request.old_models and model not in in_use]
    _plan_models(workspace, plan, registry, list(dict.fromkeys([*map(registry.resolve, request.models), *unused])))
    return plan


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
    stand_in = workspace.topics.erased().stand_in
    parts, kept = ({stand_in(part) for spec in specs for part in spec.parts} for specs in (gone, staying))
    plan.records.positions.update(removal.of_texts(workspace.log, filters))
    plan.records.keys.update((MODELS, key) for key in (*map(model_key, plan.models), *map(part_key, parts - kept)))


@contextmanager
def pruning(workspace: Workspace, request: PruneRequest) -> Iterator[Stores | None]:
    """Hold the workspace from the plan to its carrying out. Only an erasure on Kafka can leave it to its sinks."""
    with ExitStack() as stack:
        try:
            stack.enter_context(workspace.writing())
        except WorkspaceBusy:
            if not (request.only_erases and workspace.topics.broker):
                raise
            yield None
        else:
            stores = stack.enter_context(closing(Stores(workspace.storage)))
            yield stores
            stores.repair()


def carry_out(workspace: Workspace, plan: Plan, stores: Stores | None) -> bool:
    """Remove what the plan names. False if the order to forget the pages still waits for a crawler."""
    erasing = plan.erasing
    is_forgotten = not erasing or forget(workspace.storage, workspace.topics, erasing.erasure.urls, erasing.sites)
    if stores:
        if plan.drops_records:
            keep_traces(workspace.storage, plan.records.positions)
        _remove(workspace, stores, plan.records, erasing)
    elif erasing:
        give_order(workspace, erasing)
        while _is_behind(workspace) and is_being_written(workspace.path):
            time.sleep(_POLL_SECONDS)
    return is_forgotten


def obey_erasures(workspace: Workspace, stores: Stores) -> bool:
    """Carry out the erasures that were given elsewhere. False if there was none."""
    if is_behind := _is_behind(workspace):
        _remove(workspace, stores, removal.Removal(), None)
    return is_behind


def catch_up_with_erasures(workspace: Workspace) -> None:
    """As `obey_erasures`, for a workspace that keeps what it ingests. If it has a writer, that one obeys."""
    if _is_behind(workspace):
        with suppress(WorkspaceBusy), workspace.writing(), closing(Stores(workspace.storage)) as stores:
            obey_erasures(workspace, stores)


def rebuild(workspace: Workspace) -> None:
    """Make the view and the stores anew from the log."""
    with workspace.writing(), closing(Stores(workspace.storage)) as stores, stores.remaking():
        pass


def _done(workspace: Workspace) -> int:
    return workspace.storage.settings.get(ERASURES_DONE, int) or 0


def _is_behind(workspace: Workspace) -> bool:
    return _done(workspace) < len(workspace.topics.erased().erasures)


def _remove(workspace: Workspace, stores: Stores, records: removal.Removal, erasing: ErasurePlan | None) -> None:
    """Remove the records, and all that the new order or an unobeyed one covers. It counts at once, order and all."""
    log, view = workspace.log, workspace_view(workspace.storage)
    known = workspace.topics.erased().erasures
    due = Erased([*known, *([erasing.erasure] if erasing else [])]).after(_done(workspace))
    records.add(due.stored(log))
    has_work = records.positions or records.keys or any(each.quotations for each in due.erasures)
    with stores.remaking(leave_no_trace=True) if has_work else log.database.transaction():
        stores.catch_up()  # so that `changes` tells of the versions that are about to go
        if erasing:
            give_order(workspace, erasing)
        # Others may have given orders meanwhile.
        records.add((due := (erased := workspace.topics.erased()).after(_done(workspace))).stored(log))
        Revisits(log).forget(records.urls, records.carry_out(log))
        if records.urls:
            logger.info("erased %s URLs", f"{len(records.urls):,}")
            forget_mined(log.database)  # it quotes pages, and can be mined again
            forget_traces(workspace.storage, due)
            view.condemn(due)
            view.erase(due)
        for topic in (CURRENT, JUDGMENTS):
            removal.compact_topic(log, topic)
        workspace.storage.settings.set(ERASURES_DONE, len(erased.erasures))
