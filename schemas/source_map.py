"""Where a page's text stands in its source."""

from msgspec import Struct

NO_NODE = 2**31 - 1
"""The node of text that the page holds as data, and does not show."""


class Block(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """`text[start:end]` is the page's text from node number `node` on, less the elements numbered in `hidden`.

    Nodes of every kind are numbered from 0 in the order of the page's HTML5 tree. They, and not source offsets, are
    stored because a parser may move text: out of a table, say.
    """

    start: int
    end: int
    node: int
    hidden: tuple[int, ...] = ()
