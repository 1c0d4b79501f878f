"""A model is all that decides an annotation."""

import hashlib
from functools import cached_property
from typing import Literal

import msgspec
from msgspec import Struct

from .limits import MAX_NESTING
from .linking import LinkOptions
from .records import RECORD_FORMAT, Timestamp

# Raise one of these when a change to its stages' code changes results.
FILTER_CODE = 4
TAGGING_CODE = 3

DEFAULT_FILTER = "auto"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _identify(value: object) -> str:
    return digest(msgspec.json.encode(_without_defaults(value), order="sorted"))[:12]


def _without_defaults(value: object) -> object:
    """So that a new option does not rename old models. msgspec's `omit_defaults` goes by identity, not equality."""
    if isinstance(value, Struct):
        given = ((field, getattr(value, field.name)) for field in msgspec.structs.fields(value))
        return {field.name: _without_defaults(each) for field, each in given if each != field.default}
    return [_without_defaults(each) for each in value] if isinstance(value, tuple) else value


class FilterOptions(Struct, frozen=True):
    """The options of the filter stage."""

    name: str = "trafilatura"  # what a stored model means if it names none; a new one gets DEFAULT_FILTER
    max_nesting: int = MAX_NESTING
    ner: str | None = None
    item_type: str | None = None
    comments: bool = False


class AnnotatorSpec(Struct, frozen=True):
    """A user's function, known by its name and the digest of its code. The code itself never travels."""

    name: str
    code: str


class Model(Struct, frozen=True, kw_only=True, dict=True):
    """All that decides an annotation. `taxonomy` and `learned` are the digests of the parts in the model's bundle."""

    filter_code: int
    tagging_code: int
    taxonomy: str
    learned: str | None = None
    filter: FilterOptions = FilterOptions()
    link: LinkOptions = LinkOptions()
    annotators: tuple[AnnotatorSpec, ...] = ()

    @cached_property
    def id(self) -> str:
        return _identify(self)

    @property
    def parts(self) -> list[str]:
        return [part for part in (self.taxonomy, self.learned) if part]

    @property
    def code(self) -> tuple[int, int]:
        return self.filter_code, self.tagging_code

    def upgraded(self) -> "Model":
        """The same choices on this release's stage code. A model of a later release stays what it is."""
        if self.filter_code > FILTER_CODE or self.tagging_code > TAGGING_CODE:
            return self
        return msgspec.structs.replace(self, filter_code=FILTER_CODE, tagging_code=TAGGING_CODE)

    @cached_property
    def filter_id(self) -> str:
        """Equal for models under which the filter stage gives the same output."""
        return _identify((self.filter_code, self.filter, bool(self.annotators)))


class _Event(Struct, frozen=True, kw_only=True, tag_field="event"):
    format: int = RECORD_FORMAT


class _AboutModel(_Event, frozen=True, kw_only=True):
    model: str
    at: Timestamp

    @property
    def key(self) -> str:
        return model_key(self.model)


def model_key(model: str = "") -> str:
    """The key in the log of the events about `model`. With none, the start of every such key."""
    return f"model:{model}"


def part_key(part: str) -> str:
    return f"part:{part}"


class Chunk(_Event, frozen=True, kw_only=True, tag="chunk"):
    """A piece of a bundle's part. All of a part's chunks come before the model that needs it."""

    part: str
    index: int
    count: int
    content: bytes

    @property
    def key(self) -> str:
        return part_key(self.part)


class Registered(_AboutModel, frozen=True, kw_only=True, tag="registered"):
    """A model exists, and is the one that the next change starts from."""

    spec: Model
    taxonomy_name: str


class Requested(_AboutModel, frozen=True, kw_only=True, tag="requested"):
    """A replay or a rollback has begun: the model becomes active once the sinks have all of it."""

    versions: Literal["current", "all"] = "current"


class Activated(_AboutModel, frozen=True, kw_only=True, tag="activated"):
    """The current view is now under this model."""


ModelEvent = Chunk | Registered | Requested | Activated
