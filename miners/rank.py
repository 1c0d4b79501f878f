"""Inbound links, their anchor text, and PageRank."""

from array import array
from collections import Counter, defaultdict

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..sinks.view.archive import Archive
from ..sinks.view.mined import store
from .links import address_of, links_of, loosely

DAMPING = 0.85
# Each step shrinks the error by DAMPING, so it ends below 1e-12.
_STEPS = 175
_ANCHORS = 5


class Rank(msgspec.Struct, frozen=True):
    """A page's PageRank. `inbound` counts the pages that link here, and `anchors` are their commonest texts."""

    url: str
    rank: float
    inbound: int
    anchors: list[str]


def mine_rank(archive: Archive) -> list[Rank]:
    with archive.database.snapshot():
        model, rows = archive.model or "", _rank(archive)
    values = ((row.url, row.rank, row.inbound, msgspec.json.encode(row.anchors).decode()) for row in rows)
    store(archive.database, "rank", model, rows, values)
    return rows


def _rank(archive: Archive) -> list[Rank]:
    urls = [entry.url for entry in archive.entries()]
    if not urls:
        return []
    exact: dict[str, int] = {}
    loose: dict[str, int] = {}
    for number, address in enumerate(map(address_of, urls)):
        exact.setdefault(address, number)
        loose.setdefault(loosely(address), number)

    sources, targets = array("i"), array("i")
    anchors: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for source, page in enumerate(archive.view()):
        texts: dict[int, set[str]] = {}
        for address, text in links_of(archive, page):
            target = exact[address] if address in exact else loose.get(loosely(address))
            if target is not None and target != source:
                texts.setdefault(target, set()).add(text)
        for target, found in texts.items():
            sources.append(source)
            targets.append(target)
            anchors[target].update(sorted(text for text in found if any(map(str.isalnum, text))))

    ranks = _page_rank(np.asarray(sources), np.asarray(targets), len(urls)).tolist()
    inbound = Counter(targets)
    rows = (
        Rank(url, ranks[number], inbound[number], [text for text, _ in anchors[number].most_common(_ANCHORS)])
        for number, url in enumerate(urls)
    )
    return sorted(rows, key=lambda row: (-row.rank, row.url))


def _page_rank(sources: NDArray[np.int32], targets: NDArray[np.int32], pages: int) -> NDArray[np.floating]:
    shares = 1 / np.bincount(sources, minlength=pages)[sources]
    ranks = np.full(pages, 1 / pages)
    for _ in range(_STEPS):
        ranks = DAMPING * np.bincount(targets, shares * ranks[sources], pages)
        ranks += (1 - np.sum(ranks)) / pages  # the random jumps, and all that pages without links hold
    return ranks
