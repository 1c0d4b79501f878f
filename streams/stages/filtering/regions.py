"""A page's structure as the fast filter sees it: nested runs of passages, named by their tags and classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, repeat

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
    held = np.flatnonzero(lasts)
    starts, ends, numbers = firsts[held], lasts[held], held.tolist()
    places = (lasts > 0).cumsum() - 1
    parents = places[list(map(outline.parents.__getitem__, numbers))]
    # An element that holds all its parent's passages comes right after it here, and joins its region.
    opens = (starts != starts[parents]) | (ends != ends[parents])
    opens[0] = True
    region = opens.cumsum() - 1
    names = _names(outline, numbers, opens.tolist())
    namings = dict(zip(dict.fromkeys(names), count()))
    return Regions(
        starts=starts[opens],
        ends=ends[opens],
        parents=region[parents[opens]],
        naming=np.fromiter(map(namings.get, names), np.intp),
        namings=list(namings),
        innermost=region[places[holders]],
    )


def _extents(parents: list[int], holders: list[int]) -> tuple[Indexes, Indexes]:
    """For each element, its first passage and the one after its last. The latter is 0 if it has none."""
    starts, ends = [-1] * (max(holders) + 1), [0] * (max(holders) + 1)
    for number, element in enumerate(holders):
        while starts[element] < 0:
            starts[element] = number
            element = parents[element]
    for number, element in zip(count(len(holders), -1), reversed(holders)):
        while not ends[element]:
            ends[element] = number
            element = parents[element]
    return np.fromiter(starts, np.intp), np.fromiter(ends, np.intp)


def _names(outline: Outline, numbers: list[int], opens: list[bool]) -> list[str]:
    """For each region, the names of its elements."""
    elements, tags = list(map(outline.elements.__getitem__, numbers)), map(outline.tags.__getitem__, numbers)
    attributes = (map(Element.attr, elements, repeat(name)) for name in ("class", "id", "role"))
    names: list[str] = []
    for own, is_first in zip(map(_own_names, tags, *attributes), opens, strict=True):
        if is_first:
            names.append(own)
        else:
            names[-1] += own
    return names


@lru_cache(maxsize=4096)
def _own_names(tag: str, classes: str | None, identifier: str | None, role: str | None) -> str:
    words = _NAME_WORD.findall(f"{classes or ''} {identifier or ''} {role or ''}", 0, _LONGEST_NAME)
    return f"<{tag}> {' '.join(words).lower()} "
