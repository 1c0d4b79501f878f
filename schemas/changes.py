"""What the view says has changed, and what a user has erased."""

from typing import Literal

from msgspec import Struct

from .records import RECORD_FORMAT, Timestamp

Cause = Literal["page", "model", "erasure"]


class EntityCount(Struct, frozen=True):
    """A number of mentions of one entity."""

    iri: str
    label: str
    count: int


class PageChange(Struct, frozen=True, kw_only=True):
    """A change to a URL's place in the current view, with the mentions that came and went.

    `at` is the fetch time if the page is the cause, and otherwise the time of the model's activation or the erasure.
    """

    url: str
    at: Timestamp
    title: str | None
    change: Literal["new", "changed", "gone"]
    cause: Cause
    added: tuple[EntityCount, ...] = ()
    removed: tuple[EntityCount, ...] = ()
    format: int = RECORD_FORMAT


class Tombstone(Struct, frozen=True):
    """How `tail` and `consume` show that `current` has no record for a URL. On Kafka it is a null value."""

    url: str
    gone: bool = True


class Erasure(Struct, frozen=True, kw_only=True):
    """An order to forget all that was fetched from `urls` and `hosts` up to `at`."""

    at: Timestamp
    urls: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    format: int = RECORD_FORMAT
