"""A page's structure as the fast filter sees it: nested runs of passages, named by their tags and classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element

from ....document.outline import Outline, Passage

_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
_LONGEST_NAME = 200

Indexes = NDArray[np.intp]


@dataclass
class Regions:
    """A page's containers, as arrays.

    Region n holds passages `starts[n]` to `ends[n]`, exclusive. Region 0 is the page, and its own parent.

    Elements that hold the same passages make one region, so the number of wrappers does not matter.
    """

    starts: Indexes
    ends: Indexes
    parents: Indexes
    naming: Indexes
    """For each region, its place in `namings`."""
    namings: list[str]
    """The distinct ways in which regions are named: tags and class words, between spaces."""
    innermost: Indexes
    """For each passage, the smallest region around it."""


def regions_of(outline: Outline, passages: Sequence[Passage]) -> Regions:
    """The regions of a run of the outline's passages, outer ones first."""
    holders = [passage.holder for passage in passages]
    firsts, lasts = _extents(outline.parents, holders)
    held = sorted(firsts)
    starts, ends = np.array(list(map(firsts.get, held))), np.array(list(map(lasts.get, held)))
    numbers = np.array(held)
    parents = numbers.searchsorted([outline.parents[number] for number in held])
    # An element that holds all its parent's passages comes right after it here, and joins its region.
    opens = (starts != starts[parents]) | (ends != ends[parents])
    opens[0] = True
    region = opens.cumsum() - 1
    names = _names([outline.elements[number] for number in held], opens.tolist())
    namings = {each: number for number, each in enumerate(dict.fromkeys(names))}
    return Regions(
        starts=starts[opens],
        ends=ends[opens],
        parents=region[parents[opens]],
        naming=np.array(list(map(namings.get, names))),
        namings=list(namings),
        innermost=region[numbers.searchsorted(holders)],
    )


def _extents(parents: list[int], holders: list[int]) -> tuple[dict[int, int], dict[int, int]]:
    """The first passage in each element that has any, and the one after its last."""
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for number, element in enumerate(holders):
        while element not in starts:
            starts[element] = number
            element = parents[element]
    for number in range(len(holders), 0, -1):
        element = holders[number - 1]
        while element not in ends:
            ends[element] = number
            element = parents[element]
    return starts, ends


def _names(elements: list[Element], opens: list[bool]) -> list[str]:
    """For each region, the names of its elements."""
    written = [(each.tag, each.attr("class"), each.attr("id"), each.attr("role")) for each in elements]
    own = {key: _own_names(*key) for key in set(written)}
    names: list[str] = []
    for key, is_first in zip(written, opens, strict=True):
        if is_first:
            names.append(own[key])
        else:
            names[-1] += own[key]
    return names


def _own_names(tag: str, classes: str | None, identifier: str | None, role: str | None) -> str:
    words = _NAME_WORD.findall(f"{classes or ''} {identifier or ''} {role or ''}", 0, _LONGEST_NAME)
    return f"<{tag}> {' '.join(words).lower()} "
