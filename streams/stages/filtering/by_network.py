"""The `fast` filter: a small trained network scores every passage."""

from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np

from ....document.outline import Outline, Passage
from .network import Array, Weights, inputs_of, scores
from .regions import Regions, regions_of

MODEL = Path(__file__).parent / "data" / "fast.npz"

# A longer page is judged in parts, which bounds memory and rounding errors.
PASSAGES_AT_ONCE = 3000
_LOWEST_KEPT = -0.5  # on sites that it has not seen, the network drops a little too much
_NO_NAME = 0  # a row of zeros, so that no region has an empty sum


@dataclass(frozen=True)
class Network:
    vocabulary: dict[str, int]
    """For each tag and class word that it knows, a row of `weights["names"]`."""
    weights: Weights

    @classmethod
    def of(cls, names: list[str], weights: Weights) -> Self:
        widened = {layer: values.astype(np.float32) for layer, values in weights.items()}
        widened["names"] = np.insert(widened["names"], _NO_NAME, 0, axis=0)
        return cls({name: row for row, name in enumerate(names, start=1)}, widened)

    def named(self, regions: Regions) -> Array:
        """For each region, the sum of the vectors of its names."""
        rows: list[int] = []
        starts = []
        for names in regions.namings:
            starts.append(len(rows))
            rows += {_NO_NAME, *filter(None, map(self.vocabulary.get, names.split()))}
        return np.add.reduceat(self.weights["names"].take(rows, axis=0), starts)[regions.naming]


@cache
def shipped_network() -> Network:
    with np.load(MODEL, allow_pickle=False) as arrays:
        weights = dict(arrays)
    return Network.of(weights.pop("vocabulary").tolist(), weights)


def choose(outline: Outline, title: str) -> list[Passage]:
    network = shipped_network()
    kept: list[Passage] = []
    for start in range(0, len(outline.passages), PASSAGES_AT_ONCE):
        passages = outline.passages[start : start + PASSAGES_AT_ONCE]
        regions = regions_of(outline, passages)
        verdicts = scores(network.weights, inputs_of(passages, regions, title), network.named(regions))
        kept += compress(passages, (verdicts > _LOWEST_KEPT).tolist())
    return kept
