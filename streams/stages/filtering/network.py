"""The fast filter's network. Training runs this very code, with JAX in the place of numpy.

Passages tell their regions what they are like, regions tell their passages, and a second such round lets a passage
go the way of its neighbours.
"""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ....document.outline import Passage
from .features import passage_features, region_features
from .regions import Regions

Array = Any  # numpy's or JAX's
Weights = Mapping[str, Array]


class Inputs(NamedTuple):
    """A page in numbers."""

    # By passage:
    passages: Array
    weight: Array
    before: Array
    after: Array
    innermost: Array
    page: Array
    opened: Array
    """How many regions have started by this passage."""
    closed: Array
    # By region:
    regions: Array
    starts: Array
    ends: Array
    parents: Array
    closing_order: Array


def inputs_of(passages: Sequence[Passage], regions: Regions, title: str) -> Inputs:
    rows, length = passage_features(passages, title)
    numbers = np.arange(len(passages))
    starts, ends = regions.starts, regions.ends
    closing_order = ends.argsort(kind="stable")
    return Inputs(
        passages=rows,
        weight=np.sqrt(length)[:, None],
        before=np.maximum(numbers - 1, 0),
        after=np.minimum(numbers + 1, numbers[-1]),
        innermost=regions.innermost,
        page=np.zeros_like(numbers),
        opened=starts.searchsorted(numbers, "right"),
        closed=ends[closing_order].searchsorted(numbers, "right"),
        regions=region_features(regions, rows, length),
        starts=starts,
        ends=ends,
        parents=regions.parents,
        closing_order=closing_order,
    )


def scores(weights: Weights, page: Inputs, named: Array, xp: ModuleType = np, product: Any = np.matmul) -> Array:
    """For each passage, the log-odds that it is main text. `named` sums the vectors of each region's names."""

    def layer(name: str, *parts: Array) -> Array:
        return product(xp.concatenate(parts, axis=1), weights[name]) + weights[f"{name}_bias"]

    def relu(values: Array) -> Array:
        return xp.maximum(values, 0)

    def at(values: Array, rows: Array) -> Array:
        return values.take(rows, axis=0)  # faster than indexing

    def running(values: Array) -> Array:
        return xp.concatenate([xp.zeros_like(values[:1]), values.cumsum(axis=0)])

    def mean_within(values: Array) -> Array:
        sums = running(xp.concatenate([page.weight, values * page.weight], axis=1))
        sums = at(sums, page.ends) - at(sums, page.starts)
        return sums[:, 1:] / xp.maximum(sums[:, :1], 1)

    def sum_around(values: Array) -> Array:
        return (at(running(values), page.opened) - at(running(at(values, page.closing_order)), page.closed)) / 4

    inner = page.innermost
    parent = page.parents[inner]
    passage = relu(layer("passage", page.passages))
    region = relu(layer("region", page.regions, mean_within(passage)) + named)
    passage = relu(layer("placed", passage, at(region, inner), at(region, parent), sum_around(region)))
    within = mean_within(passage)
    region = relu(layer("regrouped", region, within, at(within, page.parents)))
    around = (at(region, inner), at(region, parent), sum_around(region), at(within, page.page))
    passage = relu(layer("settled", passage, at(passage, page.before), at(passage, page.after), *around))
    return layer("verdict", passage)[:, 0]
