"""Removing things from the workspace, and rebuilding the sinks from the log."""

import re
import shutil
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from ..schemas.errors import WebglossError
from ..schemas.timestamps import to_micros
from ..schemas.urls import site_of
from ..sinks.view import updating as view
from ..sinks.view.archive import VIEW_MODEL
from ..streams.models.registry import Registry
from ..streams.storage.storage import Workspace
from . import stores
from .writer import sinks_writer


@dataclass
class Plan:
    """The log's positions to remove. `kept_models` still hold the only record of some past versions."""

    positions: set[int] = field(default_factory=set)
    urls: set[str] = field(default_factory=set)
    models: list[str] = field(default_factory=list)
    kept_models: dict[str, int] = field(default_factory=dict)

    def totals(self, workspace: Workspace) -> tuple[Counter[str], int]:
        """Records by topic, and their bytes."""
        sql = "SELECT topic, length(value) FROM records WHERE position = ?"
        rows = [workspace.database.execute(sql, position).fetchone() for position in self.positions]
        return Counter(topic for topic, _ in rows), sum(size for _, size in rows)


def plan_old_versions(workspace: Workspace, plan: Plan, before: datetime | None, keep: int) -> None:
    """Versions beyond each URL's newest `keep` that were replaced before `before`: the view from then on is whole."""
    plan.positions.update(
        workspace.database.column(
            """SELECT position FROM records JOIN (
                   SELECT url, fetched_at, row_number() OVER newest_first AS age,
                          lag(fetched_at) OVER newest_first AS replaced_at
                   FROM records WHERE topic = 'pages' WINDOW newest_first AS (PARTITION BY url ORDER BY fetched_at DESC)
               ) USING (url, fetched_at)
               WHERE topic != 'models' AND age > ?1 AND (?2 IS NULL OR replaced_at <= ?2)""",
            keep,
            before and to_micros(before),
        )
    )


def plan_erasure(workspace: Workspace, plan: Plan, urls: set[str], hosts: set[str]) -> None:
    for position, url in workspace.database.execute("SELECT position, url FROM records WHERE topic != 'models'"):
        if url in urls or is_on(url, hosts):
            plan.positions.add(position)
            plan.urls.add(url)


def is_on(url: str, hosts: set[str]) -> bool:
    """A host without a port stands for all its ports."""
    site = site_of(url)
    return bool(site) and (site in hosts or re.sub(r":\d+$", "", site) in hosts)


def plan_models(workspace: Workspace, plan: Plan, models: list[str]) -> None:
    database, registry = workspace.database, workspace.registry()
    if in_use := set(models) & set(registry.wanted):
        raise WebglossError(f"model {min(in_use)} is active or being replayed: activate another one first")
    for model in models:
        rows = database.execute(
            f"""SELECT position, url, fetched_at, EXISTS (
                    SELECT 1 FROM records other WHERE other.topic IN ('annotations', 'dead-letters')
                    AND other.url = record.url AND other.fetched_at = record.fetched_at
                    AND other.model NOT IN ({", ".join("?" * len(models))}))
                FROM records record WHERE topic IN ('spots', 'annotations', 'dead-letters') AND model = ?""",
            *models,
            model,
        ).fetchall()
        plan.positions.update(position for position, _, _, replaced in rows if replaced)
        if only := {(url, moment) for position, url, moment, _ in rows if position not in plan.positions}:
            plan.kept_models[model] = len(only)
        else:
            plan.models.append(model)
    survivors = [event.spec for model, event in registry.models.items() if model not in plan.models]
    needed = {name for spec in survivors for name in (spec.filter_id, *spec.parts)}
    for model in plan.models:
        spec = registry.spec(model)
        for name in {model, spec.filter_id, *spec.parts} - needed:
            sql = "SELECT position FROM records WHERE topic IN ('models', 'texts') AND model = ?"
            plan.positions.update(database.column(sql, name))


def carry_out(workspace: Workspace, plan: Plan) -> None:
    """The caller holds the lock. The stores are built anew, since their files keep deleted data for a while."""
    database = workspace.database
    with database.transaction() as connection:
        connection.executemany("DELETE FROM records WHERE position = ?", [(position,) for position in plan.positions])
        database.execute(
            """DELETE FROM payloads WHERE NOT EXISTS (SELECT 1 FROM records
               WHERE topic = 'pages' AND url = payloads.url AND fetched_at = payloads.fetched_at)"""
        )
        connection.executemany("DELETE FROM revisits WHERE url = ?", [(url,) for url in plan.urls])
        for table in ("mined", "mirrors", "ranks") if plan.urls else ():
            database.execute(f"DELETE FROM {table}")  # they quote pages, and can be mined again
        _forget_sinks(workspace)
    rebuild(workspace)
    database.execute("VACUUM")
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def rebuild(workspace: Workspace) -> None:
    """The caller holds the lock. The log is the truth, and all else is made from it again."""
    _forget_sinks(workspace)
    for folder in stores.FOLDERS:
        if (workspace.path / folder).exists():
            shutil.rmtree(workspace.path / folder)
    if Registry.read(workspace.log).active:
        with sinks_writer(workspace, lambda versions, model: [], finish_replays=False) as sinks:
            sinks.step(at_once=True)


def _forget_sinks(workspace: Workspace) -> None:
    database = workspace.database
    with database.transaction():
        for table in (*view.TABLES, "stale"):
            database.execute(f"DELETE FROM {table}")
        database.execute("DELETE FROM cursors WHERE reader IN (?, ?)", view.READER, stores.READER)
        for setting in (VIEW_MODEL, stores.STORED_MODEL, stores.STORED_TAXONOMY):
            database.execute("DELETE FROM settings WHERE name = ?", setting)
