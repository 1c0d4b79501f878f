"""The headings, lists, tables, code and links of a page's text."""

from msgspec import Struct

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})

Cell = tuple[int, int] | str
"""A range of the text, or the words of a cell that has none: it is empty, spanned by another, or was filtered out."""


class Markup(Struct, array_like=True, omit_defaults=True, gc=False):
    """`text[start:end]` stands in an element with this HTML `tag`. An element comes before those within it.

    `value` is the address of a link or of the `base`, the number of an `li`, the language of a `pre`, the white space
    of an `indent`, or the words of a heading that was filtered out. A `tr` has its own row in `rows`, with a cell for
    each column. A `table` has its header's there, and each row of the header is a `thead`.
    """

    tag: str
    start: int
    end: int
    value: str = ""
    rows: tuple[tuple[Cell, ...], ...] = ()
