"""What the user has changed that the current view does not show yet."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ..schemas.errors import WebglossError
from ..schemas.linking import Judgment
from ..streams.models.annotators import AnnotatorCode
from ..streams.models.bundles import kept_annotators
from ..streams.models.recipes import ModelOverrides, Sources, stored_sources
from ..streams.models.registry import Registry, read_part
from ..streams.stages.tagging.learning.learned import Learned
from ..streams.stages.tagging.learning.learning import latest_answers
from ..streams.storage.erasures import Erased
from .learning import known_judgments
from .models import needs_replay
from .status import Replay, unfinished_replay
from .workspace import Workspace


@dataclass(frozen=True)
class Waiting:
    """`judgments`, given or withdrawn, wait for `learn`. A new `model`, or `edits` to its files, wait for `replay`.

    With `rolled_back`, the edits are there since a rollback, so that a replay would bring back what it took away.
    """

    judgments: int = 0
    model: bool = False
    edits: bool = False
    rolled_back: bool = False
    replay: Replay | None = None


def what_waits(workspace: Workspace) -> Waiting:
    """The changes that wait. It is quick, since the model's parts and files are read again only when they change."""
    registry = Registry.read(workspace.log)
    if not (registry.active and registry.newest):
        return Waiting()
    learned = learned_judgments(workspace, registry.spec(registry.newest).learned)
    changed = learned.symmetric_difference(latest_answers(known_judgments(workspace)))
    code = kept_annotators(workspace.storage, registry.spec(registry.active))
    stamps = _stamps(stored_sources(workspace.storage, registry.active), code)
    has_edits = not registry.requested and _has_edits(workspace, registry.active, stamps)
    return Waiting(
        len({(each.iri, each.before, each.label, each.after) for each in changed}),
        registry.newest not in registry.wanted,
        has_edits,
        has_edits and registry.rollback is not None,
        _replay(workspace, registry),
    )


def _replay(workspace: Workspace, registry: Registry) -> Replay | None:
    try:
        return unfinished_replay(workspace, registry)
    except WebglossError:  # the broker is away, which must not keep a reader from the workspace
        return registry.requested and Replay(registry.requested.model, None)


def learned_judgments(workspace: Workspace, part: str | None) -> frozenset[Judgment]:
    """The judgments in a model's `learned` part."""
    return _judgments_in(workspace, part and Erased.read(workspace.log).stand_in(part))


@lru_cache(32)
def _judgments_in(workspace: Workspace, part: str | None) -> frozenset[Judgment]:
    content = read_part(workspace.log, part) if part else None
    return frozenset(Learned.from_bytes(content).judgments if content else ())


def _stamps(sources: Sources, code: tuple[AnnotatorCode, ...]) -> tuple[int, ...]:
    scripts = (reference.rpartition(":")[0] for reference in sources.annotators.values())
    files = [Path(name) for name in (*sources.taxonomy, *scripts)]
    files += (each.root / path for each in code for path in each.modules)
    return tuple(file.stat().st_mtime_ns if file.is_file() else 0 for file in files)


@lru_cache(2)
def _has_edits(workspace: Workspace, model: str, stamps: tuple[int, ...]) -> bool:
    return needs_replay(workspace, ModelOverrides())
