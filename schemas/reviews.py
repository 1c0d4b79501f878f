"""Reviews, ratings and the names in them."""

from typing import Literal

from msgspec import Struct

Number = int | float
"""Whole values are ints, so that four stars are written 4 and not 4.0."""


class Review(Struct, frozen=True):
    """A customer's review. What the page does not show is null.

    `from_markup` says that the page's own Review markup was read, and `of_other_item` that the review is of something
    else than the page is about, such as a related product.
    """

    body: str
    author: str | None = None
    rating: Number | None = None
    best: Number | None = None
    date: str | None = None
    summary: str | None = None
    item: str | None = None
    item_type: str | None = None
    worst: Number | None = None
    from_markup: bool = False
    of_other_item: bool = False


class AggregateRating(Struct, frozen=True):
    """The page's overall rating of its item, out of `count` reviews or votes."""

    rating: Number
    best: Number | None = None
    count: int | None = None
    from_markup: bool = False


class ReviewCandidate(Struct, frozen=True):
    """Why the part of a page that begins on `line` of its source was kept as a review, or dropped.

    `text` is the start of its body, and `reasons` are the signals that make up its `points`, strongest first.
    """

    line: int | None
    text: str
    kept: bool
    why: str
    points: float
    reasons: tuple[str, ...]


class Name(Struct, frozen=True):
    """A person or organization named in `reviews[review]`."""

    name: str
    type: Literal["Person", "Organization"]
    review: int


class Extent(Struct, frozen=True, array_like=True):
    """A stretch of a page's source.

    `source[start:end]` is the start tag of the element that begins at `holder`, or a run of text in it.
    """

    start: int
    end: int
    holder: int

    @property
    def is_tag(self) -> bool:
        return self.start == self.holder


class Place(Struct, frozen=True, omit_defaults=True):
    """Where a review stands in the source: its element or run of siblings, and its attributes by field name."""

    roots: tuple[Extent, ...] = ()
    parts: dict[str, Extent] = {}


class Findings(Struct, frozen=True, omit_defaults=True):
    """All that the review finder learned from one page. `places[i]` belongs to `reviews[i]`.

    `rated_type` is the type of the item whose overall rating the page's own markup gives.
    """

    reviews: tuple[Review, ...] = ()
    aggregate_rating: AggregateRating | None = None
    names: tuple[Name, ...] = ()
    places: tuple[Place, ...] = ()
    rated_type: str | None = None
