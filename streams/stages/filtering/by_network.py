"""The `fast` filter: a small trained network scores every passage."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ....document.outline import Outline, Passage
from .features import Floats
from .network import Array, Weights, inputs_of, scores
from .regions import Regions, regions_of

MODEL = Path(__file__).parent / "data" / "fast.npz"

# A longer page is judged in parts, which bounds memory and rounding errors.
PASSAGES_AT_ONCE = 3000
_LOWEST_KEPT = -0.5  # on sites that it has not seen, the network drops a little too much
_SURE = 2.5
_SHORTEST_RUN = 30  # passages
# As shares of a run's text:
_UNLINKED_SHARE, _BESIDE_A_RUN, _NEARLY_ALL = 0.6, 0.2, 0.95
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
    return list(compress(outline.passages, (margins(outline, title) > 0).tolist()))


def margins(outline: Outline, title: str) -> Floats:
    """For each passage, the log-odds by which it is kept, or below zero dropped."""
    network = shipped_network()
    parts = []
    for start in range(0, len(outline.passages), PASSAGES_AT_ONCE):
        passages = outline.passages[start : start + PASSAGES_AT_ONCE]
        regions = regions_of(outline, passages)
        inputs = inputs_of(passages, regions, title)
        part = scores(network.weights, inputs, network.named(regions)) - _LOWEST_KEPT
        part[_flat_text(passages, regions, part)] = _SURE
        parts.append(part)
    return np.concatenate(parts) if parts else np.zeros(0, np.float32)


def _flat_text(passages: Sequence[Passage], regions: Regions, margins: Floats) -> NDArray[np.bool_]:
    """A long run of siblings that is the page's text, though the network is unsure of it: a guestbook, a log, a poem.

    The longer such a run, the more the network takes it for a menu.
    """
    length = np.array([len(passage.text) for passage in passages])
    unlinked = length - np.array([passage.linked for passage in passages])
    inner = regions.innermost
    container = np.where((regions.ends - regions.starts)[inner] == 1, regions.parents[inner], inner)
    run = container == np.bincount(container, unlinked).argmax()
    is_text = (
        run.sum() >= _SHORTEST_RUN
        and unlinked[run].sum() > max(unlinked.sum() / 2, _UNLINKED_SHARE * length[run].sum())
        and length[~run & (margins > 0)].sum() < _BESIDE_A_RUN * length[run].sum()
        and -_SURE < np.average(margins[run], weights=length[run]) < _SURE
        and length[run & (margins > 0)].sum() < _NEARLY_ALL * length[run].sum()
    )
    return run & (margins > -_SURE) & (unlinked > 0) & is_text
