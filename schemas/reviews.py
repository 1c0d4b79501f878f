"""Reviews, ratings and the names in them."""

from typing import Literal

from msgspec import Struct


class Review(Struct, frozen=True):
    """What the page does not show is null."""

    body: str
    author: str | None = None
    rating: float | None = None
    best: float | None = None
    date: str | None = None
    summary: str | None = None
    item: str | None = None
    item_type: str | None = None


class AggregateRating(Struct, frozen=True):
    rating: float
    best: float | None = None
    count: int | None = None


class Name(Struct, frozen=True):
    """A person or organization named in `reviews[review]`."""

    name: str
    type: Literal["Person", "Organization"]
    review: int


class Findings(Struct, frozen=True, omit_defaults=True):
    """All that the review finder learned from one page."""

    reviews: tuple[Review, ...] = ()
    aggregate_rating: AggregateRating | None = None
    names: tuple[Name, ...] = ()
