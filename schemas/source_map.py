"""Where a page's text stands in its source."""

from msgspec import Struct


class Block(Struct, frozen=True, array_like=True):
    """`text[start:end]` is the visible text of `source[source_start:source_end]`."""

    start: int
    end: int
    source_start: int
    source_end: int
