"""What the `models` topic says: which models exist, which is active and which is on its way."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import msgspec

from ...schemas.errors import WebglossError
from ...schemas.models import Activated, Chunk, Model, ModelEvent, Registered, Requested, digest, model_key, part_key
from ...schemas.topics import MODELS
from ...taxonomy.packing import frames
from ...taxonomy.stored import stored_taxonomy
from ...taxonomy.taxonomy import Taxonomy
from ..storage.erasures import Erased
from ..storage.log import Log, Message

# Fits Kafka's default message size even as base64.
_CHUNK_BYTES = 512 * 1024


class Rollback(NamedTuple):
    left: str
    at: datetime


@dataclass
class Registry:
    """The state that the events of the `models` topic add up to."""

    models: dict[str, Registered] = field(default_factory=dict)
    activations: list[Activated] = field(default_factory=list)
    requested: Requested | None = None
    newest: str | None = None
    """The model that was last registered or asked for. The next change starts from it."""

    @classmethod
    def read(cls, log: Log) -> "Registry":
        registry = cls()
        for value in log.events(MODELS, model_key()):
            registry._apply(msgspec.json.decode(value, type=ModelEvent))
        return registry

    def _apply(self, event: ModelEvent) -> None:
        match event:
            case Registered():
                self.models.setdefault(event.model, event)
                self.newest = event.model
            case Requested():
                self.requested = event
                self.newest = event.model
            case Activated():
                if event.model != self.active:
                    self.activations.append(event)
                if self.requested and self.requested.model == event.model:
                    self.requested = None

    @property
    def activation(self) -> Activated | None:
        return self.activations[-1] if self.activations else None

    def activation_of(self, model: str | None) -> Activated | None:
        """The model's last activation or, if it has none, the active model's."""
        return next((event for event in reversed(self.activations) if event.model == model), self.activation)

    @property
    def active(self) -> str | None:
        return self.activations[-1].model if self.activations else None

    @property
    def previous(self) -> str | None:
        return next((event.model for event in reversed(self.activations) if event.model != self.active), None)

    @property
    def rollback(self) -> Rollback | None:
        """The last activation, if the active model came back in it after a later one."""
        order, left = list(self.models), self.previous
        if left and left in order and self.active in order[: order.index(left)]:
            return Rollback(left, self.activations[-1].at)
        return None

    @property
    def wanted(self) -> list[str]:
        """The coming model and the active one."""
        coming = self.requested.model if self.requested else None
        return [model for model in dict.fromkeys([coming, self.active]) if model]

    @property
    def running(self) -> list[str]:
        """The models that a new page runs under. The coming one is first, so that it never lags the active one.

        No process has the stage code of two releases, so during an upgrade it is the coming one alone.
        """
        wanted = self.wanted
        return [model for model in wanted if self.spec(model).code == self.spec(wanted[0]).code]

    def spec(self, model: str) -> Model:
        return self.models[model].spec

    def resolve(self, prefix: str) -> str:
        """The model whose id starts with `prefix`."""
        matches = [model for model in self.models if model.startswith(prefix)]
        if len(matches) != 1:
            problem = "several models start with" if matches else "there is no model"
            raise WebglossError(f"{problem} {prefix!r}: `webgloss models` lists them")
        return matches[0]


def read_part(log: Log, part: str) -> bytes | None:
    """A bundle's part, or None unless all of it is in the log."""
    part = Erased.read(log).stand_in(part)
    found = (msgspec.json.decode(value, type=Chunk) for value in log.events(MODELS, part_key(part)))
    content = b"".join(piece for _, piece in sorted({chunk.index: chunk.content for chunk in found}.items()))
    return content if digest(content) == part else None


@lru_cache(2)
def read_taxonomy(log: Log, part: str) -> Taxonomy:
    """The taxonomy with that digest. Two are cached: the view's, and the one that a replay brings."""
    if not (content := read_part(log, part)):
        raise WebglossError("a model has lost its taxonomy: run `webgloss replay --taxonomy FILE`")
    return stored_taxonomy(content)


def chunks(content: bytes) -> Iterator[Message]:
    """A part as messages. It is cut at its frames, so that the log stores once what two taxonomies have in common."""
    pieces = [frame[at : at + _CHUNK_BYTES] for frame in frames(content) for at in range(0, len(frame), _CHUNK_BYTES)]
    part = digest(content)
    for index, piece in enumerate(pieces):
        yield Message.of(MODELS, Chunk(part=part, index=index, count=len(pieces), content=piece))
