"""The models of a workspace, each with what sets it apart from the one before."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from msgspec import Struct, structs

from ...schemas.models import Model, Registered
from ...taxonomy.stored import stored_taxonomy
from ..storage.log import Log
from ..storage.outcomes import annotations_by_model
from .registry import Registry, read_part


class ModelLine(Struct, frozen=True):
    """A model as `webgloss models` lists it."""

    model: str
    state: Literal["active", "replaying"] | None
    registered_at: datetime
    records: int | None
    """None where the workspace has no copy of the results."""
    differences: list[str]
    spec: Model


def describe_models(registry: Registry, log: Log, *, has_results: bool = True) -> list[ModelLine]:
    records, lines, before = annotations_by_model(log), [], None
    for model, event in registry.models.items():
        state = "active" if model == registry.active else "replaying" if model in registry.wanted else None
        if before:
            differences = list(_differences(log, before, event))
        else:
            differences = [f"taxonomy {event.taxonomy_name}", f"filter {event.spec.filter.name}"]
            differences += [f"annotator {spec.name}" for spec in event.spec.annotators]
        count = records.get(model, 0) if has_results else None
        lines.append(ModelLine(model, state, event.at, count, differences, event.spec))
        before = event
    return lines


def _differences(log: Log, before: Registered, after: Registered) -> Iterator[str]:
    old, new = before.spec, after.spec
    if old.taxonomy != new.taxonomy:
        was, now = (stored_taxonomy(read_part(log, spec.taxonomy) or b"").concepts for spec in (old, new))
        edited = sum(concept != was[iri] for iri, concept in now.items() if iri in was)
        added, removed = len(now.keys() - was), len(was.keys() - now)
        yield f"taxonomy {after.taxonomy_name}: {added:,} added, {removed:,} removed, {edited:,} edited"
    if old.learned != new.learned:
        yield "learned anew" if new.learned else "nothing learned"
    for old_options, new_options in ((old.filter, new.filter), (old.link, new.link)):
        for name, value in structs.asdict(new_options).items():
            if value != getattr(old_options, name):
                yield f"{'filter' if name == 'name' else name.replace('_', '-')} {'unset' if value is None else value}"
    had, has = ({spec.name: spec.code for spec in model.annotators} for model in (old, new))
    for name in had | has:
        if had.get(name) != has.get(name):
            yield f"annotator {name} {'added' if name not in had else 'removed' if name not in has else 'edited'}"
    if old.code != new.code:
        yield f"stage code {new.filter_code}.{new.tagging_code}"
