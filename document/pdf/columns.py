"""Columns of prose that a PDF draws row by row. A table's rows stay as they are."""

import re
from collections import Counter
from itertools import groupby, pairwise
from statistics import median

from .paragraphs import Line
from .right_to_left import is_right_to_left

_WORDING = re.compile(r"[^\d_#-&(-+/<-@.-]")
_IN_WORDS = 0.88  # of its characters; code and figures have fewer
_FEWEST_ROWS = 3
_MOST_GUTTERS = 6
# In multiples of the type's size.
_NARROWEST_COLUMN = 8
_SAME_ROW = 1.5
_RAGGED = 0.7  # of a column's width, which most of its lines fill
_MOST_CAPITALS = 0.6  # of its lines start with one, or with a digit


def by_column(lines: list[Line]) -> list[Line]:
    """The lines in reading order. They come in the order of drawing, cut at each wide gap."""
    gutters = Counter(round(max(a.left, b.left)) - 1 for a, b in pairwise(lines) if are_side_by_side(a, b))
    for gutter in sorted(place for place, rows in gutters.most_common(_MOST_GUTTERS) if rows >= _FEWEST_ROWS):
        # A line across the gutter, such as a heading, ends the columns above it.
        bands = groupby(lines, key=lambda line, gutter=gutter: line.left < gutter < line.right)
        lines = [line for _, band in bands for line in _parted(list(band), gutter)]
    return lines


def are_side_by_side(one: Line, other: Line) -> bool:
    is_apart = one.right < other.left or other.right < one.left
    are_wide = all(line.right - line.left > _NARROWEST_COLUMN * line.size for line in (one, other))
    return is_apart and are_wide and abs(one.baseline - other.baseline) < _SAME_ROW * one.size


def _parted(band: list[Line], gutter: float) -> list[Line]:
    left, right = [line for line in band if line.left < gutter], [line for line in band if line.left >= gutter]
    turns = sum((a.left < gutter) != (b.left < gutter) and are_side_by_side(a, b) for a, b in pairwise(band))
    if turns <= _FEWEST_ROWS or not (_is_prose(left) and _is_prose(right)):
        return band
    return right + left if is_right_to_left("".join(line.text for line in band)) else left + right


def _is_prose(lines: list[Line]) -> bool:
    """Whether the lines fill their column and run on from one to the next, as a table's cells do not."""
    widths = sorted((line.right - line.left) / line.size for line in lines)
    is_full = median(widths) > max(_NARROWEST_COLUMN, _RAGGED * widths[len(widths) * 9 // 10])
    fresh = sum(line.text[0].isupper() or line.text[0].isdigit() for line in lines[1:])
    text = "".join(line.text for line in lines)
    is_worded = len(_WORDING.findall(text)) > _IN_WORDS * len(text)
    return is_full and is_worded and fresh <= _MOST_CAPITALS * len(lines)
