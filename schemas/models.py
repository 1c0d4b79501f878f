"""A model is all that decides an annotation."""

import hashlib
from typing import Literal

import msgspec
from msgspec import Struct

from .limits import MAX_NESTING
from .linking import LinkOptions
from .records import RECORD_FORMAT, Moment

# Raise one of these when a change to its stages' code changes results.
FILTER_CODE = 1
TAGGING_CODE = 1


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class FilterOptions(Struct, frozen=True, omit_defaults=True):
    """Defaults are left out of the JSON, so a new option does not rename old models."""

    name: str = "trafilatura"
    max_nesting: int = MAX_NESTING
    ner: str | None = None
    item_type: str | None = None


class AnnotatorSpec(Struct, frozen=True):
    """A user's function, known by its name and the digest of its code. The code itself never travels."""

    name: str
    code: str


class Model(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`taxonomy` and `learned` are the digests of the parts in the model's bundle."""

    filter_code: int
    tagging_code: int
    taxonomy: str
    learned: str | None = None
    filter: FilterOptions = FilterOptions()
    link: LinkOptions = LinkOptions()
    annotators: tuple[AnnotatorSpec, ...] = ()

    @property
    def id(self) -> str:
        return digest(msgspec.json.encode(self, order="sorted"))[:12]

    @property
    def parts(self) -> list[str]:
        return [part for part in (self.taxonomy, self.learned) if part]

    def shares_texts_with(self, other: "Model") -> bool:
        """Whether the filter stage gives the same output under both."""
        ours, theirs = ((model.filter_code, model.filter, bool(model.annotators)) for model in (self, other))
        return ours == theirs


class _Event(Struct, frozen=True, kw_only=True, tag_field="event"):
    format: int = RECORD_FORMAT


class Chunk(_Event, frozen=True, kw_only=True, tag="chunk"):
    """A piece of a bundle's part. All of a part's chunks come before the model that needs it."""

    part: str
    index: int
    count: int
    content: bytes


class Registered(_Event, frozen=True, kw_only=True, tag="registered"):
    model: str
    at: Moment
    spec: Model
    taxonomy_name: str


class Requested(_Event, frozen=True, kw_only=True, tag="requested"):
    """A replay or a rollback has begun: the model becomes active once the sinks have all of it."""

    model: str
    at: Moment
    versions: Literal["current", "all"] = "current"


class Activated(_Event, frozen=True, kw_only=True, tag="activated"):
    model: str
    at: Moment


ModelEvent = Chunk | Registered | Requested | Activated
