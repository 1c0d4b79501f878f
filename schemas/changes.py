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
    """An order about `urls` and `hosts`.

    `erase` stands until a `lift`, and takes in subdomains. `erase-past` is for what just those hosts gave by `at`.
    """

    at: Timestamp
    action: Literal["erase", "lift", "erase-past"] = "erase-past"
    urls: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    lifts: tuple[Timestamp, ...] = ()
    """The times of the orders that a `lift` ends, so that it leaves those of a second team alone."""
    sketches: dict[str, tuple[bytes, ...]] = {}
    """By URL, the checksums by which a copy of the page is known."""
    quotations: tuple[str, ...] = ()
    """The digests of what judgments quoted of the pages."""
    parts: dict[str, str] = {}
    """The parts of models that held words of the pages, each with the part that replaces it."""
    format: int = RECORD_FORMAT
