"""A page's structure as the fast filter sees it: nested runs of passages, named by their tags and classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from .outline import Outline, Passage

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
_LONGEST_NAME = 200


@dataclass
class Regions:
    """Region n holds passages `starts[n]` to `ends[n]`, exclusive. Region 0 is the page, and its own parent.

    Elements that hold the same passages make one region, so the number of wrappers does not matter.
    """

    starts: list[int]
    ends: list[int]
    parents: list[int]
    names: list[tuple[str, ...]]
    innermost: list[int]
    """For each passage, the smallest region around it."""


def regions_of(outline: Outline, passages: Sequence[Passage]) -> Regions:
    """The regions of a run of the outline's passages, outer ones first."""
    firsts, lasts = _extents(outline.parents, passages)
    starts, ends, parents = [0], [len(passages)], [0]
    names: list[tuple[str, ...]] = [()]
    region_of = {0: 0}
    for index in sorted(firsts):
        element = outline.elements[index]
        attributes = f"{element.attr('class', '')} {element.attr('id', '')} {element.attr('role', '')}"
        own_names = _names(element.tag, attributes[:_LONGEST_NAME])
        start, end, region = firsts[index], lasts[index], region_of[outline.parents[index]]
        if start == starts[region] and end == ends[region]:
            names[region] += own_names
            region_of[index] = region
        else:
            region_of[index] = len(starts)
            starts.append(start)
            ends.append(end)
            parents.append(region)
            names.append(own_names)
    return Regions(starts, ends, parents, names, [region_of[passage.holder] for passage in passages])


def _extents(parents: list[int], passages: Sequence[Passage]) -> tuple[dict[int, int], dict[int, int]]:
    """The first passage in each element that has any, and the one after its last."""
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for number, passage in enumerate(passages):
        element = passage.holder
        while element not in starts:
            starts[element] = number
            element = parents[element]
    for number in range(len(passages), 0, -1):
        element = passages[number - 1].holder
        while element not in ends:
            ends[element] = number
            element = parents[element]
    return starts, ends


@lru_cache(maxsize=8192)
def _names(tag: str, attributes: str) -> tuple[str, ...]:
    return (f"<{tag}>", *map(str.lower, _NAME_WORD.findall(attributes)))
